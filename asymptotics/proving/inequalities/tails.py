"""Where the gap of an inequality is heading as its sums grow past any length that can be added."""

import numpy as np
import sympy

from asymptotics.arrays import Array
from asymptotics.formulas.terms import SERIES, Term
from asymptotics.proving.arithmetic.limits import symbolic_limit
from asymptotics.proving.inequalities.statement import Inequality, Point

ROUND_OFF = 1e-9
GEOMETRIC = 0.9  # steps that shrink by this at each doubling, as n^-0.15 does, have a known total


def may_close(gap: Array, slack: Array, divergence: int) -> bool:
    """From the gap and the relative slack at the last lengths 2ᵏ, and the gap's `divergence`.

    A gap that grows must not be losing ground to the sides, as it does for a dropped log.
    """
    growing = len(gap) > 2 and gap[-1] - gap[-2] > GEOMETRIC * (gap[-2] - gap[-3]) > 0
    losing = growing and divergence <= 0 and not _stays_positive(slack)
    return divergence < 0 or losing or not _stays_positive(gap)


def divergence(inequality: Inequality, length: str, others: Point) -> int:
    """±1 if the gap tends to ±∞ with each sum as its Euler–Maclaurin expansion, and otherwise 0."""
    n, values = sympy.Symbol(length, positive=True), dict(others)
    sums = [node for node in inequality.nodes() if node.head in SERIES]
    names = {node: f"sum {k}" for k, node in enumerate(sums)}
    for node in sums:
        body, first, last = node.parts
        if node.head != "Sum" or first.variables or any(x.head in SERIES for x in body.nodes()):
            return 0
        k = sympy.Dummy(positive=True)
        f = body.to_sympy(others | {length: n, node.text: k})
        integral = sympy.integrate(f, k, risch=False, meijerg=False, heurisch=False)
        total = integral + f / 2 + f.diff(k) / 12
        # What the first terms add to the expansion is unknown, and matters if it depends on n.
        if total.has(sympy.Integral) or f.has(n):
            return 0
        values[names[node]] = total.subs(k, last.to_sympy(others | {length: n}))

    def named(term: Term) -> Term:
        if term in names:
            return Term("name", text=names[term])
        return Term(term.head, tuple(map(named, term.parts)), term.text)

    limits = set()
    for constant in (-1000, 1000):  # for that unknown
        shifted = values | {name: values[name] + constant for name in names.values()}
        gap = named(inequality.gap).to_sympy(shifted | {length: n})
        limits.add(symbolic_limit(gap, n, sympy.oo, -1))
    return 1 if limits == {sympy.oo} else -1 if limits == {-sympy.oo} else 0


def _stays_positive(values: Array, order: int = 0) -> bool:
    """Would a sequence stay at 0 or above if it kept its trend? A steady fall must level off in
    time, and a steady rise must not be turning into a fall."""
    steps = np.diff(values)
    steps = np.where(np.abs(steps) > ROUND_OFF * np.abs(values[1:]), steps, 0)
    if len(steps) < 2 or not ((steps < 0).all() or (steps > 0).all()):
        return True
    ratios = steps[1:] / steps[:-1]
    if len(ratios) > 1 and (ratios[-2:] <= GEOMETRIC).all():
        earlier, limit = (values[2:] + steps[1:] * ratios / (1 - ratios))[-2:]  # Aitken's
        return bool(limit >= -3 * abs(limit - earlier) - ROUND_OFF * abs(values[-1]))
    return bool(steps[0] > 0 and (order > 0 or _stays_positive(steps, order + 1)))
