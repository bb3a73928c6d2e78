"""Work out the integrals, sums and limits in a formula, and check sympy's answers by numbers."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sympy

from asymptotics.errors import InputError
from asymptotics.formulas.terms import meant
from asymptotics.proving.arithmetic.limits import tends_to

SAMPLES = ("3/8", "17/9", "-5/7", "1/13", "2", "3", "7", "-2")  # values for the parameters
TURNS = 3  # samples of the parameters for each check
AGREEMENT = 1e-7  # relative: quadrature reaches this, and a wrong branch or constant does not


@dataclass
class Workings:
    """sympy's answers so far, as LaTeX: those that numbers `confirmed`, `contradicted` or could
    not check."""

    confirmed: list[str] = field(default_factory=list)
    contradicted: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    def exact(self, side: Any) -> sympy.Expr:
        """With each float as the fraction it stands for: round-off must decide nothing."""
        try:
            value = sympy.sympify(side, strict=True)
        except sympy.SympifyError as error:
            message = f"a side must be a number or a sympy expression, not {side!r}"
            raise InputError(message) from error
        value = value.xreplace(
            {x: sympy.Rational(meant(float(x))) for x in value.atoms(sympy.Float)}
        )
        kinds = (sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit)
        value = value.replace(lambda node: isinstance(node, kinds), self._worked_out)
        return value.replace(_pending, lambda node: node.doit())

    def _worked_out(self, node: sympy.Expr) -> sympy.Expr:
        value = node.doit()
        value = min(value, sympy.expand(value), key=sympy.count_ops)
        if not value.has(type(node)):
            found = {_agrees(node, value, point) for point in _samples(node)}
            record = self.confirmed if True in found else self.unchecked
            (self.contradicted if False in found else record).append(
                f"{sympy.latex(node)} = {sympy.latex(value)}"
            )
        return value


def _pending(node: sympy.Basic) -> bool:
    """A derivative, or a user's own function. The rest stays as written, with its domain."""
    own = isinstance(node, sympy.Function) and not str(type(node).__module__).startswith("sympy.")
    return own or isinstance(node, sympy.Derivative | sympy.Subs)


def _samples(node: sympy.Expr) -> list[dict[sympy.Symbol, sympy.Expr]]:
    whole = isinstance(node, sympy.Sum | sympy.Product)
    ends = sympy.Tuple(*node.limits).free_symbols if whole else ()
    allowed = {
        x: [
            value
            for value in map(sympy.Rational, SAMPLES)
            if sympy.check_assumptions(value, x)
            and (x not in ends or (value.is_Integer and value > 0))
        ]
        for x in sympy.ordered(node.free_symbols)
    }
    turns = range(TURNS if allowed else 1) if all(allowed.values()) else ()
    return [
        {x: xs[(turn + k) % len(xs)] for k, (x, xs) in enumerate(allowed.items())} for turn in turns
    ]


def _agrees(node: sympy.Expr, value: sympy.Expr, point: dict[Any, Any]) -> bool | None:
    """None if numbers cannot tell."""
    value = value.subs(point)
    if isinstance(node, sympy.Limit):
        f, x, end, side = node.args
        end = end.subs(point)
        sides = [-sympy.sign(end)] if end.is_infinite else [int(f"{s}1") for s in str(side)]
        found = {tends_to(f.subs(point), x, end, s, value) for s in sides}
        return False not in found and (None not in found or None)
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("error")  # quadrature warns when it has not converged
            number, error = _numerically(node.subs(point))
            claimed = float(value)
    except Exception:  # complex, divergent, or beyond scipy
        return None
    close = abs(number - claimed) <= 100 * error + AGREEMENT * abs(number)
    return bool(close) if np.isfinite(number) else None


def _numerically(node: sympy.Expr) -> tuple[float, float]:
    """The value, with an estimate of its error."""
    from scipy.integrate import quad

    if not isinstance(node, sympy.Integral):
        return float(node.evalf()), 1e-15
    ((x, low, high),) = node.limits
    integrand = sympy.lambdify(x, node.function)
    return quad(integrand, float(low), float(high), limit=200, epsabs=1e-13, epsrel=1e-10)
