"""One more kink against none more, by a statistic that is a maximum over the kink's place.

With e the residuals of the smaller model and h̃ₜ the unit part of (x − t)₊ outside it, the Gaussian
statistic is max (h̃ₜ·e)² / ‖e‖², on normal draws. The robust ones are in `bootstrap`. Each draw is
refitted, searched and studentised as the data are. A kink of the smaller model enters through its
tangent space.

Each plausible model m of the noise has its own p-value pₘ, from the robust test on data that it has
whitened. With the probability and the allowance (from 1 to 2.5) that `dependence` gives each,

    p = Σₘ probabilityₘ · allowanceₘ · pₘ.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
from scipy.special import betainc

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.fitting.relu.spans import freedom, residuals
from asymptotics.inference.kinks.bends import direction, hinge, orthonormal, tangents
from asymptotics.inference.kinks.bootstrap import BATCH, Errors, cluster_scores, noise, row_scores
from asymptotics.inference.kinks.correlations import Correlation
from asymptotics.inference.kinks.dependence import Dependence
from asymptotics.inference.kinks.sample import Sample
from asymptotics.inference.kinks.scan import Scan
from asymptotics.studies.seeds import generator
from asymptotics.verdicts import p_values
from asymptotics.verdicts.estimate import Estimate

SIZE = 0.05  # at which the finding is put in words
PLACES = 48  # of the kink, in the robust statistic
FEWEST_CLUSTERS = 6  # the signs of five give no p-value below 1/16


@dataclass(frozen=True, eq=False)
class Significance:
    """Whether each null draw was as extreme as the data, and what their share is multiplied by.

    If there is a reason for it to be `withheld`, the p-value is NaN.
    """

    exceeded: Array
    allowance: float = 1.0
    withheld: str | None = None

    @property
    def p_value(self) -> float:
        return self._allowed(p_values.p_value(self.exceeded))

    @property
    def estimate(self) -> Estimate:
        ends = p_values.p_estimate(self.exceeded).interval
        return Estimate(self.p_value, *map(self._allowed, ends))

    def _allowed(self, share: float) -> float:
        return math.nan if self.withheld else min(self.allowance * share, 1.0)


def significance(
    sample: Sample,
    held: Sequence[float],
    errors: Errors,
    dependence: Dependence,
    draws: int,
    seed: int,
) -> Significance:
    """The test of the model with the kinks `held` against one more."""
    basis = sample.span(sample.x, sample.z, *tangents(sample.x, held)) if held else sample.line
    scan = Scan(sample.x, basis, sample.roots)
    if not scan.pieces:
        raise InputError(
            f"every bend in {sample.x_name} is collinear with the covariates"
            f"{' and the first kink' * len(held)}: there is no kink left to test"
        )
    e, rng = residuals(sample.centred, basis), generator(seed)
    if errors == "gaussian":
        nulls = (residuals(rows, basis) for rows in noise(errors, e, draws, rng))
        falls = (scan.largest(rows) / np.vecdot(rows, rows) for rows in chain([e[None]], nulls))
        return Significance(_exceeded(falls))

    under = partial(whitened_test, sample, basis, dependence.scales)
    shares = np.array([model.probability * model.allowance for model in dependence.models])
    counts = np.diff(np.rint(draws * shares.cumsum() / shares.sum()), prepend=0).astype(int)
    pairs = zip(dependence.models, counts.tolist(), strict=True)
    exceeded = np.concatenate([under(m.correlation, count, rng) for m, count in pairs if count])
    found = Significance(exceeded, float(shares.sum()))
    if (count := sample.cluster_count) and count < FEWEST_CLUSTERS:
        reason = f"a test at 5% takes {FEWEST_CLUSTERS} clusters, and the data have {count}"
        return replace(found, withheld=reason)
    if dependence.presumed and found.p_value > SIZE:
        alone = p_values.p_value(under(None, draws, generator(seed)))
        reason = (
            f"with only {len(sample.distinct)} values of {sample.x_name}, noise shared by the rows "
            "at each value cannot be ruled out, and it could explain the bend. If you know the "
            f"rows to be independent, set errors to independent, which gives p = {alone:.2g}"
        )
        return replace(found, withheld=reason if alone <= SIZE else None)
    return found


def whitened_test(
    sample: Sample,
    basis: Array,
    scales: Array,
    correlation: Correlation | None,
    draws: int,
    rng: np.random.Generator,
) -> Array:
    """Whether each wild draw is as extreme as the data, for noise of this size and correlation."""

    def white(rows: Array) -> Array:
        return correlation.whitened(rows / scales)[0] if correlation else rows / scales

    null, places = orthonormal(white(basis)), sample.places(PLACES)
    directions = np.empty((len(places), len(scales)))
    for part in np.array_split(range(len(places)), min(len(places), 1 + len(scales) // BATCH * 8)):
        directions[part] = direction(white(sample.roots * hinge(sample.x, places[part]).T), null)
    e = residuals(white(residuals(sample.centred, basis)[None])[0], null)
    if sample.clusters is not None:
        return _exceeded(cluster_scores(e, null, directions, sample.clusters, draws, rng))
    free = freedom(orthonormal(basis / scales))
    return _exceeded(row_scores(e, null, directions, free, draws, rng))


def tube_bound(sample: Sample, left: float) -> float:
    """Hotelling's bound on the exact Gaussian p-value for one kink: Davies's, on the sphere.

    `left` is the share of the straight line's RSS that the kink leaves. The bound is close when it
    is small, and reaches p-values that no simulation can.
    """
    scan, m = Scan(sample.x, sample.line, sample.roots), len(sample.x) - len(sample.line)
    ends = scan.pieces * betainc((m - 1) / 2, 0.5, left)
    return float(min(ends + scan.length / np.pi * left ** (m / 2 - 1), 1))


def _exceeded(batches: Iterable[Array]) -> Array:
    """From the statistic of the data, followed by those of the draws."""
    statistics = np.concatenate(list(batches))
    return np.asarray(~(statistics[1:] < statistics[0] * (1 - 1e-9)))  # a tie counts against
