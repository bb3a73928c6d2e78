"""A result that can also be printed as JSON and saved as a folder of files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from asymptotics.reporting import files
from asymptotics.reporting.document import Block, Described, Document

FORMAT = 1


class Report(Described):
    def facts(self) -> Mapping[str, Any]:
        """What the JSON holds."""
        raise NotImplementedError

    def document(self) -> Document:
        raise NotImplementedError

    def attachments(self) -> Mapping[str, str | bytes]:
        """Further files for the folder, by name."""
        return {}

    def to_json(self) -> str:
        return to_json({"format": FORMAT, **self.facts()}, inf_nan_mode="null").decode()

    def save(self, folder: str | Path, *, pdf: bool = False) -> None:
        """Write index.html, results.json, any figures and tables and, if asked, report.pdf."""
        pages = files.rendered(self.document(), pdf)
        files.write(Path(folder), {files.RESULTS: self.to_json(), **pages, **self.attachments()})


@dataclass(frozen=True)
class Page(Report):
    """The report that shows these blocks under a title."""

    title: str
    blocks: Sequence[Block]
    keys: Mapping[str, Any]

    def describe(self) -> list[Block]:
        return list(self.blocks)

    def facts(self) -> Mapping[str, Any]:
        return self.keys

    def document(self) -> Document:
        return Document(self.title, self.blocks)
