import numpy as np
import pytest
import sympy as sp
from scipy import integrate, stats

from asymptotics.errors import InputError
from asymptotics.fitting.relu.exact import relu_gain
from asymptotics.inference.relu.geometry import RATIO, hinge_geometry
from asymptotics.inference.relu.laws import extra_unit_law, finite_support_law
from asymptotics.networks.relu import Kinks, ReluNetwork

UNIFORM = stats.uniform()
ZERO, BEND = ReluNetwork.from_kinks(), ReluNetwork.from_kinks([0.5], [1])
LATE = Kinks((0.8, 0.9))
FLIPPABLE = ReluNetwork.from_kinks([0.3, 0.6], [1, -1])


def test_the_law_and_its_process_print_in_words():
    law = extra_unit_law(ReluNetwork.from_kinks(), stats.uniform(), Kinks((0.1, 0.9)), points=10)
    assert repr(law.process) == "<Gaussian process at 20 points on 2 curve(s)>"
    assert "χ² with 1 degree" in repr(law) and f"{law.davies_bound(9):.2g}" in str(law)


def test_each_true_unit_adds_two_degrees_of_freedom():
    two = ReluNetwork.from_kinks([0.3, 0.6], [1, 2])
    assert [extra_unit_law(f, UNIFORM, LATE).df for f in (ZERO, BEND, two)] == [1, 3, 5]


def test_restricted_kink_matches_an_independent_simulation_and_davies_s_bound():
    law = extra_unit_law(ZERO, UNIFORM, Kinks((0.1, 0.9)))
    draws = law.sample(200_000, np.random.default_rng(0))
    # The reference also has 200,000 draws, and is rounded to 0.01.
    assert draws.mean() == pytest.approx(3.63, abs=0.005 + 3 * draws.std() / 100_000**0.5)
    for level, quantile in {0.5: 3.03, 0.9: 6.99, 0.95: 8.53, 0.99: 12.07}.items():
        error = 3 * (level * (1 - level) / 100_000) ** 0.5
        low, high = np.quantile(draws, [level - error, level + error])
        assert low - 0.005 < quantile < high + 0.005
    for gain in (5, 9, 12):
        assert 0.6 < (draws > gain).mean() / law.davies_bound(gain) < 1


def test_the_kernel_is_the_covariance_of_the_hinges():
    def covariance(s, t):  # for s ≤ t
        return (1 - t) ** 2 * (2 + t - 3 * s) / 6 - (1 - s) ** 2 * (1 - t) ** 2 / 4

    factor = extra_unit_law(ZERO, UNIFORM, Kinks((0.2, 0.9), sides=[1])).process.factor
    exact = covariance(0.2, 0.9) / (covariance(0.2, 0.2) * covariance(0.9, 0.9)) ** 0.5
    assert factor[0] @ factor[-1] == pytest.approx(exact, abs=1e-5)


def test_davies_s_bound_for_the_law_averages_that_for_the_process():
    law = extra_unit_law(BEND, UNIFORM, Kinks((0.1, 0.3), (0.7, 0.9)))
    curves, length = len(law.process.pieces), law.process.length

    def given(v):
        tail = curves * stats.chi2.sf(20 - v, 1) + length / np.pi * np.exp((v - 20) / 2)
        return tail * stats.chi2.pdf(v, 3)

    averaged = integrate.quad(given, 0, 20)[0] + curves * stats.chi2.sf(20, 3)
    assert law.davies_bound(20) == pytest.approx(averaged)


def test_three_points_give_the_closed_form_mean():
    # The cones cover a third of the plane, and the rest is within π/3 of an edge.
    exact = 1 + 2 * (2 / 3 + np.sqrt(3) / (4 * np.pi))
    assert exact == pytest.approx(2.609, abs=5e-4)
    draws = finite_support_law(ZERO, [0, 1, 2], 1).sample(400_000, np.random.default_rng(1))
    assert draws.mean() == pytest.approx(exact, abs=3.5 * stats.sem(draws))


@pytest.mark.parametrize(("kink", "hidden"), [(0.5, 1), (0.4, 1), (0.5, 2), (0.4, 2), (None, 2)])
def test_cones_match_exact_fits_with_unequal_probabilities(kink, hidden):
    truth = ZERO if kink is None else ReluNetwork.from_kinks([kink], [1])
    support, counts = np.linspace(0, 1, 6), np.array([1, 3, 1, 2, 6, 1])
    x, rng = np.repeat(support, counts), np.random.default_rng(2)
    fits = relu_gain(x, truth(x), rng.normal(size=(10_000, len(x))), hidden, sigma=1e-3)
    law = finite_support_law(truth, support[::-1], hidden, counts[::-1] / len(x))
    assert stats.ks_2samp(fits, law.sample(10_000, rng)).pvalue > 0.001


def test_a_saturated_model_gives_chi_squared():
    for truth, support in [(ZERO, [0, 1]), (BEND, [0, 1]), (ZERO, [0, 1, 3])]:
        draws = finite_support_law(truth, support, 2).sample(5000, np.random.default_rng(3))
        assert stats.kstest(draws, stats.chi2(len(support)).cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: extra_unit_law(ZERO, UNIFORM, Kinks()), "no finite limit"),
        (lambda: extra_unit_law(ZERO, UNIFORM, Kinks((0.5, 1))), "no finite limit"),
        (lambda: extra_unit_law(BEND, UNIFORM, Kinks((0.1, 0.5))), "no finite limit"),
        (lambda: extra_unit_law(ZERO, UNIFORM, Kinks((1e-4, 0.5))), "0.5%"),
        (
            lambda: extra_unit_law(ReluNetwork.from_kinks([0.3, 0.6], [1, -1]), UNIFORM, LATE),
            "second",
        ),
        (lambda: extra_unit_law(ReluNetwork.from_kinks([2], [1]), UNIFORM, LATE), "minimal"),
        (lambda: extra_unit_law(BEND, stats.cauchy(), LATE), "variance"),
        (lambda: extra_unit_law(BEND, stats.poisson(1), LATE), "continuous"),
        (lambda: finite_support_law(ZERO, [0, 0, 1], 1), "distinct"),
        (lambda: finite_support_law(ZERO, range(100), 2), "units"),
        (lambda: finite_support_law(ZERO, [0, 1], 1, [0.5, 0.6]), "sum to 1"),
        (lambda: finite_support_law(ReluNetwork.from_kinks([1, 2], [1, -2]), range(4), 1), "not a"),
    ],
)
def test_no_law_is_invented(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_shrinking_hinges_become_orthogonal_unless_a_margin_stops_them():
    free, kept = hinge_geometry(), hinge_geometry(0.1)
    assert sp.simplify(free.correlation - sp.sqrt(RATIO) * (3 - RATIO) / 2) == 0
    assert free.endless and free.length == sp.oo
    assert not kept.endless and kept.least_correlation == sp.Rational(13, 27)
    x = (np.arange(4000) + 0.5) / 4000
    curve = np.maximum(x - np.linspace(0.1, 0.9, 801)[:, None], 0)
    curve /= np.linalg.norm(curve, axis=1, keepdims=True)
    length = np.linalg.norm(np.diff(curve, axis=0), axis=1).sum()
    assert float(kept.length) == pytest.approx(length, rel=5e-3)
