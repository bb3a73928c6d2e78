import numpy as np
import pandas as pd
import pytest

from asymptotics import InputError
from asymptotics.tables.regression import regression_data


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(30, 3)), range(2, 32), ["a", "acid", "y"])


@pytest.mark.parametrize(
    ("name", "values", "note"),
    [
        ("", range(30), "no name"),
        ("Unnamed: 0", range(0, 90, 3), "label"),
        ("PassengerId", [7, 9] * 15, "label"),
        ("case", np.random.default_rng(0).permutation(30) + 100, "numbers the rows"),
        ("who", [f"p{k}" for k in range(30)], "text with 30"),
        ("when", pd.date_range("2020-01-01", periods=30), "holds dates"),
        ("k", 3, "constant"),
        ("blank", np.nan, "empty"),
        ("rare", [1.5, 2.5] + [np.nan] * 28, "mostly missing"),
    ],
)
def test_unfit_columns_are_left_out_and_named(table, name, values, note):
    data = regression_data(table.assign(**{name: values}), "y")
    assert data.inputs == ("a", "acid")
    assert np.array_equal(data.X, table[["a", "acid"]])
    assert len(data.notes) == 1 and note in data.notes[0] and name in data.notes[0]


def test_an_index_can_be_asked_for_but_is_never_silent(table):
    table["t"] = range(30)
    for data in (regression_data(table, "y", ["a,T"]), regression_data(table[["t", "y"]], "y")):
        assert data.inputs[-1] == "t"
        assert "number the rows" in data.notes[0]


def test_text_and_missing_values(table):
    table["site"] = ["N", "S", "E"] * 10
    table.loc[3, "a"] = table.loc[4, "y"] = table.loc[31, "site"] = table.loc[5, "acid"] = np.nan
    data = regression_data(table, "y", ignore=["acid"])
    kept = table.drop([3, 4, 31])
    assert data.inputs == ("a", "site=S", "site=E")
    assert data.sources == ("a", "site", "site")
    assert np.array_equal(data.y, kept["y"])
    assert np.array_equal(data.X[:, 2], kept["site"] == "E")
    assert "3 of 30 rows" in data.notes[0]


def test_remarks_on_leaks_and_copies(table):
    notes = regression_data(pd.concat([table] * 2).assign(f=lambda t: 32 + 1.8 * t.y), "y").notes
    assert "f is the response in other units" in notes[0]
    assert "30 rows repeat" in notes[1]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"a": [1.5] * 29 + ["oops"]}, {}, "a = oops in row 31"),
        ({"a": [np.inf] + [1.0] * 29}, {}, "row 2 is not finite"),
        ({"y": ["u", "v"] * 15}, {}, "not a number"),
        ({"y": 1}, {}, "response y is constant"),
        ({"y": np.nan}, {}, "no values"),
        ({"a": 1}, {"x": ["a"]}, "input a is constant"),
        ({"a": 1, "acid": 2}, {}, "no column is left"),
        ({}, {"x": ["a,y"]}, "both"),
        ({}, {"ignore": ["z"]}, "no column called 'z'"),
    ],
)
def test_refusals(table, change, options, message):
    with pytest.raises(InputError, match=message):
        regression_data(table.assign(**change), "y", **options)
