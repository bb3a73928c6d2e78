"""Simulated errors, in batches small enough to stay in the cache."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from asymptotics.arrays import Array

Errors = Literal["robust", "independent", "gaussian"]
BATCH = 2**15  # numbers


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
