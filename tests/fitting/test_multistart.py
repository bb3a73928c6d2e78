import numpy as np
import pytest
import torch

from asymptotics import InputError, Kinks, ReluNetwork, fit_relu_batch, fit_relu_multistart
from asymptotics.fitting.multistart import descent
from asymptotics.fitting.relu.exact import relu_rss
from asymptotics.inference.relu.scans import HingeScan

BEND = ReluNetwork.from_kinks([0.5], [1])
TWO = ReluNetwork(np.array([[1, 0.5, 0], [-0.3, 1, 1]]), np.array([0.2, -0.3]), np.array([1, -0.6]))


def sample(n, responses, seed=0):
    rng = np.random.default_rng(seed)
    return np.sort(rng.random(n)), rng.normal(size=(responses, n))


@pytest.mark.parametrize(
    ("units", "signal", "shortfall"),
    [
        (0, 1, 1e-9),
        (1, 0, 0.02),
        (1, 50, 1e-3),
        (Kinks((0.1, 0.3), (0.7, 0.8), sides=[-1]), 5, 1e-3),
        ([Kinks((0.1, 0.4)), Kinks((0.6, 0.9))], 0, 0.02),
        (2, 0, 0.3),
    ],
)
def test_it_never_beats_the_exact_fit_and_comes_close(units, signal, shortfall):
    x, noise = sample(60, 12)
    Y = signal * BEND(x) + noise
    fits = fit_relu_batch(x, Y, units)
    excess = np.array([fit.rss for fit in fits]) - relu_rss(x, Y, units)
    assert excess.min() > -1e-7 and excess.mean() < shortfall
    assert np.sum((Y[0] - fits[0].network(x)) ** 2) == pytest.approx(fits[0].rss)


@pytest.mark.parametrize("penalty", ["l2", "l1"])
def test_penalised_fits_match_a_scan_over_kinks_and_slopes(penalty):
    x, noise = sample(100, 6)
    Y, slopes = 3 * BEND(x) + noise, np.geomspace(1e-2, 1e2, 3000)[:, None]
    for y, fit in zip(Y, fit_relu_batch(x, Y, 1, starts=8, **{penalty: 0.3}), strict=True):
        scan = HingeScan.of(x, y)
        # The least penalty of a unit with this slope and kink, over its rescalings.
        costs = {"l2": slopes * np.hypot(1, scan.kinks), "l1": np.sqrt(slopes * (1 + scan.kinks))}
        falls = 2 * slopes * abs(scan.products) - slopes**2 * scan.squares - 0.6 * costs[penalty]
        assert fit.objective == pytest.approx(100 * y.var() - falls.max(), abs=0.02)


@pytest.mark.parametrize("penalty", ["l2", "l1"])
def test_a_heavy_penalty_leaves_exact_zeros(penalty):
    x, [y] = sample(50, 1)
    fit = fit_relu_multistart(x, y, 2, starts=4, **{penalty: 100})
    assert not fit.network.a.any() and fit.objective == pytest.approx(50 * y.var())


def test_it_recovers_a_network_of_several_inputs_in_any_units():
    X = np.random.default_rng(0).normal(size=(150, 3))
    state = torch.get_rng_state()
    for shift, scale, size in [(0, 1, 1), (1e6, np.array([1e-2, 1, 1e4]), 1e-9), (0, 1, 1e12)]:
        fit = fit_relu_multistart(shift + scale * X, size * TWO(X), 2, starts=16)
        assert fit.network(shift + scale * X) / size == pytest.approx(TWO(X), abs=1e-4)
    assert fit.converged and "lower bound" in str(fit)
    assert torch.equal(state, torch.get_rng_state())


def test_restricted_planes_are_respected_and_beat_a_grid_of_directions():
    rng, kinks = np.random.default_rng(1), Kinks((0.2, 0.5), sides=[1])
    X, Y = rng.uniform(-1, 1, (80, 2)), rng.normal(size=(8, 80))
    angles = np.linspace(0, 2 * np.pi, 90)
    grid = np.min([relu_rss(X @ [np.cos(t), np.sin(t)], Y, kinks) for t in angles], axis=0)
    for fit, rss in zip(fit_relu_batch(X, Y, kinks), grid, strict=True):
        assert 0.2 - 1e-9 < -fit.network.b[0] / np.linalg.norm(fit.network.w) < 0.5 + 1e-9
        assert rss - 0.1 < fit.rss < rss + 0.01


def test_a_descent_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(descent, "STEPS", 1)
    X = np.random.default_rng(0).normal(size=(50, 3))
    fit = fit_relu_multistart(X, TWO(X), 2, starts=2)
    assert not fit.converged and "NOT CONVERGED" in str(fit)


@pytest.mark.parametrize(
    ("x", "y"), [([1, 1, 1], [1, 2, 3]), ([1, 2, 3], [5, 5, 5]), ([1], [2]), ([0, 1], [0, 1])]
)
def test_degenerate_data_are_fitted(x, y):
    assert fit_relu_multistart(x, y, 2, starts=4).rss == pytest.approx(relu_rss(x, y, 2), abs=1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": [1, 2]}, "one value a row"),
        ({"y": [1, np.nan, 2]}, "missing"),
        ({"units": 99}, "units"),
        ({"l1": -1}, "l1"),
        ({"starts": 10**6}, "too large"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        fit_relu_multistart(**{"X": [1, 2, 3], "y": [1, 0, 1], **options})
