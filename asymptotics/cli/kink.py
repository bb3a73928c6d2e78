"""`asymptotics kink`."""

import math
from pathlib import Path
from typing import Literal

from asymptotics.cli.options import Json, Pdf, prepare, present
from asymptotics.errors import InputError


def kink(
    file: Path,
    /,
    *,
    y: str,
    x: str,
    covariates: list[str] | None = None,
    cluster: str | None = None,
    weights: str | None = None,
    errors: Literal["robust", "independent", "gaussian"] = "robust",
    kinks: int = 1,
    draws: int = 2000,
    level: float = 0.95,
    sheet: str | None = None,
    seed: int = 0,
    out: Path | None = None,
    pdf: Pdf = False,
    json: Json = False,
) -> None:
    """Find the best kink in a line, and test whether it is real.

    Parameters
    ----------
    file
        Data as CSV, TSV, xlsx, Parquet, .npy or .npz, one row an observation.
    y
        The response.
    x
        The column in which the line may bend: numbers or dates.
    covariates
        Columns that enter linearly, such as a,b. Text becomes indicators.
    cluster
        A column of labels. Rows with the same label may be correlated.
    weights
        A column of inverse variances, such as 1/sd². Not standard deviations, and not counts.
    errors
        robust allows unequal variances and dependence; independent allows unequal variances
        alone; gaussian is exact for independent normal errors of one variance.
    kinks
        1 tests one kink against none, and 2 tests two against one.
    draws
        Simulated samples behind the p-value and the interval.
    level
        The confidence level of the intervals.
    sheet
        The sheet of a workbook.
    seed
        For the simulation. The estimates do not depend on it.
    out
        A folder for index.html and results.json.
    """
    from asymptotics.inference.kinks.analysis import kink_test
    from asymptotics.studies.files import read_table
    from asymptotics.tables import columns, levels
    from asymptotics.tables.notes import Notes, left_out
    from asymptotics.tables.regression import regression_data

    table = read_table(file, sheet)
    along = columns.find(table, x)
    dated = columns.holds_dates(table[along])
    if not dated:
        table[along] = columns.numbers(table[along])
    per_row = {}
    notes: list[str] = []
    if cluster is not None:
        per_row["cluster"], notes = levels.as_groups(table[columns.find(table, cluster)])
    if weights is not None:
        per_row["weights"] = values = columns.numbers(table[columns.find(table, weights)])
        usable = values.between(0, math.inf, inclusive="left") | values.isna()
        columns.refuse(values, ~usable, "is not an inverse variance")
        notes += left_out(table.index[values == 0], f"the weight {values.name} is 0")
        notes += Notes.of(table).on_columns.get(values.name, ())
        table = table[values != 0]
    for column in per_row.values():
        missing = column[table.index].isna()
        notes += left_out(table.index[missing], f"{column.name} is missing")
        table = table[~missing]
    if per_row and table.empty:
        raise InputError(f"no row is left. {' '.join(notes)}")
    others = columns.find_all(table, covariates or [])
    if along in others:
        raise InputError(f"{along} is x, so as a covariate it is collinear: leave it out")
    data = regression_data(table, y, [*map(str, [along, *others])])
    prepare(out, pdf)
    # An x that counts the rows, such as a year, is usual here, and its dates stay dates.
    usual = f"The input {along} may only", f"The dates in the column {along} became"
    result = kink_test(
        table.loc[data.rows, along] if dated else data.X[:, 0],
        data.y,
        data.X[:, 1:],
        kinks=kinks,
        errors=errors,
        **{option: column[data.rows] for option, column in per_row.items()},
        draws=draws,
        level=level,
        seed=seed,
        names=[data.inputs[0], data.response, *data.inputs[1:]],
        notes=[*notes, *(note for note in data.notes if not note.startswith(usual))],
    )
    present(result, out, pdf, json)
