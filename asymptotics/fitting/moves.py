"""Jumps between local minima: add, split, remove or merge nodes.

A move changes one node outright. The others adjust to first order, within their tangent space,
which both predicts the change in the objective and gives the descent a start.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from asymptotics.arrays import Array
from asymptotics.fitting.curvature import InverseHessian, damped_inverse, of_nodes
from asymptotics.fitting.moments import bending, correlations, tangent
from asymptotics.fitting.newton import curvature_rows
from asymptotics.fitting.objective import Point, Problem, capacity, norms
from asymptotics.fitting.steps import eliminate, stiffness

DAMPING = 3e-4  # keeps the first-order adjustment short where the tangent space is nearly flat
LARGE = 300  # parameters from which a trial starts on the old inverse, not a new factorisation


@dataclass(frozen=True, eq=False)
class Move:
    nodes: Array
    penalty: float  # the penalty on the nodes that come or go
    inverse: InverseHessian | None = None  # of the curvature at `nodes`


def random_units(problem: Problem, count: int, rng: np.random.Generator, size: float) -> Array:
    """Rows (u, b) whose pre-activations have a spread of about `size` over the data."""
    u = rng.normal(size=(count, problem.inputs)) * problem.varies
    u *= size / problem.inputs**0.5 / problem.spread
    return np.column_stack([u, 0.5 * size * rng.normal(size=count) - u @ problem.centre])


def split_units(problem: Problem, point: Point) -> Array:
    """Each unit, moved both ways along the direction in which splitting it gains most."""
    standardise = np.diag(np.append(1 / problem.spread, 1.0))
    standardise[:-1, -1] = -problem.centre / problem.spread
    blocks = standardise @ bending(point.fit)[:, :-1, :-1] @ standardise.T
    offset = 0.5 * np.linalg.eigh(blocks).eigenvectors[:, :, 0] @ standardise
    return np.vstack([point.nodes[:, :-1] + offset, point.nodes[:, :-1] - offset])


class Neighbourhood:
    """The moves from a point; `units` are the candidates (u, b) for a new node.

    A move is offered if its predicted change in the objective is below `limit` times its penalty.
    """

    def __init__(self, problem: Problem, point: Point, units: Array | None = None) -> None:
        self.problem, self.point = problem, point
        self.units = None if units is None else units.clip(-problem.box, problem.box)
        self.tangent = tangent(point.fit, curvature_rows(point), self.units)
        metric = problem.variance * problem.metric
        free = np.zeros_like(point.held)
        self.inverse = damped_inverse(
            self.tangent.gram, point.penalty_curvature(), metric, DAMPING, free
        )
        self.deletions = _Deletions(point.nodes, point.costs, self.inverse.matrix.astype(float))

    def prunings(self, limit: float) -> Iterator[Move]:
        """One move that removes node after node, if at least two pass the limit."""
        left, penalty = self.deletions, 0.0
        while candidates := left.below(limit):
            left, penalty = left.without(candidates[0]), penalty + left.penalties[candidates[0]]
        if len(left.nodes) < len(self.point.nodes) - 1:
            yield self._move(left, penalty)

    def removals(self, limit: float) -> Iterator[Move]:
        """One node removed, the most promising first. If a similar node steps in, it is a merge."""
        for i in self.deletions.below(limit):
            yield self._move(self.deletions.without(i), self.deletions.penalties[i])

    def additions(self, limit: float) -> Iterator[Move]:
        """One node added, the most promising first. In a full network it replaces the weakest."""
        if self.units is None:
            return
        point, units, cross = self.point, self.units, self.tangent.cross
        full = len(point.nodes) == capacity(point.lambdas)
        adjustments = -2 * cross @ self.deletions.inverse
        variances = np.maximum(self.tangent.squares + np.vecdot(adjustments, cross), 0) + 1e-5
        cost, sizes = np.sort(point.lambdas)[len(point.nodes) - full], norms(units) + 1e-100
        scores = -correlations(point.fit, units)
        # A few rounds minimise variances·v² − 2·scores·v + cost·‖(u, b, v)‖.
        v = scores / variances
        for _ in range(3):
            v = scores / (variances + 0.5 * cost / np.hypot(sizes, v))
        penalties = cost * np.hypot(sizes, v)
        changes = variances * v**2 - 2 * scores * v + penalties
        if full:
            weakest = int(self.deletions.changes.argmin())
            changes += self.deletions.changes[weakest]
        tried: list[int] = []
        for j in sorted(_below(changes, penalties, limit), key=lambda j: min(changes[j], 0)):
            if (np.abs(units[tried] @ units[j]) > 0.95 * sizes[tried] * sizes[j]).any():
                continue
            tried.append(j)
            if full:
                others = self.deletions.without(weakest).nodes
            else:
                others = _adjusted(point.nodes, v[j] * adjustments[j])
            yield Move(np.vstack([others, np.append(units[j], v[j])]), penalties[j])

    def _move(self, left: "_Deletions", penalty: float) -> Move:
        inverse = InverseHessian(left.inverse, self.inverse.damping)
        return Move(left.nodes, penalty, inverse if left.nodes.size > LARGE else None)


class _Deletions:
    """For each node, the best quadratic step that sets its v to zero (optimal brain surgeon)."""

    def __init__(self, nodes: Array, costs: Array, inverse: Array) -> None:
        self.nodes, self.costs, self.inverse = nodes, costs, inverse
        v, sizes = nodes[:, -1], norms(nodes) + 1e-100
        self.penalties, share = costs * sizes, (v / sizes) ** 2
        # The quadratic model has already counted a part of the node's penalty as saved.
        saved = self.penalties * (1 - share) * (1 + share / 2)
        self.changes = 0.5 * v**2 * stiffness(inverse, nodes.shape[1]) - saved

    def below(self, limit: float) -> list[int]:
        return _below(self.changes, self.penalties, limit)

    def without(self, i: int) -> "_Deletions":
        k, width = self.nodes.shape
        keep, inverse = np.flatnonzero(np.arange(k) != i), self.inverse.copy()
        nodes = _adjusted(self.nodes, -self.nodes[i, -1] * eliminate(inverse, i, width))
        return _Deletions(nodes[keep], self.costs[keep], of_nodes(inverse, keep, width))


def _below(changes: Array, penalties: Array, limit: float) -> list[int]:
    """The indices where change < limit·penalty, by increasing change/penalty."""
    ratios = changes / (penalties + 1e-100)
    return ratios.argsort()[: np.count_nonzero(ratios < limit)].tolist()


def _adjusted(nodes: Array, step: Array) -> Array:
    """nodes + step; but f is linear in v·δu, not in δu, so a node whose v grows turns less."""
    step = step.reshape(nodes.shape)
    moved = nodes + step
    before, after = np.abs(nodes[:, -1:]), np.abs(moved[:, -1:])
    moved[:, :-1] -= step[:, :-1] * (1 - before / (np.maximum(before, after) + 1e-300))
    return moved
