"""Ho & Dinh's group Lasso and adaptive group Lasso for one-hidden-layer tanh networks."""

from itertools import chain, repeat
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.fitting import checks
from asymptotics.fitting.fit import Fit
from asymptotics.fitting.newton import Descent
from asymptotics.fitting.objective import Point, Problem, capacity
from asymptotics.fitting.search import Search
from asymptotics.fitting.steps import Goal
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.threads import one_thread
from asymptotics.torch_defaults import torch_defaults


def fit_group_lasso(
    X: ArrayLike,
    y: ArrayLike,
    hidden: int,
    penalty: float,
    *,
    seed: int = 0,
    box: float | None = None,
    weights: ArrayLike | None = None,
    start: TanhNetwork | None = None,
    search: bool = True,
    restarts: int = 0,
    device: str = "cpu",
    tolerance: float = 1e-6,
    max_steps: int = 2000,
) -> Fit:
    """Minimise mean (f(X) − y)² + penalty·Σ weightᵢ‖(uᵢ, bᵢ, vᵢ)‖ over ‖α‖∞ ≤ box.

    X has shape (n, d), y shape (n,) and weights shape (hidden,). The data are used as given and
    b₂ is not penalised. An infinite weight pins its node at zero. With `search=False` this is
    local descent from `start`, in which dead nodes stay dead; the search also tries a random
    network if `start` leaves room for more nodes. `restarts` repeats the work from that many
    more random networks and keeps the lowest. The last descent stops at an optimality residual
    of `tolerance`, or after `max_steps`.
    """
    return group_lasso_path(
        X,
        y,
        hidden,
        [checks.number("penalty", penalty, zero=True)],
        seed=seed,
        box=box,
        weights=weights,
        start=start,
        search=search,
        restarts=restarts,
        device=device,
        tolerance=tolerance,
        max_steps=max_steps,
    )[0]


def group_lasso_path(
    X: ArrayLike,
    y: ArrayLike,
    hidden: int,
    penalties: ArrayLike,
    *,
    seed: int = 0,
    box: float | None = None,
    weights: ArrayLike | None = None,
    start: TanhNetwork | None = None,
    search: bool = True,
    restarts: int = 0,
    device: str = "cpu",
    tolerance: float = 1e-6,
    max_steps: int = 2000,
) -> list[Fit]:
    """One `fit_group_lasso` a penalty, in the order given. The search shares what it finds."""
    problem = Problem.checked(X, y, box, device)
    weights = checks.node_weights(weights, hidden, problem.inputs)
    penalties = checks.numbers("penalties", penalties)
    if penalties.ndim != 1 or not penalties.size:
        raise InputError("penalties must be a list of one or more numbers")
    levels, order = np.unique(penalties, return_inverse=True)
    prices = [node_prices(level, weights) for level in levels.tolist()]
    goal = Goal(checks.whole("max_steps", max_steps, 0), checks.number("tolerance", tolerance))
    rng = np.random.default_rng(checks.whole("seed", seed, 0))
    first = None if start is None else checks.start_nodes(start, hidden, problem.inputs)
    starts = chain([first], repeat(None, checks.whole("restarts", restarts, 0)))
    if search and start is not None and start.live < capacity(prices[0]):
        # Moves add one node at a time, and seldom find it among many inputs.
        starts = chain([None], starts)
    with one_thread(), torch_defaults(), torch.inference_mode():
        paths = [_path(Search(problem, rng), nodes, prices, goal, search) for nodes in starts]
    return [min((path[index] for path in paths), key=lambda fit: fit.objective) for index in order]


def fit_adaptive_group_lasso(
    X: ArrayLike,
    y: ArrayLike,
    initial: TanhNetwork,
    penalty: float,
    *,
    gamma: float = 2.0,
    start: TanhNetwork | None = None,
    **options: Any,
) -> Fit:
    """`fit_group_lasso` with weights ‖wᵢ of initial‖^−γ, by default started at `initial`.

    The options are those of `fit_group_lasso`: box, search, restarts, seed and so on.
    """
    weights = adaptive_weights(initial, gamma)
    start = initial if start is None else start
    return fit_group_lasso(X, y, initial.hidden, penalty, weights=weights, start=start, **options)


def adaptive_weights(initial: TanhNetwork, gamma: float = 2.0) -> Array:
    """‖wᵢ‖^−γ for each node of `initial`: infinite where it is dead."""
    with np.errstate(divide="ignore", over="ignore"):
        return checks.network("initial", initial).norms ** -checks.number("gamma", gamma)


def node_prices(penalty: float, weights: Array) -> Array:
    """penalty·weightᵢ, where an infinite weight stays infinite at penalty 0."""
    prices, free = np.full(len(weights), np.inf), np.isfinite(weights)
    prices[free] = checks.number("penalty", penalty, zero=True) * weights[free]
    return prices


def _path(
    searcher: Search, start: Array | None, prices: list[Array], goal: Goal, search: bool
) -> list[Fit]:
    problem = searcher.problem
    if start is None:
        point = Point.cheapest(problem.rough, searcher.cold_start(prices[0]), prices[0])
        nodes, slots = point.nodes, point.slots
    else:
        slots = np.flatnonzero(np.isfinite(prices[0]))
        nodes = start[slots].clip(-problem.box, problem.box)
    if search:
        return [_fit(descent, goal) for descent in searcher.path(nodes, prices, goal)]
    points = (Point(problem.rough, nodes, slots, price) for price in prices)
    return [_fit(Descent(problem, point).polish(goal), goal) for point in points]


def _fit(descent: Descent, goal: Goal) -> Fit:
    if descent.steps < goal.steps:
        trouble = "and rounding hides any further gain; standardise X and y, or raise tolerance"
    else:
        trouble = f"after {goal.steps} steps; raise max_steps or the penalty, or standardise X"
    return Fit.at(descent.point, goal.residual, trouble)
