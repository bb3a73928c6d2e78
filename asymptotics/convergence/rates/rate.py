"""A fitted rate of convergence, and all that can be read from it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from asymptotics.convergence.rates import diagnostics
from asymptotics.convergence.rates.curve import Contrast, Curve
from asymptotics.convergence.rates.diagnostics import Concern, Window
from asymptotics.convergence.rates.labels import Labels
from asymptotics.convergence.rates.limit import limiting_slope
from asymptotics.convergence.rates.samples import Samples, Statistic
from asymptotics.convergence.rates.theory import Theory, as_theory
from asymptotics.convergence.rates.verdict import Comparison, compare
from asymptotics.reporting.document import Block, Described, Document
from asymptotics.verdicts.estimate import Estimate
from asymptotics.verdicts.evidence import Evidence, Result
from asymptotics.verdicts.verdict import Verdict

if TYPE_CHECKING:
    from pathlib import Path

    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Rate(Described):
    """The least-squares line log(statistic of the errors) = log(constant) + slope·log n."""

    samples: Samples
    statistic: Statistic
    curve: Curve
    concerns: tuple[Concern, ...]
    theory: Theory | None = None
    rivals: tuple[Theory, ...] = ()
    name: str = "error"

    @cached_property
    def estimate(self) -> Estimate:
        """The slope with its 95% interval."""
        return self.curve.contrast(self.curve.slope_weights()).estimate()

    @property
    def slope(self) -> float:
        return self.estimate.value

    @property
    def interval(self) -> tuple[float, float]:
        return self.estimate.interval

    @cached_property
    def constant_estimate(self) -> Estimate:
        x = self.curve.x
        log = self.curve.contrast(1 / len(x) - x.mean() * self.curve.slope_weights()).estimate()
        return Estimate(*np.exp(np.clip([log.value, log.low, log.high], -700, 700)))

    @property
    def constant(self) -> float:
        return self.constant_estimate.value

    @property
    def verdict(self) -> Verdict | None:
        """On the theory; None if there is none."""
        return self.comparison.verdict if self.comparison else None

    @property
    def warnings(self) -> list[str]:
        return [concern.message for concern in self.concerns]

    @cached_property
    def comparison(self) -> Comparison | None:
        return self.compare(self.theory) if self.theory else None

    def compare(self, theory: Any) -> Comparison:
        """The verdict on any rate, from the same data."""
        comparison = compare(self.curve, as_theory(theory))
        veto = next((concern.veto for concern in self.concerns if concern.veto), "")
        return (
            replace(comparison, verdict=Verdict.INCONCLUSIVE, reason=veto) if veto else comparison
        )

    @cached_property
    def candidates(self) -> tuple[Comparison, ...]:
        return tuple(self.compare(rival) for rival in self.rivals)

    @cached_property
    def limiting_slope(self) -> Estimate:
        return limiting_slope(self.curve)

    @property
    def local_slopes(self) -> tuple[Window, ...]:
        return diagnostics.local_slopes(self.curve)

    @property
    def cutoffs(self) -> tuple[Window, ...]:
        return diagnostics.cutoffs(self.curve)

    @property
    def outliers(self) -> pd.DataFrame:
        return diagnostics.outliers(self.samples)

    @cached_property
    def regression(self) -> Estimate:
        """The textbook interval from the residuals, which ignores replicates and shared seeds."""
        y, weights, line = self.curve.y, self.curve.slope_weights(), self.curve.polynomials[:2]
        residuals, freedom = y - line.T @ (line @ y), len(y) - 2
        error = np.linalg.norm(residuals) * np.linalg.norm(weights) / np.sqrt(freedom)
        return Contrast(self.slope, float(error), freedom).estimate()

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a size: n, replicates, failed, and the statistic with its 95% interval."""
        rows = self.samples.rows
        failed = (~np.isfinite(rows["error"])).groupby(rows["n"].to_numpy())
        counts = pd.DataFrame({"replicates": failed.size(), "failed": failed.sum()})
        y, radius = self.curve.y, self.curve.radii
        values = {"value": np.exp(y), "low": np.exp(y - radius), "high": np.exp(y + radius)}
        return counts.join(pd.DataFrame(values, self.curve.n)).rename_axis("n").reset_index()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """To draw several rates together, use `Rates`."""
        return Rates({"": self}).plot(ax)

    def latex(self, caption: str | None = None, label: str | None = None) -> str:
        """A booktabs table of the errors at each n, with the slope."""
        return Rates({"": self}).latex(caption, label)

    def to_json(self) -> str:
        return Rates({"": self}).to_json()

    def save(self, folder: "str | Path", *, pdf: bool = False) -> None:
        """Write index.html, results.json, table.tex, the figure and, if asked, report.pdf."""
        Rates({"": self}).save(folder, pdf=pdf)

    def evidence(self) -> Evidence:
        from asymptotics.convergence.rates.report import evidence

        return evidence(self)

    def describe(self) -> list[Block]:
        from asymptotics.convergence.rates.report import describe

        return describe(self)

    def __repr__(self) -> str:
        return f"<Rate: slope {self.estimate}" + (f", {self.verdict}>" if self.theory else ">")


class Rates(Result, dict[str, Rate]):
    """A rate for each group, by its label. `notes` say which rows of a file were not used."""

    labels = Labels()
    notes: tuple[str, ...] = ()

    @property
    def first(self) -> Rate:
        return next(iter(self.values()))

    def labelled(
        self, x: str | None = None, y: str | None = None, names: Mapping[str, str] | None = None
    ) -> "Rates":
        """A copy with your own axis labels and `names` for the groups. `$…$` is mathematics."""
        rates = Rates(self)
        rates.labels, rates.notes = Labels.checked(self, x, y, names or {}), self.notes
        return rates

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from asymptotics.convergence.rates.pictures import rate_plot

        return rate_plot(self, labels=self.labels).draw(ax)

    def latex(self, caption: str | None = None, label: str | None = None) -> str:
        """A booktabs table. In `caption`, `$…$` is mathematics; `label` is for \\ref."""
        from asymptotics.convergence.rates.report import main_table
        from asymptotics.reporting.latex import booktabs

        table = main_table(self)
        return booktabs(table if caption is None else replace(table, caption=caption), label)

    def describe(self) -> list[Block]:
        from asymptotics.convergence.rates.report import overview

        return overview(self)

    def facts(self) -> dict[str, Any]:
        from asymptotics.convergence.rates.export import facts

        return facts(self)

    def document(self) -> Document:
        from asymptotics.convergence.rates.export import document

        return document(self)

    def attachments(self) -> dict[str, str | bytes]:
        from asymptotics.convergence.rates.export import attachments

        return attachments(self)
