"""The whole search on a landscape: follow the valleys, read them, and say what they show."""

import math
from collections.abc import Sequence
from numbers import Real

import mpmath
import numpy as np

from asymptotics.errors import InputError, whole
from asymptotics.singularities.descent import onto_level
from asymptotics.singularities.landscape import Landscape
from asymptotics.singularities.precision import FLOAT_DIGITS, with_digits
from asymptotics.singularities.readings import Finding, Reading, lower_envelope, read
from asymptotics.singularities.results import Curve, Exponent, Trace
from asymptotics.singularities.tracks import Sample, Track, agree, follow, retrace, sample_at
from asymptotics.studies import seeds
from asymptotics.verdicts.estimate import Estimate

CLOUD, MOST_STARTS = 150, 1000
LEAST_EXPONENT = 1e-3


class Options:
    """The box, the number of starts and the generator, checked once."""

    def __init__(self, box: float, starts: int, seed: int) -> None:
        if not isinstance(box, Real) or not 1e-30 <= box <= 1e30:
            raise InputError(f"box must be a number from 1e-30 to 1e30, not {box!r}")
        self.box: float = float(box)
        self.starts: int = whole("starts", starts, 1, MOST_STARTS)
        self.rng: np.random.Generator = seeds.generator(seeds.derive(seed, "exponent"))

    def radii(self, octaves: Sequence[float]) -> list[float]:
        return [self.box * 2.0**-octave for octave in octaves]


def search(
    landscape: Landscape,
    radii: Sequence[float],
    centre: dict[str, float],
    options: Options,
    perturbed: Landscape | None = None,
) -> Exponent:
    """The exponent of `landscape`, whose origin is the point `centre`, over falling `radii`.

    `perturbed` is the same function with its coefficients rounded otherwise. The search stops at
    the radius where the two differ, since below it the rounding decides.
    """
    tracks, warnings = _explore(landscape, radii, options), []
    if perturbed and (limit := _rounding_radius(landscape, perturbed, tracks)):
        octaves = math.log2(radii[0] / limit)  # the range that is left deserves shorter steps
        radii = list(np.geomspace(radii[0], limit, int(np.clip(octaves + 1, 2, 16))))
        tracks = _explore(landscape, radii, options)
        limit = _rounding_radius(landscape, perturbed, tracks) or limit
        cut = [[sample for sample in track.samples if sample.radius > limit] for track in tracks]
        if not any(cut):
            raise InputError("f is decided by the rounding of its coefficients: give exact ones")
        tracks = [Track(tuple(samples)) for samples in cut if samples]
        warnings.append(
            f"From distance {limit:.2g} down, f depends on how its coefficients were rounded, so "
            "the search stopped there. Give them as exact fractions to go further."
        )
    reading = read(tracks)
    if reading.interval[1] < LEAST_EXPONENT:
        raise InputError("f does not tend to zero at the given point")
    run = reading.track.run
    cloud, non_real = _cloud(landscape, [sample.radius for sample in run] or radii[:4], options.rng)
    if non_real:
        warnings.append(f"f is not a real number at {non_real} of {CLOUD} points near the zero.")
    witness = {name: centre[name] + float(reading.sample.x[k]) for k, name in enumerate(centre)}
    return Exponent(
        finding=reading.finding,
        summary=_summary(reading, witness),
        exponent=reading.exponent,
        interval=reading.interval,
        variables=list(centre),
        curve=Curve(*_logs(run), [sample.x.astype(float) for sample in run]),
        envelope=Trace(*_logs(lower_envelope(tracks))),
        cloud=cloud,
        witness=witness,
        digits=max(sample.digits for sample in reading.track.samples),
        warnings=[*warnings, *_warnings(reading)],
    )


def _logs(samples: list[Sample]) -> tuple[list[float], list[float]]:
    return [each.log_distance for each in samples], [each.log_value for each in samples]


def _explore(landscape: Landscape, radii: Sequence[float], options: Options) -> list[Track]:
    tracks = follow(landscape, radii, options.starts, options.rng)
    if not tracks:
        raise InputError("f and its distance are not real, finite and smooth near the zero")
    if read(tracks).finding not in (Finding.FINITE, Finding.UNSETTLED):
        return tracks
    nearest = lower_envelope(tracks)[-1]
    return [retrace(landscape, t, radii) if nearest in t.samples else t for t in tracks]


def _rounding_radius(landscape: Landscape, perturbed: Landscape, tracks: list[Track]) -> float:
    """The largest radius at which the same descent ends elsewhere once f is perturbed, or 0."""
    samples = [sample for track in tracks for sample in track.samples]
    for sample in sorted(samples, key=lambda sample: -sample.radius):
        start = sample.x, sample.radius, sample.digits
        other = sample_at(perturbed, *start)
        if not (agree(other, sample) or agree(other, sample_at(landscape, *start))):
            return sample.radius
    return 0.0


def _cloud(
    landscape: Landscape, radii: Sequence[float], rng: np.random.Generator
) -> tuple[Trace, int]:
    """Uniform points of the box pulled in to log-uniform distances, and how often f is not real."""
    pairs, non_real, digits = [], 0, landscape.least_digits
    if digits > FLOAT_DIGITS:
        digits += 4 * int(abs(math.log10(min(radii))))
    with mpmath.workdps(digits), np.errstate(all="ignore"):
        for radius in np.exp(rng.uniform(math.log(min(radii)), math.log(max(radii)), CLOUD)):
            start = rng.uniform(-landscape.box, landscape.box, landscape.dimension)
            if placed := onto_level(landscape, with_digits(start, digits), float(radius)):
                value, distance = landscape.value(placed[0]), landscape.distance(placed[0])
                non_real += value == math.inf
                if 0 < value < math.inf:
                    pairs.append((math.log10(distance), float(mpmath.log10(value))))
    return Trace(*np.reshape(pairs, (-1, 2)).T), non_real


def _summary(reading: Reading, witness: dict[str, float]) -> str:
    sample, estimate = reading.sample, Estimate(reading.exponent, *reading.interval)
    point = ", ".join(f"{name} = {value:.4g}" for name, value in witness.items())
    distance = f"{10**sample.log_distance:.2g}"
    match reading.finding:
        case Finding.NEGATIVE:
            size = mpmath.nstr(mpmath.mpf(10) ** sample.log_value, 3)
            return f"f is negative, so it has no exponent: it is −{size} near {point}."
        case Finding.NOT_ISOLATED:
            return (
                f"The zero is not isolated: at distance {distance}, near {point}, the function is "
                f"zero in {sample.digits}-digit arithmetic. Either the distance leaves out some of "
                "its zeros, or it is too flat for these digits."
            )
        case Finding.INFINITE:
            slopes = ", ".join(f"{slope:.3g}" for slope in reading.track.slopes[-3:])
            return (
                "No finite exponent exists as far as the search can see: f falls faster than any "
                f"power of the distance, with local slopes {slopes} down to distance {distance}."
            )
        case Finding.UNSETTLED:
            return f"The slope had not settled at distance {distance}, where it was {estimate}."
    return f"The Łojasiewicz exponent is {estimate}, measured down to distance {distance}."


def _warnings(reading: Reading) -> list[str]:
    samples, warnings = reading.track.samples, []
    if reading.finding in (Finding.FINITE, Finding.UNSETTLED) and not samples[-1].sign:
        warnings.append(f"Closer in, f is lost in the rounding of {samples[-1].digits} digits.")
    if short := sum(not sample.converged for sample in reading.track.run):
        warnings.append(f"{short} of the {len(samples)} descents on this curve ran out of steps.")
    return warnings
