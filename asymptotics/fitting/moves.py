"""Jumps between local minima: add, split, remove or merge a node.

A move changes one node outright. The others answer to first order, within their tangent space,
which both predicts the change in the objective and gives the descent a start.
"""

from dataclasses import dataclass

import numpy as np

from asymptotics.arrays import Array
from asymptotics.fitting.newton import curvature_rows, damped_inverse
from asymptotics.fitting.objective import Point, Problem, norms


@dataclass(frozen=True, eq=False)
class Move:
    nodes: Array
    change: float  # predicted, in the objective
    price: float  # the penalty on the node that comes or goes


def random_units(problem: Problem, count: int, rng: np.random.Generator, size: float) -> Array:
    """Rows (u, b) whose pre-activations have a spread of about `size` over the data."""
    u = rng.normal(size=(count, problem.inputs)) * problem.varies
    u *= size / problem.inputs**0.5 / problem.spread
    return np.column_stack([u, 0.5 * size * rng.normal(size=count) - u @ problem.centre])


def split_units(problem: Problem, point: Point) -> Array:
    """Each unit, moved both ways along the direction in which splitting it gains most."""
    whiten = np.linalg.inv(np.linalg.cholesky(problem.metric[:-1, :-1]))
    vectors = np.linalg.eigh(whiten @ point.fit.bending[:, :-1, :-1] @ whiten.T).eigenvectors
    offset = 0.5 * vectors[:, :, 0] @ whiten
    return np.vstack([point.nodes[:, :-1] + offset, point.nodes[:, :-1] - offset])


class Neighbourhood:
    """The moves from a local minimum; `units` are the candidates (u, b) for a new node."""

    def __init__(self, problem: Problem, point: Point, units: Array) -> None:
        self.problem, self.point = problem, point
        self.units = units.clip(-problem.box, problem.box)
        self.tangent = point.fit.tangent(curvature_rows(point), self.units)
        self.inverse = self.tangent.gram
        if len(point.nodes):
            lower, _ = damped_inverse(
                self.tangent.gram,
                point.penalty_curvature(),
                problem.variance * problem.metric,
                0.0001,
                np.empty(0, dtype=np.intp),
            )
            self.inverse = lower + np.tril(lower, -1).T

    def removals(self) -> list[Move]:
        """Each node's v set to zero. Where a similar node takes over its work, that is a merge."""
        point, (k, width) = self.point, self.point.nodes.shape
        each, v = np.arange(k), point.nodes[:, -1]
        columns = self.inverse.reshape(k, width, k, width)
        force = -v[:, None] * np.linalg.inv(columns[each, :, each])[:, :, -1]
        answers = np.einsum("ia,iajb->ijb", force, columns)
        share = (v / point.norms) ** 2
        price = point.costs * point.norms
        # The quadratic model has already counted a part of the node's penalty as saved.
        changes = -0.5 * v * force[:, -1] - price * (1 - share + 0.5 * share * (1 - share))
        return [
            Move(np.delete(self._answered(answers[i]), i, axis=0), changes[i], price[i])
            for i in np.argsort(changes / (price + 1e-300))
        ]

    def additions(self, count: int) -> list[Move]:
        """The `count` most promising new nodes that differ from each other."""
        point, cross = self.point, self.tangent.cross
        cost = np.sort(point.prices)[min(len(point.nodes), np.isfinite(point.prices).sum() - 1)]
        answers = -2 * cross @ self.inverse
        novelty = np.maximum(self.tangent.squares + (answers * cross).sum(axis=1), 0) + 1e-5
        pull = -point.fit.correlations(self.units)
        size = norms(self.units) + 1e-300
        v = pull / novelty
        for _ in range(3):
            v = pull / (novelty + 0.5 * cost / np.hypot(size, v))
        price = cost * np.hypot(size, v)
        gain = 2 * v * pull - v**2 * novelty
        moves: list[Move] = []
        chosen: list[int] = []
        for j in np.argsort(-gain / (price + 1e-9 * self.problem.variance)):
            if len(moves) == count:
                break
            overlaps = np.abs(self.units[chosen] @ self.units[j])
            if (overlaps > 0.95 * size[chosen] * size[j]).any():
                continue
            chosen.append(j)
            others = self._answered(v[j] * answers[j].reshape(point.nodes.shape))
            nodes = np.vstack([others, np.append(self.units[j], v[j])])
            moves.append(Move(nodes, price[j] - gain[j], price[j]))
        return moves

    def _answered(self, step: Array) -> Array:
        """f is linear in v·δu, not in δu: a node whose v grows needs to turn less."""
        nodes = self.point.nodes + step
        before, after = np.abs(self.point.nodes[:, -1:]), np.abs(nodes[:, -1:])
        nodes[:, :-1] -= step[:, :-1] * (1 - before / (np.maximum(before, after) + 1e-300))
        return nodes
