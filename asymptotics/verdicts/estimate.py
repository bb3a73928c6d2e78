"""A simulated number with its Monte Carlo error."""

import math
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from asymptotics.reporting.plots import Points
from asymptotics.reporting.records import record
from asymptotics.verdicts.verdict import Verdict

Z95 = 1.959963984540054


@record
class Estimate:
    """A simulated number with its 95% interval. It prints only digits that the interval backs."""

    value: float
    low: float
    high: float

    @classmethod
    def normal(cls, value: float, standard_error: float) -> Self:
        return cls(value, value - Z95 * standard_error, value + Z95 * standard_error)

    @classmethod
    def mean(cls, sample: ArrayLike) -> Self:
        """The mean of independent draws, with Student's interval."""
        from statsmodels.stats.weightstats import DescrStatsW

        summary = DescrStatsW(np.asarray(sample, dtype=float))
        return cls(summary.mean, *summary.tconfint_mean())

    @classmethod
    def proportion(cls, events: ArrayLike) -> Self:
        """The share of true values, with the Clopper–Pearson interval."""
        from statsmodels.stats.proportion import proportion_confint

        hits = np.asarray(events, dtype=bool)
        return cls(hits.mean(), *proportion_confint(hits.sum(), hits.size, method="beta"))

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high

    def above(self, threshold: float) -> Verdict:
        """Is it above the threshold? Either verdict needs a margin of about 4 standard errors."""
        excess, margin = self.value - threshold, self.high - self.low
        if not abs(excess) > margin:
            return Verdict.INCONCLUSIVE
        return Verdict.SUPPORTED if excess > 0 else Verdict.REFUTED

    def below(self, threshold: float) -> Verdict:
        return Estimate(-self.value, -self.high, -self.low).above(-threshold)

    @staticmethod
    def points(
        x: ArrayLike, estimates: "Iterable[Estimate]", label: str = "", colour: int = 0
    ) -> Points:
        """A layer of a plot: the estimates against x, joined, with their intervals as bars."""
        value, low, high = np.array([(e.value, e.low, e.high) for e in estimates]).T
        return Points(x, value, label, colour, low, high, joined=True)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def __str__(self) -> str:
        half_width = (self.high - self.low) / 2
        if not math.isfinite(half_width) or half_width <= 1e-10 * abs(self.value):
            exact = math.isfinite(half_width)
            text = f"{self.value:.4g}" + ("" if exact else f" [{self.low:.3g}, {self.high:.3g}]")
            return text.replace("-", "−")
        place = math.floor(math.log10(half_width / 3))  # two digits of a half-width below 3
        size = math.floor(math.log10(max(abs(self.value), half_width)))
        style = f"z.{max(-place, 0)}f" if -4 <= size < 6 else f".{max(size - place, 0)}e"
        return f"{self.value:{style}} [{self.low:{style}}, {self.high:{style}}]".replace("-", "−")
