"""Damped Newton descent on the live nodes, each factorisation reused through BFGS updates."""

from typing import Self

import numpy as np

from asymptotics.fitting.curvature import InverseHessian, damped_inverse, of_nodes
from asymptotics.fitting.moments import bending, tangent
from asymptotics.fitting.objective import Point, Problem
from asymptotics.fitting.steps import LONGEST_STEP, OUTCOME, Goal, quasi_newton

# Lengths and damping are in the problem's metric, so they do not depend on the units of the data.
FIRST_DAMPING = 2e-3
SUBSAMPLE_DAMPING = 3e-4  # the flattest directions of a subsample are not to be trusted
BEND = 0.75  # of the chart in which steps are straight; 1 is as fast, but loses more nodes


def curvature_rows(point: Point) -> int:
    """The size of the subsample that estimates the Gauss–Newton matrix."""
    return max(900, 4 * point.nodes.size)


class Descent:
    """The state of one descent: the point, and the inverse curvature that guides it."""

    def __init__(
        self,
        problem: Problem,
        point: Point,
        inverse: InverseHessian | None = None,
        bend: float = BEND,
    ) -> None:
        self.problem, self.point, self._bend = problem, point, bend
        self.steps = 0  # in the latest run
        self.inverse = None if inverse is None or point.held.any() else inverse
        self._damping, self._radius = FIRST_DAMPING, LONGEST_STEP
        self._age = 0  # steps since the factorisation
        self._failures = 0  # steps in a row that found nothing lower

    def run(self, goal: Goal) -> Point:
        self.steps = self._failures = factorisations = 0
        while self.steps < goal.steps and self.point.residual > goal.residual:
            if self.inverse is None or self._age >= self._lifetime():
                # A polish that drags on gets its curvature from ever more rows.
                factorisations += 1
                self.inverse = self._factorise(factorisations if goal.residual else 0)
            most = min(goal.steps - self.steps, self._lifetime() - self._age)
            if self._follow(self.inverse, goal._replace(steps=most)) or self._failures == 12:
                break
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

    def _lifetime(self) -> int:
        """Steps between factorisations: more where a factorisation costs more of them."""
        return 11 + self.point.nodes.size**2 // 90**2

    def _factorise(self, doublings: int) -> InverseHessian:
        point, problem = self.point, self.problem
        rows = curvature_rows(point) << min(doublings, 30)
        if rows < problem.n:
            self._damping = max(self._damping, SUBSAMPLE_DAMPING / 4**doublings)
        inverse = damped_inverse(
            tangent(point.fit, rows).gram,
            bending(point.fit) + point.penalty_curvature(),
            problem.variance * problem.metric,
            self._damping,
            point.held,
        )
        self._damping, self._age = max(inverse.damping / 4, 1e-16), 0
        return inverse

    def _follow(self, inverse: InverseHessian, goal: Goal) -> bool:
        """Step for as long as this inverse serves; say whether the descent has settled."""
        old, error = self.point, self.point.error
        nodes, workspace = old.nodes.copy(), error.workspace(len(old.nodes))
        matrix = inverse.matrix.astype(workspace.columns.dtype, copy=False)
        outcome = np.empty(1, OUTCOME)
        for _ in quasi_newton(
            nodes,
            (old.value, old.gradient, old.held),
            old.costs,
            error.box,
            matrix,
            self.problem.metric,
            self._bend,
            error.rounding,
            goal,
            self._age,
            self._radius,
            workspace.columns,
            workspace.sums,
            outcome,
        ):
            workspace.evaluate()
        steps, self._radius, overshot, failed, new_face, settled = outcome.item()
        self.steps, self._age = self.steps + steps + failed, self._age + steps
        if steps:
            self.point, self._failures = old.moved(nodes), 0
        self._failures += failed
        if failed or overshot:
            self._damping = min((10 if failed else 2) * inverse.damping, 1e10)
        if len(self.point.nodes) < len(nodes):
            matrix = of_nodes(matrix, np.flatnonzero(nodes.any(axis=1)), nodes.shape[1])
        self.inverse = None if failed or new_face else InverseHessian(matrix, inverse.damping)
        return bool(settled)
