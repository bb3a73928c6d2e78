"""Linear models as orthonormal rows, and what is left of a vector beside them."""

import numpy as np

from asymptotics.arrays import Array

COLLINEAR = 1e-10  # the least share of a vector's length that counts as new


def span(*columns: Array) -> Array:
    """Orthonormal rows that span the constant and `columns`, each (n,) or (n, p), of any rank."""
    shifted = np.column_stack(columns)
    shifted -= shifted.mean(axis=0)
    block = np.column_stack([np.ones(len(shifted)), shifted])
    lengths = np.linalg.norm(block, axis=0)
    u, values, _ = np.linalg.svd(block / np.where(lengths, lengths, 1), full_matrices=False)
    return np.ascontiguousarray(u[:, values > COLLINEAR].T)


def residuals(vectors: Array, basis: Array) -> Array:
    """`vectors` of shape (…, n), less their projections on the rows of `basis`."""
    return vectors - vectors @ basis.T @ basis


def freedom(basis: Array) -> Array:
    """1 − leverage for each row of the data; infinite where the model fits the row exactly."""
    left = 1 - (basis**2).sum(axis=0)
    return np.where(left > 1e-9, left, np.inf)
