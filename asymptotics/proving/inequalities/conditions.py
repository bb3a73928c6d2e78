"""Follow the surface on which a condition is an equation, by solving it for one variable.

Points drawn at random never meet an equation, and seldom come near a boundary.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import sympy

from asymptotics.errors import InputError
from asymptotics.formulas.terms import Term
from asymptotics.proving.inequalities import algebra, domain
from asymptotics.proving.inequalities.statement import Inequality, Statement

MAX_BOUNDARIES = 3  # conditions whose boundaries get a search of their own


def without_equations(statement: Statement) -> list[Statement]:
    """Statements that together say the same, with a variable less for each equation solved."""
    loose = [each for each in statement.given if not each.strict]
    gaps = [algebra.gap(Statement(each, statement.ranges)) for each in loose]
    for (a, one), (b, other) in itertools.combinations(zip(loose, gaps, strict=True), 2):
        if not (one.free_symbols and one.free_symbols == other.free_symbols):
            continue
        ratio = sympy.cancel(one / other)
        if ratio.is_Rational and ratio < 0 and (branches := _solved(statement, a, b)):
            return [part for branch in branches for part in without_equations(branch)]
    return [statement]


def boundaries(statement: Statement) -> Iterator[Statement]:
    """Where one condition is only just met. Their `solved` lead back to this statement."""
    for condition in statement.given[:MAX_BOUNDARIES]:
        if not condition.strict and len(statement.ranges) > 1:
            yield from _solved(replace(statement, solved={}), condition)


def _solved(statement: Statement, *equation: Inequality) -> list[Statement]:
    """A statement for each root, in the last variable of degree 1 or else of degree 2."""
    if domain.doubtful(Statement(equation[0], statement.ranges)):
        return []
    gap = sympy.numer(sympy.together(algebra.gap(Statement(equation[0], statement.ranges))))
    if algebra.terms_when_expanded(gap) > algebra.MAX_TERMS:
        return []
    rest = tuple(each for each in statement.given if each not in equation)
    symbols = sorted(gap.free_symbols, key=str, reverse=True)
    polynomials = [sympy.Poly(gap, x) for x in symbols if gap.is_polynomial(x)]
    for polynomial in sorted(polynomials, key=sympy.Poly.degree):
        try:
            roots, real = _roots(statement, polynomial)
        except InputError:  # sympy rewrote it with a function that is not on our list
            continue
        if roots:
            given = replace(statement, given=(*rest, *real))
            return [_substituted(given, polynomial.gen.name, root) for root in roots]
    return []


def _roots(statement: Statement, polynomial: sympy.Poly) -> tuple[list[Term], list[Inequality]]:
    """Every root that the range may hold, with the condition for them to be real."""
    span, (a, *lower) = statement.ranges[polynomial.gen.name], polynomial.all_coeffs()
    reciprocal = Inequality(domain.ZERO, Term("/", (domain.ONE, Term.from_sympy(a))), False)
    if len(lower) not in (1, 2) or domain.doubtful(Statement(reciprocal, statement.ranges)):
        return [], []
    if len(lower) == 1:
        root = Term.from_sympy(-lower[0] / a)
        return [root] * (not span.integer or domain.is_whole(root, statement.ranges)), []
    if span.integer:
        return [], []
    vertex = -lower[0] / (2 * a)
    square = Term.from_sympy(sympy.expand(vertex**2 - lower[1] / a))
    signs = "+" * ((vertex >= span.high) != sympy.true) + "-" * ((vertex <= span.low) != sympy.true)
    roots = [Term(sign, (Term.from_sympy(vertex), Term("sqrt", (square,)))) for sign in signs]
    return roots, [Inequality(domain.ZERO, square, False)]


def _substituted(statement: Statement, name: str, root: Term) -> Statement:
    span, values = statement.ranges[name], {name: root}
    given = [each.substituted(values) for each in statement.given]
    if span.low.is_finite:
        given.append(Inequality(Term.from_sympy(span.low), root, span.open_low))
    if span.high.is_finite:
        given.append(Inequality(root, Term.from_sympy(span.high), span.open_high))
    return Statement(
        statement.inequality.substituted(values),
        {x: other for x, other in statement.ranges.items() if x != name},
        tuple(given),
        {x: term.substituted(values) for x, term in statement.solved.items()} | values,
    )
