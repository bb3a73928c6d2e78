"""Proofs whose every algebraic step is checked exactly, and exact counterexamples."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy

from asymptotics.inference.evidence import Evidence, Verdict
from asymptotics.inference.signs import is_nonnegative
from asymptotics.reporting import Block, Formula, Text

FAILING = {"<=": [1], "<": [0, 1], "=": [-1, 1], ">": [-1, 0], ">=": [-1]}  # signs of left − right


@dataclass(frozen=True)
class Step:
    """`left` stands in `relation` (=, <=, >= or <) to `right`, under the hypotheses `given`."""

    why: str
    left: Any
    relation: str
    right: Any
    given: Sequence[sympy.Rel] = field(default=(), kw_only=True)

    def holds(self) -> bool:
        left, right = sympy.S(self.left).doit(), sympy.S(self.right).doit()
        difference = right - left
        if self.relation == "<":
            return bool(sympy.factor(sympy.expand(difference)).is_positive)
        if self.relation == "=":
            return left == right or sympy.expand(difference) == 0 or sympy.simplify(difference) == 0
        return is_nonnegative({"<=": 1, ">=": -1}[self.relation] * difference, self.given)

    def latex(self) -> str:
        sign = {"=": "=", "<": "<", "<=": r"\le", ">=": r"\ge"}[self.relation]
        return f"{sympy.latex(self.left)} {sign} {sympy.latex(self.right)}"


def prove(steps: Sequence[Step], summary: str, trusted: Sequence[str] = ()) -> Evidence:
    """Proved if every step checks, and otherwise inconclusive: a bad proof refutes nothing."""
    checked = [step.holds() for step in steps]
    details: list[Block] = []
    for number, (step, holds) in enumerate(zip(steps, checked, strict=True), start=1):
        note = "checked exactly" if holds else "NOT CONFIRMED"
        details.append(Text(f"Step {number} ({note}). {step.why}"))
        details += [] if step.left == step.right else [Formula(step.latex())]
    numbers = {"steps": len(steps), "steps_checked": sum(checked)}
    if steps and all(checked):
        return Evidence(Verdict.PROVED, summary, numbers, details, trusted)
    failed = f"Step {checked.index(False) + 1} could not be confirmed." if steps else "No steps."
    return Evidence(Verdict.INCONCLUSIVE, failed, numbers, details)


def disprove(steps: Sequence[Step], summary: str, example: Evidence | None = None) -> Evidence:
    """Refuted if every step of a proof of the opposite checks. An `example` is shown first."""
    proof = prove(steps, summary)
    if not proof.verdict.holds:
        return proof
    shown = [Text(example.summary), *example.details] if example else []
    numbers = {**proof.numbers, **(example.numbers if example else {})}
    return Evidence(Verdict.REFUTED, summary, numbers, [*shown, *proof.details])


def counterexample(
    sides: Callable[..., tuple[Any, Any]], relation: str = "<=", /, **values: Iterable[Any]
) -> Evidence | None:
    """Refute `left relation right` at the first combination of exact `values` where it fails.

    `sides(**point)` returns (left, right) as exact sympy numbers.
    """
    for combination in itertools.product(*values.values()):
        point = dict(zip(values, combination, strict=True))
        left, right = (sympy.S(side).doit() for side in sides(**point))
        if (sign := sympy.sign(left - right)) in FAILING[relation]:
            where = ", ".join(f"{name} = {value}" for name, value in point.items())
            shown = [
                sympy.latex(side) + ("" if side.is_Integer else rf" \approx {side.evalf(6)}")
                for side in (left, right)
            ]
            return Evidence(
                Verdict.REFUTED,
                f"It fails at {where}, by {abs(float(left - right)):.3g}.",
                {name: str(value) for name, value in point.items()},
                [Formula({1: " > ", 0: " = ", -1: " < "}[sign].join(shown))],
            )
    return None
