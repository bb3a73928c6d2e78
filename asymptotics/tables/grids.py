"""Turn cells of text into a table: find the header, and read numbers as people write them."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from asymptotics.errors import InputError
from asymptotics.tables.columns import refuse

MISSING = frozenset(["", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", "missing", ".", "-"])
SPACING = r"(?<=\d)[ '’\u00a0\u202f](?=\d{3})"
NUMBER = re.compile(r"[-+−]?(\d[\d.,'’ \u00a0\u202f]*|[.,]\d+)([eE][-+]?\d+)?|[-+]?inf", re.I)
GROUPED = r"[-+]?[1-9]\d{{0,2}}(?:{0}\d{{3}})+(?:{1}\d*)?"
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]$|N/A$)")  # a spreadsheet's error is no comment
MAX_CELLS = 50_000_000
LOOK = 200  # rows that decide where the header is


def table_from_grid(rows: Iterable[list[str]]) -> pd.DataFrame:
    """Titles above the header and empty rows go. With no header, columns are numbered from 1."""
    grid = pd.DataFrame(_padded(rows), dtype=object, copy=False)
    grid.index += 1
    filled = grid.to_numpy() != ""
    grid = grid.loc[filled.any(axis=1), filled.any(axis=0)]
    if grid.empty:
        raise InputError("it is empty")
    header, start = _header(grid)
    body, firsts = grid.iloc[start:], grid.iloc[start:, 0].tolist()
    body = body[np.array([cell[:1] != "#" or not COMMENT.match(cell) for cell in firsts], bool)]
    if header is None:
        names: list[str] | range = range(1, body.shape[1] + 1)
    else:
        body = body[(body.to_numpy() != header.to_numpy()).any(axis=1)]  # files joined end to end
        names = _names(header.tolist(), body)
    kept = [k for k, name in enumerate(names) if name != "" or (body.iloc[:, k] != "").any()]
    if body.empty:
        raise InputError("it has no rows below its header")
    return _typed(body.set_axis(names, axis=1).iloc[:, kept])


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"a file may have at most {MAX_CELLS:,} cells")


def _padded(rows: Iterable[list[str]]) -> np.ndarray:
    """The cells in a rectangle. No row is kept: the garbage collector would visit each often."""
    cells: list[str] = []
    widths = []
    for row in rows:
        cells += row
        widths.append(len(row))
    width = max(widths, default=0)
    check_cells(len(widths) * width)
    grid = np.full((len(widths), width), "", dtype=object)
    stripped = np.fromiter(map(str.strip, cells), object, len(cells))
    grid[np.arange(width) < np.array(widths)[:, None]] = stripped
    return grid


def _header(grid: pd.DataFrame) -> tuple[pd.Series | None, int]:
    """The header, and where the data start."""
    head = grid.head(LOOK)
    number = head.map(lambda cell: bool(NUMBER.fullmatch(cell))).to_numpy(bool)
    words = ~number & ~head.map(lambda cell: cell.lower() in MISSING).to_numpy(bool)
    lower = slice(len(head) // 2, None)
    numeric = number[lower].sum(axis=0) > words[lower].sum(axis=0)
    if not numeric.any():
        raise InputError("no column holds numbers")
    clean = ~words[:, numeric].any(axis=1) & number[:, numeric].any(axis=1)
    counts = number[:, numeric].sum(axis=1)
    first = int(np.argmax(clean & (counts >= np.median(counts[lower]))))
    width = np.median((head.to_numpy() != "")[lower].sum(axis=1))
    wide = (head.to_numpy() != "").sum(axis=1) >= max(width - 1, min(width, 2))
    above = [row for row in range(first) if wide[row] and words[row, numeric].any()]
    if above:  # a row of units, or of data with a slip in it, has fewer words than the header
        row = max(reversed(above), key=lambda row: words[row].sum())
        return grid.iloc[row], row + 1
    for row in range(max(first - 1, 0), first + 1):  # a header of numbers, such as sample sizes
        whole = head.iloc[row:, 1:].map(lambda cell: bool(re.fullmatch(r"\d+(e\+\d+)?|", cell)))
        if wide[row] and whole.size and whole.iloc[0].all() and not whole.all().any():
            return grid.iloc[row], row + 1
    return None, int(np.argmax(clean & wide))


def _names(header: list[str], body: pd.DataFrame) -> list[str]:
    header[0] = header[0].removeprefix("#").strip()
    if header[-1] == "" and "" not in header[:-1] and (body.iloc[:, -1] != "").all():
        if body.iloc[:, 0].tolist() != [str(k + 1) for k in range(len(body))]:
            raise InputError(
                f"row {body.index[0]} has more cells than the header: "
                "are decimal commas mixed with comma separators?"
            )
        return ["", *header[:-1]]  # R's write.table gives the row names no header
    for k, name in enumerate(header[1:], start=1):
        stray = body.iloc[:, k] != ""
        if name == "" and not any(header[k:]) and stray.any():
            if NUMBER.fullmatch(body.iloc[:, k][stray].iloc[0]):
                raise InputError(f"row {stray.idxmax()} has more cells than the header")
            header[k] = f"column {k + 1}"
        elif name in header[:k] and name:
            raise InputError(f"two columns are called {name}")
    return header


def _typed(body: pd.DataFrame) -> pd.DataFrame:
    """A cell that is no number stays as text, so that a message can name it if it is used."""
    quick = {name: _plain_numbers(body[name]) for name in body}
    cells = {name: _tidied(body[name]) for name in body if quick[name] is None}
    if not cells:
        return pd.DataFrame(quick)
    marks = {name: _decimal_marks(column) for name, column in cells.items()}
    if any(marks.values()) or any(column.str.contains(",").any() for column in cells.values()):
        cells = {name: _tidied(body[name]) for name in body}
        marks = {name: _decimal_marks(column) for name, column in cells.items()}
    everywhere = set().union(*marks.values())
    read = {name: _numbers(column, marks[name] or everywhere) for name, column in cells.items()}
    return pd.DataFrame(quick | read)


def _plain_numbers(column: pd.Series) -> pd.Series | None:
    try:
        values = column.astype(float)
    except ValueError:
        return None
    return _whole(values)


def _whole(values: pd.Series) -> pd.Series:
    whole = ((values == values.round()) & (values.abs() < 2**53)).all()
    return values.astype(np.int64) if whole else values


def _tidied(column: pd.Series) -> pd.Series:
    spacing = re.compile(SPACING)
    cells = [spacing.sub("", cell).replace("−", "-") for cell in column]
    return pd.Series(cells, column.index, object, column.name)


def _decimal_marks(column: pd.Series) -> set[str]:
    """The marks that some cell uses in a way that cannot be a thousands separator."""
    cells = [cell for cell in column.unique() if NUMBER.fullmatch(cell)]
    marks = set()
    for mark, other in (",.", ".,"):
        grouped = re.compile(GROUPED.format(re.escape(mark), re.escape(other)))
        if any(cell.count(mark) == 1 and not grouped.fullmatch(cell) for cell in cells):
            marks.add(mark)
    return marks


def _numbers(column: pd.Series, marks: set[str]) -> pd.Series:
    decimal, thousands = (",", ".") if marks == {","} else (".", ",")
    grouped = re.compile(GROUPED.format(re.escape(thousands), re.escape(decimal)))

    def read(cell: str) -> float | str:
        if cell.lower() in MISSING:
            return np.nan
        plain = cell.replace(thousands, "") if grouped.fullmatch(cell) else cell
        if not NUMBER.fullmatch(cell) or (
            len(marks) != 1 and cell.count(",") == 1 and "." not in cell
        ):
            return cell
        try:
            return float(plain.replace(decimal, "."))
        except ValueError:
            return cell

    values = pd.Series([*map(read, column)], column.index, name=column.name).infer_objects()
    if values.dtype == float:
        return _whole(values)
    unsure = values.map(lambda cell: isinstance(cell, str) and bool(grouped.fullmatch(cell)))
    refuse(column, unsure.astype(bool), "is ambiguous: is its comma decimal, or for thousands?")
    return values
