"""Checks on the data of a ReLU fit."""

import numpy as np
from numpy.typing import ArrayLike

from asymptotics.arrays import Array
from asymptotics.errors import InputError


def checked_data(x: ArrayLike, y: ArrayLike, z: ArrayLike | None) -> tuple[Array, Array, Array]:
    """x of shape (n,), y of shape (…, n), and covariates z of shape (n, p)."""
    x, y = finite(x, "x"), finite(y, "y")
    x = x[:, 0] if x.shape[1:] == (1,) else x
    if x.ndim != 1 or not x.size:
        raise InputError(f"an exact fit needs one input: x must have shape (n,), not {x.shape}")
    if y.shape[-1:] != x.shape:
        raise InputError(f"x has {len(x)} values but y has shape {y.shape}")
    z = np.empty((len(x), 0)) if z is None else finite(z, "the covariates")
    if z.ndim not in (1, 2) or len(z) != len(x):
        raise InputError(f"x has {len(x)} values but the covariates have shape {z.shape}")
    return x, y, z[:, None] if z.ndim == 1 else z


def finite(values: ArrayLike, name: str, largest: float = 1e60) -> Array:
    """Real numbers that are all 0, or reach a size between 1/`largest` and `largest`."""
    try:
        if np.iscomplexobj(values):
            raise TypeError
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of real numbers") from None
    size = np.abs(array).max(initial=0)
    if not np.isfinite(size):
        raise InputError(f"there are missing or infinite values in {name}")
    if size and not 1 / largest < size < largest:
        raise InputError(f"rescale {name}: values of size {size:.0e} cannot be squared safely")
    return array
