"""Compiling the arithmetic on parameter-sized arrays, where numpy's cost per call would dominate.

numba keeps the machine code on disk, and renews it only when the function's own file changes. So a
compiled function may call only the compiled functions of its own module.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable)


def compiled(function: Function) -> Function:
    """Sums may be reordered, but infinities and NaN behave as in numpy."""
    jit = partial(numba.njit, function, fastmath={"reassoc", "contract"}, error_model="numpy")
    try:
        return cast(Function, jit(cache=True))
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        return cast(Function, jit())
