"""Plots as data, so that a stored result can be drawn again.

A layer's `colour` indexes a colour-blind-safe palette; layers that share an index share a
colour, and None is grey. Labels take `$…$` mathematics, and an empty label stays off the legend.
"""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from asymptotics.reporting.records import Many, Numbers, record

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Dash = Literal["solid", "dashed", "dotted", "dashdot"]
Tone = Literal["strong", "good", "bad", "unsure", "broken"]
Scale = Literal["linear", "log"]


@record
class _Series:
    x: Numbers
    y: Numbers
    label: str = ""
    colour: int | None = 0


@record
class Line(_Series):
    dash: Dash = "solid"
    kind: Literal["line"] = "line"


@record
class Points(_Series):
    """Markers, with bars from `low` to `high` if those are given."""

    low: Numbers | None = None
    high: Numbers | None = None
    joined: bool = False
    kind: Literal["points"] = "points"


@record
class Cloud(_Series):
    """Many small, faint points."""

    colour: int | None = None
    kind: Literal["cloud"] = "cloud"


@record
class Band:
    x: Numbers
    low: Numbers
    high: Numbers
    label: str = ""
    colour: int | None = None
    kind: Literal["band"] = "band"


@record
class Contours:
    """Filled contours of z[row][column] over y[row] and x[column]."""

    x: Numbers
    y: Numbers
    z: Many[Numbers]
    label: str = ""
    kind: Literal["contours"] = "contours"


@record
class Node:
    x: float
    y: float
    label: str
    tone: Tone


@record
class Graph:
    """Labelled boxes, with an arrow for each pair of their indices. It hides the axes."""

    nodes: Many[Node]
    edges: Many[tuple[int, int]]
    kind: Literal["graph"] = "graph"


Layer = Annotated[Line | Points | Cloud | Band | Contours | Graph, Field(discriminator="kind")]


@record
class Plot:
    """One pair of axes. Limits left at None follow the data."""

    layers: Many[Layer]
    x_label: str = ""
    y_label: str = ""
    title: str = ""
    x_scale: Scale = "linear"
    y_scale: Scale = "linear"
    x_limits: tuple[float | None, float | None] = (None, None)
    y_limits: tuple[float | None, float | None] = (None, None)
    wide: bool = False  # takes the place of two
    legend_below: bool = False  # for a legend that would hide the data
    x_ticks: Many[tuple[float, str]] = ()  # places and labels, instead of the usual ones
    projected: bool = False  # in type for the back of a room

    def draw(self, ax: "Axes | None" = None) -> "Axes":
        """Draw on `ax`, or on a new pyplot figure."""
        from asymptotics.reporting.drawing import draw

        return draw(self, ax)

    def _repr_svg_(self) -> str:
        from asymptotics.reporting.drawing import image

        return image(self, "svg").decode()
