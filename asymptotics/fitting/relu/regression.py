"""Least squares on a few features, for whole arrays of candidate kinks at once."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from asymptotics.arrays import Array
from asymptotics.fitting.relu.sums import Feature


@dataclass(frozen=True)
class Regression:
    """Many small regressions at once, part of the way through Gaussian elimination."""

    gram: Mapping[tuple[int, int], Array]  # the upper triangle, for the features not yet entered
    scores: Mapping[int, Array]
    floors: Sequence[Array]
    fall: Array | float = 0.0
    entered: tuple[tuple[int, Array, Mapping[int, Array]], ...] = ()

    @classmethod
    def of(
        cls,
        features: Sequence[Feature],
        raw: Mapping[tuple[int, int], Array | float],
        collinear: float,
    ) -> "Regression":
        """`raw` holds the inner products of distinct features, with covariates left in."""
        raw = {**raw, **{(p, p): feature.square for p, feature in enumerate(features)}}
        gram = {(p, q): features[p].dot(features[q], value) for (p, q), value in raw.items()}
        scores = {p: feature.scores for p, feature in enumerate(features)}
        return cls(gram, scores, [collinear * feature.square for feature in features])

    def enter(self, p: int) -> "Regression":
        """Add feature p, and give up those before it that have not entered."""
        pivot = np.where(self.gram[p, p] > self.floors[p], self.gram[p, p], np.nan)
        alone = self.scores[p] / pivot
        ratios = {q: self.gram[p, q] / pivot for q in self.scores if q > p}
        pairs = itertools.combinations_with_replacement(ratios, 2)
        gram = {(q, r): self.gram[q, r] - ratios[q] * self.gram[p, r] for q, r in pairs}
        scores = {q: self.scores[q] - ratio * self.scores[p] for q, ratio in ratios.items()}
        fall = self.fall + alone * self.scores[p]
        return Regression(gram, scores, self.floors, fall, (*self.entered, (p, alone, ratios)))

    def coefficients(self) -> dict[int, Array]:
        found: dict[int, Array] = {}
        for p, value, ratios in reversed(self.entered):
            for q, later in found.items():
                value = value - ratios[q] * later
            found[p] = value
        return found
