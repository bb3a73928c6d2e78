"""Correlation matrices that can be inverted in time linear in the rows.

Rows fall into groups, and the groups form a Markov chain. That covers noise shared by the rows of a
cluster or of one x, autoregressions along x, a season apart or down the file, and random walks.
With R the correlation along the chain, the groups' standardised sums have the covariance

    R                  if all noise is serial, or
    I + ratio·D·R·D    if each row adds noise of its own, where D² holds the groups' sizes.

Contrasts within a group are independent, with variance 1.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpttrf, dtbtrs

from asymptotics.arrays import Array, Index

STRONGEST_LINK = 1 - 1e-10  # a random walk, to within rounding


class Chain:
    """Each row's group, numbered along the chain, and each group's distance from the one before.

    `loads` are the rows' shares of their group's noise. An infinite gap breaks the chain. If
    another correlation is `given`, the chain links the innovations that it leaves.
    """

    def __init__(
        self, groups: Index, gaps: Array, loads: Array, given: "Correlation | None" = None
    ):
        self.groups, self.gaps, self.given = groups, gaps, given
        self.sizes = np.bincount(groups, loads**2)
        self._unit = loads / np.sqrt(self.sizes)[groups]
        self.sizes *= len(groups) / self.sizes.sum()
        self._order = np.argsort(groups, kind="stable")
        self._starts = np.searchsorted(groups[self._order], np.arange(len(gaps)))

    def prewhitened(self, vectors: Array) -> tuple[Array, float]:
        """With the logarithm of the determinant of the `given` covariance."""
        return self.given.whitened(vectors) if self.given else (vectors, 0.0)

    def sums(self, vectors: Array) -> Array:
        """The groups' standardised sums, for `vectors` of shape (k, n)."""
        ordered = (vectors * self._unit).take(self._order, axis=1)
        single = len(self._starts) == len(self.groups)
        return ordered if single else np.add.reduceat(ordered, self._starts, axis=1)

    def spread(self, sums: Array) -> Array:
        """The transpose of `sums`."""
        return sums.take(self.groups, axis=1) * self._unit


@dataclass(frozen=True, eq=False)
class Correlation:
    """Groups a gap g apart have the correlation rhoᵍ. `ratio` is None if all noise is serial."""

    chain: Chain
    rho: float
    ratio: float | None

    def whitened_sums(self, sums: Array) -> tuple[Array, float]:
        """With the logarithm of the covariance's determinant."""
        links, scales, pivots, band = self._factors()
        scaled = sums / scales
        scaled[:, 1:] -= links * scaled[:, :-1]
        white = scaled if band is None else _solve(band, scaled, "N")
        white /= np.sqrt(pivots)
        return white, float(np.log(pivots * scales**2).sum())

    def whitened(self, vectors: Array) -> tuple[Array, float]:
        """The innovations of noise, (k, n), each at its own row, and the log-determinant."""
        vectors, earlier = self.chain.prewhitened(vectors)
        sums = self.chain.sums(vectors)
        white, determinant = self.whitened_sums(sums)
        return vectors + self.chain.spread(white - sums), earlier + determinant

    def variance(self, weights: Array) -> float:
        """That of weights·noise."""
        return float(np.sum(self._on_innovations(weights) ** 2))

    def _on_innovations(self, weights: Array) -> Array:
        """The same combination of the noise, as weights on the innovations."""
        if self.chain.given:
            weights = self.chain.given._on_innovations(weights)
        links, scales, pivots, band = self._factors()
        sums = self.chain.sums(weights[None])
        carried = _solve(_band(-links), sums * scales, "T")
        if band is not None:
            carried[:, :-1] += band[1, :-1] * carried[:, 1:]
        return np.asarray(weights + self.chain.spread(carried * np.sqrt(pivots) - sums)[0])

    @property
    def persistence(self) -> float:
        """The correlation of an autoregression that inflates the variance of a mean as much."""
        n = len(self.chain.groups)
        inflation = self.variance(np.ones(n)) / (n * (1 + (self.ratio or 0)))
        return (inflation - 1) / (inflation + 1)

    def _factors(self) -> tuple[Array, Array | float, Array, Array | None]:
        """Differencing leaves a tridiagonal covariance, whose LDLᵀ is `band` and `pivots`."""
        gaps = self.chain.gaps[1:]
        with np.errstate(divide="ignore"):
            sizes = np.exp(gaps * np.log(abs(self.rho)))
        links = np.sign(self.rho) * np.minimum(sizes, STRONGEST_LINK)
        innovations = np.concatenate([[1], 1 - links**2])
        if self.ratio is None:
            return links, 1.0, innovations, None
        own = 1 / (self.ratio * self.chain.sizes)
        diagonal = innovations + own
        diagonal[1:] += links**2 * own[:-1]
        pivots, below, _ = dpttrf(diagonal, -links * own[:-1])
        return links, own**-0.5, pivots, _band(below)


def _band(below: Array) -> Array:
    """A unit lower bidiagonal matrix, as LAPACK stores it."""
    band = np.ones((2, len(below) + 1), order="F")
    band[1, :-1] = below
    return band


def _solve(band: Array, rows: Array, transposed: str) -> Array:
    return np.asarray(dtbtrs(band, rows.T, uplo="L", trans=transposed, diag="U")[0].T)
