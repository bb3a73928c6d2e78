"""Curves of networks along which the excess risk vanishes to high order. A node is (u, b, v)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from mpmath import atanh, exp, findroot, mpf, sech, sqrt, tanh

from asymptotics.inference.witness_curves import NodeCurve
from asymptotics.networks.tanh import TanhNetwork

Nodes = list[tuple[Any, Any, Any]]
TRUTHS = {
    "0": TanhNetwork.from_nodes(np.zeros((0, 3))),
    "tanh x": TanhNetwork.from_nodes([(1, 0, 1)]),
}


@dataclass(frozen=True)
class Witness:
    """A curve with `redundant` spare nodes, said to show that ν ≥ `order`."""

    truth: str
    redundant: int
    order: int
    nodes: NodeCurve
    text: str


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
    Witness("tanh x", 0, 2, lambda t: [(1 + t, 0, 1)], "$(1+t, 0, 1)$"),
    Witness("0", 1, 4, lambda t: [(t, 0, t)], "$(t, 0, t)$"),
    Witness(
        "tanh x",
        1,
        6,
        lambda t: [(1 + t, 0, t), (1 - t**2 / (1 - t), 0, 1 - t)],
        "$(1+t, 0, t)$ and $(1 - t^2/(1-t), 0, 1-t)$",
    ),
    Witness("0", 2, 10, shifted_pair, "$(t, 1, t)$ and a node at $b = 1+t$ that cancels $x, x^2$"),
    Witness(
        "0", 3, 16, symmetric_triple, r"$(t, \pm t, t)$ and a node at $b = 0$ that cancels $x, x^3$"
    ),
    Witness(
        "0",
        3,
        18,
        tuned_triple,
        r"three nodes at $b \approx 1.146$ and $b \pm t$, tuned to cancel $x, \dots, x^5$",
    ),
)
