"""Estimates along n, with the Monte Carlo noise in any contrast of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from asymptotics.arrays import Array
from asymptotics.verdicts.estimate import Estimate


@dataclass(frozen=True)
class Contrast:
    """A weighted sum of estimates, its standard error, and Satterthwaite's degrees of freedom."""

    value: float
    error: float
    freedom: float

    def radius(self, confidence: float) -> float:
        """The one-sided margin of error."""
        return float(stdtrit(self.freedom, confidence) * self.error)

    def estimate(self) -> Estimate:
        radius = self.radius(0.975)
        return Estimate(self.value, self.value - radius, self.value + radius)


@dataclass(frozen=True, eq=False)
class Curve:
    """Estimates y, such as the logs of mean errors, at x = scale(n).

    The covariance of y is sharedᵀ·shared + diag(own + scatter): seeds common to all sizes, each
    size's own replicates, and scatter about a smooth curve that replicates do not explain.
    """

    n: Array
    y: Array
    counts: Array
    shared: Array
    own: Array
    scatter: Array
    scatter_freedom: float = 1.0
    serial: float = 0.0  # significant correlation between neighbouring residuals
    scale: Callable[[Any], Array] = np.log

    @classmethod
    def independent(
        cls, n: ArrayLike, y: ArrayLike, variances: ArrayLike, counts: ArrayLike
    ) -> "Curve":
        n, y, variances, counts = (np.asarray(a, dtype=float) for a in (n, y, variances, counts))
        return cls(n, y, counts, np.zeros((0, len(n))), variances, 0 * n)

    def only(self, sizes: Any) -> "Curve":
        """At some of the sizes, given as a slice or by their places."""
        names = ("n", "y", "counts", "shared", "own", "scatter")
        return replace(self, **{name: getattr(self, name)[..., sizes] for name in names})

    def less(self, values: Any) -> "Curve":
        return replace(self, y=self.y - values)

    def over(self, units: Array) -> "Curve":
        noise: dict[str, Any] = {"shared": self.shared / units, "own": self.own / units**2}
        return replace(self, y=self.y / units, scatter=self.scatter / units**2, **noise)

    @cached_property
    def x(self) -> Array:
        return self.scale(self.n)

    @cached_property
    def polynomials(self) -> Array:
        """Rows that are orthonormal polynomials in x, of degree 0 to 4, each rising at the end."""
        scaled = (self.x - self.x.mean()) / np.ptp(self.x)
        q, r = np.linalg.qr(np.vander(scaled, min(len(scaled), 5), increasing=True))
        return (q * np.sign(np.diag(r))).T

    def slope_weights(self, start: int = 0, stop: int | None = None) -> Array:
        """The weights that give the least-squares slope over sizes[start:stop]."""
        weights, centred = np.zeros(len(self.x)), self.x[start:stop] - self.x[start:stop].mean()
        weights[start:stop] = centred / (centred @ centred)
        return weights

    def mean_weights(self, start: int = 0, stop: int | None = None) -> Array:
        """The weights that pool the replicates of sizes[start:stop]."""
        weights = np.zeros(len(self.n))
        weights[start:stop] = np.minimum(self.counts[start:stop], 1e18)
        return weights / weights.sum()

    def start_of_last(self, share: float) -> int:
        """The first size in this share of the range of log n, at its top. It leaves two or more."""
        start = np.searchsorted(self.x, self.x[-1] - share * np.ptp(self.x) - 1e-9)
        return int(min(start, len(self.x) - 2))

    @property
    def middle(self) -> int:
        return self.start_of_last(1 / 2)

    def contrast(self, weights: Array) -> Contrast:
        shared, own = np.sum((self.shared @ weights) ** 2), weights**2 * self.own
        scatter = weights**2 @ self.scatter
        variance = shared + own.sum() + scatter
        if variance <= 1e-30:
            return Contrast(float(weights @ self.y), 0.0, np.inf)
        spread = (
            shared**2 / max(np.median(self.counts) - 1, 1)
            + np.sum(own**2 / np.maximum(self.counts - 1, 1))
            + scatter**2 / self.scatter_freedom
        )
        freedom = variance**2 / spread if spread else np.inf
        return Contrast(float(weights @ self.y), float(np.sqrt(variance)), float(freedom))

    def covariance(self, weights: Array) -> Array:
        """Of the contrasts whose weights are the rows."""
        shared = self.shared @ weights.T
        return shared.T @ shared + (weights * (self.own + self.scatter)) @ weights.T

    @property
    def variances(self) -> Array:
        return np.sum(self.shared**2, axis=0) + self.own + self.scatter

    @property
    def radii(self) -> Array:
        """Half-widths of 95% intervals for y."""
        freedom = np.where(self.counts > 1, self.counts - 1, self.scatter_freedom)
        return stdtrit(freedom, 0.975) * np.sqrt(self.variances)
