"""Decide one statement: try to break it, then to prove it."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from asymptotics.inference.evidence import Verdict
from asymptotics.inference.inequalities import algebra, refinement, search
from asymptotics.inference.inequalities.results import InequalityCheck, where
from asymptotics.inference.inequalities.statement import Point, Reading, Statement
from asymptotics.inference.inequalities.subdivision import by_subdivision


def decide(statement: Statement, rng: np.random.Generator) -> InequalityCheck:
    finite = statement.finite
    readings: list[Reading] = []
    for reading in _every_point(statement) if finite else _searched(statement, rng, readings):
        if reading.truth == "false":
            witness = reading if finite else refinement.simplified(statement, reading)
            summary = f"It fails at {where(witness.point)}, by exact or interval arithmetic."
            return InequalityCheck(statement, Verdict.REFUTED, summary, witness)
        readings.append(reading)
    tightest = _tightest(readings)
    result = InequalityCheck(
        statement, Verdict.INCONCLUSIVE, "", tightest, _best_constant(readings)
    )
    verdict, summary = _judge(statement, readings, finite)
    return replace(result, verdict=verdict, summary=summary)


def _judge(statement: Statement, readings: list[Reading], finite: bool) -> tuple[Verdict, str]:
    truths = [reading.truth for reading in readings if reading.truth != "outside"]
    undefined = [reading.point for reading in readings if reading.truth == "undefined"]
    if undefined:
        return Verdict.INCONCLUSIVE, (
            f"A side is undefined at {where(undefined[0], rough=True)}, and no counterexample was "
            "found elsewhere: narrow the range, or open its end."
        )
    if not truths:
        return Verdict.INCONCLUSIVE, "No point was found that meets the conditions."
    if finite and set(truths) == {"true"}:
        return Verdict.PROVED, f"It holds at each of its {len(truths):,} point(s)."
    tied = all(reading.slack == 0 for reading in readings if reading.holds)
    method = algebra.by_algebra(statement, tied)
    if method := method or by_subdivision(statement, _contact(statement, readings)):
        return Verdict.PROVED, f"It holds throughout: {method}."
    if truths.count("true") + truths.count("tied") < len(truths) / 4:
        return (
            Verdict.INCONCLUSIVE,
            "At most points the sides are too close or too large to compare.",
        )
    touching = [r for r in readings if r.small is not None and _touches(statement, r)]
    if statement.inequality.strict and touching:
        at = where(touching[0].point, rough=True)
        return Verdict.INCONCLUSIVE, f"The sides seem to meet near {at}, but not at an exact point."
    return Verdict.SUPPORTED, (
        "No proof was found, and no counterexample: not at the ends, at ties, at scales from "
        "1e-300 to 1e300, nor by global search."
    )


def _contact(statement: Statement, readings: list[Reading]) -> Point:
    """An exact point near the tightest: if it can, one where the sides meet."""
    inner = [r for r in readings if r.holds and _interior(statement, r.point)]
    tightest = min(inner, key=lambda r: r.slack, default=None)
    points = list(refinement.recognised(tightest.point)) if tightest else []
    return min(points, key=lambda point: statement.at(point).slack != 0, default={})


def _every_point(statement: Statement) -> Iterator[Reading]:
    axes = [[s.low + k for k in range(int(s.count))] for s in statement.ranges.values()]
    for values in sorted(itertools.product(*axes), key=lambda point: sum(map(abs, point))):
        yield statement.at(dict(zip(statement.ranges, values, strict=True)))


def _searched(
    statement: Statement, rng: np.random.Generator, so_far: list[Reading]
) -> Iterator[Reading]:
    def read(points: Iterator[Point]) -> Iterator[Reading]:
        return map(statement.at, points)

    yield from read(search.landmark_points(statement, rng))
    cloud = search.Cloud(statement, rng)
    yield from read(itertools.chain(cloud.lowest(), cloud.undefined(), algebra.suspects(statement)))
    yield from read(algebra.poles(statement))
    inner = [r for r in so_far if r.holds and _interior(statement, r.point)]
    starts = [
        min(inner, key=key) for key in (lambda r: r.slack, lambda r: r.large - r.small) if inner
    ]
    for start in starts:
        yield (end := refinement.polished(statement, start))
        yield from read(refinement.recognised(end.point))


def _interior(statement: Statement, point: Point) -> bool:
    """Of moderate size, and clear of every open end."""
    ends = [
        abs(float(point[name]) - end)
        for name, span in statement.ranges.items()
        for end, is_open in zip(span.ends, (span.open_low, span.open_high), strict=True)
        if is_open
    ]
    return all(end > 1e-2 for end in ends) and all(abs(float(x)) < 1e4 for x in point.values())


def _touches(statement: Statement, reading: Reading) -> bool:
    close = min(reading.slack, reading.large - reading.small) < 1e-25
    return (
        close
        and _interior(statement, reading.point)
        and all(abs(x) < 9 for x in reading.point.values())
    )


def _tightest(readings: list[Reading]) -> Reading | None:
    """By the relative slack, or by the gap where one side is zero; of equals, the simplest."""
    known = [r for r in readings if r.holds]
    if all(r.slack in (0, 1) for r in known):
        return min(known, key=lambda r: r.large - r.small, default=None)
    return min(known, key=lambda r: round(float(r.slack), 12))


def _best_constant(readings: list[Reading]) -> float | None:
    known = [r for r in readings if r.holds and (r.small or r.large)]
    if not known or any(r.large <= 0 for r in known) or all(r.small <= 0 for r in known):
        return None
    return float(max(r.small / r.large for r in known))
