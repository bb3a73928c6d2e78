"""The number of hidden nodes that the data support, with the reasons to doubt it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from asymptotics.fitting.estimators import AdaptiveGroupLassoRegressor
from asymptotics.fitting.tuning_paths import affordable
from asymptotics.inference.selection import export, report
from asymptotics.inference.selection.resampling import Resampling
from asymptotics.reporting.document import Block, Document
from asymptotics.tables.columns import listed
from asymptotics.verdicts.evidence import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STABLE = 0.8  # the share of resamples that must agree


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Result):
    """`estimator` is fitted: it predicts, holds the paths and exports the network."""

    estimator: AdaptiveGroupLassoRegressor
    resampling: Resampling | None
    rows: int
    rows_given: int
    inputs: tuple[str, ...]
    suspects: tuple[str, ...]  # inputs that look like row labels
    notes: tuple[str, ...]
    seed: int
    subset: tuple[Any, ...] | None = None  # the rows used, if they are a random part of those given

    @property
    def hidden_nodes(self) -> int:
        return self.estimator.hidden_nodes_

    @property
    def stability(self) -> float | None:
        """The share of resamples that chose the same count."""
        if self.resampling is None:
            return None
        return self.resampling.counts.count(self.hidden_nodes) / len(self.resampling.counts)

    @property
    def warnings(self) -> list[str]:
        return [*self._limits(), *self._doubts()]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the adaptive path."""
        return self.estimator.plot_path(ax)

    def describe(self) -> list[Block]:
        return report.findings(self)

    def facts(self) -> dict[str, Any]:
        return export.facts(self)

    def document(self) -> Document:
        return report.document(self)

    def __repr__(self) -> str:
        return f"<Selection: {report.nodes(self.hidden_nodes)} of {self.estimator.hidden}>"

    def _limits(self) -> list[str]:
        """What kept the search from giving another answer."""
        model, found = self.estimator, []
        if self.hidden_nodes == model.hidden:
            found.append(
                f"All {model.hidden} nodes were kept: raise hidden, as more may be needed."
            )
        most = affordable(self.rows, len(self.inputs))
        if model.criterion != "cv" and self.hidden_nodes >= most:
            found.append(
                f"{self.rows} rows on {len(self.inputs)} inputs cannot judge more than "
                f"{report.nodes(most)}: use fewer inputs, or the criterion cv."
            )
        if self.rows < self.rows_given:
            found.append(
                f"To save time, a random {self.rows:,} of the {self.rows_given:,} rows were used "
                "(subset, in the JSON, lists them). "
                "All of them may support more nodes: raise max rows to find out."
            )
        if self.suspects:
            found.append(f"These inputs look like labels of the rows: {listed(self.suspects)}.")
        if not model.final_.fit.converged:
            residual = model.final_.fit.residual
            found.append(f"The chosen fit did not converge: its residual is {residual:.1e}.")
        return found

    def _doubts(self) -> list[str]:
        """What the resamples say against the answer."""
        again = self.resampling
        found: list[str] = []
        if again is None:
            return found
        if (self.stability or 0) < STABLE:
            low, high = min(again.counts), max(again.counts)
            span = f"{low}" if low == high else f"from {low} to {high}"
            found.append(f"The count is not stable: the resamples chose {span}.")
        linear = again.excess("linear")
        if self.hidden_nodes and again.excess("constant").low <= 0:
            found.append(
                "On held-out rows the network is not clearly better than the mean of y: "
                "its nodes may be fitting noise or outliers."
            )
        elif self.hidden_nodes and linear.low <= 1e-9 * again.error("constant").value:
            found.append(
                "On held-out rows the network is not clearly better than linear regression: "
                "its nodes may only be imitating a linear function."
            )
        elif linear.high < 0:
            found.append("Linear regression beats the mean on held-out rows: y is not pure noise.")
        if again.excess("full").high < 0:
            found.append("The full network predicts better: the nodes left out held some signal.")
        if again.unconverged:
            found.append(f"{again.unconverged} of the resamples' chosen fits did not converge.")
        return found
