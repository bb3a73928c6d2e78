"""Every candidate for the least-squares fit of one or two ReLU units with one input.

Moving a kink by δ from knot k, without passing the next knot, adds −δ·bend·stepₖ to the fit, where
the bend is the change of slope at the kink. So the best fit either has a unit on a knot, or is the
linear regression that also includes that knot's step, if this puts δ within the gap (Hudson's
argument). A collinear regression is skipped: one with fewer features then fits as well.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from asymptotics.arrays import Array, Index
from asymptotics.fitting.relu.regression import Regression
from asymptotics.fitting.relu.sums import Cells, Feature, RunningSums
from asymptotics.networks.relu import LEFT, RIGHT, Kinks

BLOCK = 2**13  # pairs of knots handled at once, few enough to stay in the cache


@dataclass(frozen=True)
class Candidates:
    """The fall in RSS, of shape (responses, rows, columns), from units at knot + offset."""

    falls: Array  # NaN or 0 where there is no such fit
    units: Sequence[int]  # the place of each unit in the caller's list
    sides: Sequence[int]
    knots: Sequence[Index]
    offsets: Sequence[Array | float]


def candidates(sums: RunningSums, units: Sequence[Kinks]) -> Iterator[Candidates]:
    """All fits that use at least one of the units. Call it with float warnings switched off."""
    cells = [sums.cells(unit) for unit in units]
    orders = list(itertools.permutations(range(len(units))))[: len(set(units))]
    faces = [unit.sides[-1:] if sums.linear else unit.sides for unit in units]
    for first, *others in orders:
        for side in faces[first]:
            for hinge, block in _hinge_blocks(sums, cells[first], side):
                yield from _singles(sums, block, hinge, first, side)
        for second in others:
            sides = list(itertools.product(faces[first], faces[second]))
            for rows, columns in _pair_blocks(cells[first], cells[second], sums.responses):
                yield from _pairs(sums, rows, columns, (first, second), sides)


def _hinge_blocks(sums: RunningSums, cells: Cells, side: int) -> Iterator[tuple[int, Cells]]:
    """Blocks of knots and the hinge to regress on: beside x, only the smaller is accurate."""
    groups = {side: cells}
    if sums.linear:
        smaller = (sums.left_squares < sums.right_squares)[cells.index]
        groups = {LEFT: cells[smaller], RIGHT: cells[~smaller]}
    for hinge, group in groups.items():
        for start in range(0, len(group.index), BLOCK):
            yield hinge, group[start : start + BLOCK]


def _singles(
    sums: RunningSums, cells: Cells, hinge: int, unit: int, side: int
) -> Iterator[Candidates]:
    k = cells.index[None]
    raw = {(0, 1): sums.right[0, k] if hinge == RIGHT else 0.0}
    fixed = Regression.of([sums.hinge(hinge, k), sums.step(k)], raw, sums.collinear).enter(0)
    yield Candidates(np.asarray(fixed.fall), [unit], [side], [k], [0.0])
    free = fixed.enter(1)
    c = free.coefficients()
    offset = c[1] / (-hinge * c[0])
    falls = np.asarray(free.fall) * ((offset > 0) & (offset < cells.reach))
    yield Candidates(falls, [unit], [side], [k], [offset])


def _pair_blocks(first: Cells, second: Cells, responses: int) -> Iterator[tuple[Cells, Cells]]:
    """Cover the pairs of knots i ≤ j by rectangles."""
    first, start = first[first.index <= second.index[-1]], 0
    while start < len(first.index):
        columns = second[second.index >= first.index[start]]
        height = max(BLOCK // (responses * len(columns.index)), 1)
        yield first[start : start + height], columns
        start += height


def _pairs(
    sums: RunningSums,
    rows: Cells,
    columns: Cells,
    units: tuple[int, int],
    orientations: Sequence[tuple[int, int]],
) -> Iterator[Candidates]:
    """Fits with the first unit at a knot i and the second at a knot j ≥ i."""
    i, j = rows.index[:, None], columns.index[None]
    reach = rows.reach[:, None], columns.reach
    pieces = _Pieces(sums, i, j)
    for sides in orientations:
        u, v = pieces.basis(sides)
        fixed = pieces.regression(u, v).enter(0).enter(1)
        yield Candidates(np.asarray(fixed.fall), units, sides, (i, j), (0.0, 0.0))
        first_free = fixed.enter(2)
        for free in (first_free, fixed.enter(3), first_free.enter(3)):
            c, falls = free.coefficients(), np.asarray(free.fall)
            offsets: list[Array | float] = [0.0, 0.0]
            for kink in (kink for kink in (0, 1) if kink + 2 in c):
                unbend = c[0] * (u[kink] - u[kink + 1]) + c[1] * (v[kink] - v[kink + 1])
                offsets[kink] = offset = c[kink + 2] / unbend
                falls = falls * ((offset > 0) & (offset < reach[kink]))
            yield Candidates(falls, units, sides, (i, j), offsets)


Slopes = tuple[Array | int, Array | int, Array | int]  # before, between and after two knots


class _Pieces:
    """Broken lines with knots i ≤ j, as combinations of leftᵢ, the ramp from i to j, and rightⱼ.

    Two hinges can be collinear to many digits and still fit a real jump. These three never are.
    """

    def __init__(self, sums: RunningSums, i: Index, j: Index):
        self.sums = sums
        self.left, self.right = sums.hinge(LEFT, i), sums.hinge(RIGHT, j)
        self.ramp, self.steps = sums.ramp(i, j), (sums.step(i), sums.step(j))
        self.width = np.where(i <= j, sums.knots[j] - sums.knots[i], np.nan)
        self.right_total = sums.right[0, j]
        self.ramp_total = sums.right[0, i] - self.right_total

    def basis(self, sides: tuple[int, int]) -> tuple[Slopes, Slopes]:
        """Two broken lines that span the same functions as the two units, up to a constant."""
        if self.sums.linear:  # the three pieces add up to x, so leave out the largest
            left, ramp, right = self.left.square, self.ramp.square, self.right.square
            no_left = (left >= np.maximum(ramp, right)).astype(float)
            no_right = (right > np.maximum(left, ramp)).astype(float)
            return (1 - no_left, no_left, 0), (0, no_right, 1 - no_right)
        if sides == (RIGHT, LEFT):  # the units' difference, and the smaller unit
            smaller = (self.left.square < self.right.square).astype(float)
            return (1, 0, -1), (smaller, 1, 1 - smaller)
        first: Slopes = (1, 0, 0) if sides[0] == LEFT else (0, 1, 0)
        return first, (0, 0, 1) if sides[1] == RIGHT else (0, 1, 0)

    def regression(self, u: Slopes, v: Slopes) -> Regression:
        """On u, v, stepᵢ and stepⱼ, in that order."""
        parts = self.left, self.ramp, self.right
        loads, scores = [part.loads for part in parts], [part.scores for part in parts]
        lines = [Feature(self._dot(w, w), _mix(w, loads), _mix(w, scores)) for w in (u, v)]
        count = self.steps[1].square
        raw: dict[tuple[int, int], Array | float] = {(2, 3): count}
        raw[0, 1] = self._dot(u, v) + 0 * self.width  # NaN rules out i > j
        for p, w in enumerate((u, v)):
            raw[p, 2] = _mix(w[1:], (self.ramp_total, self.right_total))
            raw[p, 3] = _mix(w[1:], (self.width * count, self.right_total))
        return Regression.of([*lines, *self.steps], raw, self.sums.collinear)

    def _dot(self, u: Slopes, v: Slopes) -> Array:
        weights = u[0] * v[0], u[1] * v[1], u[2] * v[2], u[1] * v[2] + u[2] * v[1]
        squares = self.left.square, self.ramp.square, self.right.square
        return _mix(weights, (*squares, self.width * self.right_total))


def _mix(weights: Sequence[Array | int], arrays: Sequence[Array]) -> Array:
    """Σ weight·array, with no work for the weights 0 and 1."""
    terms = [
        array if isinstance(weight, int) and weight == 1 else weight * array
        for weight, array in zip(weights, arrays, strict=True)
        if not isinstance(weight, int) or weight
    ]
    return sum(terms[1:], terms[0]) if terms else np.zeros(())
