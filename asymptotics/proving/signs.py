"""Exact proofs of the sign of an expression. False means only that none was found."""

from collections.abc import Sequence

import sympy

from asymptotics.errors import InputError
from asymptotics.proving.arithmetic.anchors import AnchoredEnclosures
from asymptotics.proving.arithmetic.enclosures import DIGITS, Enclosures
from asymptotics.proving.arithmetic.intervals import Undefined

MAX_RADICALS = 4


def is_nonnegative(expression: sympy.Expr, given: Sequence[sympy.Rel] = ()) -> bool:
    return _nonnegative(_assuming(expression, given), MAX_RADICALS)


def is_positive(expression: sympy.Expr, given: Sequence[sympy.Rel] = ()) -> bool:
    expression = _assuming(expression, given)
    return bool(
        _signed(expression).is_positive
        or _signed(_factored(sympy.expand(expression))[0]).is_positive
    )


def sign_of(number: sympy.Expr) -> int | None:
    """By an enclosure, or exactly where it is 0. None if neither shows it."""
    if number.is_Rational or number.is_infinite:
        return int(sympy.sign(number)) if number.is_extended_real else None
    for arithmetic in (Enclosures(DIGITS[0]), AnchoredEnclosures(DIGITS[1])):
        try:
            enclosure = arithmetic.interval(arithmetic.number(number))
        except Undefined:
            continue
        except (InputError, KeyError):  # a function that is not on our list, or a symbol
            return None
        if not enclosure.has_zero:
            return 1 if enclosure.low > 0 else -1
    return 0 if sympy.simplify(number) == 0 else None


def _signed(expression: sympy.Expr) -> sympy.Expr:
    """Each irrational constant as an unknown of its sign, which sympy would guess from digits."""
    if expression.is_Rational or expression.is_Symbol or not isinstance(expression, sympy.Expr):
        return expression
    if expression.is_number:
        sign = sign_of(expression)
        return sympy.Dummy() if sign is None else sign * sympy.Dummy(positive=True)
    if expression.is_Add:
        constant, rest = expression.as_independent(*expression.free_symbols, as_Add=True)
        return sympy.Add(*map(_signed, (constant, *sympy.Add.make_args(rest))))
    return expression.func(*map(_signed, expression.args)) if expression.args else expression


def factors(expression: sympy.Expr) -> list[tuple[sympy.Expr, sympy.Expr]]:
    """Pairs (base, power) whose product is the expression."""
    product, hidden = _factored(expression)
    return [factor.xreplace(hidden).as_base_exp() for factor in sympy.Mul.make_args(product)]


def _assuming(expression: sympy.Expr, given: Sequence[sympy.Rel]) -> sympy.Expr:
    """Each hypothesis `a <= b` (or >=, or =) is used by putting b ∓ slack in the place of a."""
    for hypothesis in given:
        strict = "=" not in hypothesis.rel_op
        slack = sympy.Dummy(positive=True) if strict else sympy.Dummy(nonnegative=True)
        sign = {"<": -1, "=": 0, ">": 1}[hypothesis.rel_op[0]]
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
    if _signed(expression).is_nonnegative:
        return True
    expanded = sympy.expand(expression)
    if _signed(sympy.Add(*[c * m for m, c in _terms(expanded).items()])).is_nonnegative:
        return True
    if _signed(_factored(expanded)[0]).is_nonnegative:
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
