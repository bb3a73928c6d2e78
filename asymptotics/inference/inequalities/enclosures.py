"""Interval arithmetic on formulas: an enclosure holds every true value, whatever the round-off."""

import operator
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

from mpmath.ctx_iv import MPIntervalContext
from mpmath.ctx_mp import MPContext

from asymptotics.inference.terms import Term

INCREASING = ("sinh", "tanh", "asinh", "atanh", "asin", "atan", "erf")
LARGEST = 1e305  # of an argument of exp or sin
GAMMA_MINIMUM = 1.47


class Undefined(ArithmeticError):
    """The formula may be undefined somewhere on the intervals, or is too large to work with."""


class Intervals:
    """Arithmetic with `digits` digits, which leaves mpmath's global precision alone."""

    def __init__(self, digits: int) -> None:
        self.iv, self.mp = MPIntervalContext(), MPContext()
        self.iv.dps, self.mp.dps = digits, digits + 20
        self.pad = self.mp.mpf(10) ** -(digits + 5)
        iv = self.iv
        self.operations: dict[str, Callable[..., Any]] = {
            **{name: partial(self._increasing, name) for name in INCREASING},
            "+": operator.add,
            "-": operator.sub,
            "*": operator.mul,
            "neg": operator.neg,
            "/": self._divide,
            "^": self._power,
            "exp": self._exp,
            "log": self._log,
            "abs": abs,
            "number": iv.mpf,
            "gamma": self._gamma,
            "sin": lambda x: iv.sin(self._moderate(x)),
            "cos": lambda x: iv.cos(self._moderate(x)),
            "tan": lambda x: self._divide(iv.sin(self._moderate(x)), iv.cos(x)),
            "sqrt": lambda x: iv.sqrt(self._within(x, 0)),
            "cbrt": lambda x: self._ends(x, lambda end: self.mp.sign(end) * self.mp.cbrt(abs(end))),
            "log2": lambda x: self._log(x) / iv.log(2),
            "log10": lambda x: self._log(x) / iv.log(10),
            "acos": lambda x: iv.pi / 2 - self._increasing("asin", x),
            "cosh": lambda x: iv.sqrt(1 + self._increasing("sinh", x) ** 2),
            "factorial": lambda x: self._gamma(x + 1),
            "floor": lambda x: self._ends(x, self.mp.floor, exact=True),
            "ceil": lambda x: self._ends(x, self.mp.ceil, exact=True),
            "min": partial(self._extreme, min),
            "max": partial(self._extreme, max),
        }

    def enclose(self, term: Term, values: Mapping[str, Any]) -> Any:
        names = {"pi": +self.iv.pi, "e": +self.iv.e, **values}
        return term.fold(self.operations | {"name": names.__getitem__})

    def number(self, exact: Any) -> Any:
        """An enclosure of a sympy number."""
        if exact.is_Rational:
            return self.iv.mpf(exact.p) / exact.q
        if exact.is_infinite:
            return self.iv.mpf(float(exact))
        return self.enclose(Term.from_sympy(exact), {})

    def between(self, low: Any, high: Any) -> Any:
        return self.iv.mpf([self.number(low).a, self.number(high).b])

    def _within(self, x: Any, low: float, high: float = float("inf")) -> Any:
        if not (x.a >= low and x.b <= high):
            raise Undefined
        return x

    def _moderate(self, x: Any) -> Any:
        if any(LARGEST < abs(end) < self.iv.inf for end in (x.a, x.b)):
            raise Undefined
        return x

    def _divide(self, x: Any, y: Any) -> Any:
        if 0 in y:
            raise Undefined
        return x / y

    def _exp(self, x: Any) -> Any:
        return self.iv.exp(self._moderate(x))

    def _log(self, x: Any) -> Any:
        if not x.a > 0:
            raise Undefined
        return self.iv.log(x)

    def _power(self, x: Any, y: Any) -> Any:
        if y.a == y.b and abs(y.a) < 1e6 and (k := int(y.a)) == y.a:
            return x**k if k >= 0 else self._divide(self.iv.mpf(1), x**-k)
        if x.a == 0 and y.a > 0:
            return self.iv.mpf([0, 0 if x.b == 0 else self._power(x.b, y).b])
        return self._exp(y * self._log(x))

    def _gamma(self, x: Any) -> Any:
        self._moderate(x * self._log(x))
        return (
            self._ends(x, self.mp.gamma)
            if x.a > GAMMA_MINIMUM
            else self.iv.gamma(self._within(x, 0, 1e3))
        )

    def _increasing(self, name: str, x: Any) -> Any:
        if name in ("asin", "atanh"):
            self._within(x, -1, 1)
        if name == "atanh" and abs(x).b == 1:
            raise Undefined
        y = self._ends(self._moderate(x), getattr(self.mp, name))
        return self.iv.mpf([max(y.a, -1), min(y.b, 1)]) if name in ("tanh", "erf") else y

    def _ends(self, x: Any, function: Callable[[Any], Any], exact: bool = False) -> Any:
        """An increasing function, from its values at the ends in a higher precision."""
        low, high = (function(self.mp.mpf(end)) for end in x._mpi_)
        pad, sign = 0 if exact else self.pad, self.mp.sign
        return self.iv.mpf([low * (1 - pad * sign(low)), high * (1 + pad * sign(high))])

    def _extreme(self, pick: Callable[..., Any], *parts: Any) -> Any:
        return reduce(lambda x, y: self.iv.mpf([pick(x.a, y.a), pick(x.b, y.b)]), parts)
