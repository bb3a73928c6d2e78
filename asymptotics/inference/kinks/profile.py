"""The profile of a kink, and the interval of the places t that it does not reject.

    F(t) = (RSS(t) − least RSS) / σ̂²,    with everything but this kink refitted at each t.

F(t) is χ²₁ only when the bend is sharp and far from the edges. So its critical value is simulated,
given the fit and the RSS with the kink at t. For one kink and Gaussian errors these are sufficient,
which makes it the exact conditional likelihood-ratio test.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import fdtri

from asymptotics.arrays import Array
from asymptotics.fitting.relu.exact import relu_rss
from asymptotics.fitting.relu.spans import freedom, residuals, span
from asymptotics.inference.evidence import Z95, Estimate
from asymptotics.inference.kinks.bends import direction, hinge, tangents
from asymptotics.inference.kinks.lines import BrokenLine
from asymptotics.inference.kinks.noise import Errors, noise
from asymptotics.inference.kinks.sample import Sample
from asymptotics.inference.kinks.scan import Scan
from asymptotics.inference.kinks.significance import places
from asymptotics.networks.relu import Kinks
from asymptotics.studies.seeds import generator

ROWS = 500  # of the design on which critical values are simulated
ROUNDS = 5  # of finding the ends and simulating there
STRONGEST = 1e4  # bend in standard errors: the law has settled, and a larger one would lose digits
Curve = Callable[[float], float]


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
    sample: Sample,
    line: BrokenLine,
    index: int,
    errors: Errors,
    level: float,
    draws: int,
    seed: int,
) -> Profile:
    """The profile of `line.kinks[index]`. The interval spans every place that is not rejected."""
    kink, df = line.kinks[index], len(sample.x) - len(sample.line) - 2 * len(line.kinks)
    rss = _profile_rss(sample, len(line.kinks), index)
    statistic = cache(lambda t: max(rss(t) / line.rss - 1, 0) * df if t != kink else 0.0)
    inner = sample.distinct[1:-1]
    grid = np.unique([kink, *places(sample, 100), *np.linspace(inner[0], inner[-1], 40)])
    simulate = _Calibration(sample, line.kinks[:index] + line.kinks[index + 1 :], errors)
    anchors: dict[float, Array] = {}

    def critical(which: int) -> Curve:
        at = sorted(anchors)
        return lambda t: float(np.interp(t, at, [anchors[a][which] for a in at]))

    # Start well outside the interval, so that no second basin of the profile is overlooked.
    ends = _outermost(statistic, lambda t: 3 * fdtri(1, df, level), grid)
    for _ in range(ROUNDS):
        new = [end for end in ends if end not in anchors]
        anchors |= {t: simulate.critical(t, level, draws, generator(seed)) for t in new}
        before, ends = ends, _outermost(statistic, critical(1), grid)
        if np.abs(np.subtract(ends, before)).max() <= 0.002 * (ends[1] - ends[0]):
            break
    narrow, wide = (_outermost(statistic, critical(which), grid) for which in (0, 2))
    # Between an edge and the next value of x, every kink gives the same fit.
    low = [sample.x[0] if end[0] <= inner[0] else end[0] for end in (ends, wide, narrow)]
    high = [sample.x[-1] if end[1] >= inner[-1] else end[1] for end in (ends, narrow, wide)]
    reach = (ends[1] - ends[0]) / 2
    near = np.linspace(max(ends[0] - reach, inner[0]), min(ends[1] + reach, inner[-1]), 41)
    shown = np.union1d(grid, near)
    values = (np.array([curve(t) for t in shown]) for curve in (statistic, critical(1)))
    return Profile(shown, next(values), next(values), Estimate(*low), Estimate(*high))


def _profile_rss(sample: Sample, kinks: int, index: int) -> Curve:
    x, e = sample.x, residuals(sample.centred, sample.line)

    def alone(t: float) -> float:
        left = residuals(e, direction(x, t, sample.line)[None])
        return float(left @ left)

    def beside_another(t: float) -> float:
        other = Kinks((-math.inf, t) if index else (t, math.inf))
        bent = [hinge(x, t)] if direction(x, t, sample.line).any() else []
        return float(relu_rss(x, e, other, covariates=np.column_stack([x, sample.z, *bent])))

    return alone if kinks == 1 else beside_another


def _outermost(statistic: Curve, critical: Curve, grid: Array) -> tuple[float, float]:
    """The first and the last place where the statistic is at most its critical value."""

    def excess(t: float) -> float:
        return statistic(t) - critical(t)

    def crossing(inside: int, outside: int) -> float:
        if not 0 <= outside < len(grid):
            return float(grid[inside])
        start, step = grid[inside], grid[outside] - grid[inside]
        at = lambda share: grid[outside] if share == 1 else start + share * step  # noqa: E731
        return float(at(brentq(lambda share: excess(at(share)), 0, 1, rtol=1e-7, disp=False)))

    accepted = np.flatnonzero([excess(t) <= 0 for t in grid])
    return crossing(accepted[0], accepted[0] - 1), crossing(accepted[-1], accepted[-1] + 1)


class _Calibration:
    """The law of F(t) when the kink is at t, and the `others` move in their tangent spaces.

    It depends on the spread of the design and on the bend in standard errors, hardly on n. So a
    large sample is thinned to evenly spaced rows, each with the mean square of its neighbours.
    """

    def __init__(self, sample: Sample, others: tuple[float, ...], errors: Errors):
        self.sample, self.errors, n = sample, errors, len(sample.x)
        columns = [sample.x, sample.z, *tangents(sample.x, others)]
        self.basis = span(*columns)
        self.edges = np.linspace(0, n, min(n, ROWS + 2 * len(self.basis)) + 1).round().astype(int)
        rows = (self.edges[:-1] + self.edges[1:]) // 2
        self.x, self.thinned = sample.x[rows], span(*(column[rows] for column in columns))
        self.scan = Scan(self.x, self.thinned)
        self.too_thin = len(np.unique(self.x)) < min(len(sample.distinct), 20)

    def critical(self, t: float, level: float, draws: int, rng: np.random.Generator) -> Array:
        """The quantile of F(t), between the ends of its own 95% interval."""
        bend, sizes = self._fit(t)
        along = direction(self.x, t, self.thinned)
        null, df = np.vstack([self.thinned, along]), len(self.x) - len(self.thinned) - 2
        signal = min(bend, STRONGEST) / math.sqrt(df + 1) * along
        falls = []
        for rows in noise(self.errors, sizes, draws, rng):
            e = residuals(rows, null)
            e /= np.sqrt(np.vecdot(e, e))[:, None] + np.finfo(float).tiny  # so that RSS(t) = 1
            falls.append(self.scan.largest(e + signal) - signal @ signal)
        fall = np.clip(np.concatenate(falls), 0, 1 - 1e-12)
        shares = level + Z95 * math.sqrt(level * (1 - level) / draws) * np.array([-1, 0, 1])
        quantiles = np.quantile(df * fall / (1 - fall), shares.clip(0, 1), method="weibull")
        return np.maximum(quantiles, fdtri(1, df, level) if self.too_thin else 1e-6)

    def _fit(self, t: float) -> tuple[float, Array]:
        """With the kink at t: the bend in standard errors, and the size of each row's error."""
        along = direction(self.sample.x, t, self.basis)
        null = np.vstack([self.basis, along])
        e = residuals(self.sample.centred, null)
        squares = np.add.reduceat(e**2 / freedom(null), self.edges[:-1]) / np.diff(self.edges)
        bend = abs(along @ self.sample.centred) * math.sqrt((len(e) - len(null)) / (e @ e))
        return float(bend), np.sqrt(squares)
