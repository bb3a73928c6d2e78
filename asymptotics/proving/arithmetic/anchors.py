"""Interval arithmetic that survives cancellation.

A value is an exact fraction, its anchor, plus an interval. erf(100) is 1 plus about −6e-4346, so
1 − erf(100) keeps all its digits, which no fixed precision would give it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce

from asymptotics.proving.arithmetic import intervals as iv
from asymptotics.proving.arithmetic.enclosures import OPERATIONS, Enclosures
from asymptotics.proving.arithmetic.intervals import TWO, UNIT, Interval

MAX_BITS = 20_000  # of an anchor
SMALL = 1e-9  # exp(x) and log(1 + x) keep the anchors 1 and 0 below this
NOTHING = Interval(iv.ZERO, iv.ZERO)


@dataclass(frozen=True)
class Anchored:
    anchor: Fraction
    rest: Interval = NOTHING

    @staticmethod
    def of(interval: Interval) -> "Anchored":
        integer = interval.whole
        return Anchored(Fraction(0), interval) if integer is None else Anchored(Fraction(integer))

    @property
    def interval(self) -> Interval:
        return _near(self.anchor) + self.rest

    @property
    def held(self) -> bool:
        """The anchor is most of the value."""
        return bool(self.anchor) and 2 * abs(self.rest).high < abs(_near(self.anchor)).low

    def __neg__(self) -> "Anchored":
        return Anchored(-self.anchor, -self.rest)

    def __add__(self, other: "Anchored") -> "Anchored":
        return _bounded(self.anchor + other.anchor, self.rest + other.rest)

    def __sub__(self, other: "Anchored") -> "Anchored":
        return self + -other

    def __mul__(self, other: "Anchored") -> "Anchored":
        if self.rest.is_zero and other.rest.is_zero:
            return _bounded(self.anchor * other.anchor, NOTHING)
        rest = _near(self.anchor) * other.rest + self.rest * other.interval
        return _bounded(self.anchor * other.anchor, rest)

    def __truediv__(self, other: "Anchored") -> "Anchored":
        if not other.held:
            return _plainly("/", self, other)
        anchor = self.anchor / other.anchor
        if self.rest.is_zero and other.rest.is_zero:
            return _bounded(anchor, NOTHING)
        return _bounded(anchor, (self.rest - _near(anchor) * other.rest) / other.interval)

    def __pow__(self, other: "Anchored") -> "Anchored":
        integer = other.rest.is_zero and other.anchor.denominator == 1
        short = integer and abs(other.anchor) * _bits(self.anchor) < MAX_BITS
        if not (self.held and (short or self.anchor == 1)):
            return _plainly("^", self, other)
        power = Anchored(self.anchor ** int(other.anchor) if short else self.anchor)
        if self.rest.is_zero:
            return power
        return power * _exp(other * _log(Anchored(Fraction(1), self.rest / _near(self.anchor))))


HALF = Anchored(Fraction(1, 2))


class AnchoredEnclosures(Enclosures):
    allowance = 15_000

    def __init__(self, digits: int) -> None:
        super().__init__(digits)
        functions = [name for name in OPERATIONS if name.isalnum() and name != "neg"]
        self.operations |= {name: partial(_plainly, name) for name in functions} | {
            "sqrt": lambda x: x**HALF if x.anchor == 1 and x.held else _plainly("sqrt", x),
            "exp": _exp,
            "log": _log,
            "erf": lambda x: _odd("erf", x, iv.erfc),
            "tanh": lambda x: _odd("tanh", x, lambda y: TWO / (iv.exp(TWO * y) + UNIT)),
            "erfc": lambda x: _erfc(x.interval),
            "Phi": lambda x: HALF * _erfc(-x.interval / iv.sqrt(TWO)),
            "abs": lambda x: _plainly("abs", x) if x.interval.has_zero else _either("max", x, -x),
            "min": lambda *parts: reduce(partial(_either, "min"), parts),
            "max": lambda *parts: reduce(partial(_either, "max"), parts),
        }

    def rational(self, numerator: int, denominator: int = 1) -> Anchored:
        return Anchored(Fraction(numerator, denominator))

    def lifted(self, interval: Interval) -> Anchored:
        return Anchored.of(interval)

    def interval(self, value: Anchored) -> Interval:
        with self.precision():
            return value.interval


def _near(anchor: Fraction) -> Interval:
    return Interval.of(anchor.numerator, anchor.denominator)


def _bits(fraction: Fraction) -> int:
    return fraction.numerator.bit_length() + fraction.denominator.bit_length()


def _bounded(anchor: Fraction, rest: Interval) -> Anchored:
    if _bits(anchor) > MAX_BITS:
        return Anchored(Fraction(0), _near(anchor) + rest)
    return Anchored(anchor, rest)


def _plainly(name: str, *parts: Anchored) -> Anchored:
    return Anchored.of(OPERATIONS[name](*(part.interval for part in parts)))


def _exp(x: Anchored) -> Anchored:
    if abs(value := x.interval).high < SMALL:
        return Anchored(Fraction(1), iv.expm1(value))
    return _plainly("exp", x)


def _log(x: Anchored) -> Anchored:
    if abs(excess := (x - Anchored(Fraction(1))).interval).high < SMALL:
        return Anchored(Fraction(0), iv.log1p(excess))
    return _plainly("log", x)


def _odd(name: str, x: Anchored, tail: Callable[[Interval], Interval]) -> Anchored:
    """An odd function that is 1 − tail(x)."""
    if not abs(value := x.interval).low > 1:
        return _plainly(name, x)
    upper = Anchored(Fraction(1), -tail(abs(value)))
    return upper if value.low > 0 else -upper


def _erfc(x: Interval) -> Anchored:
    return Anchored(Fraction(2), -iv.erfc(-x)) if x.high < 0 else Anchored.of(iv.erfc(x))


def _either(name: str, x: Anchored, y: Anchored) -> Anchored:
    """The "min" or "max", which keeps its anchor if it is clear which of the two it is."""
    difference = (x - y).interval
    if difference.low >= 0 or difference.high <= 0:
        return x if (difference.low >= 0) == (name == "max") else y
    return _plainly(name, x, y)
