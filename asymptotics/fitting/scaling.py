"""Standardise data so that no fit depends on their units, and carry a network back."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from asymptotics.arrays import Array
from asymptotics.networks.tanh import TanhNetwork

RESOLUTION = 2.0**-24  # of a standardised value


@dataclass(frozen=True, eq=False)
class Scaling:
    """z = (value − centre)/spread for each column of (X, y); both have shape (d + 1,).

    The search for a minimum can amplify rounding and is not symmetric under a change of sign. So z
    is rounded, and a spread takes the sign that makes its column's first non-zero z positive: the
    same data in other units then give the same z, bit for bit.
    """

    centre: Array
    spread: Array  # infinite for a constant column, whose z is 0

    @classmethod
    def of(cls, X: Array, y: Array) -> Self:
        data = np.column_stack([X, y])
        size = np.abs(data).max(axis=0)
        size[size == 0] = 1
        data /= size  # squares of the raw values could overflow
        centre, spread = data.mean(axis=0), data.std(axis=0)
        spread[np.ptp(data, axis=0) <= 1e-14] = np.inf
        z = _rounded((data - centre) / spread)
        first = z[(z != 0).argmax(axis=0), np.arange(z.shape[1])]
        return cls(centre * size, np.where(first < 0, -spread, spread) * size)

    def apply(self, X: Array, y: Array) -> tuple[Array, Array]:
        z = _rounded((np.column_stack([X, y]) - self.centre) / self.spread)
        return z[:, :-1], z[:, -1]

    def restore(self, network: TanhNetwork) -> TanhNetwork:
        """The network on the original units that a network on the standardised ones stands for."""
        u = network.u / self.spread[:-1]
        unit = self.spread[-1] if np.isfinite(self.spread[-1]) else 0.0
        b1 = network.b1 - u @ self.centre[:-1]
        return TanhNetwork(u, b1, network.v * unit, network.b2 * unit + self.centre[-1])


def _rounded(z: Array) -> Array:
    return np.rint(z / RESOLUTION) * RESOLUTION + 0.0  # adding 0 turns −0 into 0
