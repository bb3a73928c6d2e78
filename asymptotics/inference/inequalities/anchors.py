"""Interval arithmetic that survives cancellation.

A value is an exact fraction, its anchor, plus an interval. erf(100) is 1 plus about −6e-4346, so
1 − erf(100) keeps all its digits, which no fixed precision would give it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from asymptotics.inference.inequalities.enclosures import Intervals, whole

MAX_BITS = 20_000  # of an anchor


@dataclass(frozen=True)
class Anchored:
    anchor: Fraction
    rest: Any


class AnchoredIntervals(Intervals):
    allowance = 15_000

    def __init__(self, digits: int) -> None:
        super().__init__(digits)
        self.zero, self.plain = self.iv.mpf(0), self.operations
        self.operations = {name: partial(self._plainly, name) for name in self.plain} | {
            "number": lambda text: Anchored(Fraction(text), self.zero),
            "+": self._add,
            "-": self._subtract,
            "neg": self._negate,
            "*": self._multiply,
            "/": self._quotient,
            "^": self._raise,
            "sqrt": self._root,
            "exp": self._exponential,
            "log": self._logarithm,
            "erf": lambda x: self._odd("erf", x, self._erfc),
            "tanh": lambda x: self._odd("tanh", x, lambda y: 2 / (self._exp(2 * y) + 1)),
            "erfc": lambda x: self._upper_tail(self.interval(x)),
            "Phi": lambda x: self._multiply(
                self.rational(1, 2), self._upper_tail(-self.interval(x) / self.iv.sqrt(2))
            ),
            "abs": lambda x: self._either("max", x, self._negate(x), otherwise=abs),
            "min": lambda *parts: reduce(partial(self._either, "min"), parts),
            "max": lambda *parts: reduce(partial(self._either, "max"), parts),
        }

    def rational(self, numerator: int, denominator: int = 1) -> Anchored:
        return Anchored(Fraction(numerator, denominator), self.zero)

    def lifted(self, interval: Any) -> Anchored:
        integer = whole(interval)
        return Anchored(Fraction(0), interval) if integer is None else self.rational(integer)

    def interval(self, value: Anchored) -> Any:
        return self._near(value.anchor) + value.rest

    def _near(self, anchor: Fraction) -> Any:
        return self.iv.mpf(anchor.numerator) / anchor.denominator

    def _made(self, anchor: Fraction, rest: Any) -> Anchored:
        if _bits(anchor) > MAX_BITS:
            return Anchored(Fraction(0), self._near(anchor) + rest)
        return Anchored(anchor, rest)

    def _plainly(self, name: str, *parts: Anchored) -> Anchored:
        return self.lifted(self.plain[name](*map(self.interval, parts)))

    def _add(self, x: Anchored, y: Anchored) -> Anchored:
        return self._made(x.anchor + y.anchor, x.rest + y.rest)

    def _negate(self, x: Anchored) -> Anchored:
        return Anchored(-x.anchor, -x.rest)

    def _subtract(self, x: Anchored, y: Anchored) -> Anchored:
        return self._add(x, self._negate(y))

    def _multiply(self, x: Anchored, y: Anchored) -> Anchored:
        if x.rest == y.rest == 0:
            return self._made(x.anchor * y.anchor, self.zero)
        rest = self._near(x.anchor) * y.rest + x.rest * self.interval(y)
        return self._made(x.anchor * y.anchor, rest)

    def _quotient(self, x: Anchored, y: Anchored) -> Anchored:
        if not self._held(y):
            return self._plainly("/", x, y)
        anchor = x.anchor / y.anchor
        if x.rest == y.rest == 0:
            return self._made(anchor, self.zero)
        return self._made(anchor, (x.rest - self._near(anchor) * y.rest) / self.interval(y))

    def _held(self, x: Anchored) -> bool:
        """The anchor is most of the value."""
        return bool(x.anchor) and (x.rest == 0 or 2 * abs(x.rest).b < abs(self._near(x.anchor)).a)

    def _raise(self, x: Anchored, y: Anchored) -> Anchored:
        if self._held(x):
            integer = y.rest == 0 and y.anchor.denominator == 1
            if x.anchor == 1 or (integer and abs(y.anchor) * _bits(x.anchor) < MAX_BITS):
                power = Anchored(
                    x.anchor ** int(y.anchor) if x.anchor != 1 else x.anchor, self.zero
                )
                if x.rest == 0:
                    return power
                logarithm = self._logarithm(Anchored(Fraction(1), x.rest / self._near(x.anchor)))
                return self._multiply(power, self._exponential(self._multiply(y, logarithm)))
        return self._plainly("^", x, y)

    def _root(self, x: Anchored) -> Anchored:
        if x.anchor == 1 and self._held(x):
            return self._raise(x, self.rational(1, 2))
        return self._plainly("sqrt", x)

    def _exponential(self, x: Anchored) -> Anchored:
        if abs(value := self.interval(x)).b < 1e-9:
            return Anchored(Fraction(1), self._ends(value, self.mp.expm1))
        return self._plainly("exp", x)

    def _logarithm(self, x: Anchored) -> Anchored:
        if abs(excess := self.interval(self._subtract(x, self.rational(1)))).b < 1e-9:
            return Anchored(Fraction(0), self._ends(excess, self.mp.log1p))
        return self._plainly("log", x)

    def _odd(self, name: str, x: Anchored, tail: Callable[[Any], Any]) -> Anchored:
        """An odd function that is 1 − tail(x)."""
        value = self.interval(x)
        if not 1 < abs(value).a <= abs(value).b < 1e304:
            return self._plainly(name, x)
        sign = 1 if value.a > 0 else -1
        return Anchored(Fraction(sign), -sign * tail(abs(value)))

    def _upper_tail(self, x: Any) -> Anchored:
        """erfc of an interval."""
        return Anchored(Fraction(2), -self._erfc(-x)) if x.b < 0 else self.lifted(self._erfc(x))

    def _either(
        self, name: str, x: Anchored, y: Anchored, otherwise: Callable[[Any], Any] | None = None
    ) -> Anchored:
        """The "min" or "max", which keeps its anchor if it is clear which of the two it is."""
        difference = self.interval(self._subtract(x, y))
        if difference.a >= 0 or difference.b <= 0:
            return x if (difference.a >= 0) == (name == "max") else y
        return self.lifted(otherwise(self.interval(x))) if otherwise else self._plainly(name, x, y)


def _bits(fraction: Fraction) -> int:
    return fraction.numerator.bit_length() + fraction.denominator.bit_length()
