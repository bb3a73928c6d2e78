"""Interval arithmetic on formulas: an enclosure holds every true value, whatever the round-off."""

import math
import operator
from bisect import bisect_right
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

from mpmath.ctx_iv import MPIntervalContext
from mpmath.ctx_mp import MPContext

from asymptotics.inference.terms import FUNCTIONS, Term

INCREASING = ("sinh", "tanh", "asinh", "atanh", "asin", "atan", "erf")
LARGEST = 1e305  # of an argument of exp or sin
ERFC_LARGEST = 1e150  # mpmath overflows soon after
GAMMA_MINIMUM = 1.47
SINGLE_TERMS = 5000  # of a series; later ones are enclosed in blocks


class Undefined(ArithmeticError):
    """The formula may be undefined somewhere on the intervals, or is too large to work with."""


class Intervals:
    """Arithmetic with `digits` digits, which leaves mpmath's global precision alone."""

    allowance = 80_000  # operations left to spend on the terms of series

    def __init__(self, digits: int) -> None:
        self.iv, self.mp = MPIntervalContext(), MPContext()
        self.iv.dps, self.mp.dps = digits, digits + 20
        self.pad = self.mp.mpf(10) ** -(digits + 5)
        self.totals: dict[Any, tuple[list[int], list[Any]]] = {}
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
            "binomial": self._binomial,
            "erfc": self._erfc,
            "Phi": lambda x: self._erfc(-x / iv.sqrt(2)) / 2,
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
        def named(name: str) -> Any:
            return values[name] if name in values else self.lifted(+getattr(self.iv, name))

        return term.fold(self.operations | {"name": named, "series": partial(self._series, values)})

    def lifted(self, interval: Any) -> Any:
        """An interval as a value of this arithmetic."""
        return interval

    def interval(self, value: Any) -> Any:
        """A value of this arithmetic as an interval."""
        return value

    def number(self, exact: Any) -> Any:
        """An enclosure of a sympy number."""
        if exact.is_Rational:
            return self.rational(exact.p, exact.q)
        if exact.is_infinite:
            return self.iv.mpf(float(exact))
        return self.enclose(Term.from_sympy(exact), {})

    def rational(self, numerator: int, denominator: int = 1) -> Any:
        return self.iv.mpf(numerator) / denominator

    def between(self, low: Any, high: Any) -> Any:
        return self.iv.mpf([self.number(low).a, self.number(high).b])

    def _series(self, values: Mapping[str, Any], series: Term) -> Any:
        """Running totals are kept, so that a longer sum costs only its new terms."""
        body, *ends = series.parts
        first, last = (whole(self.interval(self.enclose(end, values))) for end in ends)
        if first is None or last is None:
            raise Undefined
        adding = series.head == "Sum"
        cost = sum(8 if node.head in FUNCTIONS else 1 for node in body.nodes())
        join = self.operations["+" if adding else "*"]

        def block(start: int, count: int) -> Any:
            self.allowance -= cost
            if self.allowance < 0:
                raise Undefined
            if count == 1:
                return self.enclose(body, {**values, series.text: self.rational(start)})
            index = self.lifted(self.iv.mpf([start, start + count - 1]))
            each = self.interval(self.enclose(body, {**values, series.text: index}))
            return self.lifted(each * count if adding else self._exp(count * self._log(each)))

        key = (series, first, *(values[name] for name in sorted(body.variables - {series.text})))
        stops, totals = self.totals.setdefault(key, ([first], [self.rational(int(not adding))]))
        while stops[-1] + (count := _block_length(stops[-1] - first)) <= last + 1:
            totals.append(join(totals[-1], block(stops[-1], count)))
            stops.append(stops[-1] + count)
        known = max(bisect_right(stops, last + 1) - 1, 0)
        left = last + 1 - stops[known]
        return join(totals[known], block(stops[known], left)) if left > 0 else totals[known]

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

    def _binomial(self, n: Any, k: Any) -> Any:
        top, chosen = whole(n), whole(k)
        if top is not None and chosen is not None and top >= 0:
            if not 0 <= chosen <= top:
                return self.iv.mpf(0)
            if min(chosen, top - chosen) * top.bit_length() < 20_000:
                return self.iv.mpf(math.comb(top, chosen))
        return self._gamma(n + 1) / (self._gamma(k + 1) * self._gamma(n - k + 1))

    def _erfc(self, x: Any) -> Any:
        near = self.iv.mpf([max(-ERFC_LARGEST, min(end, ERFC_LARGEST)) for end in (x.a, x.b)])
        y = self._ends(-near, lambda end: self.mp.erfc(-end))
        return self.iv.mpf([y.a if x.b <= ERFC_LARGEST else 0, min(y.b, 2)])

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


def whole(x: Any) -> int | None:
    """The integer that an interval is, if it is one of moderate size."""
    low, high = x._mpi_
    if low != high or not abs(x) < LARGEST:
        return None
    return int(x) if int(x) == x else None


def _block_length(done: int) -> int:
    return 1 if done < SINGLE_TERMS else done // (64 if done < 10**7 else 4)
