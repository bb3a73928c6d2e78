"""Does the mean of a statistic settle, or grow like log log n?"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import stats

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.inference.evidence import Estimate
from asymptotics.reporting import Points

CRITICAL = float(stats.norm.isf(1e-4))  # a flat mean is called growing once in 10,000


@dataclass(frozen=True, eq=False)
class Growth:
    """The regression E Tₙ = c + slope·log log n. With any failed replicate it decides nothing."""

    samples: Mapping[int, Array]
    slope: Estimate
    standard_error: float

    @property
    def failed(self) -> int:
        return sum(int((~np.isfinite(sample)).sum()) for sample in self.samples.values())

    @property
    def means(self) -> dict[int, Estimate]:
        return {n: Estimate.mean(t[np.isfinite(t)]) for n, t in self.samples.items()}

    @property
    def grows(self) -> bool:
        return not self.failed and self.slope.value > CRITICAL * self.standard_error

    def is_flat(self, rival: float) -> bool:
        """No growth shows, and a slope of `rival` is rejected."""
        below = self.slope.value < rival - CRITICAL * self.standard_error
        return not self.failed and not self.grows and below

    def points(self, label: str, colour: int = 0) -> Points:
        """The means with their intervals, against log log n."""
        value, low, high = np.array([(m.value, m.low, m.high) for m in self.means.values()]).T
        return Points(np.log(np.log(list(self.samples))), value, label, colour, low, high, True)


def fit_growth(samples: Mapping[int, Array]) -> Growth:
    """Regress independent draws at each n on log log n, with errors robust to unequal variances."""
    from statsmodels.regression.linear_model import OLS

    draws = {n: np.asarray(samples[n], dtype=float) for n in sorted(samples)}
    finite = [t[np.isfinite(t)] for t in draws.values()]
    if len(draws) < 2 or min(draws) < 3 or min(map(len, finite)) < 30:
        raise InputError("growth needs two sizes n ≥ 3 or more, with 30 finite draws at each")
    scale = np.repeat(np.log(np.log(list(draws))), list(map(len, finite)))
    fit = OLS(np.concatenate(finite), np.vander(scale, 2)).fit(cov_type="HC3")
    return Growth(draws, Estimate.normal(fit.params[0], fit.bse[0]), float(fit.bse[0]))
