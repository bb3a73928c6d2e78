"""The supremum of a centred Gaussian process along curves, by simulation and by Davies's bound."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from asymptotics.arrays import Array
from asymptotics.errors import InputError

MAX_POINTS = 5000
BATCH = 2**18  # values of the process held at once
ROUNDING = 1e-10  # eigenvalues below this share of the largest count as zero


@dataclass(frozen=True, eq=False, repr=False)
class GaussianProcess:
    """G = factor @ Z on a grid, with Z standard normal and `factor` of shape (points, rank).

    The grid runs along one or more curves, with `pieces` points on each. A maximum over a grid
    falls short of the supremum, by order √step for paths as rough as Brownian motion's.
    """

    factor: Array
    pieces: tuple[int, ...]

    @classmethod
    def from_kernel(cls, kernel: Callable[[Array, Array], ArrayLike], *grids: ArrayLike) -> Self:
        """Cov(G(s), G(t)) = kernel(s, t), called once with a column s and a row t."""
        t, pieces = _joined(grids)
        return cls.from_covariance(kernel(t[:, None], t[None]), pieces)

    @classmethod
    def from_features(cls, features: Callable[[Array], ArrayLike], *grids: ArrayLike) -> Self:
        """G(t) = features(t)·Z, where features(t) has a row for each point of the array t."""
        t, pieces = _joined(grids)
        rows = np.asarray(features(t), dtype=float)
        if rows.ndim != 2 or len(rows) != len(t) or not np.isfinite(rows).all():
            raise InputError(f"the features must be finite, in a row for each of {len(t)} points")
        return (
            cls(rows, pieces)
            if rows.shape[1] <= len(t)
            else cls.from_covariance(rows @ rows.T, pieces)
        )

    @classmethod
    def from_covariance(cls, covariance: ArrayLike, pieces: Sequence[int]) -> Self:
        """From the covariance matrix of a grid with `pieces` points on each of its curves."""
        matrix, size = np.asarray(covariance, dtype=float), sum(pieces)
        if matrix.shape != (size, size) or not np.isfinite(matrix).all():
            raise InputError(f"the kernel must give a finite {size} × {size} matrix")
        # Factor the correlations, so that points of small variance keep their digits.
        scale = np.sqrt(np.abs(np.diag(matrix)))
        divisor = np.where(scale > 0, scale, 1)
        correlation = matrix / np.outer(divisor, divisor)
        values, vectors = np.linalg.eigh(correlation)
        if not np.allclose(correlation, correlation.T) or values[0] < -1e-6 * abs(values[-1]):
            raise InputError("the kernel is no covariance: it must be symmetric and positive")
        kept = values > ROUNDING * values[-1]
        # The symmetric root is unique, so draws do not depend on the signs that LAPACK picks.
        root = (vectors[:, kept] * np.sqrt(values[kept])) @ vectors[:, kept].T
        return cls(scale[:, None] * root, tuple(pieces))

    @property
    def name(self) -> str:
        return f"Gaussian process at {len(self.factor):,} points on {len(self.pieces)} curve(s)"

    def __repr__(self) -> str:
        return f"<{self.name}>"

    @property
    def deviations(self) -> Array:
        return np.linalg.norm(self.factor, axis=1)

    def standardised(self) -> Self:
        """G divided by its standard deviation at each point."""
        if self.deviations.min() <= ROUNDING * self.deviations.max():
            raise InputError("the process has variance 0 at a grid point: leave that point out")
        return type(self)(self.factor / self.deviations[:, None], self.pieces)

    def paths(self, size: int, rng: np.random.Generator) -> Array:
        """`size` independent paths, one a row."""
        return rng.standard_normal((size, self.factor.shape[1])) @ self.factor.T

    def supremum(self, size: int, rng: np.random.Generator, *, two_sided: bool = True) -> Array:
        """`size` draws of max |G| over the grid, or of max G."""
        if size < 1:
            raise InputError(f"ask for one draw or more, not {size}")
        batch = max(BATCH // len(self.factor), 1)
        blocks = (self.paths(min(batch, size - done), rng) for done in range(0, size, batch))
        return np.concatenate([(abs(g) if two_sided else g).max(axis=1) for g in blocks])

    @property
    def length(self) -> float:
        """L = ∫ sd G′(t) dt for the standardised G: the length of its curves on the unit sphere."""
        curves = np.split(self.standardised().factor, np.cumsum(self.pieces)[:-1])
        chords = np.concatenate([np.linalg.norm(np.diff(c, axis=0), axis=1) for c in curves])
        return float(2 * np.arcsin(np.minimum(chords / 2, 1)).sum())

    def davies_bound(self, level: ArrayLike, *, two_sided: bool = True) -> Array:
        """P(max |G| > u) ≤ 2·curves·Φ(−u) + (L/π)·exp(−u²/2), and half that for max G.

        G must have variance 1. For smooth paths the bound is sharp as u grows; for rough ones L
        grows without limit as the grid is refined.
        """
        if not np.allclose(self.deviations, 1):
            raise InputError("Davies's bound needs variance 1: use process.standardised()")
        u = np.asarray(level, dtype=float)
        crossings = self.length / (2 * np.pi) * np.exp(-(u**2) / 2)
        return np.minimum((1 + two_sided) * (len(self.pieces) * stats.norm.sf(u) + crossings), 1)


def _joined(grids: Sequence[ArrayLike]) -> tuple[Array, tuple[int, ...]]:
    curves = [np.asarray(grid, dtype=float) for grid in grids]
    if not curves or any(curve.ndim != 1 or not curve.size for curve in curves):
        raise InputError("give a grid for each curve, as a flat array of its points in order")
    pieces = tuple(map(len, curves))
    if sum(pieces) > MAX_POINTS:
        raise InputError(f"the grid has {sum(pieces):,} points and the limit is {MAX_POINTS:,}")
    return np.concatenate(curves), pieces
