"""One verdict on a limit theorem that was checked in several settings."""

from collections.abc import Mapping

import numpy as np

from asymptotics.convergence.limits.check import LimitCheck
from asymptotics.reporting import Table
from asymptotics.reporting.document import Cell
from asymptotics.verdicts.evidence import Evidence
from asymptotics.verdicts.verdict import Verdict


def judge_limits(checks: Mapping[str, LimitCheck], statistic: str, law: str) -> Evidence:
    """The theorem holds if it does in every setting. `statistic` and `law` word the summary."""
    verdict = Verdict.of_all(*(check.verdict for check in checks.values()))
    count = sum(check.verdict is verdict for check in checks.values())
    distances = {f"distance {name}": check.distances[-1] for name, check in checks.items()}
    findings = {Verdict.SUPPORTED: "matches", Verdict.REFUTED: "does not tend to"}
    name, first = next((name, c) for name, c in checks.items() if c.verdict is verdict)
    finding = findings.get(verdict, "may or may not tend to")
    summary = f"{statistic} {finding} {law} in {count} of {len(checks)} settings"
    if verdict.holds:
        within, reach = (
            max(c.within for c in checks.values()),
            min(c.sizes[-1] for c in checks.values()),
        )
        summary += f", each to within {within:.0%} in variance and up to n = {reach:,} or beyond."
    else:
        summary += f". In {name}, {first.decision.finding}."
    header = ["setting", "verdict", "last n", "distance", "size of the law's 5% test", "failed"]
    rows = [_row(name, check) for name, check in checks.items()]
    return Evidence(verdict, summary, distances, [Table(header, rows)])


def _row(name: str, check: LimitCheck) -> list[Cell]:
    draws = np.concatenate(list(check.samples.values()))
    failed = f"{np.isnan(draws).sum()} of {len(draws):,}"
    last = [f"{check.sizes[-1]:,}", str(check.distances[-1]), str(check.true_size[-1])]
    return [name, check.verdict.badge, *last, failed]
