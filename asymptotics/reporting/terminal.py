"""Render blocks for a terminal. Figures are left out."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

import rich.box
import rich.console
import rich.table
import rich.text

from asymptotics.reporting.document import (
    Badge,
    Block,
    Bullets,
    Cell,
    Code,
    Formula,
    Heading,
    Table,
    Text,
    spans,
)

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
                yield _text(f"  ${block.latex}$")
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
        table.add_row(*map(_cell, row))
    return table


def _cell(cell: Cell) -> rich.text.Text:
    if isinstance(cell, str):
        return _text(cell)
    return _text(cell.text, STYLES[cell.tone] if isinstance(cell, Badge) else "")


def _text(text: str, style: str = "") -> rich.text.Text:
    joined = "".join(_symbols(piece) if is_math else piece for piece, is_math in spans(text))
    return rich.text.Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", joined), style=style)


def _symbols(latex: str) -> str:
    """LaTeX in Unicode. Scripts and fractions get brackets, so that nothing changes its meaning."""
    if latex.isalnum():
        return latex
    from pylatexenc import latex2text

    def fraction(node: Any, l2tobj: Any) -> str:
        parts = (l2tobj.nodelist_to_text([part]).strip() for part in node.nodeargd.argnlist)
        return "/".join(part if part.isalnum() else f"({part})" for part in parts)

    def script(match: re.Match[str]) -> str:
        return f"{match[1]}{{({match[2]})}}" if len(match[2]) > 1 else match[0]

    macros = latex2text.get_default_latex_context_db()
    own = [latex2text.MacroTextSpec("frac", fraction), latex2text.MacroTextSpec("|", "‖")]
    macros.add_context_category("own", macros=own, prepend=True)
    bracketed = re.sub(r"([_^])\{((?:[^{}]|\{[^{}]*\})*)\}", script, latex)
    spaced = re.sub(r"(\\[a-zA-Z]+) ", r"\1{} ", bracketed)
    return latex2text.LatexNodes2Text(macros, strict_latex_spaces=True).latex_to_text(spaced)
