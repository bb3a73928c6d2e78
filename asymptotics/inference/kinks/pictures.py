"""Plots of a broken line and of its kinks' profiles."""

import numpy as np

from asymptotics.inference.kinks.findings import Findings
from asymptotics.inference.kinks.sample import counted
from asymptotics.inference.kinks.shapes import DECISIVE
from asymptotics.reporting import literal
from asymptotics.reporting.plots import Layer, Line, Plot, Points


def fit_plot(test: Findings) -> Plot:
    """The broken line over the data, with the smaller model and the rivals."""
    x, rival = test.sample.x, test.rival
    grid = np.linspace(x[0], x[-1], 200)
    others = [
        Line(*test.null.corners(), counted(len(test.null.knots)), 6, "dotted"),
        Line(grid, rival.curve(grid), rival.name, 1, "dashed"),
    ]
    if (jump := test.jump) and jump.gap < DECISIVE:
        at = np.array([x[0], *jump.ends, x[-1]])
        others.append(Line(at, jump.curve(at), jump.name, 2, "dashdot"))
    return test.fit.picture(*others)


def profile_plot(test: Findings) -> Plot:
    """Each profile against its critical value, near the intervals."""
    layers: list[Layer] = []
    for index, profile in enumerate(test.profiles):
        name = "profile" if len(test.profiles) == 1 else ("first kink", "second kink")[index]
        critical = "" if index else f"{100 * test.level:g}% critical value"
        layers += [
            Line(profile.places, profile.statistic, name, 2 * index),
            Line(profile.places, profile.critical, critical, 2 * index, "dashed"),
            Points(profile.interval, [0, 0], "" if index else "interval", 2 * index, joined=True),
        ]
    low, high, x = test.knot_intervals[0][0], test.knot_intervals[-1][1], test.sample.x
    reach = (high - low) / 2 or x[-1] - x[0]
    margin = 0.03 * min(x[-1] - x[0], 4 * reach)
    top = 3 * max((profile.critical.max() for profile in test.profiles), default=1)
    start, end = max(low - reach, x[0]), min(high + reach, x[-1])
    return Plot(
        layers,
        f"place of the kink in {literal(test.sample.x_name)}",
        r"rise in RSS, in units of $\hat\sigma^2$",
        x_limits=(start - margin, end + margin),
        x_ticks=test.sample.axis.ticks(start, end),
        y_limits=(-0.04 * top, top),
    )
