"""Render blocks for a terminal. Figures are left out."""

import io
import re
from collections.abc import Iterator, Sequence

import rich.box
import rich.console
import rich.table
import rich.text

from asymptotics.reporting import Block, Bullets, Code, Formula, Heading, Table, Text, literal
from asymptotics.reporting.document import Badge, Cell, spans
from asymptotics.reporting.linear import linear

STYLES = {
    "strong": "bold blue",
    "good": "bold green",
    "bad": "bold red",
    "unsure": "bold yellow",
    "broken": "bold magenta",
}


def show(blocks: Sequence[Block], console: rich.console.Console | None = None) -> None:
    console = console or rich.console.Console()
    for item in _renderables(blocks):
        console.print(item)


def plain_text(blocks: Sequence[Block]) -> str:
    file = io.StringIO()
    show(blocks, rich.console.Console(file=file, width=100, force_jupyter=False, color_system=None))
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines())


def _renderables(blocks: Sequence[Block]) -> Iterator[rich.console.RenderableType]:
    for block in blocks:
        match block:
            case Heading():
                yield _text("\n" + block.text, "bold")
            case Text():
                yield _text(block.text, "bold" if block.tone else "")
            case Formula():
                yield _text(literal(f"  {linear(block.latex)}"))
            case Code():
                yield rich.text.Text(block.text)
            case Bullets():
                yield from (_text(f"• {item}") for item in block.items)
            case Table():
                if block.caption:
                    yield _text("\n" + block.caption)
                yield _table(block)


def _table(block: Table) -> rich.table.Table:
    table = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, name in enumerate(block.header):
        labels = all(not isinstance(row[column], str) for row in block.rows)
        table.add_column(_text(name), overflow="fold", no_wrap=labels)
    for row in block.rows:
        table.add_row(*map(_text, row))
    return table


def _text(cell: Cell, style: str = "") -> rich.text.Text:
    style = STYLES[cell.tone] if isinstance(cell, Badge) else style
    joined = "".join(linear(piece) if is_math else piece for piece, is_math in spans(cell))
    return rich.text.Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", joined), style=style)
