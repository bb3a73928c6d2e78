"""The largest squared projection of a noise on a few unit vectors, one from each of some sets."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from asymptotics.arrays import Array, Index

ROUNDING = 1e-11  # a vector with less of its square new than this adds nothing


@dataclass(frozen=True, eq=False)
class Search:
    """Tries every choice. Vector j, once i is chosen, has `bonus[i][j]` added to its score."""

    gram: Array
    bonus: Mapping[int, Mapping[int, float]]

    def best(self, scores: Array, choices: list[Index]) -> Array:
        """For each column of `scores`, the inner products of one noise with all the vectors."""
        return self._rest(scores, choices, self.gram[:0], scores[:0], {})

    def _rest(
        self, scores: Array, choices: list[Index], taken: Array, z: Array, bonus: dict[int, float]
    ) -> Array:
        """The chosen vectors, made orthonormal, have scores z and inner products `taken`."""
        own, *rest = choices
        variances = 1 - (taken[:, own] ** 2).sum(axis=0)
        own, scales = own[variances > ROUNDING], variances[variances > ROUNDING, None] ** -0.5
        fresh = scores[own]
        if len(z):
            fresh -= taken[:, own].T @ z
        fresh *= scales
        squares = np.square(fresh)
        for j, size in bonus.items():
            squares[own == j] = (abs(fresh[own == j]) + size) ** 2
        if not rest:
            return squares.max(axis=0, initial=0)
        best, alike = np.zeros(scores.shape[1]), [np.array_equal(c, choices[0]) for c in rest]
        for i, score, square, scale in zip(own, fresh, squares, scales, strict=True):
            rows = np.vstack([taken, (self.gram[i] - taken[:, i] @ taken) * scale])
            later = [c[c > i] if same else c for c, same in zip(rest, alike, strict=True)]
            extra = {**bonus, **self.bonus.get(i, {})}
            more = self._rest(scores, later, rows, np.vstack([z, score]), extra)
            np.maximum(best, square + more, out=best)
        return best
