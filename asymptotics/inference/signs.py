"""Exact proofs of the sign of an expression. False means only that none was found."""

from collections.abc import Sequence

import sympy

from asymptotics.errors import InputError

MAX_RADICALS = 4


def is_nonnegative(expression: sympy.Expr, given: Sequence[sympy.Rel] = ()) -> bool:
    return _nonnegative(_assuming(expression, given), MAX_RADICALS)


def is_positive(expression: sympy.Expr, given: Sequence[sympy.Rel] = ()) -> bool:
    expression = _assuming(expression, given)
    return bool(expression.is_positive or _factored(sympy.expand(expression))[0].is_positive)


def factors(expression: sympy.Expr) -> list[tuple[sympy.Expr, sympy.Expr]]:
    """Pairs (base, power) whose product is the expression."""
    product, hidden = _factored(expression)
    return [factor.xreplace(hidden).as_base_exp() for factor in sympy.Mul.make_args(product)]


def _assuming(expression: sympy.Expr, given: Sequence[sympy.Rel]) -> sympy.Expr:
    """Each hypothesis `a <= b` (or `a >= b`) is used by putting b ∓ slack in the place of a."""
    for hypothesis in given:
        if hypothesis is sympy.true:  # it already follows from the symbols' assumptions
            continue
        if not isinstance(hypothesis, sympy.Le | sympy.Lt | sympy.Ge | sympy.Gt):
            raise InputError(f"a hypothesis must be an inequality that can hold, not {hypothesis}")
        strict = isinstance(hypothesis, sympy.Lt | sympy.Gt)
        slack = sympy.Dummy(positive=True) if strict else sympy.Dummy(nonnegative=True)
        sign = 1 if hypothesis.lhs == hypothesis.gts else -1
        expression = expression.subs(hypothesis.lhs, hypothesis.rhs + sign * slack)
    return expression


def _factored(expression: sympy.Expr) -> tuple[sympy.Expr, dict[sympy.Dummy, sympy.Expr]]:
    """With unknowns for the exponentials: sympy takes exp(10⁶x) for a polynomial of degree 10⁶."""
    powers = [
        p
        for p in sympy.ordered(expression.atoms(sympy.exp, sympy.Pow))
        if not p.is_Pow or not p.exp.is_Rational or p.exp.q > 12
    ]
    masks = {power: sympy.Dummy(positive=power.is_positive) for power in powers}
    return sympy.factor(expression.xreplace(masks)), {mask: p for p, mask in masks.items()}


def _nonnegative(expression: sympy.Expr, radicals: int) -> bool:
    if expression.is_nonnegative:
        return True
    expanded = sympy.expand(expression)
    if sympy.Add(*[c * m for m, c in _terms(expanded).items()]).is_nonnegative:
        return True
    if _factored(expanded)[0].is_nonnegative:
        return True
    return radicals > 0 and _by_squaring(expanded, radicals - 1)


def _terms(expanded: sympy.Expr) -> dict[sympy.Expr, sympy.Expr]:
    """Each monomial with its whole numerical coefficient, such as 2√2 − 1."""
    terms: dict[sympy.Expr, sympy.Expr] = {}
    for term in sympy.Add.make_args(expanded):
        coefficient, monomial = term.as_independent(*expanded.free_symbols, as_Add=False)
        terms[monomial] = terms.get(monomial, 0) + coefficient
    return terms


def _by_squaring(expanded: sympy.Expr, radicals: int) -> bool:
    """a + b√r ≥ 0 if one of its terms is non-negative and has the larger square."""
    roots = [p for p in expanded.atoms(sympy.Pow) if p.exp == sympy.S.Half and p.free_symbols]
    if not roots:
        return False
    root, stand_in = max(sympy.ordered(roots), key=sympy.count_ops), sympy.Dummy()
    linear = expanded.xreplace({root: stand_in}).as_poly(stand_in)
    if linear is None or linear.degree() != 1 or not _nonnegative(root.base, radicals):
        return False
    b, a = linear.all_coeffs()
    gap = a**2 - b**2 * root.base
    ways = ((a, b), (a, gap), (b, -gap))
    return any(all(_nonnegative(part, radicals) for part in way) for way in ways)
