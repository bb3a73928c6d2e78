import json

import numpy as np
import pandas as pd
import pytest

import asymptotics as asy

TRUTH = asy.TanhNetwork.from_nodes([(2, -1, 0.5, 1.5), (-1, -1.5, -0.5, -1.2)], 0.3)


@pytest.fixture
def data():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(400, 2))
    return X, TRUTH(X) + 0.3 * rng.normal(size=400)


def test_the_command(command, data, tmp_path):
    X, y = data
    pd.DataFrame({"a": X[:, 0], "b$": X[:, 1], "y": y}).to_csv(tmp_path / "data.csv")
    options = "--hidden", 4, "--repeats", 1, "--out", tmp_path / "report", "--json"
    run = command("select", tmp_path / "data.csv", "--y", "y", *options)
    assert (run.status, run.json["format"], run.json["hidden_nodes"]) == (0, 1, 2)
    assert run.json["inputs"] == ["a", "b$"]
    assert run.json["resampled_counts"] == [2] * 5
    assert run.json["warnings"] == []
    errors = run.json["held_out_error"]
    assert errors["selected"]["low"] < 0.3**2 < errors["selected"]["high"]
    assert errors["constant"]["value"] == pytest.approx(y.var(), rel=0.02)
    line = np.linalg.lstsq(np.column_stack([X, np.ones(400)]), y)[1][0] / 400
    assert line < errors["linear"]["value"] < 1.05 * line
    network = asy.TanhNetwork(**{k: np.array(v) for k, v in run.json["network"].items()})
    assert np.mean((network(X) - TRUTH(X)) ** 2) < 0.01
    assert json.loads((tmp_path / "report" / "results.json").read_text()) == run.json
    assert "support 2 hidden nodes" in (tmp_path / "report" / "index.html").read_text()


def test_units_change_nothing(data):
    X, y = data
    plain = asy.select_hidden_nodes(X, y, 4, repeats=0).estimator
    other = asy.select_hidden_nodes(
        X * [-1e9, 1e-7] + [3e9, 0], 5 - 1e4 * y, 4, repeats=0
    ).estimator
    assert np.array_equal(plain.path_.scores, other.path_.scores)
    assert np.allclose(other.predict(X * [-1e9, 1e-7] + [3e9, 0]), 5 - 1e4 * plain.predict(X))


def test_noise_has_no_nodes_and_held_out_rows_are_unseen():
    rng = np.random.default_rng(2)
    selection = asy.select_hidden_nodes(
        rng.normal(size=(100, 3)), rng.normal(size=100), 6, repeats=1
    )
    assert selection.hidden_nodes == 0
    assert selection.resampling.excess("full").low > 0  # on its own rows it would win
    assert "0 hidden nodes" in str(selection)


def test_a_line_needs_one_node_and_is_called_a_line():
    rng = np.random.default_rng(3)
    x = rng.normal(size=300)
    selection = asy.select_hidden_nodes(x, x + 0.1 * rng.normal(size=300), 2, repeats=1)
    assert selection.hidden_nodes == 1
    assert any("linear regression" in text for text in selection.warnings)


def test_limits_on_the_answer_are_named(data):
    X, y = data
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "n": range(400)})
    text = " ".join(asy.select_hidden_nodes(frame, y, 1, repeats=0, max_rows=300).warnings)
    for words in ("raise hidden", "300 of the 400 rows", "labels of the rows: n."):
        assert words in text
    wide = np.random.default_rng(0).normal(size=(12, 9))
    assert "cannot judge" in asy.select_hidden_nodes(wide, wide[:, 0], 1, repeats=0).warnings[0]


def test_large_data_are_cut_to_the_budget(data, monkeypatch):
    from asymptotics.inference.selection import select

    monkeypatch.setattr(select, "PILOT", 150)
    monkeypatch.setattr(select, "WORK", 1)
    selection = asy.select_hidden_nodes(*data, 3, repeats=0)
    assert (selection.rows, selection.rows_given, selection.hidden_nodes) == (150, 400, 2)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (5, [], "at least 10 rows"),
        (20, ["--hidden", 0], "hidden must be"),
        (20, ["--hidden", 9999], "limit"),
        (20, ["--repeats", 9999], "from 0 to 200"),
        (20, ["--max-rows", 3], "max_rows"),
        (20, ["--pdf"], "--out"),
    ],
)
def test_bad_input(command, data, tmp_path, rows, options, message):
    pd.DataFrame({"a": data[0][:, 0], "y": data[1]}).head(rows).to_csv(tmp_path / "data.csv")
    run = command("select", tmp_path / "data.csv", "--y", "y", *options)
    assert (run.status, run.out) == (2, "")
    assert message in run.err.splitlines()[-1]
