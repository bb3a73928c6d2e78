"""Studies that invite a wrong verdict, each beside one that deserves that verdict.

These are a few seeds of each kind. benchmarks/given_draws.py measures the error rates.
"""

import numpy as np
import pytest
from scipy import stats

import asymptotics as asy

STUDIES = 8
DECADES, WIDE = [100, 316, 1000, 3162, 10_000], np.geomspace(100, 1e5, 8).astype(int)


def rate(error, n, reps, theory, **options):
    def study(rng):
        errors = np.array([error(size, rng, reps) for size in n])
        return asy.fit_rate(n, errors, theory=theory, axis=0, candidates=(), **options)

    return study


def law(draw, limit, reps=2000):
    return lambda rng: asy.compare_to_law({n: draw(n, rng, reps) for n in DECADES[::2]}, limit)


def certain(chance, n=(100, 1000, 10_000), reps=100):
    return lambda rng: asy.tends_to_one({k: rng.random(reps) < chance(k) for k in n}, "it")


def growth(mean):
    return lambda rng: asy.fit_growth(
        {n: rng.normal(mean(n), 1, 1000) for n in 10 ** np.arange(1, 6)}
    )


def biased(bias):
    return lambda n, rng, m: abs(rng.normal(size=m) / n**0.5 + bias(n))


def normal(variance):
    return lambda n, rng, m: rng.normal(0, variance**0.5, m)


def coverage(level):
    return law(lambda n, rng, m: rng.random(m) < level, stats.bernoulli(0.95), 4000)


def slope_error(noise):
    def error(n, rng, m):
        x = rng.normal(size=(m, n))
        return abs((x * noise.rvs((m, n), random_state=rng)).sum(1) / (x * x).sum(1))

    return rate(error, [20, 50, 100, 300, 1000], 200, "n^-1/2", statistic="rmse")


def sgd(c, n, rng, m):
    """For a quadratic loss and steps c·k^(−2/3): the last iterate and the mean, both normal."""
    steps = c * np.arange(1, n + 1) ** (-2 / 3)
    left = np.cumprod(1 - steps)
    later = np.cumsum(left[::-1])[::-1]
    last = rng.normal(left[-1], np.linalg.norm(steps * left[-1] / left), m)
    return last, rng.normal(later[0] / n, np.linalg.norm(steps * later / left) / n, m)


def last_iterate(c, theory):
    return rate(lambda n, rng, m: sgd(c, n, rng, m)[0] ** 2, DECADES, 100, theory)


def lognormal_mean(n, rng, m):
    return abs(rng.lognormal(0, 2, (m, n)).mean(1) - np.e**2)


def regressors(n, rng, m):
    return rng.chisquare(20, m) / rng.chisquare(n - 19, m)


def exponential_rate(n, rng, m):
    return (n / rng.gamma(n, size=m) - 1) ** 2


def power(n):
    return stats.norm.sf(1.96 - 0.02 * n**0.5) + stats.norm.cdf(-1.96 - 0.02 * n**0.5)


NEVER_REFUTED = {  # a true statement, and a false one
    "a bias of 20/n": (
        rate(biased(lambda n: 20 / n), DECADES, 30, "n^-1/2"),
        rate(biased(lambda n: 2 / n**0.25), DECADES, 30, "n^-1/2"),
    ),
    "20 regressors": (
        rate(regressors, [50, 100, 200, 400], 50, "1/n"),
        rate(regressors, [50, 100, 200, 400], 50, "n^-2"),
    ),
    "an exponential's rate": (
        rate(exponential_rate, [5, 10, 20, 50, 100], 200, "1/n"),
        rate(exponential_rate, WIDE, 200, "n^-3/2"),
    ),
    "a lognormal mean": (
        rate(lognormal_mean, [10, 30, 100, 300, 1000], 200, "n^-1/2"),
        rate(biased(lambda n: n**-0.2), [10, 30, 100, 300, 1000], 200, "n^-1/2"),
    ),
    "the last iterate of SGD": (last_iterate(0.1, "n^-2/3"), last_iterate(1 / 2, "O(n^-4/3)")),
    "the average of SGD": (
        law(lambda n, rng, m: n**0.5 * sgd(0.03, n, rng, m)[1], stats.norm()),
        law(normal(2), stats.norm()),
    ),
    "the power of a test": (
        certain(power, (10, 30, 100, 300, 1000), 200),
        certain(lambda n: 0.5, (10, 30, 100, 300, 1000), 200),
    ),
}
NEVER_SUPPORTED = {  # a false statement, and a true one
    "SGD's transient": (last_iterate(0.1, "O(1/n)"), last_iterate(1 / 2, "O(n^-2/3)")),
    "an infinite RMSE": (slope_error(stats.t(2)), slope_error(stats.norm())),
    "a small floor": (
        rate(biased(lambda n: 0.01), DECADES, 100, "n^-1/2"),
        rate(biased(lambda n: 0), DECADES, 100, "n^-1/2"),
    ),
    "a chance of 0.95": (certain(lambda n: 0.95), certain(lambda n: 1 - 10 / n)),
    "a chance of 0.95 at one n": (certain(lambda n: 0.95, [1000]), certain(lambda n: 1, [1000])),
    "coverage of 0.92": (coverage(0.92), coverage(0.95)),
    "a variance of 1.1": (law(normal(1.1), stats.norm()), law(normal(1), stats.norm())),
    "a variance of 1.2": (law(normal(1.2), stats.norm(), 500), law(normal(1), stats.norm())),
    "a small spread": (law(normal(1e-4), 0), law(lambda n, rng, m: rng.normal(0, n**-0.5, m), 0)),
    "a bounded mean": (growth(lambda n: 1 - 2 / n**0.5), growth(lambda n: np.log(np.log(n)))),
}


@pytest.mark.parametrize("kind", NEVER_REFUTED | NEVER_SUPPORTED)
def test_the_wrong_verdict_is_rare_and_its_control_gets_it(kind):
    wrong = "refuted" if kind in NEVER_REFUTED else "supported"
    misled, control = (
        [study(np.random.default_rng(seed)).verdict for seed in range(STUDIES)].count(wrong)
        for study in (NEVER_REFUTED | NEVER_SUPPORTED)[kind]
    )
    assert misled <= 1 and control >= STUDIES - 2


@pytest.mark.parametrize("distinct", [1, 4])
def test_copies_of_a_replicate_decide_nothing(distinct):
    errors = abs(np.random.default_rng(0).normal(size=(len(WIDE), 200))) / WIDE[:, None] ** 0.5
    copied = asy.fit_rate(WIDE, np.tile(errors[:, :distinct], 10), axis=0)
    assert "were the seeds the same?" in " ".join(copied.warnings)
    for theory, verdict in [("n^-1/2", "supported"), ("1/n", "refuted")]:
        assert copied.compare(theory).verdict == "inconclusive"
        assert "copies" in copied.compare(theory).reason
        assert asy.fit_rate(WIDE, errors, theory=theory).verdict == verdict


def test_ties_on_a_lattice_are_no_copies():
    counts = np.random.default_rng(0).poisson(1, (len(WIDE), 200))
    assert asy.fit_rate(WIDE, counts / WIDE[:, None], theory="1/n").verdict == "supported"


def test_p_values_are_sized_in_their_lower_tail():
    def p_values(size):
        exponent = np.log(0.05) / np.log(size)
        study = law(lambda n, rng, m: rng.random(m) ** exponent, stats.uniform(), 4000)
        return study(np.random.default_rng(0))

    liberal, exact = p_values(0.10), p_values(0.05)
    assert (liberal.verdict, exact.verdict) == ("refuted", "supported")
    assert liberal.true_size[-1].value == pytest.approx(0.10, abs=0.015)
    assert exact.true_size[-1].value == pytest.approx(0.05, abs=0.01)
    assert "below 0.05" in liberal.tail


@pytest.mark.parametrize(("errors", "theory"), [(1 / WIDE, "100/n"), (2 + 1 / WIDE, "2 + n^-5")])
def test_a_verdict_on_an_order_says_that_the_constant_was_not_tested(errors, theory):
    found = asy.fit_rate(WIDE, errors, theory=theory)
    assert found.verdict == "supported" and "the constant was not tested" in found.summary
    assert "to within 0.01 in the exponent" in found.summary
