import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from statsmodels.regression.linear_model import OLS

import asymptotics as asy

N = np.geomspace(100, 100_000, 8).round()


def errors(seed=0, slope=-0.5, reps=30):
    return np.abs(np.random.default_rng(seed).normal(size=(len(N), reps))) * N[:, None] ** slope


def long(table):
    reps = table.shape[1]
    return pd.DataFrame(
        {"n": N.repeat(reps), "rep": np.tile(range(reps), len(N)), "error": table.ravel()}
    )


def kde_mise(n):
    """Exactly, for normal data, a Gaussian kernel and the normal reference bandwidth."""
    h = (4 / 3 / n) ** 0.2
    terms = 1 / (n * h) + (1 - 1 / n) / np.sqrt(1 + h**2) - 2**1.5 / np.sqrt(2 + h**2) + 1
    return terms / (2 * np.sqrt(np.pi))


@pytest.mark.parametrize(
    ("statistic", "summary"),
    [
        ("mean", lambda e: e.mean(axis=1)),
        ("median", lambda e: np.median(e, axis=1)),
        ("rmse", lambda e: np.sqrt((e**2).mean(axis=1))),
        ("q0.9", lambda e: np.quantile(e, 0.9, axis=1)),
    ],
)
def test_slope_and_constant_are_those_of_the_users_own_script(statistic, summary):
    slope, intercept = np.polyfit(np.log(N), np.log(summary(errors())), 1)
    rate = asy.fit_rate(N, errors(), statistic=statistic)
    assert (rate.slope, rate.constant) == pytest.approx((slope, np.exp(intercept)))
    textbook = OLS(np.log(summary(errors())), np.vander(np.log(N), 2)).fit().conf_int()[0]
    assert rate.regression.interval == pytest.approx(tuple(textbook))
    assert rate.verdict is None and rate.warnings == []


def test_every_layout_and_any_units_give_the_same_answer():
    table, frame = errors(), long(errors())
    wide = pd.DataFrame(table, pd.Index(N, name="N"), [f"rep{k}" for k in range(30)])
    rates = [
        asy.fit_rate(N, table),
        asy.fit_rate(N, table.T * 1e-200),
        asy.fit_rate(frame.sample(frac=1, random_state=0)),
        asy.fit_rate(frame["n"], frame["error"], replicate=frame["rep"]),
        asy.fit_rate("size", "loss", data=frame.set_axis(["Size", "seed", "Loss"], axis=1)),
        asy.fit_rate(wide),
        asy.fit_rate(pd.DataFrame(table.T, columns=[f"n={n:g}" for n in N])),
    ]
    for rate in rates:
        assert rate.interval == pytest.approx(rates[0].interval)


def test_the_standard_error_matches_the_delta_method():
    x = np.log(N) - np.log(N).mean()
    expected = np.sqrt((np.pi / 2 - 1) / 2000 / (x @ x))
    low, high = asy.fit_rate(N, errors(reps=2000)).interval
    assert (high - low) / 2 / 1.96 == pytest.approx(expected, rel=0.08)


def test_seeds_shared_across_n_widen_the_interval_as_they_should():
    rng, n = np.random.default_rng(0), np.geomspace(100, 10_000, 60)
    tilts = rng.normal(0, 0.2, 40)
    table = n[:, None] ** -0.5 * (n[:, None] / 1000) ** tilts
    expected = 2.02 * tilts.std(ddof=1) / np.sqrt(40)
    for rate in (asy.fit_rate(n, table), asy.fit_rate(n.repeat(40), table.ravel())):
        assert np.diff(rate.interval)[0] / 2 == pytest.approx(expected, rel=0.2)


def test_coverage_size_and_power_on_simulated_studies():
    rates = [asy.fit_rate(N, errors(seed, reps=100), theory="n^-1/2") for seed in range(100)]
    assert 89 <= sum(rate.interval[0] < -0.5 < rate.interval[1] for rate in rates) <= 99
    assert sum(rate.verdict == "supported" for rate in rates) >= 90
    assert not any(rate.verdict == "refuted" for rate in rates)
    for wrong in ("n^-0.35", "n^-0.65"):
        verdicts = [rate.compare(wrong).verdict for rate in rates]
        assert verdicts.count("refuted") >= 90 and verdicts.count("supported") <= 2
    assert sum(bool(rate.warnings) for rate in rates) <= 1


@pytest.mark.parametrize(
    ("theory", "verdict"),
    [
        ("n^-1/2", "supported"),
        ("n^-1/4", "refuted"),
        ("O(n^-1/4)", "supported"),
        ("O_p(sqrt(log(n)/n))", "supported"),
        ("O(1/n)", "refuted"),
        (lambda n: 7 / n**0.5, "supported"),
    ],
)
def test_an_order_and_a_bound_are_different_claims(theory, verdict):
    assert asy.fit_rate(N, errors(), theory=theory).verdict == verdict


@pytest.mark.parametrize("count", [3, 4, 5, 9, 50])
def test_true_theorems_survive_their_lower_order_terms(count):
    n = np.geomspace(100, 10_000, count)
    rate = asy.fit_rate(n, kde_mise(n), theory="n^-4/5")
    assert rate.slope == pytest.approx(-0.74, abs=0.005)
    assert rate.verdict == ("supported" if count >= 5 else "inconclusive")
    assert rate.compare("n^-1/2").verdict == ("refuted" if count >= 5 else "inconclusive")
    assert asy.fit_rate(n, n**-0.24995, theory="n^-1/4").verdict == "supported"
    assert asy.fit_rate(n, n**-0.5 + 30 / n, theory="n^-1/2").verdict != "refuted"


def test_the_limiting_slope_sees_past_a_transient_and_a_plateau_refutes_a_bound():
    n = np.geomspace(100, 10_000, 12)
    assert asy.fit_rate(n, n**-0.5 + 30 / n).limiting_slope.value == pytest.approx(-0.5, abs=0.02)
    plateau = asy.fit_rate(n, 0.01 + 100 / n**1.5, theory="O(n^-1/4)")
    assert plateau.slope < -0.4 and plateau.verdict == "refuted"
    assert "cut-off" in plateau.warnings[0]


def test_a_faster_rate_is_never_supported_and_is_refuted_once_no_transient_can_explain_it():
    n = np.geomspace(100, 1e8, len(N))
    assert asy.fit_rate(N, errors(0, -1, 100), theory="n^-1/2").verdict != "supported"
    assert asy.fit_rate(n, errors(0, 0, 100) / n[:, None], theory="n^-1/2").verdict == "refuted"


def test_a_gap_that_is_closing_ever_faster_refutes_nothing():
    n = np.geomspace(10, 1000, 9)
    assert asy.fit_rate(n, 1 / (1 + n / 1000), theory="1/n").verdict == "inconclusive"


def test_noisy_data_say_what_would_separate_two_rates():
    rate = asy.fit_rate(N[:4], errors(reps=10)[:4], theory="n^-1/2")
    assert rate.verdict == "inconclusive" and "needs n up to" in " ".join(str(rate).split())


def test_outliers_are_named_and_block_a_verdict_on_the_mean_only():
    table = errors(reps=100)
    table[2, 17] = 1e6
    rate = asy.fit_rate(N, table, theory="n^-1/2")
    assert rate.verdict == "inconclusive" and "n = 720, replicate 17" in rate.warnings[0]
    assert asy.fit_rate(N, table, theory="n^-1/2", statistic="median").verdict == "supported"


def test_failures_and_zeros_are_counted_and_many_failures_block_a_verdict():
    frame = long(errors())
    frame.loc[[3, 40], "error"] = [np.nan, 0]
    rate = asy.fit_rate(frame, theory="n^-1/2")
    assert rate.verdict == "supported" and rate.table["failed"].tolist() == [1] + [0] * 7
    assert "row 3" in rate.warnings[0] and "row 40" in rate.warnings[1]
    frame.loc[220:, "error"] = np.nan
    assert asy.fit_rate(frame, theory="n^-1/2").verdict == "inconclusive"


def test_one_run_followed_along_n_gets_no_verdict():
    n = np.arange(1, 5001)
    path = np.abs(np.random.default_rng(0).normal(size=5000).cumsum() / n)
    assert asy.fit_rate(n, path, theory="n^-1/2").verdict == "inconclusive"


def test_groups_are_never_pooled_unasked():
    frame = pd.concat([long(errors()).assign(method="a"), long(errors(1, -0.1)).assign(method="b")])
    for table in (frame, frame.drop(columns="rep")):
        with pytest.raises(asy.InputError, match="--by method"):
            asy.fit_rate(table)
    rates = asy.fit_rates(frame, by="method", theory="n^-1/2")
    assert {label: rate.verdict for label, rate in rates.items()} == {
        "a": "supported",
        "b": "refuted",
    }


@pytest.mark.parametrize(
    "table",
    [
        asy.sweep(
            lambda n, rng, a: rng.random() / n**a, [1, 9, 81], [9, 6, 3], factors={"a": [1, 2]}
        ),
        long(errors()).assign(rep=range(240), method=["ols", "knn"] * 120),
        long(errors()).assign(method=np.repeat(["ols", "knn"] * 4, 30)),
        long(errors(reps=5)).drop(columns="rep").assign(d=[1, 2, 3, 5, 10] * 8),
        pd.DataFrame(errors(reps=3), pd.Index(N, name="n"), ["d=1", "d=2", "d=3"]),
        pd.DataFrame(errors(reps=2).T, columns=N).assign(**{"": ["ols", "knn"]}),
    ],
)
def test_other_ways_of_holding_several_methods_are_not_pooled_either(table):
    with pytest.raises(asy.InputError, match=r"--by|--error"):
        asy.fit_rate(table)


def test_columns_that_only_describe_a_replicate_are_no_groups():
    rng = np.random.default_rng(0)
    extra = {"status": rng.choice(["ok", "cap"], 240, p=[0.8, 0.2]), "steps": rng.poisson(5, 240)}
    frame = long(errors()).assign(**extra).rename(columns={"error": "se"})
    assert asy.fit_rate(frame, "se").slope == asy.fit_rate(N, errors()).slope


def test_a_bound_is_not_supported_while_the_error_turns_upwards():
    curve = (1 / N + 3e-10 * N)[:, None]
    rates = [
        asy.fit_rate(N, errors(seed, 0, 100) * curve, theory="O(n^-1/2)") for seed in range(20)
    ]
    assert "supported" not in {rate.verdict for rate in rates}


def test_a_study_is_read_directly_and_drawn_on_the_users_axes():
    study = asy.sweep(lambda n, rng: abs(rng.normal()) / n**0.5, [100, 1000, 10_000], 200)
    rate, ax = asy.fit_rate(study, theory="n^-1/2"), Figure().subplots()
    assert rate.verdict == "supported" and rate.plot(ax) is ax
    assert ax.get_legend_handles_labels()[1][1:] == [f"slope {rate.estimate}", "theory: $n^{-1/2}$"]
    assert rate.latex().count(r"\\") == 4 and r"\toprule" in rate.latex()


@pytest.mark.parametrize(
    ("n", "error", "options", "message"),
    [
        ([1, 2], [1, 1], {}, "three sizes"),
        ([1, 2, 3], [1, -1, 1], {}, "row 1 is negative"),
        ([1, 2, 3], [1, 0, 1], {}, "n = 2 is zero"),
        ([0, 2, 3], [1, 1, 1], {}, "row 0 must be a positive"),
        ([1, 2, 3], [1, "x", 1], {}, "row 1 is not a number"),
        ([1, 2, 3], [1, 1], {}, "lengths differ"),
        ([1, 2, 3], np.ones((3, 3)), {}, "--axis"),
        ([1, 2, 3], [np.nan] * 3, {}, "three sizes"),
        ([1, 2, 3], [3, 2, 1], {"theory": "log(n)/n"}, "at n = 1"),
        ([1, 2, 3], [3, 2, 1], {"theory": "n^(-1/d)"}, "give d a value"),
        ([1, 2, 3], [3, 2, 1], {"statistic": "mode"}, "mean, median"),
    ],
)
def test_bad_input_is_named(n, error, options, message):
    with pytest.raises(asy.InputError, match=message):
        asy.fit_rate(n, error, **options)
