"""Find and check the columns of a user's table. Its index names the rows in messages."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from asymptotics.errors import InputError

MOST_RUNS = 100  # of consecutive rows in one note: more could not be read
LONG = 50_000  # rows
SAMPLE = 500  # cells, spread over a column, that tell what it holds


@dataclass(frozen=True)
class Unreadable:
    """A cell whose value is unknown. It stops a command only if its column is used."""

    text: str
    cause: str
    date: bool = False

    def __str__(self) -> str:
        return self.text or "(empty)"


def plain(name: Any) -> str:
    """A column's name without its case, Unicode form, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


def listed(names: Iterable[Any], length: int = 30) -> str:
    shown = [str(name)[:length] for name in names]
    return ", ".join(shown[:12]) + (", …" if len(shown) > 12 else "")


def find(frame: pd.DataFrame, name: Any) -> Any:
    """The column called `name`, or else the only one that differs from it in spelling alone."""
    found = [column for column in frame if column == name]
    found = found or [column for column in frame if plain(column) == plain(name)]
    if len(found) != 1:
        count = "are several columns" if found else "is no column"
        raise InputError(f"there {count} called {name!r}: the columns are {listed(frame)}")
    return found[0]


def find_all(frame: pd.DataFrame, lists: Iterable[str]) -> list[Any]:
    """The columns named in texts such as "a" and "b,c", each once."""
    names = [name for text in lists for name in ([text] if text in frame else text.split(","))]
    return list(dict.fromkeys(find(frame, name) for name in names))


def spread(count: int) -> np.ndarray:
    """At most `SAMPLE` positions, in uneven steps so that no period of the rows is favoured."""
    if count <= SAMPLE:
        return np.arange(count)
    golden = (5**0.5 - 1) / 2
    return np.unique((np.arange(SAMPLE) * golden % 1 * count).astype(int))


def sample(column: pd.Series) -> pd.Series:
    return column if len(column) <= SAMPLE else column.iloc[spread(len(column))]


def holds_identifiers(column: pd.Series) -> bool:
    """Whether it is long and seldom repeats a value, so that comparing them all would be waste."""
    return len(column) > LONG and sample(column).is_unique


def holds_numbers(column: pd.Series) -> bool:
    """Whether half or more of its values are numbers, be they readable or not."""
    if column.dtype.kind in "biuf":
        return bool(column.count())
    if holds_dates(column) or column.dtype.kind == "m":
        return False
    cells = sample(column).dropna()
    cells = (cells if len(cells) else sample(column.dropna())).astype(object)
    count = pd.to_numeric(cells, errors="coerce").count() + _unreadable(cells).sum()
    return bool(count >= len(cells) / 2 > 0)


def holds_dates(column: pd.Series) -> bool:
    if column.dtype != object:
        return column.dtype.kind == "M"
    return any(
        isinstance(it, pd.Timestamp) or (isinstance(it, Unreadable) and it.date)
        for it in sample(column)
    )


def numbers(column: pd.Series) -> pd.Series:
    refuse_unreadable(column)
    if column.dtype.kind == "M":
        raise InputError(f"the column {column.name} must hold real numbers, not dates")
    values = pd.to_numeric(column, errors="coerce")
    refuse(column, values.isna() & column.notna(), "is not a number")
    if values.dtype.kind not in "biuf" or column.dtype.kind == "m":
        raise InputError(f"the column {column.name} must hold real numbers, not {column.dtype}")
    return values.astype(float)


def refuse_unreadable(column: pd.Series) -> None:
    if (bad := _unreadable(column)).any():
        refuse(column, bad, column[bad.to_numpy()].iloc[0].cause)


def _unreadable(column: pd.Series) -> pd.Series:
    if column.dtype != object or Unreadable not in set(map(type, column.to_numpy())):
        return pd.Series(False, column.index)
    return column.map(lambda cell: isinstance(cell, Unreadable)).astype(bool)


def refuse(column: pd.Series, bad: pd.Series, cause: str) -> None:
    """Raise if any row is `bad`, naming the first."""
    if bad.any():
        row, value = next(iter(column[bad.to_numpy()].items()))
        others = f" (and {bad.sum() - 1:,} more)" if bad.sum() > 1 else ""
        shown = "(missing)" if pd.isna(value) else str(value)[:40]
        raise InputError(f"{column.name} = {shown} in {place(row)}{others} {cause}")


def place(row: Any) -> str:
    return f"row {row[0]}, column {row[1]}" if isinstance(row, tuple) else f"row {row}"


def places(rows: Iterable[Any]) -> str:
    """Such as "row 4" or "rows 2–5, 9"."""
    index = (rows if isinstance(rows, pd.Index) else pd.Index(list(rows))).unique()
    if index.dtype.kind not in "iu":
        text, rest = "; ".join(map(place, index[:MOST_RUNS])), len(index) - MOST_RUNS
    else:
        ordered = np.sort(index.to_numpy())
        starts = np.flatnonzero(np.diff(ordered) != 1)[:MOST_RUNS] + 1
        runs = np.split(ordered, starts)[:MOST_RUNS]
        spans = (f"{run[0]}–{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)
        text = f"row{'s' * (len(index) > 1)} {', '.join(spans)}"
        rest = len(index) - sum(map(len, runs))
    return text + (f" and {rest:,} more" if rest > 0 else "")
