import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import asymptotics as asy


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    year, group = np.arange(1960, 2020), rng.choice(list("abc"), 60)
    y = 0.04 * np.maximum(year - 1990, 0) + (group == "b") + rng.normal(0, 0.4, 60)
    return pd.DataFrame({"year": year, "cost $": y, "group": group, "z": rng.normal(size=60)})


@pytest.fixture
def kink(command, tmp_path):
    def run(table, *options, x="year"):
        table.to_csv(tmp_path / "data.csv", index=False)
        return command("kink", tmp_path / "data.csv", "--y", "cost $", "--x", x, *options)

    return run


def test_the_command_agrees_with_python_and_writes_a_report(kink, table, tmp_path):
    run = kink(table, "--covariates", "z", "--out", tmp_path / "report", "--json")
    test = asy.kink_test(table["year"], table["cost $"], table["z"])
    assert (run.status, run.json["p_value"], run.json["warnings"]) == (0, test.p_value, [])
    assert (run.json["kink"], run.json["rss"]) == pytest.approx((test.kink, test.rss))
    assert run.json["slope_errors"] == pytest.approx(test.slope_errors)
    assert json.loads((tmp_path / "report" / "results.json").read_text()) == run.json
    assert "naive F test" in (tmp_path / "report" / "index.html").read_text()


def test_text_covariates_and_row_order(kink, table):
    first, second = (
        kink(rows, "--covariates", "group,z", "--json").json for rows in (table, table[::-1])
    )
    assert len(first["coefficients"]) == 3
    assert first["p_value"] == second["p_value"] < 0.05
    assert first["interval"] == pytest.approx(second["interval"])


def test_missing_values_are_counted(kink, table):
    table.loc[[3, 7], "cost $"] = np.nan
    assert "Left out 2 of 60 rows" in kink(table, "--errors", "gaussian").out


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ("group", [], "is not a number"),
        ("yr", [], "no column called 'yr'"),
        ("year", ["--covariates", "z,year"], "collinear"),
        ("year", ["--covariates", "twice"], "twice is collinear"),
        ("few", [], "too few distinct values of few"),
        ("copy", [], "perfect fit"),
    ],
)
def test_bad_input(kink, table, x, options, message):
    table = table.assign(twice=2 * table.year, few=table.year % 3, copy=3 * table["cost $"])
    run = kink(table, *options, x=x)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err


def test_torch_is_not_imported(table, tmp_path):
    table.to_csv(tmp_path / "data.csv")
    script = "from asymptotics.cli.main import *; sys.exit(main() or 'torch' in sys.modules)"
    arguments = "kink", tmp_path / "data.csv", "--y", "z", "--x", "year"
    subprocess.run([sys.executable, "-c", script, *arguments], check=True, capture_output=True)


def test_rows_without_a_weight_or_a_cluster_are_named(kink, table):
    table = table.assign(w=1.0 + table.year % 3, site=[f"s{i // 3}" for i in range(60)])
    table.loc[3, "w"], table.loc[5, "w"], table.loc[8, "site"] = np.nan, 0, None
    run = kink(table, "--weights", "w", "--cluster", "site", "--json")
    kept = table.drop([3, 5, 8])
    test = asy.kink_test(kept.year, kept["cost $"], weights=kept.w, cluster=kept.site)
    assert (run.json["n"], run.json["clusters"], run.json["p_value"]) == (57, 20, test.p_value)
    assert run.json["kink"] == pytest.approx(test.kink)
    said = " ".join(run.json["warnings"])
    for note in ("row 5: w is missing", "row 7: the weight w is 0", "row 10: site is missing"):
        assert note in said
    assert "in row 2" in kink(table.assign(w=-1), "--weights", "w").err


def test_a_withheld_p_value_is_null_and_explained(kink, table, tmp_path):
    run = kink(table, "--cluster", "group", "--out", tmp_path / "report", "--json")
    assert (run.status, run.json["p_value"]) == (0, None)
    assert "the data have 3" in run.json["withheld"] in run.json["summary"]
    assert run.json["withheld"] in (tmp_path / "report" / "index.html").read_text()


def test_a_kink_in_dates_is_a_date(kink, table):
    table["day"] = pd.date_range("2001-01-01", periods=60)
    dated, plain = (kink(table, "--json", x=x).json for x in ("day", "year"))
    assert dated["kink"] == str(table.day[round(plain["kink"]) - 1960].date())
    assert dated["slopes"] == pytest.approx(plain["slopes"]) and dated["warnings"] == []


def test_cases_with_known_answers(command, shared_data, tmp_path):
    files = shared_data.parent / "cases" / "files"
    if not files.is_dir():
        pytest.skip("the shared cases are absent")

    def found(path, y, x, *options):
        return command("kink", path, "--y", y, "--x", x, "--json", *options).json

    assert found(files / "dates.csv", "y", "date")["kink"] in ("2021-02-20", "2021-02-21")
    assert found(files / "dates.xlsx", "y", "date")["n"] == 40
    jump, nile = (
        found(files / "jump.csv", "y", "t"),
        found(shared_data / "nile.csv", "flow", "year"),
    )
    assert jump["summary"].startswith("A jump") and nile["summary"].startswith("A jump")
    assert 27 <= jump["jump"]["reach"][0] < 30 <= jump["jump"]["reach"][1] <= 31
    assert nile["jump"]["between"] == [1898, 1899]
    pd.read_csv(files / "weights.csv").eval("w = sd ** -2").to_csv(tmp_path / "w.csv")
    weighted = found(tmp_path / "w.csv", "y", "x", "--weights", "w")
    assert weighted["kink"] == pytest.approx(5.92, abs=0.005)
