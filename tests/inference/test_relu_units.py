import numpy as np
import pytest
from scipy import stats

from asymptotics import InputError, ReluNetwork, extra_unit_test

ONE = ReluNetwork(np.array([[1, 0.5]]), np.array([0.2]), np.array([2.0]))


def test_a_second_unit_is_found_whatever_the_order_and_units_of_the_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 2))
    y = ONE(X) + np.maximum(X[:, 1] - X[:, 0], 0) + rng.normal(0, 0.3, 100)
    test = extra_unit_test(X, y, 1, draws=39)
    assert test.p_value == 1 / 40 and test.alternative.network.hidden == 2
    other = extra_unit_test(1e6 + X[::-1] * [10, 0.1], 7 - 1e-3 * y[::-1], 1, draws=39)
    assert other.statistic == pytest.approx(test.statistic, rel=1e-4)
    assert "Null hypothesis" in str(test)


def test_p_values_are_uniform_under_unequal_variances_where_the_f_test_fails():
    rng, tests = np.random.default_rng(1), []
    for seed in range(50):
        X = rng.normal(size=(50, 2))
        y = rng.normal(size=50) * (0.2 + (X**2).sum(axis=1))
        tests.append(extra_unit_test(X, y, 0, draws=19, starts=2, seed=seed))
    jittered = np.array([test.p_value for test in tests]) - rng.random(50) / 20
    assert stats.kstest(jittered, "uniform").pvalue > 0.01
    assert np.mean([test.naive_p_value < 0.05 for test in tests]) > 0.5


X = np.random.default_rng(2).normal(size=(40, 2))


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (X, ONE(X), "perfectly"),
        (X, np.ones(40), "constant"),
        (X[:, [0, 0]], X[:, 1], "collinear"),
        (X[:9], X[:9, 0], "rows"),
        (X, np.full(40, np.nan), "missing"),
        (X, X, "shape"),
    ],
)
def test_bad_input_is_named(X, y, message):
    with pytest.raises(InputError, match=message):
        extra_unit_test(X, y, 1)
