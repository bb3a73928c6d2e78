"""Plots of fitted rates."""

from collections.abc import Mapping, Sequence

import numpy as np

from asymptotics.arrays import Array
from asymptotics.convergence.rates.diagnostics import Window
from asymptotics.convergence.rates.groups import Labels
from asymptotics.convergence.rates.regression import Regression
from asymptotics.convergence.rates.theory import Theory
from asymptotics.reporting import Band, Line, Plot, Points, literal
from asymptotics.reporting.plots import Dash, Layer

MAX_POINTS = 200


def rate_plot(
    rates: Mapping[str, Regression],
    beside: Mapping[str, Theory] | None = None,
    labels: Labels | None = None,
) -> Plot:
    """The errors, the fitted line and the theory. Rates `beside` them start at the first point."""
    layers: list[Layer] = []
    labels, alone = labels or Labels(), len(rates) == 1 and not beside
    claims = [rate.theory and rate.theory.latex for rate in rates.values() if beside is None]
    for colour, (group, rate) in enumerate(rates.items()):
        table, ends = rate.table.dropna(), rate.curve.n[[0, -1]]
        table = table.iloc[:: len(table) // MAX_POINTS + 1]
        spread = "95% intervals" if np.median(rate.curve.counts) > 1 else "bars from the scatter"
        fitted = f"{labels.of(group) + ': ' if group else ''}slope {rate.estimate}"
        if rate.theory and len(set(claims)) > 1:
            fitted += f"; dashed: ${rate.theory.latex}$"
        points = f"{rate.statistic.name}, {spread}" if alone else fitted
        line = np.exp(rate.curve.y.mean() + rate.slope * (np.log(ends) - rate.curve.x.mean()))
        layers += [
            Points(table["n"], table["value"], points, colour, table["low"], table["high"]),
            Line(ends, line, fitted if alone else "", colour),
        ]
    for index, rate in enumerate(rates.values()):
        if rate.theory and claims:
            n, shared = _grid(rate), len(set(claims)) == 1
            ratio = rate.curve.y - rate.theory.log(rate.curve.n)
            level = ratio.max() if rate.theory.upper_bound else ratio.mean()
            label = f"theory: ${rate.theory.latex}$" if shared and not index else ""
            layers.append(Line(n, np.exp(level + rate.theory.log(n)), label, 6, "dashed"))
    first = next(iter(rates.values()))
    dashes: tuple[Dash, ...] = ("dashed", "dotted", "dashdot")
    for index, (label, theory) in enumerate((beside or {}).items()):
        order = theory.log(_grid(first))
        guide = np.exp(first.curve.y[0] + order - order[0])
        layers.append(Line(_grid(first), guide, label, 6, dashes[index % 3]))
    names = {rate.name for rate in rates.values()}
    name = literal(first.name) if len(names) == 1 else "error"
    x, y = labels.x or "sample size $n$", labels.y or name
    below = len(rates) > 1 and beside is None
    return Plot(layers, x, y, x_scale="log", y_scale="log", legend_below=below)


def slopes_plot(rate: Regression) -> Plot:
    """Local slopes, and the slope from each cut-off onwards."""
    local, cut = rate.local_slopes, rate.cutoffs
    middles = [np.sqrt(window.start * window.end) for window in local]
    value, low, high = _slopes(local)
    starts, (onwards, least, most) = [window.start for window in cut], _slopes(cut)
    layers: list[Layer] = [
        Band(starts, least, most, colour=1),
        Line(starts, onwards, "from this $n$ onwards", 1),
        Points(middles, value, "local", 0, low, high),
    ]
    if rate.theory:
        n = _grid(rate)
        slope = np.gradient(rate.theory.log(n), np.log(n))
        layers.append(Line(n, slope, "theory", 6, "dashed"))
    return Plot(layers, "sample size $n$", "slope, with 95% intervals", x_scale="log")


def _grid(rate: Regression) -> Array:
    return np.geomspace(rate.curve.n[0], rate.curve.n[-1], 40)


def _slopes(windows: Sequence[Window]) -> Array:
    return np.array([(w.slope.value, w.slope.low, w.slope.high) for w in windows]).T
