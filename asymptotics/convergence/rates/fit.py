"""Fit the rate at which an error falls with n."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from asymptotics.convergence.rates import diagnostics, tables
from asymptotics.convergence.rates.curve import Curve
from asymptotics.convergence.rates.labels import refuse_unknown
from asymptotics.convergence.rates.rate import Rate, Rates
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
    candidates: Iterable[Any] | None = None,
    statistic: str | float = "mean",
    n_min: float | None = None,
    n_max: float | None = None,
    axis: int | None = None,
    pool: bool = False,
    name: str | None = None,
    seed: int = 0,
) -> Rate:
    """Regress log(`statistic` of the errors at each n) on log n, and judge a `theory`.

    Give `n` and `error` as equal-length arrays; or sizes and a 2-D array, whose `axis` runs over n;
    or a DataFrame or Study (first, or as `data`) with the names of its columns. `replicate` labels
    the seeds, and `standard_error` goes with a summary that has one row a size. `theory` is an
    exact order such as "n^-1/2", or a bound such as "O(sqrt(log(n)/n))". `name` is what sentences
    and axes call the error.
    """
    claimed, summary = None if theory is None else as_theory(theory), Statistic.named(statistic)
    data, n = (n, None) if tables.is_table(n) else (data, n)
    if data is None:
        more = {"replicate": replicate, "standard_error": standard_error}
        rows, column = tables.from_arrays(n, error, axis, **more), "error"
    else:
        frame = tables.as_frame(data)
        rows, column = tables.from_table(frame, n, error, replicate, standard_error, pool)
    samples = Samples.checked(rows, column).within(n_min, n_max)
    rng = seeds.generator(seeds.derive(seed, "bootstrap"))
    curve = Curve.of(samples, summary, rng)
    found = [*diagnostics.concerns(samples, curve, summary)]
    found += diagnostics.disagreement(samples, curve, rng)
    usual = [text for text in CANDIDATES if "log" not in text or curve.n[0] > 1]
    rivals = tuple(map(as_theory, usual if candidates is None else candidates))
    orders = [rate.log(curve.n) for rate in rivals]  # which refuses a rate that is not positive
    if claimed:
        order = claimed.log(curve.n)
        known = any(np.ptp(order - other) < 1e-9 for other in orders)
        rivals += () if known or claimed.upper_bound or candidates is not None else (claimed,)
    return Rate(samples, summary, curve, tuple(found), claimed, rivals, name or column)


def fit_rates(
    data: Any,
    by: str | Sequence[str] = (),
    error: str | Sequence[str] | None = None,
    *,
    theory: Any = None,
    **options: Any,
) -> Rates:
    """`fit_rate` for each group of a DataFrame or Study, and each of several `error` columns.

    `theory` is one for all, or a dict of them by a level of `by`, an error column or a whole label.
    """
    frame = tables.as_frame(data)
    keys = [columns.find(frame, name) for name in ([by] if isinstance(by, str) else by)]
    errors = [error] if isinstance(error, str) or not error else error
    merged = []
    for key in keys:
        if key not in frame.attrs.get("factors", ()):  # a study's own levels are as it meant them
            frame[key], notes = levels.as_groups(frame[key])
            merged += notes
    groups = frame.groupby(keys, sort=False, dropna=False) if keys else [((), frame)]
    if len(groups) * len(errors) > MAX_GROUPS:
        raise InputError(f"{columns.listed(keys)} makes more than {MAX_GROUPS} groups")
    rates, theories = {}, theory if isinstance(theory, Mapping) else None
    unused = set(theories or ())
    exact = {str(it) for key in keys for it in frame[key].unique()} | set(map(str, errors))
    for values, rows in groups:
        names = [
            level if isinstance(level, str) else f"{key} = {level}"
            for key, level in zip(keys, values, strict=True)
        ]
        for column in errors:
            label = ", ".join([*names, str(column)] if len(errors) > 1 else names)
            if theories is not None:
                aliases = {*map(str, values), *names, str(column), label}
                matches = [key for key in theories if str(key) in aliases] or [
                    key for key in theories.keys() - exact if _folded(key) & _folded(*aliases)
                ]
                if len(matches) > 1:
                    raise InputError(f"{label} is given the theories of {columns.listed(matches)}")
                theory, unused = theories[matches[0]] if matches else None, unused - {*matches}
            try:
                rates[label] = fit_rate(
                    data=rows.drop(columns=keys), error=column or None, theory=theory, **options
                )
            except InputError as fault:
                raise InputError(f"{label}: {fault}" if label else str(fault)) from None
    if not rates:
        raise InputError("the table has no rows")
    refuse_unknown(unused, rates)
    fitted = Rates(rates)
    if "notes" in frame.attrs:  # a file, each of whose rows is to be accounted for
        merged = Notes.of(frame).about(frame) + merged + _unused_rows(frame, fitted)
    fitted.notes = tuple(merged)
    return fitted


def _unused_rows(frame: pd.DataFrame, rates: Rates) -> list[str]:
    rows = pd.concat([rate.samples.rows["error"] for rate in rates.values()])
    wide = rows.index.nlevels > frame.index.nlevels  # a row of a matrix gives several errors
    outside = frame.index[~frame.index.isin(rows.index.get_level_values(0) if wide else rows.index)]
    failed = rows.index[~np.isfinite(rows.to_numpy())]
    return [
        *left_out(outside, "outside the range of n that was asked for"),
        *left_out(failed, "the error is missing or infinite, which counts as a failure"),
    ]


def _folded(*labels: Any) -> set[str]:
    return set(map(levels.folded, labels))
