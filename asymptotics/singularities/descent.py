"""Minimise f on one level set {d = r}, along valleys however narrow and curved.

Newton's method with Levenberg's damping c·f/r². Away from a valley f is large, so a step only
corrects towards it; in the valley f is tiny, so a step runs along it. As in the watchdog technique,
a step that leaves the valley is judged after the corrections that follow it, so the valley's width
does not limit its length.
"""

import math
from dataclasses import dataclass

import mpmath
import numpy as np

from asymptotics.singularities.landscape import Expansion, Landscape, Level
from asymptotics.singularities.precision import Real, Reals, complement, epsilon

TOLERANCE = 1e-4  # on the share of f that a Newton step expects to gain
RESOLUTION = 1e-3  # the relative error of a value that counts as known
OFF_VALLEY = 1.0  # a larger expected gain means that most of f comes from the stiff directions
MOST_STEPS = 120
MOST_CORRECTIONS = 12
STEEPEST = 20  # caps the Lagrange multiplier, which is about ν·f/r, at this ν


@dataclass(frozen=True)
class Iterate:
    """A point of the level set, with f and d expanded there."""

    x: Reals
    f: Expansion
    level: Level

    @property
    def rounding(self) -> Real:
        """A value of f that merely rounding x could hide."""
        return self.f.stiffness * (epsilon(self.x) * abs(self.x).max()) ** 2 / RESOLUTION


def onto_level(landscape: Landscape, x: Reals, radius: float) -> tuple[Reals, Level] | None:
    """Newton's method for d(x) = radius along the gradient of d, inside the box."""
    box = landscape.box
    for _ in range(40):
        x = np.minimum(np.maximum(x, -box), box)
        level = landscape.level(x)
        gap = radius - level.value
        if abs(gap) <= 1e-7 * radius:
            return x, level
        normal = level.normal * ~((abs(x) >= box) & (x * level.normal * gap > 0))
        if not 0 < normal @ normal < math.inf:
            break
        x = x + normal * (gap / (normal @ normal))
    return None


def descend(landscape: Landscape, start: Reals, radius: float) -> tuple[Iterate | None, bool]:
    """The lowest point reached from `start`, and whether the descent ended within its budget."""
    best = trial = _iterate(landscape, start, radius)
    damping, stalls, corrections = 1.0, 0, 0
    for _ in range(MOST_STEPS):
        if best is None or trial is None or best.f.value <= best.rounding:
            return best, True
        step, gain = _newton(trial, damping, landscape.box)
        rejected = gain < OFF_VALLEY and trial.f.value * (1 - gain / 2) > best.f.value
        # The slope along a valley shows only once that across it is gone: wait for 3 small gains.
        stalls = stalls + 1 if gain < TOLERANCE and trial is best else 0
        if stalls == 3:
            return best, True
        moved = None if rejected else _advance(landscape, trial, step, gain, radius)
        if moved and moved.f.value <= best.f.value:
            best, trial, damping, corrections = moved, moved, max(damping / 5, 1e-9), 0
        elif moved and not stalls and corrections < MOST_CORRECTIONS:
            trial, corrections = moved, corrections + 1
        else:
            trial, damping, corrections = best, max(damping * 10, 1e-3), 0
    return best, False


def rounding_error(landscape: Landscape, point: Iterate) -> Real:
    """How far f is from its value with twice the digits.

    Float64 has no more to give. There it is how far f departs from its own expansion, over moves
    that should change it by a thousandth.
    """
    f, normal = point.f, point.level.normal
    if point.x.dtype == object:
        with mpmath.workdps(2 * mpmath.mp.dps):
            error = abs(landscape.value(point.x) - f.value)
        return max(error, RESOLUTION * point.rounding)
    slope, curvature, change = f.gradient @ normal, f.curvature(normal), RESOLUTION * abs(f.value)
    lengths = [RESOLUTION * point.level.value]
    lengths += [change / abs(slope)] if slope else []
    lengths += [(change / abs(curvature)) ** 0.5] if curvature else []
    errors = [
        abs(landscape.value(point.x + normal * t) - f.value - slope * t - curvature * t * t / 2)
        for t in (min(lengths) * multiple for multiple in (-2, 1.3, 3))
    ]
    return max(*errors, RESOLUTION * point.rounding)


def _iterate(landscape: Landscape, x: Reals, radius: float) -> Iterate | None:
    placed = onto_level(landscape, x, radius)
    f = placed and landscape.expansion(placed[0])
    return Iterate(placed[0], f, placed[1]) if placed and f else None


def _advance(
    landscape: Landscape, point: Iterate, step: Reals, gain: Real, radius: float
) -> Iterate | None:
    """Take the step, or Schröder's multiple of it: on f = |s|ᵏ the gain is k/(k − 1)."""
    multiple_root = not point.f.is_root and gain > 1.01 and abs(gain - 2) > 0.05
    steps = [step, step / (gain - 1)] if multiple_root else [step]
    points = [_iterate(landscape, point.x + each, radius) for each in steps]
    return min(filter(None, points), key=lambda each: each.f.value, default=None)


def _newton(point: Iterate, damping: float, box: float) -> tuple[Reals, Real]:
    """The step along the level set and the faces of the box, and −gradient·step/f."""
    f, level, free = point.f, point.level, np.ones(len(point.x), dtype=bool)
    multiplier = min(abs(f.gradient @ level.normal), STEEPEST * f.value / level.value)
    while free.sum() > 1 and level.normal[free].any():
        basis = np.zeros((len(free), free.sum() - 1), dtype=point.x.dtype)
        basis[free] = complement(level.normal[free].astype(point.x.dtype))
        values, vectors = f.spectrum(basis, level.curvature_root * multiplier**0.5)
        slopes = f.gradient @ basis @ vectors
        moves = slopes / (abs(values) + damping * f.value / level.value**2)
        gains = slopes * moves / f.value
        # Drop directions far softer than those that hold the gain: they would leave the valley.
        moves = moves * (abs(values) >= abs(values)[gains >= gains.max() / 10].min() / 1000)
        step = -(basis @ (vectors @ moves))
        blocked = (abs(point.x) >= box * (1 - 0.01 * level.value)) & (point.x * step > 0)
        if not blocked.any():
            beyond = abs(point.x + step) > box
            room = (box - np.sign(step) * point.x)[beyond] / abs(step[beyond])
            return step * room.min(initial=1), gains.sum()
        free &= ~blocked
    return point.x * 0, 0.0
