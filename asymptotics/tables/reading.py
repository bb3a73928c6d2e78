"""Read a user's file as a table whose index is the row number that they would see.

What was left out of it, or decided about it, is in `Notes.of(table)`.
"""

import codecs
import io
import zipfile
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from asymptotics.errors import InputError, require
from asymptotics.tables import delimited, levels, workbooks
from asymptotics.tables.grids import check_cells
from asymptotics.tables.notes import Notes

MAX_BYTES = 500_000_000  # on disk, or once unpacked

Content: TypeAlias = pd.DataFrame | dict[str, np.ndarray]


class IsDatabase(InputError):
    """The file may be a study store, which `studies` opens."""


def read_table(path: Path, sheet: str | None = None) -> pd.DataFrame:
    """CSV and its relatives, xlsx, Parquet, .npy or .npz. A column of dates is datetime64."""
    return as_table(read(path, sheet), path)


def as_table(content: Content, path: Path) -> pd.DataFrame:
    if isinstance(content, pd.DataFrame):
        return content
    if len(content) == 1 and (only := next(iter(content.values()))).ndim == 2:
        return _numbered(pd.DataFrame(only, columns=range(1, only.shape[1] + 1)))
    if len({array.shape for array in content.values()} - {()}) != 1:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in content.items())
        raise InputError(f"the arrays in {path} are not the columns of one table: {shapes}")
    return _numbered(pd.DataFrame({name: it.ravel() for name, it in content.items() if it.ndim}))


def read(path: Path, sheet: str | None = None) -> Content:
    """A table, or the arrays of a numpy file by name. The kind is told from the content."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if data.startswith(b"SQLite format 3"):
        raise IsDatabase(f"{path} is a database: open a study store with Study.load")
    try:
        _check_bytes(len(data))
        return _parse(data, path.stem, sheet)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except Exception as error:  # each reader has faults of its own, and all mean the same
        cause = (str(error) or type(error).__name__).splitlines()[0][:200]
        raise InputError(f"cannot read {path}: {cause}") from error


def _parse(data: bytes, stem: str, sheet: str | None) -> Content:
    if data in (b"", codecs.BOM_UTF8):
        raise InputError("it is empty")
    if data.startswith(b"\x93NUMPY"):
        return _arrays({stem: np.load(io.BytesIO(data), allow_pickle=False)})
    if data.startswith(b"PAR1"):
        parquet = require("pyarrow.parquet", "files").ParquetFile(io.BytesIO(data))
        check_cells(parquet.metadata.num_rows * parquet.metadata.num_columns)
        return _numbered(parquet.read().to_pandas(date_as_object=False))
    if not data.startswith(b"PK\x03\x04"):
        return delimited.read(data)
    members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    _check_bytes(sum(member.file_size for member in members))
    if all(member.filename.endswith(".npy") for member in members):
        return _arrays(dict(np.load(io.BytesIO(data), allow_pickle=False)))
    return workbooks.read(data, sheet)


def _arrays(arrays: dict[str, np.ndarray]) -> Content:
    first = next(iter(arrays.values()))
    return _numbered(pd.DataFrame(first)) if len(arrays) == 1 and first.dtype.names else arrays


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame whose columns have their types, with rows from 1 and one spelling of each level."""
    named = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named) if named else frame
    frame, on_columns = frame.set_axis(range(1, len(frame) + 1)), {}
    for name in frame:
        column, notes = levels.unified(frame[name])
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            column = column.dt.tz_convert(None)
        frame[name], on_columns[name] = column, notes
    return Notes(on_columns=on_columns).attach(frame)


def _check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise InputError(f"a file may have at most {MAX_BYTES:,} bytes, on disk or once unpacked")
