"""sympy's limits, which are sometimes wrong, checked against enclosures near the end."""

import sympy

from asymptotics.errors import InputError
from asymptotics.formulas.terms import Term
from asymptotics.proving.arithmetic.anchors import AnchoredEnclosures
from asymptotics.proving.arithmetic.enclosures import DIGITS
from asymptotics.proving.arithmetic.intervals import Undefined

WRITTEN_OUT = 1300  # decades: past exp(exp(8)), and its cube is within Python's 4,300 digits
DECADES = (1, 2, 4, 8, 16, 32, 64, 128, 256, 10**4, 10**30, 10**300)
CLOSING = 0.9  # even 1/log log log n shrinks by more than this between the last two decades
NEGLIGIBLE = 1e-30  # a difference that is enclosed within this of 0 is no disagreement


class PowerOfTen(sympy.Function):
    """10ᵏ, for a k too large to write the number out."""

    is_integer = is_positive = True

    def as_term(self) -> Term:
        return Term("^", (Term("number", text="10"), Term.from_sympy(self.args[0])))

    def _eval_evalf(self, prec: int) -> sympy.Expr:
        return sympy.exp(self.args[0] * sympy.log(10), evaluate=False).evalf(prec)

    def _sympystr(self, printer: object) -> str:
        digits = str(self.args[0])
        lead = digits.rstrip("0")
        return f"10^({f'{lead}*' * (lead != '1')}10^{len(digits) - len(lead)})"


def power_of_ten(decades: int) -> sympy.Expr:
    return sympy.Integer(10) ** decades if decades <= WRITTEN_OUT else PowerOfTen(decades)


def approach(end: sympy.Expr, side: int, t: sympy.Expr) -> sympy.Expr:
    """A value that tends to the end as t → ∞, from above if `side` is 1 and from below if −1."""
    return end + side / t if end.is_finite else -side * t


def symbolic_limit(f: sympy.Expr, x: sympy.Symbol, end: sympy.Expr, side: int) -> sympy.Expr:
    """sympy's word alone: a real number, ±∞, or else NaN."""
    try:
        value = sympy.limit(f, x, end, "+" if side > 0 else "-")
    except Exception:  # sympy gives up on a limit in many ways
        return sympy.nan
    definite = value.is_extended_real and not value.has(sympy.Limit, sympy.AccumBounds)
    return value if definite else sympy.nan


def confirmed_limit(f: sympy.Expr, x: sympy.Symbol, end: sympy.Expr, side: int) -> sympy.Expr:
    """The limit, or NaN unless sympy finds it and the values of f bear it out."""
    value = symbolic_limit(f, x, end, side)
    return value if value is not sympy.nan and tends_to(f, x, end, side, value) else sympy.nan


def tends_to(
    f: sympy.Expr, x: sympy.Symbol, end: sympy.Expr, side: int, value: sympy.Expr
) -> bool | None:
    """Is f still closing on `value` at the last points that can be resolved? None if none can."""
    try:
        if value.is_finite:
            error = Term("-", (Term.from_sympy(f), Term.from_sympy(value)))
        else:
            error = Term("/", (Term.from_sympy(sympy.sign(value)), Term.from_sympy(f)))
    except InputError:
        return None
    arithmetic, errors, vanishes = AnchoredEnclosures(DIGITS[1]), [], False
    for decades in DECADES if error.variables <= {x.name} else ():
        try:
            near = arithmetic.number(approach(end, side, power_of_ten(decades)))
            enclosure = arithmetic.interval(arithmetic.enclose(error, {x.name: near}))
        except Undefined:
            continue
        if enclosure.has_zero:
            vanishes = vanishes or abs(enclosure).high < NEGLIGIBLE
        elif abs(enclosure).high < 2 * abs(enclosure).low:
            errors.append(enclosure)
    if len(errors) < 2:
        return vanishes or None
    before, last = errors[-2:]
    return (value.is_finite or last.low > 0) and abs(last).high < CLOSING * abs(before).low
