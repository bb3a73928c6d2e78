"""The least-squares broken line: y ≈ a + b·x + Σⱼ cⱼ·(x − kinkⱼ)₊ + z·γ."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.fitting.relu.exact import best_units
from asymptotics.fitting.relu.spans import residuals
from asymptotics.fitting.relu.sums import RunningSums
from asymptotics.inference.kinks.axis import Axis, Place
from asymptotics.inference.kinks.bends import hinge
from asymptotics.inference.kinks.sample import Sample
from asymptotics.networks.relu import Kinks, hinges, shown
from asymptotics.reporting.document import Block, Described, Table, literal

MAX_DISTINCT = 10_000  # values of x, for two kinks


@dataclass(frozen=True, eq=False)
class BrokenLine(Described):
    """`kinks` increase, and `slopes` run from left to right. `intercept` is the first piece's.

    If x holds dates so do the `kinks`. `knots` are then in days from the first date, and slopes
    are per day.
    """

    knots: tuple[float, ...]
    slopes: tuple[float, ...]
    intercept: float
    coefficients: dict[str, float]  # of the covariates
    rss: float  # weighted, if there are weights
    axis: Axis = field(repr=False)

    @property
    def kinks(self) -> tuple[Place, ...]:
        return tuple(map(self.axis.place, self.knots))

    @property
    def kink(self) -> Place:
        """The first kink."""
        return self.kinks[0]

    def __call__(self, x: ArrayLike) -> Array:
        """The line at x, with every covariate at 0."""
        at = np.asarray(self.axis.numbers(x), dtype=float)
        return self.intercept + self.slopes[0] * at + hinges(at, self.knots) @ np.diff(self.slopes)

    @property
    def slope_names(self) -> list[str]:
        places = {1: ["before", "after"], 2: ["before", "between", "after"]}
        unit = ", per day" * self.axis.dated
        return [f"slope {place}{unit}" for place in places.get(len(self.knots), ["throughout"])]

    def other_rows(self) -> list[tuple[str, str]]:
        """The name and value of everything but the kinks and the slopes."""
        origin = f", on {self.axis.text(0)}" if self.axis.dated else ""
        return [
            (f"intercept of the first piece{origin}", shown(self.intercept)),
            *((f"coefficient of {literal(z)}", shown(c)) for z, c in self.coefficients.items()),
            ("residual sum of squares", shown(self.rss)),
        ]

    def describe(self) -> list[Block]:
        kinks = [("kink", self.axis.text(t) if self.axis.dated else shown(t)) for t in self.knots]
        slopes = zip(self.slope_names, map(shown, self.slopes), strict=True)
        return [Table(["", "estimate"], [*kinks, *slopes, *self.other_rows()])]

    def to_dict(self) -> dict[str, Any]:
        return {
            "kinks": [self.axis.plain(knot) for knot in self.knots],
            "slopes": self.slopes,
            "intercept": self.intercept,
            "coefficients": self.coefficients,
            "rss": self.rss,
        }


def fit_kink(
    x: ArrayLike,
    y: ArrayLike,
    covariates: ArrayLike | None = None,
    *,
    kinks: int = 1,
    weights: ArrayLike | None = None,
) -> BrokenLine:
    """The global least-squares fit alone, for x and y of shape (n,) and covariates (n, p).

    x holds numbers or dates. `weights` are inverse variances, up to a common factor.
    """
    return best_line(Sample.of(x, y, covariates, kinks, weights=weights), kinks)


def best_line(sample: Sample, kinks: int) -> BrokenLine:
    if kinks == 2 and len(sample.distinct) > MAX_DISTINCT:
        raise InputError(
            f"two kinks take at most {MAX_DISTINCT:,} distinct values of {sample.x_name}, "
            f"not {len(sample.distinct):,}: round it"
        )
    x, knots = sample.x, np.sort(best_knots(sample, sample.line, [Kinks()] * kinks))
    columns = np.column_stack([x, *(hinge(x, knot) for knot in knots), sample.z])
    means = sample.mean(columns)
    design = sample.roots[:, None] * (columns - means)
    scales = np.where(np.ptp(columns, axis=0), np.linalg.norm(design, axis=0), np.inf)
    c = np.linalg.lstsq(design / scales, sample.centred)[0] / scales
    # A hinge that faces left is one that faces right, less a straight line.
    bends = c[1 : 1 + kinks]
    left = bends * (knots < x.mean())
    return BrokenLine(
        tuple(knots.tolist()),
        tuple(np.cumsum([c[0] - left.sum(), *bends]).tolist()),
        float(sample.mean(sample.y) - means @ c + left @ knots),
        dict(zip(sample.z_names, c[1 + kinks :].tolist(), strict=True)),
        float(np.sum((sample.centred - design @ c) ** 2)),
        sample.axis,
    )


def best_knots(sample: Sample, basis: Array, units: Sequence[Kinks]) -> list[float]:
    """The exact fitter's search, beside a weighted `basis` that spans x."""
    if not units:
        return []
    e = residuals(sample.centred, basis)
    return best_units(RunningSums(sample.x, basis, e[None], units, sample.roots), units)[0]


def is_perfect(sample: Sample, line: BrokenLine) -> bool:
    """Whether rounding explains all that the line leaves."""
    coefficients = [1, max(np.abs(line.slopes)), *np.abs(list(line.coefficients.values()))]
    sizes = np.abs(np.column_stack([sample.y, sample.x, sample.z])).max(axis=0)
    rounding = 2 * np.finfo(float).eps * (sizes @ coefficients) * sample.roots.max()
    rounding += 1e-12 * sample.centred.std()
    # The search subtracts sums of squares, and cannot resolve less than this.
    unresolved = 1e-13 * np.sum(residuals(sample.centred, sample.line) ** 2)
    return bool(line.rss <= max(len(sample.x) * rounding**2, unresolved))
