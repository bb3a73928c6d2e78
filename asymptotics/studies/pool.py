"""Local workers that all hold one generator function, and run it on task after task.

A fork sees the program exactly as it is, but starts with nothing compiled or cached that the caller
lacks. A fresh interpreter is kept from one call to the next, but has only what can be sent to it.
So one job prefers a fork, several prefer interpreters, and each stands in where the other fails.
"""

import importlib
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from multiprocessing import connection
from typing import Any, Literal

from asymptotics.errors import InputError
from asymptotics.studies import inputs, serving, shipping
from asymptotics.studies.processes import (
    TICK,
    OutOfTime,
    Worker,
    WorkerDied,
    can_fork,
    pickled_call,
)
from asymptotics.threads import one_thread

Work = Callable[[Any], Iterable[Any]]
# A task gives its items, and is then done, or lost with its worker to WorkerDied or OutOfTime.
# A worker that watches its inputs also tells of each one that it has read.
Event = tuple[Any, Literal["item", "read", "done", "lost"], Any]
Way = Literal["fork", "spawn", "here"]
BURST = 100  # messages read from one worker before the others get their turn

_wanted: dict[str, None] = {}  # the libraries that forks went on to import


class Pool(AbstractContextManager["Pool"]):
    def __init__(self, work: Work | bytes, count: int, ways: Iterable[Way] | None = None) -> None:
        """`work` may be already packed by `shipping.packed`, if the only way is to spawn."""
        self.work: Any = work
        self.count, self.urgent = count, deque[Any]()  # urgent tasks go before the others
        default: list[Way] = ["fork", "spawn", "here"] if count == 1 else ["spawn", "fork", "here"]
        self.ways = list(ways or default)
        self.packed = work if isinstance(work, bytes) else None
        self.idle: list[Worker] = []
        self.obstacle = "isolate=False"

    def run(self, tasks: Iterable[Any], timeout: float | None = None) -> Iterator[Event]:
        """Tasks are drawn as workers come free. `timeout` bounds the wait for each item."""
        waiting, busy, events = iter(tasks), dict[Worker, Any](), list[Event]()
        try:
            while True:
                while len(busy) < self.count and (task := self._next(waiting)):
                    if worker := self._worker():
                        busy[worker] = task[0]
                        worker.send(pickled_call(_do, task[0]))
                    else:
                        yield from self._here(task[0], timeout)
                yield from events
                if not busy and not events:
                    return
                events.clear()
                connection.wait([worker.pipe for worker in busy], TICK if busy else 0)
                for worker, running in list(busy.items()):
                    for kind, value in _listen(worker, timeout):
                        events.append((running, kind, value))
                        if kind in ("done", "lost"):
                            del busy[worker]
                            self.idle += [worker] if worker.alive else []
        except Exception:
            yield from events  # work that was finished is not lost
            raise
        finally:
            self.urgent.clear()
            for worker in busy:
                worker.kill()

    def _next(self, waiting: Iterator[Any]) -> tuple[Any] | None:
        return (self.urgent.popleft(),) if self.urgent else next(zip(waiting), None)

    def _here(self, task: Any, timeout: float | None) -> Iterator[Event]:
        if timeout:
            raise InputError(f"a timeout needs a worker process, but {self.obstacle}")
        with one_thread():
            yield from ((task, "item", item) for item in self.work(task))
        yield task, "done", None

    def _worker(self) -> Worker | None:
        """One that is ready for a task, or None if the work can only be done in this process."""
        while self.ways[0] != "here" and not self.idle:
            try:
                self._fork() if self.ways[0] == "fork" else self._spawn()
            except shipping.CannotTravel as error:
                self.obstacle = str(error) or self.obstacle
                if len(self.ways) == 1:
                    raise InputError(f"the work cannot run on a worker: {error}") from error
                if self.ways[1] == "here" and self.count > 1:
                    warnings.warn(f"running on one process, as {self.obstacle}", stacklevel=2)
                self.ways.pop(0)
        return self.idle.pop() if self.idle else None

    def _fork(self) -> None:
        while _wanted and can_fork():  # so that a loop of sweeps does not import torch in each
            name = next(iter(_wanted))
            _wanted.pop(name, None)
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                importlib.import_module(name)
        if not can_fork():
            raise shipping.CannotTravel
        with one_thread():  # finds the thread pools once, and not in every fork
            worker = Worker.forked(_hold, self.work)
        self._ready([worker])

    def _spawn(self) -> None:
        first = self.packed is None
        self.packed = self.packed or shipping.packed(self.work)
        unpack = pickled_call(_unpack, self.packed)
        for last_try in (False, True):  # an earlier call may have left its traces in a worker
            try:
                count = self.count if first else 1
                return self._ready([Worker.spawned(unpack, last_try) for _ in range(count)])
            except shipping.CannotTravel:
                if last_try:
                    raise

    def _ready(self, workers: list[Worker]) -> None:
        try:
            for worker in workers:
                list(worker.items())
        except BaseException as error:
            for worker in workers:
                worker.kill()
            if isinstance(error, WorkerDied):
                raise shipping.CannotTravel(f"a worker could not start: {error}") from error
            raise
        self.idle += workers

    def __exit__(self, *_: Any) -> None:
        """Free the workers. The pool may be used again, and then has others."""
        with ExitStack() as stack:
            idle, self.idle = [stack.enter_context(worker) for worker in self.idle], []
            for worker in idle:
                with suppress(WorkerDied):
                    worker.send(pickled_call(_release))
                    libraries = list(worker.items())
                    _wanted.update(dict.fromkeys(libraries if worker.environment is None else ()))


def _listen(worker: Worker, timeout: float | None) -> Iterator[tuple[Any, Any]]:
    try:
        for _ in range(BURST):
            kind, value, _ = worker.receive(0)
            if kind in ("item", "read", "done"):
                yield kind, value
            if kind in ("done", "silent"):
                break
        if timeout and worker.busy and time.monotonic() - worker.heard > timeout:
            worker.kill()
            yield "lost", OutOfTime(f"it was stopped at its timeout of {timeout:g} s")
    except WorkerDied as error:
        if worker.alive:  # the work itself raised it
            raise
        yield "lost", error


def _hold(work: Work) -> Iterable[None]:
    serving.held = work, set(sys.modules), ExitStack()
    if hasattr(work, "on_worker"):
        serving.held[2].enter_context(work.on_worker())
    serving.held[2].enter_context(one_thread())
    return ()


def _unpack(packed: bytes) -> Iterable[None]:
    return _hold(shipping.unpacked(packed))


def _do(task: Any) -> Iterable[Any]:
    return serving.held[0](task)


def _release() -> list[str]:
    (_, before, stack), serving.held = serving.held, None
    stack.close()
    new = {name: module for name, module in list(sys.modules.items()) if name not in before}
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in new.items()}
    return [name for name, file in files.items() if str(file).startswith(inputs.LIBRARIES)]
