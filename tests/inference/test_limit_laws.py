import numpy as np
import pytest
from scipy import stats

import asymptotics as asy
from asymptotics.inference.laws import as_law

SIZES = [100, 1000, 10_000]
HALF_CHI2 = asy.mixture((0.5, 0), (0.5, stats.chi2(1)))


def standardised(n, rng):
    return (rng.gamma(n) - n) / np.sqrt(n)


def on_a_boundary(n, rng):
    return max(standardised(n, rng), 0) ** 2


@pytest.mark.parametrize(
    ("statistic", "law", "verdict", "trend"),
    [
        (standardised, stats.norm(), "supported", "arrived"),
        (standardised, lambda rng, size: rng.normal(size=size), "supported", "arrived"),
        (standardised, lambda size, rng: rng.normal(size=size), "supported", "arrived"),
        (standardised, lambda rng: rng.normal(), "supported", "arrived"),
        (standardised, stats.norm().rvs, "supported", "arrived"),
        (standardised, stats.norm(scale=2), "refuted", "stalled"),
        (on_a_boundary, HALF_CHI2, "supported", "arrived"),
        (lambda n, rng: on_a_boundary(n, rng) + 1e-12, HALF_CHI2, "supported", "arrived"),
        (on_a_boundary, stats.chi2(1), "refuted", "stalled"),
        (lambda n, rng: rng.binomial(n, 2 / n), stats.poisson(2), "supported", "arrived"),
        (lambda n, rng: rng.normal() * n**0.2, stats.norm(), "refuted", "drifting"),
        (lambda n, rng: rng.normal() + 99 / n**0.25, stats.norm(), "inconclusive", "approaching"),
    ],
)
def test_verdicts(statistic, law, verdict, trend):
    check = asy.check_limit(statistic, law, SIZES, reps=2000)
    assert (check.verdict, check.trend) == (verdict, trend)


def test_a_true_limit_survives_replicates_enough_for_a_ks_test_to_reject_it():
    rng = np.random.default_rng(0)
    samples = {n: (rng.gamma(n, size=200_000) - n) / np.sqrt(n) for n in (5, 25, 125)}
    check, test = asy.compare_to_law(samples, stats.norm()), stats.kstest(samples[125], "norm")
    assert test.pvalue < 1e-6 and check.distances[-1].value == pytest.approx(test.statistic)
    assert (check.verdict, check.trend) == ("supported", "approaching")


def test_a_law_that_is_still_changing_has_not_stalled():
    def rare(n, rng):
        return (rng.binomial(n, 0.001) - n / 1000) / np.sqrt(n * 0.000999)

    assert asy.check_limit(rare, stats.norm(), [10, 100]).verdict == "inconclusive"


def test_the_true_size_matches_students_law():
    check = asy.check_limit(lambda n, rng: rng.standard_t(n), stats.norm(), [3, 300], reps=4000)
    assert check.true_size[0].value == pytest.approx(2 * stats.t(3).sf(1.96), abs=0.02)
    assert check.acceptance == pytest.approx((-1.96, 1.96), abs=1e-3)


def test_quantiles_are_exact_at_and_between_atoms():
    assert HALF_CHI2.quantile([0.2, 0.5]).tolist() == [0, 0]
    assert HALF_CHI2.quantile(0.95) == pytest.approx(stats.chi2(1).ppf(0.9))
    assert as_law(stats.norm(-1e9, 3)).quantile(0.1) == pytest.approx(stats.norm(-1e9, 3).ppf(0.1))


def test_a_law_describes_itself():
    assert repr(HALF_CHI2) == "<Law: 0.5·δ(0) + 0.5·chi2(1)>"
    assert f"{stats.chi2(1).ppf(0.9):.4g}" in str(HALF_CHI2)
    assert "<table" in HALF_CHI2._repr_html_()


def test_few_replicates_one_size_or_many_failures_decide_nothing():
    def half_failing(n, rng):
        value = rng.normal()
        return value if value < 0 else np.nan

    assert asy.check_limit(standardised, stats.norm(), SIZES, reps=50).verdict == "inconclusive"
    assert asy.check_limit(standardised, stats.norm(1), [100]).verdict == "inconclusive"
    check = asy.check_limit(half_failing, stats.norm(), SIZES, reps=1000)
    assert check.verdict == "inconclusive" and "replicates failed" in check.summary


@pytest.mark.parametrize(
    ("statistic", "law", "message"),
    [
        (standardised, stats.chi2, "valid parameters"),
        (standardised, "normal", "scipy distribution"),
        (lambda n, rng: 1 / 0, stats.norm(), "ZeroDivisionError"),
        (lambda n, rng: {"a": 1, "b": 2}, stats.norm(), "one number"),
    ],
)
def test_bad_input_is_named(statistic, law, message):
    with pytest.raises(asy.InputError, match=message):
        asy.check_limit(statistic, law, SIZES, reps=5)


@pytest.mark.parametrize(
    "call",
    [
        lambda: asy.mixture(0.5, stats.chi2(1)),
        lambda: asy.compare_to_law(np.zeros(500), stats.norm()),
        lambda: asy.tends_to_one({}, "it"),
        lambda: asy.tends_to_one({10: [0.9, 0.95], 100: [0.99, 0.99]}, "it"),
    ],
)
def test_misshapen_input_is_refused(call):
    with pytest.raises(asy.InputError):
        call()
