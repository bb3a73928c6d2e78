"""Choose the number of hidden nodes, and measure how far to trust the choice."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from asymptotics.arrays import Array
from asymptotics.errors import InputError, whole
from asymptotics.fitting import checks
from asymptotics.fitting.estimators import AdaptiveGroupLassoRegressor
from asymptotics.fitting.tuning_paths import Criterion
from asymptotics.inference.selection.resampling import fitted, resample
from asymptotics.inference.selection.selection import Selection
from asymptotics.studies import seeds, workers
from asymptotics.studies.sweeps import Progress
from asymptotics.tables import identifiers
from asymptotics.threads import one_thread

LEAST_ROWS = 10
MOST_PARAMETERS = 1500  # beyond this the six or more paths take many minutes
MOST_REPEATS = 200
PILOT = 5000  # rows that are always used
WORK = 6e7  # rows·(nodes + 2)²·(d + 20): about 15 seconds for one selection


def select_hidden_nodes(
    X: ArrayLike,
    y: ArrayLike,
    hidden: int = 20,
    *,
    criterion: Criterion = "bic",
    repeats: int | None = None,
    max_rows: int | None = None,
    seed: int = 0,
    jobs: workers.Jobs = 1,
    names: Sequence[str] | None = None,
    notes: Sequence[str] = (),
    progress: Progress | None = None,
) -> Selection:
    """The number k of tanh nodes, out of `hidden`, that the data support.

    k is that of `AdaptiveGroupLassoRegressor(refit=True)`. By default it minimises the BIC,
    n·log(mean squared error) + (k(d + 2) + 1)·log n.

    Parameters
    ----------
    X, y, criterion
        Data of shapes (n, d) and (n,), and "bic", "aic" or "cv".
    repeats
        Rounds of five-fold cross-validation of the whole choice: two up to 1,000 rows, else one.
    max_rows
        Use at most this many random rows: by default, as many as take about a minute.
    seed, jobs, progress
        As in `sweep`.
    names, notes
        The inputs' names, and remarks on the data, for the report.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 100))
    >>> asy.select_hidden_nodes(x, np.tanh(2 * x) + noise / 10, hidden=3, repeats=0)
    <Selection: These data support 1 hidden node out of 3, by BIC.>
    """
    given = getattr(X, "columns", None) if names is None else names
    hidden, seed = whole("hidden", hidden, 1), whole("seed", seed, 0)
    inputs, target = _checked(X, y, hidden)
    index = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(target))
    labels = [f"x{j + 1}" for j in range(inputs.shape[1])] if given is None else [*map(str, given)]
    if len(labels) != inputs.shape[1]:
        raise InputError(f"names must have one name for each of the {inputs.shape[1]} inputs")
    repeats = None if repeats is None else whole("repeats", repeats, 0, MOST_REPEATS)
    workers.worker_count(jobs)
    suspects = [
        label
        for label, column in zip(labels, inputs.T, strict=True)
        if identifiers.named_as_label(label)
        or (len(labels) > 1 and identifiers.numbers_the_rows(column))
    ]
    estimator = AdaptiveGroupLassoRegressor(
        hidden, criterion=criterion, refit=True, random_state=seed
    )
    order = seeds.generator(seeds.derive(seed, "rows")).permutation(len(target))
    with one_thread():
        if max_rows is None:
            max_rows = _rows_in_budget(estimator, inputs, target, order[:PILOT])
        used = np.sort(order[: whole("max_rows", max_rows, LEAST_ROWS)])
        inputs, target = inputs[used], target[used]
        model = fitted(estimator, inputs, target)
    repeats = (2 if len(used) <= 1000 else 1) if repeats is None else repeats
    again = resample(estimator, inputs, target, repeats, seed, jobs, progress) if repeats else None
    subset = tuple(index[used].tolist()) if len(used) < len(order) else None
    texts = tuple(labels), tuple(suspects), tuple(notes)
    return Selection(model, again, len(used), len(order), *texts, seed, subset)


def _checked(X: ArrayLike, y: ArrayLike, hidden: int) -> tuple[Array, Array]:
    X, y = checks.data(X, y)
    if len(y) < LEAST_ROWS:
        raise InputError(f"choosing a network needs at least {LEAST_ROWS} rows, not {len(y)}")
    if not np.ptp(y):
        raise InputError("y is constant: there is nothing to explain")
    if hidden * (X.shape[1] + 2) > MOST_PARAMETERS:
        raise InputError(
            f"{hidden} nodes on {X.shape[1]} inputs exceed the limit of {MOST_PARAMETERS:,} "
            "parameters: lower hidden, or use fewer inputs"
        )
    return X, y


def _rows_in_budget(
    estimator: AdaptiveGroupLassoRegressor, X: Array, y: Array, pilot: np.ndarray
) -> int:
    """The rows that `WORK` pays for, at the width that a pilot fit finds. No clock is read."""

    def rows(nodes: int) -> int:
        folds = 6 if estimator.criterion == "cv" else 1
        work = folds * (max(nodes, 3) + 2) ** 2 * (X.shape[1] + 20)
        return max(PILOT, int(round(WORK / work, -3)))

    if len(y) <= rows(estimator.hidden):
        return len(y)
    return rows(fitted(estimator, X[pilot], y[pilot]).initial_path_.network.live)
