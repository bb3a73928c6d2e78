"""Ho & Dinh's group Lasso and adaptive group Lasso for one-hidden-layer tanh networks."""

from itertools import chain, repeat
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from asymptotics.arrays import Array, real
from asymptotics.errors import InputError, whole
from asymptotics.fitting import checks
from asymptotics.fitting.fit import Fit
from asymptotics.fitting.newton import Descent
from asymptotics.fitting.objective import Point, Problem, capacity
from asymptotics.fitting.search import Search
from asymptotics.fitting.steps import Goal
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.threads import one_thread
from asymptotics.torch_defaults import torch_defaults


def fit_group_lasso(X: ArrayLike, y: ArrayLike, hidden: int, penalty: float, **options: Any) -> Fit:
    """Minimise mean (f(X) − y)² + penalty·Σ weightᵢ‖(uᵢ, bᵢ, vᵢ)‖ over ‖α‖∞ ≤ box.

    Parameters
    ----------
    X, y
        Of shapes (n, d) and (n,), used as given.
    hidden, penalty
        The number of tanh nodes, and ζ. The output bias b₂ is not penalised.
    **options
        seed, box, weights, start, search, restarts, device, tolerance and max_steps, as in
        `group_lasso_path`.

    Examples
    --------
    >>> X = np.linspace(-2, 2, 50)[:, None]
    >>> asy.fit_group_lasso(X, np.tanh(X[:, 0]), hidden=3, penalty=0.01).network.live
    1
    """
    penalty = checks.number("penalty", penalty, zero=True)
    return group_lasso_path(X, y, hidden, [penalty], **options)[0]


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
    """Minimise mean (f(X) − y)² + ζ·Σ weightᵢ‖wᵢ‖ at each penalty ζ, in one shared search.

    Parameters
    ----------
    X, y, hidden, penalties
        As in `fit_group_lasso`. There is a `Fit` for each penalty, in the order given.
    box, weights
        A bound on ‖α‖∞, and one weight a node. An infinite weight pins its node at zero.
    start, search
        With `search=False` this is local descent from `start`, in which dead nodes stay dead.
        The search also tries a random network if `start` leaves room for more nodes.
    restarts, seed
        Repeat the work from that many more random networks, and keep the lowest fits.
    tolerance, max_steps
        The last descent stops at this optimality residual, or after this many steps.
    device
        Where torch computes.

    Examples
    --------
    >>> X = np.linspace(-2, 2, 50)[:, None]
    >>> [fit.network.live for fit in asy.group_lasso_path(X, np.tanh(X[:, 0]), 3, [0.01, 9])]
    [1, 0]
    """
    problem = Problem.checked(X, y, box, device)
    weights = checks.node_weights(weights, hidden, problem.inputs)
    penalties = real(penalties, "penalties")
    if penalties.ndim != 1 or not penalties.size:
        raise InputError("penalties must be a list of one or more numbers")
    levels, order = np.unique(penalties, return_inverse=True)
    lambdas = [node_lambdas(level, weights) for level in levels.tolist()]
    goal = Goal(whole("max_steps", max_steps, 0), checks.number("tolerance", tolerance))
    rng = np.random.default_rng(whole("seed", seed, 0))
    first = None if start is None else checks.start_nodes(start, len(weights), problem.inputs)
    starts = chain([first], repeat(None, whole("restarts", restarts, 0)))
    if search and start is not None and start.live < capacity(lambdas[0]):
        # Moves add one node at a time, and seldom find it among many inputs.
        starts = chain([None], starts)
    with one_thread(), torch_defaults(), torch.inference_mode():
        paths = [_path(Search(problem, rng), nodes, lambdas, goal, search) for nodes in starts]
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
    """Minimise mean (f(X) − y)² + penalty·Σ ‖wᵢ‖/‖ŵᵢ‖^γ, the adaptive group Lasso.

    Parameters
    ----------
    initial, gamma
        The network ŵ of a first fit, which is also the default `start`, and the power γ.
    X, y, penalty, **options
        As in `fit_group_lasso`.

    Examples
    --------
    >>> X = np.linspace(-2, 2, 50)[:, None]
    >>> first = asy.TanhNetwork.from_nodes([(1, 0, 1), (0.1, 0, 0.1)])
    >>> asy.fit_adaptive_group_lasso(X, np.tanh(X[:, 0]), first, 0.01).network.live
    1
    """
    weights = adaptive_weights(initial, gamma)
    start = initial if start is None else start
    return fit_group_lasso(X, y, initial.hidden, penalty, weights=weights, start=start, **options)


def adaptive_weights(initial: TanhNetwork, gamma: float = 2.0) -> Array:
    """‖wᵢ‖^−γ for each node of `initial`: infinite where it is dead."""
    with np.errstate(divide="ignore", over="ignore"):
        return checks.network("initial", initial).norms ** -checks.number("gamma", gamma)


def node_lambdas(penalty: float, weights: Array) -> Array:
    """λᵢ = penalty·weightᵢ, where an infinite weight stays infinite at penalty 0."""
    lambdas, free = np.full(len(weights), np.inf), np.isfinite(weights)
    lambdas[free] = checks.number("penalty", penalty, zero=True) * weights[free]
    return lambdas


def _path(
    searcher: Search, start: Array | None, lambdas: list[Array], goal: Goal, search: bool
) -> list[Fit]:
    problem = searcher.problem
    if start is None:
        point = Point.assigned(problem.rough, searcher.cold_start(lambdas[0]), lambdas[0])
        nodes, slots = point.nodes, point.slots
    else:
        slots = np.flatnonzero(np.isfinite(lambdas[0]))
        nodes = start[slots].clip(-problem.box, problem.box)
    if search:
        return [_fit(descent, goal) for descent in searcher.path(nodes, lambdas, goal)]
    points = (Point(problem.rough, nodes, slots, row) for row in lambdas)
    return [_fit(Descent(problem, point).polish(goal), goal) for point in points]


def _fit(descent: Descent, goal: Goal) -> Fit:
    if descent.steps < goal.steps:
        trouble = "and rounding hides any further gain; standardise X and y, or raise tolerance"
    else:
        trouble = f"after {goal.steps} steps; raise max_steps or the penalty, or standardise X"
    return Fit.at(descent.point, goal.residual, trouble)
