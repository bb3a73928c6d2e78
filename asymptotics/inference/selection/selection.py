"""The number of hidden nodes that the data support, with the reasons to doubt it."""

from dataclasses import asdict, dataclass
from typing import Any

from asymptotics.fitting.estimators import AdaptiveGroupLassoRegressor
from asymptotics.fitting.tuning_paths import most_nodes
from asymptotics.inference.selection import report
from asymptotics.inference.selection.resampling import MODELS, Resampling
from asymptotics.reporting import Bullets, Figure, Heading, Text, literal
from asymptotics.reporting.document import Block, Document, Section
from asymptotics.tables.columns import listed
from asymptotics.verdicts.evidence import Result

STABLE = 0.8  # the share of resamples that must agree


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Result):
    """`estimator` is fitted: it predicts, holds the paths and exports the network."""

    heading = "How many hidden nodes do the data support?"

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
        return [*self._search_warnings(), *self._resampling_warnings()]

    @property
    def summary(self) -> str:
        count, criterion = self.hidden_nodes, self.estimator.criterion.upper()
        text = f"These data support {_nodes(count)} out of {self.estimator.hidden}, by {criterion}"
        if again := self.resampling:
            text += f", and {again.counts.count(count)} of {len(again.counts)} resamples agree"
        return f"{text}."

    def describe(self) -> list[Block]:
        model, warnings = self.estimator, self.warnings
        blocks: list[Block] = [Text(self.summary, "unsure" if warnings else "good")]
        if warnings:
            blocks += [Heading("Warnings"), Bullets([literal(text) for text in warnings])]
        used = f"{self.rows:,} rows. Inputs: {listed(self.inputs)}."
        blocks += [Heading("Data"), Bullets([literal(text) for text in (used, *self.notes)])]
        if again := self.resampling:
            blocks += [Heading("Held-out error"), report.errors(again, model.hidden)]
            blocks += [Heading("Stability"), report.counts(again)]
        caption = (
            "Left: the adaptive step's path, with the nodes that it kept in blue. "
            "Right: the criterion for each size up to that one, refitted. Lower is better."
        )
        return [*blocks, Figure([model.path_.path_plot(), model.final_.criterion_plot()], caption)]

    def document(self) -> Document:
        model = self.estimator
        sections = [
            Section("Step 1: group Lasso", model.initial_path_.describe()),
            Section("Step 2: adaptive", model.path_.describe()),
            Section("Step 3: each size refitted", [model.final_.table()]),
            Section("Method", report.method(model.criterion, self.seed)),
        ]
        return Document(self.heading, self.describe(), sections)

    def facts(self) -> dict[str, Any]:
        model, again = self.estimator, self.resampling
        paths = {"group_lasso": model.initial_path_, "adaptive": model.path_, "refit": model.final_}
        return {
            "hidden_nodes": self.hidden_nodes,
            "hidden": model.hidden,
            "criterion": model.criterion,
            "notes": self.notes,
            "rows": self.rows,
            "subset": self.subset and [i if isinstance(i, int) else str(i) for i in self.subset],
            "inputs": self.inputs,
            "seed": self.seed,
            "stability": self.stability,
            "resampled_counts": again and again.counts,
            "held_out_error": again and {name: asdict(again.error(name)) for name in MODELS},
            "held_out_excess": again and {name: asdict(again.excess(name)) for name in MODELS[1:]},
            "paths": {name: path.facts()["fits"] for name, path in paths.items()},
            "network": model.network_.to_dict(),
        }

    def _search_warnings(self) -> list[str]:
        """What kept the search from giving another answer."""
        model, found = self.estimator, []
        if self.hidden_nodes == model.hidden:
            found.append(
                f"All {model.hidden} nodes were kept: raise hidden, as more may be needed."
            )
        most = most_nodes(self.rows, len(self.inputs))
        if model.criterion != "cv" and self.hidden_nodes >= most:
            found.append(
                f"{self.rows} rows on {len(self.inputs)} inputs cannot judge more than "
                f"{_nodes(most)}: use fewer inputs, or the criterion cv."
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

    def _resampling_warnings(self) -> list[str]:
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


def _nodes(count: int) -> str:
    return f"{count} hidden node{'s' * (count != 1)}"
