import numpy as np
import pytest
from scipy import optimize, stats

from asymptotics.fitting.relu.exact import relu_gain
from asymptotics.inference.relu.scans import HingeScan, spike_gain
from asymptotics.inference.relu.scores import ScoreSupremum, hinge_sums
from asymptotics.networks.relu import Kinks, ReluNetwork, hinges


def sample(n, seed):
    rng = np.random.default_rng(seed)
    return np.sort(rng.random(n)), rng.normal(size=n)


@pytest.mark.parametrize("side", [-1, 1])
def test_running_sums_are_the_sums(side):
    (x, e), kinks = sample(30, 0), np.linspace(-0.2, 1.2, 15)
    assert hinge_sums(x, e, kinks, side) == pytest.approx(e @ hinges(x, kinks, side))


@pytest.mark.parametrize("remedy", [{}, {"l2": 0.3}, {"l1": 0.5}, {"box": 0.7}])
def test_a_penalised_scan_matches_a_numerical_minimum_at_each_kink(remedy):
    x, e = sample(12, 1)
    e, box = e + 2 * x, remedy.get("box", 500)

    def fit(t, side):
        def rss(c):
            return len(x) * np.var(e - c * hinges(x, t, side))

        def cost(c):
            penalty = remedy.get("l2", 0) * c**2 * (1 + t**2) + remedy.get("l1", 0) * abs(c) * (
                1 + t
            )
            return rss(c) + penalty

        best = optimize.minimize_scalar(cost, bounds=(-box, box), options={"xatol": 1e-9})
        return best.fun, e @ e - rss(best.x)

    expected = min(fit(t, side) for t in x for side in (-1, 1))[1]
    assert HingeScan.of(x, e).gain(**remedy) == pytest.approx(expected, abs=1e-4)


def test_kinks_at_data_points_fall_just_short_of_the_exact_fit():
    samples = [sample(300, seed) for seed in range(20)]
    gaps = [relu_gain(x, 0, e) - HingeScan.of(x, e).gain() for x, e in samples]
    assert min(gaps) > -1e-8 and np.mean(gaps) < 0.05


def test_three_units_attain_the_spike():
    x, e = sample(40, 2)
    i = np.argmax(abs(e - e.mean()))
    knots = np.r_[-1, x, 2][i : i + 3]
    hat = hinges(x, knots) @ np.diff(np.r_[0, np.array([1, -1]) / np.diff(knots), 0])
    rss = np.linalg.lstsq(np.column_stack([np.ones(40), hat]), e)[1][0]
    assert spike_gain(e) == pytest.approx(e @ e - rss)


def test_on_an_even_design_the_score_supremum_is_the_gain():
    truth, spare = ReluNetwork.from_kinks([0.5], [1]), Kinks((0.1, 0.3), (0.7, 0.9))
    x, e = (np.arange(400) + 0.5) / 400, sample(400, 3)[1]
    gain = relu_gain(x, truth(x), e, [Kinks((0.45, 0.55), sides=[1]), spare], sigma=1e-4)
    assert ScoreSupremum.of(truth, stats.uniform(), spare)(x, e) == pytest.approx(gain, abs=2e-3)
