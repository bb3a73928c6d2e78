"""Draw plots with matplotlib, leaving its settings as they were."""

import io
import re
import textwrap
from functools import lru_cache
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cbook import is_math_text
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.mathtext import MathTextParser
from matplotlib.ticker import AutoLocator, LogLocator, NullFormatter, NullLocator

from asymptotics.errors import InputError
from asymptotics.reporting.document import literal
from asymptotics.reporting.plots import Band, Cloud, Contours, Graph, Layer, Line, Plot, Points

PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")  # Okabe–Ito
GREY = "#777777"
MARKERS = "os^Dv<>"
CROWD = 50  # more points than this are drawn small and faint
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
WIDTH, HEIGHT, WIDE_HEIGHT, PROJECTED_HEIGHT = 4.8, 3.7, 4.2, 3.1
TITLE_LENGTH = 40  # characters in a line of a projected title
TONES = {  # ink and wash, as in the style sheet
    "strong": ("#004f7c", "#e1f0f9"),
    "good": ("#00624a", "#e0f4ed"),
    "bad": ("#9c3d00", "#fde9dc"),
    "unsure": ("#625400", "#fbf6d4"),
    "broken": ("#7b2a58", "#f8e4ef"),
}
STYLE: dict[Any, Any] = {
    "font.size": 11,
    "axes.titlesize": 11.5,
    "legend.fontsize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "asymptotics",
}
PROJECTED: dict[Any, Any] = {
    "font.size": 12,
    "axes.titlesize": 12.5,
    "legend.fontsize": 11,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.25,
    "legend.borderpad": 0.2,
    "legend.borderaxespad": 0.3,
}


def draw(plot: Plot, ax: Axes | None = None, own: bool = False) -> Axes:
    """`own` says that the figure is this plot's alone, and so may be resized."""
    if ax is None:
        from matplotlib import pyplot

        own = True
        _, ax = pyplot.subplots(figsize=_size(plot), layout="constrained")
    ax.set(xscale=plot.x_scale, yscale=plot.y_scale)
    ax.set(xlabel=_settable(plot.x_label), ylabel=_settable(plot.y_label))
    for layer in plot.layers:
        _draw_layer(layer, ax)
    if plot.title:
        ax.set_title(_title(plot))
    limits = {"xlim": plot.x_limits, "ylim": plot.y_limits}
    ax.set(**{name: it for name, it in limits.items() if it != (None, None)})
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "log":
            _mark_logarithmic(axis)
    if plot.x_ticks:
        ax.set_xticks([x for x, _ in plot.x_ticks], [_settable(text) for _, text in plot.x_ticks])
    if ax.get_legend_handles_labels()[0]:
        ax.legend(framealpha=0.8, edgecolor="none").set_in_layout(False)
    if own and plot.legend_below:
        _move_legend_below(ax)
    return ax


def check_label(text: str) -> None:
    try:
        MathTextParser("path").parse(text)
    except ValueError as error:
        cause = str(error).splitlines()[-1].split(": ", 1)[-1].split(", found")[0]
        raise InputError(f"cannot set {text}: {cause}") from None


@lru_cache(maxsize=256)
def image(plot: Plot, kind: str) -> bytes:
    """The plot as an "svg", "pdf" or "png" file."""
    file = io.BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    with matplotlib.style.context(["default", STYLE, PROJECTED if plot.projected else {}]):
        figure = Figure(figsize=_size(plot), dpi=72, layout="constrained")
        FigureCanvasAgg(figure)
        draw(plot, figure.subplots(), own=True)
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)  # or `savefig` would draw everything twice
        figure.savefig(file, format=kind, dpi=300 if kind == "png" else 150, metadata=undated)
    return file.getvalue()


def _size(plot: Plot) -> tuple[float, float]:
    height = PROJECTED_HEIGHT if plot.projected else WIDE_HEIGHT if plot.wide else HEIGHT
    return WIDTH * (1 + plot.wide), height


def _title(plot: Plot) -> str:
    if not plot.projected or is_math_text(plot.title):
        return _settable(plot.title)
    return textwrap.fill(plot.title, TITLE_LENGTH * (1 + plot.wide), max_lines=2, placeholder=" …")


@lru_cache(maxsize=1024)
def _settable(text: str) -> str:
    """A label that cannot be set shows as it was typed: a slip must not cost the report."""
    if not is_math_text(text):
        return text
    braced = re.sub(r"\\sqrt(?![a-zA-Z])\s*(\w|\\[a-zA-Z]+(?![a-zA-Z{]))", r"\\sqrt{\1}", text)
    try:
        for line in filter(is_math_text, braced.split("\n")):
            check_label(line)
    except InputError:
        return literal(text)
    return braced


def _move_legend_below(ax: Axes) -> None:
    """The figure grows to hold it."""
    figure, inside = ax.figure, ax.get_legend()
    if inside is None or not isinstance(figure, Figure):
        return
    inside.remove()
    box = figure.legend(loc="outside lower center", frameon=False).get_window_extent()
    width, height = figure.get_size_inches()
    needed = box.width / figure.dpi + 0.2
    figure.set_size_inches(max(width, needed), height + box.height / figure.dpi)


def _mark_logarithmic(axis: Axis) -> None:
    low, high = sorted(axis.get_view_interval())
    axis.set_minor_formatter(NullFormatter())
    if high < 50 * low:  # too few powers of ten to read
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)) if high > 4 * low else AutoLocator())
        axis.set_major_formatter("{x:,g}")
        return
    # Plain text sets many times faster than mathematics.
    axis.set_major_formatter(lambda x, _: "10" + f"{np.log10(x):z.0f}".translate(SUPERSCRIPTS))
    if high > 1e4 * low:
        axis.set_minor_locator(NullLocator())


def _draw_layer(layer: Layer, ax: Axes) -> None:
    if isinstance(layer, Graph):
        _draw_graph(layer, ax)
        return
    if isinstance(layer, Contours):
        filled = ax.contourf(layer.x, layer.y, np.array(layer.z), levels=12, cmap="viridis")
        ax.figure.colorbar(filled, ax=ax, label=_settable(layer.label))
        return
    colour = GREY if layer.colour is None else PALETTE[layer.colour % len(PALETTE)]
    # matplotlib hides labels that start with an underscore.
    label = f" {layer.label}" if layer.label.startswith("_") else layer.label
    look: dict[str, Any] = {"color": colour, "label": _settable(label)}
    match layer:
        case Line():
            ax.plot(layer.x, layer.y, linestyle=layer.dash, linewidth=1.6, **look)
        case Cloud():
            ax.scatter(layer.x, layer.y, s=6, alpha=0.35, linewidths=0, rasterized=True, **look)
        case Band():
            ax.fill_between(layer.x, layer.low, layer.high, alpha=0.2, linewidth=0, **look)
        case Points():
            marker = MARKERS[(layer.colour or 0) % len(MARKERS)]
            line = "-" if layer.joined else " "
            size, alpha = (4.5, 1.0) if np.size(layer.x) <= CROWD else (2.5, 0.45)
            ax.plot(layer.x, layer.y, line, marker=marker, markersize=size, alpha=alpha, **look)
            if layer.low is not None and layer.high is not None:
                ax.vlines(layer.x, layer.low, layer.high, color=colour, lw=size / 4, alpha=alpha)


def _draw_graph(graph: Graph, ax: Axes) -> None:
    boxes = []
    for node in graph.nodes:
        ink, wash = TONES[node.tone]
        box = {"boxstyle": "round,pad=0.35", "facecolor": wash, "edgecolor": ink}
        look: dict[str, Any] = {"color": ink, "ha": "center", "va": "center", "size": 9.5}
        text = ax.text(node.x, node.y, _settable(node.label), bbox=box, **look)
        boxes.append(text.get_bbox_patch())
    for a, b in graph.edges:
        source, target = graph.nodes[a], graph.nodes[b]
        false = source.tone == "bad"
        arrow = {"arrowstyle": "-|>", "patchA": boxes[a], "patchB": boxes[b]}
        line = {"color": PALETTE[1] if false else GREY, "linestyle": "--" if false else "-"}
        # An arrow can stop at a box only if it is drawn after it.
        ax.annotate(
            "", (target.x, target.y), (source.x, source.y), arrowprops=arrow | line, zorder=4
        )
    heights = [node.y for node in graph.nodes]  # a row is one unit high
    low, high = min(heights) - 0.5, max(heights) + 0.5
    ax.set(xlim=(-0.6, max(node.x for node in graph.nodes) + 0.6), ylim=(low, high))
    if isinstance(ax.figure, Figure) and len(ax.figure.axes) == 1:
        ax.figure.set_figheight(0.4 + 0.65 * (high - low))
    ax.set_axis_off()
