"""Decide from distances at growing n whether a statistic tends to a law.

One test at one n cannot: with enough replicates it rejects every true limit. A law is refuted
only when the distance is real and also fails to shrink as fast as 1/log n.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.stats import kstwobign, norm

from asymptotics.arrays import Array
from asymptotics.convergence.laws import Discrepancy
from asymptotics.verdicts.verdict import Verdict

Trend = Literal["arrived", "approaching", "stalled", "drifting", "unclear"]

ALPHA = 0.001
ERROR_RATE = 2 * ALPHA  # of a refutation, which either of two distances may give
RESOLUTION = 0.1  # a noise floor above this has too little power to support a law
CLOSE = 0.05  # a falling distance below this supports it
WINDOW = 4  # the least ratio of sizes over which a trend is read
TRIFLE = 0.03
LEVELS = np.linspace(0.05, 0.95, 19)


@dataclass(frozen=True, eq=False)
class Gap:
    """One sample against the law. `count` is the effective size, with the law's own draws."""

    n: int
    above: float
    below: float
    count: float
    failed: float
    shift: float  # mean distance between the quantiles, which unlike the others never saturates
    shift_error: float
    quantiles: Array  # of the sample, in the first row, and of its resamples

    @classmethod
    def of(cls, n: int, sample: Array, discrepancy: Discrepancy, quantiles: Array) -> "Gap":
        ordered = np.sort(sample[~np.isnan(sample)])
        size, failed = len(ordered), float(np.isnan(sample).mean())
        # A resample's quantiles are the sample's, at levels that are uniform order statistics.
        levels = np.random.default_rng(0).dirichlet(np.full(20, size / 20), 200).cumsum(1)[:, :-1]
        ranks = np.minimum(np.vstack([LEVELS, levels]) * size, size - 1).astype(int)
        own = ordered[ranks].clip(-1e100, 1e100)
        shifts = np.abs(own - quantiles).mean(axis=1)
        count = 1 / (1 / size + 1 / discrepancy.law.draws)
        return cls(n, *discrepancy(ordered), count, failed, shifts[0], shifts[1:].std(), own)

    @property
    def distance(self) -> float:
        return max(self.above, self.below)

    @property
    def error(self) -> float:
        """An upper bound on the standard error of a probability."""
        return 0.5 / self.count**0.5

    def floor(self, alpha: float = ALPHA) -> float:
        """The distance that an exact law exceeds with chance alpha, failures at their worst."""
        return float(kstwobign.isf(alpha)) / self.count**0.5 + self.failed

    @property
    def p_value(self) -> float:
        """The chance that an exact law gives such a distance, failures at their worst."""
        return float(kstwobign.sf((self.distance - self.failed) * self.count**0.5))

    @property
    def excess(self) -> Array:
        """Kolmogorov's and Kuiper's distances, less their root mean square under an exact law."""
        squares = np.array([self.distance, self.above + self.below]) ** 2
        return np.sqrt(np.maximum(squares - np.array([0.82, 1.64]) / self.count, 0))


def judge(gaps: list[Gap]) -> tuple[Verdict, Trend, int | None]:
    """A refutation comes with the n since which the distance has not fallen."""
    last = gaps[-1]
    starts = [gap for gap in gaps if WINDOW * gap.n <= last.n]
    if last.distance <= last.floor():
        powerful = last.floor() + last.failed <= RESOLUTION
        if powerful:
            return Verdict.SUPPORTED, "arrived", None
        return Verdict.INCONCLUSIVE, "unclear", None
    critical = norm.isf(ALPHA / max(len(starts), 1))
    for start in starts:
        closing = any(_closing(gap, last) for gap in gaps if start.n <= gap.n < last.n)
        if not closing and _lag(start, last, _decay(start, last)).max() > critical:
            moving = _lag(start, last, 1).max() > critical or _shift_change(start, last) > critical
            if moving or _settled(start, last):
                return Verdict.REFUTED, "drifting" if moving else "stalled", start.n
    if not any(_closing(start, last) for start in starts):
        return Verdict.INCONCLUSIVE, "unclear", None
    on_pace = last.excess[0] <= _decay(starts[-1], last) * starts[-1].excess[0]
    close = on_pace and last.excess[0] + last.failed <= CLOSE
    return Verdict.SUPPORTED if close else Verdict.INCONCLUSIVE, "approaching", None


def _decay(start: Gap, last: Gap) -> float:
    """What is left of a distance that falls as 1/log n, and no faster than n^(−1/4)."""
    return max(np.log(start.n) / np.log(last.n), (start.n / last.n) ** 0.25)


def _lag(start: Gap, last: Gap, decay: float) -> Array:
    """By how many standard errors the last distances exceed `decay` times the first."""
    lag = last.excess - last.failed - decay * (start.excess + start.failed)
    return lag / np.hypot(last.error, decay * start.error)


def _shift_change(start: Gap, last: Gap) -> float:
    error = np.hypot(start.shift_error, last.shift_error) + 1e-9 * start.shift + 1e-300
    return float((last.shift - start.shift) / error)


def _settled(start: Gap, last: Gap) -> bool:
    """The statistic's own law has moved little, against noise or its distance from the limit."""
    moved = np.abs(last.quantiles[0] - start.quantiles[0]).mean()
    noise = np.hypot(last.quantiles.std(axis=0), start.quantiles.std(axis=0)).mean()
    return bool(moved <= max(3 * noise, 0.15 * last.shift))


def _closing(start: Gap, last: Gap) -> bool:
    """The distance or the shift has fallen, beyond noise and by more than a trifle."""
    fall = start.excess[0] - last.excess[0]
    if fall > max(2.5 * np.hypot(start.error, last.error), TRIFLE * start.excess[0]):
        return True
    return _shift_change(start, last) < -3 and last.shift < (1 - TRIFLE) * start.shift
