"""`asymptotics kink`."""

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
    errors: Literal["robust", "gaussian"] = "robust",
    kinks: int = 1,
    draws: int = 2000,
    level: float = 0.95,
    sheet: str | None = None,
    seed: int = 0,
    out: Path | None = None,
    pdf: Pdf = False,
    json: Json = False,
) -> int:
    """Find the best kink in a line, and test whether it is real.

    Parameters
    ----------
    file
        Data as CSV, TSV, xlsx, Parquet, .npy or .npz, one row an observation.
    y
        The response.
    x
        The column in which the line may bend.
    covariates
        Columns that enter linearly, such as a,b. Text becomes indicators.
    errors
        robust allows unequal variances; gaussian is exact for normal errors of one variance.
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
    from asymptotics.cli.inputs import read_table
    from asymptotics.inference.kinks.analysis import kink_test
    from asymptotics.reporting.report import Page
    from asymptotics.tables import columns
    from asymptotics.tables.regression import regression_data

    table = read_table(file, sheet)
    along = columns.find(table, x)
    table[along] = columns.numbers(table[along])
    others = columns.find_all(table, covariates or [])
    if along in others:
        raise InputError(f"{along} is x, so as a covariate it is collinear: leave it out")
    data = regression_data(table, y, [*map(str, [along, *others])])
    prepare(out, pdf)
    result = kink_test(
        data.X[:, 0],
        data.y,
        data.X[:, 1:],
        kinks=kinks,
        errors=errors,
        draws=draws,
        level=level,
        seed=seed,
        names=[data.inputs[0], data.response, *data.inputs[1:]],
        # An x that counts the rows, such as a year, is usual here.
        notes=[note for note in data.notes if not note.startswith(f"The input {along} may only")],
    )
    blocks = [] if json and out is None else result.describe()
    present(Page("Is the bend real?", blocks, result.to_dict()), out, pdf, json)
    return 0
