"""Give each column of text cells its type: numbers, dates or levels."""

import re
from typing import Any

import numpy as np
import pandas as pd

from asymptotics.tables import dates, levels, numerals
from asymptotics.tables.columns import Unreadable, listed, sample
from asymptotics.tables.levels import NEVER_A_LEVEL
from asymptotics.tables.notes import Notes

_WORDS = ("na", "nan", "n/a", "n.a.", "<na>", "null", "none", "missing", "-", "–", "—", "..")
MISSING = NEVER_A_LEVEL | {it for word in _WORDS for it in (word, word.upper(), word.title())}
SPREADSHEET_ERROR = re.compile(r"#[A-ZÀ-Þ¡¿/0]+[!?]|#N/A|#NV|#{3,}")
UNCOMPUTED = "=…"  # stands for a formula that a workbook holds no value for
_UNCOMPUTED_CELL = Unreadable(
    "", "is a formula that was never computed: open the workbook in a spreadsheet, and save it"
)


def is_value(cell: str) -> bool:
    """A number or a date, or a formula for one."""
    return numerals.is_number(cell) or dates.is_date(cell) or cell == UNCOMPUTED


def typed(body: pd.DataFrame, separator: str) -> pd.DataFrame:
    """A cell that does not fit its column is kept, so that a message can name it if it is used."""
    absent = {name: _missing(body[name]) for name in body}
    present = {name: body[name][~it] if it.any() else body[name] for name, it in absent.items()}
    some = {name: sample(cells) for name, cells in present.items()}
    kinds = {name: _kind(cells) for name, cells in some.items()}
    numeric = [name for name in body if kinds[name] == "numbers"]
    marks = set().union(*(numerals.decimal_marks(some[name]) for name in numeric))
    orders = set().union(*(dates.orders(some[name]) for name in body if kinds[name] == "dates"))
    for_missing = set().union(*(body[name][absent[name]].unique() for name in numeric))
    table, on_columns = {}, {}
    for name, kind in kinds.items():
        if kind == "levels":
            table[name], on_columns[name] = _levels(body[name], absent[name], for_missing)
            continue
        if kind == "numbers":
            values, on_columns[name] = numerals.read(present[name], marks, separator)
        else:
            values, on_columns[name] = dates.read(present[name], orders)
        table[name] = _settled(values).reindex(body.index)
    written = {name: body[name] for name in body if kinds[name] != "levels"}
    return Notes((), on_columns, written).attach(pd.DataFrame(table, body.index))


def _missing(cells: pd.Series) -> np.ndarray:
    return np.fromiter(map(MISSING.__contains__, cells.to_numpy()), bool, len(cells))


def _kind(cells: pd.Series) -> str:
    known = [it for it in cells if it != UNCOMPUTED and not SPREADSHEET_ERROR.fullmatch(it)]
    if dates.are_dates(known):
        return "dates"
    return "numbers" if sum(map(numerals.is_number, known)) >= len(known) / 2 else "levels"


def _settled(values: pd.Series) -> pd.Series:
    """Integers or floats, if every value is one."""
    if values.dtype == object and set(map(type, values.to_numpy())) <= {float}:
        values = values.astype(float)
    if values.dtype == object:
        return values.mask(values == UNCOMPUTED, _UNCOMPUTED_CELL)
    array = values.to_numpy()
    whole = array.dtype == float and (array == array.round()).all() and (abs(array) < 2**53).all()
    return values.astype(np.int64) if whole else values


def _levels(
    cells: pd.Series, absent: np.ndarray, for_missing: set[str]
) -> tuple[pd.Series, list[str]]:
    """None is a level. Other such words are too, unless the file uses them for missing numbers."""
    found = set(cells.to_numpy()[absent])
    # NA is R's missing value, but among EU and APAC it is North America.
    codes = all(len(it) > 1 and it.isupper() for it in sample(cells) if it not in found)
    words = {
        word
        for word in found - NEVER_A_LEVEL
        if word.lower() == "none" or (word not in for_missing and (word != "NA" or codes))
    }
    text = "".join(cells.to_numpy())
    faults: dict[str, Any] = {
        it: Unreadable("", f"is the spreadsheet's error {it}")
        for it in (cells.unique() if "#" in text else [])
        if it not in MISSING and SPREADSHEET_ERROR.fullmatch(it)
    }
    if UNCOMPUTED in text:
        faults[UNCOMPUTED] = _UNCOMPUTED_CELL
    faults |= dict.fromkeys(found - words, np.nan)
    if faults:
        cells = cells.mask(cells.isin(faults), cells.map(faults))
    values, notes = levels.unified(cells)
    if words:
        named = listed(sorted(words))
        notes.append(f"In the column {cells.name}, {named} is a level, not a missing value.")
    return values, notes
