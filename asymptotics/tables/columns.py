"""Find and check the columns of a user's table. Its index names the rows in messages."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from asymptotics.errors import InputError


def plain(name: Any) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def listed(names: Iterable[Any]) -> str:
    shown = [str(name)[:30] for name in names]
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


def numbers(column: pd.Series) -> pd.Series:
    values = pd.to_numeric(column, errors="coerce")
    refuse(column, values.isna() & column.notna(), "is not a number")
    if values.dtype.kind not in "biuf" or column.dtype.kind in "mM":
        raise InputError(f"the column {column.name} must hold real numbers, not {column.dtype}")
    return values.astype(float)


def refuse(column: pd.Series, bad: pd.Series, cause: str) -> None:
    """Raise if any row is `bad`, naming the first."""
    if bad.any():
        row, value = next(iter(column[bad.to_numpy()].items()))
        others = f" (and {bad.sum() - 1:,} more)" if bad.sum() > 1 else ""
        shown = "(missing)" if pd.isna(value) else str(value)[:40]
        raise InputError(f"{column.name} = {shown} in {place(row)}{others} {cause}")


def place(row: Any) -> str:
    return f"row {row[0]}, column {row[1]}" if isinstance(row, tuple) else f"row {row}"
