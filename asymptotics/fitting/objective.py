"""The group Lasso objective, mean squared error + Σ λᵢ‖wᵢ‖, as a function of the live nodes."""

from functools import cached_property
from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike

from asymptotics.arrays import Array, Index, real
from asymptotics.errors import InputError
from asymptotics.fitting import checks
from asymptotics.fitting.curvature import penalty_curvature
from asymptotics.fitting.squared_error import Evaluation, SquaredError
from asymptotics.fitting.steps import penalised


class Problem:
    """The data, shuffled so that the first rows are a fair subsample, in two precisions."""

    def __init__(self, X: Array, y: Array, box: float, device: str) -> None:
        self.X, self.y, self.box, self.device = X, y, box, device
        self.n, self.inputs = X.shape
        self.centre, spread = X.mean(axis=0), X.std(axis=0)
        self.varies = spread > 1e-12 * np.abs(self.centre) + 1e-100
        self.spread = np.where(self.varies, spread, np.maximum(np.abs(self.centre), 1))
        self.null_error = float(y.var())  # that of the network without nodes
        constant = self.null_error**0.5 <= 1e-12 * abs(y[0]) + 1e-100
        self.variance = 1.0 if constant else self.null_error  # the scale of the objective

    @classmethod
    def checked(cls, X: ArrayLike, y: ArrayLike, box: float | None, device: str) -> Self:
        """From a user's input."""
        if real(X, "X").ndim == 1:
            raise InputError("X must have shape (n, d), even for one input")
        X, y = checks.data(X, y, device)
        bound = np.inf if box is None or np.array_equal(box, np.inf) else checks.number("box", box)
        order = np.random.default_rng(0).permutation(len(y))
        return cls(X.T.take(order, axis=1).T, y[order], bound, device)  # each column contiguous

    @cached_property
    def exact(self) -> SquaredError:
        return SquaredError(self.X, self.y, self.box, torch.float64, self.device)

    @cached_property
    def rough(self) -> SquaredError:
        """The error in float32, unless the scales of the data are too wild for that."""
        scales = np.append(self.spread, self.variance**0.5)
        if (np.abs(self.centre) > 10 * self.spread).any() or (np.abs(np.log10(scales)) > 4).any():
            return self.exact
        return SquaredError(self.X, self.y, self.box, torch.float32, self.device)

    @cached_property
    def metric(self) -> Array:
        """The (d + 2, d + 2) form that measures a node's step whatever the units of the data."""
        mean = np.append(self.centre, [1.0, 0.0])
        return np.outer(mean, mean) + np.diag(np.append(self.spread**2, [0, 4 / self.variance]))

    def head(self, rows: int) -> "Problem":
        """The problem on the first rows, unless that would not halve the work."""
        if 2 * rows > self.n:
            return self
        return Problem(self.X[:rows], self.y[:rows], self.box, self.device)


def norms(nodes: Array) -> Array:
    return np.sqrt(np.vecdot(nodes, nodes))


class Point:
    """The objective at the non-zero rows of `nodes`. Node i has λ = lambdas[slots[i]].

    `gradient` is flat, and zero where `held` says that the box stops a coordinate going further.
    """

    def __init__(
        self,
        error: SquaredError,
        nodes: Array,
        slots: Index,
        lambdas: Array,
        b2: float | None = None,
    ) -> None:
        sizes = norms(nodes)
        if 0 in sizes.tolist():
            nodes, slots, sizes = nodes[sizes > 0], slots[sizes > 0], sizes[sizes > 0]
        self.error, self.nodes, self.slots, self.lambdas = error, nodes, slots, lambdas
        self.norms, self.costs = sizes, lambdas[slots]
        self.fit = Evaluation(error, nodes, b2)
        self.value, self.gradient, self.held = penalised(
            nodes, self.fit.value, self.fit.gradient, self.costs, error.box
        )

    @classmethod
    def assigned(cls, error: SquaredError, nodes: Array, lambdas: Array) -> "Point":
        """The nodes inside the box and in their best slots: the largest has the least λ."""
        nodes = nodes.clip(-error.box, error.box)
        ranks = (-norms(nodes)).argsort().argsort()
        fits = ranks < capacity(lambdas)
        return cls(error, nodes[fits], lambdas.argsort(kind="stable")[ranks[fits]], lambdas)

    def moved(self, nodes: Array) -> "Point":
        return Point(self.error, nodes, self.slots, self.lambdas)

    def using(self, error: SquaredError) -> "Point":
        return self if error is self.error else Point(error, self.nodes, self.slots, self.lambdas)

    @property
    def residual(self) -> float:
        """The length of the shortest subgradient. The error is flat at a zero node: it adds 0."""
        mean = self.fit.mean_residual
        along_b2 = 2 * mean if mean and abs(self.fit.b2) < self.error.box else 0.0
        return (float(self.gradient.dot(self.gradient)) + along_b2**2) ** 0.5

    def penalty_curvature(self) -> Array:
        return penalty_curvature(self.nodes, self.norms, self.costs)


def capacity(lambdas: Array) -> int:
    """The number of nodes that are not pinned at zero."""
    return int(np.count_nonzero(lambdas < np.inf))
