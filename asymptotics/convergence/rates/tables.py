"""Bring results of any usual layout into rows of n, error and replicate."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from asymptotics.convergence.rates.samples import MARKED
from asymptotics.errors import InputError
from asymptotics.tables import columns, levels, numerals, totals

SIZES = (("n",), ("samplesize", "nsamples", "numsamples", "nobs", "ntrain", "ns", "size"))
ERRORS = (
    ("error", "err", "errors"),
    ("meanerror", "loss", "risk", "distance", "mse", "rmse", "mae", "mise", "ise", "value", "mean"),
)
REPLICATES = (("replicate", "rep", "replication", "repetition"), ("seed",), ("run", "trial", "sim"))
STANDARD_ERRORS = (("se", "sem", "stderr", "stderror", "standarderror", "mcse"),)
FLAGS = {"converged": False, "success": False, "ok": False, "failed": True}  # the bad value
TRUTHS = {"true": True, "t": True, "yes": True, "1": True, "1.0": True}
TRUTHS |= {"false": False, "f": False, "no": False, "0": False, "0.0": False}
STEMS = {"", "v", "x", "r", "col", "column", "iter", "simulation", *ERRORS[0]}.union(*REPLICATES)
ERROR_ENDING = re.compile(
    r"(?!(sd|se|std|standard|mc|var|n|num|has|is)[\W_]).+[\W_](error|err|loss|risk|r?mse|mae|mise)",
    re.I,
)
NUMBERED = re.compile(r"(\D*?)(\d+(?:\.\d*)?(?:[eE]\+?\d+)?)")


def is_table(value: Any) -> bool:
    return isinstance(getattr(value, "frame", value), pd.DataFrame | Mapping)


def as_frame(table: Any) -> pd.DataFrame:
    """A DataFrame from one, a dict of columns or a Study. A named index becomes columns."""
    frame = pd.DataFrame(getattr(table, "frame", table))
    frame.attrs = getattr(getattr(table, "frame", table), "attrs", {})
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named) if named else frame
    if frame.columns.has_duplicates:
        raise InputError(f"two columns are called {frame.columns[frame.columns.duplicated()][0]}")
    return frame


def from_arrays(n: Any, error: Any, axis: int | None = None, **more: Any) -> pd.DataFrame:
    if error is None:
        raise InputError("give the errors as well as n, or a table that has both")
    if np.ndim(n) == 2 and np.shape(n) == np.shape(error):
        n, error = np.ravel(n), np.ravel(error)
    if np.ndim(n) != 1 or np.ndim(error) not in (1, 2):
        raise InputError("give n as a list, and the errors as a list or a table of numbers")
    if np.ndim(error) == 2:
        return _from_matrix(pd.Series(np.asarray(n)), pd.DataFrame(error), axis)
    given = {
        name: np.asarray(v) for name, v in {"n": n, "error": error, **more}.items() if v is not None
    }
    if len({values.shape for values in given.values()}) > 1:
        lengths = ", ".join(f"{values.size} of {name}" for name, values in given.items())
        raise InputError(f"the lengths differ: there are {lengths}")
    return pd.DataFrame(given, index=n.index if isinstance(n, pd.Series) else None)


def _from_matrix(n: pd.Series, errors: pd.DataFrame, axis: int | None) -> pd.DataFrame:
    axes = [k for k in (0, 1) if errors.shape[k] == len(n) and axis in (None, k)]
    shape = f"the errors are {errors.shape[0]} × {errors.shape[1]} and there are {len(n)} sizes"
    if not axes:
        raise InputError(f"{shape}, which do not match")
    if len(axes) == 2:
        raise InputError(f"{shape}: give --axis 0 if each row is one n, or 1 if each column is")
    row, column = np.indices(errors.shape).reshape(2, -1)
    size, replicate = (row, column) if axes == [0] else (column, row)
    rows = {"n": n.to_numpy()[size], "error": errors.to_numpy().ravel(), "replicate": replicate}
    return pd.DataFrame(
        rows, pd.MultiIndex.from_arrays([errors.index[row], errors.columns[column]])
    )


def from_table(
    frame: pd.DataFrame, n: Any, error: Any, replicate: Any, standard_error: Any, pool: bool
) -> tuple[pd.DataFrame, str]:
    """The rows, and the name of the error. Columns that are not named are found by their names."""
    summaries, why = frame.attrs.get(totals.AS_LEVELS, ((), ""))
    if 0 < len(mixed := frame.index.intersection(summaries)) < len(frame):
        raise InputError(f"{columns.place(mixed[0])} is {why}: give --by, or remove such rows")
    size = pick(frame, n, SIZES, "--n")
    if size is not None:
        columns.refuse_unreadable(frame[size])
    label = pick(frame, replicate, REPLICATES, "--replicate")
    if size is None:
        return _sizes_across(frame, label), "error"
    summary = frame[size].is_unique and columns.plain(error) not in STANDARD_ERRORS[0]
    spread = pick(frame, standard_error, STANDARD_ERRORS if summary else (), "--se")
    for factor in () if pool else frame.attrs.get("factors", ()):
        if factor in frame and frame[factor].nunique() > 1:
            raise _groups_error(frame[factor])
    rest = frame.drop(columns=[name for name in (size, label, spread) if name is not None])
    numeric = [name for name in rest if name != "" and columns.holds_numbers(rest[name])]
    # Among replicates, a column called mean is as likely one estimator of several.
    usual = ERRORS if summary else (ERRORS[0], ERRORS[1][:-1])
    value = pick(rest, error, usual, "--error") or _named_like_an_error(numeric)
    if error is None and (runs := _replicates_across(rest[numeric], value)):
        if not pool:
            refuse_groups(frame[size], None, rest.drop(columns=numeric))
        return _from_matrix(frame[size], rest[runs], 0), "error"
    if value is None and len(numeric) != 1:
        raise InputError(f"choose the column of errors with --error: {columns.listed(numeric)}")
    value = numeric[0] if value is None else value
    if not pool:
        refuse_groups(
            frame[size], None if label is None else frame[label], rest.drop(columns=value)
        )
    names = {"n": size, "error": value, "replicate": label, "standard_error": spread}
    rows = {role: frame[name].array for role, name in names.items() if name is not None}
    if label is not None:
        rows["replicate"] = levels.as_groups(frame[label])[0].array
    return pd.DataFrame(rows | dict(_flags(rest.drop(columns=value))), frame.index), str(value)


def _flags(frame: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
    """For each column such as converged, the rows that it marks as bad."""
    for name in frame:
        if (bad := FLAGS.get(columns.plain(name))) is not None:
            truths = frame[name].astype(str).str.casefold().map(TRUTHS)
            yield f"{MARKED}{name}", (truths == bad).to_numpy()


def pick(frame: pd.DataFrame, name: Any, usual: Sequence[Sequence[str]], option: str) -> Any:
    """The column called `name`; with no name, the one that has a usual name, if any does."""
    if name is not None:
        return columns.find(frame, name)
    for names in usual:
        found = [column for column in frame if columns.plain(column) in names]
        found = [column for column in found if column == names[0]] or found
        if len(found) > 1:
            raise InputError(f"choose a column with {option}: {columns.listed(found)}")
        if found:
            return found[0]
    return None


def _named_like_an_error(names: Sequence[Any]) -> Any:
    """The only name that ends in one, as test_mse does, and is no spread or count of it."""
    found = [name for name in names if ERROR_ENDING.fullmatch(str(name))]
    return found[0] if len(found) == 1 else None


def _sizes_across(frame: pd.DataFrame, label: Any) -> pd.DataFrame:
    """A column for each n, headed 100, n=100 or X100; or two columns with no header."""
    if list(frame) == [1, 2]:
        return frame.set_axis(["n", "error"], axis=1)
    found = {name: NUMBERED.fullmatch(str(name)) for name in frame if name not in ("", label)}
    sizes = {name: float(match[2]) for name, match in found.items() if match}
    if len(sizes) < max(len(found), 3) or (np.diff(list(sizes.values())) == 1).all():
        raise InputError(f"choose the column of sample sizes with --n: {columns.listed(frame)}")
    for name, match in found.items():
        if match and (numeral := numerals.parse(match[2])) and numeral.ambiguous:
            raise InputError(f"the size in {name} is ambiguous: is its point for thousands?")
    if "" in frame and not columns.holds_numbers(frame[""]) and not _counting(frame[""].tolist()):
        raise InputError(
            f"the rows are {columns.listed(frame[''])}: name that column and give --by"
        )
    return _from_matrix(pd.Series(sizes.values()), frame[list(sizes)], 1)


def _replicates_across(frame: pd.DataFrame, value: Any) -> list[Any]:
    """Columns such as V1, V2, …. Beside others, they must be named as rep1 is, or have a mean."""
    runs = [name for name in frame if NUMBERED.fullmatch(str(name))]
    if len(runs) < 2 or not _counting(runs):
        return []
    named = columns.plain(runs[0]).rstrip("0123456789") in set().union(*REPLICATES)
    values = frame.apply(pd.to_numeric, errors="coerce")
    averaged = value in values and np.allclose(values[runs].mean(axis=1), values[value], 0.05, 0)
    return runs if named or averaged or len(runs) == frame.shape[1] else []


def _counting(names: Sequence[Any]) -> bool:
    """The names number replicates: rep1, rep2, … or V1, V2, … or 0, 1, …"""
    found = [match for name in names if (match := NUMBERED.fullmatch(str(name)))]
    stems = {columns.plain(match[1]) for match in found}
    steps = np.diff([float(match[2]) for match in found])
    return len(found) == len(names) and len(stems) == 1 and stems <= STEMS and (steps == 1).all()


def refuse_groups(n: pd.Series, label: pd.Series | None, rest: pd.DataFrame) -> None:
    """Stop where pooling would mix the errors of several methods or settings into one curve."""
    told_apart = label is not None and not pd.MultiIndex.from_arrays([n, label]).has_duplicates
    for name in rest:
        numeric = columns.holds_numbers(rest[name])
        if (name == "" and numeric) or columns.plain(name) in FLAGS:
            continue
        column = levels.unified(rest[name])[0]
        # A missing value is a level too: it is how a method with no penalty is often written.
        codes, found = pd.factorize(column, use_na_sentinel=False)
        if not 2 <= len(found) <= min(100, len(n) / 3):
            continue
        counts = column.groupby([n.to_numpy(), codes]).size()
        cells = counts.groupby(level=0)
        # A setting has as many rows as its rivals at each n where it was run; an outcome has not.
        even = (cells.min() >= 0.7 * cells.max()).all()
        balanced = even and cells.size().max() >= 2
        curves = (counts.groupby(level=1).size() >= 3).sum()
        if curves < (1 if balanced else 2):
            continue
        if numeric:
            values = np.unique(pd.to_numeric(column, errors="coerce"))
            numbering = len(values) >= 5 and (np.diff(values) == 1).all() and counts.max() == 1
            crossed = cells.size().max() >= len(values) / 2
            if crossed and balanced and not (numbering and label is None):
                raise _groups_error(column)
        elif (even or not told_apart) and not _counting(found[:5].tolist()):
            raise _groups_error(column)


def _groups_error(column: pd.Series) -> InputError:
    name = column.name or '""'
    return InputError(
        f"the column {name} splits the rows into {column.nunique(dropna=False)} groups: "
        f"give --by {name} for a rate each, or --pool to mix them"
    )
