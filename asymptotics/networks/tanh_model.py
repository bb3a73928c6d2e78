"""Regression data from a tanh network."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import stats

from asymptotics.arrays import Array
from asymptotics.convergence.laws import law_name
from asymptotics.networks.distances import is_minimal
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.reporting.document import Block, Described, Text


@dataclass(frozen=True, eq=False)
class TanhModel(Described):
    """Y = truth(X) + ε. The coordinates of X and ε are independent, from these scipy laws."""

    truth: TanhNetwork
    noise: Any = field(default_factory=stats.norm)
    inputs: Any = field(default_factory=stats.norm)

    def sample(self, n: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """X of shape (n, d) and y of shape (n,)."""
        X = self.inputs.rvs(size=(n, self.truth.inputs), random_state=rng).astype(float)
        return X, self.truth(X) + self.noise.rvs(size=n, random_state=rng)

    def describe(self) -> list[Block]:
        laws = f"each input from {law_name(self.inputs)} and ε from {law_name(self.noise)}"
        return [Text(f"Y = f(X) + ε, with {laws}."), *self.truth.describe()]

    def broken(self, hidden: int, box: float) -> list[str]:
        """The usual hypotheses that fail, for a fit of `hidden` nodes within ‖α‖∞ ≤ `box`."""
        largest = max(np.abs(self.truth.nodes).max(initial=0), abs(self.truth.b2))
        normal = getattr(self.noise, "dist", self.noise).name == "norm"
        met = {
            "the noise is not centred normal": normal and not self.noise.mean(),
            "the inputs have no mean": np.isfinite(self.inputs.mean()),
            "the inputs are discrete": hasattr(getattr(self.inputs, "dist", self.inputs), "pdf"),
            "the true network is not minimal": is_minimal(self.truth),
            "H is less than H*": hidden >= self.truth.live,
            "the true network is outside the box": largest <= box,
        }
        return [failure for failure, holds in met.items() if not holds]
