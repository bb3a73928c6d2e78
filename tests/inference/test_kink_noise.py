"""Dependent, clustered and weighted noise, dates, and a jump as the kink's rival."""

import datetime

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from matplotlib.figure import Figure
from scipy.signal import lfilter

import asymptotics as asy
from asymptotics.fitting.relu.spans import residuals, span
from asymptotics.inference.kinks.bends import direction
from asymptotics.inference.kinks.bootstrap import cluster_scores, noise
from asymptotics.inference.kinks.correlations import Chain, Correlation
from asymptotics.inference.kinks.dependence import weigh_dependence
from asymptotics.inference.kinks.lines import best_line
from asymptotics.inference.kinks.sample import Sample
from asymptotics.inference.kinks.scan import Scan
from asymptotics.inference.kinks.shapes import competitors
from asymptotics.inference.kinks.significance import significance
from asymptotics.inference.kinks.variances import noise_scales


def autoregression(rng, n, rho, lag=1):
    return lfilter([1], [1, *[0] * (lag - 1), -rho], rng.normal(size=n + 100))[100:]


def clustered(rng, count, size, shared=0.7):
    groups = np.repeat(np.arange(count), size)
    return groups, shared * rng.normal(size=count)[groups] + rng.normal(size=len(groups))


def noise_and_p_value(sample, errors="robust"):
    """Those of `kink_test`, without the cost of its intervals."""
    fit = best_line(sample, 1)
    found = weigh_dependence(fit, competitors(sample, fit.knots, ()))
    allowed = found if errors == "robust" else found.ignored()
    return found, significance(sample, (), errors, allowed, 99, 0).p_value


def bend(x, kink):
    return np.maximum(x - kink, 0)


@pytest.mark.parametrize("ratio", [None, 0.7])
@pytest.mark.parametrize("rho", [-0.4, 0, 0.8])
def test_a_chain_agrees_with_its_dense_covariance(rho, ratio):
    rng = np.random.default_rng(0)
    groups, loads = rng.permutation(np.arange(13) % 5), rng.uniform(1, 2, 13)
    gaps = np.array([1, 1, 3, np.inf, 1])
    chain = Chain(groups, gaps, loads)
    places = np.where(np.isinf(gaps), 1e4, gaps).cumsum().astype(int)
    serial = float(rho) ** abs(places - places[:, None])
    members = np.eye(5)[groups] * loads[:, None] / np.sqrt(np.mean(loads**2))
    units = members / np.linalg.norm(members, axis=0)
    added = units @ (serial - np.eye(5)) @ units.T
    dense = np.eye(13) + (added if ratio is None else ratio * members @ serial @ members.T)
    model = Correlation(chain, rho, ratio)
    white, determinant = model.whitened(np.eye(13))
    assert white.T @ dense @ white == pytest.approx(np.eye(13), abs=1e-10)
    assert determinant == pytest.approx(np.linalg.slogdet(dense)[1])
    assert model.variance(loads - 1) == pytest.approx((loads - 1) @ dense @ (loads - 1))


def test_a_season_multiplies_an_autoregression():
    rows, ones = np.arange(60), np.ones(60)
    order = np.argsort(rows % 4, kind="stable")
    season = Correlation(Chain(order.argsort(), np.where(order < 4, np.inf, 1), ones), 0.5, None)
    model = Correlation(Chain(rows, ones, ones, season), 0.4, None)
    white, determinant = model.whitened(np.eye(60))
    assert white[30:24:-1, 30] / white[30, 30] == pytest.approx([1, -0.4, 0, 0, -0.5, 0.2])
    dense = np.linalg.inv(white @ white.T)
    assert determinant == pytest.approx(np.linalg.slogdet(dense)[1])
    assert model.variance(rows - 9.0) == pytest.approx((rows - 9) @ dense @ (rows - 9))


def test_the_cluster_bootstrap_equals_refitting_each_draw():
    rng = np.random.default_rng(0)
    x, clusters = rng.random(40), np.arange(40) % 7
    basis = span(x)
    e, along = residuals(rng.normal(size=40), basis), direction(bend(x, np.c_[[0.3, 0.6]]), basis)
    ours = np.concatenate([*cluster_scores(e, basis, along, clusters, 9, np.random.default_rng(1))])
    signs = np.vstack([np.ones(7), *noise("robust", np.ones(7), 9, np.random.default_rng(1))])
    totals = (residuals(signs[:, clusters] * e, basis)[:, None] * along) @ np.eye(7)[clusters]
    variances = (totals**2).sum(axis=2) + 4 * (along**4).sum(axis=1) * np.mean(e**2)
    assert ours == pytest.approx((totals.sum(axis=2) ** 2 / variances).max(axis=1))


def panel(rng, rho, level):
    """Eight sites at 25 times, with a level for each site and a shock to all at each time."""
    site, time = np.divmod(np.arange(200), 25)
    shared = autoregression(rng, 25, rho)[time] + level * rng.normal(size=8)[site]
    return time, shared + rng.normal(size=200), site


DEPENDENT = {
    "serial correlation along x": lambda rng: (np.arange(80), autoregression(rng, 80, 0.7)),
    "seasonal correlation, 7": lambda rng: (np.arange(140), autoregression(rng, 140, 0.7, 7)),
    "same x": lambda rng: clustered(rng, 14, 10),
    "order of the rows": lambda rng: (
        autoregression(rng, 120, 0.95),
        autoregression(rng, 120, 0.9),
    ),
}


@pytest.mark.parametrize("kind", DEPENDENT)
def test_dependence_is_named_and_a_straight_line_survives_it(kind):
    rng = np.random.default_rng(0)
    samples = [Sample.of(*DEPENDENT[kind](rng)) for _ in range(30)]
    default, control = (
        [noise_and_p_value(sample, errors) for sample in samples]
        for errors in ("robust", "independent")
    )
    assert sum(p <= 0.05 for _, p in default) <= 4
    assert sum(p <= 0.05 for _, p in control) >= 8
    assert sum(kind in (found.description or "") for found, _ in default) >= 20


@pytest.mark.parametrize(("rho", "level", "named"), [(0.7, 0, False), (0, 1, False), (0, 1, True)])
def test_a_straight_line_survives_shocks_that_all_sites_feel(rho, level, named):
    rng = np.random.default_rng(0)
    panels = [panel(rng, rho, level) for _ in range(25)]
    samples = [Sample.of(x, y, cluster=site if named else None) for x, y, site in panels]
    assert sum(noise_and_p_value(sample)[1] <= 0.05 for sample in samples) <= 4
    assert sum(noise_and_p_value(sample, "independent")[1] <= 0.05 for sample in samples) >= 7


def test_the_first_row_of_a_short_series_does_not_hide_a_strong_kink():
    rng, x = np.random.default_rng(0), np.arange(50)
    samples = (Sample.of(x, bend(x, 25) + autoregression(rng, 50, 0.5)) for _ in range(20))
    assert sum(noise_and_p_value(sample)[1] <= 0.05 for sample in samples) >= 17


def test_a_strong_kink_is_found_in_dependent_noise_with_wider_intervals():
    x = np.arange(300)
    y = 0.1 * bend(x, 150) + autoregression(np.random.default_rng(0), 300, 0.5)
    test, plain = (asy.kink_test(x, y, errors=e, draws=499) for e in ("robust", "independent"))
    assert test.p_value < 0.01 and test.kink == plain.kink
    # The variance of a smooth contrast is (1 + ρ)/(1 − ρ) = 3 times as large.
    assert np.divide(test.slope_errors, plain.slope_errors) == pytest.approx([3**0.5] * 2, rel=0.3)
    assert np.ptp(test.interval) > 1.3 * np.ptp(plain.interval)
    assert "allow for it" in test.warnings[0] and "not valid" in plain.warnings[0]


@pytest.mark.parametrize(
    ("truth", "favoured"),
    [
        (lambda x: 60 * bend(x, 0.4), "kink"),
        (lambda x: 4 * np.sin(9 * x), "smooth"),
        (lambda x: 5 * (x > 0.3), "jump"),
        (lambda x: 9 * (x > 0.6) - 30 * bend(x, 0.6), "jump"),
    ],
)
def test_a_true_shape_is_not_taken_for_dependence(truth, favoured):
    x = np.linspace(0, 1, 400)
    test = asy.kink_test(x, truth(x) + np.random.default_rng(0).normal(size=400), draws=199)
    assert test.favoured == favoured and test.p_value < 0.05 and test.warnings == ()
    assert test.summary.startswith("A jump") == (favoured == "jump")


def test_a_curve_that_a_drift_could_explain_is_said_to_be_either():
    x = np.arange(80)
    test = asy.kink_test(x, autoregression(np.random.default_rng(0), 80, 0.9), draws=199)
    assert test.p_value > 0.05 and test.favoured == "smooth" and "that drifts" in test.summary


def test_the_jump_is_the_best_of_all_and_a_random_walk_has_none():
    rng = np.random.default_rng(0)
    x, z, w = np.arange(60), rng.normal(size=60), rng.uniform(0.5, 2, 60)
    y = z + 4 * (x >= 25) + rng.normal(size=60)
    test = asy.kink_test(x, y, z, weights=w, draws=99)
    fits = [sm.WLS(y, np.column_stack([x**0, x, z, x > t]), w).fit() for t in range(2, 57)]
    best = min(fits, key=lambda fit: fit.ssr)
    assert (test.jump.rss, test.jump.size) == pytest.approx((best.ssr, best.params[-1]))
    assert "between x = 24 and 25" in test.summary
    walks = (asy.kink_test(x, rng.normal(size=60).cumsum(), draws=99) for _ in range(15))
    assert sum(walk.summary.startswith("A jump") for walk in walks) <= 2


def test_unequal_variances_are_not_taken_for_dependence():
    rng, doubts = np.random.default_rng(0), []
    for x in rng.random((20, 400)):
        y = 2.5 * bend(x, 0.3) + rng.normal(0, 0.2 + 1.6 * x)
        doubts.append(noise_and_p_value(Sample.of(x, y))[0].probability)
    assert np.mean(doubts) < 0.25


def test_a_file_sorted_by_y_is_not_taken_for_a_series():
    rng = np.random.default_rng(0)
    x = rng.random(100)
    y = 3 * x + 2 * bend(x, 0.5) + rng.normal(0, 0.5, 100)
    tests = [asy.kink_test(x[rows], y[rows], draws=199) for rows in (slice(None), y.argsort())]
    assert tests[0].p_value == tests[1].p_value


def test_the_p_value_is_withheld_where_shared_noise_cannot_be_ruled_out():
    x, e = clustered(np.random.default_rng(0), 5, 20, shared=0)
    y = e + 1.2 * bend(x, 2)
    test = asy.kink_test(x, y, draws=499)
    assert np.isnan(test.p_value) and "only 5 values of x" in test.withheld in test.summary
    assert "withheld" in str(test) and "nan" not in str(test)
    alone = asy.kink_test(x, y, errors="independent", draws=499).p_value
    assert alone < 0.01 and test.withheld.endswith(f"p = {alone:.2g}")
    assert asy.kink_test(x, y + 5 * bend(x, 2), draws=499).p_value < 0.05
    assert asy.kink_test(x, y, cluster=np.arange(100) % 20, draws=499).p_value < 0.05
    assert "the data have 5" in asy.kink_test(x, y, cluster=x, draws=499).withheld


def test_copies_of_rows_add_nothing_once_they_are_named_as_clusters():
    rng = np.random.default_rng(0)
    x = rng.random(80)
    y = 12 * bend(x, 0.5) + rng.normal(0, 0.3, 80)
    once = asy.kink_test(x, y, errors="independent", draws=199)
    copies = np.tile(x, 6), np.tile(y, 6) + rng.normal(0, 0.01, 480)
    named = asy.kink_test(*copies, cluster=[f"unit {i % 80}" for i in range(480)], draws=199)
    assert named.slope_errors == pytest.approx(once.slope_errors, rel=0.35)
    assert np.ptp(named.interval) == pytest.approx(np.ptp(once.interval), rel=0.4)


def test_the_size_of_the_noise_is_fitted_only_where_it_changes():
    rng = np.random.default_rng(0)
    x, e = np.sort(rng.lognormal(size=500)), rng.normal(size=500)
    assert (noise_scales(x, e) == 1).all()
    assert np.log(noise_scales(x, x * e) / x)[x > 1].std() < 0.2


@pytest.mark.parametrize("kinks", [1, 2])
@pytest.mark.parametrize("seed", range(4))
def test_whole_weights_give_the_fit_of_repeated_rows(kinks, seed):
    rng = np.random.default_rng(seed)
    x, z, w = rng.random(30).round(2), rng.normal(size=30), rng.integers(1, 9, 30)
    y = z + 2 * bend(x, 0.5) + rng.normal(0, 0.3, 30)
    ours = asy.fit_kink(x, y, z, kinks=kinks, weights=w)
    same = asy.fit_kink(x.repeat(w), y.repeat(w), z.repeat(w), kinks=kinks)
    assert ours.rss == pytest.approx(same.rss) and ours(x) == pytest.approx(same(x))
    sample = Sample.of(x, y, z, weights=w)
    e = residuals(sample.centred, sample.line)
    fall = Scan(sample.x, sample.line, sample.roots).largest(e[None])[0]
    assert e @ e - fall == pytest.approx(asy.fit_kink(x, y, z, weights=w).rss)


@pytest.mark.parametrize(("errors", "cov"), [("gaussian", "nonrobust"), ("independent", "HC3")])
def test_weighted_slope_errors_are_those_of_statsmodels_on_any_scale(errors, cov):
    rng = np.random.default_rng(0)
    x, sd = rng.random(100), rng.choice([0.01, 0.1], 100)
    y = 3 * bend(x, 0.5) + sd * rng.normal(size=100)
    test, other = (
        asy.kink_test(x, y, weights=c / sd**2, errors=errors, draws=199) for c in (1, 1e-9)
    )
    pieces = np.eye(2)[(x > test.kink) * 1]
    lines = sm.WLS(y, np.column_stack([pieces * x[:, None], pieces]), sd**-2).fit(cov_type=cov)
    assert test.slope_errors == pytest.approx(lines.bse[:2])
    assert np.append(other.interval, other.slope_intervals) == pytest.approx(
        np.append(test.interval, test.slope_intervals), rel=1e-4
    )


DAYS = pd.date_range("2020-02-01", periods=60)


@pytest.mark.parametrize(
    "dates",
    [DAYS, DAYS.to_numpy("datetime64[D]"), list(DAYS.date), pd.Series(DAYS.tz_localize("UTC"))],
)
def test_dates_give_what_days_give(dates):
    days = np.arange(60)
    y = bend(days, 29) + np.random.default_rng(0).normal(0, 0.3, 60)
    test, same = (asy.kink_test(x, y, draws=199) for x in (dates, days))
    assert (test.p_value, test.slopes) == (same.p_value, same.slopes)
    assert test.kink.round("D").date() == datetime.date(2020, 3, 1)
    assert test.interval[0] < asy.fit_kink(dates, y).kink == test.kink < test.interval[1]
    assert test.facts()["kink"] == "2020-03-01" and "= 2020-03-01" in test.summary
    assert test.fit(dates) == pytest.approx(same.fit(days))
    assert "2020-02" in test.plot(Figure().subplots()).get_xticklabels()[0].get_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": np.arange(60)}, r"weights\[0\] is 0"),
        ({"weights": np.ones(3)}, "shape"),
        ({"weights": np.full(60, np.nan)}, "missing"),
        ({"cluster": ["a", None] * 30}, r"cluster\[1\] is missing"),
        ({"cluster": [1, 2]}, "shape"),
        ({"cluster": [1] * 60}, "one cluster"),
        ({"cluster": np.arange(60), "errors": "gaussian"}, "no clusters"),
        ({"x": DAYS.where(DAYS.day != 3)}, "missing values in x"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(asy.InputError, match=message):
        asy.kink_test(**{"x": DAYS, "y": np.arange(60) % 7} | options)
