"""Exact proofs that an expression is non-negative. False means only that none was found."""

from collections.abc import Sequence

import sympy

MAX_RADICALS = 4


def is_nonnegative(expression: sympy.Expr, given: Sequence[sympy.Rel] = ()) -> bool:
    """Each hypothesis `a <= b` (or `a >= b`) is used by putting b ∓ slack in the place of a."""
    for hypothesis in given:
        slack = sympy.Dummy(nonnegative=True)
        sign = 1 if hypothesis.lhs == hypothesis.gts else -1
        expression = expression.subs(hypothesis.lhs, hypothesis.rhs + sign * slack)
    return _nonnegative(expression, MAX_RADICALS)


def factored(expression: sympy.Expr) -> sympy.Expr:
    """With exponentials as unknowns: sympy takes exp(10⁶x) for a polynomial of degree 10⁶."""
    powers = [
        p
        for p in expression.atoms(sympy.exp, sympy.Pow)
        if not p.is_Pow or not p.exp.is_Rational or p.exp.q > 12
    ]
    masks = {power: sympy.Dummy(positive=power.is_positive) for power in powers}
    return sympy.factor(expression.xreplace(masks))


def _nonnegative(expression: sympy.Expr, radicals: int) -> bool:
    if expression.is_nonnegative:
        return True
    expanded = sympy.expand(expression)
    if sympy.Add(*[c * m for m, c in _terms(expanded).items()]).is_nonnegative:
        return True
    if factored(expanded).is_nonnegative:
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
