"""The columns that a kink adds to a linear model."""

from collections.abc import Sequence

import numpy as np

from asymptotics.arrays import Array
from asymptotics.fitting.relu.spans import COLLINEAR, residuals
from asymptotics.networks.relu import LEFT, RIGHT, hinges


def hinge(x: Array, kink: float) -> Array:
    """The hinge that faces the nearer edge. Beside x it spans the same fits, with more digits."""
    return hinges(x, kink, LEFT if kink < x.mean() else RIGHT)


def direction(x: Array, kink: float, basis: Array) -> Array:
    """The unit vector that a kink adds to the basis, or zeros if it adds none."""
    raw = hinge(x, kink)
    new = residuals(raw, basis)
    length = np.linalg.norm(new)
    return new / length if length > COLLINEAR * np.linalg.norm(raw) else 0 * new


def tangents(x: Array, kinks: Sequence[float]) -> list[Array]:
    """The columns that let each kink change its bend and, to first order, its place."""
    return [column for kink in kinks for column in (hinge(x, kink), (x > kink).astype(float))]
