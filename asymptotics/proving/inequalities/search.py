"""Look for the points where an inequality is false or tightest.

Floating point only suggests points. Each is then read in interval arithmetic.
"""

import itertools
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
import sympy

from asymptotics.arrays import Array
from asymptotics.formulas.ranges import Range
from asymptotics.formulas.terms import Term
from asymptotics.proving.inequalities.statement import Inequality, Point, Statement

SIMPLE = (0, 1, -1, 2, "1/2", -2, "-1/2", 3, -3, 4, 5, "3/2", "1/3", 6, 7, 8)
DECADES = (1, 2, 3, 4, 6, 9, 12, 20, 50, 100, 300)
SPECIAL_POINTS, CLOUD, PARENTS, GENERATIONS, OFFSPRING = 400, 60_000, 40, 60, 60
ALL_INTEGERS, ILL_CONDITIONED = 2_000_000, 60
MAX_PARTS, PART_STARTS = 6, 2000  # inner parts that are optimised, and from how many points
# These flatten or blow up their argument, so a failure may hide at one of its extremes.
HIDING = ("exp", "/", "^", "log", "sqrt", "min", "max", "tanh", "erf", "erfc", "Phi", "atan")
CLEAR = 1e-9  # a point meets a condition by more than round-off


def special_values(span: Range) -> list[sympy.Expr]:
    """Ends, simple numbers, and steps of every scale from the ends and from 0; simplest first."""
    ends = [end for end in (span.low, span.high) if end.is_finite]
    steps = [sympy.Integer(10) ** (sign * k) for k in DECADES for sign in (-1, 1)]
    near = [end + sign * step for step in (1, 2, *steps) for end in (*ends, 0) for sign in (1, -1)]
    middle = [sum(ends) / 2] if len(ends) == 2 else []
    simple = [*map(sympy.Rational, SIMPLE)]
    values = [*ends[:1], *simple[:3], *ends, *simple, *middle, *near]
    return [value for value in dict.fromkeys(map(sympy.S, values)) if value in span]


def special_points(statement: Statement, rng: np.random.Generator) -> Iterator[Point]:
    """A full grid of the simplest values, ties, then one far coordinate, then any mixture."""
    marks = {name: special_values(span) for name, span in statement.ranges.items()}
    side = max(int(SPECIAL_POINTS ** (1 / max(len(marks), 1)) / (1 + (len(marks) > 1) / 4)), 1)
    grid = itertools.product(*(range(min(side, len(values))) for values in marks.values()))
    for picks in sorted(grid, key=sum):
        yield {name: marks[name][k] for name, k in zip(marks, picks, strict=True)}
    if len(marks) > 1:
        yield from (dict.fromkeys(marks, value) for value in next(iter(marks.values())))
        for _ in range(SPECIAL_POINTS // 2):
            reach = rng.choice([6, 100], len(marks))
            yield {
                name: values[rng.integers(min(k, len(values)))]
                for (name, values), k in zip(marks.items(), reach, strict=True)
            }


class Cloud:
    """The statement in floating point, on arrays of shape (variables, points)."""

    def __init__(self, statement: Statement, rng: np.random.Generator) -> None:
        self.statement, self.rng, self.spans = statement, rng, list(statement.ranges.values())
        self.low, self.high = np.array([span.ends for span in self.spans]).T[..., None]
        self.integer = np.array([[span.integer] for span in self.spans])
        self.exhaustive = np.prod([span.count for span in self.spans]) <= ALL_INTEGERS
        self.points = self._start()

    def sides(self, points: Array, inequality: Inequality) -> tuple[Array, Array]:
        values = dict(zip(self.statement.ranges, points, strict=True))
        blank = np.zeros(points.shape[1:])
        return inequality.small.evaluate(values) + blank, inequality.large.evaluate(values) + blank

    def allowed(self, points: Array) -> Any:
        met = [np.less_equal(*self.sides(points, each)) for each in self.statement.given]
        return np.all([np.isfinite(points).all(axis=0), *met], axis=0)

    def slack(self, points: Array, relative: bool) -> Array:
        small, large = self.sides(points, self.statement.inequality)
        slack = (large - small) / (np.abs(large) + np.abs(small) if relative else 1)
        return np.where(np.isfinite(slack) & self.allowed(points), slack, np.inf)

    def lowest(self) -> Iterator[Point]:
        """Local minima of the absolute and the relative slack, from starts at every scale."""
        decades = np.abs(np.log10(np.abs(self.points) + 1e-300)).max(axis=0)
        scale = np.digitize(decades, [1, 2, 4, 8, 99])
        for relative in (False, True):
            with np.errstate(all="ignore"):
                slack = self.slack(self.points, relative)
                order = np.argsort(slack, kind="stable")
                bands = [
                    order[scale[order] == band][[0, 3, 30, 300]]
                    for band in range(6)
                    if (scale == band).sum() > 300
                ]
                starts = np.concatenate([order[:8], *bands])[:PARENTS]
                starts = starts[np.isfinite(slack[starts])]
                ends = self._descend(self.points[:, starts], partial(self.slack, relative=relative))
            yield from self.exact(np.hstack([self.points[:, starts], ends]))

    def inside(self) -> float:
        """How many points meet every condition clearly; infinity if they are all there are."""
        if self.exhaustive or not self.statement.given:
            return np.inf
        with np.errstate(all="ignore"):
            sides = [self.sides(self.points, each) for each in self.statement.given]
            met = np.all([b - a > CLEAR * (1e-3 + abs(a) + abs(b)) for a, b in sides], axis=0)
        return np.unique(self.points[:, met], axis=1).shape[1]

    def extremes(self) -> Iterator[Point]:
        """Where an inner part is greatest or least: the top of a narrow peak, or a hole."""
        nodes = [node for node in self.statement.inequality.nodes() if node.head in HIDING]
        parts = [x for node in nodes for x in node.parts[node.head == "/" :] if x.parts]
        for part in list(dict.fromkeys(x for x in parts if x.variables))[:MAX_PARTS]:
            for size in (np.positive, np.negative):
                yield from self.least(part, size)

    def least(self, term: Term, size: Callable[[Array], Array]) -> Iterator[Point]:
        """Some local minima of size(term), away from the extremes of scale."""

        def objective(points: Array) -> Array:
            values = size(term.evaluate(dict(zip(self.statement.ranges, points, strict=True))))
            usable = self.allowed(points) & ~np.isnan(values) & (np.abs(points) < 1e12).all(axis=0)
            return np.where(usable, values, np.inf)

        points = self.points[:, :: self.points.shape[1] // PART_STARTS + 1]
        with np.errstate(all="ignore"):
            order = np.argsort(objective(points), kind="stable")
            starts = order[[0, len(order) // 50, len(order) // 10]]
            ends = self._descend(points[:, starts], objective)
        yield from self.exact(ends)

    def undefined(self) -> Iterator[Point]:
        """Some points of moderate size where a side is NaN."""
        points = self.points[:, (np.abs(np.log10(np.abs(self.points) + 1e-9)) < 3).all(axis=0)]
        with np.errstate(all="ignore"):
            bad = np.isnan(self.sides(points, self.statement.inequality)).any(axis=0)
            bad &= self.allowed(points)
        yield from self.exact(points[:, bad][:, :12], digits=3)

    def ill_conditioned(self) -> Iterator[Point]:
        """Some points of moderate size where floating point overflows or loses a side's digits."""
        points = self.points[:, (np.abs(self.points) < 1e7).all(axis=0)]
        with np.errstate(all="ignore"):
            small, large = np.abs(self.sides(points, self.statement.inequality))
            lost = ~(np.abs(large - small) > 1e-12 * (large + small)) | (small * large == 0)
            lost &= self.allowed(points) & (np.abs(points).max(axis=0) > 1)
        points = points[:, lost]
        yield from self.exact(points[:, :: points.shape[1] // ILL_CONDITIONED + 1], digits=4)

    def exact(self, points: Array, digits: int = 17) -> Iterator[Point]:
        for column in points.T.tolist():
            values = [
                sympy.Integer(int(x)) if span.integer else _clipped(decimal(x, digits), span)
                for x, span in zip(column, self.spans, strict=True)
            ]
            yield dict(zip(self.statement.ranges, values, strict=True))

    def _start(self) -> Array:
        if self.exhaustive:
            axes = [np.arange(low, high + 0.5) for low, high in (span.ends for span in self.spans)]
            return np.array(np.meshgrid(*axes, indexing="ij")).reshape(len(axes), -1)
        points = np.array([self._scatter(span) for span in self.spans])
        tied = self.rng.random(points.shape) < 0.3 * (np.arange(CLOUD) % 2)
        partners = self.rng.permuted(points, axis=0)
        partners *= self.rng.choice([1, 1, 1, -1, 1.01], points.shape)
        return self._clamped(np.where(tied, partners, points))

    def _scatter(self, span: Range) -> Array:
        rng, (low, high) = self.rng, span.ends
        anchors = [end for end in (low, high, 0.0) if np.isfinite(end) and low <= end <= high]
        decades = rng.normal(size=CLOUD) * rng.choice([0.5, 1, 2, 6, 40], CLOUD)
        steps = 10 ** decades.clip(-300, 300)
        starts, signs = rng.choice(anchors, CLOUD), rng.choice([-1, 1], CLOUD)
        spread = starts + steps * np.where(starts == low, 1, np.where(starts == high, -1, signs))
        even = rng.uniform(max(low, min(high, 0) - 20), min(high, max(low, 0) + 20), CLOUD)
        whole = rng.uniform(low, high, CLOUD) if np.isfinite(high - low) else even
        marks = rng.choice(np.array(special_values(span)[:12], dtype=float), CLOUD)
        spread = np.where((spread < low) | (spread > high), whole, spread)
        kinds = rng.choice(4, CLOUD, p=[0.4, 0.2, 0.25, 0.15])
        return np.choose(kinds, [spread, even, whole, marks])

    def _clamped(self, points: Array) -> Array:
        return np.where(self.integer, np.round(points), points).clip(self.low, self.high)

    def _descend(self, points: Array, objective: Callable[[Array], Array]) -> Array:
        """An evolution strategy whose steps have every scale, and which keeps its momentum."""
        count, earlier, rng, slack = points.shape[1], points, self.rng, objective(points)
        shape = (len(points), count, OFFSPRING)
        for generation in range(GENERATIONS if count else 0):
            size = 10 ** rng.uniform(-2 - generation / 5, 0, shape[1:])
            unit = np.where(rng.random(shape) < 0.7, np.abs(points)[..., None], 1)
            steps = size * unit * rng.normal(size=shape) * (rng.random(shape) < 0.7)
            unit_steps = self.integer[..., None] * rng.integers(-1, 2, shape)
            steps += unit_steps * (rng.random(shape) < 0.3)
            steps[..., :8] = (points - earlier)[..., None] * 2.0 ** np.arange(-3, 5)
            offspring = self._clamped((points[..., None] + steps).reshape(len(points), -1))
            values = objective(offspring).reshape(count, OFFSPRING)
            better, best = values.min(axis=1) < slack, values.argmin(axis=1)
            earlier = points if generation % 4 == 0 else earlier
            points = np.where(better, offspring.reshape(shape)[:, np.arange(count), best], points)
            slack = np.minimum(slack, values.min(axis=1))
        return points


def decimal(value: float, digits: int) -> sympy.Rational:
    return sympy.Rational(Fraction(f"{value:.{digits}g}"))


def _clipped(value: sympy.Expr, span: Range) -> sympy.Expr:
    return span.low if value < span.low else span.high if value > span.high else value
