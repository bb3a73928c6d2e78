"""Turn cells of text into a table: find the header, and account for each row that is not data."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from asymptotics.errors import InputError
from asymptotics.tables import cells, totals
from asymptotics.tables.columns import listed, places, sample
from asymptotics.tables.dates import is_date
from asymptotics.tables.notes import Notes, left_out

MAX_CELLS = 50_000_000
LOOK = 200  # rows that decide where the header is
_UNIT = re.compile(
    r"[(\[].*[)\]]|in .+|[-–%‰$€£¥]|°[CF]?|USD|EUR|GBP|:?[-=]{2,}:?|units?|years?|days?|min|sec|h"
    r"|[kMGcmµμn]?(?:[mgslLJWVAN]|Hz|Pa|mol|Wh)(?:[²³]|/\w+)*"
)
_FOOTNOTE = re.compile(r"[*†‡©]|(?:source|note|quelle|anmerkung|fuente|fonte|nota)\w* ?:", re.I)


def read_grid(rows: np.ndarray, separator: str = "") -> tuple[pd.DataFrame, dict[int, Any]]:
    """The table, and the name of each of its columns by its position in the `rows`.

    The index counts the rows from 1, and so do the columns if there is no header. A workbook
    has no `separator`.
    """
    grid = pd.DataFrame(rows, dtype=object, copy=False)
    grid.index += 1
    filled = rows.astype(bool)
    if not filled.all():
        grid = grid.loc[filled.any(axis=1), filled.any(axis=0)]
    if grid.empty:
        raise InputError("it is empty")
    top, headed, numeric = _layout(grid.head(LOOK))
    header = grid.iloc[top].to_numpy() if headed else None
    body, notes = _data_rows(grid.iloc[top + headed :], header, numeric)
    notes = left_out(grid.index[:top], "above the table") + notes
    if body.empty:
        raise InputError("it has no rows below its header")
    used = filled[body.index - 1].any(axis=0)[body.columns]
    kept = used if header is None else used | (header != "")
    body = body.loc[:, kept]
    names = range(1, kept.sum() + 1) if header is None else _names(header[kept], body, separator)
    positions = dict(zip(body.columns, names, strict=True))
    body = body.set_axis(names, axis=1)
    table = cells.typed(body, separator)
    summaries, are_levels = totals.find(body, table)
    found, labels = body.index[list(summaries)], dict.fromkeys(filter(None, summaries.values()))
    why = "a total or other summary of the rows" + (f" ({listed(labels)})" if labels else "")
    if are_levels:
        table.attrs[totals.AS_LEVELS] = tuple(found), why
    elif summaries:
        notes += left_out(found, why)
        table = cells.typed(body.drop(found), separator)
    return Notes.of(table).after(notes).attach(table), positions


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"a file may have at most {MAX_CELLS:,} cells")


def _layout(head: pd.DataFrame) -> tuple[int, bool, np.ndarray]:
    """The table's first row, whether that is a header, and which columns mostly hold values."""
    text = head.to_numpy()
    filled, value = text != "", head.map(cells.is_value).to_numpy(bool, copy=True)
    # Dates or percentages that head columns of plain numbers are names.
    marked = value & head.map(lambda cell: cell[-1:] == "%" or is_date(cell)).to_numpy(bool)
    value &= ~marked | (marked.sum(axis=0) > 1) | (value.sum(axis=0) <= 2)
    words = ~value & ~head.isin(cells.MISSING).to_numpy()
    hashed = _hashed(head)
    # The data are judged by the lower half of the rows that have most values.
    counts = value.sum(axis=1) * (~hashed if value[~hashed].any() else 1)
    rich = np.flatnonzero(counts > counts.max() / 2)
    lower = rich[len(rich) // 2 :]
    numeric = value[lower].sum(axis=0) > words[lower].sum(axis=0)
    if not numeric.any():
        raise InputError("no column holds numbers")
    clean = ~words[:, numeric].any(axis=1) & value[:, numeric].any(axis=1)
    counts = value[:, numeric].sum(axis=1)
    first = int(np.argmax(clean & (counts >= np.median(counts[lower]))))
    width, occupied = np.median(filled[lower].sum(axis=1)), filled[lower].any(axis=0)
    wide = filled.sum(axis=1) >= max(width - 1, min(width, 2))
    # numpy.savetxt writes its header as a comment, which then has one name for each column.
    comment = hashed & (text[:, 0] != "#") & (value.any(axis=1) | (filled != occupied).any(axis=1))
    above = [k for k in range(first) if wide[k] and words[k, numeric].any() and not comment[k]]
    above = [k for k in above if k - 1 not in above or not _is_units(text[k])]
    if above:  # a title, or data with a slip in it, has fewer words than the header
        return max(above, key=lambda k: (words[k].sum(), not hashed[k], k)), True, numeric
    for row in range(max(first - 1, 0), first + 1):  # a header of numbers, such as sample sizes
        whole = head.iloc[row:, 1:].map(lambda cell: bool(re.fullmatch(r"\d+(e\+\d+)?|", cell)))
        if wide[row] and whole.size and whole.iloc[0].all() and not whole.all().any():
            return row, True, numeric
    return int(np.argmax(clean & wide)), False, numeric


def _is_units(row: Iterable[str]) -> bool:
    return all(_UNIT.fullmatch(cell) for cell in row if cell)


def _hashed(grid: pd.DataFrame) -> np.ndarray:
    """The rows that begin with #, other than with a spreadsheet's error."""
    firsts = grid.iloc[:, 0].to_numpy()
    hashed = firsts.astype("U1") == "#"
    hashed[hashed] = [not cells.SPREADSHEET_ERROR.fullmatch(cell) for cell in firsts[hashed]]
    return hashed


def _data_rows(
    body: pd.DataFrame, header: Any, numeric: np.ndarray
) -> tuple[pd.DataFrame, list[str]]:
    """The rows below the header that are data, and notes on all the others."""
    notes: list[str] = []

    def without(rows: pd.Index, why: str) -> pd.DataFrame:
        notes.extend(left_out(rows, why))
        return body.drop(rows) if len(rows) else body

    if header is not None:
        alike = body[body.iloc[:, 0].to_numpy() == header[0]]
        body = without(alike.index[(alike.to_numpy() == header).all(axis=1)], "the header again")
        top = body.to_numpy()[:1]
        if len(top) and _is_units(top[0]) and any(top[0, numeric]):
            body = without(body.index[:1], "units")
    hashed = _hashed(body)
    comments = _comments(body, hashed, numeric)
    if 0 < len(labelled := body.index[hashed].difference(comments)) < len(body) - len(comments):
        notes.append(f"The # that begins {places(labelled)} is read as part of a label.")
    body = without(comments, "marked with # as a comment")
    end, text = len(body), body.to_numpy()
    while end and _is_footnote(text[end - 1], numeric):
        end -= 1
    return without(body.index[end:], "text below the table"), notes


def _comments(body: pd.DataFrame, hashed: np.ndarray, numeric: np.ndarray) -> pd.Index:
    """A # begins a label, not a comment, in a column of labels on a row with its numbers."""
    if not hashed.any():
        return body.index[:0]
    rows, others = body[hashed], body.iloc[:, 0][~hashed]
    some = sample(others)
    if sum(map(cells.is_value, some)) > len(some) / 2:
        return rows.index
    known, firsts = set(others), rows.iloc[:, 0].tolist()
    # "# a" and "#ridge" beside "ridge" are rows that were switched off, unless most are so.
    off = [hashed.mean() < 0.5 and (it[1:2] == " " or it[1:] in known) for it in firsts]
    values = rows.to_numpy()[:, 1:][:, numeric[1:]]
    prose = [not any(map(cells.is_value, row)) for row in values]
    return rows.index[np.logical_or(off, prose)]


def _is_footnote(row: np.ndarray, numeric: np.ndarray) -> bool:
    if set(row[numeric]) <= cells.MISSING and (row != "").sum() > 1:
        return False  # an observation with no values
    if any(map(cells.SPREADSHEET_ERROR.fullmatch, row)):
        return False
    if all(re.fullmatch(r"\W?[\d.,]+\W?", cell) for cell in row[numeric]):
        return False  # numbers with marks, such as 30* and <5
    values = sum(map(cells.is_value, row[numeric]))
    return not values or (values < numeric.sum() and bool(_FOOTNOTE.match(row[0])))


def _names(row: np.ndarray, body: pd.DataFrame, separator: str) -> list[str]:
    header = [" ".join(name.split()) for name in row]
    header[0] = header[0].removeprefix("#").strip()
    seen = {header[0]}
    for k, name in enumerate(header[1:], start=1):
        if name == "":
            stray = body.iloc[:, k][body.iloc[:, k] != ""]
            shifted = separator and len(stray) == len(body) and "" not in seen
            if not any(header[k:]) and (shifted or cells.is_value(stray.iloc[0])):
                cause = "is a name missing, or are there decimal commas among comma separators?"
                raise InputError(f"row {stray.index[0]} has more cells than the header: {cause}")
            header[k] = f"column {k + 1}" if "" in seen or not any(header[k:]) else ""
        elif name in seen:
            raise InputError(f"two columns are called {name}")
        seen.add(header[k])
    return header
