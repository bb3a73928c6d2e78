"""Standard errors and intervals for the slopes of a broken line whose kinks are estimated.

The standard error is that of the regression on the model's tangents, in which each kink may move.
A weak bend is far from linear in its place, so the interval is not estimate ± t·error. It spans the
slopes b that some line reaches with

    (RSS − least RSS) / σ̂² ≤ t² · (the error)² / (the error under one variance)²,

wherever its kinks are, and the best slopes for all kinks within their own intervals. For a sharp
bend the two intervals nearly agree. Both presume that the kinks exist. Under dependence the
error's square is multiplied by the design effect.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from asymptotics.arrays import Array
from asymptotics.fitting.relu.spans import COLLINEAR, freedom, residuals
from asymptotics.inference.kinks.axis import Range
from asymptotics.inference.kinks.bootstrap import Errors
from asymptotics.inference.kinks.dependence import Dependence
from asymptotics.inference.kinks.profile import Profile, Rise
from asymptotics.inference.kinks.sample import Sample

PLACES = 21  # of each kink, between the ends of those that fit well enough
UNBOUNDED = (-math.inf, math.inf)


@dataclass(frozen=True)
class Uncertainty:
    """Of one slope. What the data do not bound is infinite."""

    standard_error: float
    interval: Range


def slope_uncertainty(
    piece: int,
    rises: Sequence[Rise],
    profiles: Sequence[Profile],
    errors: Errors,
    dependence: Dependence,
    level: float,
) -> Uncertainty:
    """For the piece with this number from the left, given each kink's rise in RSS and interval."""
    sample, line, df = rises[0].sample, rises[0].line, rises[0].df
    if _too_short(sample, [(kink, kink) for kink in line.knots], piece):
        return Uncertainty(math.inf, UNBOUNDED)
    others, own = _ramps(sample.x, line.knots, piece)
    steps = np.sign(np.subtract.outer(sample.x, line.knots))  # a row on a kink counts for neither
    basis = sample.span(sample.z, others, steps)
    new = residuals(sample.roots * own, basis)
    length, variance = np.linalg.norm(new), line.rss / df
    if length <= COLLINEAR * np.linalg.norm(sample.roots * own):
        return Uncertainty(math.inf, UNBOUNDED)
    ratio, dof = 1.0, float(df)
    if errors != "gaussian":
        e = residuals(sample.centred, sample.span(sample.z, others, own)) / math.sqrt(variance)
        ratio, dof = _sandwich(new / length, e, basis)
    ratio *= dependence.design_effect(new / length, basis, level)
    critical = ratio * fdtri(1, min(dof, df), level)
    both = [(*rise.outermost(critical), *profiles[rise.index].interval) for rise in rises]
    ranges = [(min(ends), max(ends)) for ends in both]
    error = float(math.sqrt(ratio * variance) / length)
    if _too_short(sample, ranges, piece):
        return Uncertainty(error, UNBOUNDED)
    inner = np.clip(ranges, *sample.distinct[[1, -2]])
    grids = [_places(kink, *ends) for kink, ends in zip(line.knots, inner, strict=True)]
    return Uncertainty(error, _reach(sample, grids, piece, line.rss + critical * variance))


def _too_short(sample: Sample, ranges: Sequence[Range], piece: int) -> bool:
    """Whether kinks in these ranges can leave the piece fewer than two values of x."""
    ends = [-math.inf, *np.ravel(ranges), math.inf]
    inside = (ends[2 * piece] < sample.distinct) & (sample.distinct < ends[2 * piece + 1])
    return bool(inside.sum() < 2)


def _ramps(x: Array, kinks: Sequence[float], piece: int) -> tuple[Array, Array]:
    """The columns whose coefficients are the slopes: those of the other pieces, and its own."""
    ramps = np.clip(x[:, None], [-math.inf, *kinks], [*kinks, math.inf])
    ramps -= ramps[0]
    return np.delete(ramps, piece, axis=1), ramps[:, piece]


def _sandwich(weights: Array, e: Array, basis: Array) -> tuple[float, float]:
    """The HC3 variance of weights·y for ‖weights‖ = 1, and the rows that it rests on in effect.

    The residuals e are in units of σ̂. A row that the model fits exactly gets the variance 1.
    """
    free = freedom(np.vstack([basis, weights]))
    squares = np.where(np.isinf(free), 1, (e / free) ** 2)
    return float(weights**2 @ squares), float(1 / np.sum(weights**4))


def _places(kink: float, low: float, high: float) -> Array:
    """The estimate, and places that crowd towards the ends, where the slopes change fastest."""
    shares = (1 - np.cos(np.linspace(0, np.pi, PLACES))) / 2
    return np.append(low + shares * (high - low), kink)


def _reach(sample: Sample, grids: Sequence[Array], piece: int, most: float) -> Range:
    """The piece's extreme slopes over these kinks: the best, and any with an RSS up to `most`."""
    basis, found = sample.span(sample.z), []
    y, least = residuals(sample.centred, basis), COLLINEAR * np.ptp(sample.x) * sample.roots.mean()
    for kinks in itertools.product(*grids):
        if (np.diff(kinks) <= 0).any():
            continue
        ramps = residuals(sample.roots * np.column_stack(_ramps(sample.x, kinks, piece)).T, basis)
        triangle = np.asarray(np.linalg.qr(np.vstack([ramps, y]).T, mode="r"))
        (length, score), (_, left) = triangle[-2:, -2:]  # of its own ramp, and of y
        if abs(length) <= least:  # the covariates can stand in for it
            return UNBOUNDED
        spare = math.sqrt(max(most - left**2, 0))
        found += [(score - spare) / length, (score + spare) / length]
    return float(min(found)), float(max(found))
