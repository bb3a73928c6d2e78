"""How a formula behaves on each side of a point."""

import math
from dataclasses import dataclass
from functools import lru_cache

import sympy

from asymptotics.errors import InputError

DIGITS, HIGHEST_ORDER = 400, 10


@dataclass(frozen=True)
class LeadingTerm:
    """g(μ + h) − g(μ) ≈ coefficient·|h|^order, up to sign, on the steeper side of μ.

    `even` says that the other side is its mirror image.
    """

    order: float
    coefficient: float
    differentiable: bool
    even: bool


@lru_cache(maxsize=16)
def leading_term(g: sympy.Expr, x: sympy.Symbol, mean: float) -> LeadingTerm:
    """From steps of h and 10h in high precision, since sympy gives a kink a derivative.

    The steps dwarf the rounding of the mean, so that 3.141592653589793 stands for π.
    """
    mu = sympy.Float(str(mean), DIGITS)
    h = sympy.Float(min(1e5 * math.ulp(mean), 1e-7) if mean else 1e-30, DIGITS)

    def at(step: sympy.Float) -> sympy.Expr:
        try:
            value = g.subs(x, mu + step).evalf(DIGITS)
        except (ValueError, TypeError, ZeroDivisionError):  # at a pole, or comparing non-reals
            value = sympy.nan
        if not (value.is_Number and value.is_finite):
            raise InputError("g must be real and finite at the mean, and on both sides of it")
        return value

    near, far = ([(at(step) - at(0 * h)) / step for step in (d, -d)] for d in (h, 10 * h))
    steepest, size = max(near, key=abs), max(map(abs, far))
    order = (
        round(1 + float(sympy.log(size / abs(steepest), 10)), 2) if size * steepest else math.inf
    )
    if order > HIGHEST_ORDER:
        raise InputError(
            f"g must have a non-zero derivative of order ≤ {HIGHEST_ORDER} at the mean"
        )
    if order == 1:  # the slopes on the two sides must close up as the step shrinks
        differentiable = abs(near[0] - near[1]) <= 0.9 * abs(far[0] - far[1]) + size * 1e-100
    else:
        differentiable = order > 1
    even = bool(abs(near[0] + near[1]) < abs(steepest) / 100)
    steepest = near[0] if abs(near[0]) > 0.99 * abs(steepest) else steepest
    coefficient = float(f"{float(steepest / h ** (order - 1)):.9g}")
    return LeadingTerm(order, coefficient, bool(differentiable), even)
