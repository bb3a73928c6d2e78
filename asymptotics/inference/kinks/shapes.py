"""The shapes that compete with the broken line, since a curve or a jump rejects a line too."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np
from scipy.interpolate import BSpline

from asymptotics.arrays import Array
from asymptotics.fitting.relu.spans import residuals
from asymptotics.fitting.relu.sums import collinear_share
from asymptotics.inference.kinks.axis import Range
from asymptotics.inference.kinks.bends import direction, hinge
from asymptotics.inference.kinks.sample import Sample

DECISIVE = 6  # difference in AIC
PERFECT = 1e-24  # share of the variance left by rounding: two perfect fits are equally good
JUMP_SEARCH = 3  # parameters that a change point's place is worth (Ninomiya, 2005)
SHORTEST_LEVEL = 3  # rows on each side of a jump: fewer are outliers

Columns = Callable[[Array], Array]  # from x of shape (n,) to shape (n, k)


class Shape:
    """The straight line and `columns`, fitted. Finding them was worth `searched` parameters."""

    def __init__(self, sample: Sample, name: str, columns: Columns, searched: int = 0):
        self.name, self.columns, self.searched = name, columns, searched
        new = direction(columns(sample.x).T * sample.roots, sample.line)
        squares, axes = np.linalg.eigh(new @ new.T)
        kept = squares > 1e-10
        self.basis = (axes[:, kept] / np.sqrt(squares[kept])).T @ new
        self.residuals = residuals(residuals(sample.centred, sample.line), self.basis)
        self.rss = float(self.residuals @ self.residuals)
        n, parameters = len(sample.x), len(self.basis) + searched
        deviance = n * math.log(max(self.rss / float(sample.centred @ sample.centred), PERFECT))
        self.aic, self.bic = deviance + 2 * parameters, deviance + math.log(n) * parameters


class Rival:
    """A fitted shape. `gap` is its AIC less that of the broken line."""

    def __init__(self, sample: Sample, shape: Shape, gap: float):
        self.name, self.rss, self.gap, self._columns = shape.name, shape.rss, gap, shape.columns
        constant, c, _ = sample.regress(shape.columns(sample.x))
        self._c, on_z = np.split(c, [len(c) - len(sample.z_names)])
        self._level = constant + sample.z.mean(axis=0) @ on_z

    def curve(self, x: Array) -> Array:
        """The fit at x, with the covariates at their means."""
        return np.asarray(self._level + np.column_stack([x, self._columns(x)]) @ self._c)

    @property
    def favoured(self) -> str:
        """For the smooth curve, which fits clearly better: "kink", "smooth" or "neither"."""
        return "neither" if abs(self.gap) < DECISIVE else "kink" if self.gap > 0 else "smooth"


class Jump(Rival):
    """A line whose level changes by `size` between two neighbouring values of x, the `ends`.

    Jumps within `reach` fit about as well. `null_gap` is its AIC less that of the smaller model.
    """

    def __init__(self, sample: Sample, shape: Shape, gap: float, null_gap: float):
        super().__init__(sample, shape, gap)
        self.ends, self.reach = _jump_places(sample)
        self.size, self.null_gap = float(self._c[1]), null_gap


def broken(sample: Sample, knots: Sequence[float]) -> Shape:
    return Shape(sample, f"{len(knots)} kinks", partial(hinge, kink=np.array(knots)), len(knots))


def competitors(sample: Sample, knots: Sequence[float], fewer: Sequence[float]) -> list[Shape]:
    """The broken line, a parabola, a cubic, any best spline and jump, and the smaller model."""
    kink, curves = broken(sample, knots), _splines(sample)
    shapes = [kink, next(curves), next(curves)]
    shapes += sorted(curves, key=lambda curve: round(curve.aic, 6))[:1]
    if places := _jump_places(sample):
        shift, both = (
            Shape(sample, name, partial(_steps, after=places[0][0], count=count), JUMP_SEARCH)
            for count, name in enumerate(["jump", "jump with a change of slope"], 1)
        )
        shapes.append(both if both.aic < min(shift.aic, kink.aic) - DECISIVE else shift)
    return [*shapes, broken(sample, fewer)]


def rivals(
    sample: Sample, shapes: Sequence[Shape], gains: Mapping[str, float]
) -> tuple[Rival, Jump | None]:
    """The best curve and any jump, each credited with what dependence `gains` in its deviance."""
    aic = {shape: shape.aic - gains.get(shape.name, 0) for shape in shapes}
    kink, *curves, null = shapes
    jump = None
    if curves[-1].searched:
        step = curves.pop()
        jump = Jump(sample, step, aic[step] - aic[kink], aic[step] - aic[null])
    best = min(curves, key=lambda curve: round(aic[curve], 6))
    return Rival(sample, best, aic[best] - aic[kink]), jump


def _splines(sample: Sample) -> Iterator[Shape]:
    """A parabola, a cubic and cubic splines with knots at quantiles of x."""
    x = sample.distinct
    room = min(len(x), (len(sample.x) - sample.z.shape[1]) // 4)  # four rows a parameter
    shapes = [("parabola", 2, 0), ("cubic", 3, 0)]
    shapes += [(f"cubic spline of {k + 1} pieces", 3, k) for k in (1, 2, 4, 8) if k + 4 <= room]
    for name, degree, count in shapes:
        knots = np.pad(np.quantile(x, np.linspace(0, 1, count + 2)), degree, mode="edge")
        yield Shape(sample, name, BSpline(knots, np.eye(degree + count + 1), degree))


def _steps(x: Array, after: float, count: int) -> Array:
    """A shift in level and then a change of slope."""
    return np.column_stack([x > after, np.maximum(x - after, 0)])[:, :count]


def _jump_places(sample: Sample) -> tuple[Range, ...]:
    """The x on either side of the best shift in level, and of all that fit about as well."""
    roots, n, e = sample.roots, len(sample.x), residuals(sample.centred, sample.line)
    scores = (roots * e).cumsum()
    totals = (roots**2).cumsum()
    squares = totals - ((sample.line * roots).cumsum(axis=1) ** 2).sum(axis=0)
    last = np.flatnonzero(np.diff(sample.x))
    last = last[(last >= SHORTEST_LEVEL - 1) & (last < n - SHORTEST_LEVEL)]
    last = last[squares[last] > 1e3 * collinear_share(n) * totals[last]]
    if not last.size:
        return ()
    rss = np.maximum(e @ e - scores[last] ** 2 / squares[last], 0)
    best, near = last[rss.argmin()], last[rss <= rss.min() * math.exp(DECISIVE / n)]
    x = sample.x[[best, best + 1, near[0], near[-1] + 1]].tolist()
    return (x[0], x[1]), (x[2], x[3])
