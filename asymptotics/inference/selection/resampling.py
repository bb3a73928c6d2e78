"""Repeat the whole selection without each fold of the rows, and score it on that fold."""

import warnings
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression

from asymptotics.arrays import Array
from asymptotics.fitting.estimators import AdaptiveGroupLassoRegressor
from asymptotics.fitting.group_lasso import fit_group_lasso
from asymptotics.fitting.scaling import Scaling
from asymptotics.fitting.tuning import fold_labels
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.studies import seeds, workers
from asymptotics.studies.sweeps import Progress
from asymptotics.verdicts.estimate import Estimate

FOLDS = 5
FULL_STEPS = 200  # without a penalty the error often has no minimum to converge to
MODELS = ("selected", "full", "linear", "constant")


@dataclass(frozen=True, eq=False)
class Resampling:
    """`counts` has one entry a resample; `losses[model]` has each row's held-out squared error."""

    counts: tuple[int, ...]
    unconverged: int
    losses: dict[str, Array]

    def error(self, model: str) -> Estimate:
        estimate = _mean(self.losses[model])
        return Estimate(estimate.value, max(estimate.low, 0), estimate.high)

    def excess(self, model: str) -> Estimate:
        """The held-out error of `model` less that of the selected network, paired by row."""
        return _mean(self.losses[model] - self.losses["selected"])


def fitted(
    estimator: AdaptiveGroupLassoRegressor, X: Array, y: Array
) -> AdaptiveGroupLassoRegressor:
    """A fitted copy. Its convergence goes in the report, in place of a warning."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return clone(estimator).fit(X, y)


def resample(
    estimator: AdaptiveGroupLassoRegressor,
    X: Array,
    y: Array,
    repeats: int,
    seed: int,
    jobs: workers.Jobs,
    progress: Progress | None,
) -> Resampling:
    """`repeats` rounds of five-fold cross-validation."""
    rng = seeds.generator(seeds.derive(seed, "folds"))
    rounds = [fold_labels(len(y), FOLDS, rng) for _ in range(repeats)]
    masks = [labels == fold for labels in rounds for fold in range(FOLDS)]
    results = workers.results(partial(_without, estimator, X, y, seed), masks, jobs)
    counts, unconverged, losses = [], 0, np.zeros((len(MODELS), len(y)))
    for (count, converged, predictions), out in zip(results, masks, strict=True):
        counts.append(count)
        unconverged += not converged
        losses[:, out] += (predictions - y[out]) ** 2 / repeats
        if progress:
            progress(len(counts), len(masks))
    return Resampling(tuple(counts), unconverged, dict(zip(MODELS, losses, strict=True)))


def _without(
    estimator: AdaptiveGroupLassoRegressor, X: Array, y: Array, seed: int, out: np.ndarray
) -> tuple[int, bool, Array]:
    """The count chosen without the rows `out`, its convergence, and each model's predictions."""
    model, scaling = fitted(estimator, X[~out], y[~out]), Scaling.of(X[~out], y[~out])
    inputs, target = scaling.apply(X[~out], y[~out])
    full = scaling.restore(_full_network(inputs, target, estimator.hidden, seed))
    seen = scaling.apply(X[out], y[out])[0]
    slope = LinearRegression().fit(inputs, target).predict(seen)
    linear = scaling.centre[-1] + slope * np.nan_to_num(scaling.spread[-1], posinf=0)
    predictions = [model.predict(X[out]), full(X[out]), linear, np.full(len(seen), y[~out].mean())]
    return model.hidden_nodes_, model.final_.fit.converged, np.array(predictions)


def _full_network(X: Array, y: Array, hidden: int, seed: int) -> TanhNetwork:
    """Least squares on all the nodes, from a random start."""
    d = X.shape[1]
    spread = np.append(np.full(d, d**-0.5), [0.5, 0.1])
    nodes = np.random.default_rng(seed).normal(size=(hidden, d + 2)) * spread
    start = TanhNetwork.from_nodes(nodes)
    return fit_group_lasso(X, y, hidden, 0, start=start, search=False, max_steps=FULL_STEPS).network


def _mean(values: Array) -> Estimate:
    size = float(np.abs(values).max()) or 1.0  # squares of squares could overflow
    return Estimate.normal(values.mean(), size * (values / size).std(ddof=1) / len(values) ** 0.5)
