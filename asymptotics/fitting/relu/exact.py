"""Exact global least squares for a ReLU network with one input and up to two units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from asymptotics.arrays import Array, finite
from asymptotics.errors import InputError
from asymptotics.fitting.relu.data import checked_data
from asymptotics.fitting.relu.search import candidates
from asymptotics.fitting.relu.spans import residuals, span
from asymptotics.fitting.relu.sums import RunningSums
from asymptotics.networks.relu import Kinks, ReluNetwork, Units, allowed_kinks, hinges, shown
from asymptotics.reporting import Cloud, Figure, Line, Plot
from asymptotics.reporting.document import Block, Text
from asymptotics.verdicts.evidence import Result

MAX_UNITS = 2
MAX_PAIRS = 10**8  # of knots, for two units
BATCH = 2**18  # numbers of y handled at once
DRAWN = 2000  # about the most points in a plot


@dataclass(frozen=True, eq=False, repr=False)
class ReluFit(Result):
    """The global minimiser: y ≈ network(x) + covariates @ coefficients."""

    heading = "An exact ReLU fit"

    network: ReluNetwork
    coefficients: Array
    rss: float
    x: Array
    residuals: Array

    @property
    def summary(self) -> str:
        return f"Global least squares with {self.network.hidden} unit(s): RSS {shown(self.rss)}."

    def facts(self) -> dict[str, Any]:
        network, coefficients = self.network.to_dict(), self.coefficients.tolist()
        return {"network": network, "coefficients": coefficients, "rss": self.rss}

    def describe(self) -> list[Block]:
        f, text, label, step = self.network, self.summary, "y", len(self.x) // DRAWN + 1
        if len(self.coefficients):
            text += f" Coefficients of the covariates: {', '.join(map(shown, self.coefficients))}."
            label = "y, less the covariates' part"
        x, knots = self.x[::step], np.sort([self.x.min(), *f.kinks, self.x.max()])
        plot = Plot([Cloud(x, f(x) + self.residuals[::step]), Line(knots, f(knots))], "x", label)
        return [Text(text), *f.describe(), Figure([plot])]


def fit_relu(
    x: ArrayLike, y: ArrayLike, units: Units = 1, *, covariates: ArrayLike | None = None
) -> ReluFit:
    """Minimise Σᵢ (yᵢ − β − zᵢ·γ − Σⱼ aⱼ·(sideⱼ·(xᵢ − kinkⱼ))₊)² exactly, over kinks and sides too.

    Parameters
    ----------
    x, y, covariates
        Of shapes (n,), (n,) and (n, p). The covariates z enter linearly.
    units
        Up to 2 free units, or a `Kinks` for each. One takes O(n log n) time, and two O(n²).

    Examples
    --------
    >>> asy.fit_relu([0, 1, 2, 3], [0, 0, 1, 3]).network.kinks.round(6)
    array([1.5])
    """
    x, y, z = checked_data(x, y, covariates)
    if y.ndim != 1:
        raise InputError("fit_relu takes one response: for several, use relu_rss")
    allowed, basis = allowed_kinks(units, MAX_UNITS), _basis(z)
    kinks, sides = best_units(RunningSums(x, basis, _residuals(y[None], basis), allowed), allowed)
    columns = np.column_stack([hinges(x, kinks, sides), z])
    centred, target = columns - columns.mean(axis=0), y - y.mean()
    scales = np.linalg.norm(centred, axis=0)
    scales[np.ptp(columns, axis=0) == 0] = np.inf
    c = np.linalg.lstsq(centred / scales, target)[0] / scales
    beta = y.mean() - columns.mean(axis=0) @ c
    network = ReluNetwork.from_kinks(kinks, c[: len(kinks)], sides, beta)
    left = target - centred @ c
    return ReluFit(network, c[len(kinks) :], float(np.sum(left**2)), x.copy(), left)


def relu_rss(
    x: ArrayLike, y: ArrayLike, units: Units = 1, *, covariates: ArrayLike | None = None
) -> Array:
    """The least RSS of `fit_relu` alone, for each of the responses y of shape (…, n).

    >>> asy.relu_rss([0, 1, 2], [[0, 0, 1], [0, 1, 0]]).round(6)
    array([0. , 0.5])
    """
    x, y, z = checked_data(x, y, covariates)
    allowed, basis = allowed_kinks(units, MAX_UNITS), _basis(z)
    left = _residuals(y.reshape(-1, len(x)), basis)
    falls, size = np.zeros(len(left)), max(BATCH // len(x), 1)
    for start in range(0, len(left) if allowed else 0, size):
        best = falls[start : start + size]
        sums = RunningSums(x, basis, left[start : start + size], allowed)
        _check_size(sums, allowed)
        with np.errstate(all="ignore"):
            for found in candidates(sums, allowed):
                np.fmax(best, np.fmax.reduce(found.falls, axis=(1, 2)), out=best)
    return np.maximum((left**2).sum(axis=1) - falls, 0).reshape(y.shape[:-1])


def relu_gain(
    x: ArrayLike, truth: ArrayLike, noise: ArrayLike, units: Units = 1, *, sigma: float = 1.0
) -> Array:
    """(RSS of the truth − least RSS)/σ² on y = truth + σ·noise, for noise of shape (…, n).

    >>> asy.relu_gain([0, 1, 2], 0, [[0, 1, 0]]).round(6)
    array([0.5])
    """
    if not 0 < sigma < math.inf:
        raise InputError(f"sigma must be positive and finite, not {sigma}")
    truth, noise = finite(truth, "the truth's values"), finite(noise, "the noise")
    if not noise.ndim or truth.shape not in ((), noise.shape[-1:], noise.shape):
        raise InputError(f"the truth has shape {truth.shape} but the noise has {noise.shape}")
    y = truth / sigma + noise
    return np.square(noise).sum(axis=-1) - relu_rss(x, y, units)


def best_units(sums: RunningSums, units: Sequence[Kinks]) -> tuple[list[float], list[int]]:
    """The kinks and sides of the best candidate. A unit that it leaves out may sit anywhere."""
    _check_size(sums, units)
    idle = [(sums.knots[sums.cells(unit).index[0]], unit.sides[0]) for unit in units]
    best, chosen = 0.0, idle
    with np.errstate(all="ignore"):
        for found in candidates(sums, units):
            falls = np.fmax(found.falls, 0)
            if falls.max() > best:
                best, chosen = falls.max(), list(idle)
                parts = found.units, found.sides, found.knots, found.offsets
                for unit, side, knot, offset in zip(*parts, strict=True):
                    kinks = np.broadcast_to(sums.knots[knot] + offset, falls.shape)
                    chosen[unit] = kinks.flat[falls.argmax()], side
    return [kink for kink, _ in chosen], [side for _, side in chosen]


def _basis(z: Array) -> Array:
    """Orthonormal rows that span the constant and the covariates."""
    basis = span(z) if z.size else np.full((1, len(z)), 1 / math.sqrt(len(z)))
    if len(basis) <= z.shape[1]:
        raise InputError("the covariates are collinear, with each other or with the constant")
    return basis


def _residuals(y: Array, basis: Array) -> Array:
    return residuals(y - y[:, :1], basis)  # the shift is exact when y is far from zero


def _check_size(sums: RunningSums, units: Sequence[Kinks]) -> None:
    if len(units) == 2 and len(sums.knots) ** 2 > MAX_PAIRS:
        pairs = math.prod(len(sums.cells(unit).index) for unit in units)
        if pairs > MAX_PAIRS:
            raise InputError(
                f"two units would try {pairs:,} pairs of kinks and the limit is {MAX_PAIRS:,}: "
                "narrow the allowed kinks, or round x"
            )
