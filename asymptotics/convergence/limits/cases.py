"""One verdict on a limit theorem that was checked in several settings."""

from collections.abc import Mapping

import numpy as np

from asymptotics.convergence.limits.check import LimitCheck
from asymptotics.convergence.limits.trends import ERROR_RATE
from asymptotics.reporting import Table
from asymptotics.reporting.document import Cell
from asymptotics.verdicts.evidence import Evidence
from asymptotics.verdicts.verdict import Verdict


def judge_limits(checks: Mapping[str, LimitCheck], statistic: str, law: str) -> Evidence:
    """The theorem holds if it does in every setting. `statistic` and `law` word the summary."""
    verdict = Verdict.of_all(*(check.verdict for check in checks.values()))
    count = sum(check.verdict is verdict for check in checks.values())
    distances = {f"distance {name}": check.distances[-1] for name, check in checks.items()}
    worst = max(checks.values(), key=lambda check: check.distances[-1].value)
    findings = {Verdict.SUPPORTED: "matches", Verdict.REFUTED: "does not tend to"}
    summary = (
        f"{statistic} {findings.get(verdict, 'may or may not tend to')} {law} in {count} of "
        f"{len(checks)} settings; the largest distance is {worst.distances[-1]}, where noise "
        f"alone can reach {worst.gaps[-1].floor():.2g}."
    )
    if verdict is Verdict.REFUTED:
        summary += f" Each refutation has an error rate of {ERROR_RATE:.1%}."
    elif tails := [f"{name}: {check.tail}" for name, check in checks.items() if check.tail]:
        summary += f" The tails are wrong at the last n in {len(tails)}, as in {tails[0]}."
    header = ["setting", "verdict", "last n", "distance", "size of the law's 5% test", "failed"]
    rows = [_row(name, check) for name, check in checks.items()]
    return Evidence(verdict, summary, distances, [Table(header, rows)])


def _row(name: str, check: LimitCheck) -> list[Cell]:
    draws = np.concatenate(list(check.samples.values()))
    failed = f"{np.isnan(draws).sum()} of {len(draws):,}"
    last = [f"{check.sizes[-1]:,}", str(check.distances[-1]), str(check.true_size[-1])]
    return [name, check.verdict.badge, *last, failed]
