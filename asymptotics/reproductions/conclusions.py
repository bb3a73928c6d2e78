"""The paper's conclusions, and some further questions, judged from paired differences."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from asymptotics.reproductions.designs import Design, Simulation
from asymptotics.reproductions.methods import ESTIMATORS, FITTINGS, Method, Methods, mean
from asymptotics.reproductions.trials import CRITERIA
from asymptotics.verdicts.estimate import Estimate
from asymptotics.verdicts.verdict import Verdict

LEAST_PAIRS = 6  # with fewer untied pairs, even a unanimous sign has a p-value above 5%
FIFTH = (0.1, 0.3)  # the shares of the nodes that count as "about one-fifth"


@dataclass(frozen=True)
class SettingVerdict:
    setting: str
    verdict: Verdict
    estimate: Estimate
    replicates: int
    ties: int = 0


@dataclass(frozen=True)
class Conclusion:
    """A statement with one finding for each setting. `measure` says what the estimates are."""

    statement: str
    measure: str
    findings: tuple[SettingVerdict, ...]
    in_paper: bool = True

    @property
    def summary(self) -> str:
        verbs = {"supported": "Holds", "refuted": "Fails", "inconclusive": "Not shown either way"}
        groups = {
            verb: [finding.setting for finding in self.findings if finding.verdict == verdict]
            for verdict, verb in verbs.items()
        }
        return " ".join(
            f"{verb} in all that was run."
            if len(settings) == len(self.findings)
            else f"{verb}: {'; '.join(settings)}."
            for verb, settings in groups.items()
            if settings
        )


def positive(setting: str, differences: pd.Series) -> SettingVerdict:
    """Is the mean above 0? Replicates that only one side has are not pairs, and are left out."""
    pairs = differences.dropna()
    estimate, verdict = mean(pairs), Verdict.INCONCLUSIVE
    if (pairs != 0).sum() >= LEAST_PAIRS and not estimate.low <= 0 <= estimate.high:
        verdict = Verdict.SUPPORTED if estimate.value > 0 else Verdict.REFUTED
    return SettingVerdict(setting, verdict, estimate, len(pairs), int((pairs == 0).sum()))


def within(setting: str, values: pd.Series, low: float, high: float) -> SettingVerdict:
    """Is the mean between `low` and `high`?"""
    estimate, verdict = mean(values), Verdict.INCONCLUSIVE
    if len(values) >= LEAST_PAIRS and low <= estimate.low and estimate.high <= high:
        verdict = Verdict.SUPPORTED
    if len(values) >= LEAST_PAIRS and (estimate.high < low or high < estimate.low):
        verdict = Verdict.REFUTED
    return SettingVerdict(setting, verdict, estimate, len(values))


def conclusions(design: Design, methods: Methods, objectives: pd.DataFrame) -> list[Conclusion]:
    """`objectives` has each fitting's mean objective over the group Lasso path, by replicate."""
    if isinstance(design, Simulation):
        found = list(_on_the_simulation(methods, design.true_nodes))
    else:
        found = list(_on_boston(methods, design.hidden))
    if set(objectives) == set(FITTINGS):
        excess = positive("Group Lasso", objectives["recipe"] - objectives["converged"])
        measure = "The recipe's objective less the converged one, averaged over the penalties"
        statement = "The recipe stops short of the minimum."
        found.append(Conclusion(statement, measure, (excess,), in_paper=False))
    return [conclusion for conclusion in found if conclusion.findings]


def _on_the_simulation(methods: Methods, truth: int) -> Iterator[Conclusion]:
    miss = {key: (method.frame["nodes"] - truth).abs() for key, method in methods.items()}
    gain = {
        (fitting, rule): miss[fitting, "group_lasso", rule] - miss[fitting, name, rule]
        for fitting, name, rule in methods
        if name == "adaptive"
    }
    yield Conclusion(
        "The adaptive group Lasso chooses the size better than the group Lasso (Figure 1).",
        f"How many nodes closer to {truth} the adaptive count is",
        tuple(positive(methods[f, "adaptive", r].setting, gain[f, r]) for f, r in gain),
    )
    yield Conclusion(
        "The adaptive step gains more under the recipe than with converged fits.",
        "Its gain under the recipe less its gain when converged, in nodes",
        tuple(
            positive(rule.upper(), gain["recipe", rule] - gain["converged", rule])
            for rule in CRITERIA
            if ("recipe", rule) in gain and ("converged", rule) in gain
        ),
        in_paper=False,
    )
    yield Conclusion(
        "BIC chooses the size better than AIC.",
        f"How many nodes closer to {truth} BIC's count is",
        tuple(
            positive(
                f"{FITTINGS[f]}, {ESTIMATORS[name]}", miss[f, name, "aic"] - miss[f, name, rule]
            )
            for f, name, rule in methods
            if rule == "bic"
        ),
        in_paper=False,
    )


def _on_boston(methods: Methods, hidden: int) -> Iterator[Conclusion]:
    pruned = [(m, methods[m.fitting, "erm", None]) for m in methods.values() if m.criterion]
    yield Conclusion(
        "The selected networks are about one-fifth the size of the full one (Figure 2).",
        f"The share of the {hidden} nodes kept; a fifth is read as {FIFTH[0]} to {FIFTH[1]}",
        tuple(within(m.label, m.frame["nodes"] / hidden, *FIFTH) for m, _ in pruned),
    )
    yield Conclusion(
        "They predict better than the unpenalised full network (Figure 3).",
        "How much lower their test error is",
        tuple(
            positive(m.label, erm.frame["test_error"] - m.frame["test_error"]) for m, erm in pruned
        ),
    )
    yield Conclusion(
        "Their gap between test and training error is smaller than its gap (Figure 3).",
        "How much smaller their gap is",
        tuple(positive(m.label, _gap(erm) - _gap(m)) for m, erm in pruned),
    )


def _gap(method: Method) -> pd.Series:
    return method.frame["test_error"] - method.frame["train_error"]
