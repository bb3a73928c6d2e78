"""A fitted rate in words and tables."""

from collections.abc import Mapping

import numpy as np

from asymptotics.inference.evidence import Estimate, Evidence, Verdict
from asymptotics.inference.rates.diagnostics import plain_slope
from asymptotics.inference.rates.pictures import rate_plot, slopes_plot
from asymptotics.inference.rates.rate import Rate
from asymptotics.inference.rates.samples import Statistic
from asymptotics.inference.rates.verdict import separating_size
from asymptotics.reporting import Block, Bullets, Figure, Heading, Table, Text, literal
from asymptotics.reporting.document import Cell

MAX_ROWS = 25


def summary(rate: Rate) -> str:
    n = rate.curve.n
    fitted = (
        f"The {rate.statistic.name} {literal(rate.name)} has slope {rate.estimate} "
        f"over n = {_size(n[0])} to {_size(n[-1])}"
    )
    if not (check := rate.comparison):
        return f"{fitted}."
    return f"{fitted}; {check.theory.text} has {_signed(check.slope)} there: {check.reason}."


def headline(rate: Rate) -> list[Block]:
    verdict = rate.verdict
    first = Text(f"{verdict.capitalize()}. {summary(rate)}", verdict.tone) if verdict else None
    warnings = [Text(f"Warning: {literal(message)}", "unsure") for message in rate.warnings]
    return [first or Text(summary(rate), "strong"), *warnings]


def evidence(rate: Rate) -> Evidence:
    numbers = {"slope": rate.estimate, "constant": rate.constant_estimate}
    details = [*headline(rate)[1:], figure(rate), sizes_table(rate)]
    return Evidence(rate.verdict or Verdict.INCONCLUSIVE, summary(rate), numbers, details)


def figure(rate: Rate) -> Figure:
    caption = "Left: the errors and the least-squares line. Right: how the slope changes with n."
    return Figure([rate_plot({"": rate}), slopes_plot(rate)], caption)


def brief(rate: Rate) -> list[Block]:
    """What a terminal shows."""
    facts = [
        ("slope", str(rate.estimate)),
        ("constant, exp(intercept)", str(rate.constant_estimate)),
        ("limiting slope, allowing a lower-order term", str(rate.limiting_slope)),
    ]
    table = Table(["", "estimate [95% interval]"], facts)
    return [*headline(rate), figure(rate), table, Text(method(rate)), *candidates(rate)]


def describe(rate: Rate) -> list[Block]:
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
        *brief(rate),
        Heading("How robust is the slope?"),
        Bullets([*others, textbook]),
        Table(["from n", "slope"], cutoffs, "Leaving out the smallest sizes."),
        *([Table(header, far, "The largest outliers.")] if far else []),
        Heading("The errors"),
        sizes_table(rate),
    ]


def method(rate: Rate) -> str:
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


def candidates(rate: Rate) -> list[Block]:
    """Each candidate's verdict, and the n that would tell it from the one that fits best."""
    if not rate.candidates or any(concern.veto for concern in rate.concerns):
        return []
    best = min(rate.candidates, key=lambda check: abs(check.gap.value))
    rows: list[list[Cell]] = []
    for check in rate.candidates:
        note = "nearest" if check is best else ""
        if check is not best and check.verdict is not Verdict.REFUTED:
            size = separating_size(rate.curve, check.theory, best.theory)
            note = f"not separated from {best.theory.text}"
            if size > rate.curve.n[-1]:
                note += f": needs n {f'up to {size:.0e}' if size < np.inf else 'beyond 1e+15'}"
        rows.append([check.theory.text, _signed(check.slope), check.verdict.badge, note])
    return [Table(["rate", "slope here", "verdict", ""], rows, "Candidates, as exact orders.")]


def sizes_table(rate: Rate) -> Table:
    table, caption = rate.table, f"Slope {rate.estimate}. Brackets hold 95% intervals."
    if len(table) > MAX_ROWS:
        caption += f" {MAX_ROWS} of the {len(table):,} sizes are shown."
        table = table.iloc[np.linspace(0, len(table) - 1, MAX_ROWS).round().astype(int)]
    rows = [
        (_size(n), f"{count:,}", str(failed), str(Estimate(*value)) if failed < count else "")
        for n, count, failed, *value in table.itertuples(index=False)
    ]
    name = f"{rate.statistic.name} {literal(rate.name)}"
    return Table(["$n$", "replicates", "failed", name], rows, caption)


def main_table(rates: Mapping[str, Rate]) -> Table:
    """The errors at each n for one rate, or a row for each of several."""
    first = next(iter(rates.values()))
    if len(rates) == 1:
        return sizes_table(first)
    rows = [
        [literal(label), str(rate.estimate), str(rate.constant_estimate)]
        + ([rate.verdict.badge] if rate.verdict else [])
        for label, rate in rates.items()
    ]
    header = ["group", "slope", "constant", *([first.theory.text] if first.theory else [])]
    return Table(header, rows, "Brackets hold 95% intervals.")


def overview(rates: Mapping[str, Rate]) -> list[Block]:
    if len(rates) == 1:
        return brief(next(iter(rates.values())))
    warnings = [
        Text(literal(f"Warning, {label}: {message}"), "unsure")
        for label, rate in rates.items()
        for message in rate.warnings
    ]
    return [main_table(rates), *warnings, Figure([rate_plot(rates)])]


def _size(n: float) -> str:
    return f"{n:,.10g}"


def _signed(slope: float) -> str:
    return f"{slope:z.3f}".replace("-", "−")
