"""The smooth curve that fits best, since curvature rejects a straight line as a kink does."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline

from asymptotics.arrays import Array
from asymptotics.inference.kinks.lines import BrokenLine
from asymptotics.inference.kinks.sample import Sample

DECISIVE = 6  # difference in AIC


@dataclass(frozen=True, eq=False)
class Rival:
    """A spline in x beside the covariates. `gap` is its AIC less that of the broken line."""

    name: str
    curve: BSpline  # with the covariates at their means
    rss: float
    gap: float

    @property
    def favoured(self) -> str:
        """The shape that fits clearly better: "kink", "smooth" or "neither"."""
        return "neither" if abs(self.gap) < DECISIVE else "kink" if self.gap > 0 else "smooth"


def smooth_rival(sample: Sample, line: BrokenLine) -> Rival:
    """The least AIC among a parabola, a cubic and cubic splines with knots at quantiles of x."""
    n, z = len(sample.x), sample.z - sample.z.mean(axis=0)
    z /= np.linalg.norm(z, axis=0)
    floor = 1e-24 * float(sample.centred @ sample.centred)  # two perfect fits are equally good
    rivals = []
    for name, degree, knots in _splines(sample):
        design = np.column_stack([BSpline.design_matrix(sample.x, knots, degree).toarray(), z])
        c, _, rank, _ = np.linalg.lstsq(design, sample.centred, rcond=1e-10)
        rss = float(np.sum((sample.centred - design @ c) ** 2))
        extra = rank - len(sample.line) - 2 * len(line.kinks)
        gap = n * math.log(max(rss, floor) / max(line.rss, floor)) + 2 * int(extra)
        curve = BSpline(knots, c[: len(knots) - degree - 1] + sample.y.mean(), degree)
        rivals.append(Rival(name, curve, rss, gap))
    return min(rivals, key=lambda rival: round(rival.gap, 6))


def _splines(sample: Sample) -> Iterator[tuple[str, int, Array]]:
    x = sample.distinct
    room = min(len(x), (len(sample.x) - sample.z.shape[1]) // 4)  # four rows a parameter
    shapes = [("parabola", 2, 0), ("cubic", 3, 0)]
    shapes += [(f"cubic spline of {k + 1} pieces", 3, k) for k in (1, 2, 4, 8) if k + 4 <= room]
    for name, degree, count in shapes:
        knots = np.quantile(x, np.linspace(0, 1, count + 2))
        yield name, degree, np.pad(knots, degree, mode="edge")
