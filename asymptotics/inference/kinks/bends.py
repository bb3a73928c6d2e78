"""The columns that a kink adds to a linear model."""

from collections.abc import Sequence

import numpy as np

from asymptotics.arrays import Array
from asymptotics.fitting.relu.spans import COLLINEAR, residuals
from asymptotics.networks.relu import LEFT, RIGHT, hinges


def hinge(x: Array, kink: float | Array) -> Array:
    """The hinge that faces the nearer edge. Beside x it spans the same fits, with more digits."""
    return hinges(x, kink, np.where(kink < x.mean(), LEFT, RIGHT))


def direction(columns: Array, basis: Array) -> Array:
    """The unit vector that each of `columns`, (…, n), adds to the basis, or zeros if none."""
    new = residuals(columns, basis)
    length, raw = (np.sqrt(np.vecdot(rows, rows))[..., None] for rows in (new, columns))
    new /= np.where(length > COLLINEAR * raw, length, np.inf)
    return new


def orthonormal(rows: Array) -> Array:
    """Orthonormal rows that span these linearly independent ones."""
    return np.ascontiguousarray(np.linalg.qr(rows.T)[0].T)


def tangents(x: Array, kinks: Sequence[float]) -> list[Array]:
    """The columns that let each kink change its bend and, to first order, its place."""
    return [column for kink in kinks for column in (hinge(x, kink), (x > kink).astype(float))]
