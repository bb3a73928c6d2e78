"""Fit the rate at which an error falls with n."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from asymptotics.convergence.rates import diagnostics, files, groups, tables
from asymptotics.convergence.rates.comparison import RESOLUTION
from asymptotics.convergence.rates.curve import error_curve
from asymptotics.convergence.rates.result import Rate, Rates
from asymptotics.convergence.rates.samples import Samples, Statistic
from asymptotics.convergence.rates.theory import as_theory
from asymptotics.errors import InputError
from asymptotics.studies import seeds
from asymptotics.tables import columns, levels
from asymptotics.tables.notes import Notes, left_out

CANDIDATES = ("n^-1/4", "sqrt(log(n)/n)", "n^-1/2", "1/n")
MAX_GROUPS = 100


def fit_rate(
    n: Any = None,
    error: Any = None,
    *,
    replicate: Any = None,
    standard_error: Any = None,
    data: Any = None,
    theory: Any = None,
    within: float = RESOLUTION,
    candidates: Iterable[Any] | None = None,
    statistic: str | float = "mean",
    n_min: float | None = None,
    n_max: float | None = None,
    axis: int | None = None,
    sheet: str | None = None,
    pool: bool = False,
    name: str | None = None,
    seed: int = 0,
) -> Rate:
    """Fit log(statistic of the errors at n) = log C + slope·log n, and judge a claimed rate.

    Parameters
    ----------
    n, error
        Arrays of equal length; or sizes and a 2-D array; or the names of columns of `data`.
    data
        A DataFrame, a `Study`, or the path of any file that `asymptotics rate` reads. It may also
        come first, in place of `n`.
    replicate, standard_error
        What labels the seeds; and the errors' own errors, in a summary with one row a size.
    theory
        An exact order such as "n^-1/2", or a bound such as "O(sqrt(log(n)/n))".
    within
        The error in the exponent that support must rule out.
    candidates
        Rates to compare, in place of the usual ones.
    statistic
        "mean", "median", "rmse", or the level of a quantile.
    n_min, n_max
        The sizes to keep.
    axis, sheet
        The axis of a square array that runs over n; the sheet of a workbook.
    pool
        Mix rows that another column splits into groups.
    name, seed
        What sentences and axes call the error; the seed of the bootstrap.

    Examples
    --------
    >>> n = np.array([100, 1000, 10_000, 100_000])
    >>> errors = abs(np.random.default_rng(0).normal(size=(4, 200))) / np.sqrt(n)[:, None]
    >>> fit_rate(n, errors, theory="n^-1/2").verdict
    'supported'
    """
    claimed, summary = None if theory is None else as_theory(theory), Statistic.named(statistic)
    data, n = (n, None) if data is None and (tables.is_table(n) or files.is_path(n)) else (data, n)
    if files.is_path(data):
        data, n = files.results_table(data, n, [error] if error else [], axis, sheet)
    if data is None:
        more = {"replicate": replicate, "standard_error": standard_error}
        rows, column = tables.from_arrays(n, error, axis, **more), "error"
    else:
        frame = tables.as_frame(data)
        rows, column = tables.from_table(frame, n, error, replicate, standard_error, pool)
    samples = Samples.checked(rows, column).within(n_min, n_max)
    rng = seeds.generator(seeds.derive(seed, "bootstrap"))
    curve = error_curve(samples, summary, rng)
    found = [*diagnostics.concerns(samples, curve, summary)]
    found += diagnostics.disagreement(samples, curve, rng)
    usual = [text for text in CANDIDATES if "log" not in text or curve.n[0] > 1]
    rivals = tuple(map(as_theory, usual if candidates is None else candidates))
    orders = [rate.log(curve.n) for rate in rivals]  # which refuses a rate that is not positive
    if claimed:
        order = claimed.log(curve.n)
        known = any(np.ptp(order - other) < 1e-9 for other in orders)
        rivals += () if known or claimed.upper_bound or candidates is not None else (claimed,)
    rate = Rate(samples, summary, curve, tuple(found), claimed, rivals, name or column, within)
    return rate if data is None else replace(rate, notes=_notes(frame, [rate]))


def fit_rates(
    data: Any,
    by: str | Sequence[str] = (),
    error: str | Sequence[str] | None = None,
    *,
    theory: Any = None,
    **options: Any,
) -> Rates:
    """`fit_rate` for each group of a table, and each of several columns of errors.

    Parameters
    ----------
    data
        A DataFrame, a `Study` or a file.
    by, error
        The columns that split the rows into groups, and the columns of errors.
    theory
        One for all, or a dict of them by a level of `by`, an error column or a whole label.
    options
        Those of `fit_rate`.

    Examples
    --------
    >>> n = np.array([10, 100, 1000])
    >>> rates = fit_rates({"n": n, "a": 1 / n, "b": n**-0.5}, error=["a", "b"])
    >>> [round(rate.slope, 2) for rate in rates.values()]
    [-1.0, -0.5]
    """
    errors = [error] if isinstance(error, str) else list(error or ())
    if files.is_path(data):
        layout = options.get("n"), errors, options.get("axis"), options.pop("sheet", None)
        data, options["n"] = files.results_table(data, *layout)
    frame, merged = tables.as_frame(data), list[str]()
    keys = columns.find_all(frame, [by] if isinstance(by, str) else by)
    for key in keys:
        if key not in frame.attrs.get("factors", ()):  # a study's own levels are as it meant them
            frame[key], notes = levels.as_groups(frame[key])
            merged += notes
    wanted: list[str | None] = [*errors] or [None]
    split = frame.groupby(keys, sort=False, dropna=False) if keys else [((), frame)]
    if len(split) * len(wanted) > MAX_GROUPS:
        raise InputError(f"{columns.listed(keys)} makes more than {MAX_GROUPS} groups")
    parts, jobs = dict[str, list[str]](), {}
    for (values, rows), column in itertools.product(split, wanted):
        names = [
            x if isinstance(x, str) else f"{k} = {x}" for k, x in zip(keys, values, strict=True)
        ]
        names += [str(column)] * (len(errors) > 1)
        parts[", ".join(names)], jobs[", ".join(names)] = names, (rows.drop(columns=keys), column)
    if not jobs:
        raise InputError("the table has no rows")
    theories = _theories(theory, {label: [*parts[label], str(jobs[label][1])] for label in parts})
    rates = {}
    for label, (rows, column) in jobs.items():
        rows.attrs = {name: it for name, it in rows.attrs.items() if name != "notes"}
        try:
            rates[label] = fit_rate(data=rows, error=column, theory=theories[label], **options)
        except InputError as fault:
            raise InputError(f"{label}: {fault}" if label else str(fault)) from None
    return Rates(rates, parts, _notes(frame, rates.values(), merged))


def _theories(theory: Any, parts: groups.Levels) -> dict[str, Any]:
    if not isinstance(theory, Mapping):
        return dict.fromkeys(parts, theory)
    meant, theories = groups.resolved(theory, parts), {}
    for label in parts:
        matches = [name for name in meant if {label, *parts[label]} & {*meant[name]}]
        if len(matches) > 1:
            raise InputError(f"{label} is given the theories of {columns.listed(matches)}")
        theories[label] = theory[matches[0]] if matches else None
    return theories


def _notes(
    frame: pd.DataFrame, rates: Iterable[Rate], merged: Sequence[str] = ()
) -> tuple[str, ...]:
    """Each row of a file is accounted for."""
    if "notes" not in frame.attrs:
        return tuple(merged)
    rows = pd.concat([rate.samples.rows["error"] for rate in rates])
    wide = rows.index.nlevels > frame.index.nlevels  # a row of a matrix gives several errors
    outside = frame.index[~frame.index.isin(rows.index.get_level_values(0) if wide else rows.index)]
    failed = rows.index[~np.isfinite(rows.to_numpy())]
    return (
        *Notes.of(frame).about(frame),
        *merged,
        *left_out(outside, "outside the range of n that was asked for"),
        *left_out(failed, "the error is missing or infinite, which counts as a failure"),
    )
