"""Write a report's files: whole or not at all, and never over a file of someone else's."""

import os
import tempfile
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path

from asymptotics.errors import InputError
from asymptotics.reporting.document import Document

MANIFEST = ".asymptotics-files"  # lists the files in a folder that are ours to replace


def prepare(folder: Path, names: Iterable[str]) -> None:
    """Fail now, before any work is spent, if `write` could not put these files in `folder`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write to the folder {folder}: {error.strerror}") from error
    ours = _ours(folder)
    for name in names:
        if (folder / name).exists() and name not in ours:
            raise InputError(
                f"{folder / name} exists and is not an earlier report: choose another folder"
            )


def write(folder: Path, files: Mapping[str, str | bytes]) -> None:
    prepare(folder, files)
    manifest = "\n".join(sorted({*_ours(folder), *files})) + "\n"
    for name, content in {MANIFEST: manifest, **files}.items():
        draft = folder / f".{uuid.uuid4().hex}.part"
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            os.replace(draft, folder / name)
        except OSError as error:
            raise InputError(f"cannot write {folder / name}: {error.strerror}") from error
        finally:
            draft.unlink(missing_ok=True)


def rendered(document: Document, pdf: bool = False) -> dict[str, str | bytes]:
    """The files that show a document: index.html and, if asked, report.pdf."""
    from asymptotics.reporting import html

    if not pdf:
        return {"index.html": html.page(document)}
    from asymptotics.reporting.pdf import typeset

    return {"report.pdf": typeset(document), "index.html": html.page(document)}


def _ours(folder: Path) -> list[str]:
    manifest = folder / MANIFEST
    return manifest.read_text(encoding="utf-8").splitlines() if manifest.exists() else []
