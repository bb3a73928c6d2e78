"""The least-squares broken line: y ≈ a + b·x + Σⱼ cⱼ·(x − kinkⱼ)₊ + z·γ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.fitting.relu.exact import best_units
from asymptotics.fitting.relu.spans import residuals
from asymptotics.fitting.relu.sums import RunningSums
from asymptotics.inference.kinks.axis import Place
from asymptotics.inference.kinks.bends import hinge
from asymptotics.inference.kinks.sample import Sample, counted
from asymptotics.networks.relu import Kinks, hinges, shown
from asymptotics.reporting.document import Block, Figure, Table, Text, literal
from asymptotics.reporting.plots import Cloud, Line, Plot, Points
from asymptotics.verdicts.evidence import Result

MAX_DISTINCT = 10_000  # values of x, for two kinks
MAX_POINTS = 3000  # in a plot


@dataclass(frozen=True, eq=False, repr=False)
class BrokenLine(Result):
    """`kinks` increase, and `slopes` run from left to right. `intercept` is the first piece's.

    If x holds dates so do the `kinks`. `knots` are then in days from the first date, and slopes
    are per day.
    """

    heading = "The least-squares broken line"

    knots: tuple[float, ...]
    slopes: tuple[float, ...]
    intercept: float
    coefficients: dict[str, float]  # of the covariates
    rss: float  # weighted, if there are weights
    sample: Sample

    @property
    def kinks(self) -> tuple[Place, ...]:
        return tuple(map(self.sample.axis.place, self.knots))

    @property
    def kink(self) -> Place:
        """The first kink."""
        return self.kinks[0]

    def __call__(self, x: ArrayLike) -> Array:
        """The line at x, with every covariate at 0."""
        at = np.asarray(self.sample.axis.numbers(x), dtype=float)
        return self.intercept + self.slopes[0] * at + hinges(at, self.knots) @ np.diff(self.slopes)

    @cached_property
    def is_perfect(self) -> bool:
        """Whether rounding explains all that the line leaves."""
        sample = self.sample
        coefficients = [1, max(np.abs(self.slopes)), *np.abs(list(self.coefficients.values()))]
        sizes = np.abs(np.column_stack([sample.y, sample.x, sample.z])).max(axis=0)
        rounding = 2 * np.finfo(float).eps * (sizes @ coefficients) * sample.roots.max()
        rounding += 1e-12 * sample.centred.std()
        # The search subtracts sums of squares, and cannot resolve less than this.
        unresolved = 1e-13 * np.sum(residuals(sample.centred, sample.line) ** 2)
        return bool(self.rss <= max(len(sample.x) * rounding**2, unresolved))

    @property
    def slope_names(self) -> list[str]:
        places = {1: ["before", "after"], 2: ["before", "between", "after"]}
        unit = ", per day" * self.sample.axis.dated
        return [f"slope {place}{unit}" for place in places.get(len(self.knots), ["throughout"])]

    def other_rows(self) -> list[tuple[str, str]]:
        """The name and value of everything but the kinks and the slopes."""
        origin = f", on {self.sample.axis.text(0)}" if self.sample.axis.dated else ""
        return [
            (f"intercept of the first piece{origin}", shown(self.intercept)),
            *((f"coefficient of {literal(z)}", shown(c)) for z, c in self.coefficients.items()),
            ("residual sum of squares", shown(self.rss)),
        ]

    @property
    def summary(self) -> str:
        at = f", at {self.sample.x_name} = {' and '.join(self._places())}" * bool(self.knots)
        return f"The least-squares line has {counted(len(self.knots))}{at}, and was not tested."

    def _places(self) -> list[str]:
        return [*map(self.sample.axis.text if self.sample.axis.dated else shown, self.knots)]

    def table(self) -> Table:
        kinks = [("kink", place) for place in self._places()]
        slopes = zip(self.slope_names, map(shown, self.slopes), strict=True)
        return Table(["", "estimate"], [*kinks, *slopes, *self.other_rows()])

    def corners(self) -> tuple[Array, Array]:
        """Its ends and kinks, and their heights with the covariates at their means."""
        at = np.array([self.sample.x[0], *self.knots, self.sample.x[-1]])
        return at, self(at) + self.sample.z.mean(axis=0) @ list(self.coefficients.values())

    def picture(self, *others: Line) -> Plot:
        """The line over the data, with every covariate moved to its mean."""
        sample, x = self.sample, self.sample.x
        y = sample.y - (sample.z - sample.z.mean(axis=0)) @ list(self.coefficients.values())
        step, dots = -(-len(y) // MAX_POINTS), Points if len(y) <= 300 else Cloud
        data = dots(x[::step], y[::step], f"one row in {step}" * (step > 1), None)
        layers = [data, *others, Line(*self.corners(), counted(len(self.knots)), 0)]
        label = literal(sample.y_name) + ", covariates at their means" * bool(sample.z_names)
        return Plot(layers, literal(sample.x_name), label, x_ticks=sample.axis.ticks(x[0], x[-1]))

    def describe(self) -> list[Block]:
        return [Text(literal(self.summary)), self.table(), Figure([self.picture()])]

    def facts(self) -> dict[str, Any]:
        return {
            "kinks": [self.sample.axis.plain(knot) for knot in self.knots],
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
    """Minimise Σᵢ wᵢ·(yᵢ − a − b·xᵢ − Σⱼ cⱼ·(xᵢ − kinkⱼ)₊ − zᵢ·γ)² exactly, over the kinks too.

    Parameters
    ----------
    x, y, covariates
        Of shapes (n,), (n,) and (n, p). If x holds dates, so do the kinks, and slopes are per day.
    kinks
        1 or 2.
    weights
        Inverse variances w, such as 1/sd², up to a common factor. They are not counts of rows.

    Examples
    --------
    >>> round(asy.fit_kink([0, 1, 2, 3, 4], [0, 0, 1, 3, 5]).kink, 6)
    1.5
    """
    sample = Sample.of(x, y, covariates, kinks, weights=weights)
    return best_line(sample, sample.kinks)


def best_line(sample: Sample, kinks: int) -> BrokenLine:
    if kinks == 2 and len(sample.distinct) > MAX_DISTINCT:
        raise InputError(
            f"two kinks take at most {MAX_DISTINCT:,} distinct values of {sample.x_name}, "
            f"not {len(sample.distinct):,}: round it"
        )
    knots = np.sort(best_knots(sample, sample.line, [Kinks()] * kinks) if kinks else [])
    constant, c, rss = sample.regress(hinge(sample.x, knots))
    # A hinge that faces left is one that faces right, less a straight line.
    bends = c[1 : 1 + kinks]
    left = bends * (knots < sample.x.mean())
    return BrokenLine(
        tuple(knots.tolist()),
        tuple(np.cumsum([c[0] - left.sum(), *bends]).tolist()),
        float(constant + left @ knots),
        dict(zip(sample.z_names, c[1 + kinks :].tolist(), strict=True)),
        rss,
        sample,
    )


def best_knots(sample: Sample, basis: Array, units: Sequence[Kinks]) -> list[float]:
    """The exact fitter's search, beside a weighted `basis` that spans x."""
    e = residuals(sample.centred, basis)
    return best_units(RunningSums(sample.x, basis, e[None], units, sample.roots), units)[0]
