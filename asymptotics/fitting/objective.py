"""The group Lasso objective, mean squared error + Σ costᵢ‖wᵢ‖, as a function of the live nodes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray

from asymptotics.arrays import Array
from asymptotics.fitting.squared_error import Evaluation, SquaredError


class Problem:
    """The data, shuffled so that the first rows are a fair subsample, in two precisions."""

    def __init__(self, X: Array, y: Array, box: float, device: str) -> None:
        self.X, self.y, self.box, self.device = X, y, box, device
        self.n, self.inputs = X.shape
        self.centre, spread = X.mean(axis=0), X.std(axis=0)
        self.varies = spread > 1e-12 * np.abs(self.centre)
        self.spread = np.where(self.varies, spread, 1.0)
        self.variance = float(y.var()) or 1.0

    @cached_property
    def exact(self) -> SquaredError:
        return SquaredError(self.X, self.y, self.box, torch.float64, self.device)

    @cached_property
    def rough(self) -> SquaredError:
        """The error in float32, unless the scales of the data are too wild for that."""
        scales = np.append(self.spread, self.variance**0.5)
        if (np.abs(self.centre) > 30 * self.spread).any() or (np.abs(np.log10(scales)) > 4).any():
            return self.exact
        return SquaredError(self.X, self.y, self.box, torch.float32, self.device)

    @cached_property
    def metric(self) -> Array:
        """The (d + 2, d + 2) form that measures a node's step whatever the units of the data."""
        mean = np.append(self.centre, [1.0, 0.0])
        return np.outer(mean, mean) + np.diag(np.append(self.spread**2, [0, 4 / self.variance]))

    def head(self, rows: int) -> "Problem":
        if rows >= self.n:
            return self
        return Problem(self.X[:rows], self.y[:rows], self.box, self.device)


def norms(nodes: Array) -> Array:
    return np.sqrt(np.einsum("ij,ij->i", nodes, nodes))


@dataclass(frozen=True, eq=False)
class Slope:
    gradient: Array  # of the objective, flat, zero where the box holds the coordinate
    held: NDArray[np.intp]  # those coordinates


class Point:
    """The objective at the non-zero rows of `nodes`; node i sits in `slots[i]` of `prices`."""

    def __init__(
        self,
        error: SquaredError,
        nodes: Array,
        slots: NDArray[np.intp],
        prices: Array,
        b2: float | None = None,
    ) -> None:
        self.norms = norms(nodes)
        if not self.norms.all():
            live = self.norms > 0
            nodes, slots, self.norms = nodes[live], slots[live], self.norms[live]
        self.error, self.nodes, self.slots, self.prices = error, nodes, slots, prices
        self.costs = prices[slots]
        self.fit = Evaluation(error, nodes, b2)
        self.value = self.fit.value + float(self.costs @ self.norms)

    @classmethod
    def cheapest(cls, error: SquaredError, nodes: Array, prices: Array) -> "Point":
        """The nodes in their best order, the largest in the cheapest slot, and inside the box."""
        nodes = nodes.clip(-error.box, error.box)
        slots = np.argsort(prices, kind="stable")[: min(len(nodes), np.isfinite(prices).sum())]
        return cls(error, nodes[np.argsort(-norms(nodes))[: len(slots)]], slots, prices)

    def moved(self, nodes: Array) -> "Point":
        return Point(self.error, nodes, self.slots, self.prices)

    def using(self, error: SquaredError) -> "Point":
        return self if error is self.error else Point(error, self.nodes, self.slots, self.prices)

    @cached_property
    def slope(self) -> Slope:
        gradient = (self.fit.gradient() + (self.costs / self.norms)[:, None] * self.nodes).ravel()
        held = np.empty(0, dtype=np.intp)
        if self.error.box < np.inf:
            flat = self.nodes.ravel()
            held = np.flatnonzero((np.abs(flat) >= self.error.box) & (flat * gradient <= 0))
            gradient[held] = 0
        return Slope(gradient, held)

    @property
    def residual(self) -> float:
        """The length of the shortest subgradient. The error is flat at a zero node: it adds 0."""
        along_b2 = 2 * self.fit.mean_residual if abs(self.fit.b2) < self.error.box else 0.0
        return float(self.slope.gradient @ self.slope.gradient + along_b2**2) ** 0.5

    def penalty_curvature(self) -> Array:
        """The blocks costᵢ·(I − ŵᵢŵᵢᵀ)/‖wᵢ‖, shape (k, d + 2, d + 2)."""
        unit = self.nodes / self.norms[:, None]
        across = np.eye(unit.shape[1]) - unit[:, :, None] * unit[:, None, :]
        return (self.costs / self.norms)[:, None, None] * across
