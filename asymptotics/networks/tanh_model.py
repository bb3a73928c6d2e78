"""Regression data from a tanh network."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import stats

from asymptotics.arrays import Array
from asymptotics.networks.tanh import TanhNetwork


@dataclass(frozen=True, eq=False)
class TanhModel:
    """Y = truth(X) + ε. The coordinates of X and ε are independent, from these scipy laws."""

    truth: TanhNetwork
    noise: Any = field(default_factory=stats.norm)
    inputs: Any = field(default_factory=stats.norm)

    def sample(self, n: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """X of shape (n, d) and y of shape (n,)."""
        X = self.inputs.rvs(size=(n, self.truth.inputs), random_state=rng).astype(float)
        return X, self.truth(X) + self.noise.rvs(size=n, random_state=rng)
