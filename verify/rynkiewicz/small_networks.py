"""Every small ReLU network with one input and whole weights, compared in integer arithmetic."""

from collections.abc import Callable, Iterator
from itertools import combinations, product
from typing import Any

from sympy import Add, Expr, Function, Symbol, latex

Unit = tuple[int, int, int]  # (a, w, t) is a·φ(w·(x − t))
Network = tuple[int, tuple[Unit, ...]]  # β, and the units in the order of their kinks
KINKS, WEIGHTS = (0, 1, 2), (1, 2, -1, -2)
x = Symbol("x", real=True)


class phi(Function):
    """φ(z) = max(0, z), which prints by its name."""

    def doit(self, **hints: Any) -> Expr:
        return (self.args[0] + abs(self.args[0])) / 2


def networks() -> Iterator[Network]:
    """Smallest first. Each is minimal, since k kinks need k units."""
    for count in (1, 2, 3):
        for beta, kinks in product((0, 1, -1), combinations(KINKS, count)):
            choices = [product(WEIGHTS, WEIGHTS, [t]) for t in kinks]
            yield from ((beta, units) for units in product(*choices))


def values(network: Network) -> tuple[int, ...]:
    """f at the kinks and at a point beyond each end, which fixes it everywhere."""
    beta, units = network
    return tuple(beta + sum(a * max(w * (p - t), 0) for a, w, t in units) for p in range(-1, 4))


def twins(name: Callable[[Network], Network]) -> tuple[Network, Network] | None:
    """The first two networks with the same map that the symmetries do not relate."""
    seen: dict[tuple[int, ...], Network] = {}
    for network in networks():
        first = seen.setdefault(values(network), network)
        if first is not network and name(first) != name(network):
            return first, network
    return None


def equation(pair: tuple[Network, Network]) -> str:
    """The two networks, equated in LaTeX."""
    sides = (Add(beta, *(a * phi(w * (x - t)) for a, w, t in units)) for beta, units in pair)
    return " = ".join(map(latex, sides))
