"""Worker processes that can be stopped at any moment, and whose death is only an exception.

The pools of multiprocessing and Pebble need a `__main__` guard, and loky's loses all its workers
with one. None of them streams results or survives a parent's SIGKILL without orphans.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from multiprocessing import connection, popen_fork
from types import SimpleNamespace
from typing import Any, TypeVar

import cloudpickle
import psutil

from asymptotics.errors import InputError
from asymptotics.studies import serving

T = TypeVar("T")
TICK = 0.05  # seconds between looks at a silent worker
THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS",  # last, as numba forbids a change to it in a fork
)
# These keep threads of their own, which a fork would wait on for ever.
FORK_UNSAFE = ("jax", "tensorflow", "polars", "duckdb", "lightgbm", "xgboost", "cupy", "jpype")
SERVE = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from asymptotics.studies.serving import main; main(int(sys.argv[1]))"
)
# A worker stuck in a C call cannot notice that its parent has gone, so a second process waits for
# the parent's end of a pipe to close, and kills it.
GUARD = (
    "import os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); os.read(0, 1)\n"
    "try: os.kill(int(sys.argv[1]), 9)\n"
    "except OSError: pass"
)

_idle: list["Worker"] = []
_living: set["Worker"] = set()


class OutOfTime(Exception):
    """The worker used up its time, and was killed."""


class WorkerDied(Exception):
    """The worker's process ended. The message names the signal or the exit code."""


def streamed(function: Callable[..., Iterable[T]], *args: Any, seconds: float) -> Iterator[T]:
    """The items of the generator function(*args), run in a worker for `seconds` of CPU time.

    Start-up and the imports that unpickling needs are not counted. Exceptions, warnings and
    printed text come back here. Closing the iterator stops the work.
    """
    if not seconds > 0:
        raise InputError(f"the time limit must be a positive number of seconds, not {seconds}")
    return _streamed(pickled_call(function, *args), seconds)


def pickled_call(function: Callable[..., Any], *args: Any) -> bytes:
    return cloudpickle.dumps((function, args))


def _streamed(request: bytes, seconds: float) -> Iterator[Any]:
    with Worker.spawned(request) as worker:
        try:
            yield from worker.items(seconds)
        except GeneratorExit:  # if that was the last item, the worker can be kept
            with suppress(Exception):
                worker.receive(TICK / 5)
            raise


def can_fork() -> bool:
    """Whether a copy of this process would work. macOS's own libraries do not survive one."""
    torch, numba = sys.modules.get("torch"), sys.modules.get("numba.np.ufunc.parallel")
    return (
        sys.platform == "linux"
        and not any(name in sys.modules for name in FORK_UNSAFE)
        and not (torch and torch.cuda.is_available())
        and not getattr(numba, "_is_initialized", False)
    )


class Worker(AbstractContextManager["Worker"]):
    """A process that runs one generator at a time. Leaving its `with` block frees or kills it."""

    def __init__(self, pipe: connection.Connection, process: Any, environment: Any) -> None:
        self.pipe, self.process, self.environment = pipe, process, environment
        self.busy, self.started, self.shown = True, None, dict[Any, Any]()
        self.heard = time.monotonic()  # when it last showed progress
        self.read: set[Any] = set()  # the inputs that it has reported
        self.guard = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", GUARD, str(process.pid)],
            stdin=subprocess.PIPE,
            bufsize=0,
        )
        _living.add(self)

    @classmethod
    def spawned(cls, request: bytes, fresh: bool = False) -> "Worker":
        """An interpreter of its own, at work on a pickled (function, args).

        An idle one serves, unless the environment or a user's file that it read has changed.
        """
        environment = {**os.environ, **dict.fromkeys(THREAD_LIMITS, "1")}
        environment |= {"PYTHONDONTWRITEBYTECODE": "1"} if sys.dont_write_bytecode else {}
        environment.pop("PYTEST_CURRENT_TEST", None)  # or each test would start its own workers
        surroundings = os.getcwd(), list(map(str, sys.path)), sys.argv
        with suppress(IndexError):  # none is idle
            while not fresh:
                if (worker := _idle.pop())._accepts(request, environment, surroundings):
                    return worker
        ours, theirs = connection.Pipe()
        with theirs:
            command = [sys.executable, "-c", SERVE, str(theirs.fileno()), *surroundings[1]]
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, env=environment, **_passing(theirs.fileno())
            )
        worker = cls(ours, process, environment)
        worker.send(request, surroundings)
        return worker

    @classmethod
    def forked(cls, function: Callable[..., Iterable[Any]], *args: Any) -> "Worker":
        """A copy of this process as it is now, at work on function(*args). It is never reused."""
        ours, theirs = connection.Pipe()

        def child(**_: Any) -> None:
            try:
                ours.close()
                os.environ.update(dict.fromkeys(THREAD_LIMITS[:-1], "1"))
                serving.serve(theirs, (function, args))
            finally:
                os._exit(0)

        with theirs, warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*multi-threaded", DeprecationWarning)
            # multiprocessing.Process would refuse to start within a daemon, such as a Dask worker.
            return cls(ours, popen_fork.Popen(SimpleNamespace(_bootstrap=child)), None)  # type: ignore[arg-type]

    def send(self, request: bytes, surroundings: Any = None) -> None:
        """Start another call. A worker that has died says so when it is next heard."""
        self.busy, self.started, self.heard = True, None, time.monotonic()
        with suppress(OSError):
            self.pipe.send(surroundings)
            self.pipe.send_bytes(request)

    def _accepts(self, request: bytes, environment: Any, surroundings: Any) -> bool:
        """Whether an idle worker has started on the request. If not, it is killed."""
        self.started = None
        try:
            if self.environment == environment:
                self.send(request, surroundings)
                with suppress(WorkerDied):  # as it does when it finds itself outdated
                    while not self.started:
                        self.receive(TICK)
            return bool(self.started)
        finally:
            if not self.started:
                self.kill()

    def receive(self, patience: float) -> tuple[str, Any, float]:
        """The next reply, or ("silent", None, 0). What the worker raised is raised here."""
        try:
            if not self.pipe.poll(patience):
                if self.process.poll() is not None and not self.pipe.poll():
                    raise EOFError  # a child of the worker still holds the pipe open
                return "silent", None, 0.0
            message = self.pipe.recv_bytes()
        except (EOFError, OSError):
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
            self.kill()
            raise WorkerDied(_cause(self.process.returncode or 0)) from None
        kind, value, used = pickle.loads(message)
        if kind in ("started", "importing", "item"):
            self.heard = time.monotonic()
        match kind:
            case "started":
                self.started = value
            case "read":
                self.read.add(value)
            case "stdout" | "stderr":
                print(value, end="", file=getattr(sys, kind))
            case "warning":
                text, category, file, line = value
                warnings.warn_explicit(text, category, file, line, registry=self.shown)
            case "done":
                self.busy = False
            case "raised":
                self.busy = False
                raise value[0] from serving.WorkerTraceback(f"\n{value[1]}")
        return kind, value, used

    def items(self, seconds: float = float("inf")) -> Iterator[Any]:
        """What the call yields within `seconds` of CPU time."""
        while self.busy:
            kind, value, used = self.receive(TICK)
            if (self._used() if kind == "silent" else used if self.started else 0) > seconds:
                self.kill()
                raise OutOfTime(f"it used its {seconds:g} seconds")
            if kind == "item":
                yield value

    def _used(self) -> float:
        if self.started:
            pid, start = self.started  # on Windows, `process` may be only a launcher
            with suppress(psutil.Error):
                used = sum(psutil.Process(pid).cpu_times()[:2]) - start
                return 0.0 if self.pipe.poll() else used
        return 0.0

    @property
    def alive(self) -> bool:
        return self in _living

    def kill(self) -> None:
        if self.alive:
            _living.discard(self)
            idle, self.busy = not self.busy, True
            children = []  # such as a program that a trial called
            if not idle and self.process.poll() is None:
                with suppress(psutil.Error):
                    children = psutil.Process(self.process.pid).children(recursive=True)
            for process in (self.process, self.guard, *children):
                with suppress(psutil.Error):
                    process.kill()
            for process in (self.process, self.guard):
                process.wait()
            self._hang_up()

    def _hang_up(self) -> None:
        self.pipe.close()
        assert self.guard.stdin
        self.guard.stdin.close()

    def __exit__(self, *_: Any) -> None:
        if self.busy or self.environment is None:
            self.kill()
        else:
            self.shown, self.read = {}, set()
            _idle.append(self)


def _passing(handle: int) -> dict[str, Any]:
    """The options that let a child inherit one end of a pipe."""
    if sys.platform == "win32":
        os.set_handle_inheritable(handle, True)
        return {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})}
    return {"pass_fds": [handle]}


def _cause(code: int) -> str:
    if code < 0:
        name = {number.value: number.name for number in signal.Signals}.get(-code, -code)
        return f"the process was killed by signal {name} ({signal.strsignal(-code)})"
    return f"the process ended with exit code {code if code < 256 else hex(code)}"


@atexit.register
def _kill_all() -> None:
    for worker in list(_living):
        worker.kill()


def _disown() -> None:
    """A fork must neither use its parent's workers nor keep them alive."""
    for worker in _living:
        worker._hang_up()
        worker.process.returncode = worker.guard.returncode = 0
    _living.clear()
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
