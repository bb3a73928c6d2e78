import numpy as np
import pytest
from scipy import stats

from asymptotics.convergence.suprema import GaussianProcess
from asymptotics.errors import InputError

OVERSHOOT = 0.5826  # Siegmund: a grid lowers a Brownian maximum by this much times √step


def circle(t):
    return np.column_stack([np.cos(t), np.sin(t)])


def bridge(s, t):
    return np.minimum(s, t) - s * t


def test_brownian_bridge_follows_kolmogorov_s_law():
    process = GaussianProcess.from_kernel(bridge, np.linspace(0, 1, 401))
    draws = process.supremum(8000, np.random.default_rng(0))
    assert stats.kstest(draws + OVERSHOOT / 20, stats.kstwobign.cdf).pvalue > 0.001
    one_sided = process.supremum(8000, np.random.default_rng(1), two_sided=False)
    assert stats.kstest(one_sided + OVERSHOOT / 20, stats.rayleigh(scale=0.5).cdf).pvalue > 0.001


def test_the_sup_wald_statistic_has_andrews_s_critical_values():
    # Andrews (2003, Table 1), which was itself simulated on a grid.
    process = GaussianProcess.from_kernel(bridge, np.linspace(0.15, 0.85, 701)).standardised()
    draws = process.supremum(50_000, np.random.default_rng(0)) ** 2
    assert np.quantile(draws, [0.9, 0.95, 0.99]) == pytest.approx([7.12, 8.68, 12.16], abs=0.25)


@pytest.mark.parametrize(
    "build",
    [
        lambda grid: GaussianProcess.from_features(circle, grid),
        lambda grid: GaussianProcess.from_features(lambda t: np.tile(circle(t), 100) / 10, grid),
        lambda grid: GaussianProcess.from_kernel(lambda s, t: np.cos(s - t), grid),
    ],
)
def test_the_cosine_process_has_a_rayleigh_supremum(build):
    process = build(np.linspace(0, np.pi, 100))
    draws = process.supremum(10_000, np.random.default_rng(2))
    assert stats.kstest(draws, stats.rayleigh.cdf).pvalue > 0.001
    assert process.length == pytest.approx(np.pi)


@pytest.mark.parametrize("two_sided", [True, False])
def test_davies_s_bound_is_sharp_in_the_tail_of_a_smooth_process(two_sided):
    grids = np.linspace(0, 2, 30), np.linspace(10, 11, 15)
    process = GaussianProcess.from_kernel(lambda s, t: np.exp(-((s - t) ** 2) / 2), *grids)
    assert process.length == pytest.approx(3, rel=1e-3)
    draws = process.supremum(100_000, np.random.default_rng(3), two_sided=two_sided)
    assert process.davies_bound(1, two_sided=two_sided) > (draws > 1).mean()
    tail = process.davies_bound(2.5, two_sided=two_sided)
    assert (draws > 2.5).mean() == pytest.approx(tail, rel=0.08)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: GaussianProcess.from_kernel(bridge), "grid"),
        (lambda: GaussianProcess.from_kernel(bridge, np.arange(6000)), "limit"),
        (lambda: GaussianProcess.from_kernel(lambda s, t: 1.0, [0, 1]), "matrix"),
        (lambda: GaussianProcess.from_kernel(lambda s, t: abs(s - t), [0, 1]), "no covariance"),
        (lambda: GaussianProcess.from_kernel(lambda s, t: 1 + s - t, [0, 1]), "no covariance"),
        (lambda: GaussianProcess.from_features(np.sin, [0, 1]), "row"),
        (lambda: GaussianProcess.from_kernel(bridge, [0, 0.5]).standardised(), "variance 0"),
        (lambda: GaussianProcess.from_kernel(bridge, [0.2, 0.5]).davies_bound(2), "variance 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
