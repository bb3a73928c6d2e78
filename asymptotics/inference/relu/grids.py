"""Nested grids of spare units, and the best fit to Gaussian noise that they allow."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, special

from asymptotics.arrays import Array, Index
from asymptotics.inference.relu.inputs import Inputs
from asymptotics.inference.relu.tuples import ROUNDING, Search
from asymptotics.networks.relu import Patch

BATCH = 2**16  # scores held at once
# Brownian motion peaks this far above its best average over a unit step, on average (simulated).
OVERSHOOT = 0.77


def directions(facing: int, dimension: int, level: int) -> tuple[Array, Index]:
    """Unit vectors through a lattice on the faces of a cube, and the first level of each."""
    if facing:
        return np.array([[float(facing)]]), np.zeros(1, np.intp)
    steps = 2**level
    lattice = np.array(list(itertools.product(range(steps + 1), repeat=dimension)))
    faces = lattice[(lattice % steps == 0).any(axis=1)]
    rays = np.tan((faces / steps - 0.5) * np.pi / 2)  # equal angles along each axis
    first = _first_levels(level)[faces].max(axis=1)
    return rays / np.linalg.norm(rays, axis=1, keepdims=True), first


def aligned(spares: Sequence[Sequence[Patch]]) -> list[list[Patch]]:
    """The patches cut at each other's ends, so that units which can meet share their grid."""

    def pieces(patch: Patch) -> list[Patch]:
        ends = {end for unit in spares for p in unit if p.facing == patch.facing for end in p[1:]}
        cuts = [patch.low, *sorted(e for e in ends if patch.low < e < patch.high), patch.high]
        return [Patch(patch.facing, *pair) for pair in itertools.pairwise(cuts)]

    return [[piece for patch in unit for piece in pieces(patch)] for unit in spares]


def grid_size(spares: Sequence[Sequence[Patch]], dimension: int, level: int) -> tuple[int, int]:
    """The number of hinges at this level, and about how many ways to give one to each unit."""
    steps = 2**level
    rays = (steps + 1) ** dimension - (steps - 1) ** dimension if dimension > 1 else 1
    each = (steps + 1) * rays
    kinds = [tuple(unit) for unit in spares]
    ways = math.prod(math.comb(each * len(kind), kinds.count(kind)) for kind in set(kinds))
    return each * len({patch for unit in spares for patch in unit}), ways


@dataclass(frozen=True, eq=False)
class HingeGrid:
    """Hinges less their tangent part, scaled to norm 1: their scores are `factor` @ Z.

    Unit j may take the hinges `choices[j]`, and hinge i first appears at level `first_levels[i]`.
    """

    gram: Array
    factor: Array
    choices: tuple[Index, ...]
    first_levels: Index
    curves: tuple[Index, ...]  # runs of hinges that two units share

    @classmethod
    def of(
        cls, inputs: Inputs, tangents: Array, spares: Sequence[Sequence[Patch]], level: int
    ) -> Self:
        patches = sorted({patch for unit in spares for patch in unit})
        parts = [_hinges(inputs, patch, level) for patch in patches]
        weights, first_levels = (np.concatenate(column) for column in zip(*parts, strict=True))
        features = weights[:, :-1] @ inputs.nodes.T - weights[:, -1:]
        np.maximum(features, 0, out=features)
        features -= features @ tangents @ tangents.T
        features /= np.linalg.norm(features, axis=1, keepdims=True)
        gram, blocks = features @ features.T, np.split(np.arange(len(first_levels)), len(patches))
        choices = [np.concatenate([blocks[patches.index(p)] for p in unit]) for unit in spares]
        shared = [blocks[k] for k, p in enumerate(patches) if sum(p in u for u in spares) > 1]
        return cls(gram, _root(gram), tuple(choices), first_levels, tuple(shared))

    def suprema(self, size: int, rng: np.random.Generator, levels: Sequence[int]) -> Array:
        """The largest squared projection of each of `size` noises, in a row for each level."""
        searches = [Search(self.gram, self._shortfalls(level)) for level in levels]
        choices = [[own[self.first_levels[own] <= k] for own in self.choices] for k in levels]
        batch, found = max(BATCH // len(self.gram), 200), []
        for done in range(0, size, batch):
            noise = rng.standard_normal((self.factor.shape[1], min(batch, size - done)))
            scores = self.factor @ noise
            found.append([s.best(scores, c) for s, c in zip(searches, choices, strict=True)])
        return np.hstack(found)

    def _shortfalls(self, level: int) -> dict[int, dict[int, float]]:
        """For neighbouring hinges, what the score of their ramp lacks of the best jump nearby.

        The score of a jump moves with its place like Brownian motion, and a ramp averages it.
        """
        found: dict[int, dict[int, float]] = {}
        for curve in self.curves:
            points = curve[self.first_levels[curve] <= level]
            units = self.factor[points]
            ramps = units[1:] - (units[1:] * units[:-1]).sum(axis=1, keepdims=True) * units[:-1]
            ramps /= np.maximum(np.linalg.norm(ramps, axis=1, keepdims=True), ROUNDING**0.5)
            # Neighbouring averages differ with 2/3 of the variance of one step of the motion.
            steps = np.sqrt(1.5) * np.linalg.norm(np.diff(ramps, axis=0), axis=1)
            sizes = OVERSHOOT * np.convolve(np.pad(steps, 1, "edge"), [0.5, 0.5], "valid")
            for i, j, size in zip(points, points[1:], sizes, strict=False):
                found.setdefault(i, {})[j] = found.setdefault(j, {})[i] = size
        return found


def _first_levels(level: int) -> Index:
    """The number of halvings after which each of 0, 1, …, 2^level is a grid point."""
    return level - np.log2(np.gcd(np.arange(2**level + 1), 2**level)).astype(np.intp)


def _hinges(inputs: Inputs, patch: Patch, level: int) -> tuple[Array, Index]:
    """A row (u, offset) for each hinge of the patch, and its first level."""
    u, first = directions(patch.facing, inputs.dimension, level)
    if patch.facing:
        # Equal steps in the log-odds are finest near the edges, where hinges change fastest.
        x = np.sort(inputs.nodes @ u[0])
        odds = special.logit((np.arange(len(x)) + 0.5) / len(x))
        low, high = np.interp(patch[1:], x, odds)
        offsets = np.interp(np.linspace(low, high, 2**level + 1), odds, x)
    else:
        low, high = np.maximum(patch[1:], -np.linalg.norm(inputs.nodes, axis=1).max())
        offsets = np.linspace(low, high, 2**level + 1)
    rows = np.column_stack([u.repeat(len(offsets), axis=0), np.tile(offsets, len(u))])
    return rows, np.maximum.outer(first, _first_levels(level)).ravel()


def _root(gram: Array) -> Array:
    """A pivoted Cholesky factor, which keeps the tiny differences between neighbouring hinges."""
    lower, pivots, rank, _ = linalg.lapack.dpstrf(gram, tol=1e-14, lower=True)
    return np.tril(lower)[np.argsort(pivots), :rank]
