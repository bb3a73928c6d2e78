"""Refine a grid of spare units until the quantiles of the gain settle."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Polynomial

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.inference.relu.existence import Spares, overlap
from asymptotics.inference.relu.grids import HingeGrid, aligned, grid_size
from asymptotics.inference.relu.inputs import Inputs

LEVELS = (0.5, 0.9, 0.95, 0.99)  # of the quantiles that must settle
PILOT = 2000  # draws that compare one grid with the next
MAX_HINGES = 4500
CHEAP = 10_000  # the cost of a draw, up to which a grid that has settled is still refined
MAX_WORK = 3 * 10**9  # draws times choices of hinges


@dataclass(frozen=True, eq=False)
class Refinement:
    """χ² with `df` degrees of freedom, plus the spare units' supremum, taken to a step of 0.

    `correction` maps the supremum on the grid to that limit. `history` has the number of hinges
    and the largest relative change in the quantiles at each halving of the step.
    """

    df: int
    grid: HingeGrid
    level: int
    correction: Polynomial
    most_draws: int
    history: tuple[tuple[int, float], ...]

    def sample(self, size: int, rng: np.random.Generator) -> Array:
        supremum = self.correction(self.grid.suprema(size, rng, [self.level])[0])
        return np.maximum(supremum, 0) + rng.chisquare(self.df, size)


def refine(
    inputs: Inputs, tangents: Array, spares: Spares, tolerance: float, rng: np.random.Generator
) -> Refinement:
    """Halve the step until extrapolating from it, or from the step before, agree to `tolerance`.

    A grid falls short by order step² if the process is smooth. Two units that can meet make a jump,
    whose process is rough: the grid corrects the term in √step, and leaves one of order step.
    """
    meeting, spares = overlap(spares) > 1, aligned(spares)
    if meeting and inputs.dimension > 1:
        raise InputError(
            "a limit exists, but with several inputs it is computed only if no two spare kinks can "
            "meet: give them separate ranges"
        )
    weight = 1 if meeting else 1 / 3
    df, history, found = tangents.shape[1], [], None
    for level in range(3, 11):
        hinges, ways = grid_size(spares, inputs.dimension, level)
        cost = ways + hinges**2 / 200
        if hinges > MAX_HINGES or ways * PILOT > MAX_WORK or (found and cost > CHEAP):
            break
        grid = HingeGrid.of(inputs, tangents, spares, level)
        suprema = np.sort(grid.suprema(PILOT, rng, [level - 2, level - 1, level]))
        # The grids share their noise. A line through the sorted draws smooths what is left of it.
        coarse, middle, fine = (Polynomial.fit(suprema[-1], row, 1) for row in suprema)
        before, now = middle + weight * (middle - coarse), fine + weight * (fine - middle)
        at = np.quantile(suprema[-1], LEVELS)
        change = float(np.max(abs(now(at) - before(at)) / (now(at) + df)))
        history.append((hinges, change))
        if change <= tolerance:
            found = Refinement(df, grid, level, now, MAX_WORK // max(ways, 1), tuple(history))
        if change <= tolerance / 10:
            break
    if found:
        return found
    if not history:
        raise InputError("a limit exists, but so many inputs or spare units need too large a grid")
    raise InputError(
        f"a limit exists, but its quantiles still moved by {history[-1][1]:.1%} on the finest grid "
        f"allowed ({history[-1][0]:,} hinges): raise the tolerance, or narrow the kinks"
    )
