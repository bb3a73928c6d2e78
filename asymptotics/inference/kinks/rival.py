"""The smooth curve and the jump that fit best, since both reject a straight line as a kink does."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline

from asymptotics.arrays import Array
from asymptotics.inference.kinks.axis import Range
from asymptotics.inference.kinks.bends import tangents
from asymptotics.inference.kinks.dependence import Dependence
from asymptotics.inference.kinks.lines import BrokenLine
from asymptotics.inference.kinks.sample import Sample
from asymptotics.inference.kinks.shapes import DECISIVE, Shape, best_jump, broken, jumped, shape


@dataclass(frozen=True, eq=False)
class Rival:
    """A spline in x beside the covariates. `gap` is its AIC less that of the broken line."""

    name: str
    curve: BSpline  # with the covariates at their means
    rss: float
    gap: float

    @property
    def favoured(self) -> str:
        """The shape of these two that fits clearly better: "kink", "smooth" or "neither"."""
        return "neither" if abs(self.gap) < DECISIVE else "kink" if self.gap > 0 else "smooth"


@dataclass(frozen=True, eq=False)
class Jump:
    """A line whose level changes by `size` between two neighbouring values of x, the `ends`.

    `gap` is its AIC less that of the broken line, and `null_gap` less that of the smaller model.
    """

    name: str
    ends: Range  # in days from the first date, if x holds dates
    reach: Range  # of the jumps that fit about as well
    size: float
    heights: Array  # at the first x, the two ends and the last, with the covariates at their means
    rss: float
    gap: float
    null_gap: float


class Contest:
    """The broken line `fit`, the smaller model `null`, and the best of each kind of rival."""

    def __init__(self, sample: Sample, fit: BrokenLine, null: BrokenLine):
        self.sample, self.kink = sample, broken(sample, fit, "broken line")
        self.null = broken(sample, null, "smaller model")
        self._splines = {name: (knots, degree) for name, degree, knots in _splines(sample)}
        curves = (shape(sample, name, self._spline_columns(name).T) for name in self._splines)
        self._curves = [next(curves), next(curves)]
        if spline := min(curves, key=lambda curve: round(curve.aic, 6), default=None):
            self._curves.append(spline)
        self._places = best_jump(sample)
        self._jumps = [jumped(sample, self._places[0][0], self.kink)] if self._places else []

    @property
    def shapes(self) -> list[Shape]:
        """The broken line first."""
        return [self.kink, *self._jumps, *self._curves]

    def smooth(self, dependence: Dependence) -> Rival:
        best = min(self._curves, key=lambda curve: round(_aic(curve, dependence), 6))
        knots, degree = self._splines[best.name]
        c = self._coefficients(self._spline_columns(best.name))
        curve = BSpline(knots, c + self.sample.mean(self.sample.y), degree)
        gap = _aic(best, dependence) - _aic(self.kink, dependence)
        return Rival(best.name, curve, best.rss, gap)

    def jump(self, dependence: Dependence) -> Jump | None:
        """None if no gap in x has enough rows on both sides."""
        if self._places is None:
            return None
        x, (jump,), (ends, reach) = self.sample.x, self._jumps, self._places
        at = np.concatenate([x, [x[0], *ends, x[-1]]])
        steps = tangents(at, ends[:1])[-len(jump.basis) :]
        columns = np.column_stack([np.ones(len(at)), at - x.mean(), *steps])
        c = self._coefficients(columns[: len(x)])
        heights = columns[len(x) :] @ c + self.sample.mean(self.sample.y)
        gaps = (_aic(jump, dependence) - _aic(one, dependence) for one in (self.kink, self.null))
        return Jump(jump.name, ends, reach, float(c[-1]), heights, jump.rss, *gaps)

    def _spline_columns(self, name: str) -> Array:
        return np.asarray(BSpline.design_matrix(self.sample.x, *self._splines[name]).toarray())

    def _coefficients(self, columns: Array) -> Array:
        """Of these columns, beside centred covariates."""
        sample = self.sample
        design = sample.roots[:, None] * np.hstack([columns, sample.z - sample.z.mean(axis=0)])
        lengths = np.linalg.norm(design, axis=0)
        lengths[lengths == 0] = np.inf
        c = np.linalg.lstsq(design / lengths, sample.centred, rcond=1e-10)[0] / lengths
        return c[: columns.shape[1]]


def _aic(one: Shape, dependence: Dependence) -> float:
    """Each shape is credited with what dependence would explain of its residuals."""
    return one.aic - dependence.gains.get(one.name, 0)


def _splines(sample: Sample) -> Iterator[tuple[str, int, Array]]:
    """A parabola, a cubic and cubic splines with knots at quantiles of x."""
    x = sample.distinct
    room = min(len(x), (len(sample.x) - sample.z.shape[1]) // 4)  # four rows a parameter
    shapes = [("parabola", 2, 0), ("cubic", 3, 0)]
    shapes += [(f"cubic spline of {k + 1} pieces", 3, k) for k in (1, 2, 4, 8) if k + 4 <= room]
    for name, degree, count in shapes:
        knots = np.quantile(x, np.linspace(0, 1, count + 2))
        yield name, degree, np.pad(knots, degree, mode="edge")
