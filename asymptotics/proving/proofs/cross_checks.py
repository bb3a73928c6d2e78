"""Work out the integrals, sums and limits in a formula, and check sympy's answers by numbers."""

import itertools
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sympy

from asymptotics.errors import InputError
from asymptotics.formulas.terms import meant
from asymptotics.proving.arithmetic.limits import tends_to
from asymptotics.proving.proofs.hypotheses import Setting
from asymptotics.proving.signs import is_nonnegative

KINDS = (sympy.Integral, sympy.Sum, sympy.Product, sympy.Limit)
SAMPLES = ("0", "1", "3/8", "2", "-1", "17/9", "7", "-5/7")  # degenerate values first
MAX_SAMPLES = 24  # of the parameters, for each check
AGREEMENT = 1e-7  # relative: quadrature reaches this, and a wrong branch or constant does not


@dataclass
class Workings:
    """sympy's answers under the hypotheses `given`, as LaTeX.

    Numbers `confirmed` some. The others, which includes any with parameters, are `trusted`.
    `obstacles` say why one cannot be used.
    """

    given: Sequence[sympy.Rel] = ()
    confirmed: list[str] = field(default_factory=list)
    trusted: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)

    def exact(self, side: Any) -> sympy.Expr:
        """With each float as the fraction it stands for: round-off must decide nothing."""
        try:
            value = sympy.sympify(side, strict=True)
        except sympy.SympifyError as error:
            message = f"a side must be a number or a sympy expression, not {side!r}"
            raise InputError(message) from error
        fractions = {x: sympy.Rational(meant(float(x))) for x in value.atoms(sympy.Float)}
        value = value.xreplace(fractions)
        value = value.replace(lambda node: isinstance(node, KINDS), self._worked_out)
        return value.replace(_pending, lambda node: node.doit())

    def _worked_out(self, node: sympy.Expr) -> sympy.Expr:
        given = [each for each in self.given if not each.has(*KINDS)]
        try:
            obstacle = _ill_posed(node, given)
            value = node if obstacle else node.doit().xreplace(dict.fromkeys(given, sympy.true))
        except (ValueError, NotImplementedError, TypeError):
            obstacle, value = "", node
        if obstacle or value.has(*KINDS):
            self.obstacles.append(obstacle or "sympy cannot work out an integral, sum or limit")
            return sympy.Dummy(real=True)
        value = min(value, sympy.expand(value), key=sympy.count_ops)
        found = {_agrees(node, value, point) for point in _samples(node, given)}
        line = f"${sympy.latex(node)} = {sympy.latex(value)}$"
        if False in found:
            self.obstacles.append("numbers contradict sympy's value of an integral, sum or limit")
        elif True in found and not node.free_symbols:
            self.confirmed.append(line)
        else:
            self.trusted.append(f"{line}, by sympy{'; sample values agree' * (True in found)}.")
        return value


def _ill_posed(node: sympy.Expr, given: list[sympy.Rel]) -> str:
    """sympy integrates and sums across poles, and negates a sum whose limits are reversed."""
    if isinstance(node, sympy.Limit):
        return ""
    body, within = node.function, list(given)
    for x, *ends in (limit for limit in node.limits if len(limit) == 3):
        whole = not isinstance(node, sympy.Integral)
        y = sympy.Dummy(x.name, **{"integer" if whole else "real": True})
        ordered = ends[1] == sympy.oo or is_nonnegative(ends[1] - ends[0] + int(whole), given)
        if whole and not ordered:
            return "the upper limit of a sum may be below the lower"
        inside = [y >= ends[0], y <= ends[1]] if whole else [y > ends[0], y < ends[1]]
        inside = inside if ordered else [(y - ends[0]) * (ends[1] - y) > 0]
        body, within = body.xreplace({x: y}), within + [c for c in inside if c is not sympy.true]
    undefined = Setting((body, sympy.S.Zero), within).doubtful()
    return "an integrand or a term may be undefined within its limits" if undefined else ""


def _pending(node: sympy.Basic) -> bool:
    """A derivative, or a user's own function. The rest stays as written, with its domain."""
    own = isinstance(node, sympy.Function) and not str(type(node).__module__).startswith("sympy.")
    return own or isinstance(node, sympy.Derivative | sympy.Subs)


def _samples(node: sympy.Expr, given: list[sympy.Rel]) -> list[dict[sympy.Symbol, sympy.Expr]]:
    """sympy takes parameters to be generic, so these include the values at which a part is 0."""
    parts = [*node.atoms(sympy.Add), *(each.lhs - each.rhs for each in given)]
    limits = node.limits if isinstance(node, sympy.Sum | sympy.Product) else ()
    whole, allowed = sympy.Tuple(*limits).free_symbols, {}
    for x in sympy.ordered(node.free_symbols):
        own = [part for part in parts if part.free_symbols == {x} and part.is_polynomial(x)]
        roots = [root for part in own for root in sympy.roots(part, x) if root.is_Rational]
        values = dict.fromkeys([*roots, *map(sympy.Rational, SAMPLES), *(r + 1 for r in roots)])
        allowed[x] = [
            v for v in values if sympy.check_assumptions(v, x) and (v.is_Integer or x not in whole)
        ]
    grid = itertools.islice(itertools.product(*map(enumerate, allowed.values())), 10_000)
    points = (
        {x: value for x, (_, value) in zip(allowed, picks, strict=True)}
        for picks in sorted(grid, key=lambda picks: sum(k for k, _ in picks))
    )
    met = (point for point in points if all(_may_hold(each, point) for each in given))
    return list(itertools.islice(met, MAX_SAMPLES))


def _may_hold(hypothesis: sympy.Rel, point: dict[Any, Any]) -> bool:
    try:
        return hypothesis.subs(point) is not sympy.false
    except TypeError:  # a side is undefined there
        return False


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
        return float(node.doit() if node.limits[-1][2].is_finite else node.evalf()), 1e-15
    ((x, low, high),) = node.limits
    integrand = sympy.lambdify(x, node.function)
    return quad(integrand, float(low), float(high), limit=200, epsabs=1e-13, epsrel=1e-10)
