"""Cut text into cells: find the separator, and keep a stray quote from swallowing rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit

from asymptotics.errors import InputError
from asymptotics.tables.cells import is_value
from asymptotics.tables.columns import SAMPLE, places, spread
from asymptotics.tables.grids import check_cells, padded, read_grid, rectangle
from asymptotics.tables.notes import Notes

SEPARATORS = "\t;|, "
LINE = 2000  # characters of a line that are enough to tell its separator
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
    strays: list[int] = []
    if '"' in text:
        rows = padded(_records(text.split("\n"), separator, width, strays))
    else:
        rows = _unquoted(text, separator)
    table = read_grid(rows, row_names=True)[0]
    notes = [f"A stray quote in {places(strays)} is read as text."] if strays else []
    return Notes.of(table).after(notes).attach(table)


def _some_lines(text: str, count: int) -> list[str]:
    """All the lines that are not blank, or a sample of them from all over a long text."""
    if count <= SAMPLE:
        return [line for line in text.split("\n") if line.strip()]
    starts = {text.rfind("\n", 0, at) + 1 for at in spread(len(text))}
    return [line for at in sorted(starts) if (line := text[at : text.index("\n", at)]).strip()]


def _unquoted(text: str, separator: str) -> np.ndarray:
    """The cells of a text with no quotes, cut all at once, which is quicker than by lines."""
    codes = np.frombuffer(text.encode(), np.uint8)
    marks = codes[(codes == ord(separator)) | (codes == ord("\n"))]
    widths = np.diff(np.flatnonzero(marks == ord("\n")), prepend=-1)
    return rectangle(map(str.strip, text.replace("\n", separator).split(separator)), widths)


def _separator(lines: list[str]) -> str:
    """The one that leaves most characters in cells that are numbers or dates.

    So 1;0,5 is cut at the semicolon. As prose has spaces too, they are chosen only if they part
    a number from other cells in twice as many lines, or if they alone leave nothing but numbers.
    """
    lines = [line for line in lines if not line.startswith("# ")] or lines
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


def _records(
    lines: list[str], separator: str, width: int, strays: list[int]
) -> Iterator[list[str]]:
    """The rows of cells. The number of each row with a stray quote is added to `strays`."""
    start = count = 0
    while start < len(lines):
        reader = _reader(map(lines.__getitem__, range(start, len(lines))), separator)
        done = 0
        try:
            for row in reader:
                end = start + reader.line_num
                if end > start + done + 1:
                    span = [f"{line}\n" for line in lines[start + done : end]]
                    if (whole := _with_breaks(span, separator, width)) is None:
                        break
                    row = whole
                done, count = reader.line_num, count + 1
                yield row
            else:
                return
        except csv.Error:  # a cell past the module's limit: its quote was never closed
            pass
        yield _cut(lines[start + done], separator)
        start, count = start + done + 1, count + 1
        strays.append(count)


def _with_breaks(lines: list[str], separator: str, width: int) -> list[str] | None:
    """The one row that these lines make; None if a quote is not closed, or swallows other rows."""
    try:
        whole = next(_reader(lines, separator, strict=True))
    except csv.Error:
        return None
    rows = (_cut(line, separator) for line in lines)
    return None if sum(len(it) >= width and any(map(is_value, it)) for it in rows) > 1 else whole


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
