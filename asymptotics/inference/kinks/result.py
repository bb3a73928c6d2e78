"""The answer to "is the bend real?"."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from asymptotics.inference.kinks import pictures, report
from asymptotics.inference.kinks.findings import Findings
from asymptotics.reporting.document import Block
from asymptotics.verdicts.evidence import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class KinkTest(Findings, Result):
    """The best broken line `fit`, tested against the best one with a kink fewer, `null`."""

    heading = "Is the bend real?"

    @property
    def summary(self) -> str:
        return report.summary(self)

    def describe(self) -> list[Block]:
        return report.blocks(self)

    def plot_profile(self, ax: "Axes | None" = None) -> "Axes":
        return pictures.profile_plot(self).draw(ax)

    def facts(self) -> dict[str, Any]:
        rival, jump, plain = self.rival, self.jump, self.sample.axis.plain
        intervals = [(plain(low), plain(high)) for low, high in self.knot_intervals]
        ends = [[asdict(profile.low), asdict(profile.high)] for profile in self.profiles]
        return {
            "kink": plain(self.fit.knots[0]),
            "p_value": self.p_value,
            "p_value_interval": self.p_estimate.interval,
            "withheld": self.withheld,
            "naive_p_value": self.naive_p_value,
            "p_bound": self.p_bound,
            "interval": intervals[0],
            **self.fit.facts(),
            "slope_errors": self.slope_errors,
            "slope_intervals": self.slope_intervals,
            "intervals": intervals,
            "interval_ends": [
                [{name: plain(value) for name, value in end.items()} for end in pair]
                for pair in ends
            ],
            "level": self.level,
            "errors": self.errors,
            "draws": len(self.significance.exceeded),
            "n": len(self.sample.x),
            "weighted": self.sample.weights is not None,
            "clusters": self.sample.cluster_count,
            "dependence": {
                "kind": self.dependence.description,
                "probability": self.dependence.probability,
                "allowed_for": self.dependence.allowed_for,
            },
            "null": self.null.facts(),
            "favoured": self.favoured,
            "smooth": {
                "name": rival.name,
                "rss": rival.rss,
                "aic_gap": rival.gap,
                "favoured": rival.favoured,
            },
            "jump": jump
            and {
                "between": [*map(plain, jump.ends)],
                "reach": [*map(plain, jump.reach)],
                "size": jump.size,
                "rss": jump.rss,
                "aic_gap": jump.gap,
            },
        }
