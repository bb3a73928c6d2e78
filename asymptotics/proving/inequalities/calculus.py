"""Prove f ≥ 0 on one box as a calculus course would, with interval arithmetic at the bottom.

Where a derivative keeps one sign, the least value is on a face. That settles inequalities that are
tight at a corner, and it holds on unbounded ranges too. With one variable there are more rules:
limits at singular or infinite ends, the signs of factors, absolute values and logarithms.
"""

from dataclasses import replace
from functools import cache
from typing import Any

import sympy

from asymptotics.errors import InputError
from asymptotics.formulas.ranges import Range
from asymptotics.formulas.terms import Term
from asymptotics.proving.arithmetic.enclosures import Enclosures
from asymptotics.proving.arithmetic.intervals import Interval, Undefined
from asymptotics.proving.arithmetic.limits import confirmed_limit
from asymptotics.proving.inequalities.algebra import terms_when_expanded
from asymptotics.proving.signs import factors

Box = dict[sympy.Symbol, Range]
SMOOTH_DEPTH = 7  # derivatives taken in a row, for one variable
SHORT = 40  # operations in a formula that is worth factoring, or taking the limit of
JUMPS = (sympy.floor, sympy.ceiling, sympy.Abs, sympy.Min, sympy.Max)
CONTINUOUS = (  # wherever their arguments are
    *(sympy.Symbol, sympy.Rational, sympy.NumberSymbol, sympy.Add, sympy.Mul, sympy.Abs, sympy.exp),
    *(sympy.sin, sympy.cos, sympy.atan, sympy.sinh, sympy.cosh, sympy.tanh, sympy.asinh, sympy.erf),
)


class Calculus:
    """Proofs in so many `variables`. `work` counts their cost in interval operations.

    `limits` are those from sympy that a proof of some part has used.
    """

    def __init__(self, variables: int, budget: int) -> None:
        self.work, self.budget, self.single = 0, budget, variables == 1
        self.depth = {1: SMOOTH_DEPTH, 2: 2}.get(variables, 1)
        self.intervals, self.known = Enclosures(30), dict[Any, bool]()
        self.limits: dict[sympy.Limit, sympy.Expr] = {}
        self.term = cache(self._term)
        self.factors = cache(self._factors)
        self.limit = cache(self._limit)

    def holds(self, f: sympy.Expr, box: Box, depth: int, strict: bool, factor: bool = True) -> bool:
        """f is defined and f ≥ 0 (or f > 0) on the box. False means that no proof was found."""
        if (key := (f, *box.items(), depth, strict, factor)) not in self.known:
            self.known[key] = self._holds(f, box, depth, strict, factor)
        return self.known[key]

    def _holds(self, f: sympy.Expr, box: Box, depth: int, strict: bool, factor: bool) -> bool:
        if f == 0:
            return not strict
        values = self._enclosure(f, box)
        if values is not None and (values.low > 0 or (values.low == 0 and not strict)):
            return True
        if not depth or not box or self.work > self.budget:
            return False
        if not self.single:
            possible = values is not None and values.high >= 0 and not f.has(*JUMPS)
            return possible and self._by_slope(f, box, depth, strict)
        sample = self._enclosure(f, {x: Range(span.middle, span.middle) for x, span in box.items()})
        if sample is None or sample.high < 0:
            return False
        if values is None and not self._continuous(f, box, depth):
            return False
        if f.has(*JUMPS):
            return self._without_bars(f, box, depth, strict)
        return (
            (factor and self._by_factors(f, box, depth, strict))
            or self._by_slope(f, box, depth, strict)
            or self._by_logarithms(f, box, depth, strict)
        )

    def _by_slope(self, f: sympy.Expr, box: Box, depth: int, strict: bool) -> bool:
        """f is non-negative at one end and rises from it, by the mean value theorem."""
        for x, span in ((x, span) for x, span in box.items() if f.has(x)):
            rest = {y: other for y, other in box.items() if y != x}
            inside = box | {x: replace(span, open_low=True, open_high=True)}
            for end, is_open, sign in (span.low, span.open_low, 1), (span.high, span.open_high, -1):
                face = self._enclosure(f, rest | {x: Range(end, end)}) if end.is_finite else None
                if face is not None:  # only the sign of the start matters
                    start = sympy.S.One if face.low > 0 else self._substituted(f, x, end)
                elif self.single and self.holds(sign * f.diff(x), inside, depth - 1, False):
                    start = self.limit(f, x, end, sign)
                else:
                    continue
                # If the end is open, f > 0 also follows from a start at 0 and a strict rise.
                ways = [(strict, False), (False, True)] if strict and is_open else [(strict, False)]
                if any(
                    self.holds(start, rest, depth, above)
                    and self.holds(sign * f.diff(x), inside, depth - 1, rising)
                    for above, rising in ways
                ):
                    if face is None:
                        self.limits[sympy.Limit(f, x, end, "+" if sign > 0 else "-")] = start
                    return True
        return False

    def _by_factors(self, f: sympy.Expr, box: Box, depth: int, strict: bool) -> bool:
        product, found = 1, self.factors(f)
        for base, power in found:
            nonzero = strict or not (power.is_number and power > 0)
            if power.is_Integer and power.is_even and not nonzero:
                continue
            sign = self._sign(base, box, depth, nonzero, factor=False)
            if not sign or (sign < 0 and not power.is_Integer):
                return False
            product *= sign if power.is_odd else 1
        return bool(found) and product > 0

    def _by_logarithms(self, f: sympy.Expr, box: Box, depth: int, strict: bool) -> bool:
        """a − b has the sign of log a − log b, which is simpler where one is an exponential."""
        if not (f.is_Add and len(f.args) == 2 and _has_variable_power(f, sympy.exp)):
            return False
        a, b = sorted(f.args, key=lambda term: term.could_extract_minus_sign())
        return self.holds(sympy.log(a) - sympy.log(-b), box, depth - 1, strict)

    def _without_bars(self, f: sympy.Expr, box: Box, depth: int, strict: bool) -> bool:
        for bars in sympy.ordered(f.atoms(sympy.Abs)):
            if sign := self._sign(bars.args[0], box, depth, strict=False):
                return self.holds(f.xreplace({bars: sign * bars.args[0]}), box, depth - 1, strict)
        return False

    def _sign(self, f: sympy.Expr, box: Box, depth: int, strict: bool, factor: bool = True) -> int:
        """1 or −1 if f keeps that sign, and 0 if neither was proved."""
        return next((s for s in (1, -1) if self.holds(s * f, box, depth, strict, factor)), 0)

    def _continuous(self, f: sympy.Expr, box: Box, depth: int) -> bool:
        """Each part keeps inside its domain, though it may reach the edge at an open end."""
        if not all(self._continuous(part, box, depth) for part in f.args):
            return False
        if isinstance(f, CONTINUOUS) or (f.is_Pow and f.exp.is_Integer and f.exp > 0):
            return True
        if f.is_Pow and f.exp.is_Integer:
            return bool(self._sign(f.base, box, depth - 1, strict=True))
        if isinstance(f, sympy.tan):
            return bool(self._sign(sympy.cos(*f.args), box, depth - 1, strict=True))
        if isinstance(f, sympy.asin | sympy.acos | sympy.atanh):
            return self.holds(1 - f.args[0] ** 2, box, depth - 1, True)
        return isinstance(f, sympy.log | sympy.Pow) and self.holds(f.args[0], box, depth - 1, True)

    def _substituted(self, f: sympy.Expr, x: sympy.Symbol, end: sympy.Expr) -> sympy.Expr:
        """f at the end, or NaN if a huge power might come of it."""
        self.work += 40
        towers = _has_variable_power(f, sympy.factorial, sympy.gamma, sympy.binomial)
        modest = len(str(end)) < 25 and not (towers and (abs(end) > 4 or len(str(end)) > 3))
        return f.subs(x, end) if modest else sympy.nan

    def _limit(self, f: sympy.Expr, x: sympy.Symbol, end: sympy.Expr, sign: int) -> sympy.Expr:
        """From inside the range, or NaN."""
        if self.term(f)[1] > SHORT:
            return sympy.nan
        self.work += 1000
        return confirmed_limit(f, x, end, sign)

    def _factors(self, f: sympy.Expr) -> list[tuple[sympy.Expr, sympy.Expr]]:
        """Pairs (base, power) whose product is f; none if that would only repeat f."""
        if self.term(f)[1] > SHORT or terms_when_expanded(f) > SHORT:
            return []
        self.work += 200
        found = factors(f)
        varying = [power for base, power in found if (base**power).free_symbols]
        return [] if varying == [1] else found

    def _term(self, f: sympy.Expr) -> tuple[Term, int]:
        """With the cost of evaluating it."""
        cost = int(sympy.count_ops(f)) + 2
        self.work += 5 * cost
        return Term.from_sympy(f), cost

    def _enclosure(self, f: sympy.Expr, box: Box) -> Interval | None:
        """None unless f is surely defined on all of the closed box."""
        try:
            term, cost = self.term(f)
            self.work += cost
            values = {x.name: self.intervals.between(s.low, s.high) for x, s in box.items()}
            return self.intervals.enclose(term, values)
        except (Undefined, InputError):
            self.work += 5
            return None


def _has_variable_power(f: sympy.Expr, *like: type) -> bool:
    """A power with a variable exponent, or one of the functions `like` it."""
    return any(power.exp.free_symbols for power in f.atoms(sympy.Pow)) or f.has(*like)
