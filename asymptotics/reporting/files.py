"""Write a report's files: whole or not at all, and never over a file of someone else's."""

import hashlib
import os
import tempfile
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from asymptotics.errors import InputError
from asymptotics.reporting.document import Document

RESULTS = "results.json"
MANIFEST = ".asymptotics-files"  # the digest and name of each file that is ours to replace


def prepare(folder: Path, names: Iterable[str]) -> None:
    """Fail now, before any work is spent, if `write` could not put these files in `folder`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        ours = _ours(folder)
    except OSError as error:
        raise InputError(f"cannot write to the folder {folder}: {error.strerror}") from error
    for name in names:
        if os.path.lexists(folder / name) and name not in ours:
            raise InputError(
                f"{folder / name} is not an earlier report's, or has been edited since: "
                "move it, or choose another folder"
            )


def write(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """No file is replaced until all of them are safely on the disk.

    New `RESULTS` begin a new report, so the other files of the last one go, unless edited.
    """
    prepare(folder, files)
    contents = {name: it.encode() if isinstance(it, str) else it for name, it in files.items()}
    ours = _ours(folder)
    # The old entries stay, in case the program is killed between two replacements.
    entries = {*ours.values(), *(_entry(*file) for file in contents.items())}
    contents = {MANIFEST: "".join(f"{entry}\n" for entry in sorted(entries)).encode(), **contents}
    drafts = {name: folder / f".{uuid.uuid4().hex}.part" for name in contents}
    try:
        for name, draft in drafts.items():
            draft.write_bytes(contents[name])
        for name, draft in drafts.items():
            os.replace(draft, folder / name)
        for name in ours.keys() - contents if RESULTS in contents else ():
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {folder / name}: {error.strerror}") from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def rendered(
    document: Document, pdf: bool = False, drawn: Mapping[Any, Any] | None = None
) -> dict[str, str | bytes]:
    """The files that show a document: index.html and, if asked, report.pdf."""
    from asymptotics.reporting.html import page
    from asymptotics.reporting.pdf import typeset

    renderers: dict[str, Any] = {"index.html": page, **({"report.pdf": typeset} if pdf else {})}
    return {name: render(document, drawn or {}) for name, render in renderers.items()}


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def _ours(folder: Path) -> dict[str, str]:
    """The entry of each file that is still as a report wrote it."""
    manifest = folder / MANIFEST
    listed = manifest.read_text("utf-8", "replace").splitlines() if manifest.exists() else []
    names = {entry.partition("  ")[2] for entry in listed}
    present = (file for file in folder.iterdir() if file.name in names and file.is_file())
    found = {file.name: _entry(file.name, file.read_bytes()) for file in present}
    return {name: entry for name, entry in found.items() if entry in listed}
