"""What the reader decides reaches every command, and every form of its output."""

import numpy as np
import pandas as pd
import pytest

import asymptotics as asy

N = np.repeat([100, 1000, 10_000], 8)
FRAME = pd.DataFrame({"n": N, "error": np.random.default_rng(0).uniform(1, 2, 24) / N**0.5})
COMMANDS = {
    "rate": ["rate"],
    "kink": ["kink", "--y", "error", "--x", "x"],
    "select": ["select", "--y", "error", "--x", "x", "--hidden", 1, "--repeats", 0],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_rows_left_out_are_named_in_the_terminal_the_json_and_the_page(command, tmp_path, name):
    frame = FRAME.assign(x=np.sqrt(np.arange(24)), error=FRAME["error"].mask(FRAME.index == 3))
    (tmp_path / "r.csv").write_text(f"Results\n{frame.to_csv(index=False)}Total,1,2\nSource: us\n")
    first, *options = COMMANDS[name]
    run = command(first, tmp_path / "r.csv", *options, "--out", tmp_path)
    assert run.status == 0
    saved = [(tmp_path / file).read_text("utf-8") for file in ("index.html", "results.json")]
    for output in (" ".join(run.out.split()), *saved):
        for words in ("row 1: above", "row 6", "row 27: a total", "row 28: text below"):
            assert words in output


def test_rows_outside_the_range_of_n_are_named(command, tmp_path):
    pd.concat([FRAME, FRAME[:2].assign(n=5)]).to_csv(tmp_path / "r.csv", index=False)
    notes = command("rate", tmp_path / "r.csv", "--n-min", 10, "--json").json["notes"]
    assert notes == ["Left out rows 26–27: outside the range of n that was asked for."]


@pytest.mark.parametrize(
    ("levels", "groups"),
    [
        (["None", "ridge"], ["None", "ridge"]),
        (["None", "0.5"], ["None", "method = 0.5"]),
        (["", "ridge"], ["method = nan", "ridge"]),
        (["5%", "10%"], ["5%", "10%"]),
        (["01/02/2021", "01/03/2021"], ["01/02/2021", "01/03/2021"]),
        (["Ridge", "lasso", "Ridge", "RIDGE"], ["Ridge", "lasso"]),
    ],
)
def test_groups(command, tmp_path, levels, groups):
    frames = [FRAME.assign(method=level) for level in levels]
    pd.concat(frames).to_csv(tmp_path / "r.csv", index=False)
    assert "method splits the rows into 2 groups" in command("rate", tmp_path / "r.csv").err
    run = command("rate", tmp_path / "r.csv", "--by", "method", "--json")
    assert [group["group"] for group in run.json["groups"]] == groups


def test_a_total_at_each_size_is_a_group_of_its_own_and_is_never_pooled(command, tmp_path):
    parts = {"bias": 1, "variance": 2.3, "total": 3.3}
    rows = [(m, n, round(c / n**0.5, 5)) for n in 100 * 2 ** np.arange(6) for m, c in parts.items()]
    pd.DataFrame(rows, columns=["part", "n", "error"]).to_csv(
        path := tmp_path / "r.csv", index=False
    )
    run = command("rate", path, "--by", "part", "--json")
    assert [group["group"] for group in run.json["groups"]] == list(parts)
    assert "row 4 is a total" in command("rate", path, "--pool").err
    run = command("kink", path, "--x", "n", "--y", "error", "--json")
    assert run.json["n"] == 12 and "rows 4, 7, 10, 13, 16, 19: a total" in run.out


@pytest.mark.parametrize("stem", ["rep", "V"])
def test_replicates_beside_their_mean_are_used(tmp_path, stem):
    runs = pd.DataFrame(FRAME["error"].to_numpy().reshape(3, 8), np.unique(N)).add_prefix(stem)
    wide = runs.assign(mean=runs.mean(axis=1), sd=runs.std(axis=1))
    wide.to_csv(tmp_path / "r.csv", index_label="n")
    assert len(asy.fit_rate(tmp_path / "r.csv").samples.rows) == 24


def test_a_frame_has_one_spelling_of_each_level_too():
    frame = pd.concat([FRAME.assign(method=it) for it in ("Été", "e\u0301te\u0301", "OLS")])
    rates = asy.fit_rates(frame, "method", theory={"ols": "n^-1/2"}).labelled(names={"ÉTÉ": "S"})
    assert list(rates) == ["Été", "OLS"] and rates["OLS"].verdict == "supported"
    assert rates.labels.of("Été") == "S" and list(frame["method"].unique())[1] != "Été"


def test_bytes_that_are_not_text_get_one_line(command, tmp_path):
    (tmp_path / "r.csv").write_bytes(np.random.default_rng(0).bytes(5000))
    assert "is not text" in command("rate", tmp_path / "r.csv").err


def test_a_study_store_is_a_table_for_every_command(command, tmp_path):
    asy.sweep(lambda n, rng: {"y": n + rng.random()}, range(1, 13), 2, store=tmp_path / "s.db")
    assert command("kink", tmp_path / "s.db", "--y", "y", "--x", "n").status == 0


@pytest.fixture
def cases(shared_data):
    return shared_data.parent / "cases" / "files"


@pytest.mark.parametrize(
    ("file", "options"),
    [
        *((name, []) for name in ("hash_ids.csv", "hash_ids.xlsx", "stray_quote.csv")),
        *((name, []) for name in ("total_row.csv", "percent.csv")),
        ("none_level.csv", ["treat"]),
    ],
)
def test_the_public_cases_have_forty_rows_of_slope_two(cases, file, options):
    from asymptotics.tables.reading import read_table
    from asymptotics.tables.regression import regression_data

    data = regression_data(read_table(cases / file), "y", ["x", *options])
    assert len(data.rows) == 40
    assert np.polyfit(data.X[:, 0], data.y, 1)[0] == pytest.approx(2, abs=0.1)


def test_the_public_cases_with_thousands_and_none(command, cases):
    german = command(
        "kink", cases / "german_integers.csv", "--y", "Kosten", "--x", "Menge", "--json"
    )
    assert german.json["p_value"] > 0.2
    assert "ambiguous" in command("rate", cases / "thousands_points.csv").err
    assert "penalty splits" in command("rate", cases / "rate_none.csv").err
