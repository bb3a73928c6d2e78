"""Read a user's file as a table whose index is the row number that they would see."""

import csv
import io
import zipfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from asymptotics.errors import InputError, require
from asymptotics.tables.grids import NUMBER, check_cells, table_from_grid

MAX_BYTES = 500_000_000  # on disk, or once unpacked
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


class IsDatabase(InputError):
    """The file may be a study store, which `studies` opens."""


def read_table(path: Path, sheet: str | None = None) -> pd.DataFrame:
    """CSV and its relatives, xlsx, Parquet, .npy or .npz."""
    return as_table(read(path, sheet), path)


def as_table(arrays: pd.DataFrame | dict[str, np.ndarray], path: Path) -> pd.DataFrame:
    if isinstance(arrays, pd.DataFrame):
        return arrays
    if len(arrays) == 1 and (only := next(iter(arrays.values()))).ndim == 2:
        return pd.DataFrame(only, range(1, len(only) + 1), range(1, only.shape[1] + 1))
    if len({array.shape for array in arrays.values()} - {()}) != 1:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(f"the arrays in {path} are not the columns of one table: {shapes}")
    return pd.DataFrame({name: array.ravel() for name, array in arrays.items() if array.ndim})


def read(path: Path, sheet: str | None = None) -> pd.DataFrame | dict[str, np.ndarray]:
    """A table, or the arrays of a numpy file by name. The kind is told from the content."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    try:
        _check_bytes(len(data))
        return _parse(path, data, sheet)
    except InputError:
        raise
    except Exception as error:  # each reader has faults of its own, and all mean the same
        raise InputError(f"cannot read {path}: {str(error).splitlines()[0][:200]}") from error


def _parse(path: Path, data: bytes, sheet: str | None) -> pd.DataFrame | dict[str, np.ndarray]:
    if data.startswith(b"SQLite format 3"):
        raise IsDatabase(f"{path} is a database: open a study store with Study.load")
    if data.startswith(b"\x93NUMPY"):
        return _checked_arrays({path.stem: np.load(io.BytesIO(data), allow_pickle=False)})
    if data.startswith(b"PAR1"):
        parquet = require("pyarrow.parquet", "files").ParquetFile(io.BytesIO(data))
        check_cells(parquet.metadata.num_rows * parquet.metadata.num_columns)
        return parquet.read().to_pandas()
    if not data.startswith(b"PK\x03\x04"):
        return _delimited(path, data)
    members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    _check_bytes(sum(member.file_size for member in members))
    if all(member.filename.endswith(".npy") for member in members):
        return _checked_arrays(dict(np.load(io.BytesIO(data), allow_pickle=False)))
    return _workbook(path, data, sheet)


def _checked_arrays(arrays: dict[str, np.ndarray]) -> pd.DataFrame | dict[str, np.ndarray]:
    first = next(iter(arrays.values()))
    return pd.DataFrame(first) if len(arrays) == 1 and first.dtype.names else arrays


def _workbook(path: Path, data: bytes, sheet: str | None) -> pd.DataFrame:
    book = require("openpyxl", "files").load_workbook(
        io.BytesIO(data), read_only=True, data_only=True
    )
    grids = {}
    for page in book.worksheets:
        if page.title.casefold() == sheet.casefold() if sheet else page.sheet_state == "visible":
            page.reset_dimensions()
            rows = [["" if cell is None else str(cell) for cell in row] for row in page.values]
            if sum(sum(map(bool, row)) >= 2 for row in rows) >= 3 or sheet:
                grids[page.title] = rows
    if len(grids) != 1:
        raise InputError(f"choose a sheet of {path} with --sheet: {', '.join(book.sheetnames)}")
    return _table(path, *grids.values())


def _delimited(path: Path, data: bytes) -> pd.DataFrame:
    import charset_normalizer
    import clevercsv

    decoded = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS).best()
    if decoded is None:
        raise InputError(f"{path} is not text, xlsx, Parquet, .npy, .npz or a study store")
    text = str(decoded).lstrip("\ufeff")
    # The end of the file has no title. Between tabs or semicolons, a comma is decimal.
    lines = [line for line in text[-20_000:].splitlines()[-30:] if line.strip()]
    body = lines[len(lines) // 3 :]
    offered = [
        mark for mark in "\t;|" if sum(_parts_a_number(mark, line) for line in body) > len(body) / 2
    ]
    offered = offered or [mark for mark in "," if any(mark in line for line in body)] or [" "]
    dialect = clevercsv.Sniffer().sniff("\n".join(body), delimiters=offered)
    separator = (dialect and dialect.delimiter) or offered[0]
    cut = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    width = min(map(len, cut(map(str.strip, body))), default=0)
    check_cells(text.count("\n") * width)  # at once, if it is plain from the last rows
    stream = io.StringIO(text, newline=None)
    source = map(_unindented, stream) if separator == " " else stream
    return _table(path, cut(source))


def _unindented(line: str) -> str:
    """numpy.savetxt's header is a comment. A comment with a number in it is passed over."""
    words = line.strip().removeprefix("#").split()
    hidden = line.lstrip().startswith("#") and any(NUMBER.fullmatch(word) for word in words)
    return "" if hidden else " ".join(words)


def _parts_a_number(mark: str, line: str) -> bool:
    return mark in line and any(NUMBER.fullmatch(cell.strip(' "')) for cell in line.split(mark))


def _table(path: Path, rows: Iterable[list[str]]) -> pd.DataFrame:
    try:
        return table_from_grid(rows)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise InputError(f"a file may have at most {MAX_BYTES:,} bytes, on disk or once unpacked")
