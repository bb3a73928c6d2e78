"""The log-log curve of an error, with the Monte Carlo noise in any contrast of its points."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import fdtrc, stdtrit

from asymptotics.arrays import Array
from asymptotics.convergence.rates.samples import MAX_RESAMPLED_SIZES, Samples, Statistic
from asymptotics.errors import InputError
from asymptotics.verdicts.estimate import Estimate


@dataclass(frozen=True)
class Contrast:
    """A weighted sum of log errors, its standard error, and Satterthwaite's degrees of freedom."""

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
    """y = log(statistic of the errors) at x = log n.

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

    @classmethod
    def of(cls, samples: Samples, statistic: Statistic, rng: np.random.Generator) -> "Curve":
        rows = samples.finished
        values, counts = statistic.by_size(rows), rows.groupby("n").size().to_numpy(float)
        if len(values) < 3:
            raise InputError(f"a rate needs errors at three sizes or more, not {len(values)}")
        if not values.all():
            where = f"n = {values.idxmin():g}"
            raise InputError(f"the {statistic.name} error at {where} is zero, which has no log")
        n, y, none = values.index.to_numpy(float), np.log(values.to_numpy()), 0 * counts
        curve = cls(n, y, counts, np.zeros((0, len(n))), none, none)
        if "standard_error" in rows and counts.max() == 1:
            own = (rows["standard_error"].to_numpy(float) / values.to_numpy()) ** 2
            curve = replace(curve, own=own, counts=none + np.inf)
        elif np.median(counts) >= 2 and len(n) <= MAX_RESAMPLED_SIZES:
            curve = curve._resampled(samples, statistic, rng)
        return curve._with_scatter()

    @cached_property
    def x(self) -> Array:
        return np.log(self.n)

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

    def _resampled(
        self, samples: Samples, statistic: Statistic, rng: np.random.Generator
    ) -> "Curve":
        paired, several = samples.by_replicate(), self.counts > 1
        draws = samples.bootstrap(statistic, paired, rng)
        unbiased = self.counts / np.maximum(self.counts - 1, 1) / (len(draws) - 1)
        draws = (draws - draws.mean(axis=0)) * np.sqrt(unbiased)
        variances = np.sum(draws**2, axis=0)
        if statistic.level is None:
            raised = np.maximum(variances, samples.jackknife(statistic))
            draws, variances = draws * np.sqrt(raised / np.maximum(variances, 1e-30)), raised
        lone = np.where(several, 0, np.median((variances * self.counts)[several]))
        if paired is None:
            return replace(self, own=variances + lone)
        return replace(self, shared=draws, own=lone)

    def _with_scatter(self) -> "Curve":
        """Add the scatter about a low-degree polynomial that the known noise cannot explain."""
        size, known = len(self.x), bool(self.variances.any())
        if known and size < 6:
            return self
        terms = size - 2 if known else 2 if size < 5 else 3 if size < 7 else 4
        basis = self.polynomials[:terms]
        residuals, freedom = self.y - basis.T @ (basis @ self.y), size - len(basis)
        seen = residuals @ residuals
        expected = max(self.variances.sum() - np.trace(self.covariance(basis)), 0)
        if known and fdtrc(min(freedom, 3), 30, seen / max(expected, 1e-30)) > 0.01:
            return self
        serial = float(residuals[1:] @ residuals[:-1] / seen) if seen > 1e-20 else 0.0
        serial = serial if serial > 2.5 / np.sqrt(size) else 0.0
        inflation = (1 + serial) / (1 - serial)
        shape = residuals**2 / seen * size if size >= 20 and seen else np.ones(size)
        return replace(
            self,
            scatter=shape * inflation * (seen - expected) / freedom,
            scatter_freedom=max(freedom / inflation, 1),
            serial=serial if seen / size > 0.01**2 else 0.0,
        )
