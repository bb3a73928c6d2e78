"""Move a number in a notebook and watch a picture change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from asymptotics.errors import InputError
from asymptotics.reporting import Block, Figure, Plot, Text
from asymptotics.reporting.document import Described

WITHOUT = 'For sliders, run: pip install "nn-asymptotics[notebooks]"'


@dataclass(frozen=True)
class Frame(Described):
    blocks: Sequence[Block]

    def describe(self) -> list[Block]:
        return list(self.blocks)


def slider(show: Callable[..., Plot | Described], **options: Sequence[float]) -> Any:
    """A slider for each argument of `show`, as in slider(picture, n=[10, 100, 1000]).

    Each starts at its middle value. Without ipywidgets, that one frame is shown.
    """
    if not options or not all(len(values) for values in options.values()):
        raise InputError("give each slider its values, as in slider(picture, n=[10, 100, 1000])")
    start = {name: values[len(values) // 2] for name, values in options.items()}

    def frame(**chosen: float) -> Described:
        shown = show(**chosen)
        return Figure([shown]) if isinstance(shown, Plot) else shown

    try:
        import ipywidgets
    except ImportError:
        return Frame([*frame(**start).describe(), Text(WITHOUT)])

    html = cache(lambda **chosen: frame(**chosen)._repr_html_())
    view = ipywidgets.HTML(html(**start))
    controls = {
        name: ipywidgets.SelectionSlider(
            options=[(f"{value:,.6g}", value) for value in values],
            value=start[name],
            description=name,
            continuous_update=False,
        )
        for name, values in options.items()
    }

    def redraw(change: Any) -> None:
        view.value = html(**{name: control.value for name, control in controls.items()})

    for control in controls.values():
        control.observe(redraw, "value")
    return ipywidgets.VBox([*controls.values(), view])
