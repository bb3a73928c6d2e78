"""Numbers, dates and levels as people write them."""

import numpy as np
import pandas as pd
import pytest

from asymptotics import InputError
from asymptotics.tables import columns, levels
from asymptotics.tables.regression import regression_data


def lines(cells, other="7"):
    rows = (f"{cell}\t{k * k % 11}{other}\n" for k, cell in enumerate(cells.split("|")))
    return "x\ty\n" + "".join(rows)


@pytest.mark.parametrize(
    ("cells", "other", "values"),
    [
        ("950|1.000|1.050", ",5", [950, 1000, 1050]),
        ("950|1.000|1.000.000", "", [950, 1000, 1e6]),
        ("950|1,000|1,050", ".5", [950, 1000, 1050]),
        ("1.125|2|3.375", "", [1.125, 2, 3.375]),
        ("950|1.000|0.5", "", [950, 1, 0.5]),
        ("1.250|2.500|3.000", "", [1.25, 2.5, 3]),
        ("1 234,5|1'234,5|1\u202f000", "", [1234.5, 1234.5, 1000]),
        ("1,00,000|12,345.5|3", "", [1e5, 12345.5, 3]),
        ("3.5%|-2 %|0", "", [3.5, -2, 0]),
        ("$1,200.50|($3.00)|-$4|$-5|$ (6)|7", "", [1200.5, -3, -4, -5, -6, 7]),
        ("1.200,50 €|-3,00 €|4,00- €", "", [1200.5, -3, -4]),
        ("(1.5)|2.5-|−3|１２", "", [-1.5, -2.5, -3, 12]),
        ("1,5E-03|2,0E+01|inf", "", [0.0015, 20, np.inf]),
        ("1|NA|None|#N/A|-|2", "", [1, np.nan, np.nan, np.nan, np.nan, 2]),
    ],
)
def test_numbers(read, cells, other, values):
    np.testing.assert_array_equal(columns.numbers(read(lines(cells, other))[0]["x"]), values)


@pytest.mark.parametrize(
    ("cells", "other", "message"),
    [
        ("950|1.000|1.050", "", "1.000 in row 3 .*ambiguous"),
        ("100|1.000|10.000", ".25", "1.000 in row 3 .*ambiguous"),
        ("12|45|1.234", "", "1.234 in row 4 is ambiguous"),
        ("1.467 €|2.208 €|1.999 €", "", "row 2 .*ambiguous"),
        ("|".join(f"21/03/{k:02}" for k in range(1, 13)), "", "which is the year"),
        ("31-Dec-10|31-Dec-45|31-Dec-80", "", "which century"),
        ("Jan-20|Jan-21|Jan-22", "", "which is the year"),
        ("1,250|2,500|3,750", "", "ambiguous"),
        ("0,5|0.25|1.250", "", "row 4 is ambiguous"),
        ("5%|0.06|7%", "", "row 3 is not in %"),
        ("$5|€6|$7", "", r"row 3 is not in \$"),
        ("1|10²|3", "", "row 3 is not a number"),
        ("1|1_2|3", "", "row 3 is not a number"),
        ("1|2|#DIV/0!", "", "#DIV/0! in row 4"),
        ("01/02/2021|05/03/2021|02/01/2021", "", "row 2 .*is the day first"),
        ("13/01/2021|14/01/2021|01/15/2021", "", "row 4 is not a date"),
        ("2021-01-01|2021-02-30|2021-03-01", "", "row 3 is not a date"),
        ("2021-01-01|2021-13-01|2021-03-01", "", "row 3 is not a date"),
        ("2021-01-01|2021-02-01|soon|2021-03-01", "", "row 4 is not a date"),
        ("|".join(f"01/{k:02}/2021" for k in range(1, 13)), "", "is the day first"),
    ],
)
def test_an_unreadable_cell_is_named_if_its_column_is_used(read, cells, other, message):
    table = read(lines(cells, other))[0]
    assert len(columns.numbers(table["y"])) == cells.count("|") + 1
    with pytest.raises(InputError, match=message):
        columns.numbers(table["x"])


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%m/%d/%y"),
        *("%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%A, %B %d, %Y", "%Y-%m-%dT%H:%M:%SZ"),
        *("%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p"),
    ],
)
@pytest.mark.parametrize("step", ["5D", "MS"])
def test_dates(read, form, step):
    """No first of a month shows which is the day, but only one reading is evenly spaced."""
    days = pd.date_range("1999-11-01", periods=30, freq=step)
    assert read(lines("|".join(days.strftime(form))))[0]["x"].tolist() == days.tolist()


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        ("2021-01|2021-02|2021-03", "2021-03-01"),
        ("01/2021|02/2021|03/2021", "2021-03-01"),
        ("Jan 2021|Feb 2021|Mar 2021", "2021-03-01"),
        ("2020Q4|2021 Q1|2021-Q2", "2021-04-01"),
        ("Jan-21|Feb-21|Mar-21", "2021-03-01"),
        ("2021-03-27 12:00+01:00|NA|2021-03-28 12:00+02:00", "2021-03-28 10:00"),
    ],
)
def test_months_quarters_and_zones(read, cells, last):
    column = read(lines(cells))[0]["x"]
    assert column.dtype.kind == "M" and column.iloc[-1] == pd.Timestamp(last)


@pytest.mark.parametrize(
    ("form", "start", "step"),
    [
        *((form, "1955-12-31", "YE") for form in ("%m/%d/%y", "%d-%b-%y", "%d.%m.%y")),
        *((form, "2020-12-15", "D") for form in ("%y/%m/%d", "%y-%m-%d", "%d/%m/%y", "%Y%m%d")),
        *((form, "2019-06-01", "MS") for form in ("%b-%y", "%Y%m", "%y.%m.%d")),
        ("%Y%m%d%H%M", "2020-12-31", "h"),
    ],
)
def test_short_years_and_unparted_dates(read, form, start, step):
    days = pd.date_range(start, periods=30, freq=step)
    assert read(lines("|".join(days.strftime(form))))[0]["x"].tolist() == days.tolist()


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ('x,y\n1,467\n2,"1,208"\n4,"2,050"\n', [467, 1208, 2050]),
        ("x;y\n1;467\n2;1.208\n4;2.050\n", [467, 1208, 2050]),
        ("x;y\n1.5;1.467\n2;1.208\n4;2.050\n", [1.467, 1.208, 2.05]),
    ],
)
def test_the_separator_is_evidence_of_the_decimal_mark(read, content, values):
    assert read(content)[0]["y"].tolist() == values
    with pytest.raises(InputError, match="ambiguous"):
        columns.numbers(read("x;y\n1;1.467\n2;1.208\n4;2.050\n")[0]["y"])


@pytest.mark.parametrize(
    "cells",
    ["1.1|1.10|1.2", "1E2|10E1|1D1", "7|007|8", "1234567890123456780|1234567890123456781|5"],
)
def test_labels_are_as_typed(read, cells):
    assert "|".join(levels.as_groups(read(lines(cells))[0]["x"])[0]) == cells


def test_one_column_of_dates_settles_the_order_of_another(read):
    table, notes = read("a,b,y\n01/02/2021,25/02/2021,1\n03/04/2021,26/04/2021,5\n")
    assert table["a"].dt.month.tolist() == [2, 4] and "day first" in notes


def test_a_date_is_an_input_only_on_request_and_then_counts_days(read):
    table = read("when,x,y\n2021-01-31,3,1\n2021-02-01,1,5\n,4,4\n2021-02-10,2,2\n")[0]
    assert regression_data(table, "y").inputs == ("x",)
    data = regression_data(table, "y", ["when"])
    assert data.X[:, 0].tolist() == [0, 1, 10] and data.rows.tolist() == [2, 3, 5]
    assert "days since 2021-01-31" in data.notes[0] and "row 4" in data.notes[1]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("None|low|None|high", "None|low|None|high"),
        ("null|alt|NULL|-", "null|alt||-"),
        ("NA|low||NaN|high", "|low|||high"),
        ("NA|EU|APAC|NA", "NA|EU|APAC|NA"),
        ("δ|Δ|L2|L²|l2|ε-Net|ε-net", "δ|Δ|L2|L²|L2|ε-Net|ε-Net"),
        ("Αθήνα|ΑΘΉΝΑ|x", "Αθήνα|Αθήνα|x"),
        ("NA|EU|AS|NA", "NA|EU|AS|NA"),
        ("OLS|ols|Ridge|ols|ＯＬＳ", "ols|ols|Ridge|ols|ols"),
        ("é|e\u0301|è|É", "é|é|è|é"),
        ("M|F|m|F", "M|F|M|F"),
        ("AA|Aa|aa|AA", "AA|Aa|aa|AA"),
    ],
)
def test_levels(read, cells, expected):
    assert "|".join(read(lines(cells))[0]["x"].fillna("")) == expected


def test_a_fault_in_a_column_that_is_left_out_stops_nothing(read):
    table = read("id,who,x,y\n950,a,3,1\n1.000,#REF!,1,5\n1.050,b,4,4\n990,c,1,2\n")[0]
    assert regression_data(table, "y").inputs == ("x",)
    with pytest.raises(InputError, match="row 3 is the spreadsheet's error #REF!"):
        regression_data(table, "y", ["who"])


def test_a_word_that_stands_for_missing_numbers_is_no_level(read):
    assert read("a,y\nnull,1\nu,null\nv,3\n")[0]["a"].isna().tolist() == [True, False, False]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(read, encoding):
    table = read("n,ÉTÉ,ÂGE\n1,é,3\n2,è,5\n".encode(encoding))[0]
    assert list(table) == ["n", "ÉTÉ", "ÂGE"] and table["ÉTÉ"].tolist() == ["é", "è"]
    assert columns.find(table, "e\u0301te\u0301") == "ÉTÉ"
