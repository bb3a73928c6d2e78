"""What the search needs to know of a function f ≥ 0 and of the distance d to its zero set."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from asymptotics.singularities.precision import FLOAT_DIGITS, Real, Reals, norm, spectrum


@dataclass(frozen=True)
class Expansion:
    """f(x + p) ≈ value + gradient·p + ½pᵀHp, where H = `matrix`, or matrixᵀ·matrix if `is_root`."""

    value: Real
    gradient: Reals
    matrix: Reals
    is_root: bool = False

    @property
    def stiffness(self) -> Real:
        """About the largest eigenvalue of |H|."""
        return abs(self.matrix).max() ** (2 if self.is_root else 1)

    def curvature(self, p: Reals) -> Real:
        """pᵀHp."""
        image = self.matrix @ p
        return image @ (image if self.is_root else p)

    def spectrum(self, basis: Reals, extra: Reals) -> tuple[Reals, Reals]:
        """The spectrum of H + extraᵀ·extra on the columns of `basis`."""
        if not self.is_root:
            matrix = self.matrix + extra.T @ extra if len(extra) else self.matrix
            return spectrum(basis.T @ matrix @ basis)
        root = np.concatenate([self.matrix, extra]) @ basis
        if root.dtype == object:
            return spectrum(root.T @ root)
        _, singular, vectors = np.linalg.svd(root, full_matrices=False)  # rootᵀ·root loses digits
        return singular**2, vectors.T


@dataclass(frozen=True)
class Level:
    """A smooth distance with its gradient. Its Hessian is −RᵀR, where R = `curvature_root`."""

    value: Real
    normal: Reals
    curvature_root: Reals


class Landscape(ABC):
    """f on the box ‖x‖∞ ≤ `box`. Unless a subclass says otherwise, d(x) = ‖x‖.

    Points are float64 arrays or, beyond 16 digits, arrays of mpmath numbers.
    """

    dimension: int
    box: float = 1.0
    least_digits: int = FLOAT_DIGITS
    most_digits: int = FLOAT_DIGITS

    @abstractmethod
    def value(self, x: Reals) -> Real:
        """f(x), or infinity where that is not a real number."""

    @abstractmethod
    def expansion(self, x: Reals) -> Expansion | None:
        """f to second order, or None where it has no such expansion."""

    def level(self, x: Reals) -> Level:
        """The distance whose level sets are searched: d, or a smooth one within a factor of it."""
        length = norm(x)
        return Level(length, x / (length or 1), np.empty((0, len(x))))

    def distance(self, x: Reals) -> float:
        return float(self.level(x).value)


def soft_minimum(distances: Reals, gradients: Reals, power: int = 8) -> Level:
    """(Σ dⱼ⁻ᵖ)^(−1/p), from the distances to the pieces of a zero set and their (k, n) gradients.

    The worst points are equally far from several pieces, where min dⱼ is not smooth.
    """
    least = distances.min()
    if not least > 0:
        return Level(0.0, gradients[0] * 0, gradients[:0])
    weights = (least / distances) ** power
    total, slopes = weights.sum(), gradients / distances[:, None]
    value, mean = least * total ** (-1 / power), weights @ slopes / total
    spread = np.sqrt(weights * ((power + 1) * value / total))[:, None] * (slopes - mean)
    return Level(value, value * mean, spread[weights > 1e-4])
