"""To be deleted once no command assembles a page of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from asymptotics.reporting.document import Block, Document
from asymptotics.verdicts.evidence import Result


@dataclass(frozen=True)
class Page(Result):
    summary = ""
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
