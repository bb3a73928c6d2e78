"""`asymptotics select`."""

from functools import partial
from pathlib import Path
from typing import Literal

from asymptotics.cli.options import Json, Pdf, prepare, present


def select(
    file: Path,
    /,
    *,
    y: str,
    x: list[str] | None = None,
    ignore: list[str] | None = None,
    hidden: int = 20,
    criterion: Literal["bic", "aic", "cv"] = "bic",
    repeats: int | None = None,
    max_rows: int | None = None,
    sheet: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    out: Path | None = None,
    pdf: Pdf = False,
    json: Json = False,
) -> None:
    """Find how many hidden nodes the data support.

    Parameters
    ----------
    file
        Data as CSV, TSV, xlsx, Parquet, .npy or .npz, one row an observation.
    y
        The column to predict.
    x
        The inputs, such as a,b,c. By default, every other column that is fit to be one.
    ignore
        Columns to leave out.
    hidden
        The width of the full network, and so the largest possible answer.
    criterion
        How the penalties are chosen. BIC finds the true count most often.
    repeats
        Rounds of five resamples, for stability and held-out error. 0 skips them.
    max_rows
        Use at most this many random rows. By default, as many as take about a minute.
    sheet
        The sheet of a workbook.
    seed
        For the search and the resamples.
    jobs
        Worker processes, or -1 for every core. The numbers do not depend on it.
    out
        A folder for index.html and results.json.
    """
    import pandas as pd

    from asymptotics.cli.progress import progress_bars
    from asymptotics.studies.files import read_table
    from asymptotics.tables.regression import regression_data

    data = regression_data(read_table(file, sheet), y, x, ignore or [])
    prepare(out, pdf)

    from asymptotics.inference.selection.select import select_hidden_nodes

    if jobs is None:  # a worker takes some seconds to start
        jobs = -1 if data.X.size > 20_000 else 1
    with progress_bars() as bars:
        selection = select_hidden_nodes(
            pd.DataFrame(data.X, data.rows),
            data.y,
            hidden,
            criterion=criterion,
            repeats=repeats,
            max_rows=max_rows,
            seed=seed,
            jobs=jobs,
            names=data.inputs,
            notes=[f"The response is {data.response}.", *data.notes],
            progress=partial(bars, "Resamples"),
        )
    present(selection, out, pdf, json)
