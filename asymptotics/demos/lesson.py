"""What a demonstration is, and what running one gives."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import stats

from asymptotics.claims import settings as changing
from asymptotics.claims.claim import Prose, blocks, evidence_of
from asymptotics.errors import InputError, whole
from asymptotics.reporting import Block, Bullets, Figure, Heading, Plot, Text, literal
from asymptotics.reporting.document import Document, Section
from asymptotics.studies import seeds
from asymptotics.verdicts.evidence import Evidence, Result
from asymptotics.verdicts.verdict import Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_SIZES, MOST_REPLICATES = 12, 20_000
SURVIVES = "An assumption can be sufficient without being needed, or need a larger n to matter."
PREMATURE = (
    "The simulation is against the conclusion. {} But the changed settings break no assumption, "
    "so these sample sizes may be too small for the limit to show: try larger ones."
)
IN_A_COPY = (
    "Or the statement is false. To get a refutation, write these settings into the file and run "
    "it with no changes, or have its broken() name the assumption that they break."
)


@dataclass(frozen=True)
class Slide:
    """What an experiment gives: the finding that decides, and the plots to project.

    `numbers` join those of the finding. `broken` lists the assumptions that only the experiment
    could find broken.
    """

    finding: Result
    plots: Sequence[Plot]
    caption: str
    numbers: Mapping[str, Any] = field(default_factory=dict)
    broken: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Demo:
    """A theorem with the `experiment(settings, seed)` that shows it.

    `settings` is a frozen dataclass, whose method `broken()` lists the assumptions that it breaks.
    `failures` names changes that break one. The `sizes` go from `smallest_n` to `largest_n`.
    """

    title: str
    statement: Prose
    assumptions: Sequence[str]
    settings: Any
    experiment: Callable[[Any, int], Slide]
    failures: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    smallest_n: int = 2
    largest_n: int = 10**5

    def run(self, seed: int = 0, **changes: Any) -> "DemoResult":
        """The verdict is on the conclusion. Changes that break no assumption cannot refute it."""
        seeds.derive(seed, "")
        (chosen,) = changing.changed([self.settings], {k: _plain(v) for k, v in changes.items()})
        if changes:
            chosen = replace(chosen, **{k: self._checked(k, getattr(chosen, k)) for k in changes})
        broken = changing.broken_hypotheses(chosen)
        slide = self.experiment(chosen, seed)
        evidence = evidence_of(slide.finding).adding(**slide.numbers)
        broken += slide.broken
        changed = _texts(chosen) != _texts(self.settings)
        if changed and not broken and evidence.verdict is Verdict.REFUTED:
            ours = self.experiment.__module__.startswith("asymptotics.demos.lessons.")
            advice = "" if ours else f" {IN_A_COPY}"
            evidence = evidence.undecided(PREMATURE.format(evidence.summary) + advice)
        figure = Figure(slide.plots, slide.caption)
        return DemoResult(self, chosen, seed, evidence, figure, tuple(broken))

    def _checked(self, name: str, value: Any) -> Any:
        """A changed value must be of the kind that it replaces, and of a size fit for a lecture."""
        default = getattr(self.settings, name)
        if name == "reps":
            return whole(name, value, 10, MOST_REPLICATES)
        if name == "sizes":
            listed = value if isinstance(value, tuple) else ()
            value = tuple(whole("each size", n, self.smallest_n, self.largest_n) for n in listed)
            fine = 3 <= len(value) <= MOST_SIZES and list(value) == sorted(set(value))
            wanted = f"3 to {MOST_SIZES} increasing whole numbers"
        elif hasattr(default, "rvs"):
            fine, wanted = _is_law(value), "a scipy law with valid parameters, such as t(3)"
        elif isinstance(default, float):
            fine, wanted = isinstance(value, Real) and math.isfinite(value), "a finite number"
        else:
            fine = hasattr(default, "free_symbols") or isinstance(value, type(default))
            wanted = f"like {changing.text(default)}"
        if not fine:
            raise InputError(f"{name} must be {wanted}")
        return value


@dataclass(frozen=True, eq=False, repr=False)
class DemoResult(Result):
    """It displays as a slide. `evidence` displays the workings behind the verdict."""

    heading = "Does the theorem hold?"
    demo: Demo
    settings: Any
    seed: int
    evidence: Evidence = field()  # type: ignore[assignment]
    figure: Figure
    broken: tuple[str, ...]

    @property
    def verdict(self) -> Verdict:
        return self.evidence.verdict

    @property
    def summary(self) -> str:
        return self.evidence.summary

    @property
    def warnings(self) -> list[str]:
        return [f"Broken assumption: {text}." for text in self.broken]

    @property
    def numbers(self) -> Mapping[str, Any]:
        return self.evidence.numbers

    def plot(self, ax: "Axes | None" = None, panel: int = 0) -> "Axes":
        return self.figure.plots[panel].draw(ax)

    def describe(self) -> list[Block]:
        return [Heading(self.demo.title), *self._slide(self.figure, projected=False)]

    def facts(self) -> dict[str, Any]:
        return {
            "title": self.demo.title,
            "assumptions": self.demo.assumptions,
            "broken": self.broken,
            "numbers": dict(self.numbers),
            "settings": _texts(self.settings),
            "seed": self.seed,
        }

    def document(self) -> Document:
        alone, workings = len(self.figure.plots) == 1, self.evidence.workings()
        plots = [replace(p, projected=True, wide=p.wide or alone) for p in self.figure.plots]
        slide = self._slide(replace(self.figure, plots=plots), projected=True)
        behind = [Section("Behind the verdict", workings)] if workings else []
        return Document(self.demo.title, slide, behind, projected=True)

    def attachments(self) -> dict[str, bytes]:
        """Each plot, as figure-1.png, figure-1.pdf and so on."""
        from asymptotics.reporting.drawing import image

        return {
            f"figure-{number}.{kind}": image(replace(plot, projected=True), kind)
            for number, plot in enumerate(self.figure.plots, start=1)
            for kind in ("png", "pdf")
        }

    def _slide(self, figure: Figure, projected: bool) -> list[Block]:
        """On a projector the verdict comes before the figure, so that both fit on the screen."""
        verdict = [self.evidence.headline(), *(Text(literal(w), "broken") for w in self.warnings)]
        if self.broken and self.verdict.holds:
            verdict.append(Text(SURVIVES))
        assumptions: list[Block] = [Text("Assumptions:"), Bullets(self.demo.assumptions)]
        above, below = (verdict, assumptions) if projected else (assumptions, verdict)
        values = "; ".join(f"{name} = {text}" for name, text in _texts(self.settings).items())
        settings = Text(literal(f"Settings: {values}; seed = {self.seed}."))
        return [*blocks(self.demo.statement), *above, figure, *below, settings]

    def __repr__(self) -> str:
        return f"<DemoResult {self.verdict}: {' '.join([self.summary, *self.warnings])}>"


def _texts(settings: Any) -> dict[str, str]:
    return {name: changing.text(getattr(settings, name)) for name in changing.names(settings)}


def _is_law(law: Any) -> bool:
    """scipy accepts binom(10.0, 0.5), and then cannot draw from it."""
    try:
        law.rvs(2, random_state=0)
        return hasattr(law, "dist") and law.support()[0] < law.support()[1]
    except (AttributeError, TypeError, ValueError):
        return False


def _plain(value: Any) -> Any:
    """NumPy's numbers as Python's, lists as tuples, and scipy.stats.cauchy as cauchy()."""
    if isinstance(value, stats.rv_continuous) and not value.shapes:
        return value()
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    return tuple(map(_plain, value)) if isinstance(value, list | tuple | range) else value
