"""`asymptotics demo`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from asymptotics.cli.options import Json, Pdf, assignments, prepare, present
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
    pdf: Pdf = False,
    json: Json = False,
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
    """
    from asymptotics.cli.listing import Page
    from asymptotics.demos.catalogue import catalogue, find
    from asymptotics.reporting import Table

    if name is None:
        if source or changes:
            raise InputError("name a demo: `asymptotics demo` lists them")
        prepare(out, pdf)
        entries, rows = catalogue(), []
        for key, entry in entries.items():
            failure = ", ".join(map("=".join, entry.changes.items()))
            rows.append([key, f"  fails with {failure}" if failure else entry.demo.title])
        table = Table(["demo", "shows"], rows)
        present(Page("Demos", [table], {"demos": list(entries)}), out, pdf, json)
        return 0
    entry = find(name)
    if source:
        text = entry.file.read_text(encoding="utf-8")
        print(Page(name, [], {"source": text}).to_json() if json else text.rstrip())
        return 0
    if "seed" in (changed := assignments(changes)):
        raise InputError("give the seed as --seed")
    folder = out or (None if json else FOLDER / Path(name).stem)
    prepare(folder, pdf)
    present(entry.demo.run(seed, **{**entry.changes, **changed}), folder, pdf, json)
    return 0
