"""What a command lists, rather than finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from asymptotics.reporting.document import Block
from asymptotics.verdicts.evidence import Result


@dataclass(frozen=True)
class Page(Result):
    heading: str = field()  # type: ignore[misc]
    blocks: list[Block]
    keys: Mapping[str, Any]
    summary = "A listing: nothing was run."

    def describe(self) -> list[Block]:
        return self.blocks

    def facts(self) -> Mapping[str, Any]:
        return self.keys
