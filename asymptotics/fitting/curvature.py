"""Inverse Hessians, kept on the host as the lower triangle of a dense matrix."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

from asymptotics.arrays import Array
from asymptotics.fitting.objective import NOTHING, Indices


@dataclass(eq=False)
class InverseHessian:
    lower: Array  # in Fortran order, as BLAS updates it in place
    damping: float

    @classmethod
    def damped(
        cls, gram: Array, blocks: Array, metric: Array, damping: float, held: Indices = NOTHING
    ) -> Self:
        """(2·gram + blocks + μ·metric)⁻¹ off `held`; μ grows from `damping` until it exists."""
        k, width, _ = blocks.shape
        each = np.arange(k)
        while k and damping < 1e100:
            matrix = 2 * gram
            matrix.reshape(k, width, k, width)[each, :, each] += blocks + damping * metric
            if len(held):
                matrix[held], matrix[:, held] = 0, 0
                matrix[held, held] = 1
            factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
            if not failed:
                lower = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
                lower[held, held] = 0
                return cls(lower, damping)
            damping *= 4
        return cls(np.zeros(gram.shape, order="F"), damping)

    @classmethod
    def of(cls, matrix: Array, damping: float) -> Self:
        return cls(np.triu(matrix).T, damping)

    def full(self) -> Array:
        matrix = self.lower + self.lower.T  # the upper triangle is zero
        np.fill_diagonal(matrix, self.lower.diagonal())
        return matrix

    def step(self, gradient: Array) -> Array:
        """−inverse·gradient."""
        return blas.dsymv(-1.0, self.lower, gradient, lower=True)

    def learn(self, s: Array, y: Array, expected: Array) -> None:
        """The BFGS update for a step s that changed the gradient by y, not by `expected`."""
        found, modelled = blas.ddot(s, y), blas.ddot(s, expected)
        if found < 0.2 * modelled and modelled > 0:  # Powell's damping keeps the inverse definite
            share = 0.8 * modelled / (modelled - found)
            y, found = share * y + (1 - share) * expected, 0.2 * modelled
        if found > 1e-300:
            back = self.step(y)
            other = blas.daxpy(s, back, a=0.5 - 0.5 * blas.ddot(y, back) / found)
            self.lower = blas.dsyr2(1 / found, s, other, a=self.lower, lower=True, overwrite_a=True)


def regular(matrices: Array) -> Array:
    """Semi-definite matrices, with their diagonals raised just enough to survive rounding."""
    return matrices + np.eye(matrices.shape[-1]) * (1e-12 * np.abs(matrices) + 1e-150)


def restricted(inverse: Array, keep: NDArray[np.bool_]) -> Array:
    """From A⁻¹, the inverse of A without the rows and columns of the nodes that are not kept."""
    live = keep.repeat(len(inverse) // len(keep))
    gone = inverse[~live]
    across = gone.compress(live, axis=1)
    kept = inverse[live].compress(live, axis=1)
    kept -= across.T @ (np.linalg.inv(regular(gone[:, ~live])) @ across)
    return kept
