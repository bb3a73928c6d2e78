"""Figures 1 to 3 of the paper, the tables behind them, and the choices that it leaves open."""

import numpy as np

from asymptotics.reporting import Block, Figure, Heading, Line, Plot, Points, Table, Text
from asymptotics.reporting.plots import Layer
from asymptotics.reproductions.conclusions import LEAST_PAIRS, Conclusion
from asymptotics.reproductions.designs import Design, Simulation
from asymptotics.reproductions.methods import ESTIMATORS, FITTINGS, Method, Methods, mean
from asymptotics.reproductions.trials import CRITERIA, GAMMA, UNPENALISED_STEPS
from asymptotics.verdicts.estimate import Estimate


def findings(design: Design, methods: Methods, conclusions: list[Conclusion]) -> list[Block]:
    blocks: list[Block] = []
    for title, in_paper in (("The paper's conclusions", True), ("Further questions", False)):
        chosen = [one for one in conclusions if one.in_paper == in_paper]
        blocks += [Heading(title)] * bool(chosen)
        blocks += [block for one in chosen for block in _conclusion(one, design.unit)]
    if methods:
        blocks += [Heading("Every method"), _methods(design, methods), *_figures(design, methods)]
    return blocks


def method(design: Design, steps: int) -> list[str]:
    """The design, and our choices where the paper states none."""
    grid = ", ".join(f"{penalty:g}" for penalty in design.penalties)
    unpenalised = (
        "The unpenalised network starts at N(0, 1). Beside the converged fits it takes up to "
        f"{UNPENALISED_STEPS} Newton steps. With more parameters than rows it then all but "
        "interpolates and is easy to beat: under the recipe, stopping early is its only penalty."
    )
    return [
        design.described(),
        f"The full network has {design.hidden} nodes and γ = {GAMMA:g}. ζ is chosen from {grid}, "
        "and then λ from the same values. The paper gives no formula for AIC, no starting point "
        "and no scaling, so those here are our own, and others could change the results.",
        "AIC is n·log(training mean squared error) + 2p, where p = k(d + 2) + 1 for k non-zero "
        "nodes on d inputs. BIC has p·log n in place of 2p.",
        f"The recipe takes {steps:,} proximal gradient steps at rate 0.01, in float32. Every "
        "parameter starts at N(0, 1): one draw for all of the first step's penalties, and a new "
        "one for the second step's. Converged fits search for the least objective from a random "
        "network, and the second step starts at the first. The truth is never used.",
        *[unpenalised] * design.unpenalised,
        f"Intervals are Student's, at 95%, over the {design.unit}; differences are paired. "
        f"A verdict needs an interval on one side and {LEAST_PAIRS} untied pairs. Nothing corrects "
        "for the number of comparisons."
        + " The splits share their rows, so the intervals describe these tracts, not new ones."
        * design.unpenalised,
    ]


def _conclusion(conclusion: Conclusion, unit: str) -> list[Block]:
    rows = [
        (
            one.setting,
            one.verdict.badge,
            _shown(one.estimate),
            f"{one.replicates} ({one.ties} tied)" if one.ties else str(one.replicates),
        )
        for one in conclusion.findings
    ]
    verdicts = {finding.verdict for finding in conclusion.findings}
    tone = verdicts.pop().tone if len(verdicts) == 1 else "unsure"
    header = ["Setting", "Verdict", "Mean [95% interval]", unit.capitalize()]
    return [
        Text(f"Claim: {conclusion.statement}"),
        Text(conclusion.summary, tone),
        Table(header, rows, f"{conclusion.measure}."),
    ]


def _shown(estimate: Estimate) -> str:
    return str(estimate) if np.isfinite(estimate.low) else f"{estimate.value:.3g} [no interval]"


def _methods(design: Design, methods: Methods) -> Table:
    header = ["Method", "Nodes", "Training error", "Test error", "Smallest penalty", "Unconverged"]
    rows = []
    for one in methods.values():
        frame = one.frame
        means = [_shown(mean(frame[name])) for name in ("nodes", "train_error", "test_error")]
        events = [frame["penalty"] == min(design.penalties), frame["converged"] == 0]
        if isinstance(design, Simulation):
            events.append(frame["nodes"] == design.true_nodes)
        rows.append([one.label, *means, *(f"{hits.sum()} of {len(hits)}" for hits in events)])
    if isinstance(design, Simulation):
        header.append(f"Exactly {design.true_nodes}")
    caption = (
        "Means with 95% intervals. A criterion that often picks the smallest penalty is held back "
        "by the grid. A fit is unconverged if its optimality residual exceeds 10⁻⁶."
    )
    return Table(header, rows, caption)


def _figures(design: Design, methods: Methods) -> list[Block]:
    def chosen(fitting: str, rule: str) -> list[Method]:
        return [m for m in methods.values() if m.fitting == fitting and m.criterion in (rule, None)]

    panels = {
        rule: [chosen(name, rule) for name in FITTINGS if (name, "adaptive", rule) in methods]
        for rule in CRITERIA
    }
    widest = max(one.frame["nodes"].max() for one in methods.values() if one.criterion)
    worst = max(one.frame["test_error"].max() for one in methods.values())
    number = 1 if isinstance(design, Simulation) else 2
    figures: list[Block] = [
        Figure(
            [_counts(design, panel, widest) for panel in row],
            f"Figure {number}, by {rule.upper()}: the number of hidden nodes selected.",
        )
        for rule, row in panels.items()
    ]
    if design.unpenalised:
        figures += [
            Figure(
                [_errors(panel, worst) for panel in row],
                f"Figure 3, by {rule.upper()}: training and test error, one point a split.",
            )
            for rule, row in panels.items()
        ]
    return figures


def _counts(design: Design, panel: list[Method], widest: float) -> Plot:
    counts = np.arange(design.hidden + 1)
    layers: list[Layer] = []
    for colour, one in enumerate(one for one in panel if one.criterion):
        times = np.bincount(one.frame["nodes"].astype(int), minlength=len(counts))
        x = np.repeat(counts + 0.3 * colour - 0.15, 3)  # a spike at each count
        spikes = np.column_stack([0 * times, times, np.full(len(times), np.nan)]).ravel()
        layers.append(Line(x, spikes, colour=colour))
        seen = times > 0
        layers.append(Points(x[::3][seen], times[seen], ESTIMATORS[one.estimator], colour))
    top = 1.35 * max(one.frame["nodes"].value_counts().max() for one in panel if one.criterion)
    if isinstance(design, Simulation):
        layers.append(Line([design.true_nodes] * 2, [0, top], "truth", None, "dotted"))
    limits = (-0.5, max(widest, 20) + 0.5)
    return Plot(
        layers, "hidden nodes", design.unit, panel[0].setting, x_limits=limits, y_limits=(0, top)
    )


def _errors(panel: list[Method], worst: float) -> Plot:
    layers = [
        Points(one.frame["train_error"], one.frame["test_error"], ESTIMATORS[one.estimator], colour)
        for colour, one in enumerate(panel)
    ]
    return Plot(
        layers, "training error", "test error", panel[0].setting, y_limits=(0, 1.05 * worst)
    )
