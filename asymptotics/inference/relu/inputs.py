"""An input law as equally likely points, with the edges of its support."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import stats

from asymptotics.arrays import Array
from asymptotics.errors import InputError

QUANTILES = 4000  # that stand for a continuous law of one input
NODES = 2**13  # that stand for a law of several inputs, or for a larger sample
FEW = 50  # a sample with no more distinct values than this is the whole support


def quantile_nodes(inputs: Any) -> Array:
    """Equally likely points that stand for a continuous scipy law."""
    if not isinstance(getattr(inputs, "dist", None), stats.rv_continuous):
        raise InputError("the inputs must be a frozen continuous law, as scipy.stats.uniform() is")
    if not np.isfinite(inputs.var()):
        raise InputError("the inputs must have a finite variance")
    return inputs.ppf((np.arange(QUANTILES) + 0.5) / QUANTILES)


@dataclass(frozen=True, eq=False)
class Inputs:
    """`nodes` has shape (N, d). The support is the `box` of shape (2, d), or else the nodes' hull.

    If `probabilities` are given, the nodes are the whole support.
    """

    nodes: Array
    box: Array | None = None
    probabilities: Array | None = None

    @classmethod
    def of(cls, inputs: Any, rng: np.random.Generator) -> Self:
        """From a scipy law, a list of laws of independent inputs, or a sample with a row a draw."""
        if isinstance(getattr(inputs, "dist", inputs), stats.rv_discrete):
            return cls._discrete(inputs)
        if hasattr(inputs, "ppf"):
            return cls(quantile_nodes(inputs)[:, None], np.array(inputs.support())[:, None])
        if isinstance(inputs, Sequence) and inputs and all(hasattr(law, "ppf") for law in inputs):
            return cls._independent(inputs, rng) if inputs[1:] else cls.of(inputs[0], rng)
        if not hasattr(inputs, "rvs"):
            return cls._sample(inputs)
        drawn = cls._sample(inputs.rvs(size=NODES, random_state=rng))
        # Draws do not show where the support ends, so no edge is asserted.
        return replace(drawn, box=np.outer([-np.inf, np.inf], np.ones(drawn.dimension)))

    @classmethod
    def _discrete(cls, law: Any) -> Self:
        low, high = law.support()
        if not high - low < NODES:
            raise InputError("a discrete input law must have a small, finite support")
        points = np.arange(low, high + 1.0)
        points = points[law.pmf(points) > 0]
        if not np.isclose(law.pmf(points).sum(), 1):
            raise InputError("give inputs on points that are not whole steps apart as a sample")
        return cls(points[:, None], probabilities=law.pmf(points))

    @classmethod
    def _independent(cls, laws: Sequence[Any], rng: np.random.Generator) -> Self:
        boxes = [cls.of(law, rng).box for law in laws]
        if any(box is None for box in boxes):
            raise InputError("each of several inputs must have a continuous law")
        levels = stats.qmc.Sobol(len(laws), seed=rng).random(NODES).clip(1e-9, 1 - 1e-9)
        nodes = np.column_stack([law.ppf(p) for law, p in zip(laws, levels.T, strict=True)])
        return cls(nodes, np.column_stack([law.support() for law in laws]))

    @classmethod
    def _sample(cls, sample: Any) -> Self:
        try:
            rows = np.asarray(sample, dtype=float)
        except (TypeError, ValueError):
            raise InputError("the inputs must be a scipy law, a list of them or a sample") from None
        if rows.ndim not in (1, 2) or len(rows) < 2 or not rows.size or not np.isfinite(rows).all():
            raise InputError("a sample of inputs needs two rows or more, with no missing values")
        rows = rows.reshape(len(rows), -1)
        points, counts = np.unique(rows, axis=0, return_counts=True)
        if len(points) <= FEW:
            return cls(points, probabilities=counts / len(rows))
        rows = points.repeat(counts, axis=0)  # sorted, so that row order changes nothing
        if len(rows) <= NODES:
            return cls(rows)
        return cls(rows[np.linspace(0, len(rows) - 1, NODES).round().astype(int)])

    @property
    def dimension(self) -> int:
        return self.nodes.shape[1]

    def reach(self, directions: Array) -> Array:
        """sup u·x over the support, for each row u."""
        if self.box is None:
            return (self.nodes @ directions.T).max(axis=0)
        corners = np.where(directions > 0, self.box[1], np.where(directions < 0, self.box[0], 0))
        return (corners * directions).sum(axis=1)

    def beyond(self, directions: Array, offset: float) -> Array:
        """P(u·X > offset), for each row u."""
        return (self.nodes @ directions.T > offset).mean(axis=0)
