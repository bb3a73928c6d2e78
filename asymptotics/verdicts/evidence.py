"""What every result offers, and the evidence that a claim takes from it."""

from collections.abc import Mapping
from dataclasses import field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
from pydantic import BeforeValidator
from pydantic_core import to_json

from asymptotics.reporting import files
from asymptotics.reporting.document import (
    Block,
    Bullets,
    Described,
    Document,
    Heading,
    Table,
    Text,
    literal,
)
from asymptotics.reporting.plots import Plot
from asymptotics.reporting.records import Many, Named, record
from asymptotics.verdicts.estimate import Estimate
from asymptotics.verdicts.verdict import Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FORMAT = 1  # of the JSON


class _Default:
    """An attribute that a subclass may make a field or a property, and need not give a default."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __get__(self, instance: Any, owner: type) -> Any:
        if instance is None:
            raise AttributeError
        return self.value


class Result(Described):
    """A subclass gives a one-sentence `summary` and `describe()`, and adds its keys to `facts()`.

    `verdict` is None where nothing was claimed, and `heading` titles the saved page.
    """

    heading: ClassVar[str] = "Result"
    summary: Any
    verdict: Any = _Default(None)
    warnings: Any = _Default(())

    def facts(self) -> Mapping[str, Any]:
        """What the JSON holds beside the verdict, summary and warnings."""
        return {}

    def document(self) -> Document:
        return Document(self.heading, self.describe())

    def attachments(self) -> Mapping[str, str | bytes]:
        """Further files for the folder, by name."""
        return {}

    def evidence(self) -> "Evidence":
        """The result as a claim's finding. With no verdict of its own it decides nothing."""
        return Evidence(self.verdict or Verdict.INCONCLUSIVE, self.summary, {}, self.describe())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the first figure of the report, or a blank one titled by the summary."""
        blank = Plot([], "", "", literal(self.summary))
        return next(iter(self.document().plots()), blank).draw(ax)

    def to_json(self) -> str:
        common = {"verdict": self.verdict, "summary": self.summary, "warnings": self.warnings}
        return to_json({"format": FORMAT, **common, **self.facts()}, inf_nan_mode="null").decode()

    def save(self, folder: str | Path, *, pdf: bool = False) -> None:
        """Write index.html, results.json, any figures and tables and, if asked, report.pdf."""
        pages = files.rendered(self.document(), pdf)
        files.write(Path(folder), {files.RESULTS: self.to_json(), **pages, **self.attachments()})

    def __repr__(self) -> str:
        return f"<{type(self).__name__}{f' {self.verdict}' * bool(self.verdict)}: {self.summary}>"


def _native(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


Number = Annotated[Estimate | bool | int | float | str, BeforeValidator(_native)]


@record
class Evidence(Result):
    """The outcome of an experiment.

    `summary` is one plain sentence, without LaTeX. `numbers` go to results.json: an Estimate for
    anything simulated, a string for an exact expression. `details` are the figures, tables and
    steps of the report, and `trusted` lists what a proof takes on trust.
    """

    verdict: Verdict
    summary: str
    numbers: Named[Number] = field(default_factory=dict)
    details: Many[Block] = ()
    trusted: Many[str] = ()

    def facts(self) -> dict[str, Any]:
        return {"numbers": dict(self.numbers), "trusted": self.trusted}

    def evidence(self) -> "Evidence":
        return self

    def adding(self, *details: Block, **numbers: Any) -> "Evidence":
        """The same finding with more to show."""
        shown = [*self.details, *details]
        return replace(self, numbers={**self.numbers, **numbers}, details=shown)

    def saying(self, reason: str) -> "Evidence":
        """A refutation led by its reason in words. Any other finding is left as it is."""
        if self.verdict is not Verdict.REFUTED:
            return self
        return replace(self, summary=reason, details=[Text(self.summary), *self.details])

    def undecided(self, reason: str) -> "Evidence":
        """The same workings, with the reason why they decide nothing."""
        return replace(self, verdict=Verdict.INCONCLUSIVE, summary=reason)

    def together_with(self, designs: "Mapping[str, Evidence]") -> "Evidence":
        """The claim must hold on these other designs too, so the weakest finding leads."""
        if not designs:
            return self
        found = [self, *designs.values()]
        verdict = Verdict.of_all(*(each.verdict for each in found))
        summary = next(each.summary for each in found if each.verdict is verdict)
        rows = [(name, each.verdict.badge, each.summary) for name, each in designs.items()]
        table = Table(["Design", "Verdict", "Finding"], rows, "Other designs.")
        return replace(self.adding(table), verdict=verdict, summary=summary)

    def describe(self) -> list[Block]:
        return [self.headline(), *self.workings()]

    def headline(self) -> Text:
        return Text(f"{self.verdict.capitalize()}. {self.summary}", self.verdict.tone)

    def workings(self) -> list[Block]:
        trust: list[Block] = [Heading("Taken on trust"), Bullets(self.trusted)]
        return [*self.details, *(trust if self.trusted else [])]
