"""One data set or split: both estimators tuned by AIC and by BIC, fitted in one of two ways.

Both trials draw the data first, so on the same generator they see the same rows.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from asymptotics.arrays import Array
from asymptotics.fitting.fit import Fit
from asymptotics.fitting.group_lasso import adaptive_weights, fit_group_lasso, group_lasso_path
from asymptotics.fitting.proximal import proximal_path
from asymptotics.fitting.tuning_paths import information
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.reproductions.designs import Design, Split

CRITERIA = ("aic", "bic")
GAMMA = 2.0
UNPENALISED_STEPS = 300


def converged_trial(design: Design, n: int, rng: np.random.Generator) -> dict[str, float]:
    data = design.draw(rng)
    X, y, hidden, seed = data.X, data.y, design.hidden, int(rng.integers(2**31))

    def path(initial: TanhNetwork | None = None) -> list[Fit]:
        weights = _weights(initial)
        return group_lasso_path(
            X, y, hidden, design.penalties, seed=seed, start=initial, weights=weights
        )

    numbers = _both_steps(design, data, path)
    if design.unpenalised:
        start = TanhNetwork.normal(hidden, X.shape[1], rng)
        fit = fit_group_lasso(
            X, y, hidden, 0, start=start, search=False, max_steps=UNPENALISED_STEPS
        )
        numbers |= _measures("erm", fit, 0, data)
    return numbers


def recipe_trial(design: Design, steps: int, n: int, rng: np.random.Generator) -> dict[str, float]:
    data = design.draw(rng)
    first, second = (TanhNetwork.normal(design.hidden, data.X.shape[1], rng) for _ in range(2))

    def path(initial: TanhNetwork | None = None, at: Sequence[float] = ()) -> list[Fit]:
        start, at = first if initial is None else second, at or design.penalties
        fits, diverged = proximal_path(data.X, data.y, start, at, _weights(initial), steps)
        if diverged:
            raise FloatingPointError("the proximal gradient steps diverge")
        return fits

    numbers = _both_steps(design, data, path)
    if design.unpenalised:
        numbers |= _measures("erm", path(at=[0])[0], 0, data)
    return numbers


def _both_steps(design: Design, data: Split, path: Callable[..., list[Fit]]) -> dict[str, float]:
    """`path()` gives the group Lasso fits, and `path(initial)` the adaptive ones."""
    first = path()
    second = cache(lambda index: path(first[index].network))
    numbers = {"objective": float(np.mean([fit.objective for fit in first]))}
    for criterion in CRITERIA:
        i = _best(first, len(data.y), criterion)
        j = _best(second(i), len(data.y), criterion)
        numbers |= _measures(f"group_lasso/{criterion}", first[i], design.penalties[i], data)
        numbers |= _measures(f"adaptive/{criterion}", second(i)[j], design.penalties[j], data)
    return numbers


def _best(fits: list[Fit], n: int, criterion: str) -> int:
    return int(np.argmin([information(fit, n, criterion) for fit in fits]))


def _measures(method: str, fit: Fit, penalty: float, data: Split) -> dict[str, float]:
    measures: dict[str, float] = {
        "nodes": fit.network.live,
        "train_error": fit.mean_squared_error,
        "test_error": float(np.mean((fit.network(data.X_test) - data.y_test) ** 2)),
        "penalty": penalty,
        "residual": fit.residual,
        "converged": fit.converged,
    }
    return {f"{method}/{name}": float(value) for name, value in measures.items()}


def _weights(initial: TanhNetwork | None) -> Array | None:
    return None if initial is None else adaptive_weights(initial, GAMMA)
