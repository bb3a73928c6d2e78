"""Simulate the gain (SSE of f₀ − least SSE)/σ² of a ReLU regression."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import stats

from asymptotics.arrays import Array
from asymptotics.convergence.laws import law_name
from asymptotics.fitting.relu.exact import relu_gain
from asymptotics.networks.relu import Kinks, ReluNetwork
from asymptotics.reporting.document import Block, Described, Text


@dataclass(frozen=True, eq=False)
class ReluModel(Described):
    """Y = truth(X) + σε, fitted by least squares with these `units`, the true ones first.

    `inputs` is a scipy law, an array of equally likely points, or a list of the laws of several
    independent inputs. ε has the law `noise`, standardised if that has a variance. With one input
    the fit is exact. With several it is the best of `starts` searches, and the gain a lower bound.
    """

    truth: ReluNetwork
    units: tuple[Kinks, ...]
    inputs: Any = field(default_factory=stats.uniform)
    noise: Any = field(default_factory=stats.norm)
    sigma: float = 1.0
    starts: int = 4
    name: str = ""
    _moments: tuple[float, float] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        finite = np.isfinite(self.noise.var())
        moments = (self.noise.mean(), self.noise.std()) if finite else (0, 1)
        object.__setattr__(self, "_moments", moments)

    @property
    def dimension(self) -> int:
        return len(self.inputs) if isinstance(self.inputs, list) else 1

    @property
    def spare(self) -> tuple[Kinks, ...]:
        return self.units[self.truth.hidden :]

    def sample(self, n: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """For one input: x in increasing order, and ε."""
        few = isinstance(self.inputs, np.ndarray)
        x = rng.choice(self.inputs, n) if few else self.inputs.rvs(n, random_state=rng)
        return np.sort(x), self._errors(n, rng)

    def gain_on(self, x: Array, noise: Array) -> Array:
        """The gain on what `sample` returned."""
        return relu_gain(x, self.truth(x), noise, self.units, sigma=self.sigma)

    def gains(self, n: int, rng: np.random.Generator, size: int) -> Array:
        """A trial for `sweep(…, batch=size)`. A search that does not converge gives NaN."""
        if not isinstance(self.inputs, list):
            return np.array([self.gain_on(*self.sample(n, rng)) for _ in range(size)])
        from asymptotics.fitting.multistart.fit import fit_relu_batch

        X = np.stack([law.rvs((size, n), random_state=rng) for law in self.inputs], axis=-1)
        noise = self._errors((size, n), rng)
        Y = noise + (np.array([self.truth(x) for x in X]) / self.sigma if self.truth.hidden else 0)
        fits = fit_relu_batch(X, Y, self.units, starts=self.starts, seed=rng)
        pairs = zip(fits, noise, strict=True)
        return np.array([fit.gain_at_least(e) if fit.converged else np.nan for fit, e in pairs])

    def describe(self) -> list[Block]:
        text = f"Y = f(X) + {self.sigma:g}·ε, with ε from {law_name(self.noise)}, standardised."
        units = [block for unit in self.units for block in unit.describe()]
        return [Text(text), *self.truth.describe(), Text(f"Units fitted: {len(units)}."), *units]

    def _errors(self, size: Any, rng: np.random.Generator) -> Array:
        mean, deviation = self._moments
        return (self.noise.rvs(size, random_state=rng) - mean) / deviation
