"""Set LaTeX formulas as SVG, with no network and no TeX."""

from functools import lru_cache
from typing import NamedTuple
from xml.etree import ElementTree

EM = 16  # pixels at which formulas are laid out; a page then scales them with its text


class SetFormula(NamedTuple):
    """The width, and the depth below the baseline, are in ems."""

    svg: str
    width: float
    depth: float


@lru_cache(maxsize=1024)
def set_formula(latex: str, inline: bool) -> SetFormula | None:
    """None if it cannot be set: a slip in one formula must not cost the report."""
    import ziamath

    try:
        drawing = ziamath.Latex(latex, size=EM, inline=inline).svgxml()
    except Exception:
        return None
    _, top, width, height = (float(side) / EM for side in drawing.attrib["viewBox"].split())
    return SetFormula(ElementTree.tostring(drawing, "unicode"), width, top + height)
