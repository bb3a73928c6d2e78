"""Intervals of real numbers, with ends that Arb computes and rounds outwards.

Arb's own balls are poor on wide sets, such as [0, 1] under a root, so each function is taken at
the ends of the pieces on which it is monotone. An infinite end means "no bound": every value is
finite. The precision is python-flint's current one, and affects only the width.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from flint import arb, ctx

ZERO, ONE, INFINITY, MINUS_INFINITY = arb(0), arb(1), arb.pos_inf(), arb.neg_inf()
LARGEST_BITS = 5000  # exp or sin of 2ᵏ takes k more bits; beyond this they are only bounded
LARGEST = arb((1, LARGEST_BITS))
EXACT_BINOMIAL_BITS = 20_000


class Undefined(ArithmeticError):
    """The formula may be undefined somewhere on the intervals, or is too long to work with."""


@dataclass(frozen=True, slots=True)
class Interval:
    low: arb
    high: arb

    @staticmethod
    def around(ball: arb) -> "Interval":
        return Interval(_down(ball), _up(ball))

    @staticmethod
    def of(numerator: int, denominator: int = 1) -> "Interval":
        exact = arb(numerator)
        return Interval(exact, exact) if denominator == 1 else Interval.around(exact / denominator)

    def __hash__(self) -> int:
        return hash((float(self.low), float(self.high)))  # an infinite arb has no hash

    @property
    def has_zero(self) -> bool:
        return self.low <= 0 <= self.high

    @property
    def is_zero(self) -> bool:
        return self.low.is_zero() and self.high.is_zero()

    @property
    def whole(self) -> int | None:
        """The integer that it is, if it is one of moderate size."""
        exact = self.low == self.high and self.low.is_integer() and abs(self.low) < LARGEST
        return _integer(self.low) if exact else None

    def hull(self, other: "Interval") -> "Interval":
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def __neg__(self) -> "Interval":
        return Interval(self.high.neg(exact=True), self.low.neg(exact=True))

    def __abs__(self) -> "Interval":
        if self.low >= 0:
            return self
        return -self if self.high <= 0 else Interval(ZERO, max(self.high, (-self).high))

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(_down(self.low + other.low), _up(self.high + other.high))

    def __sub__(self, other: "Interval") -> "Interval":
        return Interval(_down(self.low - other.high), _up(self.high - other.low))

    def __mul__(self, other: "Interval") -> "Interval":
        a, b, c, d = self.low, self.high, other.low, other.high
        if a > 0 and c > 0:
            return Interval(_down(a * c), _up(b * d))
        lows, highs = zip(*(_product(x, y) for x in (a, b) for y in (c, d)), strict=True)
        return Interval(min(lows), max(highs))

    def __truediv__(self, other: "Interval") -> "Interval":
        if other.has_zero:
            raise Undefined
        if other.low == other.high:  # directly, so that 3/3 is exactly 1
            low, high = (self.low, self.high) if other.low > 0 else (self.high, self.low)
            return Interval(_down(low / other.low), _up(high / other.low))
        return self * Interval(_down(1 / other.high), _up(1 / other.low))

    def __pow__(self, other: "Interval") -> "Interval":
        """0⁰ is 1, and a negative base needs a whole exponent."""
        if (k := other.whole) is not None:
            return UNIT / self**-other if k < 0 else _whole_power(self, k)
        if self.low.is_zero() and other.low >= 0:
            if self.is_zero:
                return self if other.low > 0 else Interval(ZERO, ONE)
            return Interval(ZERO, (Interval(min(self.high, ONE), self.high) ** other).high)
        return exp(other * log(self))


UNIT, TWO = Interval(ONE, ONE), Interval(arb(2), arb(2))


def _down(ball: arb) -> arb:
    return ball.lower() if ball.is_finite() else MINUS_INFINITY


def _up(ball: arb) -> arb:
    return ball.upper() if ball.is_finite() else INFINITY


def _product(x: arb, y: arb) -> tuple[arb, arb]:
    if x.is_zero() or y.is_zero():
        return ZERO, ZERO
    if (ball := x * y).is_finite():
        return ball.lower(), ball.upper()
    return (INFINITY, INFINITY) if (x > 0) == (y > 0) else (MINUS_INFINITY, MINUS_INFINITY)


def _integer(x: arb) -> int:
    mantissa, exponent = x.man_exp()
    return int(mantissa) << int(exponent)


def _bits(x: arb) -> int:
    """The binary digits before the point."""
    mantissa, exponent = x.man_exp()
    return max(int(mantissa.bit_length() + exponent), 0)


def _at(function: Callable[[arb], arb], x: arb) -> arb:
    """With the guard digits that a large argument takes: erfc needs those of x²."""
    with ctx.extraprec(2 * min(_bits(x), LARGEST_BITS) + 8):
        return function(x)


def _increasing(
    function: Callable[[arb], arb],
    x: Interval,
    least: arb = MINUS_INFINITY,
    greatest: arb = INFINITY,
    reach: arb = INFINITY,
) -> Interval:
    """For a function with values in [least, greatest] that can be computed within ±`reach`."""
    below = reach.neg(exact=True)
    if x.low == x.high and below < x.low < reach:
        low = high = _at(function, x.low)
    else:
        low = _at(function, min(x.low, reach)) if x.low > below else least
        high = _at(function, max(x.high, below)) if x.high < reach else greatest
    return Interval(max(_down(low), least), min(_up(high), greatest))


def _whole_power(x: Interval, k: int) -> Interval:
    def power(end: arb) -> arb:
        with ctx.extraprec(k.bit_length()):
            return abs(end) ** k * end.sgn()

    return UNIT if k == 0 else _increasing(power, x if k % 2 else abs(x))


def _require(condition: bool) -> None:
    if not condition:
        raise Undefined


def pi() -> Interval:
    return Interval.around(arb.pi())


exp = partial(_increasing, arb.exp, least=ZERO, reach=LARGEST)
expm1 = partial(_increasing, arb.expm1, least=-ONE, reach=LARGEST)
sinh = partial(_increasing, arb.sinh, reach=LARGEST)
tanh = partial(_increasing, arb.tanh, least=-ONE, greatest=ONE, reach=LARGEST)
erf = partial(_increasing, arb.erf, least=-ONE, greatest=ONE, reach=LARGEST)
asinh = partial(_increasing, arb.asinh)
floor = partial(_increasing, arb.floor)
ceil = partial(_increasing, arb.ceil)


def log(x: Interval) -> Interval:
    _require(x.low > 0)
    return _increasing(arb.log, x)


def log1p(x: Interval) -> Interval:
    _require(x.low > -1)
    return _increasing(arb.log1p, x)


def sqrt(x: Interval) -> Interval:
    _require(x.low >= 0)
    return _increasing(arb.sqrt, x, ZERO)


def cbrt(x: Interval) -> Interval:
    return _increasing(lambda end: end if end.is_zero() else abs(end).root(3) * end.sgn(), x)


def cosh(x: Interval) -> Interval:
    return _increasing(arb.cosh, abs(x), ONE, reach=LARGEST)


def atanh(x: Interval) -> Interval:
    _require(abs(x).high < 1)
    return _increasing(arb.atanh, x)


def asin(x: Interval) -> Interval:
    _require(abs(x).high <= 1)
    return _increasing(arb.asin, x)


def acos(x: Interval) -> Interval:
    _require(abs(x).high <= 1)
    return _increasing(lambda end: end.neg(exact=True).acos(), -x, ZERO)


def atan(x: Interval) -> Interval:
    bound = pi() / TWO
    return _increasing(arb.atan, x, (-bound).low, bound.high)


def erfc(x: Interval) -> Interval:
    return _increasing(lambda end: end.neg(exact=True).erfc(), -x, ZERO, TWO.high, LARGEST)


def _wave(function: Callable[[arb], arb], crest: float, x: Interval) -> Interval:
    """A sine wave, which is (−1)ᵏ at (k + crest)·π and monotone in between."""
    if not (abs(x).high < LARGEST and x.high - x.low < 7):
        return Interval(-ONE, ONE)
    values = Interval.around(_at(function, x.low))
    if x.low != x.high:
        values = values.hull(Interval.around(_at(function, x.high)))
        with ctx.extraprec(_bits(abs(x).high)):
            first, last = (end / arb.pi() - crest for end in (x.low, x.high))
            turns = range(_integer(first.lower().ceil()), _integer(last.upper().floor()) + 1)
        for k in turns:
            values = values.hull(-UNIT if k % 2 else UNIT)
    return Interval(max(values.low, -ONE), min(values.high, ONE))


sin = partial(_wave, arb.sin, 0.5)
cos = partial(_wave, arb.cos, 0)


def tan(x: Interval) -> Interval:
    _require(not cos(x).has_zero)
    return _increasing(arb.tan, x)


def gamma(x: Interval) -> Interval:
    _require(not x.has_zero)
    if x.high < 0:
        return pi() / (sin(pi() * x) * gamma(UNIT - x))
    # Γ is convex, and least at 1.46163…, where it is 0.88560….
    if x.low > 1.4617:
        return _increasing(arb.gamma, x, ZERO, reach=LARGEST)
    start = Interval.around(_at(arb.gamma, x.low))
    end = Interval.around(_at(arb.gamma, x.high) if x.high < LARGEST else INFINITY)
    least = end.low if x.high < 1.4616 else arb(0.8856)
    return start if x.low == x.high else Interval(least, max(start.high, end.high))


def binomial(n: Interval, k: Interval) -> Interval:
    top, chosen = n.whole, k.whole
    if top is not None and chosen is not None and top >= 0:
        if not 0 <= chosen <= top:
            return Interval(ZERO, ZERO)
        if min(chosen, top - chosen) * top.bit_length() < EXACT_BINOMIAL_BITS:
            return Interval.of(math.comb(top, chosen))
    return gamma(n + UNIT) / (gamma(k + UNIT) * gamma(n - k + UNIT))


def minimum(*parts: Interval) -> Interval:
    return Interval(min(x.low for x in parts), min(x.high for x in parts))


def maximum(*parts: Interval) -> Interval:
    return Interval(max(x.low for x in parts), max(x.high for x in parts))
