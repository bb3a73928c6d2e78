"""Read a sheet of an xlsx workbook, and name its merged cells and uncomputed formulas."""

import io
import re
from datetime import timedelta
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from asymptotics.errors import InputError, require
from asymptotics.tables import columns
from asymptotics.tables.cells import UNCOMPUTED
from asymptotics.tables.grids import check_cells, read_grid
from asymptotics.tables.notes import Notes


class Merge(NamedTuple):
    """Rows are numbered from 1, as the table's index is, and columns from 0."""

    name: str
    rows: range
    columns: range


def read(data: bytes, sheet: str | None) -> pd.DataFrame:
    openpyxl = require("openpyxl", "files")
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    recalculate = bool(book.calculation and book.calculation.fullCalcOnLoad)
    grids, alone = [], len(book.worksheets) == 1
    for page in book.worksheets:
        if page.title.casefold() == sheet.casefold() if sheet else page.sheet_state == "visible":
            rows, merges = _cells(page, recalculate)
            if sum(sum(map(bool, row)) >= 2 for row in rows) >= 3 or sheet or alone:
                grids.append((rows, merges))
    if len(grids) != 1:
        raise InputError(f"choose a sheet with --sheet: {', '.join(book.sheetnames)}")
    return _table(*grids[0])


def _cells(page: Any, recalculate: bool) -> tuple[list[list[str]], list[Merge]]:
    from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

    page.reset_dimensions()
    rows = [[*map(_text, row)] for row in page.values]
    width = max(map(len, rows), default=0)
    check_cells(len(rows) * width)
    rows = [row + [""] * (width - len(row)) for row in rows]
    with page._get_source() as source:  # read-only openpyxl tells of neither formulas nor merges
        xml = source.read()
    for cell in _uncomputed(xml, recalculate):
        row, column = coordinate_to_tuple(cell)
        rows[row - 1][column - 1] = UNCOMPUTED
    merges = []
    for name in map(bytes.decode, re.findall(rb"mergeCell ref=[\"']([A-Z]+\d+:[A-Z]+\d+)", xml)):
        left, top, right, bottom = range_boundaries(name)
        down, across = range(top, min(bottom, len(rows)) + 1), range(left - 1, min(right, width))
        if down and across:
            merges.append(Merge(name, down, across))
    return rows, merges


def _text(value: Any) -> str:
    """A stored 1.125 is spelt 1.1250, as its point cannot be for thousands."""
    if isinstance(value, timedelta):
        return f"{value / timedelta(hours=1):.10f} hours"
    text = "" if value is None else str(value).strip()
    return text + "0" if isinstance(value, float) and re.fullmatch(r".*\.\d{3}", text) else text


def _uncomputed(xml: bytes, recalculate: bool) -> list[str]:
    """The formulas with no value. Some writers store 0 for each, and ask for a recalculation."""
    if not re.search(rb"[<:]f[ >/]", xml):
        return []
    stored = {}
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.endswith("}row"):
            for cell in element:
                value = cell.findtext("{*}v")
                if cell.find("{*}f") is not None and (cell.get("t") != "str" or value != ""):
                    stored[cell.attrib["r"]] = value
            element.clear()
    placeholders = recalculate and set(stored.values()) == {"0"}
    return [cell for cell, value in stored.items() if placeholders or not value]


def _table(rows: list[list[str]], merges: list[Merge]) -> pd.DataFrame:
    """A label merged down a column is on each of its rows. A merged number is only a label."""
    for merge in merges:
        left = merge.columns[0]
        for row in merge.rows[1:]:
            rows[row - 1][left] = rows[merge.rows[0] - 1][left]
    try:
        table, names = read_grid(np.array(rows, object, ndmin=2))
    except InputError as error:
        merged = f" (it has merged cells: {columns.listed(it.name for it in merges)})"
        raise InputError(f"{error}{merged if merges else ''}") from None
    faults: dict[Any, dict[int, columns.Unreadable]] = {}
    filled, kept = [], set(table.index)
    for merge in merges:
        cause = f"is in the merged cells {merge.name}: unmerge them, and fill each"
        inside = [row for row in merge.rows if row in kept]
        for k in merge.columns:
            covered = inside[1:] if k == merge.columns[0] else inside
            if covered and names.get(k) in Notes.of(table).written:  # numbers or dates
                found = {row: columns.Unreadable(rows[row - 1][k], cause) for row in covered}
                faults.setdefault(names[k], {}).update(found)
            elif covered and k == merge.columns[0]:
                filled.append(merge.name)
    for name, cells in faults.items():
        table[name] = table[name].astype(object)
        table.loc[list(cells), name] = pd.Series(cells)
    note = f"The label in the merged cells {columns.listed(filled)} is given to each of their rows."
    return Notes.of(table).after([note] if filled else []).attach(table)
