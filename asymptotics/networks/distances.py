"""Minimal tanh networks, and the distance to the minimal networks with a given map."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.networks.tanh import TanhNetwork


def is_minimal(network: TanhNetwork, tolerance: float = 1e-8) -> bool:
    """Sussmann's conditions on the non-zero nodes: uᵢ ≠ 0, vᵢ ≠ 0 and (uᵢ, bᵢ) ≠ ±(uⱼ, bⱼ).

    Only exact zero nodes are left out. In the conditions, "≠" means further than `tolerance`.
    """
    nodes = network.pruned().nodes
    inner = nodes[:, :-1]
    gaps = _distances_up_to_sign(inner, inner)[np.triu_indices(len(nodes), 1)]
    margins = np.concatenate([np.linalg.norm(nodes[:, :-2], axis=1), abs(nodes[:, -1]), gaps])
    return bool((margins > tolerance).all())


def distance_to_minimal(network: TanhNetwork, truth: TanhNetwork) -> float:
    """d(α, H̄*) = min ‖α − β‖ over the truth's sign flips and orderings β, padded with zero nodes.

    It is an assignment of α's H nodes to the H* true nodes and H − H* zero nodes.

    >>> truth = asy.TanhNetwork.from_nodes([(1, 0, 2)])
    >>> asy.distance_to_minimal(asy.TanhNetwork.from_nodes([(0, 0, 0.5), (-1, 0, -2)]), truth)
    0.5
    """
    targets = true_nodes(network, truth)
    padded = np.pad(targets, ((0, network.hidden - len(targets)), (0, 0)))
    costs = _distances_up_to_sign(network.nodes, padded) ** 2
    return float(np.sqrt(costs[linear_sum_assignment(costs)].sum() + (network.b2 - truth.b2) ** 2))


def true_nodes(network: TanhNetwork, truth: TanhNetwork) -> Array:
    """The (H*, d + 2) non-zero nodes of a minimal `truth` that `network` is able to represent."""
    if network.inputs != truth.inputs:
        raise InputError(f"the network has {network.inputs} inputs and the truth {truth.inputs}")
    if not all(np.isfinite(np.append(each.nodes, each.b2)).all() for each in (network, truth)):
        raise InputError("a network has a weight that is not finite")
    if not is_minimal(truth, tolerance=0):
        raise InputError("the true network must be minimal: it has an idle or a repeated node")
    if network.hidden < truth.live:
        raise InputError(f"the network has {network.hidden} nodes, the truth needs {truth.live}")
    return truth.pruned().nodes


def _distances_up_to_sign(a: Array, b: Array) -> Array:
    return np.minimum(cdist(a, b), cdist(a, -b))
