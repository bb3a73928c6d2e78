"""Inverse Hessians, kept on the host as dense matrices in the precision of the data."""

from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

from asymptotics.arrays import Array
from asymptotics.fitting.compiled import compiled

LARGEST_DAMPING = 1e20


class InverseHessian(NamedTuple):
    matrix: Array
    damping: float


def damped_inverse(
    gram: Array, blocks: Array, metric: Array, damping: float, held: NDArray[np.bool_]
) -> InverseHessian:
    """(2·gram + blocks + μ·metric)⁻¹ off `held`; μ grows from `damping` until it exists."""
    potrf = _routine(lapack, "potrf", gram)
    while len(gram) and damping < LARGEST_DAMPING:
        matrix = _system(gram, blocks, metric, damping, held)
        factor, failed = potrf(matrix.T, lower=True, overwrite_a=True)
        if not failed:
            inverse = _inverse(factor)
            inverse[held, held] = 0
            return InverseHessian(inverse, damping)
        damping *= 4
    return InverseHessian(np.zeros_like(gram), damping)


def _inverse(factor: Array) -> Array:
    """(LLᵀ)⁻¹. LAPACK's routine takes fewer operations, but more time until the matrix is large."""
    if len(factor) > 350:
        lower = _routine(lapack, "potri", factor)(factor, lower=True, overwrite_c=True)[0]
        return np.add(lower, np.tril(lower, -1).T, order="C")
    trsm, identity = _routine(blas, "trsm", factor), np.eye(len(factor), dtype=factor.dtype)
    root = trsm(1.0, factor, identity.T, side=1, lower=True, overwrite_b=True)
    return root.T @ root


def _routine(library: ModuleType, name: str, like: Array) -> Callable[..., Any]:
    """In the array's precision. scipy's look-up has a cache, which would enter fingerprints."""
    return getattr(library, ("s" if like.dtype == np.float32 else "d") + name)


@compiled
def _system(
    gram: Array, blocks: Array, metric: Array, damping: float, held: NDArray[np.bool_]
) -> Array:
    """The matrix to invert, with the identity in place of the held coordinates."""
    k, width, _ = blocks.shape
    matrix = gram + gram
    for i in range(k):
        for a in range(width):
            for b in range(width):
                matrix[i * width + a, i * width + b] += blocks[i, a, b] + damping * metric[a, b]
    for j in range(len(held)):
        if held[j]:
            matrix[j], matrix[:, j], matrix[j, j] = 0, 0, 1
    return matrix


@compiled
def of_nodes(matrix: Array, nodes: NDArray[np.intp], width: int) -> Array:
    """The rows and columns that belong to these nodes."""
    part = np.empty((len(nodes) * width, len(nodes) * width), matrix.dtype)
    for row in range(len(part)):
        source, target = matrix[nodes[row // width] * width + row % width], part[row]
        for i, node in enumerate(nodes):
            for a in range(width):
                target[i * width + a] = source[node * width + a]
    return part


@compiled
def penalty_curvature(nodes: Array, norms: Array, costs: Array) -> Array:
    """The blocks costᵢ·(I − ŵᵢŵᵢᵀ)/‖wᵢ‖, shape (k, d + 2, d + 2)."""
    k, width = nodes.shape
    blocks = np.empty((k, width, width))
    for i in range(k):
        for a in range(width):
            for b in range(width):
                along = (nodes[i, a] / norms[i]) * (nodes[i, b] / norms[i])
                blocks[i, a, b] = costs[i] / norms[i] * ((a == b) - along)
    return blocks
