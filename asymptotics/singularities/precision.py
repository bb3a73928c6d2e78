"""Arithmetic that works alike on float64 arrays and on arrays of mpmath numbers."""

from typing import Any

import mpmath
import numpy as np
from numpy.typing import NDArray

Real = Any  # a float or an mpmath number
Reals = NDArray[Any]
FLOAT_DIGITS = 16


def with_digits(x: Reals, digits: int) -> Reals:
    """x as float64, or for more digits than that holds, as mpmath numbers."""
    return x.astype(float) if digits <= FLOAT_DIGITS else np.array([*map(mpmath.mpf, x)])


def epsilon(x: Reals) -> Real:
    """The relative rounding error of the arithmetic on x."""
    return +mpmath.mp.eps if x.dtype == object else np.finfo(float).eps


def norm(x: Reals) -> Real:
    return (x @ x) ** 0.5


def complement(normal: Reals) -> Reals:
    """An (n, n − 1) orthonormal basis of the plane with this normal, by Householder reflection."""
    axis, v = int(np.argmax(abs(normal))), normal / norm(normal)
    v[axis] += 1 if v[axis] > 0 else -1
    reflection = np.eye(len(v), dtype=int) - np.outer(v, v / abs(v[axis]))
    return np.delete(reflection, axis, axis=1)


def spectrum(matrix: Reals) -> tuple[Reals, Reals]:
    """The eigenvalues of a symmetric matrix, and its eigenvectors as columns."""
    if len(matrix) == 1:
        return matrix[0], np.eye(1, dtype=int)
    if matrix.dtype != object:
        return np.linalg.eigh(matrix)
    values, vectors = mpmath.eigsy(mpmath.matrix(matrix.tolist()))
    return np.array(values.tolist())[:, 0], np.array(vectors.tolist())
