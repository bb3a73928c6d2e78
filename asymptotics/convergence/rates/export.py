"""Fitted rates as JSON, as a document, and as files for a paper."""

from dataclasses import asdict, replace
from typing import Any

from asymptotics.convergence.rates import report
from asymptotics.convergence.rates.diagnostics import plain_slope
from asymptotics.convergence.rates.pictures import rate_plot
from asymptotics.convergence.rates.regression import Regression, Regressions
from asymptotics.convergence.rates.samples import Statistic
from asymptotics.reporting.document import Document, Section
from asymptotics.reporting.latex import booktabs, escaped


def facts(rates: Regressions) -> dict[str, Any]:
    """With several groups, `groups` holds each one's keys and those at the top are null."""
    if list(rates) == [""]:
        return _facts(rates[""]) | {"notes": rates.notes}
    groups = [{"group": label, **_facts(rate)} for label, rate in rates.items()]
    several = dict.fromkeys(("slope", "interval", "constant", "verdict"))
    return several | {"groups": groups, "notes": rates.notes}


def table(rates: Regressions, caption: str | None = None, label: str | None = None) -> str:
    shown = report.main_table(rates)
    return booktabs(shown if caption is None else replace(shown, caption=caption), label)


def _facts(rate: Regression) -> dict[str, Any]:
    outliers = rate.outliers[["n", "replicate", "error"]]
    return {
        "slope": rate.slope,
        "interval": rate.interval,
        "constant": rate.constant,
        "constant_interval": rate.constant_estimate.interval,
        "verdict": rate.verdict,
        "warnings": rate.warnings,
        "summary": report.summary(rate),
        "method": report.method(rate),
        "theory": rate.theory and rate.theory.text,
        "statistic": rate.statistic.name,
        "median_slope": plain_slope(rate.samples, Statistic.named("median")),
        "limiting_slope": asdict(rate.limiting_slope),
        "local_slopes": [asdict(window) for window in rate.local_slopes],
        "cutoffs": [asdict(window) for window in rate.cutoffs],
        "candidates": [
            {"rate": check.theory.text, "slope": check.slope, "verdict": check.verdict}
            for check in rate.candidates
        ],
        "outliers": outliers.astype(object).to_dict("records"),
        "sizes": rate.table.to_dict("list"),
    }


def document(rates: Regressions) -> Document:
    title = "How fast does the error fall?"
    if len(rates) == 1:
        return Document(title, [*report.describe(rates.first, rates.labels), *report.notes(rates)])
    sections = [
        Section(rates.labels.of(label), report.describe(rate, rates.labels))
        for label, rate in rates.items()
    ]
    return Document(title, report.overview(rates), sections)


def attachments(rates: Regressions) -> dict[str, str | bytes]:
    from asymptotics.reporting.drawing import image

    plot = rate_plot(rates, labels=rates.labels)
    figures = {f"figure.{kind}": image(plot, kind) for kind in ("pdf", "svg", "png")}
    text = "".join(f"{escaped(sentence)}\n" for sentence in report.sentences(rates))
    return {"table.tex": table(rates), "sentences.tex": text, **figures}
