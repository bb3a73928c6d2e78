"""The answer to "is the bend real?"."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from asymptotics.arrays import Array
from asymptotics.inference import p_values
from asymptotics.inference.evidence import Estimate
from asymptotics.inference.kinks.lines import BrokenLine
from asymptotics.inference.kinks.noise import Errors
from asymptotics.inference.kinks.profile import Profile
from asymptotics.inference.kinks.rival import Rival
from asymptotics.inference.kinks.sample import Sample
from asymptotics.inference.kinks.slopes import Uncertainty
from asymptotics.reporting.document import Block, Described

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class KinkTest(Described):
    """The best broken line `fit`, tested against the best one with a kink fewer, `null`."""

    fit: BrokenLine
    null: BrokenLine
    errors: Errors
    naive_p_value: float  # of the F test that takes the kinks as known
    p_bound: float | None  # above the exact p-value, for one kink and Gaussian errors
    level: float
    warnings: tuple[str, ...]
    rival: Rival = field(repr=False)
    profiles: tuple[Profile, ...] = field(repr=False)  # one a kink; none for a perfect fit
    uncertainties: tuple[Uncertainty, ...] = field(repr=False)  # one a slope, likewise
    exceeded: Array = field(repr=False)  # whether each null draw was as extreme as the data
    sample: Sample = field(repr=False)

    @property
    def kink(self) -> float:
        """The first kink."""
        return self.fit.kink

    @property
    def kinks(self) -> tuple[float, ...]:
        return self.fit.kinks

    @property
    def slopes(self) -> tuple[float, ...]:
        return self.fit.slopes

    @property
    def slope_errors(self) -> tuple[float, ...]:
        """Standard errors that allow for the estimated kinks, and presume that they are real."""
        return tuple(u.standard_error for u in self.uncertainties) or (0.0,) * len(self.slopes)

    @property
    def slope_intervals(self) -> tuple[tuple[float, float], ...]:
        """They too presume that the kinks are real. An end is infinite if the data set none."""
        found = tuple(u.interval for u in self.uncertainties)
        return found or tuple((slope, slope) for slope in self.slopes)

    @property
    def rss(self) -> float:
        return self.fit.rss

    @property
    def p_value(self) -> float:
        return p_values.p_value(self.exceeded)

    @property
    def p_estimate(self) -> Estimate:
        """The p-value, with a 95% interval for what endless draws would give."""
        return p_values.p_estimate(self.exceeded)

    @property
    def intervals(self) -> tuple[tuple[float, float], ...]:
        found = tuple(profile.interval for profile in self.profiles)
        return found or tuple((kink, kink) for kink in self.kinks)

    @property
    def interval(self) -> tuple[float, float]:
        """For the first kink."""
        return self.intervals[0]

    def describe(self) -> list[Block]:
        from asymptotics.inference.kinks.report import blocks

        return blocks(self)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the data, the broken line and its rivals."""
        from asymptotics.inference.kinks.pictures import fit_plot

        return fit_plot(self).draw(ax)

    def plot_profile(self, ax: "Axes | None" = None) -> "Axes":
        from asymptotics.inference.kinks.pictures import profile_plot

        return profile_plot(self).draw(ax)

    def to_dict(self) -> dict[str, Any]:
        from asymptotics.inference.kinks.report import summary

        rival = self.rival
        return {
            "kink": self.kink,
            "rss": self.rss,
            "p_value": self.p_value,
            "p_value_interval": self.p_estimate.interval,
            "naive_p_value": self.naive_p_value,
            "p_bound": self.p_bound,
            "interval": self.interval,
            **asdict(self.fit),
            "slope_errors": self.slope_errors,
            "slope_intervals": self.slope_intervals,
            "intervals": self.intervals,
            "interval_ends": [[asdict(p.low), asdict(p.high)] for p in self.profiles],
            "level": self.level,
            "errors": self.errors,
            "draws": len(self.exceeded),
            "n": len(self.sample.x),
            "null": asdict(self.null),
            "smooth": {
                "name": rival.name,
                "rss": rival.rss,
                "aic_gap": rival.gap,
                "favoured": rival.favoured,
            },
            "summary": summary(self),
            "warnings": self.warnings,
        }
