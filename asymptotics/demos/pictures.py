"""Layers and plots that several demonstrations share."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from asymptotics.arrays import Array
from asymptotics.convergence.laws import law_name
from asymptotics.convergence.rates.pictures import rate_plot
from asymptotics.convergence.rates.result import Rate
from asymptotics.reporting import Line, Plot, literal

BLACK = 6  # the palette's colour for a claimed limit


def histogram(draws: Array, edges: Array, label: str, colour: int = 0) -> Line:
    """The outline of a histogram. Its area is the share of the draws that lie within the edges."""
    edges = _between_atoms(draws, edges)
    density = np.histogram(draws, edges)[0] / np.diff(edges) / len(draws)
    return Line(np.repeat(edges, 2), np.pad(np.repeat(density, 2), 1), label, colour)


def _between_atoms(draws: Array, edges: Array) -> Array:
    """If most values repeat, as on a lattice, each edge moves to halfway between two of them."""
    inside = np.sort(draws[(edges[0] <= draws) & (draws <= edges[-1])])
    firsts = np.flatnonzero(np.diff(inside, prepend=-np.inf) > 1e-9 * np.ptp(edges))
    if len(firsts) < 2 or np.median(np.diff(firsts, append=len(inside))) < 2:
        return edges
    atoms = np.pad(inside[firsts], 1, mode="reflect", reflect_type="odd")
    cuts = (atoms[1:] + atoms[:-1]) / 2
    return cuts[np.unique([0, *abs(cuts - edges[:, None]).argmin(axis=1), len(cuts) - 1])]


def named(law: Any) -> str:
    """A law as a title shows it."""
    return literal(law_name(law, support=False).removesuffix("()"))


def tail(draws: Array, grid: Array, label: str, colour: int = 0) -> Line:
    """The share of the draws above each point of the grid."""
    return Line(grid, (draws[:, None] > grid).mean(axis=0), label, colour)


def claimed(curve: Callable[[Array], ArrayLike], grid: Array, label: str) -> Line:
    return Line(grid, curve(grid), label, BLACK, "dashed")


def errors(rate: Rate, title: str, exact: Callable[[float], float] | None = None) -> Plot:
    """The log-log plot of a rate, with the `exact(n)` error if there is a formula for it."""
    plot, sizes = rate_plot({"": rate}), rate.curve.n
    known = [Line(sizes, [exact(n) for n in sizes], "exact", 1, "dotted")] if exact else []
    return replace(plot, layers=[*plot.layers, *known], title=title)
