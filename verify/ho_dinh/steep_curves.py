"""Curves of networks along which the excess risk vanishes to high order. A node is (u, b, v)."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from mpmath import atanh, exp, findroot, mpf, sech, sqrt, tanh

import asymptotics as asy
from asymptotics.reporting import Block, Heading, Table, Text

Nodes = list[tuple[Any, Any, Any]]
TRUTHS = {
    "0": asy.TanhNetwork.from_nodes(np.zeros((0, 3))),
    "tanh x": asy.TanhNetwork.from_nodes([(1, 0, 1)]),
}


class Case(NamedTuple):
    truth: str
    redundant: int

    def __str__(self) -> str:
        return f"f* = {self.truth}, m = {self.redundant}"


class Witness(NamedTuple):
    """A curve that is said to show that ν ≥ `order`."""

    case: Case
    order: int
    nodes: Callable[[Any], Nodes]
    text: str


def split_node(t: Any) -> Nodes:
    return [(1 + t, 0, t), (1 - t**2 / (1 - t), 0, 1 - t)]


def shifted_pair(t: Any) -> Nodes:
    k = tanh(1) / tanh(1 + t)
    return [(t, 1, t), (k * t, 1 + t, -t * sech(1) ** 2 / (k * sech(1 + t) ** 2))]


def symmetric_triple(t: Any) -> Nodes:
    k = sqrt(1 - 3 * tanh(t) ** 2)
    return [(t, t, t), (t, -t, t), (k * t, 0, -2 * t * sech(t) ** 2 / k)]


def tuned_triple(t: Any) -> Nodes:
    """A second difference of nodes, with five constants solved to cancel x, …, x⁵."""

    def nodes(b: Any, kappa: Any, q: Any, A: Any, B: Any) -> Nodes:
        weights = {-1: 1 - B * t, 0: -2 + A * t**2, 1: 1 + B * t}
        return [
            (t * exp(s * kappa * t + q * (s * t) ** 2), b + s * t, t * weight)
            for s, weight in weights.items()
        ]

    def coefficients(*constants: Any) -> list[Any]:
        terms = [(u, v, tanh_derivatives(b)) for u, b, v in nodes(*constants)]
        return [sum(v * u**k * D[k] for u, v, D in terms) / t ** (k + 3) for k in range(1, 6)]

    limit = atanh(sqrt(mpf(2) / 3)), 1 / sqrt(6), mpf(11) / 12, -mpf(13) / 6, 1 / (2 * sqrt(6))
    return nodes(*findroot(coefficients, limit, tol=1e-100))


def tanh_derivatives(b: Any) -> list[Any]:
    """tanh and its first five derivatives at b."""
    h = tanh(b)
    factors = [1, -2 * h, 6 * h**2 - 2, 16 * h - 24 * h**3, 16 - 120 * h**2 + 120 * h**4]
    return [h, *((1 - h**2) * factor for factor in factors)]


WITNESSES = (
    Witness(Case("tanh x", 0), 2, lambda t: [(1 + t, 0, 1)], "$(1+t, 0, 1)$"),
    Witness(Case("0", 1), 4, lambda t: [(t, 0, t)], "$(t, 0, t)$"),
    Witness(Case("tanh x", 1), 6, split_node, "$(1+t, 0, t)$ and $(1 - t^2/(1-t), 0, 1-t)$"),
    Witness(Case("0", 2), 10, shifted_pair,
            "$(t, 1, t)$ and a node at $b = 1+t$ that cancels $x, x^2$"),
    Witness(Case("0", 3), 16, symmetric_triple,
            r"$(t, \pm t, t)$ and a node at $b = 0$ that cancels $x, x^3$"),
    Witness(Case("0", 3), 18, tuned_triple,
            r"three nodes at $b \approx 1.146$ and $b \pm t$, tuned to cancel $x, \dots, x^5$"),
)  # fmt: skip


def orders_table(curves: dict[Witness, asy.CurveOrders]) -> list[Block]:
    rows = [
        [str(witness.case), witness.text, f"{curve.risk:.3f}", f"{curve.distance:.3f}"]
        for witness, curve in curves.items()
    ]
    header = ["Case", "Nodes $(u, b, v)$", r"Order of $R - \sigma^2$", "Order of $d$"]
    box = max(curve.box for curve in curves.values())
    caption = (
        "Orders in $t$ between $10^{-5}$ and $10^{-6}$, with the risk in 150 digits and $b_2$ set "
        rf"so that $f(0) = f^*(0)$. The curves lie in any box with $W > {box + 0.005:.2f}$."
    )
    return [Heading("Witness curves"), Table(header, rows, caption)]


def best_rates(curves: dict[Witness, asy.CurveOrders]) -> list[Block]:
    shown = [(w.case.redundant, round(c.exponent)) for w, c in curves.items() if c.exponent >= 1]
    rows = [
        [str(m), str(nu), f"$n^{{-{Fraction(1, 2 * nu)}}}$", f"× {4**nu:,}"]
        for m, nu in dict(sorted(shown)).items()
    ]
    header = ["Redundant nodes", r"$\nu$ at least", "Best bound", "Growth of $n$ that halves it"]
    return [
        Heading("What it does to the rates"),
        Text(
            r"With $\zeta_n = n^{-a}$, the bound of Theorem 3.4 falls, up to logarithms, with "
            r"exponent $\min\{1/2 - a,\ 1/(2\nu),\ a/(\nu - 1)\}$. No schedule beats $1/(2\nu)$."
        ),
        Table(header, rows, "The steepest witness for each number of redundant nodes."),
    ]
