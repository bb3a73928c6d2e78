"""Prove an inequality by exact algebra. Each proof gives its method in words, or None."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise

import sympy

from asymptotics.formulas.ranges import Range
from asymptotics.formulas.terms import Term
from asymptotics.proving.inequalities.statement import Inequality, Point, Statement
from asymptotics.proving.signs import is_nonnegative, is_positive

MAX_DEGREE, MAX_TERMS = 60, 3000


def gap(statement: Statement, symbols: Mapping[str, sympy.Expr] | None = None) -> sympy.Expr:
    """large − small, by default in real symbols."""
    symbols = symbols or {name: sympy.Symbol(name, real=True) for name in statement.ranges}
    inequality = statement.inequality
    return inequality.large.to_sympy(symbols) - inequality.small.to_sympy(symbols)


def by_algebra(statement: Statement, tied: bool) -> str | None:
    """`tied` says that the two sides have been equal at every point tried."""
    difference, strict = gap(statement), statement.inequality.strict
    if terms_when_expanded(difference) > MAX_TERMS:
        return None
    if not strict and sympy.expand(difference) == 0:
        return "the two sides expand to the same expression"
    if not strict and tied and sympy.simplify(difference) == 0:
        return "the two sides simplify to the same expression"
    if not strict and (squares := _sum_of_squares(difference)):
        return f"the gap between the sides is a sum of squares, {squares}"
    if not strict and _sign_changes(statement) == []:
        return "the gap is a rational function, and isolating its roots shows no change of sign"
    shifted = {name: _shifted(name, span) for name, span in statement.ranges.items()}
    difference = gap(statement, shifted)
    if terms_when_expanded(difference) > MAX_TERMS:
        return None
    if not (is_positive if strict else is_nonnegative)(difference):
        return None
    signs = "is plainly positive" if strict else "has only non-negative terms or factors"
    return f"measured from the ends of the ranges, the gap {signs}"


def suspects(statement: Statement) -> Iterator[Point]:
    """In one variable: where a rational gap is negative, however narrowly, and where a polynomial
    condition is 0, which may be a point on its own."""
    values = _sign_changes(statement) or []
    for condition in statement.given if len(statement.ranges) == 1 else ():
        edge = gap(Statement(condition, statement.ranges))
        if edge.free_symbols and edge.is_polynomial() and terms_when_expanded(edge) < MAX_DEGREE:
            roots = sympy.roots(edge, cubics=False, quartics=False, filter="R")
            values += [root for root in roots if not root.has(sympy.I)]
    for value in values:
        yield dict.fromkeys(statement.ranges, value)


def from_conditions(statement: Statement) -> bool:
    """The gap is a positive multiple of a condition's, plus something that algebra can sign."""
    for condition in statement.given:
        for scale in (Term("number", text="1"), *_ratio(statement, condition)):
            inequality = statement.inequality
            scaled = Term("*", (scale, condition.gap))
            rest = Inequality(scaled, inequality.gap, inequality.strict and not condition.strict)
            if by_algebra(Statement(rest, statement.ranges), tied=False):
                return True
    return False


def _ratio(statement: Statement, condition: Inequality) -> list[Term]:
    ratio = sympy.cancel(gap(statement) / gap(Statement(condition, statement.ranges)))
    return [Term.from_sympy(ratio)] if ratio.is_Rational and ratio > 0 else []


def _shifted(name: str, span: Range) -> sympy.Expr:
    """The variable as its distance from a finite end. Ignoring the other end only widens it."""
    lower = span.low.is_finite and (span.low >= 0 or not span.high.is_finite)
    upper = span.high.is_finite and (span.high <= 0 or not span.low.is_finite)
    if span.low == span.high and abs(span.low) <= 100:
        return span.low
    if not (lower or upper):
        return sympy.Symbol(name, real=True)
    open_end = span.open_low if lower else span.open_high
    step = sympy.Symbol(name, **{"positive" if open_end else "nonnegative": True})
    return span.low + step if lower else span.high - step


def terms_when_expanded(expression: sympy.Expr) -> float:
    """About how many terms multiplying out would give."""
    powers = expression.exp.atoms(sympy.Rational) if expression.is_Pow else ()
    if any(abs(power) > MAX_TERMS for power in powers):
        return float("inf")
    parts = [terms_when_expanded(part) for part in expression.args]
    if expression.is_Mul:
        return math.prod(parts)
    if expression.is_Pow and expression.exp.is_Rational:
        power = min(int(abs(expression.exp)) + 1, 1000)
        return float(sympy.binomial(int(min(parts[0], 1e4)) + power - 2, power - 1)) + parts[0] - 1
    return sum(parts) if expression.is_Add else max([1, *parts])


def _sum_of_squares(difference: sympy.Expr) -> str:
    """Complete the squares of a quadratic, if it is nowhere negative."""
    symbols = sorted(difference.free_symbols, key=str)
    if not symbols or not difference.is_polynomial(*symbols):
        return ""
    rest, squares = sympy.Poly(difference, *symbols), []
    if rest.total_degree() != 2 or not (rest.domain.is_ZZ or rest.domain.is_QQ):
        return ""
    for x in symbols:
        weight, slope = rest.coeff_monomial(x**2), rest.diff(x).as_expr()
        if weight < 0 or (weight == 0 and slope != 0):
            return ""
        if weight > 0:
            squares.append(weight * sympy.UnevaluatedExpr(sympy.expand(slope / (2 * weight))) ** 2)
            rest = sympy.Poly(rest.as_expr() - slope**2 / (4 * weight), *symbols)
    left = rest.as_expr()
    if left < 0:
        return ""
    return " + ".join(str(term) for term in (*squares, left) if term != 0).replace("**", "^")


def _sign_changes(statement: Statement) -> list[sympy.Expr] | None:
    """For a rational gap in one variable: a point in each stretch where it is negative."""
    difference = gap(statement)
    if len(statement.ranges) != 1 or len(difference.free_symbols) != 1:
        return None
    (x,), (span,) = difference.free_symbols, statement.ranges.values()
    ends = [end for end in (span.low, span.high) if end.is_finite]
    if not difference.is_rational_function(x) or terms_when_expanded(difference) > MAX_TERMS:
        return None
    signed = sympy.Poly(sympy.prod(sympy.fraction(sympy.together(difference))), x)
    rational = (signed.domain.is_ZZ or signed.domain.is_QQ) and all(e.is_Rational for e in ends)
    if not rational or not 0 < signed.degree() <= MAX_DEGREE or span.low == span.high:
        return None
    marked, width = (signed * sympy.prod(x - end for end in ends)).sqf_part(), sympy.S(1)
    while True:  # until the roots' intervals are apart, so that a point lies between each pair
        roots = [interval for interval, _ in marked.intervals(eps=width)]
        gaps = [(a[1], b[0]) for a, b in pairwise(roots)]
        if all(a < b for a, b in gaps):
            break
        width /= 1000
    outer = [roots[0][0] - 1, roots[-1][1] + 1] if roots else [sympy.S(0)]
    points = [*outer, *((a + b) / 2 for a, b in gaps)]
    return [point for point in points if span.low < point < span.high and signed.eval(point) < 0]
