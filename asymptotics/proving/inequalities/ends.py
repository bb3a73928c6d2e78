"""Examine a statement as variables run to the ends of their ranges, far beyond floating point.

A path gives each variable as a formula in t. It is read at t = 10ᵏ, out to k = 10¹⁰⁰⁰, and
sympy's limit along it can then only withhold support.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import sympy

from asymptotics.proving.arithmetic import limits
from asymptotics.proving.arithmetic.anchors import AnchoredEnclosures
from asymptotics.proving.inequalities import algebra, bisection
from asymptotics.proving.inequalities.statement import (
    Inequality,
    Point,
    Reading,
    Statement,
    compared,
)

T = sympy.Symbol("t", positive=True)
FEW = (30, 300, limits.WRITTEN_OUT, 10**6, 10**30, 10**1000)  # values of k
MANY = tuple(sorted({*FEW, 400, 500, 650, 800, 1000, 2000, 5000, 10**4, 10**5, 10**10, 10**100}))
READABLE = (
    *range(1, limits.WRITTEN_OUT + 1),
    *(k for j in range(3, 1001) for d in (1, 2, 5) if (k := d * 10**j) > limits.WRITTEN_OUT),
)
FINE_DIGITS = 6000  # resolves x⁴ beside 1 at the last k that is written out
PAIRS, POWERS = 8, ((1, 1), (1, 2), (2, 1), (1, 3), (3, 1))  # two variables as powers of t
JOINT_PATHS = 24  # on which several variables move, each at a speed of its own
CLEAR_TO = 10**6  # further out, 700 digits may not fix even the leading ones of a power of t
NEAR = 1e-300  # how close to an end floating point gets
SLOW = ("log", "log2", "log10", "asinh", "atanh")  # nested, they change sign past any reading


class End(NamedTuple):
    """Approached from above if `side` is 1, and from below if it is −1."""

    name: str
    value: sympy.Expr
    side: int

    def __str__(self) -> str:
        return f"{self.name} → {self.value}".replace("oo", "∞")


@dataclass
class Path:
    """`truths` has what was read at each k that met the conditions."""

    values: Point
    ends: list[End]
    truths: dict[int, str] = field(default_factory=dict)

    @property
    def examined(self) -> bool:
        """It holds far out, and only cancellation hides it there: no oscillation, and no hole."""
        far = [truth for k, truth in self.truths.items() if FEW[0] < k <= CLEAR_TO]
        return "true" in far and "unknown" not in far

    def at(self, k: int) -> Point:
        return {name: x.xreplace({T: limits.power_of_ten(k)}) for name, x in self.values.items()}


def paths(statement: Statement, starts: Sequence[Point], rng: np.random.Generator) -> list[Path]:
    """From each start, one variable to each end that is still in doubt; then several at once."""
    doubts = [end for end in _ends(statement) if not _settled(statement, end)]
    found = [_path(start, {end: T}) for start in starts for end in doubts]
    odd = [end for end in doubts if statement.ranges[end.name].integer]
    found += [_path(starts[0], {end: T + 1}) for end in odd]
    if len(statement.ranges) > 1 and doubts:
        by_name = [list(ends) for _, ends in itertools.groupby(doubts, lambda end: end.name)]
        for start in starts:
            found += [_scaled(start, doubts, factor) for factor in (T, 1 / T)]
        pairs = [(a, b) for a, b in itertools.combinations(doubts, 2) if a.name != b.name]
        for (a, b), (p, q) in itertools.product(pairs[:PAIRS], POWERS):
            found.append(_path(starts[0], {a: T**p, b: T**q}))
        for start, _ in zip(itertools.cycle(starts), range(JOINT_PATHS * (len(by_name) > 2))):
            moving = [ends[rng.integers(len(ends))] for ends in by_name if rng.random() < 0.8]
            speeds = [T, 2 * T, T**2][: rng.integers(1, 4)]
            found.append(_path(start, {end: speeds[rng.integers(len(speeds))] for end in moving}))
    return list({tuple(path.values.values()): path for path in found if path.ends}.values())


def failure(statement: Statement, along: Sequence[Path]) -> Reading | None:
    """Read along the paths, up to the first point that is false."""
    for path in along:
        for k in MANY if len(statement.ranges) == 1 else FEW:
            reading = _read(statement, path, k)
            if reading.truth == "false":
                return _earliest(statement, path, k, reading)
            path.truths |= {} if reading.truth == "outside" else {k: reading.truth}
    return None


def doubt(statement: Statement, along: Sequence[Path]) -> str:
    """Why the ends allow no support, or nothing if they do."""
    slow = any(node.head in SLOW for node in statement.inequality.nodes())
    for end in _ends(statement):
        if _settled(statement, end) or _regular(statement, end):
            continue
        reaching = [path for path in along if end in path.ends and path.truths]
        examined = any(path.examined for path in reaching)
        for path in reaching[:1]:
            if slow or path.truths.get(FEW[-1]) != "true":
                sign = _eventual_sign(statement, path)
                if sign == -1 and max(path.truths) >= limits.WRITTEN_OUT:
                    return f"By sympy's limit it does not hold as {end}, but no witness is found."
                examined = path.examined or sign == 1
        if not examined:
            return f"No proof was found, and the sides could not be compared as {end}."
    return ""


def _ends(statement: Statement) -> Iterator[End]:
    """A real variable has 0 as an end too, from either side, where its range holds it."""
    for name, span in statement.ranges.items():
        ends = [End(name, span.low, 1), End(name, span.high, -1)] * (span.low != span.high)
        if span.low < 0 < span.high:
            ends += [End(name, sympy.S.Zero, side) for side in (1, -1)]
        yield from (end for end in ends if end.value.is_infinite or not span.integer)


def _beside(statement: Statement, end: End) -> bisection.Box:
    box = bisection.whole_box(statement)
    edge = 0.0 if end.value == 0 else box[end.name][end.side < 0]
    step = end.side * (NEAR + abs(edge) / 1e12)
    inner = -end.side / NEAR if end.value.is_infinite else edge + step
    return box | {end.name: (min(edge, inner), max(edge, inner))}


def _settled(statement: Statement, end: End) -> bool:
    return bisection.lower_bound(statement, _beside(statement, end)) is None


def _regular(statement: Statement, end: End) -> bool:
    """A finite end that the range holds, or at which the formula is defined."""
    if end.value.is_infinite:
        return False
    enclosed = bisection.enclosure(statement, statement.inequality, _beside(statement, end))
    return end.value in statement.ranges[end.name] or enclosed is not None


def _path(start: Point, speeds: dict[End, sympy.Expr]) -> Path:
    moved = {end.name: limits.approach(end.value, end.side, t) for end, t in speeds.items()}
    return Path(start | moved, list(speeds))


def _scaled(start: Point, ends: Sequence[End], factor: sympy.Expr) -> Path:
    """The variables keep their ratios, and so meet conditions such as x < y."""
    path = Path(dict(start), [])
    for end in ends:
        x, outwards = start[end.name], factor == T
        towards = x != 0 and bool(x > 0) == ((end.side < 0) == outwards)
        if towards and (end.value.is_infinite if outwards else end.value == 0):
            path.values[end.name] = x * factor
            path.ends.append(end)
    return path


def _read(statement: Statement, path: Path, k: int) -> Reading:
    point = path.at(k)
    written = k <= limits.WRITTEN_OUT
    if not all(x in statement.ranges[name] for name, x in path.at(min(k, 400)).items()):
        return Reading(point, "outside")
    fine = [AnchoredEnclosures(FINE_DIGITS)] * (written and k >= 300 and len(path.ends) == 1)
    for inequality in (*statement.given, statement.inequality):
        readings = (compared(each, inequality, point) for each in (*statement.arithmetic, *fine))
        for reading in readings:
            if reading.truth in ("true", "false"):
                break
        is_condition = inequality is not statement.inequality
        if is_condition and not _meets(statement, inequality, path, reading):
            return Reading(point, "outside")
    return reading


def _meets(statement: Statement, condition: Inequality, path: Path, reading: Reading) -> bool:
    """A path may run along the condition's boundary, where no precision could tell."""
    if reading.truth == "tied" and not condition.strict:
        return algebra.gap(Statement(condition, statement.ranges), path.values) == 0
    return reading.truth == "true"


def _earliest(statement: Statement, path: Path, k: int, witness: Reading) -> Reading:
    """Bisect the readable k below one that fails."""
    low, high = -1, READABLE.index(k)
    while high - low > 1:
        middle = (low + high) // 2
        reading = _read(statement, path, READABLE[middle])
        if reading.truth == "false":
            high, witness = middle, reading
        else:
            low = middle
    return witness


def _eventual_sign(statement: Statement, path: Path) -> int | None:
    """Of the gap, with 1 for a gap of 0. Where it tends to 0, its reciprocal shows the sign."""
    gap = algebra.gap(statement, path.values)
    if gap == 0:
        return 1
    value = limits.symbolic_limit(gap, T, sympy.oo, -1)
    value = limits.symbolic_limit(1 / gap, T, sympy.oo, -1) if value == 0 else value
    return 1 if value.is_extended_positive else -1 if value.is_extended_negative else None
