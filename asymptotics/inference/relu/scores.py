"""The supremum of the empirical score process, which approximates the gain on the same sample."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from asymptotics.arrays import Array
from asymptotics.inference.relu.inputs import quantile_nodes
from asymptotics.networks.relu import LEFT, RIGHT, Kinks, ReluNetwork, hinges
from asymptotics.reporting.document import Block, Described, Text

POINTS = 300  # kinks in each interval


@dataclass(frozen=True, eq=False)
class ScoreSupremum(Described):
    """sup (n^(−1/2) Σ εᵢ·d(xᵢ))₊² over d of norm 1 in L²(P), for one input.

    d ranges over the tangent space of `truth`, plus a multiple of a spare hinge if there is one.
    Every norm and projection is that of the input law P, not of the sample.
    """

    truth: ReluNetwork
    precision: Array  # the inverse Gram matrix of the tangents
    kinks: Array
    sides: tuple[int, ...]
    loadings: Array  # of each hinge on the tangents
    variances: Array  # of what is left of each hinge

    @classmethod
    def of(cls, truth: ReluNetwork, inputs: Any, spare: Kinks | None = None) -> Self:
        x = quantile_nodes(inputs)
        kinks = np.ravel([np.linspace(*ends, POINTS) for ends in spare.intervals] if spare else [])
        sides = spare.sides if spare else (RIGHT,)
        tangents = _tangents(truth, x)
        features = np.hstack([hinges(x, kinks, side) for side in sides])
        precision = linalg.inv(tangents.T @ tangents / len(x))
        loadings = precision @ tangents.T @ features / len(x)
        variances = np.mean((features - tangents @ loadings) ** 2, axis=0)
        return cls(truth, precision, kinks, sides, loadings, variances)

    def describe(self) -> list[Block]:
        sets = f"{len(self.precision)} tangent(s) and {len(self.variances):,} spare hinges"
        return [Text(f"The supremum of the squared score process over {sets}.")]

    def __call__(self, x: Array, noise: Array) -> float:
        """For x in increasing order, and noise in units of σ."""
        weights = noise / np.sqrt(len(x))
        regular = weights @ _tangents(self.truth, x)
        spare = np.concatenate([hinge_sums(x, weights, self.kinks, side) for side in self.sides])
        squares = (spare - regular @ self.loadings) ** 2 / self.variances
        return float(regular @ self.precision @ regular + squares.max(initial=0))


def hinge_sums(x: Array, weights: Array, kinks: ArrayLike, side: int = RIGHT) -> Array:
    """Σᵢ weightᵢ·(side·(xᵢ − t))₊ for each t in `kinks`, with x sorted."""
    totals, moments = (np.append(0, np.cumsum(part)) for part in (weights, weights * x))
    below = np.searchsorted(x, kinks)
    left = np.multiply(kinks, totals[below]) - moments[below]
    return left if side == LEFT else left + moments[-1] - np.multiply(kinks, totals[-1])


def _tangents(truth: ReluNetwork, x: Array) -> Array:
    """1, and each unit's hinge and step: unlike `truth.tangents`, the same functions on any x."""
    units = hinges(x, truth.kinks, np.sign(truth.w[:, 0]))
    return np.column_stack([np.ones(len(x)), units, units > 0])
