"""Do a law's 1% and 5% tests have their sizes? Kolmogorov's distance hardly sees the tails."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from asymptotics.arrays import Array
from asymptotics.convergence.laws import Law
from asymptotics.convergence.limits.trends import ALPHA
from asymptotics.verdicts.estimate import Estimate

LEVELS = (0.05, 0.01)
MARGIN = 0.005  # enough replicates would find some gap in every true limit


@dataclass(frozen=True)
class Tail:
    """The values outside [low, high]. The law gives them `least`, and `most` with both ends."""

    low: float
    high: float
    least: float
    most: float
    share: Estimate  # of the sample
    p_value: float

    @classmethod
    def of(cls, sample: Array, law: Law, low: float, high: float) -> "Tail":
        """Convergence in law lets the mass of an atom at an end fall on either side of it."""
        below, above = np.isfinite([low, high])
        ends = np.where([below, above], [low, high], 0)
        before, at = law.cdf(np.nextafter(ends, -np.inf)), law.cdf(ends)
        least = float(np.clip(below * before[0] + above * (1 - at[1]), 0, 1))
        most = float(np.clip(below * at[0] + above * (1 - before[1]), 0, 1))
        hits = (sample < low) | (sample > high)
        too_few = _count(len(sample), least, law.draws).cdf(hits.sum())
        too_many = _count(len(sample), most, law.draws).sf(hits.sum() - 1)
        return cls(low, high, least, most, Estimate.proportion(hits), 2 * min(too_few, too_many))

    @property
    def miss(self) -> tuple[float, float]:
        """The least and the most by which the share differs from the law's, within its interval."""
        share = self.share
        return (
            max(self.least - share.high, share.low - self.most, 0),
            max(self.least - share.low, share.high - self.most, 0),
        )

    def closing(self, earlier: Array, law: Law) -> bool:
        """Is it nearly right, and clearly more so than at an earlier n?"""
        before = Tail.of(earlier, law, self.low, self.high).miss[0] if len(earlier) else 0
        return self.miss[1] < min(2 * MARGIN, 2 / 3 * before)

    def __str__(self) -> str:
        nominal = self.least if self.share.value < self.least else self.most
        where = region(self.low, self.high)
        return f"the statistic is {where} with chance {self.share}, not the law's {nominal:.2g}"


def wrong_tail(sample: Array, law: Law, earlier: Array | None = None) -> Tail | None:
    """The tail that is most clearly wrong, if any is. An exact law has one with chance ALPHA.

    The lower tail of a non-negative law is no test's, unless it is on [0, 1] as a p-value's is.
    `earlier` is the sample at the n before.
    """
    least, most = law.quantile([1e-6, 1 - 1e-6])
    regions = []
    for level in LEVELS:
        lower, low, high, upper = law.quantile([level, level / 2, 1 - level / 2, 1 - level])
        regions.append((-np.inf, upper))
        if least < 0 or most <= 1:
            regions += [(lower, np.inf), (low, high)]
    tails = [Tail.of(sample, law, *ends) for ends in regions]
    wrong = [tail for tail in tails if tail.p_value < ALPHA / len(tails) and tail.miss[0] > MARGIN]
    wrong = [tail for tail in wrong if earlier is None or not tail.closing(earlier, law)]
    return min(wrong, key=lambda tail: tail.p_value, default=None)


def region(low: float, high: float) -> str:
    """The values outside [low, high], in words."""
    both = f"outside [{low:.4g}, {high:.4g}]"
    text = f"above {high:.4g}" if low == -np.inf else f"below {low:.4g}" if high == np.inf else both
    return text.replace(" -", " −").replace("[-", "[−")


def _count(size: int, chance: float, draws: float) -> "stats.rv_discrete":
    """The law of the number of hits, when the chance is itself known only from `draws`."""
    if np.isinf(draws) or chance in (0, 1):
        return stats.binom(size, chance)
    return stats.betabinom(size, chance * draws + 0.5, (1 - chance) * draws + 0.5)
