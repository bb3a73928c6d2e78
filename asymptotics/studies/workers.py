"""Run tasks here, on local processes or on a Dask cluster, each on one thread."""

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from asymptotics.errors import InputError, require
from asymptotics.studies.pool import Pool
from asymptotics.threads import one_thread

if TYPE_CHECKING:
    from distributed import Client

Jobs: TypeAlias = "int | Client"
T = TypeVar("T")


@contextmanager
def connected(scheduler: str | None, jobs: int, **options: Any) -> Iterator[Jobs]:
    """A client of the Dask scheduler at this address, or with no address the local `jobs`."""
    if scheduler is None:
        yield jobs
        return
    try:
        client = require("distributed", "cluster").Client(
            scheduler, set_as_default=False, timeout=10, **options
        )
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client:
        yield client


def worker_count(jobs: Jobs) -> int:
    if hasattr(jobs, "nthreads"):
        return max(sum(jobs.nthreads().values()), 1)
    if not isinstance(jobs, int) or (jobs < 1 and jobs != -1):
        raise InputError(f"jobs must be 1 or more, -1 for every core, or a Dask client: {jobs!r}")
    if jobs == -1:
        from joblib import cpu_count  # which knows of affinity and of containers' quotas

        return cpu_count()
    return jobs


def results(function: Callable[[Any], T], tasks: Iterable[Any], jobs: Jobs) -> Iterator[T]:
    """Yield function(task) for each task, in order. Tasks are drawn only as workers come free."""
    if isinstance(jobs, int) and worker_count(jobs) == 1:
        yield from (_on_one_thread(function, task) for task in tasks)
        return
    early, due = {}, 0
    for number, result in _unordered(lambda it: (it[0], function(it[1])), enumerate(tasks), jobs):
        early[number] = result
        while due in early:
            yield early.pop(due)
            due += 1


def on_cluster(function: Callable[[Any], T], tasks: Iterable[Any], client: "Client") -> Iterator[T]:
    """Yield function(task) for each task as it finishes. Dask runs a lost worker's tasks again."""
    from distributed import as_completed

    try:  # a cluster that starts workers on demand does so only once it is given a task
        client.nthreads() or client.submit(int, pure=False).result(timeout=10)
    except TimeoutError as error:
        raise InputError("the Dask cluster has no workers") from error
    # Arguments go in closures, or Dask would read a tuple as a task of its own.
    shared = client.submit(lambda: function, pure=False)
    waiting, running = iter(tasks), set[Any]()
    finished = as_completed(loop=client.loop)
    try:
        while True:
            for task in itertools.islice(waiting, max(2 * worker_count(client) - len(running), 0)):
                future = client.submit(lambda call, task=task: call(task), shared, pure=False)
                running.add(future)
                finished.add(future)
            if not running:
                return
            future = next(finished)
            running.remove(future)
            yield future.result()
    finally:
        client.cancel([shared, *running])


def _unordered(function: Callable[[Any], T], tasks: Iterable[Any], jobs: Jobs) -> Iterator[T]:
    if not isinstance(jobs, int):
        yield from on_cluster(partial(_on_one_thread, function), tasks, jobs)
        return
    with Pool(lambda task: [function(task)], worker_count(jobs)) as pool:
        for _, kind, value in pool.run(tasks):
            if kind == "lost":
                raise value
            if kind == "item":
                yield value


def _on_one_thread(function: Callable[[Any], T], task: Any) -> T:
    loaded = "torch" in sys.modules
    with one_thread():
        result = function(task)
    if not loaded and "torch" in sys.modules and sys.modules["torch"].get_num_threads() > 1:
        return _on_one_thread(function, task)  # the task imported torch, which escaped the limit
    return result
