"""The fall in RSS from the best extra kink, for thousands of responses on one design.

    largest(e) = max over all real t of (h̃ₜ·e)² / ‖h̃ₜ‖²,    h̃ₜ = (x − t)₊ less its projection.

This is the number that the exact fitter finds. Here whatever depends on the design alone is
computed once, which leaves two running sums for each response.
"""

import numpy as np

from asymptotics.arrays import Array
from asymptotics.fitting.relu.sums import collinear_share, hinge_products, hinge_squares


class Scan:
    """For increasing x of shape (n,) and an orthonormal `basis` (p, n) that spans 1 and x.

    The basis and the residuals are multiplied by `roots`, those of the weights.
    """

    def __init__(self, x: Array, basis: Array, roots: Array):
        # Beside x, a hinge may face either way. Only the smaller of the two is accurate.
        middle = int(np.clip(np.searchsorted(x, x.mean()), 1, len(x) - 1))
        gaps = np.diff(x)
        self.halves = (
            _Half(slice(middle), gaps[:middle], basis, roots),
            _Half(slice(None, middle - 1, -1), gaps[middle - 1 :][::-1].copy(), basis, roots),
        )

    @property
    def pieces(self) -> int:
        """How many arcs h̃ₜ/‖h̃ₜ‖ draws on the sphere. It breaks where a hinge is in the basis."""
        left, right = self.halves
        drawn = np.concatenate([[0], left.u_per_hinge, right.u_per_hinge[::-1]]) > 0
        return int(np.count_nonzero(drawn[1:] > drawn[:-1]))

    @property
    def length(self) -> float:
        """The arcs' total length. The gap in the middle belongs to both halves."""
        left, right = (np.arctan2(half.v_per_step > 0, half.cotangent) for half in self.halves)
        return float(left.sum() + right[:-1].sum())

    def largest(self, residuals: Array) -> Array:
        """The maximum for each row of `residuals`, (m, n), which are orthogonal to the basis."""
        left, right = self.halves
        return np.maximum(left.largest(residuals), right.largest(residuals))


class _Half:
    """The hinges that face one edge. Past the k-th row from it, a hinge is hingeₖ + δ·stepₖ.

    In orthonormal coordinates (u, v) of that plane, with u along hingeₖ, the hinges with δ within
    the gap fill an angle. The maximum is u² + v² if ±(u, v) lies in it, and else is on a row.
    """

    def __init__(self, rows: slice, gaps: Array, basis: Array, roots: Array):
        self.rows, self.gaps, self.roots = rows, gaps, roots[rows]
        total, count = self._sums(roots)
        square = hinge_squares(gaps, count)
        hinge_loads, step_loads = self._sums(basis)
        floor = collinear_share(basis.shape[1])
        hinge = _length(square - (hinge_loads**2).sum(axis=0), floor * square)
        along = (total - (hinge_loads * step_loads).sum(axis=0)) / hinge
        across = _length(count - (step_loads**2).sum(axis=0) - along**2, floor * count)
        free = (gaps > 0) & np.isfinite(hinge) & np.isfinite(across)
        self.u_per_hinge, self.v_per_step = 1 / hinge, free / across
        self.v_per_u = along * self.v_per_step
        self.cotangent = np.zeros(len(gaps))
        self.cotangent[free] = (hinge[free] / gaps[free] + along[free]) / across[free]

    def largest(self, residuals: Array) -> Array:
        u, v = self._sums(residuals)
        u *= self.u_per_hinge
        v *= self.v_per_step
        v -= u * self.v_per_u
        product = u * v
        u *= u
        v *= v
        v *= product > self.cotangent * v
        u += v
        return u.max(axis=-1)

    def _sums(self, vectors: Array) -> tuple[Array, Array]:
        """The inner products with each hinge and with each step."""
        steps = vectors[..., self.rows] * self.roots
        steps.cumsum(axis=-1, out=steps)
        return hinge_products(self.gaps, steps), steps


def _length(square: Array, floor: Array) -> Array:
    """Infinite where rounding could explain the square, so that the feature drops out."""
    return np.sqrt(np.where(square > floor, square, np.inf))
