"""Render a document as a PDF. Typst gets it as data, so no text is ever read as markup."""

import json
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from asymptotics.errors import require
from asymptotics.reporting import Block, Bullets, Code, Figure, Formula, Heading, Plot, Table, Text
from asymptotics.reporting.document import Cell, Document, spans
from asymptotics.reporting.html import picture
from asymptotics.reporting.mathematics import set_formula


def typeset(document: Document, drawn: Mapping[Plot, str]) -> bytes:
    typst = require("typst", "pdf")
    blocks = [_block(it, drawn) for it in document.blocks]
    for section in document.sections:
        title = [*_prose(section.title + " "), *(_prose(section.badge) if section.badge else [])]
        blocks.append({"kind": "section", "text": title})
        blocks += [_block(it, drawn) for it in section.blocks]
    title = _prose(document.title)
    data = json.dumps({"title": title, "blocks": blocks, "projected": document.projected})
    template = files("asymptotics.reporting").joinpath("templates/report.typ").read_bytes()
    return typst.compile(template, sys_inputs={"document": data}, ignore_system_fonts=True)


def _block(block: Block, drawn: Mapping[Plot, str]) -> dict[str, Any]:
    content: dict[str, Any]
    match block:
        case Heading() | Text():
            content = {"text": _prose(block.text), "tone": getattr(block, "tone", None)}
        case Formula():
            content = {"text": [_formula(block.latex, inline=False)]}
        case Bullets():
            content = {"items": [*map(_prose, block.items)]}
        case Code():
            content = {"text": block.text}
        case Table():
            rows = [[*map(_prose, row)] for row in (block.header, *block.rows)]
            content = {"rows": rows, "caption": _prose(block.caption)}
        case Figure():
            plots = [(drawn.get(plot) or picture(plot), 1 + plot.wide) for plot in block.plots]
            content = {"plots": plots, "caption": _prose(block.caption)}
    return {"kind": block.kind, **content}


def _prose(cell: Cell) -> list[dict[str, Any]]:
    tone = getattr(cell, "tone", None)
    return [
        _formula(piece, inline=True) if is_math else {"text": piece, "tone": tone}
        for piece, is_math in spans(cell)
    ]


def _formula(latex: str, inline: bool) -> dict[str, Any]:
    math = set_formula(latex, inline)
    return math._asdict() if math else {"text": latex, "tone": None}
