"""A selection in words, tables and figures."""

from collections import Counter
from typing import TYPE_CHECKING

from asymptotics.inference.selection.resampling import FULL_STEPS, MODELS, Resampling
from asymptotics.reporting import Block, Bullets, Figure, Formula, Heading, Table, Text, literal
from asymptotics.reporting.document import Document, Section
from asymptotics.tables.columns import listed

if TYPE_CHECKING:
    from asymptotics.inference.selection.selection import Selection


def nodes(count: int) -> str:
    return f"{count} hidden node{'s' * (count != 1)}"


def summary(selection: "Selection") -> str:
    model, count = selection.estimator, selection.hidden_nodes
    text = f"These data support {nodes(count)} out of {model.hidden}, by {model.criterion.upper()}."
    if again := selection.resampling:
        text += f" {again.counts.count(count)} of {len(again.counts)} resamples agree."
    return text


def findings(selection: "Selection") -> list[Block]:
    model, warnings = selection.estimator, selection.warnings
    blocks: list[Block] = [Text(summary(selection), "unsure" if warnings else "good")]
    if warnings:
        blocks += [Heading("Warnings"), Bullets([literal(text) for text in warnings])]
    used = f"{selection.rows:,} rows. Inputs: {listed(selection.inputs)}."
    blocks += [Heading("Data"), Bullets([literal(text) for text in (used, *selection.notes)])]
    if again := selection.resampling:
        blocks += [Heading("Held-out error"), _errors(again, model.hidden)]
        blocks += [Heading("Stability"), _counts(again)]
    caption = (
        "Left: the adaptive step's path, with the nodes that it kept in blue. "
        "Right: the criterion for each size up to that one, refitted. Lower is better."
    )
    plots = [model.path_.path_plot(), model.final_.criterion_plot()]
    return [*blocks, Figure(plots, caption)]


def document(selection: "Selection") -> Document:
    model = selection.estimator
    steps = {"Step 1: group Lasso": model.initial_path_, "Step 2: adaptive": model.path_}
    sections = [
        Section(title, [Figure([path.path_plot(), path.criterion_plot()]), *path.describe()])
        for title, path in steps.items()
    ]
    sections.append(Section("Step 3: each size refitted", model.final_.describe()))
    sections.append(Section("Method", _method(selection)))
    return Document("How many hidden nodes do the data support?", findings(selection), sections)


def _errors(again: Resampling, hidden: int) -> Table:
    names = ["Selected network", f"Full network ({hidden} nodes)", "Linear regression", "Mean of y"]
    rows = [
        [name, str(again.error(model)), "" if model == "selected" else str(again.excess(model))]
        for name, model in zip(names, MODELS, strict=True)
    ]
    caption = (
        "Five-fold cross-validation of the whole procedure, in the squared units of y. "
        "The 95% intervals treat the rows as independent, so they are somewhat narrow."
    )
    return Table(["Model", "Mean squared error", "Above the selected"], rows, caption)


def _counts(again: Resampling) -> Table:
    tally = sorted(Counter(again.counts).items())
    rows = [[str(count), f"{times} of {len(again.counts)}"] for count, times in tally]
    caption = (
        "Each resample makes the whole choice again on 80% of the rows. "
        "They overlap, so new data would vary more."
    )
    return Table(["Nodes chosen", "Resamples"], rows, caption)


def _method(selection: "Selection") -> list[Block]:
    criterion = selection.estimator.criterion
    price = {"aic": "2", "bic": r"\log n"}.get(criterion)
    score = (
        "five-fold cross-validation: the fewest nodes within one standard error of the least error"
        if price is None
        else rf"{criterion.upper()}, $n \log(\mathrm{{error}}) + (k(d + 2) + 1) \cdot {price}$ "
        "for $k$ nodes on $d$ inputs"
    )
    return [
        Text("X and y are standardised, and the errors in the steps are shares of y's variance."),
        Formula(r"\frac{1}{n} \sum_{k=1}^{n} (y_k - f(x_k))^2 + \zeta \sum_{i} \| w_i \|"),
        Text(
            "Step 1 minimises this over tanh networks, where $w_i$ holds the parameters of node "
            r"$i$. Step 2 replaces $\zeta$ by $\lambda / \| \hat{w}_i \|^2$, from step 1's choice. "
            "Step 3 refits each size up to step 2's choice with almost no penalty. "
            f"Each step chooses by {score}. The full network is least squares from a random "
            f"start, stopped after {FULL_STEPS} Newton steps. The seed is {selection.seed}."
        ),
        Text(
            "The count is what these rows can tell from noise. Weak nodes go unseen, and if the "
            "truth is not a tanh network the count keeps growing with the number of rows."
        ),
    ]
