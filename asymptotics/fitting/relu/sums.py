"""Inner products of hinges and steps with each other and with the data, from running sums.

The knots t₀ < t₁ < … are the distinct x and the ends of the allowed intervals. At knot k,

    leftₖ = min(x − tₖ, 0),    rightₖ = max(x − tₖ, 0),    stepₖ = 1{x > tₖ}.

Every sum runs over the gaps between knots, never over x itself, so that no digit is lost when x
is far from zero. The constant and the covariates are projected out of every inner product.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from asymptotics.arrays import Array, Index
from asymptotics.fitting.relu.spans import residuals
from asymptotics.networks.relu import LEFT, Kinks


@dataclass(frozen=True)
class Feature:
    """Functions of x, by their inner products. The last two axes index the functions."""

    square: Array  # with itself
    loads: Array  # with each vector of the covariates' orthonormal basis, along the first axis
    scores: Array  # with each residual vector, along the first axis

    def dot(self, other: "Feature", raw: Array | float) -> Array:
        """The inner product `raw` of the two, less that of their projections on the covariates."""
        for mine, theirs in zip(self.loads, other.loads, strict=True):
            raw = raw - mine * theirs
        return np.asarray(raw)


@dataclass(frozen=True)
class Cells:
    """The knots that a unit may sit on, and how far to the right of each it may move."""

    index: Index
    reach: Array

    def __getitem__(self, chosen: slice | NDArray[np.bool_]) -> "Cells":
        return Cells(self.index[chosen], self.reach[chosen])


class RunningSums:
    """The sums for x of shape (n,), an orthonormal `basis` (p, n) and `residuals` (m, n).

    For weighted least squares, those two come multiplied by `roots`, the roots of the weights.
    """

    def __init__(
        self,
        x: Array,
        basis: Array,
        residuals: Array,
        units: Sequence[Kinks],
        roots: Array | None = None,
    ):
        ends = np.ravel([pair for unit in units for pair in unit.intervals])
        points = np.concatenate([x, ends[np.isfinite(ends)]])
        order = np.argsort(points)
        points = points[order]
        last = np.flatnonzero(np.append(points[1:] > points[:-1], True))  # of each run of ties
        self.knots = points[last]
        self.gaps = np.append(np.diff(self.knots), 0)
        self.p, self.responses = len(basis), len(residuals)
        self.collinear = collinear_share(len(x))
        # With x among the covariates, a unit spans the same fits whichever side it faces.
        self.linear = self.p > 1 and _in_span((x - x[0]) * (1 if roots is None else roots), basis)
        vectors = np.zeros((1 + self.p + self.responses, len(points)))
        vectors[0, : len(x)] = 1
        vectors[1:, : len(x)] = np.concatenate([basis, residuals])
        if roots is not None:
            vectors[1:, : len(x)] *= roots
            vectors[0, : len(x)] = roots**2
        # Row 0 counts the points; then come the basis and the residuals.
        self.below = vectors.take(order, axis=1).cumsum(axis=1).take(last, axis=1)
        self.above = self.below[:, -1:] - self.below

    def cells(self, unit: Kinks) -> Cells:
        index = np.flatnonzero(unit.covers(self.knots, self.knots))
        movable = unit.covers(self.knots, np.append(self.knots[1:], self.knots[-1]))
        return Cells(index, (self.gaps * movable)[index])

    @cached_property
    def right(self) -> Array:
        """Σ v·rightₖ for each row v of the sums."""
        return _from_right(self.gaps * self.above)

    @cached_property
    def left(self) -> Array:
        return -hinge_products(self.gaps, self.below)

    @cached_property
    def right_squares(self) -> Array:
        return _from_right(self.gaps * (2 * self.right[0] - self.gaps * self.above[0]))

    @cached_property
    def left_squares(self) -> Array:
        return hinge_squares(self.gaps, self.below[0])

    def feature(self, square: Array, sums: Array) -> Feature:
        return Feature(square, sums[1 : 1 + self.p], sums[1 + self.p :])

    def step(self, k: Index) -> Feature:
        sums = self.above.take(k, axis=1)
        return self.feature(sums[0], sums)

    def hinge(self, side: int, k: Index) -> Feature:
        if side == LEFT:
            return self.feature(self.left_squares[k], self.left.take(k, axis=1))
        return self.feature(self.right_squares[k], self.right.take(k, axis=1))

    def ramp(self, i: Index, j: Index) -> Feature:
        """rightᵢ − rightⱼ for a column of knots i and a row of knots j, both increasing.

        Its square is summed afresh from each i: a difference of two sums would lose it when
        the knots are close.
        """
        k = np.arange(i.min(), j.max() + 1)
        gaps, run = self.gaps[k], self.knots[k] - self.knots[i]
        squares = _sums_before((run >= 0) * (gaps * self.above[0, k]) * (2 * run + gaps))
        sums = self.right.take(i, axis=1) - self.right.take(j, axis=1)
        return self.feature(squares.take(j[0] - k[0], axis=1), sums)


def hinge_products(gaps: Array, steps: Array) -> Array:
    """Σ v·|leftₖ| at each knot k, from the gap after each knot and the sums of v up to it."""
    return _sums_before(gaps * steps)


def hinge_squares(gaps: Array, counts: Array) -> Array:
    """Σ leftₖ² at each knot k, from the gap after each knot and the count of points up to it."""
    return _sums_before(gaps * (2 * hinge_products(gaps, counts) + gaps * counts))


def collinear_share(n: int) -> float:
    """The least share of a feature's square that must be new, for rounding not to explain it."""
    return max(1e-12, 1e-15 * n)


def _in_span(vector: Array, basis: Array) -> bool:
    return bool(np.linalg.norm(residuals(vector, basis)) <= 1e-12 * np.linalg.norm(vector))


def _from_right(terms: Array) -> Array:
    """The sum of the terms at and after each place."""
    sums = np.empty_like(terms)
    terms[..., ::-1].cumsum(axis=-1, out=sums[..., ::-1])
    return sums


def _sums_before(terms: Array) -> Array:
    """The sum of the terms before each place."""
    sums = np.zeros_like(terms)
    terms[..., :-1].cumsum(axis=-1, out=sums[..., 1:])
    return sums
