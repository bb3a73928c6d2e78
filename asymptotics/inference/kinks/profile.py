"""The profile of a kink, and the interval of the places t that it does not reject.

F(t) = (RSS(t) − least RSS)/σ̂² is χ²₁ only when the bend is sharp and far from the edges. So its
critical value is simulated, given the fit and the RSS with the kink at t. For one kink and Gaussian
errors these are sufficient, which makes it the exact conditional likelihood-ratio test.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import fdtri

from asymptotics.arrays import Array
from asymptotics.fitting.relu.spans import freedom, residuals, span
from asymptotics.inference.kinks.bends import direction, hinge, orthonormal, tangents
from asymptotics.inference.kinks.bootstrap import Errors, noise
from asymptotics.inference.kinks.dependence import Dependence
from asymptotics.inference.kinks.lines import BrokenLine, best_knots
from asymptotics.inference.kinks.sample import Sample
from asymptotics.inference.kinks.scan import Scan
from asymptotics.networks.relu import Kinks
from asymptotics.studies.seeds import generator
from asymptotics.verdicts.estimate import Z95, Estimate

ROWS = 500  # of the design on which critical values are simulated
ROUNDS = 5  # of finding the ends and simulating there
STRONGEST = 1e4  # bend in standard errors: the law has settled, and a larger one would lose digits

Curve = Callable[[float], float]


class Rise:
    """F for `line.knots[index]`. σ̂² has `df` degrees of freedom, and searches begin on `grid`."""

    def __init__(self, line: BrokenLine, index: int):
        self.sample = sample = line.sample
        self.line, self.index = line, index
        self.df = len(sample.x) - len(sample.line) - 2 * len(line.knots)
        self.others = line.knots[:index] + line.knots[index + 1 :]
        kink, even = line.knots[index], np.linspace(sample.distinct[1], sample.distinct[-2], 40)
        self.grid = np.unique([kink, *sample.places(100), *even])
        self._e, self._known = residuals(sample.centred, sample.line), {kink: 0.0}

    def __call__(self, t: float) -> float:
        if t not in self._known:
            self._known[t] = max(self._rss(t) / self.line.rss - 1, 0) * self.df
        return self._known[t]

    def outermost(self, critical: Curve | float) -> tuple[float, float]:
        """The first and the last place where F is at most its critical value."""
        grid = self.grid

        def excess(t: float) -> float:
            return self(t) - (critical(t) if callable(critical) else critical)

        def crossing(inside: int, outside: int) -> float:
            if not 0 <= outside < len(grid):
                return float(grid[inside])
            start, step = grid[inside], grid[outside] - grid[inside]
            at = lambda share: grid[outside] if share == 1 else start + share * step  # noqa: E731
            return float(at(brentq(lambda share: excess(at(share)), 0, 1, rtol=1e-7, disp=False)))

        accepted = np.flatnonzero([excess(t) <= 0 for t in grid])
        return crossing(accepted[0], accepted[0] - 1), crossing(accepted[-1], accepted[-1] + 1)

    def _rss(self, t: float) -> float:
        sample = self.sample
        along = direction(sample.roots * hinge(sample.x, t), sample.line)
        left = residuals(self._e, along[None])
        if self.others:
            basis = np.vstack([sample.line, along])
            other = Kinks((-math.inf, t) if self.index else (t, math.inf))
            (knot,) = best_knots(sample, basis, [other])
            left = residuals(left, direction(sample.roots * hinge(sample.x, knot), basis)[None])
        return float(left @ left)


@dataclass(frozen=True, eq=False)
class Profile:
    """F and its critical value at `places`, and the interval's ends with their simulation error."""

    places: Array
    statistic: Array
    critical: Array
    low: Estimate
    high: Estimate

    @property
    def interval(self) -> tuple[float, float]:
        return self.low.value, self.high.value


def profile(
    rise: Rise, errors: Errors, dependence: Dependence, level: float, draws: int, seed: int
) -> Profile:
    """The interval spans every place that is not rejected."""
    sample, inner = rise.sample, rise.sample.distinct[1:-1]
    inflation = _inflation(rise, dependence, level)
    simulate = _Calibration(sample, rise.others, errors, inflation)
    anchors: dict[float, Array] = {}

    def critical(which: int) -> Curve:
        at = sorted(anchors)
        return lambda t: float(np.interp(t, at, [anchors[a][which] for a in at]))

    # Start well outside the interval, so that no second basin of the profile is overlooked.
    ends = rise.outermost(3 * inflation * fdtri(1, rise.df, level))
    for _ in range(ROUNDS):
        new = [end for end in ends if end not in anchors]
        anchors |= {t: simulate.critical(t, level, draws, generator(seed)) for t in new}
        before, ends = ends, rise.outermost(critical(1))
        if np.abs(np.subtract(ends, before)).max() <= 0.002 * (ends[1] - ends[0]):
            break
    narrow, wide = (rise.outermost(critical(which)) for which in (0, 2))
    # Between an edge and the next value of x, every kink gives the same fit.
    low = [sample.x[0] if end[0] <= inner[0] else end[0] for end in (ends, wide, narrow)]
    high = [sample.x[-1] if end[1] >= inner[-1] else end[1] for end in (ends, narrow, wide)]
    reach = (ends[1] - ends[0]) / 2
    near = np.linspace(max(ends[0] - reach, inner[0]), min(ends[1] + reach, inner[-1]), 41)
    shown = np.union1d(rise.grid, near)
    values = (np.array([curve(t) for t in shown]) for curve in (rise, critical(1)))
    return Profile(shown, next(values), next(values), Estimate(*low), Estimate(*high))


def _inflation(rise: Rise, dependence: Dependence, level: float) -> float:
    """The design effect for the kink's bend or for its place, whichever is larger."""
    sample, knot = rise.sample, rise.line.knots[rise.index]
    basis, effects = sample.span(sample.x, sample.z, *tangents(sample.x, rise.others)), []
    for column in tangents(sample.x, [knot]):
        along = direction(sample.roots * column, basis)
        effects.append(dependence.design_effect(along, basis, level))
        basis = np.vstack([basis, along])
    return max(effects)


class _Calibration:
    """The law of F(t) when the kink is at t, and the `others` move in their tangent spaces.

    It depends on the spread of the design and on the bend in standard errors, hardly on n. So a
    large sample is thinned to evenly spaced rows, each with the mean square of its neighbours.
    Dependence inflates F(t) by the design effect, and weakens the bend by its root.
    """

    def __init__(self, sample: Sample, others: tuple[float, ...], errors: Errors, inflation: float):
        self.sample, self.errors, self.inflation, n = sample, errors, inflation, len(sample.x)
        columns = [sample.x, sample.z, *tangents(sample.x, others)]
        self.basis = sample.span(*columns)
        self.edges = np.linspace(0, n, min(n, ROWS + 2 * len(self.basis)) + 1).round().astype(int)
        rows = (self.edges[:-1] + self.edges[1:]) // 2
        self.x, self.roots = sample.x[rows], np.sqrt(self._means(sample.roots**2))
        self.thinned = orthonormal(self.roots * span(*(column[rows] for column in columns)))
        self.scan = Scan(self.x, self.thinned, self.roots)
        self.too_thin = len(np.unique(self.x)) < min(len(sample.distinct), 20)

    def critical(self, t: float, level: float, draws: int, rng: np.random.Generator) -> Array:
        """The quantile of F(t), between the ends of its own 95% interval."""
        bend, sizes = self._fit(t)
        along = direction(self.roots * hinge(self.x, t), self.thinned)
        null, df = np.vstack([self.thinned, along]), len(self.x) - len(self.thinned) - 2
        signal = min(bend / math.sqrt(self.inflation), STRONGEST) / math.sqrt(df + 1) * along
        falls = []
        for rows in noise(self.errors, sizes, draws, rng):
            e = residuals(rows, null)
            e /= np.sqrt(np.vecdot(e, e))[:, None] + np.finfo(float).tiny  # so that RSS(t) = 1
            falls.append(self.scan.largest(e + signal) - signal @ signal)
        fall = np.clip(np.concatenate(falls), 0, 1 - 1e-12)
        shares = level + Z95 * math.sqrt(level * (1 - level) / draws) * np.array([-1, 0, 1])
        quantiles = np.quantile(df * fall / (1 - fall), shares.clip(0, 1), method="weibull")
        least = fdtri(1, df, level) if self.too_thin else 1e-6
        return self.inflation * np.maximum(quantiles, least)

    def _fit(self, t: float) -> tuple[float, Array]:
        """With the kink at t: the bend in standard errors, and the size of each row's error."""
        along = direction(self.sample.roots * hinge(self.sample.x, t), self.basis)
        null = np.vstack([self.basis, along])
        e = residuals(self.sample.centred, null)
        squares = self._means(e**2 / freedom(null))
        bend = abs(along @ self.sample.centred) * math.sqrt((len(e) - len(null)) / (e @ e))
        return float(bend), np.sqrt(squares)

    def _means(self, values: Array) -> Array:
        return np.add.reduceat(values, self.edges[:-1]) / np.diff(self.edges)
