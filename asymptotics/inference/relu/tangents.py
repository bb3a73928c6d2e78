"""The tangent spaces of a ReLU network at its true function."""

import itertools
from dataclasses import replace

import numpy as np

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.networks.relu import ReluNetwork

MAX_UNITS = 16  # every set of them is tried
MAX_FLIPS = 32
ROUNDING = 1e-9


def tangent_bases(truth: ReluNetwork, x: Array) -> list[Array]:
    """Orthonormal bases, on the points x, of the derivatives of each way to write f₀.

    The first is that of `truth`. Each other flips a set of its units with Σaᵢwᵢ = 0.
    """
    if truth.hidden > MAX_UNITS:
        raise InputError(f"the truth may have at most {MAX_UNITS} units, not {truth.hidden}")
    tangents, bends = truth.tangents(x), truth.a[:, None] * truth.w
    scaled = tangents / np.maximum(np.linalg.norm(tangents, axis=0), 1e-300)
    rank = np.linalg.matrix_rank(scaled, rtol=ROUNDING)
    if rank < scaled.shape[1] or not bends.any(axis=1).all():
        raise InputError("the truth must be minimal, with distinct kinks among the inputs")
    subsets = np.array(list(itertools.product((0, 1), repeat=truth.hidden)))
    cancelling = (np.abs(subsets @ bends) <= ROUNDING * subsets @ np.abs(bends)).all(axis=1)
    flips = 1 - 2 * subsets[cancelling]
    if len(flips) > MAX_FLIPS:
        raise InputError(f"the truth has more than {MAX_FLIPS} sets of units with Σaᵢwᵢ = 0")
    ways = [replace(truth, w=truth.w * flip[:, None], b=truth.b * flip) for flip in flips]
    return [np.linalg.qr(way.tangents(x)).Q for way in ways]
