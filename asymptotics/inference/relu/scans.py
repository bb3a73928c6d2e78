"""Scans over the kink of one input by running sums: penalised fits, and spikes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from asymptotics.arrays import Array, Index
from asymptotics.fitting.relu.sums import hinge_products, hinge_squares
from asymptotics.reporting.document import Block, Described, Text


@dataclass(frozen=True, eq=False)
class HingeScan(Described):
    """The regressions of noise on β + c·h, for each hinge h that bends at a data point.

    With h centred, the gain at slope c is `base` + 2c·`products` − c²·`squares`.
    """

    kinks: Array
    products: Array
    squares: Array
    base: float

    @classmethod
    def of(cls, x: Array, noise: Array) -> Self:
        """For x in increasing order, and a true function of 0."""
        n, centred, parts = len(x), noise - noise.mean(), []
        for t, e in ((x, centred), (x[::-1], centred[::-1])):
            gaps, counts = np.abs(np.diff(t, append=t[-1])), np.arange(1.0, n + 1)
            squares = hinge_squares(gaps, counts) - hinge_products(gaps, counts) ** 2 / n
            parts.append((t, hinge_products(gaps, np.cumsum(e)), squares))
        kinks, products, squares = map(np.concatenate, zip(*parts, strict=True))
        live = squares > 0
        return cls(kinks[live], products[live], squares[live], n * noise.mean() ** 2)

    def describe(self) -> list[Block]:
        return [Text(f"A scan of {len(self.kinks):,} hinges: the best gain is {self.gain():.4g}.")]

    def gain(
        self, *, l2: float = 0, l1: float = 0, box: float = np.inf, output: float = 1
    ) -> float:
        """The gain of β + a·φ(wx + b) that minimises SSE + l2·(w² + b²) + l1·(|w| + |b|).

        The constraints are |w|, |b| ≤ box and |a| ≤ output. A unit of slope c and kink t is
        cheapest at |a| = output, where |w| = |c|/output and |b| = |w·t|.
        """
        t, size = np.abs(self.kinks), np.abs(self.products)
        ridge, lasso = l2 * (1 + t**2) / output**2, l1 * (1 + t) / output
        c = np.clip((size - lasso / 2) / (self.squares + ridge), 0, box * output / np.maximum(t, 1))
        falls = c * (2 * size - c * self.squares)
        return self.base + float(falls[np.argmax(falls - c * (lasso + c * ridge))])


def spike_gain(noise: Array, isolated: Index | slice = slice(None)) -> float:
    """The gain of a constant and a spike at the best of the points that a network can isolate.

    Three units make a hat around any one point of a line. One unit cuts off any corner of the
    convex hull of several inputs. For a true function of 0 this bounds their gain from below.
    """
    n, mean = len(noise), noise.mean()
    return float(n * mean**2 + n / (n - 1) * np.max((noise[isolated] - mean) ** 2))
