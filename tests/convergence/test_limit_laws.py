import numpy as np
import pytest
from scipy import stats

import asymptotics as asy
from asymptotics.convergence.laws import as_law

SIZES = [100, 1000, 10_000]
HALF_CHI2 = asy.mixture((0.5, 0), (0.5, stats.chi2(1)))


def standardised(n, rng):
    return (rng.gamma(n) - n) / np.sqrt(n)


def draws(law, reps, seed=0):
    rng = np.random.default_rng(seed)
    if hasattr(law, "sample"):
        return {n: law.sample(reps, rng=rng) for n in SIZES}
    return {n: law.rvs(size=reps, random_state=rng) for n in SIZES}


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
        (on_a_boundary, HALF_CHI2, "supported", "arrived"),
        (lambda n, rng: on_a_boundary(n, rng) + 1e-12, HALF_CHI2, "supported", "arrived"),
        (lambda n, rng: rng.binomial(n, 2 / n), stats.poisson(2), "supported", "arrived"),
        (lambda n, rng: rng.normal() + 99 / n**0.25, stats.norm(), "inconclusive", "approaching"),
    ],
)
def test_verdicts(statistic, law, verdict, trend):
    check = asy.check_limit(statistic, law, SIZES, reps=2000)
    assert (check.verdict, check.trend) == (verdict, trend)


@pytest.mark.parametrize(
    ("statistic", "law", "trend"),
    [
        (lambda n, z: z, stats.norm(scale=2), "stalled"),
        (lambda n, z: z.clip(0) ** 2, stats.chi2(1), "stalled"),
        (lambda n, z: z * n**0.2, stats.norm(), "drifting"),
    ],
)
def test_false_limits_are_refuted(statistic, law, trend):
    """A settled statistic seems to be moving in a few studies of a hundred."""
    rng = np.random.default_rng(0)
    checks = [
        asy.compare_to_law(
            {n: statistic(n, (rng.gamma(n, size=2000) - n) / n**0.5) for n in SIZES}, law
        )
        for _ in range(20)
    ]
    assert not any(check.verdict.holds for check in checks)
    assert [(check.verdict, check.trend) for check in checks].count(("refuted", trend)) >= 17


def test_a_true_limit_survives_replicates_enough_for_a_ks_test_to_reject_it():
    rng = np.random.default_rng(0)
    samples = {n: (rng.gamma(n, size=200_000) - n) / np.sqrt(n) for n in (5, 25, 125)}
    early = asy.compare_to_law({n: samples[n] for n in (5, 25)}, stats.norm(), within=0.05)
    assert (early.verdict, early.trend) == ("inconclusive", "approaching") and early.tail
    check, test = asy.compare_to_law(samples, stats.norm()), stats.kstest(samples[125], "norm")
    assert test.pvalue < 1e-6 and check.distances[-1].value == pytest.approx(test.statistic)
    assert (check.verdict, check.trend) == ("supported", "approaching")


@pytest.mark.parametrize("law", [stats.t(5), stats.norm(scale=1.2**0.5)])
def test_a_law_with_wrong_tails_is_not_supported_and_enough_replicates_refute_it(law):
    few, many = (asy.compare_to_law(draws(stats.norm(), m), law) for m in (2000, 20_000))
    assert not few.verdict.holds and many.verdict == "refuted" and many.tail
    for summary in (many.summary, asy.judge_limits({"a": many}, "T", "it").summary):
        assert "the variance of the statistic" in summary


@pytest.mark.parametrize(
    ("law", "outlier", "where"),
    [
        (stats.norm(), -9, "outside [−1.96, 1.96]"),
        (stats.norm(), 9, "outside [−1.96, 1.96]"),
        (stats.uniform(), 0, "below 0.05"),
        (HALF_CHI2, 99, "above 2.706"),
    ],
)
def test_a_few_outliers_in_one_tail_are_seen(law, outlier, where):
    sample = as_law(law).quantile((np.arange(4000) + 0.5) / 4000)
    assert asy.compare_to_law({100: sample}, law).verdict == "supported"
    sample[::40] = outlier
    check = asy.compare_to_law({100: sample}, law)
    assert check.verdict == "inconclusive" and where in check.tail


def test_the_laws_own_draws_count_as_noise():
    rng, samples = np.random.default_rng(0), draws(stats.norm(), 5000)
    few = {asy.compare_to_law(samples, rng.normal(size=300)).verdict for _ in range(30)}
    assert few == {"inconclusive"}
    assert asy.compare_to_law(samples, rng.normal(size=100_000)).verdict == "supported"


@pytest.mark.parametrize("nudge", [-1e-9, 0, 1e-9])
def test_an_atom_may_fall_on_either_side_of_a_critical_value(nudge):
    samples = {n: x + nudge for n, x in draws(stats.poisson(2), 20_000).items()}
    check = asy.compare_to_law(samples, stats.poisson(2))
    assert check.verdict == "supported" and check.tail is None


@pytest.mark.parametrize(
    ("law", "other"),
    [
        (stats.Binomial(n=10, p=0.3), stats.Binomial(n=10, p=0.35)),
        (stats.yulesimon(3), stats.yulesimon(1.5)),
        (stats.hypergeom(30, 12, 8), stats.hypergeom(30, 14, 8)),
        (stats.zipf(2.5), stats.zipf(3.5)),
        (stats.norminvgauss(1, 0.5), stats.norminvgauss(1, 0)),
        (stats.Normal(mu=1, sigma=2), stats.Normal(mu=1, sigma=3)),
        (stats.multivariate_t([0, 0], df=5), stats.multivariate_t([0, 0], 2 * np.eye(2), df=5)),
    ],
)
def test_discrete_new_style_and_joint_laws(law, other):
    assert asy.compare_to_law(draws(law, 4000), law).verdict == "supported"
    assert asy.compare_to_law(draws(other, 4000), law).verdict == "refuted"


def test_a_wrong_covariance_is_named():
    def joint(covariance):
        return stats.multivariate_normal(cov=[[1, covariance], [covariance, 20]])

    def pair(n, rng, size):
        return dict(zip("ab", joint(4).rvs(size, random_state=rng).T, strict=True))

    right = asy.check_limit(pair, joint(4), SIZES, 4000, batch=4000)
    wrong = asy.compare_to_law(draws(joint(4), 100_000), joint(3.6), names=["a", "b"])
    assert (right.verdict, wrong.verdict) == ("supported", "refuted")
    assert "the covariance of a and b is" in wrong.summary and "not 3.6" in wrong.summary
    assert wrong.decision.value.value == pytest.approx(4, abs=0.1)


def test_normal_coordinates_need_not_be_jointly_normal():
    law, samples = stats.multivariate_normal([0, 0]), draws(stats.multivariate_normal([0, 0]), 4000)
    crossed = {n: np.c_[x[:, 0], x[:, 0] * np.sign(x[:, 1])] for n, x in samples.items()}
    assert asy.compare_to_law(samples, law).verdict == "supported"
    assert asy.compare_to_law(crossed, law).verdict == "refuted"


def test_a_refutation_says_what_is_true_instead_and_up_to_which_n():
    check = asy.compare_to_law(draws(stats.norm(1.3), 4000), stats.norm(1))
    assert check.verdict == "refuted" and check.decision.value.value == pytest.approx(1.3, abs=0.03)
    for summary in (check.summary, asy.judge_limits({"a": check}, "T", "it").summary):
        assert f"is {check.decision.value} at n = 10,000, not 1" in summary
    assert check.distance_plot().y_limits[1] > 1.2 * max(d.high for d in check.distances)


def test_support_states_its_resolution():
    samples = draws(stats.norm(), 500)
    assert "more replicates" in asy.compare_to_law(samples, stats.norm()).summary
    coarse = asy.compare_to_law(samples, stats.norm(), within=0.3)
    assert coarse.verdict == "supported"
    assert "to within 30%" in coarse.summary and "10,000" in coarse.summary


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
