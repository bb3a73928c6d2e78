"""`asymptotics rate`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from asymptotics.cli.options import Json, Pdf, prepare, present
from asymptotics.errors import InputError


def rate(
    file: Path,
    /,
    *,
    n: str | None = None,
    error: list[str] | None = None,
    by: list[str] | None = None,
    theory: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)] = None,
    candidate: list[str] | None = None,
    statistic: str = "mean",
    replicate: str | None = None,
    se: str | None = None,
    n_min: float | None = None,
    n_max: float | None = None,
    axis: Literal[0, 1] | None = None,
    pool: bool = False,
    sheet: Annotated[str | None, Parameter(name=["--sheet", "--experiment"])] = None,
    x_label: str | None = None,
    y_label: str | None = None,
    name: list[str] | None = None,
    seed: int = 0,
    out: Path | None = None,
    pdf: Pdf = False,
    json: Json = False,
) -> None:
    """Fit the rate at which an error falls with n.

    Parameters
    ----------
    file
        Results as CSV, TSV, xlsx, Parquet, .npy, .npz or a study store.
    n
        The column of sample sizes. For a bare matrix: a file of sizes, or 100,200,400.
    error
        The column of errors. Repeat it to compare several.
    by
        A column that splits the rows into groups, each with its own rate.
    theory
        An exact order such as "n^-1/2", or a bound such as "O(sqrt(log(n)/n))". For one of
        several groups, write GROUP=RATE and repeat it.
    candidate
        A rate to compare, in place of the usual ones. Repeat it for several.
    statistic
        What to take at each n: mean, median, rmse, or a quantile such as q0.9.
    replicate
        The column that names the replicate or seed.
    se
        The column of standard errors, in a summary with one row for each n.
    n_min
        Leave out smaller sizes.
    n_max
        Leave out larger sizes.
    axis
        For a square matrix: 0 if each row is one n, 1 if each column is.
    pool
        Mix rows that another column splits into groups.
    sheet
        The sheet of a workbook, or the number of an experiment in a store.
    x_label
        For the figure. In labels and names, $…$ is mathematics.
    y_label
        What the figure, table and sentences call the error.
    name
        GROUP=NAME renames a group in them. Repeat it for several.
    seed
        For the bootstrap.
    out
        A folder for the report, the figure (PDF, SVG, PNG), and a table and sentences in LaTeX.
    """
    from asymptotics.convergence.rates.fit import fit_rates
    from asymptotics.convergence.rates.groups import meanings

    prepare(out, pdf)
    rates = fit_rates(
        file,
        by or [],
        error,
        n=n,
        axis=axis,
        sheet=sheet,
        replicate=replicate,
        standard_error=se,
        theory=_theories(theory or []),
        candidates=candidate,
        statistic=statistic,
        n_min=n_min,
        n_max=n_max,
        pool=pool,
        seed=seed,
    )
    names = _by_group(name or [], "NAME", lambda group: bool(meanings(group, rates.levels)))
    present(rates.labelled(x_label, y_label, names), out, pdf, json)


def _theories(given: list[str]) -> str | dict[str, str] | None:
    if len(given) == 1 and "=" not in given[0]:
        return given[0]
    return _by_group(given, "RATE", lambda group: True) or None


def _by_group(given: list[str], what: str, is_group: Callable[[str], bool]) -> dict[str, str]:
    """A group's label may hold a sign too, as "k = 2" and "λ=0.1" do: the longest group wins."""
    pairs = {}
    for text in given:
        signs = [sign.start() for sign in re.finditer(r"(?<! )=|=(?! )", text)]
        if signs:
            at = max(filter(lambda at: is_group(text[:at]), signs), default=signs[0])
            pairs[text[:at].strip()] = text[at + 1 :].strip()
    if len(pairs) < len(given):
        raise InputError(f"give each group once, as GROUP={what} with no spaces around the sign")
    return pairs
