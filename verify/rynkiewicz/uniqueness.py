"""Equation (6): "a minimal ReLU network is unique up to permutations"."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations, product
from typing import Any

from sympy import Add, Expr, Function, latex, symbols

import asymptotics as asy
from asymptotics.reporting import Block, Formula, Text

Unit = tuple[int, int, int]  # (a, w, t) is a·φ(w·(x − t))
Network = tuple[int, tuple[Unit, ...]]  # β, and the units in the order of their kinks
KINKS, WEIGHTS = (0, 1, 2), (1, 2, -1, -2)
x, z = symbols("x z", real=True)
c = symbols("c", positive=True)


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


def permutations(network: Network) -> Network:
    """Each of these three gives one name to the networks that are the same up to its symmetries."""
    return network


def rescalings(network: Network) -> Network:
    beta, units = network
    return beta, tuple((a * abs(w), w // abs(w), t) for a, w, t in units)


def flips(network: Network) -> Network:
    beta, units = rescalings(network)
    subsets = (s for size in range(len(units) + 1) for s in combinations(units, size))
    return min(
        (
            beta - sum(a * w * t for a, w, t in flipped),
            tuple((a, -w if (a, w, t) in flipped else w, t) for a, w, t in units),
        )
        for flipped in subsets
        if sum(a * w for a, w, _ in flipped) == 0
    )


def twins(name: Callable[[Network], Network]) -> tuple[Network, Network] | None:
    """The first two networks with the same map that the symmetries do not relate."""
    seen: dict[tuple[int, ...], Network] = {}
    for network in networks():
        first = seen.setdefault(values(network), network)
        if first is not network and name(first) != name(network):
            return first, network
    return None


def written(network: Network) -> str:
    beta, units = network
    return latex(Add(beta, *(a * phi(w * (x - t)) for a, w, t in units)))


STEPS = [
    asy.Step(
        r"A rescaling by $c > 0$ keeps a unit's map.",
        *(phi(c * z) / c, "=", phi(z)),
    ),
    asy.Step(
        r"A flip changes it by a linear function. The kinks of $f_0$ and its changes of slope fix "
        r"each unit up to these two moves, so the flipped units must have $\sum a_i w_i = 0$.",
        *(phi(z) - phi(-z), "=", z),
    ),
]


def check(run: asy.Run, name: Callable[[Network], Network]) -> asy.Evidence:
    """Is a minimal network unique up to the symmetries that `name` ignores?"""
    pair, count = twins(name), sum(1 for _ in networks())
    if pair is None:
        summary = (
            f"Among {count:,} small networks, any two with the same map differ only by these moves."
        )
        proof = asy.prove(STEPS, summary).adding(networks=count)
        return replace(proof, verdict=asy.Verdict.of_all(proof.verdict, asy.Verdict.SUPPORTED))
    shown: list[Block] = [Text("These two minimal networks have the same map:"), equation(pair)]
    if other := twins(rescalings):
        shown += [Text("Allowing for rescaling is not enough, since also"), equation(other)]
    return asy.Evidence(
        asy.Verdict.REFUTED,
        f"With k⁰ = {len(pair[0][1])}, two minimal networks have the same map and neither is a "
        "permutation of the other: a ReLU unit can be rescaled, and some sets of units flipped.",
        {"witness": " = ".join(map(written, pair))},
        shown,
    )


def equation(pair: tuple[Network, Network]) -> Formula:
    return Formula(" = ".join(map(written, pair)))


claim = asy.Claim(
    id="rynkiewicz/uniqueness",
    title="Equation (6): the minimal network is unique up to permutations",
    statement=[
        "If $k^0$ is the least number of units that gives $f_0$, then the writing",
        Formula(r"f_0(x) = \beta^0 + \sum_{i=1}^{k^0} a_i^0\,\phi(w_i^0 \cdot x + b_i^0)"),
        r'"is unique, up to some permutations". Here $\phi(z) = \max(0, z)$.',
    ],
    design=(
        "Compare, in integer arithmetic, all networks with one input and up to three units, with "
        "distinct kinks at 0, 1 or 2, weights $a$ and $w$ of ±1 or ±2, and β of 0 or ±1."
    ),
    experiment=partial(check, name=permutations),
    control=asy.Control(
        "Let $f_0$ have $k^0$ distinct kinks inside the support of the inputs. Then the writing is "
        r"unique up to permutations, rescalings $(a, w, b) \to (a/c, cw, cb)$ with $c > 0$, and "
        r"flips $(w, b) \to (-w, -b)$ of a set of units with $\sum a_i w_i = 0$, whose "
        r"$\sum a_i b_i$ is added to $\beta$.",
        partial(check, name=flips),
    ),
    survives=(
        "Theorems 2.2 and 2.4 speak of functions, not of parameters, and stand. Rescaling is "
        r"removed by asking that $\|w_i\| = 1$; it is why a true unit adds $d + 1$ degrees of "
        "freedom and not $d + 2$. Where units can be flipped, the index set of Theorem 2.4 must "
        "be a union over the flips as well."
    ),
    remarks=(
        r"The condition on the kinks is needed: $x = t + \phi(x - t) - \phi(t - x)$ for every $t$."
    ),
)
