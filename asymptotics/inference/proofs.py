"""Proofs whose every algebraic step is checked exactly, and exact counterexamples."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy

from asymptotics.errors import InputError
from asymptotics.inference.evidence import Evidence, Verdict
from asymptotics.inference.signs import is_nonnegative, is_positive
from asymptotics.inference.terms import meant
from asymptotics.reporting import Block, Formula, Text

FAILING = {"<=": [1], "<": [0, 1], "=": [-1, 1], ">": [-1, 0], ">=": [-1]}  # signs of left − right


@dataclass(frozen=True)
class Step:
    """`left` stands in `relation` (=, <=, >=, < or >) to `right`, under the hypotheses `given`."""

    why: str
    left: Any
    relation: str
    right: Any
    given: Sequence[sympy.Rel] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        _check_relation(self.relation)

    def holds(self) -> bool:
        left, right = _exact(self.left), _exact(self.right)
        if any(side.has(sympy.nan, sympy.zoo, sympy.AccumBounds) for side in (left, right)):
            return False
        difference = left - right if ">" in self.relation else right - left
        if self.relation == "=":
            return left == right or sympy.expand(difference) == 0 or sympy.simplify(difference) == 0
        return (is_nonnegative if "=" in self.relation else is_positive)(difference, self.given)

    def latex(self) -> str:
        sign = {"<=": r"\le", ">=": r"\ge"}.get(self.relation, self.relation)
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
    _check_relation(relation)
    for combination in itertools.product(*values.values()):
        point = dict(zip(values, combination, strict=True))
        left, right = map(_exact, sides(**point))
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


def _check_relation(relation: str) -> None:
    if relation not in FAILING:
        raise InputError(f"the relation must be one of {', '.join(FAILING)}, not {relation!r}")


def _exact(side: Any) -> sympy.Expr:
    """Worked out, with each float as the fraction it stands for: round-off must decide nothing."""
    try:
        value = sympy.sympify(side, strict=True)
    except sympy.SympifyError as error:
        raise InputError(f"a side must be a number or a sympy expression, not {side!r}") from error
    fractions = {x: sympy.Rational(meant(float(x))) for x in value.atoms(sympy.Float)}
    return value.xreplace(fractions).doit()
