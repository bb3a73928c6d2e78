"""A fitted rate against the theory that is tested, with other theories beside it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from asymptotics.convergence.rates.pictures import rate_plot, slopes_plot
from asymptotics.convergence.rates.result import Rate
from asymptotics.errors import InputError
from asymptotics.reporting import Figure, Table
from asymptotics.verdicts.evidence import Evidence


def judge_rate(
    rate: Rate, subject: str, beside: Mapping[str, Any], others: Mapping[str, Rate] | None = None
) -> Evidence:
    """The verdict on the rate's own theory. `subject` opens the summary.

    The labelled theories `beside` it are drawn and judged too. The rates `others` are only drawn.
    """
    if (tested := rate.comparison) is None:
        raise InputError("the rate needs a theory to be judged against")
    checks = {label: rate.compare(theory) for label, theory in beside.items()} | {"tested": tested}
    plot = rate_plot({"": rate, **(others or {})}, {k: check.theory for k, check in checks.items()})
    figure = Figure(
        [plot, slopes_plot(rate)],
        f"The {rate.statistic.name} with 95% intervals. The black lines have unknown constants, "
        "so they are drawn from the first point.",
    )
    rows = [
        (label, f"${c.theory.latex}$", f"{c.slope:z.3f}".replace("-", "−"), c.verdict.badge)
        for label, c in checks.items()
    ]
    caption = f"The fitted slope is {rate.estimate}, or {rate.regression} by the textbook interval."
    table = Table(["Theory", "Order", "Its slope here", "Verdict"], rows, caption)
    n = rate.curve.n
    summary = (
        f"{subject} has log-log slope {rate.estimate} over n = {n[0]:,.0f} to {n[-1]:,.0f}, "
        f"against {tested.slope:.2f} for the rate tested: {tested.reason}."
    ).replace(" -", " −")
    evidence = rate.evidence()
    details = [
        block
        for own in evidence.details
        for block in ((figure, table) if isinstance(own, Figure) else (own,))
    ]
    return replace(evidence, summary=summary, details=details)
