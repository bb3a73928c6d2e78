"""Does the mean of a statistic settle, or grow like log log n or log n?"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.reporting import Block, Figure, Plot, Points, Table, Text
from asymptotics.verdicts.estimate import Estimate
from asymptotics.verdicts.evidence import Result
from asymptotics.verdicts.verdict import Verdict

Scale = Callable[[ArrayLike], Array]
LEVEL = 1e-4  # the chance that a flat mean is called growing
CRITICAL = float(stats.norm.isf(LEVEL))
PACE = 0.75  # of the slope, that the upper sizes must keep: a mean that levels off keeps less
NEGLIGIBLE = 0.2  # standard deviations of Tₙ: a smaller rise over the whole range is no growth


def log_log(n: ArrayLike) -> Array:
    return np.log(np.log(n))


@dataclass(frozen=True, eq=False, repr=False)
class Growth(Result):
    """The regression E Tₙ = c + slope·scale(n). With any failed replicate it decides nothing."""

    heading = "Does the mean grow?"

    samples: Mapping[int, Array]
    slope: Estimate
    standard_error: float
    scale: Scale = log_log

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
        """The means with their intervals, against scale(n)."""
        return Estimate.points(self.scale(list(self.samples)), self.means.values(), label, colour)

    @property
    def verdict(self) -> Verdict:
        """On "the mean grows without bound". Support needs the pace to hold up to the last n."""
        sizes = list(self.samples)
        late = sizes[(len(sizes) - 1) // 2 :]
        if self.grows and len(sizes) > 2:
            slope = fit_growth({n: self.samples[n] for n in late}, self.scale).slope
            return (
                Verdict.SUPPORTED if slope.low > PACE * self.slope.value else Verdict.INCONCLUSIVE
            )
        rival = NEGLIGIBLE * np.std(self.samples[sizes[-1]]) / np.ptp(self.scale(sizes))
        return Verdict.REFUTED if self.is_flat(rival) else Verdict.INCONCLUSIVE

    @property
    def scale_name(self) -> str:
        return {log_log: "log log n", np.log: "log n"}.get(self.scale, "scale(n)")

    @property
    def summary(self) -> str:
        finding = "The mean grows" if self.grows else f"No growth shows at the {LEVEL:.2%} level"
        if self.failed:
            finding = f"{self.failed:,} replicate(s) failed, so nothing is decided"
        return f"{finding}: the slope against {self.scale_name} is {self.slope}."

    def facts(self) -> dict[str, Any]:
        return {
            "slope": self.slope,
            "grows": self.grows,
            "failed": self.failed,
            "means": self.means,
        }

    def describe(self) -> list[Block]:
        rows = [[f"{n:,}", f"{len(self.samples[n]):,}", str(m)] for n, m in self.means.items()]
        return [
            Text(self.summary, "unsure" if self.failed else None),
            Table(["n", "Replicates", "Mean"], rows, "With 95% intervals."),
            Figure([Plot([self.points("")], self.scale_name, "mean")]),
        ]


def fit_growth(samples: Mapping[int, Array], scale: Scale = log_log) -> Growth:
    """Fit E Tₙ = c + slope·scale(n), with errors robust to unequal variances.

    Parameters
    ----------
    samples, scale
        {n: independent draws}; and a function of n, by default log log n.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> fit_growth({n: rng.gumbel(np.log(n), size=500) for n in (10, 100, 1000)}, np.log).grows
    True
    """
    from statsmodels.regression.linear_model import OLS

    draws = {n: np.asarray(samples[n], dtype=float) for n in sorted(samples)}
    finite = [t[np.isfinite(t)] for t in draws.values()]
    if len(draws) < 2 or min(draws) < 3 or min(map(len, finite)) < 30:
        raise InputError("growth needs two sizes n ≥ 3 or more, with 30 finite draws at each")
    column = np.repeat(scale(list(draws)), list(map(len, finite)))
    fit = OLS(np.concatenate(finite), np.vander(column, 2)).fit(cov_type="HC3")
    return Growth(draws, Estimate.normal(fit.params[0], fit.bse[0]), float(fit.bse[0]), scale)
