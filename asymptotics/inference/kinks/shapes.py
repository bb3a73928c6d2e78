"""The shapes that compete to explain what a straight line leaves: kinks, a jump, a smooth curve."""

import math
from dataclasses import dataclass

import numpy as np

from asymptotics.arrays import Array
from asymptotics.fitting.relu.spans import residuals
from asymptotics.fitting.relu.sums import collinear_share
from asymptotics.inference.kinks.axis import Range
from asymptotics.inference.kinks.bends import direction, hinge, tangents
from asymptotics.inference.kinks.lines import BrokenLine
from asymptotics.inference.kinks.sample import Sample

DECISIVE = 6  # difference in AIC
PERFECT = 1e-24  # share of the variance left by rounding: two perfect fits are equally good
JUMP_SEARCH = 3  # parameters that a change point's place is worth (Ninomiya, 2005)
SHORTEST_LEVEL = 3  # rows on each side of a jump: fewer are outliers


@dataclass(frozen=True, eq=False)
class Shape:
    """`basis` is what it adds to the straight line's, at the cost of this many `parameters`."""

    name: str
    basis: Array
    parameters: int
    residuals: Array
    rss: float
    deviance: float  # n·log(RSS), up to a constant

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.parameters


def shape(sample: Sample, name: str, columns: Array, searched: int = 0) -> Shape:
    """`columns` are (k, n). Finding them by a search was worth `searched` more parameters."""
    new = direction(columns * sample.roots, sample.line)
    squares, axes = np.linalg.eigh(new @ new.T)
    kept = squares > 1e-10
    basis = (axes[:, kept] / np.sqrt(squares[kept])).T @ new
    e = residuals(residuals(sample.centred, sample.line), basis)
    rss = float(e @ e)
    share = max(rss / float(sample.centred @ sample.centred), PERFECT)
    return Shape(name, basis, len(basis) + searched, e, rss, len(e) * math.log(share))


def broken(sample: Sample, line: BrokenLine, name: str) -> Shape:
    columns = np.reshape([hinge(sample.x, knot) for knot in line.knots], (-1, len(sample.x)))
    return shape(sample, name, columns, len(line.knots))


def best_jump(sample: Sample) -> tuple[Range, Range] | None:
    """The x on either side of the best shift in level, and of all that fit about as well."""
    roots, n, e = sample.roots, len(sample.x), residuals(sample.centred, sample.line)
    scores = (roots * e).cumsum()
    totals = (roots**2).cumsum()
    squares = totals - ((sample.line * roots).cumsum(axis=1) ** 2).sum(axis=0)
    last = np.flatnonzero(np.diff(sample.x))
    last = last[(last >= SHORTEST_LEVEL - 1) & (last < n - SHORTEST_LEVEL)]
    last = last[squares[last] > 1e3 * collinear_share(n) * totals[last]]
    if not last.size:
        return None
    rss = np.maximum(e @ e - scores[last] ** 2 / squares[last], 0)
    best, near = last[rss.argmin()], last[rss <= rss.min() * math.exp(DECISIVE / n)]
    x = sample.x[[best, best + 1, near[0], near[-1] + 1]].tolist()
    return (x[0], x[1]), (x[2], x[3])


def jumped(sample: Sample, after: float, kink: Shape) -> Shape:
    """A shift in level, with a change of slope if neither it nor the kink will do alone."""
    columns = np.array(tangents(sample.x, [after]))
    shift = shape(sample, "jump", columns[1:], JUMP_SEARCH)
    both = shape(sample, "jump with a change of slope", columns, JUMP_SEARCH)
    return both if both.aic < min(shift.aic, kink.aic) - DECISIVE else shift
