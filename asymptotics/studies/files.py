"""The file that a command is given: a study store, or any file that `tables` reads."""

from pathlib import Path

import numpy as np
import pandas as pd

from asymptotics.errors import InputError
from asymptotics.tables import reading


def read_table(path: Path, sheet: str | None = None) -> pd.DataFrame:
    return reading.as_table(read(path, sheet), path)


def read(path: Path, sheet: str | None = None) -> pd.DataFrame | dict[str, np.ndarray]:
    """In a store, `sheet` is the number of an experiment."""
    try:
        return reading.read(path, sheet)
    except reading.IsDatabase:
        from asymptotics.studies.study import Study

    if sheet and not sheet.isdecimal():
        raise InputError(f"an experiment in {path} is chosen by its number, not {sheet!r}")
    return Study.load(path, int(sheet) if sheet else None).frame
