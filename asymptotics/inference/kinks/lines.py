"""The least-squares broken line: y ≈ a + b·x + Σⱼ cⱼ·(x − kinkⱼ)₊ + z·γ."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.fitting.relu.exact import fit_relu
from asymptotics.fitting.relu.spans import residuals
from asymptotics.inference.kinks.sample import Sample
from asymptotics.networks.relu import hinges, shown
from asymptotics.reporting.document import Block, Described, Table, literal

MAX_DISTINCT = 10_000  # values of x, for two kinks


@dataclass(frozen=True, eq=False)
class BrokenLine(Described):
    """`kinks` increase, and `slopes` run from left to right. `intercept` is the first piece's."""

    kinks: tuple[float, ...]
    slopes: tuple[float, ...]
    intercept: float
    coefficients: dict[str, float]  # of the covariates
    rss: float

    @property
    def kink(self) -> float:
        """The first kink."""
        return self.kinks[0]

    def __call__(self, x: ArrayLike) -> Array:
        """The line at x, with every covariate at 0."""
        straight = self.intercept + self.slopes[0] * np.asarray(x, dtype=float)
        return straight + hinges(x, self.kinks) @ np.diff(self.slopes)

    @property
    def slope_names(self) -> list[str]:
        places = {1: ["before", "after"], 2: ["before", "between", "after"]}
        return [f"slope {place}" for place in places.get(len(self.kinks), ["throughout"])]

    def other_rows(self) -> list[tuple[str, str]]:
        """The name and value of everything but the kinks and the slopes."""
        return [
            ("intercept of the first piece", shown(self.intercept)),
            *((f"coefficient of {literal(z)}", shown(c)) for z, c in self.coefficients.items()),
            ("residual sum of squares", shown(self.rss)),
        ]

    def describe(self) -> list[Block]:
        kinks = [("kink", shown(kink)) for kink in self.kinks]
        slopes = zip(self.slope_names, map(shown, self.slopes), strict=True)
        return [Table(["", "estimate"], [*kinks, *slopes, *self.other_rows()])]


def fit_kink(
    x: ArrayLike, y: ArrayLike, covariates: ArrayLike | None = None, *, kinks: int = 1
) -> BrokenLine:
    """The global least-squares fit alone, for x and y of shape (n,) and covariates (n, p)."""
    return best_line(Sample.of(x, y, covariates, kinks), kinks)


def best_line(sample: Sample, kinks: int) -> BrokenLine:
    if kinks == 2 and len(sample.distinct) > MAX_DISTINCT:
        raise InputError(
            f"two kinks take at most {MAX_DISTINCT:,} distinct values of {sample.x_name}, "
            f"not {len(sample.distinct):,}: round it"
        )
    fit = fit_relu(sample.x, sample.y, kinks, covariates=np.column_stack([sample.x, sample.z]))
    network, (slope, *others) = fit.network, fit.coefficients.tolist()
    # A unit that faces left is one that faces right, less a straight line.
    left = network.a * (network.w[:, 0] < 0)
    order = np.argsort(network.kinks)
    return BrokenLine(
        tuple(network.kinks[order].tolist()),
        tuple(np.cumsum([slope - left.sum(), *network.a[order]]).tolist()),
        float(network.beta + left @ network.kinks),
        dict(zip(sample.z_names, others, strict=True)),
        fit.rss,
    )


def is_perfect(sample: Sample, line: BrokenLine) -> bool:
    """Whether rounding explains all that the line leaves."""
    coefficients = [1, max(np.abs(line.slopes)), *np.abs(list(line.coefficients.values()))]
    sizes = np.abs(np.column_stack([sample.y, sample.x, sample.z])).max(axis=0)
    rounding = 2 * np.finfo(float).eps * (sizes @ coefficients) + 1e-12 * sample.centred.std()
    # The search subtracts sums of squares, and cannot resolve less than this.
    unresolved = 1e-13 * np.sum(residuals(sample.centred, sample.line) ** 2)
    return bool(line.rss <= max(len(sample.x) * rounding**2, unresolved))
