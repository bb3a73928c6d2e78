"""A user's data, checked and put in an order that does not depend on that of the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from asymptotics.arrays import Array, Index, finite
from asymptotics.errors import InputError, whole
from asymptotics.fitting.relu.data import checked_data
from asymptotics.fitting.relu.spans import COLLINEAR, residuals, span
from asymptotics.inference.kinks.axis import Axis
from asymptotics.inference.kinks.bends import orthonormal

MAX_ROWS, MAX_COVARIATES, MAX_CELLS = 10**6, 200, 2 * 10**7
MAX_WEIGHT_RATIO = 1e12  # beyond it, running sums lose the lightest rows to rounding


@dataclass(frozen=True, eq=False)
class Sample:
    """Increasing x and y of shape (n,), and covariates z of shape (n, p).

    Weighted least squares is least squares on rows multiplied by `roots`. `centred`, `line` and
    whatever `span` returns are so multiplied.
    """

    x: Array
    y: Array
    z: Array
    kinks: int  # that the data are to carry
    x_name: str
    y_name: str
    z_names: tuple[str, ...]
    axis: Axis
    rows: Index  # where each row stood in the user's data
    weights: Array | None  # inverse variances, up to a factor
    clusters: Index | None  # numbered from 0

    @classmethod
    def of(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        covariates: ArrayLike | None = None,
        kinks: int = 1,
        names: Sequence[str] | None = None,
        weights: ArrayLike | None = None,
        cluster: ArrayLike | None = None,
    ) -> Self:
        """Data that can carry this many kinks. `names` are those of x, y and each covariate."""
        kinks, axis = whole("the number of kinks", kinks, 1, 2), Axis.of(x)
        xs, ys, z = checked_data(axis.numbers(x), y, covariates)
        if ys.ndim != 1:
            raise InputError(f"y must have shape (n,), not {ys.shape}")
        _check_size(len(z), z.shape[1], kinks)
        names = _names(x, y, covariates, z.shape[1]) if names is None else names
        if len(names) != 2 + z.shape[1]:
            raise InputError(f"give {2 + z.shape[1]} names: for x, for y and for each covariate")
        if len(set(names[2:])) < z.shape[1]:
            raise InputError("two covariates have the same name")
        w = None if weights is None else _checked_weights(weights, len(xs))
        order = _order(xs, ys, z, w)
        sample = cls(
            *(xs[order], ys[order], z[order], kinks),
            *(names[0], names[1], tuple(names[2:])),
            axis=axis,
            rows=order,
            weights=None if w is None else w[order],
            clusters=None if cluster is None else _numbered(cluster, order),
        )
        sample._check_design()
        return sample

    @cached_property
    def distinct(self) -> Array:
        return self.x[np.append(True, self.x[1:] > self.x[:-1])]

    @cached_property
    def centred(self) -> Array:
        return self.roots * (self.y - np.average(self.y, weights=self.weights))

    @cached_property
    def roots(self) -> Array:
        return np.ones(len(self.x)) if self.weights is None else np.sqrt(self.weights)

    @property
    def cluster_count(self) -> int | None:
        return None if self.clusters is None else int(self.clusters.max()) + 1

    def regress(self, columns: Array) -> tuple[float, Array, float]:
        """The constant, the coefficients and the RSS of y on x, these columns and z."""
        block = np.column_stack([self.x, columns, self.z])
        means = np.average(block, axis=0, weights=self.weights)
        design = self.roots[:, None] * (block - means)
        scales = np.where(np.ptp(block, axis=0), np.linalg.norm(design, axis=0), np.inf)
        c = np.linalg.lstsq(design / scales, self.centred, rcond=COLLINEAR / 100)[0] / scales
        constant = np.average(self.y, weights=self.weights) - means @ c
        return float(constant), c, float(np.sum((self.centred - design @ c) ** 2))

    def span(self, *columns: Array) -> Array:
        """Orthonormal rows that span the constant and `columns`, weighted."""
        basis = span(*columns)
        return basis if self.weights is None else orthonormal(basis * self.roots)

    @cached_property
    def line(self) -> Array:
        """An orthonormal basis for the model with no kink."""
        return self.span(self.x, self.z)

    def places(self, count: int) -> Array:
        """Inner values of x. If there are too many, some evenly spaced in the logit of their rank.

        On that scale neighbouring hinges are about equally correlated, up to the very edges.
        """
        inner = self.distinct[1:-1]
        if len(inner) <= count:
            return inner
        reach = np.log(len(inner))
        shares = expit(np.linspace(-reach, reach, count - 2))
        return inner[
            np.unique([0, *np.rint(shares * (len(inner) - 1)).astype(int), len(inner) - 1])
        ]

    def _check_design(self) -> None:
        if len(self.distinct) < (needed := 2 * self.kinks + 2):
            raise InputError(
                f"too few distinct values of {self.x_name}: placing {counted(self.kinks)} takes "
                f"{needed}, and there are {len(self.distinct)}"
            )
        p = self.z.shape[1]
        if p and len(self.line) < 2 + p:
            first = next(j for j in range(p) if len(span(self.x, self.z[:, : j + 1])) < 3 + j)
            others = ", ".join(["a constant", self.x_name, *self.z_names[:first]][:8])
            raise InputError(
                f"the covariate {self.z_names[first]} is collinear with "
                f"{others}{', …' * (first > 6)}: leave it out"
            )


def counted(kinks: int) -> str:
    return ("no kink", "one kink", "two kinks")[kinks]


def _check_size(n: int, p: int, kinks: int) -> None:
    if n > MAX_ROWS or p > MAX_COVARIATES or n * p > MAX_CELLS:
        raise InputError(
            f"{n:,} rows with {p:,} covariates are too many: the limits are {MAX_ROWS:,} rows, "
            f"{MAX_COVARIATES} covariates and {MAX_CELLS:,} covariate values"
        )
    if n <= (parameters := 2 + p + 2 * kinks):
        raise InputError(
            f"too few rows: the model with {counted(kinks)} has {parameters} parameters, "
            f"and there are {n} complete rows"
        )


def _names(x: Any, y: Any, z: Any, p: int) -> list[str]:
    """The names that pandas objects carry, or plain ones."""
    columns = getattr(z, "columns", [getattr(z, "name", None)] * p)
    given = [getattr(x, "name", None), getattr(y, "name", None), *columns]
    plain = ["x", "y", *(f"z{j + 1}" for j in range(p))]
    return [str(b if a is None else a) for a, b in zip(given, plain, strict=True)]


def _checked_weights(weights: ArrayLike, n: int) -> Array:
    w = finite(weights, "the weights")
    if w.shape != (n,):
        raise InputError(f"x has {n} values but the weights have shape {w.shape}")
    if w.min() <= 0:
        raise InputError(
            f"weights are inverse variances and must be positive, but weights[{w.argmin()}] is "
            f"{w.min():g}"
        )
    if w.max() > MAX_WEIGHT_RATIO * w.min():
        raise InputError(f"the largest weight is over {MAX_WEIGHT_RATIO:.0e} times the smallest")
    return w


def _numbered(cluster: ArrayLike, order: Index) -> Index:
    """Clusters in the order in which x meets them, so that renaming them changes nothing."""
    import pandas as pd

    labels, n = np.asarray(cluster, dtype=object), len(order)
    if labels.shape != (n,):
        raise InputError(f"x has {n} values but the clusters have shape {labels.shape}")
    codes = pd.factorize(labels[order])[0]
    if codes.min() < 0:
        raise InputError(f"cluster[{order[codes < 0].min()}] is missing")
    if not codes.any():
        raise InputError("all rows are in one cluster: it takes several to measure the noise")
    return np.asarray(codes)


def _order(x: Array, y: Array, z: Array, weights: Array | None) -> Index:
    """By x, then y, then the residual, which does not depend on how covariates are coded."""
    order = np.argsort(x)
    if np.diff(x[order]).all():
        return order
    keys = [residuals(y - y.mean(), span(x, z)), y, x] if z.size else [y, x]
    return np.lexsort(keys if weights is None else [weights, *keys])
