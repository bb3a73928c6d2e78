"""The levels of a column of text. Those that differ only in case or Unicode form are one."""

import re
import unicodedata
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from asymptotics.tables import columns
from asymptotics.tables.notes import Notes

NEVER_A_LEVEL = frozenset(
    ["", ".", "NaN", "nan", "NAN", "NaT", "<NA>", "N/A", "n/a", "#N/A", "#n/a", "#NV", "NULL"]
)
SYMBOL = 2  # letters in a label such as Δ or Aa
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00\xad\u200b\u2060\ufeff]")
# Raised and lowered characters, and a Greek letter outside a Greek word, are notation.
_NOTATION = re.compile(r"([²³¹ʰ-ʸᴬ-ᶿ⁰-ₜ]|(?<![Ά-ώ])[Α-ω](?![Ά-ώ]))")


def folded(label: Any) -> str:
    """What two spellings of one level share. L2 and L² differ, and so do δ and Δ."""
    pieces = _NOTATION.split(unicodedata.normalize("NFC", _INVISIBLE.sub("", str(label))))
    pieces[::2] = [unicodedata.normalize("NFKC", it).casefold() for it in pieces[::2]]
    words = " ".join(unicodedata.normalize("NFC", "".join(pieces)).split())
    return words[:-1] if words.endswith(".") and words[-2:-1].isalpha() else words


def unified(column: pd.Series) -> tuple[pd.Series, list[str]]:
    """Each level under its commonest spelling, and a note if that changed any."""
    if column.dtype.kind != "O" or not _holds_text(column):
        return column, []
    codes, distinct = pd.factorize(column.to_numpy(object))
    keys = [folded(it) if isinstance(it, str) else it for it in distinct]
    if len(set(keys)) == 1 and len(str(keys[0])) <= SYMBOL:  # as in AA, Aa, aa, case is all
        keys = [unicodedata.normalize("NFC", str(it)) for it in distinct]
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
    """The column as labels: its cells as typed, so that 1.1 is not 1.10, and 5% is not 5.

    Bare numbers stay numbers if each is typed in one way.
    """
    notes = Notes.of(column)
    if column.dtype == object:  # a cell that is no number is still a label, unless it is empty
        columns.refuse_unreadable(column[[not getattr(it, "text", "") for it in column]])
    if (cells := notes.written.get(column.name)) is None:
        return unified(column)
    cells, known = cells.loc[column.index], column.notna()
    words = cells[~known].mask(cells[~known].isin(NEVER_A_LEVEL))  # None among the depths 3 and 5
    bare = column.dtype.kind in "if" and not notes.on_columns[column.name]
    column = column if bare and cells[known].nunique() == column.nunique() else cells.where(known)
    return unified(column.astype(object).where(known, words) if words.count() else column)


def _holds_text(column: pd.Series) -> bool:
    some = columns.sample(column).dropna()
    words = [isinstance(it, str) for it in some]
    hashable = all(isinstance(it, Hashable) for it in some)
    return any(words) and hashable and not columns.holds_identifiers(column)
