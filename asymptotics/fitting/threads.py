"""The setting in which the group Lasso solvers run."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from threadpoolctl import ThreadpoolController

_thread_pools = cache(ThreadpoolController)  # finding the libraries takes as long as a small fit


@contextmanager
def solver_mode() -> Iterator[None]:
    """No autograd and one thread, both restored after.

    The operations take microseconds each. Threads that meet after every one make a fit several
    times slower on a busy machine, and would make its rounding depend on their number.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.inference_mode(), _thread_pools().limit(limits=1, user_api="blas"):
            yield
    finally:
        torch.set_num_threads(threads)
