"""`asymptotics demo`."""

import sys
from json import dumps
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from asymptotics.cli.options import assignments, present
from asymptotics.errors import InputError

FOLDER = Path("asymptotics-demos")


def demo(
    name: str | None = None,
    /,
    *,
    changes: Annotated[list[str] | None, Parameter(name="--set")] = None,
    source: bool = False,
    seed: int = 0,
    out: Path | None = None,
    json: bool = False,
) -> int:
    """Show a theorem to a class: its statement, assumptions, figure and verdict.

    Parameters
    ----------
    name
        A demo, or your edited copy of one (FILE.py). With no name, the demos are listed.
    changes
        NAME=VALUE changes a setting, as in "law=t(1.5)". Every run prints its settings.
    source
        Print the demo's file, to copy and edit, and do not run it.
    seed
        For the simulation.
    out
        A folder for index.html, results.json and the figures. By default it is
        asymptotics-demos/NAME, and with --json nothing is written.
    json
        Print the results as one JSON object.
    """
    from asymptotics.demos.catalogue import find
    from asymptotics.reporting import files, terminal

    if name is None:
        if source or changes:
            raise InputError("name a demo: `asymptotics demo` lists them")
        _list(out, json)
        return 0
    entry = find(name)
    if source:
        text = entry.file.read_text(encoding="utf-8")
        print(dumps({"format": 1, "source": text}) if json else text.rstrip())
        return 0
    if "seed" in (changed := assignments(changes)):
        raise InputError("give the seed as --seed")
    if out is not None:
        files.prepare(out, ["index.html", "results.json"])
    result = entry.demo.run(seed, **{**entry.changes, **changed})
    folder = out or (None if json else FOLDER / Path(name).stem)
    if json:
        print(result.json())
    else:
        terminal.show(result.describe())
    if folder is not None:
        result.save(folder)
        print(f"Report and figures: {folder / 'index.html'}", file=sys.stderr)
    return 0


def _list(out: Path | None, json: bool) -> None:
    from asymptotics.demos.catalogue import catalogue
    from asymptotics.reporting import Table

    entries, rows = catalogue(), []
    for name, entry in entries.items():
        changes = ", ".join(f"{key}={value}" for key, value in entry.changes.items())
        rows.append([name, f"  fails with {changes}" if changes else entry.demo.title])
    present("Demos", [Table(["demo", "shows"], rows)], {"demos": list(entries)}, out, json)
