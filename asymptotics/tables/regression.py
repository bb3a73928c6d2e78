"""A user's table as X and y, with a note on everything that was left out or recoded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.tables import columns, levels, totals
from asymptotics.tables.identifiers import named_as_label, numbers_the_rows, orders_the_rows
from asymptotics.tables.notes import Notes, left_out

MOST_LEVELS = 12


@dataclass(frozen=True, eq=False)
class RegressionData:
    """X has shape (n, d) and y shape (n,). `sources` has the column behind each of the `inputs`.

    `rows` has the table's label of each row that was kept.
    """

    X: Array
    y: Array
    inputs: tuple[str, ...]
    sources: tuple[str, ...]
    response: str
    notes: tuple[str, ...]
    rows: pd.Index


def regression_data(
    table: pd.DataFrame, y: str, x: Sequence[str] | None = None, ignore: Sequence[str] = ()
) -> RegressionData:
    """The complete rows of the response `y` and the inputs `x`, each of which may be "a,b,c".

    With no `x`, every other column is an input unless it is ignored or unfit to be one. A column
    that `x` names is never left out: if it is unfit, that is an error. Text becomes indicators,
    and dates become days.
    """
    response = columns.find(table, y)
    skipped = {response, *columns.find_all(table, ignore)}
    others = [name for name in table if name not in skipped]
    names = others if x is None else columns.find_all(table, x)
    if clash := skipped.intersection(names):
        raise InputError(f"{columns.listed(clash)} cannot be both an input and ignored or y")
    summaries, why = table.attrs.get(totals.AS_LEVELS, ((), ""))
    notes = left_out(summaries, why)
    table = table[~table.index.isin(summaries)] if summaries else table
    target = _finite(table[response])
    if target.isna().all():
        raise InputError(f"the response {response} has no values")
    usable = {}
    for name in names:
        if x is None and ((dated := columns.holds_dates(table[name])) or named_as_label(name)):
            why = "holds dates: name it with --x" if dated else "looks like a label of the rows"
            _left_out(name, why, True, notes)
            continue
        if x is not None:
            columns.refuse_unreadable(table[name])
        column = _typed(table[name], notes)
        fault = _fault(column[target.notna()])
        if x is None and not fault:  # these are inputs only on request
            given, sparse = column.dropna().array, column.isna().mean() > 0.5
            numbering = len(names) > 1 and column.dtype == float and numbers_the_rows(given)
            fault = "is mostly missing" if sparse else "numbers the rows" if numbering else None
        if not _left_out(name, fault, x is None, notes):
            columns.refuse_unreadable(table[name])
            usable[name] = column
    complete = _complete_rows({response: target, **usable}, notes)
    blocks = {}
    for name, column in usable.items():
        fault = "is constant in the complete rows" if column[complete].nunique() < 2 else None
        if not _left_out(name, fault, x is None, notes):
            blocks[name] = _coded(column[complete], notes)
    if not blocks:
        raise InputError(" ".join([f"no column is left as an input for {response}.", *notes]))
    if target[complete].nunique() < 2:
        raise InputError(f"the response {response} is constant: there is nothing to explain")
    inputs = pd.concat(blocks.values(), axis=1)
    return RegressionData(
        inputs.to_numpy(float),
        target[complete].to_numpy(float),
        tuple(map(str, inputs)),
        tuple(str(name) for name, block in blocks.items() for _ in block),
        str(response),
        (*Notes.of(table).about([response, *blocks]), *notes, *_remarks(inputs, target[complete])),
        table.index[complete],
    )


def _finite(column: pd.Series) -> pd.Series:
    values = columns.numbers(column)
    columns.refuse(column, np.isinf(values), "is not finite")
    return values


def _typed(column: pd.Series, notes: list[str]) -> pd.Series:
    """Floats or text. A stray word among numbers is an error, not a reason to call them text."""
    if column.dtype.kind == "M":
        origin = column.min()
        since = str(origin).removesuffix(" 00:00:00")
        notes.append(f"The dates in the column {column.name} became days since {since}.")
        return (column - origin) / pd.Timedelta(days=1)
    if columns.holds_numbers(column) or not column.count():
        return _finite(column)
    text, merged = levels.unified(column.astype(str).astype(object).where(column.notna()))
    notes += merged
    return text


def _fault(column: pd.Series) -> str | None:
    """Why a column cannot be an input."""
    count = column.nunique()
    if count < 2:
        return "is constant" if count else "is empty"
    if column.dtype == object and count > min(MOST_LEVELS, column.count() / 2):
        return f"is text with {count:,} different values"
    return None


def _left_out(name: Any, fault: str | None, optional: bool, notes: list[str]) -> bool:
    if fault and not optional:
        raise InputError(f"the input {name} {fault}")
    if fault:
        shown = f"the column {name}" if str(name) else "a column with no name"
        notes.append(f"Left out {shown}, which {fault}.")
    return bool(fault)


def _complete_rows(used: dict[Any, pd.Series], notes: list[str]) -> pd.Series:
    missing = pd.DataFrame(used).isna()
    lost = missing.any(axis=1)
    if lost.any():
        where = columns.listed(
            f"{name} ({count:,})" for name, count in missing.sum().items() if count
        )
        if lost.all():
            raise InputError(f"no row is complete: values are missing in {where}")
        notes.append(
            f"Left out {lost.sum():,} of {len(lost):,} rows for missing values in {where}: "
            f"{columns.places(lost.index[lost])}."
        )
    return ~lost


def _coded(column: pd.Series, notes: list[str]) -> pd.DataFrame:
    """Levels come in order of appearance, so that renaming them changes nothing."""
    if column.dtype != object:
        return column.to_frame()
    base, *others = column.unique()
    notes.append(
        f"The text column {column.name} became indicators of {columns.listed(others)}, "
        f"against {columns.listed([base])}."
    )
    return pd.DataFrame({f"{column.name}={level}": column == level for level in others})


def _remarks(inputs: pd.DataFrame, target: pd.Series) -> list[str]:
    remarks, y = [], target.to_numpy(float)
    for name, values in zip(inputs, inputs.to_numpy(float).T, strict=True):
        if numbers_the_rows(values) or orders_the_rows(values):
            remarks.append(f"The input {name} may only number the rows; it was used all the same.")
        if abs(np.corrcoef(values / abs(values).max(), y / abs(y).max())[0, 1]) > 1 - 1e-10:
            remarks.append(f"The input {name} is the response in other units.")
    if target.nunique() == 2:
        remarks.append(f"The response {target.name} has two values; it is fitted as a number.")
    copies = pd.DataFrame(np.column_stack([inputs.to_numpy(float), y])).duplicated().sum()
    if copies > 0.05 * len(y):
        remarks.append(f"{copies:,} rows repeat another exactly; they count as independent.")
    return remarks
