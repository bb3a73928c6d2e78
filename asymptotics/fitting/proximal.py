"""Ho & Dinh's own recipe: a fixed number of proximal gradient steps at a fixed rate."""

import numpy as np
import torch
from numpy.typing import ArrayLike

from asymptotics.fitting import checks
from asymptotics.fitting.fit import Fit
from asymptotics.fitting.group_lasso import node_prices
from asymptotics.fitting.objective import Point, Problem, norms
from asymptotics.fitting.squared_error import Evaluation
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.threads import one_thread
from asymptotics.torch_defaults import torch_defaults


def fit_proximal_gradient(
    X: ArrayLike,
    y: ArrayLike,
    hidden: int,
    penalty: float,
    *,
    seed: int = 0,
    weights: ArrayLike | None = None,
    start: TanhNetwork | None = None,
    steps: int = 10_000,
    rate: float = 0.01,
    device: str = "cpu",
    tolerance: float = 1e-6,
) -> Fit:
    """Repeat wᵢ ← (1 − rate·penalty·weightᵢ/‖zᵢ‖)₊·zᵢ, where z is a gradient step on the error.

    The objective is that of `fit_group_lasso`, without a box. Every parameter starts at N(0, 1)
    unless `start` is given. `tolerance` only judges the result; all the steps are taken.
    """
    problem = Problem.checked(X, y, None, device)
    prices = node_prices(penalty, checks.node_weights(weights, hidden, problem.inputs))
    rate, tolerance = checks.number("rate", rate), checks.number("tolerance", tolerance)
    rng = np.random.default_rng(checks.whole("seed", seed, 0))
    if start is None:
        start = TanhNetwork.from_nodes(rng.normal(size=(hidden, problem.inputs + 2)), rng.normal())
    nodes, b2 = checks.start_nodes(start, hidden, problem.inputs), float(start.b2)
    slots = np.flatnonzero(np.isfinite(prices))
    nodes = nodes[slots]
    trouble = f"after {steps} proximal gradient steps; fit_group_lasso runs to convergence"
    with one_thread(), torch_defaults(), torch.inference_mode():
        for _ in range(checks.whole("steps", steps, 0)):
            fit = Evaluation(problem.rough, nodes, b2)
            if not fit.value < 1e12 * problem.variance:
                trouble = "because the steps diverge; lower the rate or standardise X and y"
                break
            nodes, b2 = nodes - rate * fit.gradient, b2 - rate * 2 * fit.mean_residual
            sizes, shrinkage = norms(nodes), rate * prices[slots]
            live = sizes > shrinkage  # the error is flat at a zero node, so it stays there
            nodes, slots = nodes[live] * (1 - shrinkage[live] / sizes[live])[:, None], slots[live]
        return Fit.at(Point(problem.exact, nodes, slots, prices, b2), tolerance, trouble)
