"""Proofs whose every step is checked exactly, and exact counterexamples."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import cloudpickle
import sympy

from asymptotics.proving.proofs.cross_checks import Workings
from asymptotics.proving.proofs.implication import Fact, follows
from asymptotics.proving.proofs.steps import FAILING, Step, check_relation
from asymptotics.proving.signs import sign_of
from asymptotics.reporting import Block, Formula, Text
from asymptotics.studies.processes import OutOfTime, streamed
from asymptotics.verdicts.evidence import Evidence
from asymptotics.verdicts.verdict import Verdict

NO_GOAL = "The steps check, but no goal was given as a formula, so they are not shown to imply it."


def prove(
    steps: Sequence[Step],
    summary: str,
    trusted: Sequence[str] = (),
    *,
    goal: Any = None,
    given: Any = (),
    seconds: float = 30.0,
) -> Evidence:
    """Check that each step holds, and that together they imply the goal.

    A step may follow from its own hypotheses, or from earlier steps. The goal must be a sum of
    non-negative multiples of the steps, the hypotheses and their products in pairs. A step counts
    towards it only if its own hypotheses follow from the goal's and from earlier steps.

    Parameters
    ----------
    steps
        The lines of the proof.
    summary
        The finding in one sentence, for when the proof checks.
    trusted
        What leads from the goal to the claim in words, such as an induction.
    goal
        Text such as "(a + b)^2 <= 2(a^2 + b^2)", a sympy relation, a `Step`, or a list of them.
    given
        Hypotheses of the goal and of every step, as text or sympy relations.
    seconds
        The processor time after which the proof is inconclusive.

    Returns
    -------
    `proved`; `supported` with no goal, or with a function whose domain is unknown;
    else `inconclusive`: a bad proof refutes nothing.

    Examples
    --------
    >>> a, b = sympy.symbols("a b", real=True)
    >>> steps = [Step("A square is not negative.", (a - b) ** 2, ">=", 0)]
    >>> prove(steps, "It holds.", goal="(a + b)^2 <= 2(a^2 + b^2)").verdict
    'proved'
    """
    arguments = cloudpickle.dumps((list(steps), summary, trusted, goal, given))
    try:
        [evidence] = streamed(_in_worker, arguments, seconds=seconds)
    except OutOfTime:
        return Evidence(Verdict.INCONCLUSIVE, f"The steps could not be checked in {seconds:g} s.")
    return evidence


def _in_worker(arguments: bytes) -> Iterator[Evidence]:
    with sympy.evaluate(False):  # unpickling would otherwise simplify the steps
        unpickled = cloudpickle.loads(arguments)
    yield _checked(*unpickled)


def _checked(
    steps: Sequence[Step], summary: str, trusted: Sequence[str], goal: Any, given: Any
) -> Evidence:
    sides = [side for step in steps for side in (step.left, step.right, *step.given)]
    symbols = {x.name: x for side in sides for x in getattr(side, "free_symbols", ())}
    common = [_hypothesis(each) for each in Step.read(_undecided(given), symbols)]
    steps, goals = (
        [replace(step, given=(*step.given, *common)) for step in part]
        for part in (steps, [] if goal is None else Step.read(goal, symbols))
    )
    details: list[Block] = []
    for each in goals:
        details += [Text(f"Goal{each.scope()}. {each.why}".strip()), Formula(each.latex())]
    checked, faults, relied = list[Step](), list[str](), [*trusted]
    for number, step in enumerate(steps, start=1):
        exact = not step.obstacle and (step.by_algebra or _implied(step, checked))
        proof = None if exact or step.obstacle else step.by_intervals
        if holds := exact or proof is not None:
            checked.append(step)
            relied += [*step.trusted(), *(proof.trusted if proof else ())]
        else:
            faults.append(_fault(f"Step {number} could not be confirmed", step))
        note = "checked exactly" + ", and by numbers" * bool(step.workings.confirmed)
        details.append(Text(f"Step {number} ({note if holds else 'NOT CONFIRMED'}). {step.why}"))
        details += [] if step.left == step.right else [Formula(step.latex())]
    for each in [] if faults else goals:
        if each.obstacle or not _implied(each, checked):
            faults.append(_fault("The steps were not shown to imply the goal", each))
        relied += each.trusted()
    numbers = {"steps": len(steps), "steps_checked": len(checked)}
    if faults or not steps:
        return Evidence(Verdict.INCONCLUSIVE, [*faults, "No steps."][0], numbers, details)
    defined = all(step.doubtful is not None for step in (*steps, *goals))
    verdict = Verdict.PROVED if goals and defined else Verdict.SUPPORTED
    details += [] if goals else [Text(NO_GOAL)]
    return Evidence(verdict, summary, numbers, details, list(dict.fromkeys(relied)))


def disprove(
    steps: Sequence[Step],
    summary: str,
    example: Evidence | None = None,
    *,
    goal: Any = None,
    given: Any = (),
) -> Evidence:
    """Refute a claim by proving a `goal` that contradicts it, as `prove` does.

    With no goal, the `example` must itself be a refutation, such as a `counterexample`. It is
    shown first.
    """
    proof = prove(steps, summary, goal=goal, given=given)
    if not proof.verdict.holds:
        return proof
    if proof.verdict is not Verdict.PROVED and not (example and example.verdict is Verdict.REFUTED):
        return proof.undecided(NO_GOAL)
    shown = [Text(example.summary), *example.details] if example else []
    numbers = {**proof.numbers, **(example.numbers if example else {})}
    return Evidence(Verdict.REFUTED, summary, numbers, [*shown, *proof.details], proof.trusted)


def counterexample(
    sides: Callable[..., tuple[Any, Any]], relation: str = "<=", /, **values: Iterable[Any]
) -> Evidence | None:
    """Refute `left relation right` at the first combination of exact `values` where it fails.

    `sides(**point)` returns (left, right) as exact sympy numbers. None means that none fails.

    >>> counterexample(lambda n: (n**2, 2**n), "<=", n=range(1, 6)).summary
    'It fails at n = 3, by 1.'
    """
    check_relation(relation)
    for combination in itertools.product(*values.values()):
        point, workings = dict(zip(values, combination, strict=True)), Workings()
        left, right = (workings.exact(side).doit() for side in sides(**point))
        if (sign := sign_of(left - right)) in FAILING[relation] and not workings.obstacles:
            where = ", ".join(f"{name} = {value}" for name, value in point.items())
            shown = [
                sympy.latex(side) + ("" if side.is_Integer else rf" \approx {side.evalf(6)}")
                for side in (left, right)
            ]
            return Evidence(
                Verdict.REFUTED,
                f"It fails at {where}, by {abs(float(left - right)):.3g}.",
                {name: str(value) for name, value in point.items()},
                [Formula({1: " > ", 0: " = ", -1: " < "}[sign or 0].join(shown))],
                workings.trusted,
            )
    return None


def _undecided(given: Any) -> list[Any]:
    """sympy makes a hypothesis True if it follows from the symbols' assumptions."""
    listed = given if isinstance(given, list | tuple) else [given]
    return [each for each in listed if each is not sympy.true]


def _hypothesis(step: Step) -> sympy.Rel:
    sign = "==" if step.relation == "=" else step.relation
    return sympy.Rel(sympy.S(step.left).doit(), sympy.S(step.right).doit(), sign)


def _fault(lead: str, step: Step) -> str:
    return f"{lead}: {step.obstacle}." if step.obstacle else f"{lead}."


def _implied(goal: Step, steps: Sequence[Step]) -> bool:
    facts: list[Fact] = [fact for each in Step.read(goal.hypotheses, {}) for fact in each.facts]

    def met(hypothesis: sympy.Rel) -> bool:
        if hypothesis in goal.hypotheses:
            return True
        (alone,) = Step.read(hypothesis, {})
        derived = bool(alone.facts) and all(follows(fact, facts) for fact in alone.facts)
        return derived or replace(alone, given=goal.given).by_algebra

    for step in steps:
        if all(map(met, step.hypotheses)):
            if (step.setting.sides, step.relation) == (goal.setting.sides, goal.relation):
                return True
            facts += step.facts
    if not goal.facts:
        return goal.by_algebra
    return any(all(follows(fact, facts) for fact in form) for form in goal.forms)
