"""What Theorems 3.4 to 3.7 read from their shared fits."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from sympy import Expr, limit, oo

import asymptotics as asy
from asymptotics.reporting import Table
from asymptotics_papers.ho_dinh.design import DESIGN, GROUP_DESIGN, OTHERS, PRACTICAL, Design
from asymptotics_papers.ho_dinh.two_steps import study

STEPS = {
    "group": "group Lasso",
    "adaptive": "adaptive",
    "practical": r"adaptive, small $\lambda_n$",
}
EVENTS = {"at most": "at most H* nodes", "exact": "minimal with H* nodes"}
VANISHING = {"surplus": "the gain from surplus nodes", "distance": "the distance to the truth"}
# The resolutions. The rates tested have slopes near −0.1, so the default would pass a constant.
EXPONENT = 0.03
PROBABILITY = 0.1  # 84 fits resolve 0.05 only if not one of them misses
TRUSTED_SEARCH = 0.9  # below this share of good fits, the study is not of the global minimiser


def rate(fits: asy.Study, step: str, theory: str | None = None) -> asy.Rate:
    return asy.fit_rate(
        fits,
        f"{step} distance",
        theory=theory,
        within=EXPONENT,
        statistic="median",
        candidates=(),
        name="distance",
    )


def check_rate(
    run: asy.Run,
    design: Design,
    step: str,
    order: Expr,
    beside: Mapping[str, Expr],
    factor: int = 1,
) -> asy.Evidence:
    """Is the distance O(order)? The rates `beside` it are drawn, and judged as bounds too.

    If that decides nothing, the study is taken once to twice the replicates.
    """
    fits = study(run, design, factor)
    fitted = rate(fits, step, f"O({order})")
    evidence = asy.judge_rate(
        fitted,
        f"The {STEPS[step]} estimate's distance to the truth",
        {label: f"O({bound})" for label, bound in beside.items()},
        {"small λ": rate(fits, "practical")} if step == "adaptive" and beside else {},
    )
    if evidence.verdict == "inconclusive" and limit(order, asy.n, oo) == 0:
        lead = f"The {STEPS[step]} estimate's error has log-log slope {fitted.estimate}"
        evidence = must_vanish(evidence, lead, fits.samples(f"{step} distance"), "distance")
    if evidence.verdict == "inconclusive" and factor == 1:
        return check_rate(run, design, step, order, beside, factor=2)
    return audited(evidence, fits, design, step).together_with(
        {name: check_rate(run, other, step, order, {}) for name, other in others(run, design)}
    )


def must_vanish(
    evidence: asy.Evidence, lead: str, draws: Mapping[int, np.ndarray], quantity: str
) -> asy.Evidence:
    """Refute an undecided claim if a quantity that it sends to 0 is shown to stay away."""
    check = asy.compare_to_law(draws, 0, names=["this quantity"])
    if check.verdict != "refuted":
        return evidence
    summary = f"{lead}, and {VANISHING[quantity]} does not vanish as it must"
    return replace(evidence, verdict=check.verdict, summary=f"{summary}: {check.decision.finding}.")


def as_sufficient(evidence: asy.Evidence) -> asy.Evidence:
    """The rate tested is stronger than the theorem's, so its failure refutes nothing."""
    reason = f"{evidence.summary} The theorem's own bound is too weak for this to refute it."
    return evidence.undecided(reason) if evidence.verdict == "refuted" else evidence


def check_selection(
    run: asy.Run, design: Design, step: str, event: str, vanishing: str = "surplus"
) -> asy.Evidence:
    """Does the chance of `event` tend to one? If so, the quantity `vanishing` must tend to 0.

    A chance that stays at 0 could be rising unseen, but that quantity would show an approach.
    """
    fits = study(run, design)
    series = {label: fits.samples(f"{each} {event}") for each, label in STEPS.items()}
    evidence = asy.tends_to_one(series[STEPS[step]], EVENTS[event], series, within=PROBABILITY)
    evidence = replace(evidence, summary=f"For the {STEPS[step]} estimate, {evidence.summary}")
    if evidence.verdict == "inconclusive":
        lead = f"For the {STEPS[step]} estimate, P({EVENTS[event]}) is "
        lead += str(evidence.numbers["probability"])
        evidence = must_vanish(evidence, lead, fits.samples(f"{step} {vanishing}"), vanishing)
    changed = design not in (DESIGN, GROUP_DESIGN, *OTHERS.values())
    if evidence.verdict == "refuted" and changed and not design.broken():
        reason = "But a faint node or a small penalty can delay the limit beyond any n simulated."
        evidence = evidence.undecided(f"{evidence.summary} {reason}")
    return audited(evidence, fits, design, step).together_with(
        {k: check_selection(run, other, step, event, vanishing) for k, other in others(run, design)}
    )


def others(run: asy.Run, design: Design) -> list[tuple[str, Design]]:
    """In the full profile, a claim must hold on these as well as on its default design."""
    default = design in (DESIGN, GROUP_DESIGN)
    return run.pick(quick=[], full=list(OTHERS.items())) if default else []


def audited(evidence: asy.Evidence, fits: asy.Study, design: Design, step: str) -> asy.Evidence:
    """Add the schedule's conditions and the record of the search, which must have been sound."""
    frame, rows = fits.frame, []
    for name, label in STEPS.items():
        matched = asy.Estimate.proportion(frame[f"{name} matched"] == 1)
        unconverged = int((frame[f"{name} converged"] != 1).sum())
        rows.append((label, str(len(frame)), str(unconverged), str(matched)))
    schedule = design.conditions()[: 2 if step == "group" else 4]
    header = ["Estimator", "Fits", "Failed or unconverged", "As low as a start at the truth"]
    caption = (
        rf"The search. The small $\lambda_n = {asy.formula_latex(PRACTICAL)}$ lies outside the "
        "theorems' conditions, and is shown for comparison."
    )
    good = asy.Estimate.proportion(
        (frame[[f"{step} matched", f"{step} converged"]] == 1).all(axis=1)
    )
    evidence = evidence.adding(
        asy.conditions_table(schedule, "The schedule against the theorem's conditions."),
        Table(header, rows, caption),
        good_fits=good,
        conditions_hold=all(condition.holds for condition in schedule),
    )
    if good.high < TRUSTED_SEARCH:
        return evidence.undecided(
            f"Only {good} of the fits converged as low as a start at the truth."
        )
    return evidence
