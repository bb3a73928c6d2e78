"""Cut text into cells: find the separator, and keep a stray quote from swallowing rows."""

import csv
import re
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import product
from statistics import median_low

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit

from asymptotics.errors import InputError
from asymptotics.tables.cells import is_value
from asymptotics.tables.columns import SAMPLE, places, sample, spread
from asymptotics.tables.grids import check_cells, read_grid
from asymptotics.tables.notes import Notes

Cells = tuple[list[str], np.ndarray, list[int]]  # all, the count in each row, rows of stray quotes
SEPARATORS = "\t;|, "
LINE = 2000  # characters of a line that are enough to tell its separator
_CUT_NUMBER = re.compile(r"^\W{0,2}[1-9]\d{0,2}\n\d{3}(?!\d)", re.MULTILINE)
_reader = partial(csv.reader, skipinitialspace=True)
BINARY = 0.05  # a share of control characters that text never has: random bytes have 0.1


def read(data: bytes) -> pd.DataFrame:
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    start = text[:4096]
    if len(re.findall(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]", start)) > BINARY * len(start):
        raise InputError("it is not text, xlsx, Parquet, .npy, .npz or a study store")
    if decoded.contains_replacement_characters:  # two labels might have become one
        raise InputError("its encoding is unknown: save it as UTF-8")
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    text += "" if text.endswith("\n") else "\n"
    count = text.count("\n")
    check_cells(count)
    some = _some_lines(text, count)
    separator = _separator(some)
    width = median_low([len(_cut(line, separator)) for line in some] or [0])
    check_cells(count * width)
    if separator == " ":
        text = "\n".join(re.sub(r"^# ", "#", " ".join(it.split())) for it in text.split("\n"))
    if _lacks_first_name(text, separator):
        text = separator + text if separator != " " else f'"" {text}'
    quoted = '"' in text
    flat, widths, strays = _quoted(text, separator, width) if quoted else _unquoted(text, separator)
    rows, flat = _rectangle(flat, widths), []  # the garbage collector need not visit the cells
    table = read_grid(rows, separator)[0]
    if separator == ",":
        _refuse_cut_numbers(rows, pd.Series(widths[table.index - 1], table.index))
    notes = [f"A stray quote in {places(strays)} is read as text."] if strays else []
    return Notes.of(table).after(notes).attach(table)


def _some_lines(text: str, count: int) -> list[str]:
    """All the lines that are not blank, or a sample of them from all over a long text."""
    if count <= SAMPLE:
        return [line for line in text.split("\n") if line.strip()]
    starts = {text.rfind("\n", 0, at) + 1 for at in spread(len(text))}
    return [line for at in sorted(starts) if (line := text[at : text.index("\n", at)]).strip()]


def _lacks_first_name(text: str, separator: str) -> bool:
    """R's write.table gives no name to its column of row names, which it quotes or numbers."""
    header, *lines = re.findall(r"(?m)^.+(?=\n)", text[: LINE * 10]) or [""]
    rows, width = [_cut(line, separator) for line in lines], len(_cut(header, separator))
    named = all(lines[k][0] == '"' or row[0] == str(k + 1) for k, row in enumerate(rows))
    longer = {len(row) for row in rows} == {width + 1} and any(row[-1] for row in rows)
    return named and longer and (separator != "," or "." in text)  # or a comma may be decimal


def _unquoted(text: str, separator: str) -> Cells:
    """A text with no quotes is cut all at once, which is quicker than by lines."""
    codes = np.frombuffer(text.encode(), np.uint8)
    marks = codes[(codes == ord(separator)) | (codes == ord("\n"))]
    widths = np.diff(np.flatnonzero(marks == ord("\n")), prepend=-1)
    return text.replace("\n", separator).split(separator), widths, []


def _rectangle(flat: list[str], widths: np.ndarray) -> np.ndarray:
    """Cells, one row after another, as rows that are filled up with empty ones."""
    width = widths.max(initial=0)
    check_cells(len(widths) * width)
    given = np.fromiter(map(str.strip, flat), object, widths.sum())
    if len(given) == len(widths) * width:
        return given.reshape(len(widths), width)
    grid = np.full((len(widths), width), "", dtype=object)
    grid[np.arange(width) < widths[:, None]] = given
    return grid


def _refuse_cut_numbers(rows: np.ndarray, widths: pd.Series) -> None:
    """An unquoted 1,208 makes its row longer than others, even if the header has room for it."""
    longer = sample(widths[widths > widths.min()]).index
    cut = [_CUT_NUMBER.search("\n".join(row)) for row in rows[longer - 1]]
    if cut and all(cut) and widths.min() > 1:
        raise InputError(f"row {longer[0]} has more cells than others: is a comma for thousands?")


def _separator(lines: list[str]) -> str:
    """The one that leaves most characters in cells that are numbers or dates.

    So 1;0,5 is cut at the semicolon. As prose has spaces too, they are chosen only if they part
    a number from other cells in twice as many lines, or if they alone leave nothing but numbers.
    """
    plain = [line for line in lines if not line.startswith("# ")]
    lines = plain if any(re.search(r"\d", line) for line in plain[1:]) else lines
    characters, parted, whole = Counter[str](), Counter[str](), Counter[str]()
    for line, separator in product(lines, SEPARATORS):
        if separator in line and len(row := _cut(line[:LINE], separator)) > 1:
            values = [*filter(is_value, row)]
            characters[separator] += sum(map(len, values))
            parted[separator] += bool(values)
            whole[separator] += len(values) == len(row)
    best = max(SEPARATORS[:-1], key=characters.__getitem__)
    spaced = parted[" "] >= 2 * parted[best] or whole[" "] > len(lines) / 2 > whole[best]
    return " " if spaced else best


def _cut(line: str, separator: str) -> list[str]:
    """One line on its own, so that a quote which it does not close is text."""
    mark, line = re.escape(separator), line.removesuffix("\n")
    cell = rf'{mark} *+(?:"((?:[^"]|"")*+)"(?= *+{mark}| *+$|{mark})|([^{mark}]*))'
    found = re.findall(cell, f"{separator}{line.strip(' ')}")
    return [(quoted.replace('""', '"') or bare).strip() for quoted, bare in found]


def _quoted(text: str, separator: str, width: int) -> Cells:
    """No row is kept as a list: the garbage collector would visit each often."""
    lines, flat, widths, strays = text.split("\n"), list[str](), list[int](), []
    start = 0
    while start < len(lines):
        reader = _reader(map(lines.__getitem__, range(start, len(lines))), delimiter=separator)
        first = start
        with suppress(csv.Error):  # a cell past the module's limit: its quote was never closed
            for row in reader:
                if (end := first + reader.line_num) > start + 1:
                    span = [f"{line}\n" for line in lines[start:end]]
                    if not (row := _with_breaks(span, separator, width, len(widths) + 1)):
                        break
                flat += row
                widths.append(len(row))
                start = end
        if start < len(lines):
            flat += (row := _cut(lines[start], separator))
            widths.append(len(row))
            strays.append(len(widths))
            start += 1
    return flat, np.array(widths, int), strays


def _with_breaks(lines: list[str], separator: str, width: int, row: int) -> list[str]:
    """The one row that these lines make; [] if a quote is not closed, or swallows other rows."""
    try:
        whole = next(_reader(lines, delimiter=separator, strict=True))
    except csv.Error:
        return []
    rows = [_cut(line, separator) for line in lines]
    if sum(len(it) >= width and any(map(is_value, it)) for it in rows) <= 1:
        return whole
    opening = next(cell for cell in whole if "\n" in cell).partition("\n")[0]
    if opening and not any(map(is_value, _cut(opening, separator))):  # no value of its own row
        raise InputError(f"a quote in row {row} may open a cell of several lines, or hide rows")
    return []
