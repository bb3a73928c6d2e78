"""Interval arithmetic on formulas: an enclosure holds every true value, whatever the round-off."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from flint import ctx

from asymptotics.formulas.terms import ARITHMETIC, FUNCTIONS, Term
from asymptotics.proving.arithmetic import intervals as iv
from asymptotics.proving.arithmetic.intervals import TWO, UNIT, Interval, Undefined

DIGITS = (40, 700)  # the second resolves x³ beside x down to x = 10⁻³⁰⁰
SINGLE_TERMS = 5000  # of a series; later ones are enclosed in blocks
OPERATIONS: dict[str, Callable[..., Interval]] = {
    **ARITHMETIC,
    **{name: getattr(iv, name) for name in FUNCTIONS if hasattr(iv, name)},
    "abs": abs,
    "min": iv.minimum,
    "max": iv.maximum,
    "log2": lambda x: iv.log(x) / iv.log(TWO),
    "log10": lambda x: iv.log(x) / iv.log(Interval.of(10)),
    "factorial": lambda x: iv.gamma(x + UNIT),
    "Phi": lambda x: iv.erfc(-x / iv.sqrt(TWO)) / TWO,
}
CONSTANTS: dict[str, Callable[[], Interval]] = {"pi": iv.pi, "e": partial(iv.exp, UNIT)}


class Enclosures:
    """Arithmetic with `digits` digits, which leaves python-flint's precision as it found it."""

    allowance = 80_000  # operations left to spend on the terms of series

    def __init__(self, digits: int) -> None:
        self.digits = digits
        self.totals: dict[Any, tuple[list[int], list[Any]]] = {}
        self.operations: dict[str, Callable[..., Any]] = dict(OPERATIONS)

    def enclose(self, term: Term, values: Mapping[str, Any]) -> Any:
        leaves: dict[str, Callable[..., Any]] = {
            "name": lambda name: values[name] if name in values else self.lifted(CONSTANTS[name]()),
            "number": lambda text: self.rational(*Fraction(text).as_integer_ratio()),
            "series": partial(self._series, values),
        }
        with self.precision():
            return term.fold(self.operations | leaves)

    def precision(self) -> Any:
        return ctx.workdps(self.digits)

    def lifted(self, interval: Interval) -> Any:
        """An interval as a value of this arithmetic."""
        return interval

    def interval(self, value: Any) -> Interval:
        """A value of this arithmetic as an interval."""
        return value

    def rational(self, numerator: int, denominator: int = 1) -> Any:
        return Interval.of(numerator, denominator)

    def number(self, exact: Any) -> Any:
        """An enclosure of a sympy number."""
        if not exact.is_Rational:
            return self.enclose(Term.from_sympy(exact), {})
        with self.precision():
            return self.rational(int(exact.p), int(exact.q))

    def between(self, low: Any, high: Any) -> Interval:
        return Interval(
            self.number(low).low if low.is_finite else iv.MINUS_INFINITY,
            self.number(high).high if high.is_finite else iv.INFINITY,
        )

    def _series(self, values: Mapping[str, Any], series: Term) -> Any:
        """Running totals are kept, so that a longer sum costs only its new terms."""
        body, *ends = series.parts
        first, last = (self.interval(self.enclose(end, values)).whole for end in ends)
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
            index = self.lifted(Interval.of(start).hull(Interval.of(start + count - 1)))
            each = self.interval(self.enclose(body, {**values, series.text: index}))
            times = Interval.of(count)
            return self.lifted(each * times if adding else iv.exp(times * iv.log(each)))

        key = (series, first, *(values[name] for name in sorted(body.variables - {series.text})))
        stops, totals = self.totals.setdefault(key, ([first], [self.rational(int(not adding))]))
        while stops[-1] + (count := _block_length(stops[-1] - first)) <= last + 1:
            totals.append(join(totals[-1], block(stops[-1], count)))
            stops.append(stops[-1] + count)
        known = max(bisect_right(stops, last + 1) - 1, 0)
        left = last + 1 - stops[known]
        return join(totals[known], block(stops[known], left)) if left > 0 else totals[known]


def _block_length(done: int) -> int:
    return 1 if done < SINGLE_TERMS else done // (64 if done < 10**7 else 4)
