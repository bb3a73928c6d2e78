"""The blocks that a report is made of.

Every string is plain text, except that `$…$` marks inline LaTeX and `\\$` is a dollar sign.
Pass names that come from a user through `literal`.
"""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field

from asymptotics.reporting.plots import Plot, Tone
from asymptotics.reporting.records import Many, record


def literal(text: object) -> str:
    """Escape `text` so that none of it is read as mathematics."""
    return str(text).replace("$", r"\$")


def spans(cell: "Cell") -> Iterator[tuple[str, bool]]:
    """Split its text into (content, is it mathematics) pieces."""
    text = cell if isinstance(cell, str) else cell.text
    for index, piece in enumerate(re.split(r"(?<!\\)\$(.+?)(?<!\\)\$", text, flags=re.DOTALL)):
        yield (piece, True) if index % 2 else (piece.replace(r"\$", "$"), False)


class Described:
    """A result that describes itself once, in blocks, and so prints and displays everywhere."""

    def describe(self) -> "list[Block]":
        raise NotImplementedError

    def __str__(self) -> str:
        from asymptotics.reporting.terminal import plain_text

        return plain_text(self.describe())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        from asymptotics.reporting.html import fragment

        return fragment(self.describe())


@record
class Badge:
    text: str
    tone: Tone


@record
class Link:
    """A link to the section with this anchor."""

    text: str
    anchor: str


@record
class Heading:
    text: str
    kind: Literal["heading"] = "heading"


@record
class Text:
    """A paragraph; `tone` sets it off in a coloured box."""

    text: str
    tone: Tone | None = None
    kind: Literal["text"] = "text"


@record
class Formula:
    """Displayed LaTeX, without dollar signs."""

    latex: str
    kind: Literal["formula"] = "formula"


@record
class Bullets:
    items: Many[str]
    kind: Literal["bullets"] = "bullets"


@record
class Code:
    text: str
    kind: Literal["code"] = "code"


Cell = str | Badge | Link


@record
class Table(Described):
    header: Many[str]
    rows: Many[Many[Cell]]
    caption: str = ""
    kind: Literal["table"] = "table"

    def describe(self) -> "list[Block]":
        return [self]


@record
class Figure(Described):
    """Plots side by side, or stacked on a narrow screen."""

    plots: Many[Plot]
    caption: str = ""
    kind: Literal["figure"] = "figure"

    def describe(self) -> "list[Block]":
        return [self]


Block = Annotated[
    Heading | Text | Formula | Bullets | Code | Table | Figure, Field(discriminator="kind")
]


@record
class Section:
    title: str
    blocks: Many[Block]
    anchor: str = ""
    badge: Badge | None = None


@record
class Document:
    """If it is `projected`, its blocks make a slide and each section follows on a new page."""

    title: str
    blocks: Many[Block] = ()
    sections: Many[Section] = ()
    projected: bool = False

    def plots(self) -> list[Plot]:
        blocks = [block for section in self.sections for block in section.blocks]
        figures = [block for block in (*self.blocks, *blocks) if isinstance(block, Figure)]
        return [plot for figure in figures for plot in figure.plots]
