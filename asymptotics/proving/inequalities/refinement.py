"""Improve a point that the search found: tighten it, round it, or recognise it exactly."""

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np
import sympy

from asymptotics.formulas.ranges import Range
from asymptotics.proving.inequalities.search import decimal, special_values
from asymptotics.proving.inequalities.statement import Point, Reading, Statement

POLISH_STEPS = 120  # and five times as many for one variable, where they can reach a kink
FLAT = 1e-3  # of the slack: if no move changes it by this, it will not reach 0
MET = 1e-100  # a slack this small is taken for equality, which no descent can cross


def polished(statement: Statement, start: Reading) -> Reading:
    """Descend one coordinate at a time in high precision, below where floating point is blind."""
    best, names = start, [name for name, span in statement.ranges.items() if not span.integer]
    sizes = {name: decimal(float(abs(best.point[name])) or 1, 1) / 1000 for name in names}
    single, flat = len(names) == 1, 0
    for name in itertools.islice(itertools.cycle(names), POLISH_STEPS * (5 if single else 1)):
        moves = (best.point | {name: best.point[name] + sign * sizes[name]} for sign in (1, -1))
        readings = [statement.at(point, thorough=single and best.slack > 0) for point in moves]
        known = [reading for reading in readings if reading.truth in ("true", "false")]
        step = min([best, *known], key=lambda reading: (reading.truth != "false", reading.slack))
        sizes[name] *= 2 if step is not best else sympy.Rational(1, 5)
        level = step is best and all(r.slack <= best.slack * (1 + FLAT) for r in known)
        best, flat = step, (flat + 1) * level
        if best.truth == "false" or flat > 2 * len(names) or (single and best.slack < MET):
            break
    return best


def simpler_values(value: sympy.Expr, span: Range) -> Iterable[sympy.Expr]:
    """Readable stand-ins for one coordinate, the simplest first, and last the value itself."""
    number = float(value)
    rounded = [decimal(number, digits) for digits in range(1, 17)]
    fraction = sympy.Rational(Fraction(number).limit_denominator(12))
    anchors = [a for a in (span.low, span.high, rounded[2]) if a.is_finite and a != value]
    offsets = [a + decimal(float(value - a), 1) for a in anchors]
    decades = int(np.log10(abs(number))) if number else 0
    powers = range(0, decades, np.sign(decades) or 1)
    milder = [sympy.sign(value) * sympy.S(10) ** k for k in powers[:: len(powers) // 30 + 1]]
    nearby = [rounded[0], fraction, *rounded[1:4], *offsets, *rounded[4:]]
    values = [*special_values(span)[:14], *milder, *nearby, value]
    return itertools.takewhile(lambda other: other != value, dict.fromkeys(values))


def simplified(statement: Statement, witness: Reading) -> Reading:
    """The same failure in small, readable numbers."""
    for digits in range(1, 16):  # rounding all together keeps ties
        rounded = {
            name: decimal(float(value), digits) if len(str(value)) > 8 else value
            for name, value in witness.point.items()
        }
        if (reading := statement.at(rounded)).truth == "false":
            witness = reading
            break
    for name in [*statement.ranges] * (2 if 1 < len(statement.ranges) < 5 else 1):
        values = simpler_values(witness.point[name], statement.ranges[name])
        readings = (statement.at(witness.point | {name: value}) for value in values)
        witness = next((reading for reading in readings if reading.truth == "false"), witness)
    return witness


def recognised(point: Point) -> Iterator[Point]:
    """Exact numbers, such as 1/3, √2 or π/2, that the coordinates may be approximating."""
    # Each form is unit·fraction^(1/power).
    forms = [(1, 1), (sympy.pi, 1), (sympy.E, 1), (1 / sympy.E, 1), (1, 2)]
    for unit, power in forms if all(abs(x) < 1e100 for x in point.values()) else []:
        near = {name: Fraction(float(abs(x) / unit) ** power) for name, x in point.items()}
        roots = {x: sympy.root(sympy.S(q.limit_denominator(100)), power) for x, q in near.items()}
        yield {name: sympy.sign(x) * unit * roots[name] for name, x in point.items()}
