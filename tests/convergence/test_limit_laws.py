import numpy as np
import pytest
from scipy import stats

import asymptotics as asy
from asymptotics.convergence.laws import as_law
from asymptotics.convergence.limits.tails import Tail, wrong_tail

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
    early = asy.compare_to_law({n: samples[n] for n in (5, 25)}, stats.norm())
    assert (early.verdict, early.trend) == ("inconclusive", "approaching") and early.tail
    check, test = asy.compare_to_law(samples, stats.norm()), stats.kstest(samples[125], "norm")
    assert test.pvalue < 1e-6 and check.distances[-1].value == pytest.approx(test.statistic)
    assert (check.verdict, check.trend) == ("supported", "approaching")


@pytest.mark.parametrize("law", [stats.t(5), stats.norm(scale=1.2**0.5)])
def test_a_law_with_wrong_tails_is_not_supported(law):
    check = asy.check_limit(standardised, law, SIZES, reps=2000)
    assert check.verdict == "inconclusive" and "the tails are wrong" in check.summary
    assert "tails are wrong" in asy.judge_limits({"a": check}, "T", "it").summary


@pytest.mark.parametrize(
    ("law", "outlier", "where"),
    [
        (stats.norm(), -9, "below −2.326"),
        (stats.norm(), 9, "above 2.326"),
        (stats.uniform(), 0, "below 0.01"),
        (HALF_CHI2, 99, "above 5.412"),
    ],
)
def test_a_few_outliers_in_one_tail_are_seen(law, outlier, where):
    sample = as_law(law).quantile((np.arange(2000) + 0.5) / 2000)
    assert asy.compare_to_law({100: sample}, law).verdict == "supported"
    sample[::40] = outlier
    check = asy.compare_to_law({100: sample}, law)
    assert (check.verdict, check.trend) == ("inconclusive", "arrived") and where in check.summary


def test_a_tail_is_tested_as_scipy_would_and_allows_for_the_laws_own_draws():
    sample = np.arange(1000) / 1000 + 0.0305
    exact = Tail.of(sample, as_law(stats.uniform()), -np.inf, 0.95)
    assert exact.p_value == pytest.approx(2 * stats.binomtest(80, 1000, 0.05, "greater").pvalue)
    rng = np.random.default_rng(0)
    tails = [wrong_tail(rng.normal(size=5000), as_law(rng.normal(size=300))) for _ in range(100)]
    assert sum(tail is not None for tail in tails) <= 1


@pytest.mark.parametrize("nudge", [-1e-9, 0, 1e-9])
def test_an_atom_may_fall_on_either_side_of_a_critical_value(nudge):
    sample = np.random.default_rng(0).poisson(2, 20_000) + nudge
    assert wrong_tail(sample, as_law(stats.poisson(2))) is None


def test_a_refutation_gives_both_distances_and_its_error_rate():
    check = asy.check_limit(standardised, stats.norm(scale=2), SIZES, reps=2000)
    assert f"{check.distances[0]} at n = 100," in check.summary and "p < 0.0001" in check.summary
    for summary in (check.summary, asy.judge_limits({"a": check}, "T", "it").summary):
        assert "error rate of 0.2%" in summary
    assert check.distance_plot().y_limits[1] > 1.2 * max(d.high for d in check.distances)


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
