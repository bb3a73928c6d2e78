"""The rise in RSS when one kink is held at t, with everything else refitted.

F(t) = (RSS(t) − least RSS) / σ̂²
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq

from asymptotics.fitting.relu.spans import residuals
from asymptotics.inference.kinks.bends import direction, hinge
from asymptotics.inference.kinks.lines import BrokenLine, best_knots
from asymptotics.inference.kinks.sample import Sample
from asymptotics.networks.relu import Kinks

Curve = Callable[[float], float]


class Rise:
    """F for `line.knots[index]`. σ̂² has `df` degrees of freedom, and searches begin on `grid`."""

    def __init__(self, sample: Sample, line: BrokenLine, index: int):
        self.sample, self.line, self.index = sample, line, index
        self.df = len(sample.x) - len(sample.line) - 2 * len(line.knots)
        self.others = line.knots[:index] + line.knots[index + 1 :]
        kink, even = line.knots[index], np.linspace(sample.distinct[1], sample.distinct[-2], 40)
        self.grid = np.unique([kink, *sample.places(100), *even])
        self._e, self._known = residuals(sample.centred, sample.line), {kink: 0.0}

    def __call__(self, t: float) -> float:
        if t not in self._known:
            self._known[t] = max(self._rss(t) / self.line.rss - 1, 0) * self.df
        return self._known[t]

    def outermost(self, critical: Curve | float) -> tuple[float, float]:
        """The first and the last place where F is at most its critical value."""
        grid = self.grid

        def excess(t: float) -> float:
            return self(t) - (critical(t) if callable(critical) else critical)

        def crossing(inside: int, outside: int) -> float:
            if not 0 <= outside < len(grid):
                return float(grid[inside])
            start, step = grid[inside], grid[outside] - grid[inside]
            at = lambda share: grid[outside] if share == 1 else start + share * step  # noqa: E731
            return float(at(brentq(lambda share: excess(at(share)), 0, 1, rtol=1e-7, disp=False)))

        accepted = np.flatnonzero([excess(t) <= 0 for t in grid])
        return crossing(accepted[0], accepted[0] - 1), crossing(accepted[-1], accepted[-1] + 1)

    def _rss(self, t: float) -> float:
        sample = self.sample
        along = direction(sample.roots * hinge(sample.x, t), sample.line)
        left = residuals(self._e, along[None])
        if self.others:
            basis = np.vstack([sample.line, along])
            other = Kinks((-math.inf, t) if self.index else (t, math.inf))
            (knot,) = best_knots(sample, basis, [other])
            left = residuals(left, direction(sample.roots * hinge(sample.x, knot), basis)[None])
        return float(left @ left)
