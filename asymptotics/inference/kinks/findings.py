"""The numbers of a test for a kink, which its report and its pictures are made from."""

from dataclasses import dataclass, field

from asymptotics.inference.kinks.axis import Place
from asymptotics.inference.kinks.dependence import Dependence
from asymptotics.inference.kinks.lines import BrokenLine
from asymptotics.inference.kinks.noise import Errors
from asymptotics.inference.kinks.profile import Profile
from asymptotics.inference.kinks.rival import Jump, Rival
from asymptotics.inference.kinks.sample import Sample
from asymptotics.inference.kinks.shapes import DECISIVE
from asymptotics.inference.kinks.significance import Significance
from asymptotics.inference.kinks.slopes import Uncertainty
from asymptotics.verdicts.estimate import Estimate


@dataclass(frozen=True, eq=False)
class Findings:
    """The best broken line `fit`, tested against the best one with a kink fewer, `null`."""

    fit: BrokenLine
    null: BrokenLine
    errors: Errors
    naive_p_value: float  # of the F test that takes the kinks as known
    p_bound: float | None  # above the exact p-value, for one kink and Gaussian errors
    level: float
    warnings: tuple[str, ...]
    rival: Rival = field(repr=False)
    jump: Jump | None = field(repr=False)
    dependence: Dependence = field(repr=False)
    profiles: tuple[Profile, ...] = field(repr=False)  # one a kink; none for a perfect fit
    uncertainties: tuple[Uncertainty, ...] = field(repr=False)  # one a slope, likewise
    significance: Significance = field(repr=False)
    sample: Sample = field(repr=False)

    @property
    def kink(self) -> Place:
        """The first kink."""
        return self.fit.kink

    @property
    def kinks(self) -> tuple[Place, ...]:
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
        """NaN if it is `withheld`."""
        return self.significance.p_value

    @property
    def withheld(self) -> str | None:
        """Why no valid p-value can be had, if none can."""
        return self.significance.withheld

    @property
    def p_estimate(self) -> Estimate:
        """The p-value, with a 95% interval for what endless draws would give."""
        return self.significance.estimate

    @property
    def favoured(self) -> str:
        """The shape that fits clearly best: "kink", "smooth", "jump" or "neither"."""
        gaps = {"kink": 0.0, "smooth": self.rival.gap}
        gaps |= {"jump": self.jump.gap} if self.jump else {}
        best, second, *_ = sorted(gaps, key=gaps.__getitem__)
        return best if gaps[second] - gaps[best] >= DECISIVE else "neither"

    @property
    def knot_intervals(self) -> tuple[tuple[float, float], ...]:
        """`intervals` as numbers, even if x holds dates."""
        found = tuple(profile.interval for profile in self.profiles)
        return found or tuple((knot, knot) for knot in self.fit.knots)

    @property
    def intervals(self) -> tuple[tuple[Place, Place], ...]:
        place = self.sample.axis.place
        return tuple((place(low), place(high)) for low, high in self.knot_intervals)

    @property
    def interval(self) -> tuple[Place, Place]:
        """For the first kink."""
        return self.intervals[0]
