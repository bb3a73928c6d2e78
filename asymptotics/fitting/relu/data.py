"""Checks on the data of a ReLU fit."""

import numpy as np
from numpy.typing import ArrayLike

from asymptotics.arrays import Array, checked_xy, finite
from asymptotics.errors import InputError


def checked_data(x: ArrayLike, y: ArrayLike, z: ArrayLike | None) -> tuple[Array, Array, Array]:
    """x of shape (n,), y of shape (…, n), and covariates z of shape (n, p)."""
    x = finite(x, "x")
    if not x.size or x.shape not in ((x.size,), (x.size, 1)):
        raise InputError(f"an exact fit needs one input: x must have shape (n,), not {x.shape}")
    x, y = x.reshape(-1), checked_xy(x, y, batch=True)[1]
    z = np.empty((len(x), 0)) if z is None else finite(z, "the covariates")
    if z.ndim not in (1, 2) or len(z) != len(x):
        raise InputError(f"x has {len(x)} values but the covariates have shape {z.shape}")
    return x, y, z[:, None] if z.ndim == 1 else z
