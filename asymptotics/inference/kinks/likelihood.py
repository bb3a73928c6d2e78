"""How much better than independence each correlation explains what the shapes leave.

The measure is the restricted likelihood, which allows for the fitted columns: without that, the
residuals of a short series look far less correlated than its noise is.
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from asymptotics.arrays import Array
from asymptotics.inference.kinks.correlations import Chain
from asymptotics.inference.kinks.families import Family
from asymptotics.inference.kinks.shapes import Shape

REFITTED = 2000  # groups: along a longer chain the fitted columns hardly matter
COARSE = 0.4  # share of a family's probability in one cell, above which the cell is halved
HOPELESS, GRID_LOSS = 7, 0.005  # in log-likelihood; and what a first grid may lose of it per group


@dataclass(frozen=True, eq=False)
class Cell:
    """A box of a family's parameters, judged at its centre."""

    family: Family
    centre: tuple[float, ...]
    widths: tuple[float, ...]
    log_odds: Array  # against independence, given each shape
    variance: float  # the unit of its covariance over σ̂², given the first shape


class Likelihood:
    """For `shapes` beside the straight `line`.

    `weights` are the shapes' log-probabilities under independence.
    """

    def __init__(self, line: Array, shapes: Sequence[Shape], weights: Array):
        self.line, self.shapes, self.weights = line, shapes, weights
        self._chain: Chain | None = None

    def cells(self, families: Iterable[Family]) -> list[Cell]:
        """A grid over each family, made finer wherever a plausible one has a peak."""
        grids = []
        for family in families:
            widths = tuple(1 / count for count in family.cells)
            centres = itertools.product(*(np.arange(width / 2, 1, width) for width in widths))
            grids.append(self._judged(family, list(centres), widths))
        best = max([logsumexp(self.weights), *(self.log_mass(grid).max() for grid in grids)])
        for grid in grids:
            family, groups = grid[0].family, len(grid[0].family.chain.gaps)
            while family.cells:
                masses = self.log_mass(grid)
                top = grid[masses.argmax()]
                # Halving a cell recovers three quarters of what its width may have lost.
                lost = GRID_LOSS * groups * (top.widths[0] * family.cells[0]) ** 2
                resolved = top.widths[0] < 0.5 / math.sqrt(groups) or softmax(masses).max() < COARSE
                if resolved or masses.max() + lost < best - HOPELESS:
                    break
                grid.remove(top)
                sides = [
                    (c - w / 4, c + w / 4) for c, w in zip(top.centre, top.widths, strict=True)
                ]
                halves = tuple(width / 2 for width in top.widths)
                grid += self._judged(family, list(itertools.product(*sides)), halves)
        return [cell for grid in grids for cell in grid]

    def log_mass(self, cells: Sequence[Cell]) -> Array:
        """Each cell's log-probability over all shapes, up to a constant."""
        return np.logaddexp.reduce(np.array([cell.log_odds for cell in cells]) + self.weights, 1)

    def _judged(
        self, family: Family, centres: Sequence[tuple[float, ...]], widths: tuple[float, ...]
    ) -> list[Cell]:
        if family.chain is not self._chain:
            self._prepare(family.chain)
        grams, determinants = [self._gram], [0.0]
        for centre in centres:
            white, determinant = family.at(centre).whitened_sums(self._sums)
            grams.append(self._within + white @ white.T)
            determinants.append(self._earlier + determinant)
        stack, deviances, squares = np.array(grams), [], []
        for used in self._used:
            block = stack[:, used[:, None], used]
            fitted = np.linalg.slogdet(block[:, :-1, :-1])[1]
            squares.append(np.linalg.slogdet(block)[1] - fitted)
            df = self.line.shape[1] - len(used) + 1
            deviances.append(determinants + fitted + df * squares[-1])
        prior = math.log(family.odds * math.prod(widths))
        log_odds = prior + (np.transpose(deviances)[0] - np.transpose(deviances)[1:]) / 2
        variances = np.exp(squares[0][1:] - squares[0][0]).tolist()
        found = zip(centres, log_odds, variances, strict=True)
        return [Cell(family, centre, widths, odds, variance) for centre, odds, variance in found]

    def _prepare(self, chain: Chain) -> None:
        """The columns' inner products, and those that each shape uses, its residuals last."""
        refitted = len(chain.gaps) <= REFITTED
        blocks, self._used = [self.line[: len(self.line) * refitted]], []
        for shape in self.shapes:
            start = sum(map(len, blocks))
            left = shape.residuals[None] / math.sqrt(shape.rss)
            blocks.append(np.vstack([shape.basis, left]) if refitted else left)
            self._used.append(np.r_[: len(blocks[0]), start : start + len(blocks[-1])])
        columns = np.vstack(blocks)
        self._chain, self._gram = chain, columns @ columns.T
        columns, self._earlier = chain.prewhitened(columns)
        self._sums = chain.sums(columns)
        within = columns - chain.spread(self._sums)
        self._within = within @ within.T
