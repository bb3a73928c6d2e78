import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from matplotlib.figure import Figure
from scipy import stats
from scipy.signal import lfilter

import asymptotics as asy
from asymptotics.fitting.relu.exact import relu_rss
from asymptotics.fitting.relu.spans import residuals, span
from asymptotics.inference.kinks.dependence import Dependence, weigh_dependence
from asymptotics.inference.kinks.lines import best_line
from asymptotics.inference.kinks.sample import Sample
from asymptotics.inference.kinks.scan import Scan
from asymptotics.inference.kinks.shapes import competitors
from asymptotics.inference.kinks.significance import significance
from asymptotics.inference.kinks.variances import noise_scales

BOTH = pytest.mark.parametrize("errors", ["robust", "gaussian"])


def bent(n=60, change=3.0, noise=0.3, seed=0, digits=12):
    rng = np.random.default_rng(seed)
    x, z = rng.random(n).round(digits), rng.normal(size=n)
    return x, 1 - x + change * np.maximum(x - 0.6, 0) + noise * rng.normal(size=n), z


def p_value(sample, errors, seed, kinks=1):
    fit, held = best_line(sample, kinks), best_line(sample, kinks - 1).knots
    noise = weigh_dependence(fit, competitors(sample, fit.knots, held))
    return significance(sample, held, errors, noise, 39, seed).p_value


def ols(x, y, kinks, *others):
    columns = [np.ones(len(x)), x, *(np.maximum(x - t, 0) for t in kinks), *others]
    return sm.OLS(y, np.column_stack(columns)).fit()


@pytest.mark.parametrize("seed", range(12))
def test_the_scan_equals_the_exact_fitter(seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.lognormal(sigma=1 + seed % 3, size=8 + 30 * seed).round(1 + seed % 4))
    choices = [rng.normal(size=len(x)), x > x[len(x) // 2], np.maximum(x - x[len(x) // 3], 0)]
    z = np.column_stack([x, *choices[: seed % 4]])
    e = residuals(rng.normal(size=(30, len(x))), span(z))
    fall = (e**2).sum(axis=1) - relu_rss(x, e, 1, covariates=z)
    assert Scan(x, span(z), np.ones(len(x))).largest(e) == pytest.approx(fall, rel=1e-5)


@pytest.mark.parametrize("kinks", [1, 2])
def test_the_fit_is_a_regression_that_no_other_kinks_beat(kinks):
    x, y, z = bent(30)
    fit = asy.fit_kink(x, y + 2 * z, z, kinks=kinks)
    same = ols(x, y + 2 * z, fit.kinks, z)
    ours = [fit.intercept, fit.slopes[0], *np.diff(fit.slopes), fit.coefficients["z1"]]
    assert ours == pytest.approx(same.params)
    assert fit.rss == pytest.approx(same.ssr)
    assert f"{fit.kink:.6g}" in str(fit).split()
    assert fit(x) + fit.coefficients["z1"] * z == pytest.approx(same.fittedvalues)
    rivals = np.random.default_rng(0).uniform(*np.sort(x)[[2, -3]], (300, kinks))
    assert fit.rss <= min(ols(x, y + 2 * z, t, z).ssr for t in rivals)


def test_the_naive_p_value_is_the_f_test_and_the_bound_is_above_the_simulation():
    x, y, _ = bent(change=1.3)
    test = asy.kink_test(x, y, errors="gaussian", draws=20_000)
    assert test.naive_p_value == pytest.approx(ols(x, y, test.kinks).pvalues[2])
    assert 3 * test.naive_p_value < test.p_estimate.low < test.p_bound < 1.4 * test.p_value


@BOTH
@pytest.mark.parametrize("kinks", [1, 2])
def test_order_shifts_and_scales_change_nothing(errors, kinks):
    x, y, z = bent(40, change=1.5, digits=1)
    y = y.round(1)  # so that some rows differ in the covariate alone
    options = {"errors": errors, "kinks": kinks, "draws": 199}
    test = asy.kink_test(x, y, z, **options)
    order = np.random.default_rng(1).permutation(len(x))
    for scale, shift in (1, 0), (10, 1e8), (1e-9, 0):
        moved = scale * x[order] + shift, 1e5 * y[order] + 1e9, 5 - 3 * z[order]
        other = asy.kink_test(*moved, **options)
        assert other.p_value == test.p_value > 0.005
        assert other.rss == pytest.approx(1e10 * test.rss)
        assert other.rival.gap == pytest.approx(test.rival.gap, abs=1e-4)
        found = (np.append(other.kinks, other.intervals) - shift) / scale
        assert found == pytest.approx(np.append(test.kinks, test.intervals), abs=1e-5)
        found = np.append(other.slope_errors, other.slope_intervals) * scale / 1e5
        assert found == pytest.approx(np.append(test.slope_errors, test.slope_intervals), rel=1e-3)


def test_only_the_robust_test_keeps_its_size_under_unequal_variances():
    rng = np.random.default_rng(0)

    def alone(sample, errors):
        independent = Dependence(noise_scales(sample.x, sample.centred), sample.centred, None)
        return significance(sample, (), errors, independent, 39, int(rng.integers(2**31)))

    def size(errors, spread):
        inputs = rng.random((600, 40))
        samples = (Sample.of(x, spread(x) * rng.normal(size=40)) for x in inputs)
        return np.mean([alone(sample, errors).p_value <= 0.05 for sample in samples])

    assert 0.025 < size("gaussian", np.ones_like) < 0.08
    assert 0.025 < size("robust", lambda x: np.exp(3 * x)) < 0.08
    assert size("gaussian", lambda x: np.exp(3 * x)) > 0.2


@BOTH
def test_a_second_kink_is_found_only_when_it_is_there(errors):
    rejected = np.zeros(2)
    for seed in range(60):
        x, y, _ = bent(noise=0.05, seed=seed)
        for second in (0, 1):
            sample = Sample.of(x, y - 3 * second * np.maximum(x - 0.3, 0))
            rejected[second] += p_value(sample, errors, seed + 100, kinks=2) <= 0.05
    assert rejected[0] <= 9 and rejected[1] >= 57


def test_each_of_two_kinks_has_its_own_profile():
    x, y, _ = bent(noise=0.02)
    y -= 3 * np.maximum(x - 0.3, 0)
    test = asy.kink_test(x, y, kinks=2, draws=199)
    assert test.slopes == pytest.approx((-1, -4, -1), abs=0.2)
    assert np.ravel(test.intervals) == pytest.approx([0.3, 0.3, 0.6, 0.6], abs=0.03)
    for profile, other in zip(test.profiles, test.kinks[::-1], strict=True):
        for end in profile.interval:
            rss = min(ols(x, y, [end, t]).ssr for t in other + np.linspace(-0.01, 0.01, 41))
            critical = np.interp(end, profile.places, profile.critical)
            assert (rss / test.rss - 1) * 54 == pytest.approx(critical, rel=0.03)


@pytest.mark.parametrize("noise", [0.05, 1e-6])
def test_a_sharp_kink_has_the_chi_squared_interval(noise):
    x, y, _ = bent(1500, noise=noise)
    test = asy.kink_test(x, y, errors="gaussian")
    rises = [(ols(x, y, [end]).ssr / test.rss - 1) * 1496 for end in test.interval]
    assert rises == pytest.approx([stats.chi2(1).ppf(0.95)] * 2, abs=0.5)
    assert test.interval[0] < test.kink < test.interval[1]


@pytest.mark.parametrize(("errors", "covariance"), [("gaussian", "nonrobust"), ("robust", "HC3")])
@pytest.mark.parametrize("kinks", [1, 2])
def test_a_sharp_kink_has_the_slope_errors_of_separate_lines(errors, covariance, kinks):
    x, y, z = bent(150, noise=0)
    y += (1 - kinks) * 3 * np.maximum(x - 0.3, 0) + z
    y += np.random.default_rng(1).normal(0, 1e-4 * (0.5 + x))
    test = asy.kink_test(x, y, z, kinks=kinks, errors=errors, draws=999)
    pieces = np.eye(kinks + 1)[np.searchsorted(test.kinks, x)]
    lines = sm.OLS(y, np.column_stack([pieces * x[:, None], pieces, z])).fit(cov_type=covariance)
    assert test.slope_errors == pytest.approx(lines.bse[: kinks + 1], rel=1e-6)
    reach = (np.transpose(test.slope_intervals) - test.slopes) / test.slope_errors
    assert (reach * [[-1], [1]] > 1.96).all() and (abs(reach) < 2.4).all()


def test_a_slope_interval_ends_where_the_exact_fit_with_that_slope_is_rejected():
    x, y, z = bent(40, noise=0.15)
    test = asy.kink_test(x, y, z, errors="gaussian")
    for ends, side in zip(test.slope_intervals, (1, -1), strict=True):
        rss = relu_rss(x, y - np.outer(ends, x), asy.Kinks(sides=[side]), covariates=z)
        assert (rss / test.rss - 1) * 35 == pytest.approx([stats.f(1, 35).ppf(0.95)] * 2, rel=0.02)


def test_a_slope_that_may_rest_on_one_row_is_unbounded():
    x, y, _ = bent(200, change=0)
    y[np.argsort(x)[-2:]] += -1, 30  # the best kink is on the last row but one
    test = asy.kink_test(x, y, draws=199)
    assert test.slope_errors[0] < 0.1 and test.slope_errors[1] == np.inf
    assert test.slope_intervals[1] == (-np.inf, np.inf) and "unbounded" in str(test)


def test_with_no_kink_the_interval_is_the_whole_range():
    x, y, _ = bent(change=0, seed=3)
    test = asy.kink_test(x, y, draws=199)
    assert test.interval == (x.min(), x.max())
    assert np.isinf(test.slope_intervals).all()
    assert "not rejected" in str(test) and "which the data do not show" in " ".join(
        str(test).split()
    )


def test_curvature_rejects_the_line_but_favours_the_smooth_rival():
    x, y, _ = bent(400, noise=0.05)
    curved = y - 3 * np.maximum(x - 0.6, 0) + np.exp(2 * x)
    kinked, smooth = (asy.kink_test(x, values, draws=199) for values in (y, curved))
    assert kinked.p_value == smooth.p_value == 1 / 200
    assert (kinked.rival.favoured, smooth.rival.favoured) == ("kink", "smooth")
    assert smooth.rival.curve(x) == pytest.approx(1 - x + np.exp(2 * x), abs=0.06)
    assert "curvature" in str(smooth) and "curvature" not in str(kinked)
    assert kinked.warnings == ()
    assert kinked.plot(Figure().subplots()).lines and kinked.plot_profile(Figure().subplots()).lines


@BOTH
def test_a_perfect_broken_line_is_found_and_flagged(errors):
    x, y, _ = bent(noise=0)
    test = asy.kink_test(x, y, errors=errors, draws=199)
    assert test.interval == pytest.approx((0.6, 0.6), abs=1e-9)
    assert "perfect fit" in str(test)


def test_only_a_kink_that_a_valid_test_shows_supports_a_claim():
    x, e = np.linspace(0, 1, 200), np.random.default_rng(0).normal(0, 0.001, 200)
    kink, drift = 3 * np.maximum(x - 0.6, 0), lfilter([1], [1, -0.6], e)

    def verdict(y, **options):
        return asy.kink_test(x, y, draws=499, **options).evidence().verdict

    assert verdict(kink + e) == verdict(kink + drift) == "supported"
    assert verdict(e) == verdict(x**2 + e) == "inconclusive"
    assert verdict(kink + drift, errors="independent") == "inconclusive"


def test_a_fit_alone_is_a_result_that_claims_nothing(tmp_path):
    x, y, z = bent(noise=0)
    fit = asy.fit_kink(x, y + z, z)
    fit.save(tmp_path)
    saved = json.loads((tmp_path / "results.json").read_text())
    assert (saved["verdict"], saved["kinks"]) == (None, [pytest.approx(0.6)])
    assert "x = 0.6" in saved["summary"] and fit.evidence().verdict == "inconclusive"
    at, heights = fit.plot(Figure().subplots()).lines[-1].get_data()
    assert heights == pytest.approx(np.interp(at, np.sort(x), y[x.argsort()]) + z.mean(), abs=0.05)


def test_cautions():
    x, y, _ = bent(200, change=0)

    def said(x, y, **options):
        return " ".join(asy.kink_test(x, y, draws=99, **options).warnings)

    assert "only one value" in said(np.arange(200), y + 30 * (np.arange(200) == 199))
    assert "rests on" in said(np.arange(200), y + 10 * np.maximum(np.arange(200) - 196.5, 0))
    assert "imitate a jump" in said(x, y + 30 * (x > 0.5), kinks=2)
    assert "far from the rest" in said(np.append(x[1:], 9), y)
    assert "dependent" in said(np.arange(200), np.cumsum(y - y.mean()))
    assert "fit 1 of the rows exactly" in said(x, y, covariates=np.arange(200) == 7)
    assert "little power" in said(x[:12], y[:12])


X, Y, Z = bent(24)
LEVELS = np.arange(24) % 4


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((LEVELS % 3, Y), {}, "too few distinct values of x"),
        ((LEVELS, Y), {"kinks": 2}, "takes 6, and there are 4"),
        ((X[:4], Y[:4]), {}, "too few rows"),
        (
            (X, Y, pd.DataFrame({"a": Z, "b": 2 * Z - X})),
            {},
            "b is collinear with a constant, x, a",
        ),
        ((X, Y, np.full(24, 0.1)), {}, "z1 is collinear"),
        ((LEVELS, Y, np.eye(4)[LEVELS, :2]), {}, "no kink left to test"),
        ((X, 2 * X + 1), {}, "straight line is a perfect fit"),
        ((X + 1e8, 2 * X + Z, Z), {}, "straight line is a perfect fit"),
        ((X, 0 * X), {}, "perfect fit"),
        ((X, abs(X - 0.5)), {"kinks": 2}, "one kink is a perfect fit"),
        ((X, np.where(LEVELS, Y, np.nan)), {}, "missing or infinite values in y"),
        ((X, Y[1:]), {}, "shape"),
        ((X, Y), {"kinks": 3}, "from 1 to 2"),
        ((X, Y), {"errors": "t"}, "'robust' or 'gaussian'"),
        ((X, Y), {"draws": 10**9}, "draws must be"),
        ((X, Y), {"level": 95}, "level"),
        ((X, Y), {"level": 0.9999}, "too few for the level"),
        ((np.arange(10_001), np.arange(10_001) % 7), {"kinks": 2}, "round it"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(asy.InputError, match=message):
        asy.kink_test(*arguments, **options)


@pytest.mark.parametrize(
    ("name", "x", "y", "kink", "rss", "davies"),
    [  # from R's segmented 1.6-2
        ("cars", "speed", "dist", 22.6699, 10208.1985, 0.154),
        ("trees", "Girth", "Volume", 15.4974, 296.01227, 0.00087),
        ("stagnant", "x", "y", 0.041106, 0.00914020, 1.3e-17),
    ],
)
def test_published_kinks(shared_data, name, x, y, kink, rss, davies):
    table = pd.read_csv(shared_data / f"{name}.csv")
    test = asy.kink_test(table[x], table[y], errors="gaussian")
    assert (test.kink, test.rss) == (pytest.approx(kink, rel=1e-5), pytest.approx(rss, rel=1e-6))
    assert test.p_estimate.low <= davies
    assert (test.p_value < 0.05) == (davies < 0.05)


def test_the_example_of_lm_br(shared_data):
    """Its p-value is Hotelling's bound. Its interval is a little wider than a simulated one."""
    cars = pd.read_csv(shared_data / "mtcars.csv")
    test = asy.kink_test(cars.wt, cars.mpg, cars.hp, errors="gaussian", draws=30_000)
    assert test.kink == 2.62
    assert test.slopes == pytest.approx((-8.81519, -2.51738), abs=1e-5)
    assert test.p_bound == pytest.approx(0.0110841, abs=1e-7)
    assert test.p_value == pytest.approx(0.0110841, abs=0.002)
    assert test.naive_p_value == pytest.approx(0.0014, abs=5e-5)
    assert test.interval == pytest.approx((2.138, 5.146), abs=0.03)
