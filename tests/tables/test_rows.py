"""Every row is used, or accounted for by its number."""

import re
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

from asymptotics import InputError
from asymptotics.tables import columns, levels

X, Y = np.random.default_rng(0).uniform(1, 90, (2, 12)).round(2)
ROWS = [f"s{k},{x},{y}" for k, (x, y) in enumerate(zip(X, Y, strict=True))]


def text(*rows):
    return "\n".join(["site,x,y", *rows]) + "\n"


def summary(label, statistic=np.sum, part=slice(None)):
    return f"{label},{statistic(X[part]):.2f},{statistic(Y[part]):.2f}"


def named(notes):
    """The rows that the notes say were left out."""
    spans = re.findall(r"(\d+)(?:–(\d+))?", " ".join(re.findall(r"Left out rows? ([^:]*)", notes)))
    return {row for a, b in spans for row in range(int(a), int(b or a) + 1)}


def subtotals(label):
    parts = [slice(k, k + 4) for k in (0, 4, 8)]
    return [row for it in parts for row in (*ROWS[it], summary(label, part=it))]


FILES = {
    **{f"{it} sum": text(*ROWS, summary(it)) for it in ("Total", "合计", "Jumla", "", "# all")},
    **{f"{it} mean": text(*ROWS, summary(it, np.mean)) for it in ("Moyenne", "Wastani", "")},
    **{f"{it} parts": text(*subtotals(it), summary(it)) for it in ("Subtotal", "Jumla", "")},
    "total first": text(summary("All sites"), *ROWS),
    "stale total": text(*ROWS, "TOTAL:,12,34"),
    "one total": text(*ROWS, f"Summe,,{Y.sum():.2f}"),
    "rounded total": text(*ROWS, f"Yht.,{X.sum() + 0.02:.2f},{Y.sum():.0f}"),
    "statistics": text(*ROWS, summary("Mean", np.mean), summary("Std. Dev.", np.std), "Max,1,2"),
    **{f"{it} stale": text(*ROWS, f"{it},12,34") for it in ("Total (n=12)", "Weighted mean")},
    "nearly the sum": text(*ROWS, summary("Total less Wales", part=slice(11)), "Share,9,8"),
    **{
        f"{it} below a mean": text(*ROWS, summary("Mittelwert", np.mean), f"{it},7.1,20", "N,12,12")
        for it in ("CV%", "95% CI", "")
    },
    "unknown names": text(*ROWS, summary("Wastani", np.mean), summary("Mkengeuko", np.std)),
    "count first": text(*ROWS, "Anzahl,12,12", summary("Mean", np.mean), "Skew,0.1,0.2"),
    "describe": text(*ROWS) + pd.DataFrame({"x": X, "y": Y}).describe().to_csv(header=False),
    "spaced hash labels": text(*(f"# {row[1:]}" for row in ROWS)),
    "range": text(*ROWS, summary("Min", np.min), summary("Max", np.max)),
    "footnotes": text(*ROWS, "", summary("Total"), "* provisional", "Source: ONS, 2021"),
    "titles": "Survey 3, wave 2\n# seed 4\n" + text(*ROWS),
    "units": text(",(m),kg/ha", *ROWS),
    "comments": text("# a, b, c, d, e", *ROWS[:5], "# s9,1,2", "#s1,3,4", *ROWS[5:], "# end 5"),
    "joined": text(*ROWS[:5]) + text(*ROWS[5:]),
    "hash labels": text(*(f"#{row[1:]}" if k % 2 else row for k, row in enumerate(ROWS))),
    "all hash labels": text(*(f"#{row[1:]}" for row in ROWS)),
    "open quote": text(*ROWS[:3], f'"{ROWS[3]}', *ROWS[4:]),
    "open quote at the end": text(*ROWS[:-1], f'"{ROWS[-1]}').strip(),
    "inch marks": text(*(row.replace(",", '",', 1) for row in ROWS)),
    "quote closed by an inch mark": text(
        *ROWS[:3], f'"{ROWS[3]}', *ROWS[4:8], ROWS[8].replace(",", '",', 1), *ROWS[9:]
    ),
    "ditto marks": text(ROWS[0], *(f'",{row.partition(",")[2]}' for row in ROWS[1:])),
}


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("name", FILES)
def test_the_data_are_kept_and_every_other_row_is_named(read, name, separator):
    table, notes = read(FILES[name].replace(",", separator))
    assert table["x"].tolist() == X.tolist() and table["y"].tolist() == Y.tolist()
    rows = enumerate(FILES[name].splitlines(), start=1)
    others = {k for k, row in rows if row} - set(table.index) - named(notes)
    assert len(others) == 1  # the header


def test_a_label_among_the_numbers(read):
    rows = [row.partition(",")[2] for row in ROWS]
    table, notes = read("\n".join(["x,y", *rows, "Mittelwert,3", "n = 12 plots"]))
    assert table["x"].tolist() == X.tolist() and named(notes) == {14, 15}


def test_statistics_with_no_labels_at_all(read):
    rows = [*ROWS, summary("", np.mean), summary("", np.std)]
    table, notes = read("\n".join(["x,y", *(row.partition(",")[2] for row in rows)]))
    assert table["x"].tolist() == X.tolist() and named(notes) == {14, 15}


@pytest.mark.parametrize("name", ["{}", "Run {}"])
@pytest.mark.parametrize("statistics", [["mean", "std"], ["std", "min", "mean"], ["mean", "skew"]])
def test_the_statistics_below_each_group_of_replicates(read, name, statistics):
    rows = []
    for n in (10, 20, 40):
        errors = pd.Series(np.random.default_rng(n).random(5).round(3)).rename(name.format)
        for run, error in pd.concat([errors, errors.agg(statistics)]).items():
            rows.append(f"{n},{run},{error:.4f}")
    table, notes = read("\n".join(["n,run,error", *rows]))
    assert len(table) == 15 and len(named(notes)) == 3 * len(statistics)


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("x y\n1 1,5\n2 4,5\n7 3,25\n", ["x", "y"]),
        ("# my own two columns\n# x y\n1 1.5\n2 4.5\n7 3.25\n", ["x", "y"]),
        ("| x | y |\n|---|---|\n| 1 | 1.5 |\n| 2 | 4.5 |\n| 7 | 3.25 |\n", ["x", "y"]),
        ("m,5%,2021-01-01\na,1,1.5\nb,2,4.5\nc,7,3.25\n", ["m", "5%", "2021-01-01"]),
    ],
)
def test_headers(read, content, names):
    table = read(content)[0]
    assert list(table) == names and table.iloc[:, -1].tolist() == [1.5, 4.5, 3.25]


def test_a_heading_between_the_rows_is_refused_rather_than_pooled(read):
    table = read("n,error\n10,0.5\n20,0.3\nMethod B\n10,0.7\n20,0.6\n")[0]
    with pytest.raises(InputError, match="Method B in row 4"):
        columns.numbers(table["n"])


def test_a_cell_with_line_breaks_is_one_row(read):
    table, notes = read(text(*ROWS[:2], '"a, b, c\n\nd, ""e""",1.5,2.5', *ROWS[2:]))
    assert table.loc[4].tolist() == ['a, b, c\n\nd, "e"', 1.5, 2.5]
    assert table.index[-1] == 14 and not notes


@pytest.mark.parametrize("seed", range(40))
def test_no_datum_is_taken_for_a_total(read, seed):
    """Small whole numbers, designs with a centre point, and estimators called mean or max."""
    rng = np.random.default_rng(seed)
    size, n = rng.integers(5, 40), np.repeat([100, 200, 300, 600], 9)
    x = np.append(np.arange(size) * 100, (size - 1) * 50)
    methods = np.tile(["median", "max", "mean"], 12)
    for frame in (
        pd.DataFrame(rng.poisson(3, (size, 2)), columns=["x", "y"]),
        pd.DataFrame({"x": x, "y": 2.5 * x}),
        pd.DataFrame({"method": methods, "n": n, "error": rng.random(36).round(1 + seed % 3)}),
    ):
        assert len(read(frame.to_csv(index=False))[0]) == len(frame)


@pytest.mark.parametrize("total", [[], [summary("Total")]])
@pytest.mark.parametrize("name", ["SE", "Max", "Media", "Total hip"])
def test_a_last_row_with_a_name_like_a_statistic_is_kept(read, name, total):
    assert len(read(text(*ROWS[:-1], ROWS[-1].replace("s11", name), *total))[0]) == 12


def workbook(rows, *merges):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for merge in merges:
        book.active.merge_cells(merge)
    return book


def test_merged_labels_are_filled_and_merged_numbers_are_named(read):
    rows = [["Results"], ["method", "n", "error"]]
    rows += [[name, n, 1 / (n + k)] for name in "ab" for n in (10, 20) for k in (3, 7)]
    table, notes = read(workbook(rows, "A1:C1", "A3:A6", "A7:A10", "B3:B4"))
    assert "".join(table["method"]) == "aaaabbbb" and "merged cells A3:A6, A7:A10" in notes
    with pytest.raises(InputError, match="row 4 is in the merged cells B3:B4"):
        columns.numbers(table["n"])


def test_a_name_merged_over_two_columns_is_the_cause(read):
    with pytest.raises(InputError, match="merged cells: B1:C1"):
        read(workbook([["x", "y"], *([k, k * k, 7] for k in range(1, 6))], "B1:C1"))


@pytest.mark.parametrize("count", [1, 5])
def test_a_formula_with_no_value_is_named(read, count):
    rows = [[k * k, f"=A{k + 2}*2" if k >= 5 - count else 0.5 * k] for k in range(5)]
    table = read(workbook([["x", "y"], *rows]))[0]
    assert table["x"].tolist() == [0, 1, 4, 9, 16]
    with pytest.raises(InputError, match=f"row {7 - count} .*formula that was never computed"):
        columns.numbers(table["y"])


def test_a_stored_number_is_never_read_as_thousands(read):
    table = read(workbook([["x", "y"], [950, "0,5"], [1.125, "1,5"], [2.375, "7,25"]]))[0]
    assert table["x"].tolist() == [950, 1.125, 2.375] and table["y"].tolist() == [0.5, 1.5, 7.25]


def test_rows_are_listed_as_runs():
    assert columns.places([9, 2, 3, 4]) == "rows 2–4, 9" and columns.places([5]) == "row 5"
    assert columns.places(range(0, 300, 2)).endswith(", 198 and 50 more")


def test_a_quote_that_may_hide_a_row_or_hold_a_note_is_refused(read):
    with pytest.raises(InputError, match="quote in row 3"):
        read('x,y,note\n1,2.5,ok\n2,3.5,"redo:\n12,13.5,ok"\n3,1.5,ok\n')


@pytest.mark.parametrize("end", ["", ","])
def test_a_number_cut_at_its_thousands_is_refused(read, end):
    rows = [f"{k},{y:,}{end}" for k, y in enumerate([467, 950, 1208, 812, 12_345])]
    with pytest.raises(InputError, match="row 4 has more cells"):
        read("\n".join(["x,y,note", *rows]))


@pytest.mark.parametrize("separator", " ,\t")
@pytest.mark.parametrize("name", ['"r{}"', '"10{}"', "{}"])
def test_row_names_as_r_writes_them(read, name, separator):
    rows = [f"{name.format(k + 1)},{row.partition(',')[2]}" for k, row in enumerate(ROWS)]
    table = read("\n".join(['"x","y"', *rows]).replace(",", separator))[0]
    assert table["x"].tolist() == X.tolist() and table["y"].tolist() == Y.tolist()


def test_decimal_commas_are_not_row_names(read):
    with pytest.raises(InputError, match="row 2 has more cells than the header"):
        read("x,y\n1,12,5\n2,14,25\n3,9,75\n")


def test_data_below_a_summary_are_kept_if_they_are_named_as_data_or_added_up(read):
    appended = text(*ROWS[:10], summary("Total", part=slice(10)), *ROWS[10:])
    others = [ROWS[10].replace("s10", "Wales"), ROWS[11].replace("s11", "Scotland")]
    region = [*ROWS[:10], summary("England", part=slice(10)), *others]
    for content in (appended, text(*region), text(*region, summary("Total"))):
        assert read(content)[0]["x"].tolist() == X.tolist()


def test_a_duration_is_in_hours(read):
    table, notes = read(
        workbook([["x", "y"], *([timedelta(hours=9 * k), k * k] for k in (1, 3, 8))])
    )
    assert table["x"].tolist() == [9, 27, 72] and "in hours" in notes


def test_merged_numbers_are_labels(read):
    rows = [["id", "x"], *([1 + k // 3, x] for k, x in enumerate(X[:6]))]
    table = read(workbook(rows, "A2:A4", "A5:A7"))[0]
    assert levels.as_groups(table["id"])[0].tolist() == list("111222")
