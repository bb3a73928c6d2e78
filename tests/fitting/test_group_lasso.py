"""The fitter against independent implementations and limiting cases."""

import numpy as np
import pytest
import torch
from scipy.optimize import minimize
from threadpoolctl import threadpool_info

from asymptotics.errors import InputError
from asymptotics.fitting.group_lasso import (
    adaptive_weights,
    fit_adaptive_group_lasso,
    fit_group_lasso,
    group_lasso_path,
)
from asymptotics.fitting.proximal import fit_proximal_gradient
from asymptotics.networks.tanh import TanhNetwork

TRUTH = TanhNetwork.from_nodes([(2, -1, 0.5, 1.5), (-1, 1.5, -0.5, -1.2), (0.8, 1.6, 1, 1)], 0.3)


def sample(n=400, seed=0, truth=TRUTH, noise=0.5):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, truth.inputs))
    return X, truth(X) + noise * rng.normal(size=n)


def flatten(network):
    return np.append(network.nodes, network.b2)


def by_autograd(flat, X, y, prices, smoothing=0.0):
    """The objective and its gradient; torch takes 0 as the subgradient of the norm at 0."""
    flat = torch.tensor(flat, requires_grad=True)
    w = flat[:-1].reshape(-1, X.shape[1] + 2)
    f = torch.tanh(torch.tensor(X) @ w[:, :-2].T + w[:, -2]) @ w[:, -1] + flat[-1]
    sizes = (w.square().sum(1) + smoothing**2).sqrt() if smoothing else w.norm(dim=1)
    value = (f - torch.tensor(y)).square().mean() + (torch.tensor(np.float64(prices)) * sizes).sum()
    value.backward()
    return value.item(), flat.grad.numpy()


def assert_honest(fit, X, y, prices, box=np.inf):
    """The objective and the residual that a fit reports are those of its network."""
    flat = flatten(fit.network)
    value, gradient = by_autograd(flat, X, y, prices)
    gradient[(np.abs(flat) == box) & (flat * gradient < 0)] = 0
    assert np.abs(flat).max() <= box
    assert fit.objective == pytest.approx(value, rel=1e-10)
    assert fit.residual == pytest.approx(np.linalg.norm(gradient), rel=1e-4, abs=1e-10)
    assert fit.converged == (fit.residual <= 1e-6) == (fit.status == "converged")


def test_recovers_the_nodes_and_leaves_the_rest_exactly_zero():
    X, y = sample(4000)
    fit = fit_group_lasso(X, y, 6, 0.003)
    assert fit.converged
    assert_honest(fit, X, y, 0.003)
    assert (fit.network.hidden, fit.network.live) == (6, 3)
    np.testing.assert_allclose(np.sort(fit.network.norms)[3:], np.sort(TRUTH.norms), atol=0.3)
    assert "3 of 6" in str(fit)


@pytest.mark.parametrize("box", [None, 1.0])
def test_matches_the_best_of_scipy_on_a_smoothed_penalty(box):
    X, y = sample(200)
    rng = np.random.default_rng(1)
    options = {"ftol": 1e-14, "gtol": 1e-8, "maxiter": 500}
    bounds = box and [(-box, box)] * 13
    runs = [
        minimize(
            by_autograd, start, (X, y, 0.02, 1e-6), "L-BFGS-B", True, bounds=bounds, options=options
        )
        for start in rng.uniform(-1, 1, size=(8, 13))
    ]
    fit = fit_group_lasso(X, y, 3, 0.02, box=box)
    assert fit.objective == pytest.approx(min(run.fun for run in runs), abs=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_search_is_as_low_as_a_start_at_the_truth(seed):
    rng = np.random.default_rng(100 + seed)
    truth = TanhNetwork.from_nodes(rng.normal(size=(6, 6)), rng.normal())
    X, y = sample(1500, seed, truth, noise=1)
    penalties = [0.003, 0.02, 0.08]
    fits = group_lasso_path(X, y, 12, penalties, seed=seed)
    oracles = group_lasso_path(X, y, 12, penalties, start=truth, search=False)
    for fit, oracle in zip(fits, oracles, strict=True):
        assert fit.converged and oracle.converged
        assert fit.objective <= oracle.objective + 1e-6


@pytest.mark.parametrize("live", [0, 1])
def test_search_revives_nodes_where_descent_cannot(live):
    X, y = sample(2000)
    best = fit_group_lasso(X, y, 6, 0.005, start=TRUTH, search=False)
    start = TanhNetwork.from_nodes(TRUTH.nodes * (np.arange(3) < live)[:, None])
    stuck = fit_group_lasso(X, y, 6, 0.005, start=start, search=False)
    assert stuck.converged and stuck.objective > best.objective + 1e-3
    found = fit_group_lasso(X, y, 6, 0.005, start=start)
    assert found.objective == pytest.approx(best.objective, abs=1e-8)


def test_search_removes_a_node_where_descent_cannot():
    X, y = sample(2000)
    stuck, found = (fit_group_lasso(X, y, 3, 0.15, start=TRUTH, search=on) for on in (False, True))
    assert stuck.converged and stuck.objective > found.objective + 1e-3
    assert found.converged and found.network.live < stuck.network.live


def test_a_node_that_must_shrink_far_is_not_killed_on_the_way():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(200, 1))
        y = np.tanh(2 * x[:, 0]) + 0.3 * rng.normal(size=200)
        assert fit_group_lasso(x + 1e4, y, 3, 1e-3).objective < 0.6 * y.var()


def test_search_merges_twin_nodes():
    X, y = sample(2000)
    best = fit_group_lasso(X, y, 6, 0.005, start=TRUTH, search=False)
    halves = TanhNetwork.from_nodes(np.repeat(TRUTH.nodes * [1, 1, 1, 0.5], 2, axis=0))
    found = fit_group_lasso(X, y, 6, 0.005, start=halves)
    assert found.network.live == 3 and found.objective == pytest.approx(best.objective, abs=1e-8)


@pytest.mark.parametrize(("box", "offset"), [(1.2, 0), (0.3, 0), (1.0, 10)])
def test_an_active_box(box, offset):
    X, y = sample()
    fit = fit_group_lasso(X, y + offset, 6, 0.01, box=box)
    assert fit.converged and np.abs(flatten(fit.network)).max() == box
    assert_honest(fit, X, y + offset, 0.01, box)


@pytest.mark.parametrize(
    "options",
    [{"penalty": 100}, {"hidden": 0}, {"weights": [np.inf] * 4}, {"weights": [1e30] * 4}],
)
def test_without_nodes_the_fit_is_the_mean(options):
    X, y = sample()
    fit = fit_group_lasso(X, y, **{"hidden": 4, "penalty": 0.01} | options)
    assert fit.converged and fit.network.live == 0
    assert (fit.network.b2, fit.objective) == pytest.approx((y.mean(), y.var()))


def test_without_penalty_or_noise_the_fit_is_the_truth():
    X, y = sample(noise=0)
    fit = fit_group_lasso(X, y, 3, 0, tolerance=1e-11)
    assert fit.converged
    np.testing.assert_allclose(np.sort(fit.network.norms), np.sort(TRUTH.norms), atol=1e-7)


def test_path_keeps_the_order_given_and_agrees_with_single_fits():
    X, y = sample(1000)
    penalties = [0.05, 0.01, 0.3, 0.05]
    for penalty, fit in zip(penalties, group_lasso_path(X, y, 6, penalties), strict=True):
        assert_honest(fit, X, y, penalty)
        assert fit.objective == pytest.approx(fit_group_lasso(X, y, 6, penalty).objective)


def test_adaptive_step_uses_the_weights_and_keeps_dead_nodes_dead():
    X, y = sample()
    extra = [(0, 0, 0, 0), (0.1, 0.1, 0, 0.1)]
    initial = TanhNetwork.from_nodes(np.vstack([extra, TRUTH.nodes]))
    weights = adaptive_weights(initial, 1.5)
    np.testing.assert_allclose(weights, [np.inf, *initial.norms[1:] ** -1.5])
    fit = fit_adaptive_group_lasso(X, y, initial, 0.02, gamma=1.5)
    assert fit.converged and list(fit.network.norms > 0) == [False, False, True, True, True]
    assert_honest(fit, X, y, 0.02 * np.append(0, weights[1:]))
    assert not fit_adaptive_group_lasso(X, y, initial, 0).network.nodes[0].any()


def test_search_puts_the_largest_node_in_the_cheapest_slot():
    X, y = sample()
    fit = fit_group_lasso(X, y, 3, 0.005, weights=[3, 1, 2], start=TRUTH)
    assert list(np.argsort(-fit.network.norms)) == [1, 2, 0]


def test_an_exhausted_budget_is_reported():
    X, y = sample()
    fit = fit_group_lasso(X, y, 6, 0.01, start=TRUTH, search=False, max_steps=1)
    assert not fit.converged and "max_steps" in fit.status
    assert_honest(fit, X, y, 0.01)


AWKWARD = {
    "one row": lambda X, y: (X[:1], y[:1]),
    "fewer rows than parameters": lambda X, y: (X[:5], y[:5]),
    "constant y": lambda X, y: (X, 0 * y + 3),
    "constant X": lambda X, y: (0 * X + 0.1, y),
    "repeated and zero columns": lambda X, y: (np.column_stack([X, X, 0 * y]), y),
    "binary X": lambda X, y: (1.0 * (X > 0), y),
    "X off centre": lambda X, y: (X + 100, y),
    "mixed units": lambda X, y: (X * [1000, 0.1], y),
    "large y": lambda X, y: (X, 30 * y + 1000),
    "small y": lambda X, y: (X, 1e-6 * y),
    "heavy tails": lambda X, y: (X**5, y),
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.filterwarnings("error")
def test_awkward_data(name):
    X, y = AWKWARD[name](*sample(200))
    fit = fit_group_lasso(X, y, 4, 0.02)
    assert fit.converged and fit.objective <= y.var() + 1e-12
    assert_honest(fit, X, y, 0.02)


def test_is_repeatable_and_leaves_global_state_and_its_arguments_alone():
    def state():
        return (
            torch.get_rng_state().tolist(),
            torch.get_default_dtype(),
            torch.get_num_threads(),
            torch.is_grad_enabled(),
            torch.is_inference_mode_enabled(),
            np.random.get_state()[1].tolist(),  # noqa: NPY002
            np.geterr(),
            [pool["num_threads"] for pool in threadpool_info()],
        )

    X, y = sample()
    X.flags.writeable = y.flags.writeable = False
    before = state()
    first, second = (fit_group_lasso(X, y, 6, 0.002, seed=3) for _ in range(2))
    fit_proximal_gradient(X, y, 6, 0.002, steps=3)
    assert state() == before
    np.testing.assert_array_equal(flatten(first.network), flatten(second.network))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"X": np.zeros(10)}, "X must have shape"),
        ({"X": np.zeros((0, 2))}, "X must have shape"),
        ({"X": [["a", "b"]] * 10}, "X must hold real numbers"),
        ({"X": np.full((10, 2), 1j)}, "X must hold real numbers"),
        ({"X": np.full((10, 2), np.nan)}, "missing or infinite values in X"),
        ({"y": np.full(10, 1e200)}, "rescale"),
        ({"y": np.zeros(9)}, "y must have shape"),
        ({"hidden": 2.5}, "hidden"),
        ({"hidden": 10**9}, "limit"),
        ({"penalty": -1}, "penalty"),
        ({"penalty": np.nan}, "penalty"),
        ({"penalty": [0.1, 0.2]}, "penalty"),
        ({"box": 0}, "box"),
        ({"weights": [1, 1]}, "weights"),
        ({"weights": [1, -1, 1]}, "weights"),
        ({"start": TRUTH.padded(4)}, "4 nodes"),
        ({"start": TanhNetwork.from_nodes([(1, 1, 1)])}, "1 inputs"),
        ({"start": TRUTH.nodes}, "TanhNetwork"),
        ({"device": "abacus"}, "device"),
        ({"tolerance": 0}, "tolerance"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    X, y = sample(10)
    with pytest.raises(InputError, match=cause):
        fit_group_lasso(**{"X": X, "y": y, "hidden": 3, "penalty": 0.1} | change)


def test_proximal_steps_match_autograd():
    X, y = sample()
    start = TanhNetwork.from_nodes(np.vstack([TRUTH.nodes, [0.01, 0, 0, 0.01]]), 1.0)
    flat = flatten(start)
    for _ in range(30):
        flat = flat - 0.01 * by_autograd(flat, X, y, 0.0)[1]
        for node in flat[:-1].reshape(4, 4):
            node *= max(0, 1 - 0.01 * 0.2 / (np.linalg.norm(node) + 1e-300))
    fit = fit_proximal_gradient(X, y, 4, 0.2, start=start, steps=30)
    np.testing.assert_allclose(flatten(fit.network), flat, atol=1e-6)
    assert fit.network.live == 3 and not fit.converged
    assert_honest(fit, X, y, 0.2)


def test_proximal_gradient_reaches_the_same_minimum_given_time():
    X, y = sample(200)
    slow = fit_proximal_gradient(X, y, 3, 0.05, start=TRUTH, steps=3000, rate=0.2)
    fast = fit_group_lasso(X, y, 3, 0.05, start=TRUTH, search=False)
    assert slow.objective == pytest.approx(fast.objective, abs=1e-8)


def test_proximal_gradient_reports_divergence():
    fit = fit_proximal_gradient(*sample(), 3, 0.05, rate=50)
    assert not fit.converged and "diverge" in fit.status
