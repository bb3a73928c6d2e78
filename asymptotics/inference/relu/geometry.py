"""The exact geometry of the hinges (x − 1 + h)₊ of width h, for X uniform on [0, 1]."""

from dataclasses import dataclass

import numpy as np
import sympy as sp

from asymptotics.errors import InputError
from asymptotics.proving.arithmetic.limits import confirmed_limit
from asymptotics.reporting import Block, Figure, Line, Plot, Text
from asymptotics.verdicts.evidence import Result

RATIO = sp.Symbol("r", positive=True)
X = sp.Symbol("x", real=True)


def integral(polynomial: sp.Expr, low: sp.Expr | float, high: sp.Expr | float) -> sp.Expr:
    """∫ polynomial dX from low to high, exactly, and far faster than `sympy.integrate`."""
    primitive = sp.Poly(polynomial, X).integrate().as_expr()
    return sp.factor(primitive.subs(X, high) - primitive.subs(X, low))


@dataclass(frozen=True, repr=False)
class HingeGeometry(Result):
    """The normalised hinges whose kinks stay a distance `margin` from both edges.

    Those of widths h and rh have inner product `correlation`, for r ≤ 1 and every h. Its infimum
    over the allowed widths is `least_correlation`, and the hinges trace a curve of this `length`
    on the unit sphere of L².
    """

    heading = "The geometry of hinges"

    margin: sp.Expr
    correlation: sp.Expr
    increasing: bool
    least_correlation: sp.Expr
    length: sp.Expr

    @property
    def endless(self) -> bool:
        """There are arbitrarily many hinges, pairwise as nearly orthogonal as one likes."""
        return self.increasing and self.least_correlation == 0

    @property
    def summary(self) -> str:
        return (
            f"With a margin of {self.margin}, the hinges' least correlation is "
            f"{float(self.least_correlation):.4g} and their "
            f"curve has length {float(self.length):.4g}."
        )

    def facts(self) -> dict[str, str | bool]:
        return {name: it if isinstance(it, bool) else str(it) for name, it in vars(self).items()}

    def describe(self) -> list[Block]:
        r = np.linspace(float(self.margin / (1 - self.margin)), 1, 100)
        curve = Line(r, sp.lambdify(RATIO, self.correlation)(r))
        return [Text(self.summary), Figure([Plot([curve], "ratio of the widths", "correlation")])]


def hinge_geometry(margin: float = 0) -> HingeGeometry:
    """Derive it by symbolic integration and limits."""
    if not 0 <= margin < 0.5:
        raise InputError(f"the margin must be at least 0 and below 1/2, not {margin}")
    x, h, edge = sp.symbols("x h edge", positive=True)
    r, exact = RATIO, sp.Rational(str(margin))

    def inner(wide: sp.Expr, narrow: sp.Expr) -> sp.Expr:
        return integral((X - 1 + wide) * (X - 1 + narrow), 1 - narrow, 1)

    rho = sp.factor_terms(sp.expand(inner(h, r * h) / sp.sqrt(inner(h, h) * inner(r * h, r * h))))
    # r = 1/(1 + x) runs over (0, 1) as x runs over the positive numbers.
    increasing = sp.factor(rho.diff(r).subs(r, 1 / (1 + x))).is_positive is True
    # ρ = 1 − ½·speed²·(log r)² + …, so the curve has constant speed in log h.
    speed, least_ratio = sp.sqrt(-rho.diff(r, 2).subs(r, 1)), edge / (1 - edge)
    least = confirmed_limit(rho.subs(r, least_ratio), edge, exact, 1)
    length = speed * confirmed_limit(sp.log(1 / least_ratio), edge, exact, 1)
    return HingeGeometry(exact, rho, increasing, least, length)
