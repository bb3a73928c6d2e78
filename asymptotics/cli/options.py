"""Options that several commands share."""

import sys
from pathlib import Path
from typing import Any

from asymptotics.errors import InputError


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


def present(title: str, blocks: Any, facts: dict[str, Any], out: Path | None, json: bool) -> None:
    """Show a result on the terminal or as JSON, and write its report if there is a folder."""
    from pydantic_core import to_json

    from asymptotics.reporting import files, terminal
    from asymptotics.reporting.document import Document

    text = to_json({"format": 1, **facts}, inf_nan_mode="null").decode()
    if out is not None:
        files.write(out, {"results.json": text, **files.rendered(Document(title, blocks))})
        print(f"Report: {out / 'index.html'}", file=sys.stderr)
    if json:
        print(text)
    else:
        terminal.show(blocks)
