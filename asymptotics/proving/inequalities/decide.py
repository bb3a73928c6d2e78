"""Decide one statement: try to break it, then to prove it."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from asymptotics.formulas.terms import Term
from asymptotics.proving.inequalities import (
    algebra,
    bisection,
    conditions,
    coverage,
    domain,
    ends,
    refinement,
    search,
)
from asymptotics.proving.inequalities.results import InequalityCheck, refutation, where
from asymptotics.proving.inequalities.statement import Point, Proof, Reading, Statement
from asymptotics.proving.inequalities.subdivision import by_subdivision
from asymptotics.reporting import literal
from asymptotics.verdicts.verdict import Verdict

WELL_MET = 100  # points of the cloud that must meet the conditions, for a search to mean anything
WORST_BOXES = 12  # of those that bisection leaves, whose centres are read


@dataclass
class Inquiry:
    """The steps are apart so that all cases of a claim can be searched before any is proved."""

    statement: Statement
    readings: list[Reading] = field(default_factory=list)
    paths: list[ends.Path] = field(default_factory=list)
    doubtful: list[Term] = field(default_factory=list)
    inside: float = np.inf

    def search(self, rng: np.random.Generator) -> InequalityCheck | None:
        """A result, if the points and boxes that were tried decide it."""
        statement, readings = self.statement, self.readings
        if statement.finite:
            if result := self._record(_every_point(statement)):
                return result
            if all(reading.truth == "true" for reading in readings):
                return self.at_every_point(len(readings)) if readings else self._unmet()
            if not statement.ranges:
                return None
        cloud = search.Cloud(statement, rng)
        if result := self._record(_searched(cloud, readings)):
            return result
        boxes, left = bisection.bisect(statement)
        self.doubtful = domain.doubtful(statement) if left else []
        holes = [(x, point) for x in self.doubtful for point in cloud.least(x, np.abs)]
        if left and (result := self._record(map(statement.at, _hidden(cloud, left, holes)))):
            return result
        if not readings:
            return self._unmet()
        if not left:
            pieces = "in one piece" if boxes == 1 else f"on {boxes:,} pieces"
            return self._proved(Proof(f"interval arithmetic settles it {pieces}"))
        self.inside, self.paths = cloud.inside(), ends.paths(statement, self._starts(), rng)
        if witness := ends.failure(statement, self.paths):
            return refutation(statement, witness)
        for part, point in holes:
            if _interior(statement, point) and domain.vanishes_near(statement, part, point):
                at = where(statement.completed(point), rough=True)
                summary = f"A side seems to be undefined near {at}, where {literal(part)} is 0."
                return self.result(Verdict.INCONCLUSIVE, summary)
        return None

    def prove(self) -> InequalityCheck | None:
        statement, readings = self.statement, self.readings
        if self.doubtful:
            return None
        if method := algebra.by_algebra(statement, tied=not any(r.distance for r in readings)):
            return self._proved(Proof(method))
        proof = by_subdivision(statement, _contact(statement, readings))
        return proof and self._proved(proof)

    def weigh(self, timed_out: bool) -> InequalityCheck:
        """The verdict with no proof, which if `timed_out` is for want of time."""
        statement = self.statement
        self.readings, blind = coverage.partition(statement, self.readings)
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
        if self.inside < WELL_MET:
            summary = (
                f"No proof was found, and only {self.inside} of the {search.CLOUD:,} points drawn "
                "met the conditions with room to spare: narrow the ranges, or substitute."
            )
            return InequalityCheck(statement, Verdict.INCONCLUSIVE, summary)
        if summary := ends.doubt(statement, self.paths):
            return InequalityCheck(statement, Verdict.INCONCLUSIVE, summary, unexamined=gaps)
        scales = "many scales" if blind else "scales from 1e-300 to 1e300"
        summary = (
            f"No proof was found{' in the time allowed' * timed_out}, and no counterexample: not "
            f"at the ends or far towards them, at ties, at {scales}, nor by global search."
        )
        for part in self.doubtful[:1]:
            gaps += f" It was not shown that {literal(part)} keeps the sides defined."
        return replace(self.result(Verdict.SUPPORTED, summary), unexamined=gaps.strip())

    def result(self, verdict: Verdict, summary: str) -> InequalityCheck:
        """Its numbers come from points that are known to satisfy the inequality."""
        proved = verdict is Verdict.PROVED
        known = [r for r in self.readings if r.close_or_true and (proved or r.truth == "true")]
        if tightest := _tightest(known):
            tightest = replace(tightest, point=self.statement.completed(tightest.point))
        return InequalityCheck(self.statement, verdict, summary, tightest, _best_constant(known))

    def at_every_point(self, count: int) -> InequalityCheck:
        points = "its only point" if count == 1 else f"each of its {count:,} points"
        return self.result(Verdict.PROVED, f"It holds at {points}.")

    def _proved(self, proof: Proof) -> InequalityCheck:
        result = self.result(Verdict.PROVED, f"It holds throughout: {proof.method}.")
        return replace(result, trusted=tuple(proof.trusted))

    def _unmet(self) -> InequalityCheck:
        return self.result(Verdict.INCONCLUSIVE, "No point was found that meets the conditions.")

    def _record(self, readings: Iterable[Reading]) -> InequalityCheck | None:
        """Keep the readings. There is a result if one is false, or else if one is undefined."""
        statement = self.statement
        for reading in readings:
            if reading.truth == "false":
                witness = reading if statement.finite else refinement.simplified(statement, reading)
                return refutation(statement, witness)
            if reading.truth != "outside":
                self.readings.append(reading)
        for reading in self.readings:
            if reading.truth == "undefined":
                at = where(statement.completed(reading.point), rough=True)
                return self.result(
                    Verdict.INCONCLUSIVE,
                    f"A side is undefined at {at}, and no counterexample was found elsewhere: "
                    "narrow the range, or open its end.",
                )
        return None

    def _starts(self) -> list[Point]:
        """Where paths to the ends set out: simple points, and the tightest."""
        statement = self.statement
        met = [r for r in self.readings if r.close_or_true] or self.readings
        inner = [r for r in met if _interior(statement, r.point)] or met
        generic = [r for r in inner if 0 not in r.point.values() and r.distance] or inner
        starts = [generic[0], inner[0], min(inner, key=lambda r: r.slack), generic[-1]]
        return [reading.point for reading in starts[: max(12 // len(statement.ranges), 1)]]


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


def _searched(cloud: search.Cloud, so_far: list[Reading]) -> Iterator[Reading]:
    statement = cloud.statement

    def read(*points: Iterator[Point]) -> Iterator[Reading]:
        return map(statement.at, itertools.chain(*points))

    yield from read(search.special_points(statement, cloud.rng), cloud.lowest())
    yield from read(cloud.undefined(), algebra.suspects(statement), cloud.ill_conditioned())
    known = [r for r in so_far if r.close_or_true or (r.truth == "true" and r.gap.sharp)]
    inner = [r for r in known if _interior(statement, r.point)]
    starts = [min(inner, key=key) for key in (lambda r: r.slack, lambda r: r.distance) if inner]
    for start in starts:
        yield (end := refinement.polished(statement, start))
        yield from read(refinement.recognised(end.point))


def _hidden(
    cloud: search.Cloud, boxes: list[bisection.Box], holes: list[tuple[Term, Point]]
) -> Iterator[Point]:
    """Points that a cloud seldom meets: narrow peaks, holes, and the boundaries of conditions."""
    statement = cloud.statement
    centres = [[bisection.centre(*side) for side in box.values()] for box in boxes[:WORST_BOXES]]
    yield from cloud.exact(np.array(centres).T)
    yield from cloud.extremes()
    for _, point in holes:
        yield from (point, *refinement.recognised(point))
    for face in conditions.boundaries(statement):
        for low in search.Cloud(face, cloud.rng).lowest():
            for point in (low, {name: search.decimal(float(x), 5) for name, x in low.items()}):
                if face.at(point).truth == "false":
                    yield {name: face.completed(point)[name] for name in statement.ranges}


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
    point, close = reading.point, min(reading.slack, reading.distance) < 1e-25
    return close and _interior(statement, point) and all(abs(x) < 9 for x in point.values())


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
