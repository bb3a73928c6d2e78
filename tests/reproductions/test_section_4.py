import json

import numpy as np
import pandas as pd
import pytest

import asymptotics as asy
from asymptotics.fitting.proximal import fit_proximal_gradient, proximal_path
from asymptotics.reproductions.conclusions import conclusions, positive, within
from asymptotics.reproductions.designs import BOSTON_COLUMNS, Boston, Simulation
from asymptotics.reproductions.methods import Method

SMALL = Simulation(n=200, inputs=2, true_nodes=2, hidden=4, penalties=(0.01, 0.1))


@pytest.mark.parametrize("weights", [None, np.array([1, 0.5, np.inf, 3])])
def test_the_penalties_of_a_batch_do_not_affect_each_other(weights):
    rng = np.random.default_rng(0)
    data, start = SMALL.draw(rng), asy.TanhNetwork.from_nodes(rng.normal(size=(4, 4)), 0.7)
    penalties = [0, 0.1, 1, 50]
    fits, diverged = proximal_path(data.X, data.y, start, penalties, weights, steps=230)
    for penalty, fit in zip(penalties, fits, strict=True):
        plain = fit_proximal_gradient(
            data.X, data.y, 4, penalty, weights=weights, start=start, steps=230
        )
        assert np.allclose(fit.network.nodes, plain.network.nodes, atol=1e-4)
        assert fit.network.live == plain.network.live
        assert fit.objective == pytest.approx(plain.objective, rel=1e-5)
    assert fits[0].network.live > fits[2].network.live >= fits[3].network.live == 0
    assert not diverged


def test_a_run_grows_through_its_store(tmp_path):
    totals = {}
    options = {"steps": 60, "store": tmp_path / "fits.db"}
    asy.reproduce(SMALL, reps=5, recipe_reps=2, **options)
    grown = asy.reproduce(
        SMALL, reps=7, recipe_reps=6, progress=lambda k, _, n: totals.update({k: n}), **options
    )
    assert totals == {"Converged fits": 2, "Recipe fits": 4}
    assert grown.to_json() == asy.reproduce(SMALL, reps=7, recipe_reps=6, steps=60).to_json()
    assert "7 with converged fits, and the paper's recipe on 6" in grown.scope
    assert "60 steps" in grown.scope
    assert grown.conclusions[-1].findings[0].verdict == "supported"  # 60 steps stop short
    methods = json.loads(grown.to_json())["methods"]
    assert methods["recipe/adaptive/aic"]["unconverged"] == 6
    assert methods["converged/adaptive/aic"]["unconverged"] == 0


def test_both_fittings_see_the_same_data():
    dead = Simulation(n=50, inputs=1, true_nodes=1, hidden=1, penalties=(100,))
    methods = asy.reproduce(dead, reps=3, recipe_reps=3, steps=700).methods
    recipe, converged = (methods[k, "adaptive", "aic"].frame for k in ("recipe", "converged"))
    assert np.allclose(recipe["test_error"], converged["test_error"], rtol=1e-4)
    assert recipe["test_error"].nunique() == 3


def test_divergence_is_counted():
    rng = np.random.default_rng(0)
    wild = Boston(rng.normal(size=(20, 1)), 1e14 * rng.normal(size=20), 1, (1.0,))
    result = asy.reproduce(wild, reps=1, steps=50)
    assert result.failed("recipe") == 1
    assert "The recipe fits failed on 1" in str(result)
    assert result.warnings == ["The recipe fits failed on 1 of the splits."]


def test_verdicts_flip_and_need_evidence():
    gains = pd.Series([2, 3, 1, 2, 4, 2, 0, np.nan])
    assert positive("", gains).verdict == "supported"
    assert (positive("", gains).replicates, positive("", gains).ties) == (7, 1)
    assert positive("", -gains).verdict == "refuted"
    for weak in (gains - 2, gains[:5], 0 * gains):
        assert positive("", weak).verdict == "inconclusive"
    verdicts = [within("", gains.dropna(), *band).verdict for band in [(0, 4), (5, 9), (2, 9)]]
    assert verdicts == ["supported", "refuted", "inconclusive"]


@pytest.mark.parametrize(("sign", "verdict"), [(1, "supported"), (-1, "refuted")])
def test_conclusions_point_the_right_way(sign, verdict):
    wobble = np.arange(8) % 2

    def verdicts(design, **frames):
        keys = [("converged", name, None if name == "erm" else "aic") for name in frames]
        methods = {key: Method(*key, pd.DataFrame(frames[key[1]])) for key in keys}
        return [one.findings[0].verdict for one in conclusions(design, methods, pd.DataFrame())]

    sizes = {"group_lasso": {"nodes": 14 + wobble}, "adaptive": {"nodes": [6 + 3 * sign] * 8}}
    assert verdicts(Simulation(), **sizes) == [verdict]
    pruned = {"nodes": 20 - 10 * sign + wobble, "train_error": 5, "test_error": 15 - 6 * sign}
    erm = {"train_error": 4, "test_error": 15 + wobble}
    assert verdicts(Boston(np.empty(0), np.empty(0)), adaptive=pruned, erm=erm) == [verdict] * 3


def test_boston_splits_and_files():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(506, 14)), columns=BOSTON_COLUMNS)
    design = Boston.load(
        table.iloc[:, ::-1].rename(columns={"b": "black", "rm": "RM"}).assign(id=1)
    )
    assert np.array_equal(np.column_stack([design.X, design.y]), table)
    split = design.draw(np.random.default_rng(0))
    assert (len(split.y), len(split.y_test), len({*split.y, *split.y_test})) == (379, 127, 506)
    assert np.allclose(split.X.mean(axis=0), 0) and np.allclose(split.X.std(axis=0), 1)
    for bad in (table.drop(columns="b"), table.head(100), table.assign(zn=np.nan)):
        with pytest.raises(asy.InputError):
            Boston.load(bad)


def test_the_rows_that_the_reader_leaves_out_are_named(command, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).integers(9, size=(506, 14)), None, BOSTON_COLUMNS)
    file, runs = tmp_path / "boston.csv", []
    options = "--reps", 1, "--converged-only", "--jobs", 1, "--out", tmp_path, "--json"
    for rows in (table, table[1:]):
        named = rows.rename(index="tract {}".format)
        pd.concat([named, rows.sum().to_frame("Total").T]).to_csv(file, index_label="town")
        runs.append(command("reproduce", "boston", "--data", file, *options))
    [note] = runs[0].json["notes"]
    assert note.startswith("Left out") and "Left out" in (tmp_path / "index.html").read_text()
    assert "not 505. Left out" in runs[1].err


def test_the_boston_command(command, tmp_path):
    pytest.importorskip("mlxtend")
    options = "--reps", 1, "--steps", 50, "--jobs", 1, "--out", tmp_path, "--json"
    run = command("reproduce", "boston", *options)
    assert run.status == 0 and len(run.json["methods"]) == 10
    assert 0 < run.json["methods"]["converged/adaptive/aic"]["nodes"]["value"] < 25
    verdicts = {found["verdict"] for one in run.json["conclusions"] for found in one["findings"]}
    assert verdicts == {"inconclusive"}
    page = (tmp_path / "index.html").read_text()
    assert "Black residents" in page and "Figure 3, by AIC" in page


def test_the_simulation_command(command, tmp_path):
    options = "--reps", 1, "--converged-only", "--jobs", 1, "--out", tmp_path
    run = command("reproduce", "simulation", *options)
    assert run.status == 0 and "recipe was not run" in " ".join(run.out.split())
    assert json.loads((tmp_path / "results.json").read_text())["replicates"]["recipe"] == 0
    for bad in (["--reps", 2, "--recipe-reps", 3], ["--reps", 0], ["--steps", 0]):
        assert command("reproduce", "simulation", *bad, "--out", tmp_path).status == 2
