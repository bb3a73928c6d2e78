"""A fitted rate in words and tables."""

import numpy as np
from numpy.typing import ArrayLike

from asymptotics.convergence.rates.comparison import separating_size
from asymptotics.convergence.rates.diagnostics import plain_slope
from asymptotics.convergence.rates.groups import Labels
from asymptotics.convergence.rates.pictures import rate_plot, slopes_plot
from asymptotics.convergence.rates.regression import Regression, Regressions
from asymptotics.convergence.rates.samples import Statistic
from asymptotics.reporting import Block, Bullets, Figure, Heading, Table, Text, literal
from asymptotics.reporting.document import Cell
from asymptotics.verdicts.estimate import Estimate
from asymptotics.verdicts.evidence import Evidence
from asymptotics.verdicts.verdict import Verdict

MAX_ROWS = 25


def summary(rate: Regression) -> str:
    return _sentence(rate, _subject(rate), rate.theory.text if rate.theory else "")


def sentences(rates: Regressions) -> list[str]:
    """One for each group, with its theory as mathematics, for the text of a paper."""
    return [
        _sentence(
            rate,
            _subject(rate, rates.labels.y) + (f" of {rates.labels.of(group)}" if group else ""),
            f"${rate.theory.latex}$" if rate.theory else "",
        )
        for group, rate in rates.items()
    ]


def _sentence(rate: Regression, subject: str, theory: str) -> str:
    fitted = f"The {subject} has slope {rate.estimate} over n = {_span(rate.curve.n)}"
    if not (check := rate.comparison):
        return f"{fitted}."
    return f"{fitted}; {theory} has {_signed(check.slope)} there: {check.reason}."


def _subject(rate: Regression, name: str | None = None) -> str:
    """Such as "mean error". With one row a size there is nothing to take the mean of."""
    name = name or literal(rate.name)
    return name if rate.table["replicates"].max() == 1 else f"{rate.statistic.name} {name}"


def headline(rate: Regression) -> list[Block]:
    verdict = rate.verdict
    first = Text(f"{verdict.capitalize()}. {summary(rate)}", verdict.tone) if verdict else None
    warnings = [Text(f"Warning: {literal(message)}", "unsure") for message in rate.warnings]
    return [first or Text(summary(rate), "strong"), *warnings]


def evidence(rate: Regression) -> Evidence:
    numbers = {"slope": rate.estimate, "constant": rate.constant_estimate}
    details = [*headline(rate)[1:], figure(rate), sizes_table(rate)]
    return Evidence(rate.verdict or Verdict.INCONCLUSIVE, summary(rate), numbers, details)


def figure(rate: Regression, labels: Labels | None = None) -> Figure:
    caption = "Left: the errors and the least-squares line. Right: how the slope changes with n."
    return Figure([rate_plot({"": rate}, labels=labels), slopes_plot(rate)], caption)


def brief(rate: Regression, labels: Labels | None = None) -> list[Block]:
    """What a terminal shows."""
    facts = [
        ("slope", str(rate.estimate)),
        ("constant, exp(intercept)", str(rate.constant_estimate)),
        ("limiting slope, allowing a lower-order term", str(rate.limiting_slope)),
    ]
    table = Table(["", "estimate [95% interval]"], facts)
    return [*headline(rate), figure(rate, labels), table, Text(method(rate)), *candidates(rate)]


def describe(rate: Regression, labels: Labels | None = None) -> list[Block]:
    others = [
        f"The slope of the {name} is {_signed(slope)}."
        for name in ("mean", "median")
        if name != rate.statistic.name
        and np.isfinite(slope := plain_slope(rate.samples, Statistic.named(name)))
    ]
    textbook = f"The textbook interval, from the residuals of the line, is {rate.regression}."
    cutoffs = [(_size(window.start), str(window.slope)) for window in rate.cutoffs]
    far = [
        (_size(row.n), literal(row.replicate), f"{row.error:.3g}", f"{row.ratio:.3g}")
        for row in rate.outliers.head(MAX_ROWS).itertuples()
    ]
    header = ["n", "replicate", "error", "times the upper quartile"]
    return [
        *brief(rate, labels),
        Heading("How robust is the slope?"),
        Bullets([*others, textbook]),
        Table(["from n", "slope"], cutoffs, "Leaving out the smallest sizes."),
        *([Table(header, far, "The largest outliers.")] if far else []),
        Heading("The errors"),
        sizes_table(rate),
    ]


def method(rate: Regression) -> str:
    curve = rate.curve
    if len(curve.shared):
        source = "a bootstrap of whole replicates, which allows for seeds shared across n"
    elif np.isinf(curve.counts).any():
        source = "the standard errors given"
    elif curve.own.any():
        source = "a bootstrap of the replicates at each n"
    else:
        return "Intervals come from the scatter about a smooth curve: there are no replicates."
    widened = ", widened for scatter between sizes" if curve.scatter.any() else ""
    return f"Intervals come from {source}{widened}."


def candidates(rate: Regression) -> list[Block]:
    """Each candidate's verdict, and the n that would tell it from the one that fits best."""
    if not rate.candidates or any(concern.veto for concern in rate.concerns):
        return []
    best = min(rate.candidates, key=lambda check: abs(check.gap.value))
    rows: list[list[Cell]] = []
    for check in rate.candidates:
        note = "nearest" if check is best and check.verdict is not Verdict.REFUTED else ""
        if check is not best and check.verdict is not Verdict.REFUTED:
            size = separating_size(rate.curve, check.theory, best.theory)
            note = f"not separated from {best.theory.text}"
            if size > rate.curve.n[-1]:
                note += f": needs n {f'up to {size:.0e}' if size < np.inf else 'beyond 1e+15'}"
        rows.append([check.theory.text, _signed(check.slope), check.verdict.badge, note])
    return [Table(["rate", "slope here", "verdict", ""], rows, "Candidates, as exact orders.")]


def sizes_table(rate: Regression, name: str | None = None) -> Table:
    table, caption = rate.table, f"Slope {rate.estimate}. Brackets hold 95% intervals."
    if len(table) > MAX_ROWS:
        caption += f" {MAX_ROWS} of the {len(table):,} sizes are shown."
        table = table.iloc[np.linspace(0, len(table) - 1, MAX_ROWS).round().astype(int)]
    rows = [
        (_size(n), f"{count:,}", str(failed), str(Estimate(*value)) if failed < count else "")
        for n, count, failed, *value in table.itertuples(index=False)
    ]
    return Table(["$n$", "replicates", "failed", _subject(rate, name)], rows, caption)


def main_table(rates: Regressions) -> Table:
    """The errors at each n for one rate, or a row for each of several."""
    if len(rates) == 1:
        return sizes_table(rates.first, rates.labels.y)
    fits = rates.values()
    cells: dict[str, list[Cell]] = {
        "": [rates.labels.of(group) for group in rates],
        "slope": [str(rate.estimate) for rate in fits],
    }
    if any(rate.theory for rate in fits):
        cells["theory"] = [f"${rate.theory.latex}$" if rate.theory else "" for rate in fits]
        cells["verdict"] = [rate.verdict.badge if rate.verdict else "" for rate in fits]
    if any(rate.table["failed"].any() for rate in fits):
        cells["failed"] = [f"{rate.table['failed'].sum():,}" for rate in fits]
    subjects = {_subject(rate, rates.labels.y) for rate in fits}
    counts = np.concatenate([rate.table["replicates"] for rate in fits])
    caption = (
        f"The slope of the {subjects.pop() if len(subjects) == 1 else 'error'} against $n$ on log "
        f"scales, over $n$ = {_span(np.concatenate([rate.curve.n for rate in fits]))}"
        + (f", from {_span(counts)} replicates at each $n$" if counts.max() > 1 else "")
    )
    rows = list(zip(*cells.values(), strict=True))
    return Table(list(cells), rows, f"{caption}. Brackets hold 95% intervals.")


def notes(rates: Regressions) -> list[Block]:
    return [Heading("Data"), Bullets([*map(literal, rates.notes)])] if rates.notes else []


def overview(rates: Regressions) -> list[Block]:
    if len(rates) == 1:
        return [*brief(rates.first, rates.labels), *notes(rates)]
    warnings = [
        Text(f"Warning, {rates.labels.of(group)}: {literal(concern.message)}", "unsure")
        for group, rate in rates.items()
        for concern in rate.concerns
        if not concern.counted
    ]
    plot = rate_plot(rates, labels=rates.labels)
    return [main_table(rates), *warnings, Figure([plot]), *notes(rates)]


def _span(values: ArrayLike) -> str:
    low, high = np.min(values), np.max(values)
    return _size(low) if low == high else f"{_size(low)} to {_size(high)}"


def _size(n: float) -> str:
    return f"{n:,.10g}"


def _signed(slope: float) -> str:
    return f"{slope:z.3f}".replace("-", "−")
