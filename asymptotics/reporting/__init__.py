"""A document model and its renderers. It knows no statistics."""

from asymptotics.reporting.document import (
    Block,
    Bullets,
    Code,
    Figure,
    Formula,
    Heading,
    Table,
    Text,
    literal,
)
from asymptotics.reporting.plots import Band, Cloud, Contours, Line, Plot, Points

__all__ = [
    "Band",
    "Block",
    "Bullets",
    "Cloud",
    "Code",
    "Contours",
    "Figure",
    "Formula",
    "Heading",
    "Line",
    "Plot",
    "Points",
    "Table",
    "Text",
    "literal",
]
