"""The levels of a column of text. Those that differ only in case or Unicode form are one."""

import re
import unicodedata
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from asymptotics.tables import columns
from asymptotics.tables.columns import Unreadable
from asymptotics.tables.notes import Notes

SYMBOL = 2  # letters in a label such as Δ or Aa
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00\xad\u200b\u2060\ufeff]")


def folded(label: Any) -> str:
    """What two spellings of one level share."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", str(label)))
    words = " ".join(unicodedata.normalize("NFKC", text.casefold()).split())
    return words[:-1] if words.endswith(".") and words[-2:-1].isalpha() else words


def unified(column: pd.Series) -> tuple[pd.Series, list[str]]:
    """Each level under its commonest spelling, and a note if that changed any."""
    if column.dtype.kind != "O" or not _holds_text(column):
        return column, []
    codes, distinct = pd.factorize(column.to_numpy(object))
    keys = [folded(it) if isinstance(it, str) else it for it in distinct]
    if len(set(keys)) == 1 and len(str(keys[0])) <= SYMBOL:  # as in AA, Aa, aa, case is all
        keys = [unicodedata.normalize("NFKC", str(it)) for it in distinct]
    usual: dict[Any, Any] = {}
    for k in np.argsort(-np.bincount(codes[codes >= 0]), kind="stable"):
        usual.setdefault(keys[k], distinct[k])
    if len(usual) == len(distinct):
        return column, []
    spellings = np.array([*(usual[key] for key in keys), np.nan], object)
    changed = [
        f"{old!r} as {new!r}" for old, new in zip(distinct, spellings, strict=False) if old != new
    ]
    note = f"In the column {column.name}, read {columns.listed(changed, 70)}."
    return pd.Series(spellings[codes], column.index, object, column.name), [note]


def as_groups(column: pd.Series) -> tuple[pd.Series, list[str]]:
    """The column as labels of groups, so that 5% and dates are as their writer spelt them."""
    if written := Notes.of(column).written.get(column.name):
        spelt = column.astype(object).map(pd.Series(written, dtype=object))
        column = spelt.where(spelt.notna(), column.astype(object))
    if column.dtype == object:
        column = column.map(lambda it: it.text if isinstance(it, Unreadable) and it.text else it)
        columns.refuse_unreadable(column)
    return unified(column)


def _holds_text(column: pd.Series) -> bool:
    some = columns.sample(column).dropna()
    words = [isinstance(it, str) for it in some]
    hashable = all(isinstance(it, Hashable) for it in some)
    return any(words) and hashable and not columns.holds_identifiers(column)
