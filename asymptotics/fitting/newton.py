"""Damped Newton descent on the live nodes, each factorisation reused through BFGS updates."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg.blas import ddot

from asymptotics.arrays import Array
from asymptotics.fitting.curvature import InverseHessian, restricted
from asymptotics.fitting.moments import bending, tangent
from asymptotics.fitting.objective import Point, Problem

# Lengths and damping are in the problem's metric, so they do not depend on the units of the data.
LONGEST_STEP = 1.0  # of any one node; longer steps kill nodes that would have been useful
FIRST_DAMPING = 2e-3
SUBSAMPLE_DAMPING = 3e-4  # the flattest directions of a subsample are not to be trusted
OPTIMISM = 10  # a trial is abandoned when this many times its promised gain would not do


@dataclass(frozen=True)
class Goal:
    """Stop at a small residual, a small promised gain, or with no hope of beating `bar`."""

    steps: int
    residual: float = 0.0
    gain: float = 0.0
    bar: float = np.inf


def curvature_rows(point: Point) -> int:
    """The size of the subsample that estimates the Gauss–Newton matrix."""
    return max(900, 4 * point.nodes.size)


class Descent:
    """The state of one descent: the point, and the inverse curvature that guides it."""

    def __init__(
        self, problem: Problem, point: Point, inverse: InverseHessian | None = None
    ) -> None:
        self.problem, self.point = problem, point
        self.steps = 0  # in the latest run
        self._damping = FIRST_DAMPING
        self.inverse = None if len(point.held) else inverse
        self._radius = LONGEST_STEP
        self._age = 0  # steps since the factorisation

    def run(self, goal: Goal) -> Point:
        self.steps = failures = factorisations = 0
        while self.steps < goal.steps and failures < 12 and self.point.residual > goal.residual:
            if self.inverse is None or self._age >= self._lifetime():
                # A polish that drags on gets its curvature from ever more rows.
                factorisations += 1
                self.inverse = self._factorise(factorisations // 2 if goal.residual else 0)
            direction = self.inverse.step(self.point.gradient)
            promise = -ddot(direction, self.point.gradient)
            if self._age and promise < goal.gain:
                break
            if self._age > 1 and self.point.value - OPTIMISM * promise > goal.bar:
                break
            failures = 0 if self._step(direction, self.inverse) else failures + 1
            self.steps += 1
        return self.point

    def polish(self, goal: Goal) -> Self:
        """Run in float32 as far as its rounding allows, then on to the goal in float64."""
        floor = 30 * self.point.error.rounding * self.problem.variance
        self.run(Goal(min(goal.steps // 2, 200), max(0.5 * goal.residual, floor)))
        if self.inverse is None:  # steps failed, perhaps only for float32's sake
            self._damping = min(self._damping, FIRST_DAMPING)
        rough_steps, self.point = self.steps, self.point.using(self.problem.exact)
        self.run(Goal(goal.steps - rough_steps, goal.residual))
        self.steps += rough_steps
        return self

    def _lifetime(self) -> float:
        """Steps between factorisations: more where a factorisation costs more of them."""
        size = self.point.nodes.size
        return 10 + size / 20 + (size / 120) ** 2

    def _factorise(self, doublings: int) -> InverseHessian:
        point, problem = self.point, self.problem
        rows = curvature_rows(point) << min(doublings, 30)
        if rows < problem.n:
            self._damping = max(self._damping, SUBSAMPLE_DAMPING / 4**doublings)
        inverse = InverseHessian.damped(
            tangent(point.fit, rows).gram,
            bending(point.fit) + point.penalty_curvature(),
            problem.variance * problem.metric,
            self._damping,
            point.held,
        )
        self._damping, self._age = max(inverse.damping / 4, 1e-16), 0
        return inverse

    def _step(self, direction: Array, inverse: InverseHessian) -> bool:
        """Try ever shorter steps, learning from each, until one is lower; say whether one was."""
        old, radius = self.point, self._radius
        for _ in range(3):
            step, length = direction.reshape(old.nodes.shape), 1.0
            size = ddot(direction, direction) ** 0.5
            if size * self.problem.stretch > radius:  # or no node can go too far
                length = min(radius / self._longest(step), 1.0)
                step = length * step
            nodes = old.nodes + step
            # Most steps are too short to kill a node, and need no projection.
            free = length * size < 0.99 * old.smallest and old.error.box == np.inf
            new = old.moved(nodes if free else _project(old, nodes))
            if smooth := free or _same_face(old, new):
                taken = step if free else new.nodes - old.nodes
                inverse.learn(taken.ravel(), new.gradient - old.gradient, old.gradient, length)
            if _is_lower(new, old):
                self._radius = min(max(2 * radius, 0.05), LONGEST_STEP)
                self.point, self._age = new, self._age + 1
                self.inverse = inverse if smooth else _without_the_dead(inverse, old, new)
                return True
            if not self._age:
                self._damping = 2 * inverse.damping
            direction, radius = inverse.step(old.gradient), 0.4 * self._longest(step)
        self._damping, self.inverse = min(10 * inverse.damping, 1e10), None
        return False

    def _longest(self, step: Array) -> float:
        return abs(max(np.vecdot(step.dot(self.problem.metric), step).tolist())) ** 0.5 + 1e-300


def _project(point: Point, nodes: Array) -> Array:
    """Keep `nodes` in the box, and stop a penalised node that passed through zero there."""
    along = np.vecdot(nodes, point.nodes) / point.norms**2
    if min(along.tolist()) <= 0.01:
        nodes[(along <= 0.01) & (point.costs > 0)] = 0
    box = point.error.box
    return nodes.clip(-box, box) if box < np.inf else nodes


def _same_face(old: Point, new: Point) -> bool:
    """Whether the same nodes are live and the box holds the same coordinates."""
    return len(new.nodes) == len(old.nodes) and old.held.tolist() == new.held.tolist()


def _without_the_dead(inverse: InverseHessian, old: Point, new: Point) -> InverseHessian | None:
    """The inverse for the surviving nodes; None where the box calls for a new factorisation."""
    if len(old.held) or len(new.held):
        return None
    keep = (old.slots[:, None] == new.slots).any(axis=1)
    return inverse.like(restricted(inverse.full(), keep))


def _is_lower(new: Point, old: Point) -> bool:
    """Compare the values or, where rounding hides their difference, integrate the gradients."""
    change = new.value - old.value
    # Each residual is a difference of terms as large as the output weights.
    magnitude = old.value + 0.1 * old.value**0.5 * old.total_norm
    if not abs(change) <= max(16 * old.error.rounding, 1e-12) * magnitude:
        return change < 0
    if len(new.nodes) < len(old.nodes):
        return True
    return ddot((new.nodes - old.nodes).ravel(), new.gradient + old.gradient) < 0
