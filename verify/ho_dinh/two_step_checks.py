"""What Theorems 3.4 to 3.7 read from their shared fits."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from sympy import Expr

import asymptotics as asy
from asymptotics.inference.orders import conditions_table
from asymptotics.inference.probabilities import probability_plot
from asymptotics.inference.rates.pictures import rate_plot, slopes_plot
from asymptotics.inference.rates.report import sizes_table
from asymptotics.inference.rates.theory import as_theory
from asymptotics.reporting import Figure, Table
from verify.ho_dinh.two_steps import DESIGN, GROUP_DESIGN, OTHERS, PRACTICAL, Design, inline, study

STEPS = {
    "group": "group Lasso",
    "adaptive": "adaptive",
    "practical": r"adaptive, small $\lambda_n$",
}
DISTANCE = "distance"
TRUSTED_SEARCH = 0.9  # below this share of good fits, the study is not of the global minimiser


def rate(fits: asy.Study, step: str, theory: str | None = None) -> asy.Rate:
    return asy.fit_rate(
        fits, f"{step} distance", theory=theory, statistic="median", candidates=(), name=DISTANCE
    )


def check_rate(
    run: asy.Run, design: Design, step: str, order: Expr, beside: Mapping[str, Expr]
) -> asy.Evidence:
    """Is the distance O(order)? The rates `beside` it are drawn, and judged as bounds too."""
    fits = study(run, design)
    fitted = rate(fits, step, f"O({order})")
    shown = {"": fitted}
    if step == "adaptive" and beside:
        shown[r"small λ"] = rate(fits, "practical")
    theories = {name: as_theory(f"O({g})") for name, g in {**beside, "tested": order}.items()}
    checks = {name: fitted.compare(theory) for name, theory in theories.items()}
    rows = [
        (
            name,
            f"${inline(g)}$",
            f"{checks[name].slope:z.3f}".replace("-", "−"),
            checks[name].verdict.badge,
        )
        for name, g in {**beside, "tested": order}.items()
    ]
    caption = (
        f"The fitted slope is {fitted.estimate} by a bootstrap of the replicates, "
        f"and {fitted.regression} by ordinary least squares."
    )
    evidence = fitted.evidence()
    n, check = fitted.curve.n, checks["tested"]
    summary = (
        f"The {STEPS[step]} estimate's distance to the truth "
        f"has log-log slope {fitted.estimate} over n = {n[0]:,.0f} to {n[-1]:,.0f}, against "
        f"{check.slope:.2f} for the rate tested: {check.reason}."
    ).replace(" -", " −")
    details = [
        *evidence.details[:-2],
        Figure(
            [rate_plot(shown, theories), slopes_plot(fitted)],
            "Medians with 95% intervals. The black lines have unknown constants, so they are "
            "drawn from the first point.",
        ),
        Table(["Upper bound", "Order", "Its slope here", "Verdict"], rows, caption),
        sizes_table(fitted),
    ]
    evidence = audited(replace(evidence, summary=summary, details=details), fits, design, step)
    return elsewhere(run, design, evidence, lambda other: check_rate(run, other, step, order, {}))


def check_selection(run: asy.Run, design: Design, step: str, event: str, name: str) -> asy.Evidence:
    """Does the chance of `event` tend to one?"""
    fits = study(run, design)
    events = {label: fits.samples(f"{each} {event}") for each, label in STEPS.items()}
    evidence = asy.tends_to_one(events[STEPS[step]], name)
    figure = Figure([replace(probability_plot(events), y_label=f"P({name})")])
    summary = f"For the {STEPS[step]} estimate, {evidence.summary}"
    evidence = replace(evidence, summary=summary, details=[figure, *evidence.details[1:]])
    evidence = audited(evidence, fits, design, step)
    return elsewhere(
        run, design, evidence, lambda other: check_selection(run, other, step, event, name)
    )


def as_sufficient(evidence: asy.Evidence) -> asy.Evidence:
    """The rate tested is stronger than the theorem's, so its failure refutes nothing."""
    if evidence.verdict is not asy.Verdict.REFUTED:
        return evidence
    summary = f"{evidence.summary} The theorem's own bound is too weak for this to refute it."
    return replace(evidence, verdict=asy.Verdict.INCONCLUSIVE, summary=summary)


def elsewhere(
    run: asy.Run, design: Design, evidence: asy.Evidence, check: Callable[[Design], asy.Evidence]
) -> asy.Evidence:
    """In the full profile, the claim must hold on the other designs as well."""
    if run.profile == "quick" or design not in (DESIGN, GROUP_DESIGN):
        return evidence
    found = {name: check(other) for name, other in OTHERS.items()}
    rows = [(name, each.verdict.badge, each.summary) for name, each in found.items()]
    verdict = asy.Verdict.of_all(evidence.verdict, *(each.verdict for each in found.values()))
    summary = next(each.summary for each in (evidence, *found.values()) if each.verdict is verdict)
    table = Table(["Design", "Verdict", "Finding"], rows, "Other designs.")
    return replace(evidence.adding(table), verdict=verdict, summary=summary)


def audited(evidence: asy.Evidence, fits: asy.Study, design: Design, step: str) -> asy.Evidence:
    """Add the schedule's conditions and the record of the search, which must have been sound."""
    frame, rows = fits.frame, []
    for name, label in STEPS.items():
        matched = asy.Estimate.proportion(frame[f"{name} matched"] == 1)
        unconverged = int((frame[f"{name} converged"] != 1).sum())
        rows.append((label, str(len(frame)), str(unconverged), str(matched)))
    conditions = design.conditions()[: 2 if step == "group" else 4]
    header = ["Estimator", "Fits", "Failed or unconverged", "As low as a start at the truth"]
    caption = (
        rf"The search. The small $\lambda_n = {inline(PRACTICAL)}$ lies outside the theorems' "
        "conditions, and is shown for comparison."
    )
    good = asy.Estimate.proportion(
        (frame[[f"{step} matched", f"{step} converged"]] == 1).all(axis=1)
    )
    evidence = evidence.adding(
        conditions_table(conditions, "The schedule against the theorem's conditions."),
        Table(header, rows, caption),
        good_fits=good,
        conditions_hold=all(condition.holds for condition in conditions),
    )
    if good.high < TRUSTED_SEARCH:
        doubt = f"Only {good} of the fits converged as low as a start at the truth."
        return replace(evidence, verdict=asy.Verdict.INCONCLUSIVE, summary=doubt)
    return evidence
