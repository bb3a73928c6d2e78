"""Check an inequality given as text, as sympy, or as a function of numbers and vectors."""

import inspect
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import sympy

from asymptotics.errors import InputError, whole
from asymptotics.formulas.ranges import Range, as_range
from asymptotics.formulas.terms import CONSTANTS
from asymptotics.proving.inequalities import series
from asymptotics.proving.inequalities.decide import Inquiry
from asymptotics.proving.inequalities.results import InequalityCheck
from asymptotics.proving.inequalities.statement import Inequality, Statement
from asymptotics.studies import seeds
from asymptotics.studies.processes import OutOfTime, WorkerDied, streamed
from asymptotics.verdicts.verdict import Verdict

MAX_VARIABLES = 30
PROOF_SHARE = 0.75  # of the time that the search leaves
RECIPES = (
    "numpy cannot compare symbols or take their roots: for np.linalg.norm(x) write "
    "sympy.sqrt(x @ x), for abs(x).max() sympy.Max(*abs(x)), and for np.exp(x).sum() "
    "sum(map(sympy.exp, x))"
)


@dataclass(frozen=True)
class Vector:
    """A variable with entries in `each`. Several lengths are tried in turn, for all vectors."""

    length: int | Sequence[int]
    each: Any = "-inf..inf"

    def __post_init__(self) -> None:
        for length in self.length if isinstance(self.length, Iterable) else [self.length]:
            whole("a vector's length", length, 1)


def check(
    claim: Any,
    variables: Mapping[str, Any] | None = None,
    /,
    *,
    given: Any = (),
    seed: int = 0,
    seconds: float = 8.0,
    **ranges: Any,
) -> InequalityCheck:
    """Decide ∀x ∈ ranges: given(x) ⇒ left(x) ≤ right(x), by a search and then by proofs.

    Parameters
    ----------
    claim, given
        The inequality and its conditions: text, sympy relations, or functions that get sympy
        symbols (arrays of them for a `Vector`) and return such relations.
    variables, ranges
        For each variable: "0..1", "(0, 1]", "1..inf:int", a pair, or a `Vector`.
    seed, seconds
        For the search; and the processor time for the search and the proofs together.

    Examples
    --------
    >>> check("n^2 <= 2^n", n="1..inf:int").witness
    {'n': 3}
    """
    rng = seeds.generator(seeds.derive(seed, "inequality"))
    spans = {str(name): span for name, span in {**(variables or {}), **ranges}.items()}
    cases = _cases(claim, spans, given)
    echo = _echo(cases)
    try:
        parts, results, _ = _decided(cases, rng, seconds)
    except OutOfTime:
        summary = f"No counterexample or proof was found within the time limit of {seconds:g} s."
        return InequalityCheck(cases[0], Verdict.INCONCLUSIVE, summary, claim=echo)
    verdict = Verdict.of_all(*(result.verdict for result in results.values()))

    def telling(k: int) -> tuple[bool, float, int]:
        return isinstance(parts[k][1], series.Sweep), results[k].best_constant or 0, k

    chosen = max((k for k in results if results[k].verdict is verdict), key=telling)
    (case, part), result = parts[chosen], results[chosen]
    summary = result.summary
    if verdict.holds and (count := len(cases if isinstance(part, series.Sweep) else parts)) > 1:
        state = "proved" if verdict is Verdict.PROVED else "proved or supported"
        summary = f"All {count} parts are {state}. For one of them: {summary}"
    gaps = " ".join(dict.fromkeys(each.unexamined for each in results.values() if each.unexamined))
    gaps = "" if verdict is Verdict.REFUTED else gaps
    echo = echo if isinstance(claim, str) else _echo([case])
    summary = f"{summary} {gaps}".strip()
    trusted = tuple(line for each in results.values() for line in each.trusted if verdict.holds)
    return replace(
        result, statement=case, summary=summary, claim=echo, unexamined=gaps, trusted=trusted
    )


class Progress(NamedTuple):
    """What a worker hands back, with the `seconds` that it has used."""

    parts: list[tuple[Statement, Inquiry]]
    results: dict[int, InequalityCheck]
    seconds: float = 0

    @property
    def open(self) -> list[int]:
        refuted = any(result.verdict is Verdict.REFUTED for result in self.results.values())
        return [] if refuted else [k for k in range(len(self.parts)) if k not in self.results]


def _decided(cases: list[Statement], rng: np.random.Generator, seconds: float) -> Progress:
    """Search every part, then prove those still open, then weigh those still open."""
    [progress] = streamed(_search, cases, rng, seconds=seconds)
    left, untried = seconds - progress.seconds, set(progress.open)
    if untried:
        allowed, used = max(left * PROOF_SHARE, 1e-9), 0.0
        try:
            for k, result, used in streamed(_prove, progress, seconds=allowed):  # noqa: B007
                progress.results.update({k: result} if result else {})
                untried.remove(k)
        except (OutOfTime, WorkerDied):
            used = allowed
        left -= used
    if progress.open:
        progress.results.update(streamed(_weigh, progress, untried, seconds=max(left, 1e-9)))
    return progress


def _search(cases: list[Statement], rng: np.random.Generator) -> Iterator[Progress]:
    start = time.process_time()
    progress = Progress([(case, part) for case in cases for part in series.inquiries(case)], {})
    for k, (_, part) in enumerate(progress.parts):
        if k in progress.open and (result := part.search(rng)):
            progress.results[k], part.readings = result, []
    yield progress._replace(seconds=time.process_time() - start)


def _prove(progress: Progress) -> Iterator[tuple[int, InequalityCheck | None, float]]:
    start = time.process_time()
    for k in progress.open:
        yield k, progress.parts[k][1].prove(), time.process_time() - start


def _weigh(progress: Progress, untried: set[int]) -> Iterator[tuple[int, InequalityCheck]]:
    for k in progress.open:
        yield k, progress.parts[k][1].weigh(timed_out=k in untried)


def _echo(cases: list[Statement]) -> str:
    spans = {name: span for case in cases for name, span in case.ranges.items()}
    text = " and ".join(str(case.inequality)[:500] for case in cases)
    text += " for " * bool(spans) + ", ".join(f"{name} in {span}" for name, span in spans.items())
    return text + " with " * bool(cases[0].given) + " and ".join(map(str, cases[0].given))


def _cases(claim: Any, spans: Mapping[str, Any], given: Any) -> list[Statement]:
    """A statement for each link of a chain and each length of the vectors."""
    if reserved := spans.keys() & set(CONSTANTS):
        raise InputError(f"{min(reserved)} is a constant: give the variable another name")
    cases = []
    for ranges, symbols in _lengths(spans):
        conditions = tuple(Inequality.conditions(_called(given, symbols)))
        if any(series.within(condition) for condition in conditions):
            raise InputError("a condition cannot hold a Sum or a Product")
        relation = _called(claim, symbols)
        _check_assumptions(relation, ranges)
        for inequality in Inequality.read(relation):
            used = inequality.variables.union(*(each.variables for each in conditions))
            if missing := sorted(used - ranges.keys()):
                raise InputError(f"give {missing[0]} a range, as in --var {missing[0]}=0..1")
            if isinstance(claim, str):
                _check_names(inequality, ranges)
            kept = {name: span for name, span in ranges.items() if name in used}
            cases.append(Statement(inequality, kept, conditions))
    if not cases:
        raise InputError("there is no inequality to check")
    return cases


def _check_names(inequality: Inequality, ranges: Mapping[str, Range]) -> None:
    """With a variable called gamma, gamma (1 - p) could be a product or the gamma function."""
    for node in inequality.nodes():
        if node.parts and (name := node.head) in ranges:
            raise InputError(
                f"{name} is both a variable and a function: write {name}*(…) for a product, "
                "or give the variable another name"
            )


def _check_assumptions(relation: Any, ranges: Mapping[str, Range]) -> None:
    """sympy rewrites a claim by its symbols' assumptions, so the ranges must respect them."""
    for x in getattr(relation, "free_symbols", ()):
        span = ranges.get(x.name)
        if span and (
            (x.is_integer and not span.integer)
            or (x.is_nonnegative and span.low < 0)
            or (x.is_nonpositive and span.high > 0)
            or (x.is_nonzero and sympy.S.Zero in span)
        ):
            raise InputError(f"the range {span} breaks the assumptions of the symbol {x}")


def _lengths(spans: Mapping[str, Any]) -> Iterator[tuple[dict[str, Range], dict[str, Any]]]:
    vectors = {name: span for name, span in spans.items() if isinstance(span, Vector)}
    varying = {tuple(v.length) for v in vectors.values() if isinstance(v.length, Iterable)}
    if len(varying) > 1:
        raise InputError("vectors of several lengths must all have the same ones")
    for shared in varying.pop() if varying else [1]:
        ranges: dict[str, Range] = {}
        symbols: dict[str, Any] = {}
        for name, span in spans.items():
            entries = [name]
            if name in vectors:
                length = shared if isinstance(span.length, Iterable) else span.length
                entries = [f"{name}{k + 1}" for k in range(min(int(length), MAX_VARIABLES + 1))]
            if not entries or ranges.keys() & entries:
                raise InputError(f"{name} is empty, or its name clashes with a vector's entry")
            ranges |= dict.fromkeys(entries, as_range(getattr(span, "each", span), name))
            made = [sympy.Symbol(entry, real=True) for entry in entries]
            symbols[name] = np.array(made) if name in vectors else made[0]
        if len(ranges) > MAX_VARIABLES:
            raise InputError(f"an inequality may have at most {MAX_VARIABLES} variables")
        yield ranges, symbols


def _called(claim: Any, symbols: Mapping[str, Any]) -> Any:
    if isinstance(claim, list | tuple):
        return [_called(part, symbols) for part in claim]
    if not callable(claim):
        if isinstance(claim, sympy.logic.boolalg.BooleanAtom):
            raise InputError(
                f"sympy has already made this {claim}: use symbols with no assumptions"
            )
        return claim
    names = inspect.signature(claim).parameters
    if missing := sorted(names.keys() - symbols.keys()):
        raise InputError(f"give {missing[0]} a range")
    try:
        return claim(**{name: symbols[name] for name in names})
    except TypeError as error:
        if any(isinstance(symbols[name], np.ndarray) for name in names):
            raise InputError(f"{RECIPES} ({error})") from error
        raise InputError(
            f"write the claim with sympy's functions, one relation at a time: {error}"
        ) from error
