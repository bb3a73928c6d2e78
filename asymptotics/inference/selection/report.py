"""The tables of a selection, and its method in words."""

from collections import Counter

from asymptotics.inference.selection.resampling import FULL_STEPS, MODELS, Resampling
from asymptotics.reporting import Block, Formula, Table, Text


def errors(again: Resampling, hidden: int) -> Table:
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


def counts(again: Resampling) -> Table:
    tally = sorted(Counter(again.counts).items())
    rows = [[str(count), f"{times} of {len(again.counts)}"] for count, times in tally]
    caption = (
        "Each resample makes the whole choice again on 80% of the rows. "
        "They overlap, so new data would vary more."
    )
    return Table(["Nodes chosen", "Resamples"], rows, caption)


def method(criterion: str, seed: int) -> list[Block]:
    factor = {"aic": "2", "bic": r"\log n"}.get(criterion)
    score = (
        "five-fold cross-validation: the fewest nodes within one standard error of the least error"
        if factor is None
        else rf"{criterion.upper()}, $n \log(\mathrm{{error}}) + (k(d + 2) + 1) \cdot {factor}$ "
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
            f"start, stopped after {FULL_STEPS} Newton steps. The seed is {seed}."
        ),
        Text(
            "The count is what these rows can tell from noise. Weak nodes go unseen, and if the "
            "truth is not a tanh network the count keeps growing with the number of rows."
        ),
    ]
