"""Limit laws of the gain (SSE of f₀ − least SSE)/σ² of a ReLU network with one input.

Each is the law of sup (W(d)₊)² over the limit set of derivatives d, where W is the Gaussian process
with kernel E d₁(X)d₂(X). They are built from that kernel alone: nothing here fits a network.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, optimize, special, stats

from asymptotics.arrays import Array
from asymptotics.convergence.suprema import MAX_POINTS, GaussianProcess
from asymptotics.errors import InputError, whole
from asymptotics.inference.relu.existence import require_limit
from asymptotics.inference.relu.inputs import Inputs, quantile_nodes
from asymptotics.inference.relu.tangents import tangent_bases
from asymptotics.networks.relu import LEFT, RIGHT, Kinks, ReluNetwork, hinges
from asymptotics.reporting import Figure, Line, Plot
from asymptotics.reporting.document import Block, Table, Text
from asymptotics.verdicts.evidence import Result

MAX_CONES = 2000
TINY = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class ExtraUnitLaw(Result):
    """χ² with `df` degrees of freedom, plus an independent sup G²."""

    heading = "The limit law with one spare unit"

    df: int
    process: GaussianProcess

    def sample(self, size: int, rng: np.random.Generator) -> Array:
        return self.process.supremum(size, rng) ** 2 + rng.chisquare(self.df, size)

    def davies_bound(self, gain: ArrayLike) -> Array:
        """An upper bound on P(law > gain): Davies's, averaged over the χ² part."""
        starts = len(self.process.pieces) * stats.chi2.sf(gain, self.df + 1)
        crossings = 2 * self.process.length / np.pi * stats.chi2.pdf(gain, self.df + 2)
        return np.minimum(starts + crossings, 1)

    @property
    def summary(self) -> str:
        law = f"χ² with {self.df} degree(s) of freedom plus an independent sup G²"
        return f"The gain tends to {law}, where G is a {self.process.name}."

    def facts(self) -> dict[str, Any]:
        return {"df": self.df, "points": self.process.pieces, "length": self.process.length}

    def describe(self) -> list[Block]:
        gains = stats.chi2.isf([0.05, 0.01, 1e-3, 1e-4], self.df + 1).round()
        name, u = "Davies's bound on P(gain > u)", np.linspace(0, gains[-1], 80)
        row = [name, *(f"{p:.2g}" for p in self.davies_bound(gains))]
        plot = Plot([Line(u, self.davies_bound(u))], "u", name, y_scale="log")
        return [Text(self.summary), Table(["u", *(f"{u:g}" for u in gains)], [row]), Figure([plot])]


def extra_unit_law(truth: ReluNetwork, inputs: Any, extra: Kinks, points: int = 60) -> ExtraUnitLaw:
    """χ² + sup G²: `gain_law` for one input and one spare unit, with its process G in the open.

    G is the standardised process of the spare hinges, with the tangent space projected out.

    Parameters
    ----------
    truth, inputs
        A minimal network, near which the other units stay, and a continuous scipy law.
    extra, points
        The spare unit's `Kinks`, and the points of G in each interval and on each side.

    Examples
    --------
    >>> from scipy.stats import uniform
    >>> law = asy.extra_unit_law(asy.ReluNetwork.from_kinks(), uniform(), asy.Kinks((0.1, 0.9)))
    >>> print(law.davies_bound(12).round(2))
    0.01
    """
    x = quantile_nodes(inputs)
    points = whole("points", points, 2, MAX_POINTS // (len(extra.intervals) * len(extra.sides)))
    tangents, *flipped = tangent_bases(truth, x)
    either_side = Kinks(*extra.intervals).patches(1)  # the grid needs room at both ends
    require_limit(truth, Inputs(x[:, None], np.array(inputs.support())[:, None]), [either_side])
    if flipped:
        raise InputError(
            "some true units have Σaᵢwᵢ = 0: flipping them gives a second tangent space, "
            "and gain_law gives the maximum over the two"
        )
    ranges = [inputs.cdf(interval) for interval in extra.intervals]
    # Equal steps in the log-odds are finest near the edges, where hinges change fastest.
    levels = [special.expit(np.linspace(a, b, points)) for a, b in special.logit(ranges)]
    curves = [hinges(x, inputs.ppf(level), side) for side in extra.sides for level in levels]
    features = np.hstack(curves)
    features -= tangents @ (tangents.T @ features)
    covariance = features.T @ features / len(x)
    process = GaussianProcess.from_covariance(covariance, [points] * len(curves))
    return ExtraUnitLaw(tangents.shape[1], process.standardised())


@dataclass(frozen=True, eq=False)
class ConeLaw:
    """χ² with `df` degrees of freedom, plus the largest squared projection of Z on some cones.

    Each of the cones' `faces` is a matrix of independent generators, one a column.
    """

    df: int
    faces: tuple[Array, ...]

    def sample(self, size: int, rng: np.random.Generator) -> Array:
        best = np.zeros(size)
        z = rng.standard_normal((len(self.faces[0]) if self.faces else 0, size))
        for face in self.faces:
            weights = np.linalg.pinv(face) @ z
            squares = (weights * (face.T @ z)).sum(axis=0)
            np.maximum(best, squares * (weights >= 0).all(axis=0), out=best)
        return best + rng.chisquare(self.df, size)


def finite_support_law(
    truth: ReluNetwork, support: ArrayLike, hidden: int, probabilities: ArrayLike | None = None
) -> ConeLaw:
    """The law with `hidden` free units, for inputs on a few points, by default equally likely.

    On such inputs the model is a finite union of polyhedral cones C. Near f₀ it is the union of
    C + ℝf₀ over those that contain f₀.
    """
    x, root = _support(support, probabilities)
    hidden = whole("the number of units", hidden, 1, 4)
    if (4 * len(x) - 4) ** hidden > MAX_CONES:
        raise InputError(f"this needs (4·points − 4)^units ≤ {MAX_CONES:,}")
    # Coordinates in which L²(P) is Euclidean and the constants are left out.
    frame = linalg.null_space(root[None]).T * root
    signed = [sign * hinges(x, x, side) for side in (LEFT, RIGHT) for sign in (1, -1)]
    generators = frame @ np.hstack(signed) / np.ptp(x)
    values = truth(x) - truth(x)[0]
    f0 = frame @ values / (np.ptp(values) or 1)
    cones = [c for c in _cones(len(x), hidden) if optimize.nnls(generators[:, c], f0)[1] < TINY]
    if not cones:
        raise InputError(f"the truth is not a network of {hidden} unit(s) on this support")
    rest = linalg.null_space(f0[None]).T @ generators
    subsets = {s for c in cones for k in range(len(c)) for s in itertools.combinations(c, k + 1)}
    faces = [rest[:, subset] for subset in sorted(subsets) if len(subset) <= len(rest)]
    independent = [face for face in faces if linalg.svdvals(face)[-1] > TINY]
    return ConeLaw(len(x) - len(rest), tuple(independent))


def _cones(points: int, hidden: int) -> Iterator[list[int]]:
    """A unit bending between two points is a positive mix of the signed hinges at those points."""
    starts = [kind * points + point for kind in range(4) for point in range(points - 1)]
    for chosen in itertools.combinations_with_replacement(starts, hidden):
        yield sorted({start + end for start in chosen for end in (0, 1)})


def _support(support: ArrayLike, probabilities: ArrayLike | None) -> tuple[Array, Array]:
    """The points in order, and the square roots of their probabilities."""
    x = np.asarray(support, dtype=float)
    if x.ndim != 1 or len(x) < 2 or len(np.unique(x)) < len(x) or not np.isfinite(x).all():
        raise InputError("the support must be two or more distinct numbers")
    p = np.full(len(x), 1 / len(x)) if probabilities is None else np.asarray(probabilities, float)
    if p.shape != x.shape or not (p > 0).all() or not np.isclose(p.sum(), 1):
        raise InputError("give each point a positive probability, and let them sum to 1")
    return np.sort(x), np.sqrt(p[np.argsort(x)])
