"""What the residuals say about the noise: a probability for each way in which it may be dependent.

A true kink, jump or curve leaves a wrong shape's residuals correlated. So shape and correlation are
weighed together, the shapes by their BIC, and the straight line has no say.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import fdtrc, fdtri, logsumexp, softmax

from asymptotics.arrays import Array, Index
from asymptotics.fitting.relu.spans import freedom
from asymptotics.inference.kinks.bends import tangents
from asymptotics.inference.kinks.correlations import Correlation
from asymptotics.inference.kinks.families import across_x, along_x
from asymptotics.inference.kinks.likelihood import Cell, Likelihood
from asymptotics.inference.kinks.lines import BrokenLine, best_line
from asymptotics.inference.kinks.sample import Sample
from asymptotics.inference.kinks.shapes import Shape, broken
from asymptotics.inference.kinks.variances import noise_scales

DOUBT = 0.25  # probability of positive dependence below which the noise counts as independent
REFUTED = 0.01  # probability of independence below which even negative dependence is allowed for
EVIDENT = 0.98  # probability of dependence, which independent noise reaches about once in 100
FEW_VALUES = 8  # of a repeated x: their means leave too little to show that noise is not shared
PRESUMED = 3  # the odds of shared noise among so few
UNSEEN = 1.5  # a random walk's p-value counts 1 + this many times; calibrated with the odds
WIGGLY = 0.01  # prior weight of a cubic or a spline, since a drift in the noise looks like one
NOISELESS = 1e-13  # share of the smaller model's RSS that rounding may leave to a perfect shape
MOST_MODELS, FEWEST_MODELS, MODEL_ROWS = 200, 3, 10**5  # kept; each costs time for every row


@dataclass(frozen=True, eq=False)
class Model:
    """Noise of covariance `variance`·σ̂²·`correlation`, or independent if that is None."""

    probability: float
    correlation: Correlation | None = None
    variance: float = 1.0
    allowance: float = 1.0  # by which its p-value is multiplied


@dataclass(frozen=True, eq=False, repr=False)
class Dependence:
    """The models that the test averages over, and the likeliest kind of dependence in words.

    `probability` is that of any dependence. Where the data cannot tell, it is `presumed`.
    """

    scales: Array  # each row's relative standard deviation
    residuals: Array  # of the broken line
    clusters: Index | None
    models: tuple[Model, ...] = (Model(1.0),)
    description: str | None = None
    probability: float = 0.0
    presumed: bool = False
    gains: dict[str, float] = field(default_factory=dict)  # in each shape's deviance

    @property
    def allowed_for(self) -> bool:
        return any(model.correlation for model in self.models)

    @property
    def evident(self) -> bool:
        return self.probability >= EVIDENT

    def ignored(self) -> Self:
        return replace(self, models=(Model(1.0),), presumed=False, gains={})

    def design_effect(self, along: Array, basis: Array, level: float) -> float:
        """By how much dependence raises this quantile of (along·noise)², if at all.

        `along` is a unit vector, or zero, and orthogonal to the rest of the fit, `basis`.
        """
        if not along.any():
            return 1.0
        df = max(len(along) - len(basis) - 1, 1)
        return max(1.0, self._modelled(along, df, level), self._clustered(along, basis, df, level))

    def _modelled(self, along: Array, df: int, level: float) -> float:
        if not self.allowed_for:
            return 1.0
        effects = np.array(
            [
                m.variance * m.correlation.variance(along) if m.correlation else 1
                for m in self.models
            ]
        ).clip(1e-6)
        weights, critical = [m.probability for m in self.models], fdtri(1, df, level)

        def excess(effect: float) -> float:
            return float(fdtrc(1, df, critical * effect / effects) @ weights - (1 - level))

        return float(brentq(excess, effects.min() / 2, 2 * effects.max()))

    def _clustered(self, along: Array, basis: Array, df: int, level: float) -> float:
        """The jackknife variance by cluster over that by row, with the clusters it rests on."""
        if self.clusters is None:
            return 1.0
        clusters, fitted = self.clusters, np.vstack([basis, along])
        shares = np.bincount(clusters, along**2)
        overlaps = sum(np.bincount(clusters, along * row) ** 2 for row in fitted)
        free = 1 - overlaps / np.maximum(shares, 1e-300)
        by_row = np.sum((along * self.residuals / freedom(fitted)) ** 2)
        totals = np.bincount(clusters, along * self.residuals)
        by_cluster = np.sum((totals / np.where(free > 1e-9, free, np.inf)) ** 2)
        effective = np.clip(1 / (shares @ shares) - 1, 1, df)
        return float(by_cluster / by_row * fdtri(1, effective, level) / fdtri(1, df, level))


def weigh_dependence(fit: BrokenLine, shapes: Sequence[Shape]) -> Dependence:
    """From the broken line `fit`, the first of `shapes`, and its rivals. The last has no say."""
    sample, e = fit.sample, shapes[0].residuals
    if fit.is_perfect or min(one.rss for one in shapes) <= NOISELESS * shapes[-1].rss:
        return Dependence(np.ones(len(e)), e, sample.clusters)
    scales = noise_scales(sample.x, e)
    found = Dependence(scales, e, sample.clusters)
    if np.ptp(scales):  # shapes fitted without them would leave a drift in the quiet rows
        sample = replace(sample, weights=(sample.roots / scales) ** 2)
        fit = best_line(sample, sample.kinks)
        others = [Shape(sample, one.name, one.columns, one.searched) for one in shapes[1:]]
        shapes = [broken(sample, fit.knots), *others]
    presumed = sample.clusters is None and len(sample.distinct) <= min(FEW_VALUES, len(e) / 2)
    if presumed:  # a curve would pass through the few means, so only the kink's lack of fit counts
        free = Shape(sample, "tangents", lambda x: np.transpose(tangents(x, fit.knots)))
        shapes, priors = [free, *shapes], [1.0] + [0.0] * len(shapes)
    else:
        priors = [1 if s.searched or len(s.basis) < 2 else WIGGLY for s in shapes[:-1]] + [0]
    with np.errstate(divide="ignore"):
        weights = np.log(priors) - [one.bic / 2 for one in shapes]
    likelihood = Likelihood(sample.line, shapes, weights)
    cells = _cells(sample, likelihood, presumed)
    shares = softmax(np.append(likelihood.log_mass(cells), logsumexp(weights)))
    shares, independent = shares[:-1], float(shares[-1])
    positive = shares @ [cell.family.at(cell.centre).rho >= 0 for cell in cells]
    if positive < DOUBT and independent > REFUTED and not presumed:
        return replace(found, probability=1 - independent)
    gains = 2 * np.logaddexp(0, logsumexp([cell.log_odds for cell in cells], axis=0))
    kinds: Counter[str] = Counter()
    for cell, share in zip(cells, shares, strict=True):
        kinds[cell.family.name] += share
    return replace(
        found,
        models=(Model(independent), *_models(cells, shares, sample, presumed)),
        description=kinds.most_common(1)[0][0],
        probability=0.0 if presumed else 1 - independent,  # the lack of fit may be a curve's
        presumed=presumed,
        gains={one.name: float(gain) for one, gain in zip(shapes, gains, strict=True)},
    )


def _cells(sample: Sample, likelihood: Likelihood, presumed: bool) -> list[Cell]:
    """Each kind alone and, if one across x beats independence, each along x on top of that."""
    if presumed:
        return likelihood.cells([replace(next(along_x(sample)), odds=PRESUMED)])
    along = likelihood.cells(along_x(sample))
    across = likelihood.cells(across_x(sample, likelihood.shapes[0].residuals))
    masses = likelihood.log_mass(across) if across else np.array([-np.inf])
    if logsumexp(masses) < logsumexp(likelihood.weights):
        return along + across
    top = across[masses.argmax()]
    odds = top.family.odds * np.prod(top.widths) / softmax(masses).max()  # it stands for them all
    both = (
        replace(family, name=f"{family.name}, and {top.family.name}", odds=family.odds * odds)
        for family in along_x(sample, top.family.at(top.centre))
    )
    return along + across + likelihood.cells(both)


def _models(
    cells: Sequence[Cell], shares: Array, sample: Sample, presumed: bool
) -> tuple[Model, ...]:
    """A systematic sample of the cells, by their probabilities."""
    count = int(np.clip(MODEL_ROWS // len(sample.x), FEWEST_MODELS, MOST_MODELS))
    points = (np.arange(count) + 0.5) / count * shares.sum()
    chosen, times = np.unique(np.searchsorted(shares.cumsum(), points), return_counts=True)
    models = []
    for index, share in zip(chosen, times / count * shares.sum(), strict=True):
        correlation = cells[index].family.at(cells[index].centre)
        # Dependence that goes unseen uses up part of the 5%, so what is seen is tested more
        # strictly, a random walk most of all. Named clusters cannot go unseen, and what is
        # presumed is never dismissed.
        unseen = (1 if presumed else UNSEEN) * (sample.clusters is None)
        strictness = unseen * max(correlation.persistence, 0) ** 2
        models.append(Model(float(share), correlation, cells[index].variance, 1 + strictness))
    return tuple(models)
