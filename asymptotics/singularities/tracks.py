"""Follow many valleys from the largest level set to the smallest, raising precision as needed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, pairwise, takewhile
from typing import Literal

import mpmath
import numpy as np

from asymptotics.singularities.descent import RESOLUTION, descend, rounding_error
from asymptotics.singularities.landscape import Landscape
from asymptotics.singularities.precision import FLOAT_DIGITS, Reals, with_digits

LOWEST = -1e15  # a log₁₀ f below which evaluating f again could take for ever
AGREEMENT = 0.004  # in log₁₀ f: one percent
SETTLING = 4  # the samples that an exponent and its interval need


@dataclass(frozen=True, eq=False)
class Sample:
    """The lowest point that one descent found. The logarithms are to base 10.

    Where f is lost in rounding its sign is 0, and `log_value` is that of the rounding error.
    """

    radius: float
    x: Reals
    log_distance: float
    log_value: float
    sign: Literal[-1, 0, 1]
    digits: int
    converged: bool


@dataclass(frozen=True, eq=False)
class Track:
    """The samples along one valley, from far to near."""

    samples: tuple[Sample, ...]

    @property
    def last(self) -> Sample:
        return self.samples[-1]

    @property
    def run(self) -> list[Sample]:
        """The last unbroken run of samples at which f is positive."""
        backwards = dropwhile(lambda sample: sample.sign <= 0, reversed(self.samples))
        return list(takewhile(lambda sample: sample.sign > 0, backwards))[::-1]

    @property
    def slopes(self) -> list[float]:
        """Δ log f / Δ log d along the run."""
        return [
            (far.log_value - near.log_value) / (far.log_distance - near.log_distance)
            for far, near in pairwise(self.run)
        ]

    @property
    def slope(self) -> float:
        return (self.slopes or [0.0])[-1]


def follow(
    landscape: Landscape, radii: Sequence[float], starts: int, rng: np.random.Generator
) -> list[Track]:
    """Descend from random starts, and carry the lowest and the steepest tracks inwards.

    The lowest valley at one radius is often not the steepest, and some open only at small radii,
    so a few new starts join at each radius.
    """
    kept = max(2, starts // 8)  # of each kind
    live: list[Track] = []
    ended: list[Track] = []
    for index, radius in enumerate(radii):
        carried = [_extend(landscape, track, radius) for track in live]
        ended += [old for old, new in zip(live, carried, strict=True) if new is None]
        count = starts if not live else kept * (index < len(radii) - 2)
        points = rng.uniform(-landscape.box, landscape.box, (count, landscape.dimension))
        fresh = [sample_at(landscape, x, radius, landscape.least_digits) for x in points]
        live = _best([track for track in carried if track], kept)
        live = _distinct([*live, *(Track((sample,)) for sample in fresh if sample)])
        if ended and not any(carried) and max(len(track.run) for track in ended) >= SETTLING:
            return ended
    return [*ended, *live]


def retrace(landscape: Landscape, track: Track, radii: Sequence[float]) -> Track:
    """The track with its last valley followed back outwards, since it may have entered late."""
    old = {sample.radius: sample for sample in track.samples}
    samples = list(track.samples[track.samples.index(track.run[-1]) :])
    for radius in sorted(radius for radius in radii if radius > samples[0].radius):
        found = [old.get(radius), sample_at(landscape, samples[0].x, radius, samples[0].digits)]
        positive = [sample for sample in found if sample and sample.sign > 0]
        if not positive:
            break
        # Between equals, a descent that ended is the better record.
        samples.insert(0, min(positive, key=lambda s: s.log_value - RESOLUTION * s.converged))
    return Track(tuple(samples))


def sample_at(landscape: Landscape, start: Reals, radius: float, digits: int) -> Sample | None:
    """Descend on one level set, with more and more digits until f exceeds its rounding error."""
    with mpmath.workdps(digits), np.errstate(all="ignore"):
        point, converged = descend(landscape, with_digits(start, digits), radius)
        if point is None:
            return None
        value, error = point.f.value, rounding_error(landscape, point)
        known = error < RESOLUTION * abs(value)
        if known or digits >= landscape.most_digits:
            size = float(mpmath.log10(max(abs(value), error)))
            sign: Literal[-1, 0, 1] = 0 if not known else 1 if value > 0 else -1
            distance = math.log10(landscape.distance(point.x))
            return Sample(radius, point.x, distance, size, sign, digits, converged)
    return sample_at(landscape, point.x, radius, min(3 * digits, landscape.most_digits))


def _extend(landscape: Landscape, track: Track, radius: float) -> Track | None:
    last = track.last
    exhausted = not last.sign and landscape.most_digits == FLOAT_DIGITS
    if (exhausted and len(track.run) >= SETTLING) or (last.sign and last.log_value < LOWEST):
        return None
    digits = last.digits
    if digits > FLOAT_DIGITS and last.sign:  # enough for f to cancel against terms of order 1
        expected = last.log_value + track.slope * math.log10(radius / last.radius)
        digits = int(np.clip(25 - expected, max(landscape.least_digits, 30), landscape.most_digits))
    sample = sample_at(landscape, last.x, radius, digits)
    return Track((*track.samples, sample)) if sample else None


def _best(tracks: list[Track], kept: int) -> list[Track]:
    tracks = _distinct(tracks)
    lowest = sorted(tracks, key=lambda track: (track.last.sign, track.last.log_value))[:kept]
    others = [track for track in tracks if track not in lowest]
    return lowest + sorted(others, key=lambda track: -track.slope)[:kept]


def _distinct(tracks: list[Track]) -> list[Track]:
    """Drop the later of two tracks with the same value: mirror images, or the same valley twice."""
    kept: list[Track] = []
    for track in tracks:
        ends = [other.last for other in kept if other.last.sign == track.last.sign]
        if not any(end.sign < 0 or agree(end, track.last, RESOLUTION) for end in ends):
            kept.append(track)
    return kept


def agree(a: Sample | None, b: Sample | None, within: float = AGREEMENT) -> bool:
    if not (a and b) or a.sign != b.sign:
        return False
    return not a.sign or abs(a.log_value - b.log_value) < within
