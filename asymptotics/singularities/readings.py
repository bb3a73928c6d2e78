"""Read the exponent, or the reason that there is none, off the tracks."""

import math
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise, takewhile

from asymptotics.singularities.descent import RESOLUTION
from asymptotics.singularities.tracks import SETTLING, Sample, Track

SETTLED = 0.05  # the half-width, relative to the exponent, of an interval that counts as settled
COLLAPSE = 16  # decades below its trend at which f counts as zero
GROWTH, STEEP = 1.25, 40  # slopes diverge if they keep growing by this factor, to beyond this size


class Finding(StrEnum):
    FINITE = "finite"
    UNSETTLED = "unsettled"
    INFINITE = "infinite"
    NOT_ISOLATED = "not isolated"
    NEGATIVE = "negative"
    INCONCLUSIVE = "inconclusive"  # the search ran out of time


@dataclass(frozen=True)
class Reading:
    """What one track says; `sample` is the point that shows it."""

    finding: Finding
    track: Track
    sample: Sample
    exponent: float
    interval: tuple[float, float]


def read(tracks: list[Track]) -> Reading:
    """The worst that any track shows. Each is a curve, so each bounds the exponent from below."""
    lowest = lower_envelope(tracks)
    readings = [reading for track in tracks if (reading := _read(track, lowest))]
    for finding in (Finding.NEGATIVE, Finding.INFINITE, Finding.NOT_ISOLATED):
        if found := [reading for reading in readings if reading.finding is finding]:
            return found[0]
    leaders = [reading for reading in readings if reading.sample in lowest]
    leader = max(leaders or readings, key=lambda reading: reading.exponent)
    settled = [reading for reading in readings if reading.finding is Finding.FINITE]
    best = max(settled, key=lambda reading: reading.interval[0], default=leader)
    agrees = leader.finding is Finding.FINITE and leader.interval[1] >= best.interval[0]
    return leader if agrees or leader.exponent > (1 + SETTLED) * best.interval[1] else best


def lower_envelope(tracks: list[Track]) -> list[Sample]:
    """The lowest positive sample at each radius, from far to near."""
    samples = [sample for track in tracks for sample in track.run]
    samples.sort(key=lambda sample: (-sample.radius, -sample.log_value))
    return list({sample.radius: sample for sample in samples}.values())


def _read(track: Track, envelope: list[Sample]) -> Reading | None:
    known, run = [sample for sample in track.samples if sample.sign], track.run
    if known and known[-1].sign < 0:
        *_, farthest = takewhile(lambda sample: sample.sign < 0, reversed(known))
        return Reading(Finding.NEGATIVE, track, farthest, math.nan, (math.nan, math.nan))
    if _diverges(track.slopes):
        return Reading(Finding.INFINITE, track, run[-1], math.inf, (track.slope, math.inf))
    if zero := _first_zero(track, envelope):
        return Reading(Finding.NOT_ISOLATED, track, zero, math.inf, (math.inf, math.inf))
    if not run:
        return None
    slope, margin = track.slope, _margin(track)
    settled = margin <= SETTLED * slope and run[-1].converged
    finding = Finding.FINITE if settled else Finding.UNSETTLED
    return Reading(finding, track, run[-1], slope, (max(slope - margin, 0), slope + margin))


def _margin(track: Track) -> float:
    """The last two changes of slope, the later twice: thrice the tail of a series that halves."""
    if len(track.run) < SETTLING:
        return math.inf
    earlier, previous, last = track.slopes[-3:]
    span = (track.run[-2].log_distance - track.run[-1].log_distance) * math.log(10)
    return abs(previous - earlier) + 2 * abs(last - previous) + 2 * RESOLUTION / span


def _diverges(slopes: list[float]) -> bool:
    growing = all(later > GROWTH * earlier > 0 for earlier, later in pairwise(slopes[-3:]))
    return len(slopes) >= 3 and growing and slopes[-1] > STEEP


def _first_zero(track: Track, envelope: list[Sample]) -> Sample | None:
    """The sample from which f is lost in rounding, unless the trend alone would take it there."""
    if track.last.sign:
        return None
    *_, lost = takewhile(lambda sample: not sample.sign, reversed(track.samples))
    before = Track(tuple(sample for sample in envelope if sample.radius > lost.radius))
    if not before.slopes:
        return lost
    trend = before.last.log_value + before.slope * (lost.log_distance - before.last.log_distance)
    return lost if lost.log_value < trend - COLLAPSE else None
