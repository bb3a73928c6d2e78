"""What every check returns: a verdict, the numbers behind it, and a description."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import field, replace
from enum import StrEnum
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator

from asymptotics.reporting.document import Badge, Block, Bullets, Described, Heading, Table, Text
from asymptotics.reporting.plots import Points, Tone
from asymptotics.reporting.records import Many, Named, record

Z95 = 1.959963984540054


class Verdict(StrEnum):
    PROVED = "proved"
    SUPPORTED = "supported"
    REFUTED = "refuted"
    INCONCLUSIVE = "inconclusive"
    ERROR = "error"

    def __repr__(self) -> str:
        return repr(self.value)

    @property
    def holds(self) -> bool:
        return self in (Verdict.PROVED, Verdict.SUPPORTED)

    def opposes(self, other: "Verdict") -> bool:
        """One of the two holds and the other is refuted."""
        return Verdict.REFUTED in (self, other) and (self.holds or other.holds)

    @classmethod
    def of_all(cls, *verdicts: "Verdict") -> "Verdict":
        """The verdict on a conjunction: that of its weakest part."""
        weakest_first = (cls.ERROR, cls.REFUTED, cls.INCONCLUSIVE, cls.SUPPORTED, cls.PROVED)
        return min(verdicts, key=weakest_first.index, default=cls.INCONCLUSIVE)

    @property
    def tone(self) -> Tone:
        tones: tuple[Tone, ...] = ("strong", "good", "bad", "unsure", "broken")
        return dict(zip(Verdict, tones, strict=True))[self]

    @property
    def badge(self) -> Badge:
        return Badge(self.value, self.tone)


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


def _native(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


Number = Annotated[Estimate | bool | int | float | str, BeforeValidator(_native)]


@record
class Evidence(Described):
    """The outcome of an experiment.

    `summary` is one plain sentence, without LaTeX. `numbers` go to results.json: an Estimate for
    anything simulated, a string for an exact expression. `details` are the figures, tables and
    steps of the report, and `trusted` lists what a proof takes on trust.
    """

    verdict: Verdict
    summary: str
    numbers: Named[Number] = field(default_factory=dict)
    details: Many[Block] = ()
    trusted: Many[str] = ()

    def adding(self, *details: Block, **numbers: Any) -> "Evidence":
        """The same finding with more to show."""
        shown = [*self.details, *details]
        return replace(self, numbers={**self.numbers, **numbers}, details=shown)

    def saying(self, reason: str) -> "Evidence":
        """A refutation led by its reason in words. Any other finding is left as it is."""
        if self.verdict is not Verdict.REFUTED:
            return self
        return replace(self, summary=reason, details=[Text(self.summary), *self.details])

    def undecided(self, reason: str) -> "Evidence":
        """The same workings, with the reason why they decide nothing."""
        return replace(self, verdict=Verdict.INCONCLUSIVE, summary=reason)

    def together_with(self, designs: "Mapping[str, Evidence]") -> "Evidence":
        """The claim must hold on these other designs too, so the weakest finding leads."""
        if not designs:
            return self
        found = [self, *designs.values()]
        verdict = Verdict.of_all(*(each.verdict for each in found))
        summary = next(each.summary for each in found if each.verdict is verdict)
        rows = [(name, each.verdict.badge, each.summary) for name, each in designs.items()]
        table = Table(["Design", "Verdict", "Finding"], rows, "Other designs.")
        return replace(self.adding(table), verdict=verdict, summary=summary)

    def describe(self) -> list[Block]:
        return [self.headline(), *self.workings()]

    def headline(self) -> Text:
        return Text(f"{self.verdict.capitalize()}. {self.summary}", self.verdict.tone)

    def workings(self) -> list[Block]:
        trust: list[Block] = [Heading("Taken on trust"), Bullets(self.trusted)]
        return [*self.details, *(trust if self.trusted else [])]
