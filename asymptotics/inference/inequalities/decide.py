"""Decide one statement: try to break it, then to prove it."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from asymptotics.inference.evidence import Verdict
from asymptotics.inference.inequalities import algebra, coverage, refinement, search
from asymptotics.inference.inequalities.results import InequalityCheck, refutation, where
from asymptotics.inference.inequalities.statement import Point, Reading, Statement
from asymptotics.inference.inequalities.subdivision import by_subdivision


@dataclass
class Inquiry:
    """The steps are apart so that all cases of a claim can be searched before any is proved."""

    statement: Statement
    readings: list[Reading] = field(default_factory=list)

    def search(self, rng: np.random.Generator) -> InequalityCheck | None:
        """A result, if the points that were tried decide it."""
        statement, readings, finite = self.statement, self.readings, self.statement.finite
        for reading in _every_point(statement) if finite else _searched(statement, rng, readings):
            if reading.truth == "false":
                witness = reading if finite else refinement.simplified(statement, reading)
                return refutation(statement, witness)
            if reading.truth != "outside":
                readings.append(reading)
        if undefined := [reading.point for reading in readings if reading.truth == "undefined"]:
            return self.result(
                Verdict.INCONCLUSIVE,
                f"A side is undefined at {where(undefined[0], rough=True)}, and no counterexample "
                "was found elsewhere: narrow the range, or open its end.",
            )
        if not readings:
            return self.result(
                Verdict.INCONCLUSIVE, "No point was found that meets the conditions."
            )
        if finite and all(reading.truth == "true" for reading in readings):
            return self.result(
                Verdict.PROVED, f"It holds at each of its {len(readings):,} point(s)."
            )
        return None

    def prove(self) -> InequalityCheck | None:
        statement, readings = self.statement, self.readings
        method = algebra.by_algebra(statement, tied=not any(r.distance for r in readings))
        if method := method or by_subdivision(statement, _contact(statement, readings)):
            return self.result(Verdict.PROVED, f"It holds throughout: {method}.")
        return None

    def weigh(self, hurried: bool) -> InequalityCheck:
        """The verdict with no proof, which if `hurried` is for want of time."""
        statement = self.statement
        self.readings, blind = coverage.sifted(statement, self.readings)
        if false := [reading for reading in self.readings if reading.truth == "false"]:
            return refutation(statement, false[0])
        gaps = coverage.unexamined(statement, self.readings, blind) if blind else ""
        true = sum(reading.truth == "true" for reading in self.readings)
        if true <= len(blind) or any(coverage.ordinary(statement, point) for point in blind):
            summary = "No proof was found, and no counterexample."
            return InequalityCheck(statement, Verdict.INCONCLUSIVE, summary, unexamined=gaps)
        touching = [r for r in self.readings if r.measured and _touches(statement, r)]
        if statement.inequality.strict and touching:
            at = where(touching[0].point, rough=True)
            summary = f"The sides seem to meet near {at}, but not at an exact point."
            return self.result(Verdict.INCONCLUSIVE, summary)
        scales = "many scales" if blind else "scales from 1e-300 to 1e300"
        summary = (
            f"No proof was found{' in the time allowed' * hurried}, and no counterexample: not at "
            f"the ends, at ties, at {scales}, nor by global search."
        )
        return replace(self.result(Verdict.SUPPORTED, summary), unexamined=gaps)

    def result(self, verdict: Verdict, summary: str) -> InequalityCheck:
        """Its numbers come from points that are known to satisfy the inequality."""
        proved = verdict is Verdict.PROVED
        known = [r for r in self.readings if r.close_or_true and (proved or r.truth == "true")]
        return InequalityCheck(
            self.statement, verdict, summary, _tightest(known), _best_constant(known)
        )


def _contact(statement: Statement, readings: list[Reading]) -> Point:
    """An exact point near the tightest: if it can, one where the sides meet."""
    inner = [r for r in readings if r.close_or_true and _interior(statement, r.point)]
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
    yield from read(itertools.chain(algebra.poles(statement), cloud.blurred()))
    inner = [r for r in so_far if r.close_or_true and _interior(statement, r.point)]
    starts = [min(inner, key=key) for key in (lambda r: r.slack, lambda r: r.distance) if inner]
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
    close = min(reading.slack, reading.distance) < 1e-25
    return (
        close
        and _interior(statement, reading.point)
        and all(abs(x) < 9 for x in reading.point.values())
    )


def _tightest(known: list[Reading]) -> Reading | None:
    """By the relative slack, or by the gap where one side is zero; of equals, the simplest."""
    if all(round(float(r.slack), 12) == 1 or not r.slack for r in known):
        return min(known, key=lambda r: r.distance, default=None)
    return min(known, key=lambda r: round(float(r.slack), 12))


def _best_constant(known: list[Reading]) -> float | None:
    pairs = [(r.small.middle, r.large.middle) for r in known if r.small.middle or r.large.middle]
    if any(large <= 0 for _, large in pairs) or all(small <= 0 for small, _ in pairs):
        return None
    return float(max(small / large for small, large in pairs)) or None  # 0 is an underflow
