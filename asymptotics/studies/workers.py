"""Run tasks here, on local processes or on a Dask cluster, each on one thread.

One thread a task keeps workers from oversubscribing the cores, and keeps round-off, and so every
result, the same for any number of workers.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from asymptotics.errors import InputError, require

if TYPE_CHECKING:
    from distributed import Client

Jobs: TypeAlias = "int | Client"
T = TypeVar("T")


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the pools takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS, OpenMP and (if it is loaded) torch to one thread, and restore them after."""
    with ExitStack() as restore:
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        restore.enter_context(_thread_pools(len(sys.modules)).limit(limits=1))
        yield


@contextmanager
def connected(scheduler: str | None, jobs: int) -> Iterator[Jobs]:
    """A client of the Dask scheduler at this address, or with no address the local `jobs`."""
    if scheduler is None:
        yield jobs
        return
    try:
        client = require("distributed", "cluster").Client(
            scheduler, set_as_default=False, timeout=10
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
    return joblib.cpu_count() if jobs == -1 else jobs


def results(
    function: Callable[[Any], T], tasks: Iterable[Any], jobs: Jobs, *, ordered: bool = True
) -> Iterator[T]:
    """Yield function(task) for each task. Tasks are drawn only as workers come free."""
    backend: dict[str, Any] = (
        {"backend": "loky", "inner_max_num_threads": 1}
        if isinstance(jobs, int)
        else {"backend": "dask", "client": jobs}
    )
    with joblib.parallel_config(**backend):
        parallel = joblib.Parallel(
            n_jobs=worker_count(jobs) if isinstance(jobs, int) else -1,
            batch_size=1,
            max_nbytes=None,
            return_as="generator" if ordered else "generator_unordered",
        )
    yield from parallel(joblib.delayed(_on_one_thread)(function, task) for task in tasks)


def _on_one_thread(function: Callable[[Any], T], task: Any) -> T:
    loaded = "torch" in sys.modules
    with one_thread():
        result = function(task)
    if not loaded and "torch" in sys.modules and sys.modules["torch"].get_num_threads() > 1:
        return _on_one_thread(function, task)  # the task imported torch, which escaped the limit
    return result
