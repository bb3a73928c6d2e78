"""Sussmann's conditions for a network to be minimal."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

import asymptotics as asy
from asymptotics.reporting import Bullets, Cloud, Figure, Plot

ROUND_OFF, CLEAR = 1e-13, 1e-10


def sussmann(network: asy.TanhNetwork) -> bool:
    return network.live == network.hidden and asy.is_minimal(network)


def without_signs(network: asy.TanhNetwork) -> bool:
    equal = any((a == b).all() for a, b in combinations(network.nodes[:, :-1], 2))
    return bool(network.u.any(axis=1).all() and network.v.all() and not equal)


def check(run: asy.Run, conditions: Callable[[asy.TanhNetwork], bool]) -> asy.Evidence:
    rng, rows = run.rng("networks"), []
    for hidden in np.repeat([1, 2, 3, 4], run.pick(quick=250, full=2500)):
        inputs = rng.integers(1, 3)
        network = asy.TanhNetwork.from_nodes(rng.integers(-2, 3, (hidden, inputs + 2)))
        X, smaller = rng.uniform(-4, 4, (100, inputs)), asy.reduce_network(network)
        said, ratio = conditions(network), asy.node_independence(network, X)
        shrinks = smaller.hidden < hidden and np.allclose(smaller(X), network(X), atol=1e-12)
        if (said and shrinks) or (not said and ratio > CLEAR):
            nodes = ", ".join(str(tuple(node)) for node in network.nodes.astype(int).tolist())
            truth = f"has the map of {smaller.hidden} node(s)" if said else "is minimal"
            return asy.Evidence(
                asy.Verdict.REFUTED, f"The conditions misjudge {nodes}, which {truth}."
            )
        rows.append((hidden, said, ratio, ratio > CLEAR if said else shrinks and ratio < ROUND_OFF))
    sizes, minimal, ratios, agreed = map(np.array, zip(*rows, strict=True))
    x, y = sizes + rng.uniform(-0.3, 0.3, len(rows)), ratios.clip(1e-19)
    clouds = [
        Cloud(x[minimal], y[minimal], "conditions hold", 0),
        Cloud(x[~minimal], y[~minimal], "they fail", 1),
    ]
    plot = Plot(clouds, "hidden nodes", "least / greatest singular value", y_scale="log")
    return asy.Evidence(
        asy.Verdict.SUPPORTED if agreed.all() else asy.Verdict.INCONCLUSIVE,
        f"The conditions agree with the rank of the node functions in {agreed.sum():,} of "
        f"{len(rows):,} networks, {(~minimal).sum():,} of which are not minimal.",
        {"networks": len(rows), "agreed": int(agreed.sum())},
        [Figure([plot], "Each point is a network. Those at the bottom are at round-off or zero.")],
        trusted=["That the independence seen for up to four nodes holds for any number."],
    )


claim = asy.Claim(
    id="ho-dinh/lemma-2.1",
    title="Lemma 2.1: when a network is minimal",
    statement=[
        "No network with fewer nodes has the same map if and only if, for all nodes $i \\ne j$,",
        Bullets([r"$u_i \ne 0$ and $v_i \ne 0$, and", r"$(u_i, b_i) \ne \pm(u_j, b_j)$."]),
    ],
    design="Networks with 1 or 2 inputs and weights from −2 to 2, so that ties and near misses are "
    "common. Where the conditions hold, the node functions and the constant must be linearly "
    "independent. Where they fail, we build a smaller network and compare the two maps.",
    experiment=lambda run: check(run, sussmann),
    control=asy.Control(
        r"The same, with $(u_i, b_i) \ne (u_j, b_j)$ in place of the $\pm$.",
        lambda run: check(run, without_signs),
    ),
)
