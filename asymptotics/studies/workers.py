"""Run tasks here, on local processes or on a Dask cluster, each on one thread."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import joblib

from asymptotics.errors import InputError, require
from asymptotics.threads import one_thread

if TYPE_CHECKING:
    from distributed import Client

Jobs: TypeAlias = "int | Client"
T = TypeVar("T")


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
