"""Results files whose sample sizes lie elsewhere: in another file, array or argument."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from asymptotics.convergence.rates import tables
from asymptotics.errors import InputError
from asymptotics.studies.files import read, read_table
from asymptotics.tables import columns
from asymptotics.tables.notes import Notes


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def results_table(
    file: Path, n: Any, errors: list[str], axis: int | None, sheet: str | None
) -> tuple[pd.DataFrame, str | None]:
    """The table, and the name of its column of sizes if the user gave one."""
    content = read(file := Path(file), sheet)
    sizes, on_sizes = _outside_sizes(n, list(content))
    if isinstance(content, pd.DataFrame):
        if sizes is None:
            return content, n
        arrays = {"error": content.drop(columns="", errors="ignore")}
        arrays = {name: content[columns.find(content, name)] for name in errors} or arrays
        notes = Notes((*Notes.of(content).about(content), *on_sizes))
        return notes.attach(_long(sizes, arrays, axis)), "n"
    named = pd.DataFrame(columns=list(content))
    if sizes is None:
        key = tables.pick(named, n, tables.SIZES, "--n") if len(content) > 1 else None
        if key is None:
            raise InputError(f"give the sizes for {file} with --n: a file, or 100,200,400")
        sizes, named = content[key], named.drop(columns=key)
        if len({array.shape for array in content.values()} - {()}) == 1:
            return read_table(file), key
    usual = tables.pick(named, None, tables.ERRORS, "--error")
    chosen = [columns.find(named, name) for name in errors] or ([usual] if usual else list(named))
    if len(chosen) > 1 and not errors:
        raise InputError(f"choose the array of errors with --error: {columns.listed(named)}")
    table = _long(sizes, {name if errors else "error": content[name] for name in chosen}, axis)
    return Notes(tuple(on_sizes)).attach(table), "n"


def _long(sizes: Any, errors: dict[str, Any], axis: int | None) -> pd.DataFrame:
    parts = {}
    for name, values in errors.items():
        flat = np.ndim(values) == 2 and 1 in np.shape(values)
        parts[name] = rows = tables.from_arrays(sizes, np.ravel(values) if flat else values, axis)
        if len(rows) != len(first := next(iter(parts.values()))):
            raise InputError(f"{name} has another shape than the other errors")
    return first.drop(columns="error").assign(**{k: it["error"].array for k, it in parts.items()})


def _outside_sizes(n: Any, names: list[Any]) -> tuple[Any, list[str]]:
    """The sizes in a list or a file, or None if `n` names a column; and notes on that file."""
    if np.ndim(n):
        return np.asarray(n), []
    if n is None or columns.plain(n := str(n)) in map(columns.plain, names):
        return None, []
    if re.fullmatch(r"[\d.e+]+([, ]+[\d.e+]+)+", n.strip()):
        return columns.numbers(pd.Series(re.split("[, ]+", n.strip()), name="--n")).to_numpy(), []
    if not Path(n).exists() and not Path(n).suffix:
        return None, []
    content = read(Path(n))
    values = np.asarray(content if isinstance(content, pd.DataFrame) else [*content.values()])
    if sum(length > 1 for length in values.shape) != 1:
        raise InputError(f"{n} must hold one list of sample sizes")
    notes = Notes.of(content).on_rows if isinstance(content, pd.DataFrame) else ()
    return values.ravel(), [f"{n}: {note}" for note in notes]
