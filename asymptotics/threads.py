"""Computing on one thread.

That keeps workers from oversubscribing the cores, and keeps rounding, and so every result, the same
on any number of them. A fit's operations take microseconds each, so threads would only slow it.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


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
