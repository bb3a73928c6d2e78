"""Exact global least squares for a ReLU network with one input and up to two units.

    minimise Σᵢ (yᵢ − β − zᵢ·γ − Σⱼ aⱼ·(sideⱼ·(xᵢ − kinkⱼ))₊)²

over β, γ, a and the allowed kinks and sides. One unit takes O(n log n) time, and two O(n²).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.fitting.relu.search import candidates
from asymptotics.fitting.relu.sums import RunningSums
from asymptotics.networks.relu import Kinks, ReluNetwork, hinges
from asymptotics.reporting.document import Block, Described, Table, Text

Units = int | Kinks | Sequence[Kinks]  # that many free units, or where each may bend
MAX_PAIRS = 10**8  # of knots, for two units
BATCH = 2**18  # numbers of y handled at once


@dataclass(frozen=True, eq=False)
class ReluFit(Described):
    """The global minimiser: y ≈ network(x) + covariates @ coefficients."""

    network: ReluNetwork
    coefficients: Array
    rss: float

    def describe(self) -> list[Block]:
        f = self.network
        rows = [
            (f"{kink:.12g}", "right" if w > 0 else "left", f"{a:.6g}")
            for kink, w, a in zip(f.kinks, f.w[:, 0], f.a, strict=True)
        ]
        others = "".join(f", covariate {i} {c:.6g}" for i, c in enumerate(self.coefficients, 1))
        text = Text(f"Global least squares: RSS {self.rss:.8g}, constant {f.beta:.6g}{others}.")
        return [text, *([Table(["kink", "active side", "output weight"], rows)] if rows else [])]


def fit_relu(
    x: ArrayLike, y: ArrayLike, units: Units = 1, *, covariates: ArrayLike | None = None
) -> ReluFit:
    """The best network for x and y of shape (n,), with linear `covariates` of shape (n, p)."""
    x, y, z = checked_data(x, y, covariates)
    if y.ndim != 1:
        raise InputError("fit_relu takes one response: for several, use relu_rss")
    allowed, basis = _allowed(units), orthonormal_basis(z)
    kinks, sides = _best_units(RunningSums(x, basis, _residuals(y[None], basis), allowed), allowed)
    columns = np.column_stack([hinges(x, kinks, sides), z])
    centred, target = columns - columns.mean(axis=0), y - y.mean()
    scales = np.linalg.norm(centred, axis=0)
    scales[np.ptp(columns, axis=0) == 0] = np.inf
    c = np.linalg.lstsq(centred / scales, target)[0] / scales
    beta = y.mean() - columns.mean(axis=0) @ c
    network = ReluNetwork.from_kinks(kinks, c[: len(kinks)], sides, beta)
    return ReluFit(network, c[len(kinks) :], float(np.sum((target - centred @ c) ** 2)))


def relu_rss(
    x: ArrayLike, y: ArrayLike, units: Units = 1, *, covariates: ArrayLike | None = None
) -> Array:
    """The least RSS alone, for each of the responses y of shape (…, n) on one x of shape (n,)."""
    x, y, z = checked_data(x, y, covariates)
    allowed, basis = _allowed(units), orthonormal_basis(z)
    residuals = _residuals(y.reshape(-1, len(x)), basis)
    falls, size = np.zeros(len(residuals)), max(BATCH // len(x), 1)
    for start in range(0, len(residuals) if allowed else 0, size):
        best = falls[start : start + size]
        sums = RunningSums(x, basis, residuals[start : start + size], allowed)
        _check_size(sums, allowed)
        with np.errstate(all="ignore"):
            for found in candidates(sums, allowed):
                np.fmax(best, np.fmax.reduce(found.falls, axis=(1, 2)), out=best)
    return np.maximum((residuals**2).sum(axis=1) - falls, 0).reshape(y.shape[:-1])


def relu_gain(
    x: ArrayLike, truth: ArrayLike, noise: ArrayLike, units: Units = 1, *, sigma: float = 1.0
) -> Array:
    """(RSS of the truth − least RSS)/σ² on y = truth + σ·noise, for noise of shape (…, n)."""
    if not sigma > 0:
        raise InputError(f"sigma must be positive, not {sigma}")
    y = np.divide(truth, sigma) + _numbers(noise, "the noise")
    return np.square(noise).sum(axis=-1) - relu_rss(x, y, units)


def _best_units(sums: RunningSums, units: Sequence[Kinks]) -> tuple[list[float], list[int]]:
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


def orthonormal_basis(z: Array) -> Array:
    """Orthonormal rows that span the constant and the covariates."""
    constant = np.full((1, len(z)), 1 / math.sqrt(len(z)))
    if not z.size:
        return constant
    spread = np.ptp(z, axis=0)
    columns = np.column_stack(
        [constant[0], (z - z.mean(axis=0)) / np.where(spread, spread, np.inf)]
    )
    if np.linalg.matrix_rank(columns, rtol=1e-10) < columns.shape[1]:
        raise InputError("the covariates are collinear, with each other or with the constant")
    return np.linalg.qr(columns).Q.T


def _residuals(y: Array, basis: Array) -> Array:
    centred = y - y[:, :1]  # exact when y is far from zero
    return centred - centred @ basis.T @ basis


def _allowed(units: Units) -> list[Kinks]:
    if isinstance(units, Kinks):
        return [units]
    if isinstance(units, int | np.integer) and 0 <= units <= 2:
        return [Kinks()] * int(units)
    if isinstance(units, Sequence) and len(units) <= 2 and all(isinstance(u, Kinks) for u in units):
        return list(units)
    raise InputError(f"an exact fit takes 0, 1 or 2 units, or a Kinks for each, not {units!r}")


def _check_size(sums: RunningSums, units: Sequence[Kinks]) -> None:
    if len(units) == 2 and len(sums.knots) ** 2 > MAX_PAIRS:
        pairs = math.prod(len(sums.cells(unit).index) for unit in units)
        if pairs > MAX_PAIRS:
            raise InputError(
                f"two units would try {pairs:,} pairs of kinks and the limit is {MAX_PAIRS:,}: "
                "narrow the allowed kinks, or round x"
            )


def checked_data(x: ArrayLike, y: ArrayLike, z: ArrayLike | None) -> tuple[Array, Array, Array]:
    x, y = _numbers(x, "x"), _numbers(y, "y")
    x = x[:, 0] if x.shape[1:] == (1,) else x
    if x.ndim != 1 or not x.size:
        raise InputError(f"an exact fit needs one input: x must have shape (n,), not {x.shape}")
    if y.shape[-1:] != x.shape:
        raise InputError(f"x has {len(x)} values but y has shape {y.shape}")
    z = np.empty((len(x), 0)) if z is None else _numbers(z, "the covariates")
    if z.ndim not in (1, 2) or len(z) != len(x):
        raise InputError(f"x has {len(x)} values but the covariates have shape {z.shape}")
    return x, y, z[:, None] if z.ndim == 1 else z


def _numbers(values: ArrayLike, name: str) -> Array:
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers") from None
    size = np.abs(array).max(initial=0)
    if not np.isfinite(size):
        raise InputError(f"there are missing or infinite values in {name}")
    if size and not 1e-60 < size < 1e60:
        raise InputError(f"rescale {name}: values of size {size:.0e} cannot be squared safely")
    return array
