"""Plots of a broken line and of its kinks' profiles."""

import numpy as np

from asymptotics.inference.kinks.axis import Axis
from asymptotics.inference.kinks.findings import Findings
from asymptotics.inference.kinks.sample import counted
from asymptotics.inference.kinks.shapes import DECISIVE
from asymptotics.reporting import literal
from asymptotics.reporting.plots import Cloud, Layer, Line, Plot, Points

MAX_POINTS = 3000


def fit_plot(test: Findings) -> Plot:
    """The data and the fits, with every covariate moved to its mean."""
    sample, fit, null = test.sample, test.fit, test.null
    means = sample.z.mean(axis=0)
    y = sample.y - (sample.z - means) @ list(fit.coefficients.values())
    step = -(-len(y) // MAX_POINTS)
    dots = Points if len(y) <= 300 else Cloud
    layers: list[Layer] = [
        dots(sample.x[::step], y[::step], f"one row in {step}" if step > 1 else "", None)
    ]
    grid = np.union1d(np.linspace(sample.x[0], sample.x[-1], 200), [*fit.knots, *null.knots])
    broken, fewer = (f(grid) + means @ list(f.coefficients.values()) for f in (fit, null))
    layers += [
        Line(grid, fewer, counted(len(null.knots)), 6, "dotted"),
        Line(grid, test.rival.curve(grid), test.rival.name, 1, "dashed"),
        Line(grid, broken, counted(len(fit.knots)), 0),
    ]
    if (jump := test.jump) and jump.gap < DECISIVE:
        at = [sample.x[0], *jump.ends, sample.x[-1]]
        layers.append(Line(at, jump.heights, jump.name, 2, "dashdot"))
    label = literal(sample.y_name) + ", covariates at their means" * bool(len(means))
    return Plot(layers, literal(sample.x_name), label, x_ticks=_ticks(sample.axis, *grid[[0, -1]]))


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
        x_ticks=_ticks(test.sample.axis, start, end),
        y_limits=(-0.04 * top, top),
    )


def _ticks(axis: Axis, start: float, end: float) -> list[tuple[float, str]]:
    """As many dates as fit side by side. Numbers get the usual ticks."""
    if not axis.dated:
        return []
    places = start + (end - start) * np.array([0.1, 0.5, 0.9])
    places = np.unique(places.round()) if axis.daily else places
    return [(place, axis.text(place, end - start).replace(" ", "\n")) for place in places]
