"""The largest studentised score of a hinge: for the data, and then for draws with random signs.

With residuals e, unit directions h̃ₜ and leverages hᵢ, the statistic for independent rows is

    max (h̃ₜ·e)² / Σᵢ (h̃ₜᵢ²·eᵢ²/(1 − hᵢ)² + 4·h̃ₜᵢ⁴·‖e‖²/n),    on draws ±eᵢ/√(1 − hᵢ).

A hinge rests on about 1/Σh̃ₜᵢ⁴ rows, so the last term adds four rows of average variance to them.
Without it, skewed errors near an edge reject too often. Rows of one cluster share their sign, and
their terms h̃ₜᵢ·eᵢ are added before they are squared: the wild cluster bootstrap.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from asymptotics.arrays import Array, Index
from asymptotics.fitting.relu.spans import freedom, residuals

Errors = Literal["robust", "independent", "gaussian"]
BATCH = 2**15  # numbers drawn at once, few enough to stay in the cache
POOLED = 4  # rows
TINY = np.finfo(float).tiny  # so that a hinge in the basis scores 0
REFITTED = 200  # clusters: with more, refitting a draw hardly changes its variance


def noise(
    errors: Errors, sizes: Array, draws: int, rng: np.random.Generator, least: int = 1
) -> Iterator[Array]:
    """`draws` rows in batches of `least` or more: standard normal, or `sizes` with random signs."""
    n = len(sizes)
    height = max(BATCH // n, least)
    for start in range(0, draws, height):
        shape = min(height, draws - start), n
        if errors == "gaussian":
            yield rng.standard_normal(shape)
        else:
            bits = np.unpackbits(rng.integers(256, size=shape[0] * n // 8 + 1, dtype=np.uint8))
            signs = 1 - 2 * bits[: shape[0] * n].view(np.int8)
            yield signs.reshape(shape) * sizes


def row_scores(
    e: Array, basis: Array, directions: Array, free: Array, draws: int, rng: np.random.Generator
) -> Iterator[Array]:
    """`free` is 1 − h before any whitening.

    Whitening a persistent series gives its first row a leverage near 1. Dividing by that would let
    this one row hold most of the variance, and hide any kink.
    """
    weights = directions / free
    weights *= weights
    weights += _pooled(directions)[:, None]

    def statistic(rows: Array) -> Array:
        return ((rows @ directions.T) ** 2 / ((rows * rows) @ weights.T + TINY)).max(axis=1)

    yield statistic(e[None])
    # Matrix products are fast only on several rows at once.
    for rows in noise("robust", e / np.sqrt(freedom(basis)), draws, rng, least=16):
        yield statistic(residuals(rows, basis))


def cluster_scores(
    e: Array, basis: Array, directions: Array, clusters: Index, draws: int, rng: np.random.Generator
) -> Iterator[Array]:
    """All is summed by cluster first, so that a draw costs no more for many rows than for few."""

    def totals(rows: Array, factor: Array) -> Array:
        return np.array([np.bincount(clusters, row * factor) for row in rows])

    scores, loads, pooled = totals(directions, e), totals(basis, e), _pooled(directions) * (e @ e)
    count, squares = scores.shape[1], np.vecdot(scores, scores)
    overlaps = np.array([totals(directions, row) for row in basis]) if count <= REFITTED else None

    def statistic(signs: Array) -> Array:
        variances = squares
        if overlaps is not None:
            refitted = signs[:, None] * scores - np.tensordot(signs @ loads.T, overlaps, 1)
            variances = np.vecdot(refitted, refitted)
        return ((signs @ scores.T) ** 2 / (variances + pooled + TINY)).max(axis=1)

    yield statistic(np.ones((1, count)))
    yield from map(statistic, noise("robust", np.ones(count), draws, rng, least=16))


def _pooled(directions: Array) -> Array:
    return POOLED / directions.shape[1] * np.array([row**2 @ row**2 for row in directions])
