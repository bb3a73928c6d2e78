"""Inequalities with sums and products whose limits vary."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import sympy
from numpy.typing import NDArray

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.formulas.ranges import Range
from asymptotics.formulas.terms import MAX_ARRAY, SERIES, Term
from asymptotics.proving.inequalities import conditions, search, tails
from asymptotics.proving.inequalities.decide import Inquiry
from asymptotics.proving.inequalities.results import InequalityCheck, refutation, where
from asymptotics.proving.inequalities.statement import EVERY_POINT, Inequality, Point, Statement
from asymptotics.proving.inequalities.tails import ROUND_OFF
from asymptotics.verdicts.verdict import Verdict

ALL_CASES, FIRST_CASES = 12, 4  # values of the limits for which a sum is written out
SPECIAL, SCATTERED = 50, 100  # values of the other variables that a sweep tries
FIRST_POINTS = 500  # read in intervals, unless all can be
FAR = [10**k for k in (4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 25, 30, 39, 60, 100, 200, 300)]
SYMBOLIC_VALUES = 3  # of the other variables, at which sympy is asked too
DOUBLINGS = 5  # the last so many lengths 2ᵏ show where the gap is heading


def within(inequality: Inequality) -> list[Term]:
    return [node for node in inequality.nodes() if node.head in SERIES]


def inquiries(statement: Statement) -> list[Inquiry]:
    """With other variables, the shortest sums are written out, to be searched and proved."""
    if not within(statement.inequality):
        return [Inquiry(part) for part in conditions.without_equations(statement)]
    limits = _limits(statement)
    if not all(span.integer and span.low.is_finite for span in limits.values()):
        raise InputError('the limits of a sum must be finite, with ranges such as "1..inf:int"')
    if limits.keys() == statement.ranges.keys():
        return [Sweep(statement)]
    whole = math.prod(span.count for span in limits.values()) <= ALL_CASES
    first = itertools.islice(_shells(limits), ALL_CASES if whole else FIRST_CASES)
    written = [Inquiry(_written_out(statement, point)) for _, point in first]
    return written if whole else [*written, Sweep(statement)]


class Sweep(Inquiry):
    """Each length in turn: in intervals while that is cheap, and in floating point far beyond."""

    def search(self, rng: np.random.Generator) -> InequalityCheck:
        statement, limits = self.statement, _limits(self.statement)
        others = _others(statement, rng)
        alone = limits.keys() == statement.ranges.keys()
        scanned, suspects, failing = _scan(statement, others)
        for point in suspects:
            reading = statement.at(point, thorough=_step(limits, point) < EVERY_POINT)
            if reading.truth == "false":
                return refutation(statement, reading)
            if reading.truth == "true" and point in failing:  # floating point is not to be trusted
                scanned, failing = min(scanned, _step(limits, point)), []
        checked, complete = 0, False
        if alone:
            checked, complete = self._one_by_one()
            far = [] if complete else FAR
            points = ({x: min(s.low + k - 1, s.high) for x, s in limits.items()} for k in far)
            self.readings += [statement.at(point, thorough=False) for point in points]
        for reading in self.readings:
            if reading.truth == "false":
                return refutation(statement, reading)
        if undefined := [r.point for r in self.readings if r.truth == "undefined"]:
            summary = f"A side is undefined at {where(undefined[0])}."
            return self.result(Verdict.INCONCLUSIVE, summary)
        if failing and not complete:
            summary = (
                f"It seems to fail at {where(failing[0], rough=True)} in floating point, but the "
                "sum is too long for interval arithmetic to confirm that."
            )
            return InequalityCheck(statement, Verdict.INCONCLUSIVE, summary)
        if not (any(r.truth == "true" for r in self.readings) if alone else scanned):
            summary = "No point was found that meets the conditions and lets the sides be compared."
            return InequalityCheck(statement, Verdict.INCONCLUSIVE, summary)
        if complete:
            return self.at_every_point(sum(reading.truth == "true" for reading in self.readings))
        summary = _covered(limits, checked, scanned, len(others))
        reach = max(checked, scanned)
        short = any(span.count > reach for span in limits.values())
        if short and _may_close(statement, others):
            summary += " But the gap between the sides may still close as the sum grows."
            return InequalityCheck(statement, Verdict.INCONCLUSIVE, summary.strip())
        gaps = f"Only {_up_to(limits, reach)} was examined in full." * short
        return InequalityCheck(statement, Verdict.SUPPORTED, summary, unexamined=gaps)

    def _one_by_one(self) -> tuple[int, bool]:
        """How many values of each limit were resolved, and whether that is all of them."""
        last = EVERY_POINT if self.statement.finite else FIRST_POINTS
        for count, (step, point) in enumerate(_shells(self.statement.ranges)):
            reading = self.statement.at(point)
            if reading.truth == "tied":
                reading = self.statement.settled(reading)
            self.readings.append(reading)
            if count == last or reading.truth not in ("true", "outside"):
                return step, False
        return 0, True


def _limits(statement: Statement) -> dict[str, Range]:
    ends = [end for series in within(statement.inequality) for end in series.parts[1:]]
    names = frozenset().union(*(end.variables for end in ends))
    return {name: span for name, span in statement.ranges.items() if name in names}


def _shells(limits: Mapping[str, Range]) -> Iterator[tuple[int, Point]]:
    """All values of the limits, by the greatest step that one takes from its least value."""
    counts = [span.count for span in limits.values()]
    for step in itertools.takewhile(lambda k: k < max(counts, default=1), itertools.count()):
        axes = [range(int(min(count, step + 1))) for count in counts]
        for steps in [(step,)] if len(axes) == 1 else itertools.product(*axes):
            if max(steps, default=0) == step:
                yield step, {x: s.low + k for (x, s), k in zip(limits.items(), steps, strict=True)}


def _step(limits: Mapping[str, Range], point: Point) -> int:
    return int(max((point[name] - span.low for name, span in limits.items()), default=0))


def _written_out(statement: Statement, fixed: Point) -> Statement:
    symbols = {name: sympy.Symbol(name, real=True) for name in statement.ranges} | fixed

    def written(term: Term) -> Term:
        if term.head in SERIES:
            return Term.from_sympy(term.to_sympy(symbols))
        if term.head == "name" and term.text in fixed:
            return Term.from_sympy(fixed[term.text])
        return replace(term, parts=tuple(map(written, term.parts)))

    old = statement.inequality
    ranges = {name: Range(value, value, integer=True) for name, value in fixed.items()}
    inequality = Inequality(written(old.small), written(old.large), old.strict)
    return Statement(inequality, {**statement.ranges, **ranges}, statement.given)


def _others(statement: Statement, rng: np.random.Generator) -> list[Point]:
    """Values to try for the variables that are not limits, the simplest first."""
    spans = {x: span for x, span in statement.ranges.items() if x not in _limits(statement)}
    if not spans:
        return [{}]
    cloud = search.Cloud(rest := replace(statement, ranges=spans), rng)
    points = [
        *itertools.islice(search.special_points(rest, rng), SPECIAL),
        *cloud.exact(rng.choice(cloud.points, SCATTERED, axis=1), digits=3),
    ]
    inside = [point for point in points if all(point[x] in spans[x] for x in spans)]
    return list({tuple(point.values()): point for point in inside}.values())


def _scan(statement: Statement, others: list[Point]) -> tuple[int, list[Point], list[Point]]:
    """In floating point: how many values of each limit were resolved, the points worth reading in
    intervals, and those of them that fail by more than round-off."""
    limits = _limits(statement)
    longest = max((span.count for span in limits.values()), default=1)
    scanned, whole, suspects, failing = 0, True, list[Point](), list[Point]()
    for size in (int(min(2**k, longest)) for k in range(21) if 2**k < 2 * longest):
        counts = [int(min(size, span.count)) for span in limits.values()]
        try:
            if not whole or math.prod(counts) * len(others) > MAX_ARRAY:
                raise OverflowError
            steps = np.indices(counts).reshape(len(counts), math.prod(counts))
            slack = _slack(statement, steps, others)
        except OverflowError:  # from here on, only one length at each doubling
            whole, steps = False, np.array(counts, dtype=int)[:, None] - 1
            try:
                slack = _slack(statement, steps, others)
            except OverflowError:
                break

        def point(flat: np.intp, steps: NDArray[np.int_] = steps) -> Point:
            row, column = divmod(int(flat), len(others))
            values = {
                x: s.low + int(k) for (x, s), k in zip(limits.items(), steps[:, row], strict=True)
            }
            return {name: (values | others[column])[name] for name in statement.ranges}

        if whole and np.isfinite(slack).any():
            lost = ~(np.abs(slack) > ROUND_OFF)
            blind = (lost.mean(axis=1) > 0.75) & (steps.max(axis=0, initial=0) >= FIRST_CASES)
            scanned = int(steps[:, blind].max(axis=0).min()) if blind.any() else size
        touching = slack <= 0 if statement.inequality.strict else slack < 0
        if touching.any() and not suspects:
            suspects.append(point(touching.argmax()))
        if (false := slack < -ROUND_OFF).any():
            failing += [point(false.argmax()), point(np.nanargmin(slack))]
    failing = list({tuple(each.values()): each for each in failing}.values())
    return scanned, suspects + failing, failing


def _slack(
    statement: Statement, steps: NDArray[np.int_], others: list[Point], relative: bool = True
) -> Array:
    """A row for each column of `steps`, and a column for each of the `others`.

    It is infinite where a condition fails.
    """
    limits = _limits(statement).items()
    values = {x: float(span.low) + k[:, None] for (x, span), k in zip(limits, steps, strict=True)}
    values |= {x: np.array([[float(point[x]) for point in others]]) for x in others[0]}
    inequality = statement.inequality
    small, large = inequality.small.evaluate(values), inequality.large.evaluate(values)
    with np.errstate(all="ignore"):
        slack = (large - small) / (np.abs(large) + np.abs(small) if relative else 1)
    for each in statement.given:
        slack = np.where(each.small.evaluate(values) <= each.large.evaluate(values), slack, np.inf)
    return np.broadcast_to(slack, (steps.shape[1], len(others)))


def _may_close(statement: Statement, others: list[Point]) -> bool:
    """For any of the `others`, by the last lengths 2ᵏ within reach."""
    limits, rows = _limits(statement).values(), []
    endless = [name for name, span in _limits(statement).items() if span.high.is_infinite]
    for size in (2**k for k in range(21)):
        try:
            steps = np.array([[int(np.clip(size - int(s.low), 0, s.count - 1))] for s in limits])
            row = [_slack(statement, steps, others, relative)[0] for relative in (True, False)]
            rows.append(row)
        except OverflowError:
            break
    for k, (slack, gap) in enumerate(np.transpose(rows, (2, 1, 0))):
        known, sign = np.isfinite(gap), 0
        if len(endless) == len(limits) == 1 and k < SYMBOLIC_VALUES and known[-1]:
            sign = tails.divergence(statement.inequality, endless[0], others[k])
        resolved = np.where(np.abs(slack) > ROUND_OFF, [gap, slack], 0)[:, known][:, -DOUBLINGS:]
        if tails.may_close(resolved[0], resolved[1], sign):
            return True
    return False


def _up_to(limits: Mapping[str, Range], count: int) -> str:
    return " and ".join(f"{x} ≤ {int(min(s.low + count - 1, s.high)):,}" for x, s in limits.items())


def _covered(limits: Mapping[str, Range], checked: int, scanned: int, others: int) -> str:
    exactly = f"It holds for {_up_to(limits, checked)}, by interval arithmetic. " * (checked > 0)
    tried = f", at {others} values of the other variables" * (others > 1)
    roughly = f"Floating point finds no failure for {_up_to(limits, scanned)}{tried}."
    return (exactly + roughly * (scanned > checked)).strip()
