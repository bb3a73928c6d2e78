import itertools

import numpy as np
import pytest
from scipy import integrate, optimize

import asymptotics as asy
from asymptotics.networks.symmetries import disguise_network, reduce_network
from asymptotics.networks.uniformity import largest_deviation, steepest_gradient

TRUTH = asy.TanhNetwork.from_nodes([(1, 0, 1)])


def test_a_disguise_keeps_the_map_and_reduces_to_the_truth():
    rng = np.random.default_rng(0)
    for _ in range(100):
        truth = asy.TanhNetwork.from_nodes(rng.normal(size=(2, 4)), rng.normal())
        network, X = disguise_network(truth, 3, rng), rng.normal(size=(9, 2))
        assert np.allclose(network(X), truth(X)) and not asy.is_minimal(network)
        assert asy.distance_to_minimal(reduce_network(network), truth) < 1e-12


def test_the_largest_deviation_matches_a_global_optimiser_on_the_definition():
    rng, grid = np.random.default_rng(0), np.linspace(-1, 1, 201)
    x, noise = rng.uniform(-1, 1, 60), rng.normal(0, 0.5, 60)

    def deviation(alpha):
        def gap(at):
            return alpha[2] * np.tanh(alpha[0] * at + alpha[1]) + alpha[3] - np.tanh(at)

        risk = 0.25 + integrate.simpson(gap(grid) ** 2, x=grid) / 2
        return -abs(np.mean((gap(x) - noise) ** 2) - risk)

    starts = sorted(itertools.product([-2, -0.7, 0, 0.7, 2], repeat=4), key=deviation)[:12]
    ends = [optimize.minimize(deviation, start, bounds=[(-2, 2)] * 4) for start in starts]
    best = min(ends, key=lambda end: end.fun)
    assert largest_deviation(TRUTH, x, noise, 0.25, 1, 2, rng) == pytest.approx(-best.fun, rel=2e-3)


def test_the_steepest_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    x, y, grid = rng.normal(size=30), rng.normal(size=30), np.linspace(-2, 2, 5)

    def risk(a):
        return np.mean((a[2] * np.tanh(a[0] * x + a[1]) + a[3] - y) ** 2)

    points = np.array(np.meshgrid(grid, grid, grid, grid)).reshape(4, -1).T
    steepest = max(np.linalg.norm(optimize.approx_fprime(point, risk)) for point in points)
    assert steepest_gradient(x, y, 2) == pytest.approx(steepest, rel=1e-5)
