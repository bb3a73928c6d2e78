"""Does a relation follow from others, by adding multiples of them and of their products?

A linear program in floating point proposes the multiples, and exact arithmetic has the last word.
"""

import itertools
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import sympy

from asymptotics.proving.signs import is_nonnegative, is_positive

LARGEST_MULTIPLE = 10**6  # and the largest denominator of one
PREFER_STRICT = 1e-6  # breaks ties in the linear program, and decides nothing


class Fact(NamedTuple):
    """gap ≥ 0, or gap > 0 if `strict`. An equation is two facts."""

    gap: sympy.Expr
    strict: bool


def follows(goal: Fact, facts: Sequence[Fact]) -> bool:
    symbols = sympy.ordered(set().union(*(fact.gap.free_symbols for fact in (goal, *facts))))
    known = [form for fact in facts for form in _forms(fact)]
    known += [Fact(y, bool(x.is_nonzero)) for x in symbols for y in (x, x**2) if y.is_nonnegative]
    goals = _forms(goal)
    if any(_is_combination(form, known) for form in goals):
        return True
    pairs = itertools.combinations_with_replacement(known, 2)
    known += [Fact(sympy.expand(a.gap * b.gap), a.strict and b.strict) for a, b in pairs]
    return any(_is_combination(form, known) for form in goals)


def _forms(fact: Fact) -> list[Fact]:
    """Multiplied out, and also cleared of a positive denominator."""
    numerator, denominator = sympy.fraction(sympy.together(fact.gap))
    cleared = not denominator.is_Rational and is_positive(denominator)
    return [Fact(sympy.expand(gap), fact.strict) for gap in (fact.gap, *[numerator] * cleared)]


def _is_combination(goal: Fact, facts: Sequence[Fact]) -> bool:
    used = [(k, fact) for k, fact in zip(_multiples(goal, facts), facts, strict=False) if k > 0]
    rest = sympy.expand(goal.gap - sympy.Add(*(k * fact.gap for k, fact in used)))
    strict = goal.strict and not any(fact.strict for _, fact in used)
    return rest.is_number and (is_positive if strict else is_nonnegative)(rest)


def _multiples(goal: Fact, facts: Sequence[Fact]) -> list[sympy.Rational]:
    """They cancel each monomial of the goal and leave the largest constant, if any do."""
    from scipy.optimize import linprog

    parts = [
        fact.gap.as_independent(*fact.gap.free_symbols, as_Add=True) for fact in (*facts, goal)
    ]
    terms = [varying.as_coefficients_dict() for _, varying in parts]
    monomials = list(sympy.ordered({monomial for each in terms for monomial in each}))
    matrix = np.array([[float(each.get(monomial, 0)) for each in terms] for monomial in monomials])
    cost = [
        float(c) - PREFER_STRICT * fact.strict for (c, _), fact in zip(parts, facts, strict=False)
    ]
    if not (facts and np.isfinite(matrix).all() and np.isfinite(cost).all()):
        return []
    found = linprog(cost, A_eq=matrix[:, :-1], b_eq=matrix[:, -1], bounds=(0, LARGEST_MULTIPLE)).x
    multiples = [] if found is None else found.tolist()
    return [sympy.Rational(Fraction(k).limit_denominator(LARGEST_MULTIPLE)) for k in multiples]
