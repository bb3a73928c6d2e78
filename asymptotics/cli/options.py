"""Options that several commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from asymptotics.errors import InputError, require

if TYPE_CHECKING:
    from asymptotics.verdicts.evidence import Result

Json = Annotated[bool, Parameter(help="Print the results as one JSON object.")]
Pdf = Annotated[bool, Parameter(help="Also write the report as a PDF.")]
Jobs = Annotated[
    int, Parameter(help="Worker processes, or -1 for every core. The numbers do not depend on it.")
]
Scheduler = Annotated[
    str | None, Parameter(help="The address of a Dask scheduler, in place of local workers.")
]


def assignments(given: list[str] | None) -> dict[str, str]:
    """NAME=VALUE pairs as a dict."""
    pairs = [text.partition("=") for text in given or []]
    for name, sign, _ in pairs:
        if not sign:
            raise InputError(f"write {name!r} as NAME=VALUE")
    values = {name.strip(): value.strip() for name, _, value in pairs}
    if len(values) < len(pairs):
        raise InputError("a name is given two values")
    return values


def prepare(out: Path | None, pdf: bool) -> None:
    """Fail now, before any work is spent, if the report could not be written."""
    from asymptotics.reporting import files

    if pdf and out is None:
        raise InputError("--pdf needs a folder: give --out")
    if pdf:
        require("typst", "pdf")
    if out is not None:
        files.prepare(out, ["index.html", files.RESULTS, *["report.pdf"] * pdf])


def present(report: "Result", out: Path | None, pdf: bool, json: bool) -> None:
    """Show a result first, so that a folder that cannot be written does not lose it."""
    if json:
        print(report.to_json(), flush=True)
    else:
        from asymptotics.reporting import terminal

        terminal.show(report.describe())
    if out is not None:
        report.save(out, pdf=pdf)
        print(f"Report: {out / 'index.html'}", file=sys.stderr)
