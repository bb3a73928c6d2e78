"""Damped Newton descent on the live nodes, each factorisation reused through BFGS updates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

from asymptotics.arrays import Array
from asymptotics.fitting.objective import Point, Problem


@dataclass(frozen=True)
class Goal:
    """Stop at a small residual, a small promised gain, or with no hope of beating `bar`."""

    steps: int
    residual: float = 0.0
    gain: float = 0.0
    bar: float = np.inf


def curvature_rows(point: Point) -> int:
    return max(400, 6 * point.nodes.size)


def damped_inverse(
    gram: Array, blocks: Array, metric: Array, damping: float, held: NDArray[np.intp]
) -> tuple[Array, float]:
    """(2·gram + blocks + μ·metric)⁻¹ off `held`, and μ: `damping`, raised until it is definite.

    Only the lower triangle of the inverse is filled.
    """
    k, width, _ = blocks.shape
    diagonal = np.arange(k)
    while np.isfinite(damping):
        matrix = 2 * gram
        matrix.reshape(k, width, k, width)[diagonal, :, diagonal] += blocks + damping * metric
        if len(held):
            matrix[held], matrix[:, held] = 0, 0
            matrix[held, held] = 1
        factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
        if not failed:
            inverse = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
            inverse[held, held] = 0
            return inverse, damping
        damping *= 4
    return np.zeros_like(gram), damping


class Descent:
    """The state of one descent: the point, and the inverse curvature that guides it."""

    def __init__(self, problem: Problem, point: Point, damping: float | None = None) -> None:
        self.problem, self.point = problem, point
        self.damping = 0.001 if damping is None else damping
        self.steps = 0
        self._inverse: Array | None = None
        self._age = 0

    def run(self, goal: Goal) -> Point:
        failures = refreshes = 0
        while self.steps < goal.steps and self.point.residual > goal.residual and failures < 12:
            if self._inverse is None or self._age >= self._lifetime():
                self._refresh(refreshes // 2 if goal.residual else 0)
                refreshes += 1
            direction = blas.dsymv(-1.0, self._inverse, self.point.slope.gradient, lower=True)
            promise = -float(direction @ self.point.slope.gradient)
            if self._age and promise < goal.gain:
                break
            if self._age > 1 and self.point.value - 10 * promise > goal.bar:
                break
            failures = 0 if self._step(direction) else failures + 1
            self.steps += 1
        return self.point

    def switch_to_exact(self) -> None:
        self.point = self.point.using(self.problem.exact)

    def _lifetime(self) -> float:
        """Steps between factorisations: more where a factorisation costs more of them."""
        return 6 + self.point.nodes.size / 20

    def _refresh(self, doublings: int) -> None:
        point, scale = self.point, self.problem.variance
        gram = point.fit.tangent(curvature_rows(point) << min(doublings, 20)).gram
        blocks = point.fit.bending + point.penalty_curvature()
        self._inverse, self.damping = damped_inverse(
            gram, blocks, scale * self.problem.metric, self.damping, point.slope.held
        )
        self._age = 0

    def _step(self, direction: Array) -> bool:
        """Backtrack along `direction` until the objective falls; say whether it did."""
        old = self.point
        step = direction.reshape(old.nodes.shape)
        longest = float(((step @ self.problem.metric) * step).sum(axis=1).max()) ** 0.5
        length = min(1.0, 1.0 / longest) if longest else 1.0
        for _ in range(3):
            new = old.moved(_project(old, length * step))
            if _is_lower(new, old):
                break
            length *= 0.3
        else:
            self.damping *= 10
            self._inverse = None
            return False
        if self._age == 0:
            self.damping = max(self.damping * (0.25 if length == 1 else 2), 1e-14)
        self.point = new
        self._update(old, new)
        return True

    def _update(self, old: Point, new: Point) -> None:
        """The BFGS update of the inverse, which is dropped when the free coordinates change."""
        self._age += 1
        if len(new.nodes) < len(old.nodes) or not _same_face(old, new):
            self._inverse = None
            return
        s, y = (new.nodes - old.nodes).ravel(), new.slope.gradient - old.slope.gradient
        sy = float(s @ y)
        if sy > 0:
            hy = blas.dsymv(1.0, self._inverse, y, lower=True)
            other = (0.5 + 0.5 * float(y @ hy) / sy) * s - hy
            self._inverse = blas.dsyr2(1 / sy, s, other, a=self._inverse, lower=1, overwrite_a=1)


def _project(point: Point, step: Array) -> Array:
    """Take the step, but stop a penalised node that would pass through zero there, exactly."""
    nodes = point.nodes + step
    passed = np.einsum("ij,ij->i", nodes, point.nodes) <= 0.01 * point.norms**2
    if passed.any():
        nodes[passed & (point.costs > 0)] = 0
    box = point.error.box
    return nodes.clip(-box, box) if box < np.inf else nodes


def _is_lower(new: Point, old: Point) -> bool:
    """Compare the values or, where rounding hides their difference, integrate the gradients."""
    change = new.value - old.value
    if not abs(change) <= 16 * old.error.rounding * old.value:
        return change < 0
    if len(new.nodes) < len(old.nodes):
        return True
    step = (new.nodes - old.nodes).ravel()
    return float(step @ (new.slope.gradient + old.slope.gradient)) < 0


def _same_face(old: Point, new: Point) -> bool:
    return old.error.box == np.inf or np.array_equal(old.slope.held, new.slope.held)
