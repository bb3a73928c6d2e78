"""Branch and bound: drop each box on which enclosures settle the statement, and halve the rest.

The box with the lowest bound goes first, which leads to a failure however narrow it is.
"""

import heapq
import math
from collections.abc import Mapping
from typing import NamedTuple

from flint import arb

from asymptotics.proving.arithmetic.intervals import Interval, Undefined
from asymptotics.proving.inequalities.statement import Inequality, Statement

Box = Mapping[str, tuple[float, float]]
WORK = 12_000  # operations in interval arithmetic
LOPSIDED = 1e3  # a side whose ends are in this ratio is cut at their geometric mean
FARTHEST = 1e150  # an unbounded side is cut no further out, so that its square is a float


class Outcome(NamedTuple):
    """So many `boxes` were settled. The rest are `left`, the worst first: none, in a proof."""

    boxes: int
    left: list[Box]


def whole_box(statement: Statement) -> dict[str, tuple[float, float]]:
    """In floats, rounded outwards."""
    box = {}
    for name, span in statement.ranges.items():
        ends = statement.arithmetic[0].between(span.low, span.high)
        low, high = float(ends.low), float(ends.high)
        box[name] = (
            low if arb(low) <= ends.low else math.nextafter(low, -math.inf),
            high if arb(high) >= ends.high else math.nextafter(high, math.inf),
        )
    return box


def enclosure(statement: Statement, inequality: Inequality, box: Box) -> Interval | None:
    """Of the gap, or None if it may be undefined somewhere on the box."""
    values = {name: Interval(arb(low), arb(high)) for name, (low, high) in box.items()}
    try:
        return statement.arithmetic[0].enclose(inequality.gap, values)
    except Undefined:
        return None


def lower_bound(statement: Statement, box: Box) -> float | None:
    """Of the gap on the box, or None if the statement holds there."""
    for condition in statement.given:
        gap = enclosure(statement, condition, box)
        if gap is not None and condition.truth(gap) is False:
            return None
    if (gap := enclosure(statement, statement.inequality, box)) is None:
        return -math.inf
    return None if statement.inequality.truth(gap) else float(gap.low)


def bisect(statement: Statement, share: float = 1) -> Outcome:
    """With this `share` of the work. Boxes with no finite bound get every fourth turn."""
    cost = sum(len(each.nodes()) for each in (statement.inequality, *statement.given))
    bounded: list[tuple[float, int, Box]] = []
    unbounded: list[tuple[float, int, Box]] = []
    indivisible: list[Box] = []
    fresh: list[Box] = [whole_box(statement)]
    settled = 0
    for turn in range(max(int(share * WORK / (2 * cost)), 1)):
        for k, box in enumerate(fresh):
            if (bound := lower_bound(statement, box)) is None:
                settled += 1
            else:
                heap = bounded if bound > -math.inf else unbounded
                heapq.heappush(heap, (bound, 2 * turn + k, box))
        fresh = []
        if not (queue := (bounded if turn % 4 else unbounded) or bounded or unbounded):
            break
        *_, box = heapq.heappop(queue)
        fresh = _halves(statement, box)
        indivisible += [] if fresh else [box]
    waiting = [box for *_, box in sorted(bounded) + unbounded]
    return Outcome(settled, [*indivisible, *fresh, *waiting])


def centre(low: float, high: float) -> float:
    if low < 0 < high and (math.isinf(high - low) or max(-low, high) > LOPSIDED):
        return 0.0
    if high <= 0 and low < 0:
        return -centre(-high, -low)
    if math.isinf(high):
        return max(low, 2.0) ** 2 if low < FARTHEST else low
    if high > LOPSIDED * max(low, 1):
        return math.sqrt(max(low, 1)) * math.sqrt(high)
    return low / 2 + high / 2


def _halves(statement: Statement, box: Box) -> list[Box]:
    """Across the side that is widest for its size. There are none if no side can be cut."""
    for name in sorted(box, key=lambda name: _width(*box[name]), reverse=True):
        low, high = box[name]
        below = above = centre(low, high)
        if statement.ranges[name].integer and abs(below) < 2**52:
            below, above = math.floor(below), math.floor(below) + 1
        if below < high and low < above:
            return [{**box, name: (low, below)}, {**box, name: (above, high)}]
    return []


def _width(low: float, high: float) -> float:
    """An unbounded side narrows as it moves out, so that the other sides get their turn."""
    if math.isinf(low) or math.isinf(high):
        return 4 / math.log(math.e + min(abs(low), abs(high), FARTHEST)) if low * high >= 0 else 9
    return math.asinh(high) - math.asinh(low)
