import json

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import asymptotics as asy


def mean_error(n, rng):
    return {"error": abs(rng.normal(size=n).mean())}


def test_results_depend_on_neither_workers_nor_order_nor_the_other_cells():
    whole = asy.sweep(mean_error, [10, 40, 160], 30, seed=3).frame
    assert_frame_equal(whole, asy.sweep(mean_error, [160, 10, 40], 30, seed=3, jobs=2).frame)
    part = asy.sweep(mean_error, [40], 7, seed=3).frame
    assert part["error"].tolist() == whole[whole["n"] == 40]["error"].head(7).tolist()
    assert whole["error"].is_unique
    assert not np.isin(asy.sweep(mean_error, [40], 7, seed=4).frame["error"], whole["error"]).any()


def test_the_mean_squared_error_of_a_mean_is_one_over_n():
    errors = asy.sweep(mean_error, [25], 2000).samples("error")[25]
    assert np.mean(25 * errors**2) == pytest.approx(1, abs=4 * np.sqrt(2 / 2000))


def test_factors_closures_and_replay():
    shift = 100
    study = asy.sweep(
        lambda n, rng, scale: shift + scale * rng.random(),
        [1, 2],
        3,
        factors={"scale": [1, 50]},
        jobs=2,
    )
    assert len(study.frame) == 12
    assert study.replay(2, 1, scale=50) == study.samples(scale=50)[2][1] > shift


def test_a_vectorised_trial_extends_without_changing_earlier_replicates():
    def trial(n, rng, size):
        return rng.normal(size=(size, n)).mean(axis=1)

    few, many = (asy.sweep(trial, [5], reps, batch=8) for reps in (11, 30))
    assert few.frame["value"].tolist() == many.frame["value"].head(11).tolist()
    assert many.replay(5, 20) == many.frame["value"][20]


def test_a_study_summarises_plots_and_saves(tmp_path):
    study = asy.sweep(
        lambda n, rng, k: k / n / (n < 4) + 0 * rng.random(), [1, 2, 4], 3, factors={"k": [1, 6]}
    )
    assert study.summary == "18 replicates in 6 cells, of which 6 failed."
    (warning,) = study.warnings
    assert warning.startswith("6 failed: ZeroDivisionError")
    (plot,) = study.document().plots()
    drawn = {layer.label: list(layer.y) for layer in plot.layers}
    assert drawn == {"k = 1": [1, 0.5], "k = 6": [6, 3]}
    study.save(tmp_path)
    saved = json.loads((tmp_path / "results.json").read_text())["replicates"]
    assert saved["value"][::3] == [1, 6, 0.5, 3, None, None]


@pytest.mark.parametrize("value", [-1, np.inf, np.nan])
def test_any_study_can_be_saved(tmp_path, value):
    asy.sweep(lambda n, rng: value, [1], 2).save(tmp_path)
    assert "2 replicates in 1 cell," in (tmp_path / "index.html").read_text()


def test_exceptions_and_nans_are_kept_with_their_cause():
    def trial(n, rng):
        return {1: 0.5, 2: np.nan}[n]

    study = asy.sweep(trial, [1, 2, 3], 2)
    assert study.failures["n"].tolist() == [2, 2, 3, 3]
    assert "NaN" in study.failures["failure"].iloc[0]
    assert "in trial" in study.failures["failure"].iloc[-1]
    assert study.failures["failure"].iloc[-1].endswith("KeyError: 3\n")


@pytest.mark.parametrize("jobs", [1, 2])
def test_trials_run_on_one_thread_and_settings_are_restored(jobs):
    import threadpoolctl
    import torch

    def threads(n, rng):
        import torch

        pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
        return max(torch.get_num_threads(), *pools)

    before = torch.get_num_threads(), np.random.get_state()[1].tolist()  # noqa: NPY002
    assert set(asy.sweep(threads, [1], 4, jobs=jobs).frame["value"]) == {1}
    assert before == (torch.get_num_threads(), np.random.get_state()[1].tolist())  # noqa: NPY002


@pytest.mark.parametrize(
    "options",
    [{"n": []}, {"n": [0]}, {"n": [2.5]}, {"reps": 0}, {"reps": 10**9}, {"jobs": 0}, {"seed": -1}],
)
def test_bad_designs_are_refused(options):
    with pytest.raises(asy.InputError):
        asy.sweep(mean_error, **{"n": [5], "reps": 2, **options})
