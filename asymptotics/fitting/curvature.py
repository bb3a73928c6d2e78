"""Inverse Hessians, kept on the host as the lower triangle of a dense matrix."""

from collections.abc import Callable
from types import ModuleType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack
from scipy.linalg.blas import daxpy, ddot

from asymptotics.arrays import Array
from asymptotics.fitting.objective import NOTHING, Indices

LARGEST_DAMPING = 1e20


class InverseHessian:
    """In the precision of `lower`, which is in Fortran order so that BLAS updates it in place."""

    def __init__(self, lower: Array, damping: float) -> None:
        self.lower, self.damping = lower, damping
        self._symv, self._syr2 = _routines(blas, lower, "symv", "syr2")
        self._tiny = 1e8 * float(np.finfo(lower.dtype).tiny)

    @classmethod
    def damped(
        cls, gram: Array, blocks: Array, metric: Array, damping: float, held: Indices = NOTHING
    ) -> Self:
        """(2·gram + blocks + μ·metric)⁻¹ off `held`; μ grows from `damping` until it exists."""
        k, width, _ = blocks.shape
        potrf, potri = _routines(lapack, gram, "potrf", "potri")
        while k and damping < LARGEST_DAMPING:
            matrix = 2 * gram
            diagonal = np.einsum("iaib->iab", matrix.reshape(k, width, k, width))  # a view
            diagonal += blocks + damping * metric
            if len(held):
                matrix[held], matrix[:, held] = 0, 0
                matrix[held, held] = 1
            factor, failed = potrf(matrix.T, lower=True, overwrite_a=True)
            if not failed:
                lower = potri(factor, lower=True, overwrite_c=True)[0]
                lower[held, held] = 0
                return cls(lower, damping)
            damping *= 4
        return cls(np.zeros_like(gram, order="F"), damping)

    def like(self, matrix: Array) -> Self:
        """Another inverse with this one's precision and damping."""
        return type(self)(np.triu(matrix).astype(self.lower.dtype).T, self.damping)

    def full(self) -> Array:
        matrix = np.add(self.lower, self.lower.T, dtype=np.float64)  # the upper triangle is zero
        np.fill_diagonal(matrix, self.lower.diagonal())
        return matrix

    def step(self, gradient: Array) -> Array:
        """−inverse·gradient."""
        return self._symv(-1.0, self.lower, gradient, lower=True).astype(np.float64, copy=False)

    def learn(self, s: Array, y: Array, gradient: Array, length: float) -> None:
        """The BFGS update for s = length·step(gradient), which changed the gradient by y."""
        found, modelled = ddot(s, y), -length * ddot(s, gradient)
        if found < 0.2 * modelled and modelled > 0:  # Powell's damping keeps the inverse definite
            share = 0.8 * modelled / (modelled - found)
            y, found = share * y - (1 - share) * length * gradient, 0.2 * modelled
        if found > self._tiny:
            back = self.step(y)
            other = daxpy(s, back, a=0.5 - 0.5 * ddot(y, back) / found)
            self.lower = self._syr2(1 / found, s, other, a=self.lower, lower=True, overwrite_a=True)


def _routines(library: ModuleType, like: Array, *names: str) -> list[Callable[..., Any]]:
    """In the array's precision. scipy's look-up has a cache, which would enter fingerprints."""
    return [getattr(library, ("s" if like.dtype == np.float32 else "d") + name) for name in names]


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
