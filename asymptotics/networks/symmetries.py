"""Different tanh networks with the same input-output map."""

import numpy as np

from asymptotics.arrays import Array
from asymptotics.networks.tanh import TanhNetwork


def reduce_network(network: TanhNetwork) -> TanhNetwork:
    """The same map on the fewest nodes: constants go into b₂ and copies are merged."""
    weights: dict[tuple[float, ...], float] = {}
    b2 = float(network.b2)
    for node in network.nodes:
        u, b, v = node[:-2], node[-2], node[-1]
        if not u.any():
            b2 += v * np.tanh(b)
            continue
        sign = np.sign(u[np.flatnonzero(u)[0]])
        key = tuple(sign * node[:-1])
        weights[key] = weights.get(key, 0.0) + sign * v
    nodes = [(*key, v) for key, v in weights.items() if v]
    return TanhNetwork.from_nodes(np.reshape(nodes, (-1, network.inputs + 2)), b2)


def disguise_network(truth: TanhNetwork, hidden: int, rng: np.random.Generator) -> TanhNetwork:
    """A random network on `hidden` nodes with the map of `truth`.

    Each extra node splits another, is silent (v = 0), or is constant (u = 0). Splitting a silent
    node makes a cancelling pair.
    """
    nodes, b2 = list(truth.nodes), float(truth.b2)
    while len(nodes) < hidden:
        node = rng.uniform(-1, 1, truth.inputs + 2) * 10 ** rng.uniform(-2, 0.3)
        kind = rng.integers(3)
        if kind == 0 and nodes:
            other = nodes[rng.integers(len(nodes))]
            node[:-1], other[-1] = other[:-1], other[-1] - node[-1]
        elif kind == 1:
            node[-1] = 0
        else:
            node[:-2], b2 = 0, b2 - node[-1] * np.tanh(node[-2])
        nodes.append(node)
    signs = rng.choice([-1, 1], (hidden, 1))
    return TanhNetwork.from_nodes(rng.permutation(signs * np.array(nodes)), b2)


def node_independence(network: TanhNetwork, X: Array) -> float:
    """How far 1 and the terms vᵢ·tanh(uᵢx + bᵢ) are from linear dependence on X: σ_min / σ_max."""
    terms = np.tanh(X @ network.u.T + network.b1) * network.v
    singular = np.linalg.svd(np.column_stack([np.ones(len(X)), terms]), compute_uv=False)
    return float(singular[-1] / singular[0])
