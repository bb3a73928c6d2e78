"""The excess risk R(α) − σ² = E(f − f*)² of a tanh network, by quadrature.

The difference f − f* is formed at each input and then squared. Subtracting two risks would lose
everything below 10⁻¹⁶; this keeps values down to about 10⁻³⁰, and mpmath weights go further.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import mpmath
import numpy as np
from numpy.typing import ArrayLike, NDArray

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.reporting.document import Block, Described, Text

MOST_POINTS = 10**6
_precise_tanh = np.frompyfunc(mpmath.tanh, 1, 1)


@dataclass(frozen=True, eq=False)
class Quadrature(Described):
    """E g(X) ≈ Σ weightsₖ·g(pointsₖ), with points of shape (m, d)."""

    points: Array
    weights: Array

    @classmethod
    def uniform(cls, inputs: int = 1, order: int = 16) -> Self:
        """X uniform on [−1, 1]ᵈ, by Gauss–Legendre."""
        return cls._product(*np.polynomial.legendre.leggauss(order), inputs)

    @classmethod
    def normal(cls, inputs: int = 1, order: int = 100) -> Self:
        """X standard normal, by Gauss–Hermite."""
        return cls._product(*np.polynomial.hermite_e.hermegauss(order), inputs)

    @classmethod
    def finite(cls, points: ArrayLike) -> Self:
        """X equally likely to be any row of `points`."""
        rows = np.array(points, dtype=float)
        return cls(rows.reshape(len(rows), -1), np.full(len(rows), 1 / len(rows)))

    def describe(self) -> list[Block]:
        return [Text("A quadrature rule on {:,} points of {} input(s).".format(*self.points.shape))]

    @classmethod
    def _product(cls, points: Array, weights: Array, inputs: int) -> Self:
        if inputs < 1 or inputs * np.log(len(points)) > np.log(MOST_POINTS):
            raise InputError(f"a rule takes 1 to {MOST_POINTS} points, not {len(points)}^{inputs}")
        grid = np.array(list(product(range(len(points)), repeat=inputs)))
        return cls(points[grid], (weights / weights.sum())[grid].prod(axis=1))


def excess_risk(network: TanhNetwork, truth: TanhNetwork, law: Quadrature) -> float:
    """E(f(X) − f*(X))², for X with the given law.

    >>> f, truth = (asy.TanhNetwork.from_nodes([(1, 0, 2)], b2) for b2 in (0.5, 0))
    >>> round(asy.excess_risk(f, truth, asy.Quadrature.uniform()), 9)
    0.25
    """
    if network.inputs != truth.inputs:
        raise InputError(f"the network has {network.inputs} inputs and the truth {truth.inputs}")
    residuals = Residuals(truth, law)(np.append(network.nodes, network.b2))
    return float(residuals @ residuals)


class Residuals:
    """ρ(α)ₖ = √weightₖ·(f_α − f*)(pointₖ), so that ‖ρ‖² is the excess risk.

    α is a vector (nodes row by row, b₂) of floats, or of mpmath numbers for higher precision.
    """

    def __init__(self, truth: TanhNetwork, law: Quadrature) -> None:
        if truth.inputs != law.points.shape[1]:
            raise InputError(f"the truth has {truth.inputs} inputs, the law {law.points.shape[1]}")
        self._design = np.column_stack([law.points, np.ones(len(law.points))])
        self._roots, self._truth = np.sqrt(law.weights), truth
        self._targets: dict[int | None, NDArray[Any]] = {None: truth(law.points)}

    def __call__(self, alpha: NDArray[Any]) -> NDArray[Any]:
        return self._residuals(alpha, *self._layer(alpha))

    def with_jacobian(self, alpha: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """ρ, of shape (m,), and ∂ρ/∂α, of shape (m, len(α))."""
        heights, v = self._layer(alpha)
        by_inner = ((1 - heights**2) * v)[..., None] * self._design[:, None]
        by_node = np.concatenate([by_inner, heights[..., None]], axis=2).reshape(len(heights), -1)
        jacobian = np.concatenate([by_node, self._design[:, -1:]], axis=1) * self._roots[:, None]
        return self._residuals(alpha, heights, v), jacobian

    def _layer(self, alpha: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        nodes = alpha[:-1].reshape(-1, self._design.shape[1] + 1)
        tanh = _precise_tanh if alpha.dtype == object else np.tanh
        return tanh(self._design @ nodes[:, :-1].T), nodes[:, -1]

    def _residuals(self, alpha: NDArray[Any], heights: NDArray[Any], v: NDArray[Any]) -> Any:
        bits = mpmath.mp.prec if alpha.dtype == object else None
        if bits not in self._targets:
            star = np.array([*map(mpmath.mpf, np.append(self._truth.nodes, self._truth.b2))])
            self._targets[bits] = np.dot(*self._layer(star)) + star[-1]
        return (heights @ v + alpha[-1] - self._targets[bits]) * self._roots
