"""One-hidden-layer ReLU networks, and the sets that their kinks may range over."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from asymptotics.arrays import Array
from asymptotics.errors import InputError

LEFT, RIGHT = -1, 1  # the side of its kink on which a unit is active
MAX_UNITS = 20


def hinges(x: ArrayLike, kinks: ArrayLike, sides: ArrayLike = RIGHT) -> Array:
    """The (n, k) array of (sideⱼ·(xᵢ − kinkⱼ))₊."""
    return np.maximum(np.subtract.outer(x, kinks, dtype=float) * np.asarray(sides), 0)


@dataclass(frozen=True, eq=False)
class ReluNetwork:
    """f(x) = β + a·φ(w x + b), with φ(z) = max(0, z), w of shape (k, d) and b, a of shape (k,)."""

    w: Array
    b: Array
    a: Array
    beta: float = 0.0

    @classmethod
    def from_kinks(
        cls,
        kinks: ArrayLike = (),
        slopes: ArrayLike = (),
        sides: ArrayLike = RIGHT,
        beta: float = 0.0,
    ) -> Self:
        """f(x) = β + Σ slopeⱼ·(sideⱼ·(x − kinkⱼ))₊ for one input. With no arguments, f = 0."""
        t, a, w = (np.array(part, dtype=float, ndmin=1) for part in (kinks, slopes, sides))
        if t.ndim > 1 or a.shape != t.shape or w.shape not in ((1,), t.shape):
            raise InputError("give one slope for each kink, and one side or one for each kink")
        w = w * np.ones_like(t)
        return cls(w[:, None], -w * t, a, float(beta))

    @property
    def hidden(self) -> int:
        return len(self.a)

    @property
    def inputs(self) -> int:
        return self.w.shape[1]

    @property
    def kinks(self) -> Array:
        """The points −b/w where the units of a network with one input bend."""
        if self.inputs != 1:
            raise InputError(f"kinks are points only for one input, not {self.inputs}")
        return -self.b / self.w[:, 0]

    def __call__(self, X: ArrayLike) -> Array:
        """f at each row of the (n, d) array X, which may be flat if d = 1."""
        return self.beta + np.maximum(self._rows(X) @ self.w.T + self.b, 0) @ self.a

    def tangents(self, X: ArrayLike) -> Array:
        """The (n, 1 + k(d + 1)) array of 1 and 1{wᵢx + bᵢ > 0}·(1, x), which span ∂f/∂θ."""
        rows = self._rows(X)
        active = rows @ self.w.T + self.b > 0
        affine = np.column_stack([np.ones(len(rows)), rows - rows.mean(axis=0)])
        return np.column_stack([affine[:, 0], *(affine * unit[:, None] for unit in active.T)])

    def _rows(self, X: ArrayLike) -> Array:
        given = np.asarray(X, dtype=float)
        rows = given[:, None] if given.ndim == 1 else given
        if rows.ndim != 2 or rows.shape[1] != self.inputs:
            raise InputError(f"X must have shape (n, {self.inputs}), not {given.shape}")
        return rows


@dataclass(frozen=True, init=False)
class Kinks:
    """Where one unit (side·(x − kink))₊ may bend: a union of closed intervals, and its sides.

    `Kinks()` allows every unit, and `Kinks((0.1, 0.3), (0.7, 0.9), sides=[1])` only those that are
    active to the right of a kink in one of two intervals. With several inputs a unit is
    (side·(u·x − kink))₊ for any unit vector u, so the kink is a signed distance from the origin.
    """

    intervals: tuple[tuple[float, float], ...]
    sides: tuple[int, ...]

    def __init__(self, *intervals: tuple[float, float], sides: Sequence[int] = (LEFT, RIGHT)):
        try:
            ends = sorted((float(low), float(high)) for low, high in intervals)
        except (TypeError, ValueError):
            raise InputError("give kinks as intervals, as in Kinks((0.1, 0.9))") from None
        if not all(low <= high and low < math.inf and high > -math.inf for low, high in ends):
            raise InputError(f"an interval of kinks needs low ≤ high, unlike one of {ends}")
        if np.ndim(sides) != 1 or not len(sides) or not set(sides) <= {LEFT, RIGHT}:
            raise InputError(f"sides must be [1], [-1] or [-1, 1], not {sides!r}")
        object.__setattr__(self, "intervals", tuple(ends) or ((-math.inf, math.inf),))
        object.__setattr__(self, "sides", tuple(sorted(set(sides))))

    def covers(self, low: Array, high: Array) -> NDArray[np.bool_]:
        """Whether each [low, high] lies within one of the intervals."""
        return np.logical_or.reduce([(a <= low) & (high <= b) for a, b in self.intervals])

    def patches(self, inputs: int) -> list["Patch"]:
        """The same units, written as (u·x − offset)₊ with ‖u‖ = 1, without overlaps."""
        parts = sorted(
            Patch(side if inputs == 1 else 0, *sorted((side * low, side * high)))
            for side in self.sides
            for low, high in self.intervals
        )
        merged = parts[:1]
        for part in parts[1:]:
            if part.facing == merged[-1].facing and part.low <= merged[-1].high:
                merged[-1] = merged[-1]._replace(high=max(part.high, merged[-1].high))
            else:
                merged.append(part)
        return merged


class Patch(NamedTuple):
    """The units (u·x − offset)₊ with low ≤ offset ≤ high: u = `facing`, or any unit vector if 0."""

    facing: int
    low: float
    high: float


def allowed_kinks(units: int | Kinks | Sequence[Kinks]) -> list[Kinks]:
    """Where each unit may bend, from a number of free units, one `Kinks`, or one for each."""
    if isinstance(units, Kinks):
        return [units]
    if isinstance(units, int | np.integer) and 0 <= units <= MAX_UNITS:
        return [Kinks()] * int(units)
    if isinstance(units, Sequence) and all(isinstance(unit, Kinks) for unit in units):
        return allowed_kinks(len(units)) and list(units)
    raise InputError(f"give from 0 to {MAX_UNITS} units, or a Kinks for each, not {units!r}")
