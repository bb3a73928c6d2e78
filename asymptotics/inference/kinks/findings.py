"""The numbers of a test for a kink, which its report and its pictures are made from."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import fdtrc

from asymptotics.inference.kinks.axis import Place
from asymptotics.inference.kinks.bootstrap import Errors
from asymptotics.inference.kinks.dependence import Dependence
from asymptotics.inference.kinks.lines import BrokenLine
from asymptotics.inference.kinks.profile import Profile
from asymptotics.inference.kinks.sample import Sample
from asymptotics.inference.kinks.shapes import DECISIVE, Jump, Rival
from asymptotics.inference.kinks.significance import SIZE, Significance, tube_bound
from asymptotics.inference.kinks.slopes import Uncertainty
from asymptotics.verdicts.estimate import Estimate
from asymptotics.verdicts.verdict import Verdict


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """The best broken line `fit`, tested against the best one with a kink fewer, `null`."""

    fit: BrokenLine
    null: BrokenLine
    errors: Errors
    level: float
    warnings: tuple[str, ...]
    rival: Rival
    jump: Jump | None
    dependence: Dependence
    significance: Significance
    profiles: Sequence[Profile]  # one a kink; none for a perfect fit
    uncertainties: Sequence[Uncertainty]  # one a slope, likewise

    @property
    def sample(self) -> Sample:
        return self.fit.sample

    @property
    def verdict(self) -> Verdict:
        """Supported if a valid test rejects at 5% and the kink is `favoured`. Never refuted."""
        valid = self.errors == "robust" or not self.dependence.evident
        shown = valid and self.p_estimate.high < SIZE and self.favoured == "kink"
        return Verdict.SUPPORTED if shown else Verdict.INCONCLUSIVE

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
    def naive_p_value(self) -> float:
        """The F test for one more column, as if the kinks had been chosen before seeing y."""
        df = len(self.sample.x) - len(self.sample.line) - len(self.kinks)
        return float(fdtrc(1, df, df * max(self.null.rss / self.rss - 1, 0))) if self.rss else 0.0

    @property
    def p_bound(self) -> float | None:
        """Above the exact p-value, for one kink and Gaussian errors."""
        exact = self.errors == "gaussian" and not self.null.knots
        return tube_bound(self.sample, min(self.rss / self.null.rss, 1)) if exact else None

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
