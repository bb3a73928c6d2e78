"""The set Q of tanh networks with the map of the truth, and the distance to it.

By Sussmann's theorem Q is a finite union of pieces, one for each way to label the nodes: a signed
copy of a true node (the signed v's add up to the true v), a member of a group whose signed v's
cancel (alone, v = 0), or a constant (u = 0, and b₂ makes up for v·tanh b).
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.optimize import least_squares

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.networks.distances import true_nodes
from asymptotics.networks.tanh import TanhNetwork

MOST_NODES = 5
TANH_CURVATURE = 4 / 27**0.5  # max |tanh″|
Labels = tuple[tuple[int, int], ...]  # (group, sign) for each node; a constant has sign 0


def distance_to_optimal(network: TanhNetwork, truth: TanhNetwork) -> float:
    """d(α, Q) = min{‖α − β‖ : f_β = f*}, for at most 5 nodes.

    It is also the distance within any box ‖β‖∞ ≤ W that has W ≥ ‖α‖∞ + d(α, Q).

    >>> truth = asy.TanhNetwork.from_nodes([(1, 0, 2)])
    >>> asy.distance_to_optimal(asy.TanhNetwork.from_nodes([(1, 0, 1), (1, 0, 1)]), truth)
    0.0
    """
    return OptimalSet(network, truth).distance(network)


class OptimalSet:
    """Q among the networks shaped like `network`. Points are vectors (nodes row by row, b₂)."""

    def __init__(self, network: TanhNetwork, truth: TanhNetwork) -> None:
        targets, self._b2 = true_nodes(network, truth), truth.b2
        if network.hidden > MOST_NODES:
            raise InputError(f"d(α, Q) takes at most {MOST_NODES} nodes, not {network.hidden}")
        labellings = list(_labellings(network.hidden, len(targets)))
        maps = [_affine_offset(labels, targets) for labels in labellings]
        self._inner, self._outer, self._shift = map(np.array, zip(*maps, strict=True))
        self._constant = np.array([[sign == 0 for _, sign in labels] for labels in labellings])

    def distance(self, network: TanhNetwork) -> float:
        """d(α, Q)."""
        floors = (self._linear_offsets(network.nodes) ** 2).sum(axis=(1, 2))
        best, costs = np.inf, {}
        for piece in np.argsort(floors):
            if floors[piece] >= best:
                break
            chosen = tuple(np.flatnonzero(self._constant[piece]))
            if chosen not in costs:
                b, v = network.b1[list(chosen)], network.v[list(chosen)]
                costs[chosen] = _cost_of_constants(b, v, network.b2 - self._b2)
            best = min(best, floors[piece] + costs[chosen])
        return float(np.sqrt(best))

    def offsets(self, network: TanhNetwork) -> Array:
        """α less its projection on each piece, a row each, to first order in the constants."""
        offsets, height = self._linear_offsets(network.nodes), np.tanh(network.b1)
        by_b, by_v = self._constant * (network.v * (1 - height**2)), self._constant * height
        gap = by_v @ network.v + (network.b2 - self._b2)
        share = (gap / (1 + (by_b**2 + by_v**2).sum(axis=1)))[:, None]
        offsets[..., -2] += share * by_b
        offsets[..., -1] += share * by_v
        return np.concatenate([offsets.reshape(len(share), -1), share], axis=1)

    def _linear_offsets(self, nodes: Array) -> Array:
        parts = [self._inner @ nodes[:, :-1], self._outer @ nodes[:, -1:]]
        offsets = np.concatenate(parts, axis=2) - self._shift
        offsets[..., :-2] += self._constant[..., None] * nodes[:, :-2]
        return offsets


def _labellings(hidden: int, needed: int, start: Labels = ()) -> Iterator[Labels]:
    """Groups 0, …, needed − 1 copy the true nodes and may not be empty; later groups cancel."""
    used = {group for group, _ in start}
    if len(set(range(needed)) - used) > hidden - len(start):
        return
    if len(start) == hidden:
        yield start
        return
    groups = max(needed, max(used, default=-1) + 1)
    for label in [(-1, 0), (groups, 1), *product(range(groups), (1, -1))]:
        yield from _labellings(hidden, needed, (*start, label))


def _affine_offset(labels: Labels, targets: Array) -> tuple[Array, Array, Array]:
    """(A, B, c): the grouped nodes less their projection are [A·(u, b), B·v] − c."""
    size = len(labels)
    inner, outer = np.zeros((2, size, size))
    shift = np.zeros((size, targets.shape[1]))
    for group in {group for group, sign in labels if sign}:
        signs = np.array([sign * (own == group) for own, sign in labels])
        mean = np.outer(signs, signs) / (signs @ signs)
        inner += np.diag(abs(signs))
        outer += mean
        if group < len(targets):
            shift[:, :-1] += np.outer(signs, targets[group, :-1])
            shift[:, -1] += signs * targets[group, -1] / (signs @ signs)
        else:
            inner -= mean
    return inner, outer, shift


def _cost_of_constants(b: Array, v: Array, excess: float) -> float:
    """min ‖δb‖² + ‖δv‖² + δb₂² subject to (v + δv)·tanh(b + δb) + excess + δb₂ = 0."""
    gap = float(abs(v @ np.tanh(b) + excess))
    if not len(b) or not gap:
        return gap**2

    def moves(scaled: Array) -> Array:  # δv and δb₂ solve a linear problem, leaving δb/gap
        height = np.tanh(b + gap * scaled)
        rise = np.tanh(gap * scaled) * (1 - height * np.tanh(b))  # height − tanh b, uncancelled
        left = (v @ np.tanh(b) + excess + v @ rise) / gap
        return np.append(scaled, left / np.sqrt(1 + height @ height))

    # No move exceeds the gap. Where that ball is small the problem is convex on it.
    convex = gap * (1 + TANH_CURVATURE * (abs(v).max() + gap)) < 1
    reach = min(1.0, 1 / gap)
    others = [] if convex else product(*[(0, -own / gap - reach, -own / gap + reach) for own in b])
    fits = [least_squares(moves, start, method="lm") for start in [np.zeros(len(b)), *others]]
    return 2 * gap**2 * min(fit.cost for fit in fits)
