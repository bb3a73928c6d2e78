"""Settings where the gain has a limit: no spare unit (a), few inputs (b), a restricted kink (c)."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import stats

from asymptotics import InputError
from asymptotics.arrays import Array
from asymptotics.fitting.relu.exact import relu_gain
from asymptotics.networks.relu import Kinks, ReluNetwork

ZERO, BEND = ReluNetwork.from_kinks(), ReluNetwork.from_kinks([0.5], [1])
FOLD = ReluNetwork(np.array([[0.8, 0.6]]), np.array([-0.2]), np.array([1.0]))
SQUARE = [stats.uniform(-1, 2)] * 2
STARTS = 4
NEAR, AWAY = 0.05, 0.2  # shares of the inputs: a true unit moves that far, a spare keeps off


@dataclass(frozen=True, eq=False)
class Setting:
    case: str
    truth: ReluNetwork
    units: tuple[Kinks, ...]  # the true ones first
    inputs: Any  # a scipy law, one for each input, or equally likely points
    noise: Any
    sigma: float
    note: str = ""

    @property
    def name(self) -> str:
        return f"({self.case}) k⁰ = {self.truth.hidden}, k = {len(self.units)}{self.note}"

    @cached_property
    def moments(self) -> tuple[float, float]:
        """The mean and standard deviation of the noise law, or 0 and 1 if it has none."""
        return (self.noise.mean(), self.noise.std()) if np.isfinite(self.noise.var()) else (0, 1)

    def errors(self, size: Any, rng: np.random.Generator) -> Array:
        mean, deviation = self.moments
        return (self.noise.rvs(size, random_state=rng) - mean) / deviation

    def sample(self, n: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Inputs in increasing order, and standardised noise."""
        few = isinstance(self.inputs, np.ndarray)
        x = rng.choice(self.inputs, n) if few else self.inputs.rvs(n, random_state=rng)
        return np.sort(x), self.errors(n, rng)

    def gain_on(self, x: Array, noise: Array) -> Array:
        return relu_gain(x, self.truth(x), noise, self.units, sigma=self.sigma)

    def gains(self, n: int, rng: np.random.Generator, size: int) -> Array:
        return np.array([self.gain_on(*self.sample(n, rng)) for _ in range(size)])


class PlaneSetting(Setting):
    """Several inputs, each with its own law. No exact method applies, so the fit is a search."""

    def gains(self, n: int, rng: np.random.Generator, size: int) -> Array:
        from asymptotics.fitting.multistart.fit import fit_relu_batch

        X = np.stack([law.rvs((size, n), random_state=rng) for law in self.inputs], axis=-1)
        noise = self.errors((size, n), rng)
        Y = noise + (np.array([self.truth(x) for x in X]) / self.sigma if self.truth.hidden else 0)
        fits = zip(fit_relu_batch(X, Y, self.units, starts=STARTS, seed=rng), noise, strict=True)
        return np.array([fit.gain_at_least(e) if fit.converged else np.nan for fit, e in fits])


@dataclass(frozen=True, eq=False)
class Design:
    """What a user may change."""

    noise: Any = field(default_factory=stats.norm)  # centred, and scaled to variance σ²
    sigma: float = 0.01  # the limit is the same for every σ, and comes sooner the smaller it is
    inputs: Any = field(default_factory=stats.uniform)
    relu: ReluNetwork = BEND  # the truth with one unit
    margin: float = 0.1  # the share of the inputs between a spare kink and each edge

    def __post_init__(self) -> None:
        if not hasattr(self.noise, "var") or not hasattr(self.inputs, "pdf"):
            raise InputError("noise and inputs must be scipy laws, and the inputs continuous")
        if (
            not 0 < self.sigma < np.inf
            or self.noise.var() == 0
            or not (self.margin == 0 or 0.01 <= self.margin <= 0.25)
        ):
            raise InputError("the noise needs a positive sigma, and margin 0 or in [0.01, 0.25]")
        if (
            getattr(self.relu, "w", np.empty(0)).shape != (1, 1)
            or not (self.relu.a * self.relu.w).all()
        ):
            raise InputError("relu must have one unit: the exact fit has room for one spare more")
        if not 0.1 <= self.inputs.cdf(self.relu.kinks[0]) <= 0.9:
            raise InputError("the kink of relu must have a tenth of the inputs on each side")

    def broken(self) -> list[str]:
        hypotheses = {
            "the noise must have a finite variance": np.isfinite(self.noise.var()),
            "the inputs must have a finite variance": np.isfinite(self.inputs.var()),
            "B-2 needs the spare kink kept from the edges": self.margin > 0,
        }
        return [hypothesis for hypothesis, holds in hypotheses.items() if not holds]

    @property
    def has_law(self) -> bool:
        return bool(self.margin and np.isfinite(self.inputs.var()))

    def kinks(self, *shares: tuple[float, float], sides: Any = (-1, 1)) -> Kinks:
        return Kinks(*(self.inputs.ppf(ends) for ends in shares if ends[0] < ends[1]), sides=sides)

    def near(self, truth: ReluNetwork) -> tuple[Kinks, ...]:
        places = zip(self.inputs.cdf(truth.kinks), np.sign(truth.w[:, 0]).astype(int), strict=True)
        return tuple(self.kinks((p - NEAR, p + NEAR), sides=[side]) for p, side in places)

    def points(self, count: int) -> Array:
        return self.inputs.ppf((np.arange(count) + 0.5) / count)

    @cached_property
    def settings(self) -> dict[str, Setting]:
        place, low, high = self.inputs.cdf(self.relu.kinks[0]), self.margin, 1 - self.margin
        free, inside = (Kinks(),), (self.kinks((low, high)),)
        away = (self.kinks((low, min(place - AWAY, high)), (max(place + AWAY, low), high)),)
        two = ReluNetwork.from_kinks(self.inputs.ppf([0.3, 0.7]), [1, -2])
        noise = self.noise, self.sigma
        settings = [
            Setting("a", ZERO, (), self.inputs, *noise),
            Setting("a", self.relu, free, self.inputs, *noise),
            Setting("a", two, self.near(two), self.inputs, *noise),
            Setting("b", ZERO, free, self.points(3), *noise),
            Setting("b", self.relu, 2 * free, self.points(6), *noise),
            Setting("c", ZERO, inside, self.inputs, *noise),
            Setting("c", self.relu, self.near(self.relu) + away, self.inputs, *noise),
            Setting("c", ZERO, inside, self.inputs, stats.expon(), self.sigma, ", skewed noise"),
            PlaneSetting("a", FOLD, free, SQUARE, *noise, ", d = 2"),
            PlaneSetting("c", ZERO, (Kinks((-0.5, 0.5)),), SQUARE, *noise, ", d = 2"),
        ]
        return {setting.name: setting for setting in settings}


DEFAULT = Design()
