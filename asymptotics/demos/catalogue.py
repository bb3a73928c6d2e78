"""Find a demonstration by its name or file, and run it."""

import importlib
import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from asymptotics.claims.discovery import run_file
from asymptotics.demos.lesson import Demo, DemoResult
from asymptotics.errors import InputError

TEXTBOOK = (
    "clt",
    "delta-method",
    "uniform-maximum",
    "bootstrap",
    "kde",
    "cube-root",
    "hodges",
    "wilks",
    "adaptive-lasso",
)
NETWORKS = ("symmetries", "lojasiewicz", "node-selection", "gaussian-supremum")


@dataclass(frozen=True)
class Entry:
    """A demonstration, with the `changes` that make it one of its failures."""

    demo: Demo
    file: Path
    changes: Mapping[str, str]


def catalogue() -> dict[str, Entry]:
    """Every demonstration by name, each followed by its failures."""
    entries = {}
    for name in (*TEXTBOOK, *NETWORKS):
        lesson = importlib.import_module(f"asymptotics.demos.lessons.{name.replace('-', '_')}")
        for key, changes in {name: {}, **lesson.demo.failures}.items():
            entries[key] = Entry(lesson.demo, Path(inspect.getfile(lesson)), changes)
    return entries


def find(name: str | Path) -> Entry:
    """The entry of that name, or that of a Python file which defines `demo`."""
    if str(name).endswith(".py"):
        found = getattr(run_file(Path(name)), "demo", None)
        if not isinstance(found, Demo):
            raise InputError(f"{name} must define demo = Demo(...), as --source shows")
        return Entry(found, Path(name), {})
    entries = catalogue()
    if str(name) not in entries:
        raise InputError(f"there is no demo {str(name)!r}: try {', '.join(entries)}")
    return entries[str(name)]


def demo(name: str | Path, /, *, seed: int = 0, **changes: Any) -> DemoResult:
    """Show a theorem by simulation. The verdict is on its conclusion.

    Parameters
    ----------
    name
        One that `asymptotics demo` lists, or your edited copy of one (FILE.py).
    seed, **changes
        The simulation's seed, and new values for its settings, as objects or as text.

    Examples
    --------
    >>> asy.demo("clt", law="t(1.5)").broken
    ('the law has no finite variance',)
    """
    entry = find(name)
    return entry.demo.run(seed, **{**entry.changes, **changes})
