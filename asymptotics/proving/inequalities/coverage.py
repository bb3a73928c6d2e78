"""Find where the search was blind: where the sides were too close or too large to compare."""

import itertools
from collections.abc import Iterator

import sympy

from asymptotics.formulas.ranges import Range
from asymptotics.proving.inequalities.results import where
from asymptotics.proving.inequalities.statement import Point, Reading, Statement

ORDINARY = 10**4


def partition(statement: Statement, readings: list[Reading]) -> tuple[list[Reading], list[Point]]:
    """The readings, with ties settled exactly where they can be, and the blind points apart.

    An unresolved point is not blind if a point right beside it is resolved: the sides just meet
    there. It is kept, and is still no evidence.
    """
    kept, blind = [], []
    for reading in {tuple(r.point.values()): r for r in readings}.values():
        if reading.truth == "tied":
            reading = statement.settled(reading)
        if reading.truth != "true" and reading.truth != "false":
            nearby = map(statement.at, _beside(statement, reading.point))
            resolved = next((r for r in nearby if r.truth in ("true", "false")), None)
            if resolved is None:
                blind.append(reading.point)
                continue
            kept.append(resolved)
        kept.append(reading)
    return kept, blind


def ordinary(statement: Statement, point: Point) -> bool:
    """Neither huge, nor a hair's breadth from 0 or from an end."""
    return _extremity(statement, point) < ORDINARY


def unexamined(statement: Statement, kept: list[Reading], blind: list[Point]) -> str:
    """With one variable, the stretches between resolved points that hold the blind ones."""
    lead = "The sides are too close or too large to compare"
    if len(statement.ranges) != 1:
        mildest = where(min(blind, key=lambda point: _extremity(statement, point)), rough=True)
        return (
            f"{lead} around {len(blind):,} of the {len(kept) + len(blind):,} points tried, the "
            f"least extreme being {mildest}: those parts of the range were not examined."
        )
    ((name, span),) = statement.ranges.items()
    seen = sorted(reading.point[name] for reading in kept if reading.truth == "true")
    stretches = []
    for low, high in itertools.pairwise([span.low, *seen, span.high]):
        if any(low <= point[name] <= high and point[name] not in seen for point in blind):
            stretches.append(f"from {_brief(low, span)} to {_brief(high, span)}")
    listed = " or ".join(stretches[:4]) + " or elsewhere" * (len(stretches) > 4)
    return f"{lead} for {name} {listed}, so that part of the range was not examined."


def _brief(value: sympy.Expr, span: Range) -> str:
    if value.is_infinite:
        return "∞" if value > 0 else "-∞"
    for end in (span.low, span.high):
        if end.is_finite and end != 0 and 0 < abs(offset := float(value - end)) < 1e-4:
            return f"{end} {'-+'[offset > 0]} {abs(offset):.3g}"
    return f"{float(value):.6g}"


def _clearance(value: sympy.Expr, span: Range) -> sympy.Expr:
    """The distance to 0 or to an end, whichever is nearest."""
    return min(abs(value - mark) for mark in (sympy.S.Zero, span.low, span.high) if mark.is_finite)


def _extremity(statement: Statement, point: Point) -> float:
    sizes = [
        max(abs(x), 1 / (_clearance(x, statement.ranges[name]) or 1)) for name, x in point.items()
    ]
    return float(max(sizes, default=0))


def _beside(statement: Statement, point: Point) -> Iterator[Point]:
    """Two points close by. Each real coordinate moves by a different share, to break ties."""
    for direction in (1, -1):
        moved = dict(point)
        for k, (name, span) in enumerate(statement.ranges.items()):
            if not span.integer:
                room = _clearance(point[name], span) or min(span.high - span.low, sympy.S.One)
                step = direction * room / (1009 + 37 * k)
                moved[name] += step if point[name] + step in span else -step
        if moved != point:
            yield moved
