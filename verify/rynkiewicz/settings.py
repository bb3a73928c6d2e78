"""Settings where the gain has a limit: no spare unit (a), few inputs (b), a restricted kink (c)."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from asymptotics.arrays import Array
from asymptotics.fitting.relu import relu_gain
from asymptotics.networks.relu import RIGHT, Kinks, ReluNetwork

SIGMA = 0.01  # the limit is the same for every σ, and is reached sooner the smaller it is
UNIFORM = stats.uniform()
ZERO, BEND = ReluNetwork.from_kinks(), ReluNetwork.from_kinks([0.5], [1])
NEAR_TRUTH, AWAY = Kinks((0.45, 0.55), sides=[RIGHT]), Kinks((0.1, 0.3), (0.7, 0.9))


@dataclass(frozen=True, eq=False)
class Setting:
    case: str
    truth: ReluNetwork
    units: tuple[Kinks, ...]
    support: Array | None = None  # else X is uniform on [0, 1]

    @property
    def name(self) -> str:
        return f"({self.case}) k⁰ = {self.truth.hidden}, k = {len(self.units)}"

    def gain(self, n: int, rng: np.random.Generator) -> Array:
        x = rng.random(n) if self.support is None else rng.choice(self.support, n)
        return relu_gain(x, self.truth(x), rng.normal(size=n), self.units, sigma=SIGMA)


SETTINGS = [
    Setting("a", ZERO, ()),
    Setting("a", BEND, (Kinks(),)),
    Setting("b", ZERO, (Kinks(),), np.linspace(0, 1, 3)),
    Setting("b", BEND, (Kinks(), Kinks()), np.linspace(0, 1, 6)),
    Setting("c", ZERO, (Kinks((0.1, 0.9)),)),
    Setting("c", BEND, (NEAR_TRUTH, AWAY)),
]
