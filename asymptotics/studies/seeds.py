"""Seeds derived from names, so that no result depends on the order of the work."""

import hashlib
from numbers import Integral

import numpy as np

from asymptotics.errors import InputError


def derive(seed: int, name: str) -> int:
    """A 128-bit seed for the stream called `name`."""
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"the seed must be a whole number, 0 or more, not {seed!r}")
    return int.from_bytes(hashlib.blake2b(f"{seed}/{name}".encode(), digest_size=16).digest())


def generator(seed: int, index: int = 0) -> np.random.Generator:
    """The `index`-th of the independent generators under a derived seed."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(index,)))
