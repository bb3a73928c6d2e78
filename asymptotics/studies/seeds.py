"""Seeds derived from names, so that no result depends on the order of the work."""

import hashlib

import numpy as np

from asymptotics.errors import whole


def derive(seed: int, name: str) -> int:
    """A 128-bit seed for the stream called `name`."""
    seed = whole("the seed", seed, 0)
    return int.from_bytes(hashlib.blake2b(f"{seed}/{name}".encode(), digest_size=16).digest())


def generator(seed: int, index: int = 0) -> np.random.Generator:
    """The `index`-th of the independent generators under a derived seed."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(index,)))
