"""Render a document as one HTML file that needs no network and runs no script."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape

from asymptotics.reporting.document import Block, Document, spans
from asymptotics.reporting.mathematics import set_formula
from asymptotics.reporting.plots import Plot

picture = Plot._repr_svg_  # the page, the PDF and a notebook all show the same SVG


def page(document: Document, drawn: Mapping[Plot, str] | None = None) -> str:
    """`drawn` has the `picture` of any plots that were drawn beforehand."""
    return _template("page.html").render(document=document, drawn=drawn or {})


def fragment(blocks: Sequence[Block]) -> str:
    """Blocks with their own styles, for a notebook."""
    return _template("fragment.html").render(blocks=blocks, drawn={})


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("asymptotics.reporting"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(prose=_prose, formula=_formula, picture=picture, uri=_data_uri)
    return environment.get_template(name)


def _prose(text: str) -> Markup:
    return Markup().join(
        _formula(piece, inline=True) if is_math else escape(piece) for piece, is_math in spans(text)
    )


def _formula(latex: str, inline: bool = False) -> Markup:
    if not (math := set_formula(latex, inline)):
        return Markup('<code class="unset">{}</code>').format(latex)
    return Markup(
        '<img class="math" alt="{}" src="{}" style="width:{:.3f}em;vertical-align:{:.3f}em">'
    ).format(latex, _data_uri(math.svg), math.width, -math.depth)


def _data_uri(svg: str) -> str:
    """Without comments, layout or needless digits, which are half of a report's size."""
    text = re.sub(r"(?s)<\?xml.*?>|<!DOCTYPE.*?>|<!--.*?-->|<metadata>.*?</metadata>", "", svg)
    text = re.sub(r' (?:d|x|y)="[^"]*"', lambda at: re.sub(r"(\.\d\d)\d+", r"\1", at[0]), text)
    text = " ".join(text.split()).replace("> <", "><").replace('"', "'")
    return Markup("data:image/svg+xml,{}").format(Markup(quote(text, safe=" '=:;/,()")))
