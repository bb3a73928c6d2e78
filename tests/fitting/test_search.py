"""The search's moves."""

import numpy as np
import pytest

from asymptotics.fitting import moves, search
from asymptotics.fitting.group_lasso import fit_group_lasso, group_lasso_path
from asymptotics.fitting.objective import Point, Problem
from asymptotics.fitting.steps import Goal
from asymptotics.networks.tanh import TanhNetwork

TRUTH = TanhNetwork.from_nodes([(2, -1, 0.5, 1.5), (-1, 1.5, -0.5, -1.2), (0.8, 1.6, 1, 1)], 0.3)


def sample(n, seed=0, noise=0.5):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2))
    return X, TRUTH(X) + noise * rng.normal(size=n)


def neighbourhood(nodes, units=None):
    problem = Problem(*sample(500, noise=0), np.inf, "cpu")
    point = Point.assigned(problem.exact, np.array(nodes), np.full(5, 0.001))
    return moves.Neighbourhood(problem, point, units)


def test_the_first_removal_merges_two_halves_of_a_node():
    halves = [(2.05, -1, 0.5, 0.75), (1.95, -1, 0.5, 0.75)]
    move = next(neighbourhood([*halves, *TRUTH.nodes[1:]]).removals(limit=0))
    np.testing.assert_allclose(move.nodes, TRUTH.nodes, atol=0.1)
    assert not list(neighbourhood(TRUTH.nodes).removals(limit=1))


def test_a_pruning_removes_the_spare_nodes_together():
    spare = [(0.1, 0.2, 0, 0.001), (0.2, -0.1, 0, 0.001)]
    near = neighbourhood([*TRUTH.nodes, *spare])
    np.testing.assert_allclose(next(near.prunings(0)).nodes, TRUTH.nodes, atol=0.05)
    assert not len(next(near.prunings(np.inf)).nodes)
    assert not list(neighbourhood([*TRUTH.nodes, spare[0]]).prunings(0))


@pytest.mark.parametrize("live", [0, 1])
def test_moves_alone_grow_a_network_on_few_inputs(live):
    X, y = sample(2000)
    searcher = search.Search(Problem(X, y, np.inf, "cpu"), np.random.default_rng(0))
    (found,) = searcher.path(TRUTH.nodes[:live], [np.full(6, 0.005)], Goal(2000, 1e-6))
    oracle = fit_group_lasso(X, y, 6, 0.005, start=TRUTH, search=False)
    assert found.point.value == pytest.approx(oracle.objective, abs=1e-8)


def test_a_start_with_room_to_grow_is_no_worse_than_none_on_many_inputs():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 13))
    y = TanhNetwork.from_nodes(rng.normal(size=(30, 15)))(X)
    y /= y.std()
    narrow = fit_group_lasso(X, y, 10, 0.03).network
    warm, cold = (fit_group_lasso(X, y, 10, 0.003, start=start) for start in (narrow, None))
    assert warm.network.live > 2 * narrow.live and warm.objective <= cold.objective


def test_an_addition_is_offered_only_where_a_node_is_missing():
    X, y = sample(500, noise=0)

    def descend(nodes):
        return fit_group_lasso(X, y, len(nodes), 0.001, start=TRUTH.from_nodes(nodes), search=False)

    short, whole = descend(TRUTH.nodes[:2]), descend(TRUTH.nodes)
    units = np.random.default_rng(0).normal(size=(20, 3))
    move = next(neighbourhood(short.network.nodes, units).additions(limit=0))
    assert descend(move.nodes).objective == pytest.approx(whole.objective)
    assert not list(neighbourhood(whole.network.nodes, units).additions(limit=0))


@pytest.mark.parametrize(("n", "hidden"), [(200, 3), (200, 6), (2000, 3), (20_000, 6)])
def test_matches_a_start_at_the_truth_with_or_without_spare_nodes(n, hidden):
    for seed in range(4):
        problem = (*sample(n, seed), hidden, 0.05 * n**-0.375)
        fit = fit_group_lasso(*problem, box=5, seed=seed)
        oracle = fit_group_lasso(*problem, box=5, start=TRUTH, search=False)
        assert fit.converged and fit.objective <= oracle.objective + 1e-9


def test_trials_may_start_on_the_old_inverse(monkeypatch):
    X, y = sample(1000)
    thirds = TanhNetwork.from_nodes(np.repeat(TRUTH.nodes * [1, 1, 1, 1 / 3], 3, axis=0))
    monkeypatch.setattr(moves, "LARGE", 0)
    fit = fit_group_lasso(X, y, 9, 0.005, start=thirds)
    oracle = fit_group_lasso(X, y, 9, 0.005, start=TRUTH, search=False)
    assert fit.objective == pytest.approx(oracle.objective, abs=1e-9)


def test_restarts_help_where_the_network_fits_noise_and_never_hurt():
    gains = []
    for seed in range(4):
        problem = (*sample(40, seed, noise=1), 8, 0.002)
        once, more = (fit_group_lasso(*problem, restarts=count) for count in (0, 3))
        gains.append(once.objective - more.objective)
    assert min(gains) >= 0 and max(gains) > 1e-3


@pytest.mark.parametrize("seed", range(12))
def test_no_fit_on_a_path_is_beaten_by_a_neighbour(seed):
    penalties = np.geomspace(0.003, 0.3, 10)
    fits = group_lasso_path(*sample(60, seed, noise=1), 8, penalties)
    for i, fit in enumerate(fits):
        for other in fits[max(i - 1, 0) : i + 2]:
            rival = other.mean_squared_error + penalties[i] * other.network.norms.sum()
            assert fit.objective <= rival + 1e-8


def test_a_new_start_lowers_a_path_where_a_noisy_network_collapses(monkeypatch):
    def objectives():
        for seed in range(12):
            rng = np.random.default_rng(seed)
            X = rng.normal(size=(80, 4))
            y = TanhNetwork.from_nodes(rng.normal(size=(6, 6)))(X) + rng.normal(size=80)
            yield group_lasso_path(X, y, 12, [0.005, 0.04])[1].objective

    afresh = np.fromiter(objectives(), float)
    monkeypatch.setattr(search, "CROWDED", np.inf)
    gains = np.fromiter(objectives(), float) - afresh
    assert gains.min() > -1e-6 and gains.max() > 1e-3
