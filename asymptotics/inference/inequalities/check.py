"""Check an inequality given as text, as sympy, or as a function of numbers and vectors."""

import inspect
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import sympy

from asymptotics.errors import InputError
from asymptotics.inference.evidence import Verdict
from asymptotics.inference.inequalities.decide import decide
from asymptotics.inference.inequalities.ranges import Range, as_range
from asymptotics.inference.inequalities.results import InequalityCheck
from asymptotics.inference.inequalities.statement import Inequality, Statement
from asymptotics.inference.terms import CONSTANTS
from asymptotics.inference.time_limit import OutOfTime, time_limit
from asymptotics.studies import seeds

MAX_VARIABLES = 30
MAX_CASES, MAX_TERMS = 40, 1000  # values tried for the limit of a sum, and its length


@dataclass(frozen=True)
class Vector:
    """A variable with entries in `each`. Several lengths are tried in turn, for all vectors."""

    length: int | Sequence[int]
    each: Any = "-inf..inf"

    def __post_init__(self) -> None:
        lengths = self.length if isinstance(self.length, Iterable) else [self.length]
        if not all(isinstance(length, Integral) for length in lengths):
            raise InputError(f"a vector's length must be a whole number, not {self.length!r}")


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
    """Is the inequality true for all values in the `ranges` that meet the conditions `given`?

    A range is "0..1", "(0, 1]", "1..inf:int", a pair, or a `Vector`. The claim and the conditions
    are text, sympy relations, or functions that get sympy symbols (arrays of them for a Vector)
    and return such relations. After `seconds` of work the answer is inconclusive.
    """
    rng = seeds.generator(seeds.derive(seed, "inequality"))
    spans = {str(name): span for name, span in {**(variables or {}), **ranges}.items()}
    cases, complete = _cases(claim, spans, given)
    results: list[InequalityCheck] = []
    try:
        with time_limit(seconds):
            for statement in cases:
                results.append(decide(statement, rng))
                if results[-1].verdict is Verdict.REFUTED:
                    break
    except OutOfTime:
        summary = f"No counterexample or proof was found within the time limit of {seconds:g} s."
        results = [
            InequalityCheck(cases[min(len(results), len(cases) - 1)], Verdict.INCONCLUSIVE, summary)
        ]
    verdict = Verdict.of_all(*(result.verdict for result in results))
    weakest = [result for result in results if result.verdict is verdict]
    result = max(weakest[::-1], key=lambda each: each.best_constant or 0)
    if verdict.holds and len(cases) > 1:
        note = f"All {len(cases)} parts hold. For one of them: {result.summary}"
        result = replace(result, summary=note)
    if verdict is Verdict.PROVED and not complete:
        result = replace(
            result,
            verdict=Verdict.SUPPORTED,
            summary=f"It holds for the first {len(cases)} lengths of the sum.",
        )
    whole = cases if isinstance(claim, str) else [result.statement]
    return replace(result, claim=_echo(whole))


def _echo(cases: list[Statement]) -> str:
    spans = {name: span for case in cases for name, span in case.ranges.items()}
    text = " and ".join(str(case.inequality)[:500] for case in cases)
    text += " for " * bool(spans) + ", ".join(f"{name} in {span}" for name, span in spans.items())
    return text + " with " * bool(cases[0].given) + " and ".join(map(str, cases[0].given))


def _cases(claim: Any, spans: Mapping[str, Any], given: Any) -> tuple[list[Statement], bool]:
    """A statement for each link of a chain, length of the vectors and limit of a sum."""
    if reserved := spans.keys() & set(CONSTANTS):
        raise InputError(f"{min(reserved)} is a constant: give the variable another name")
    cases, complete = [], True
    for ranges, symbols in _lengths(spans):
        conditions = tuple(Inequality.read(_called(given, symbols)))
        relation = _called(claim, symbols)
        _check_assumptions(relation, ranges)
        for fixed, closed, all_tried in _without_sums(relation, ranges):
            complete &= all_tried
            for inequality in Inequality.read(closed):
                used = inequality.variables.union(fixed, *(each.variables for each in conditions))
                if missing := sorted(used - ranges.keys()):
                    raise InputError(f"give {missing[0]} a range, as in --var {missing[0]}=0..1")
                kept = {name: span for name, span in (ranges | fixed).items() if name in used}
                cases.append(Statement(inequality, kept, conditions))
    if not cases:
        raise InputError("there is no inequality to check")
    return cases, complete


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
                entries = [f"{name}{k + 1}" for k in range(min(length, MAX_VARIABLES + 1))]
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
        raise InputError(
            f"write the claim with sympy's functions, one relation at a time: {error}"
        ) from error


def _without_sums(
    relation: Any, ranges: Mapping[str, Range]
) -> Iterator[tuple[dict[str, Range], Any, bool]]:
    """The relation with its sums and products written out, for each value of their limits."""
    series = relation.atoms(sympy.Sum, sympy.Product) if isinstance(relation, sympy.Basic) else ()
    if not series:
        yield {}, relation, True
        return
    ends = [end for each in series for _, *pair in each.limits for end in pair]
    limits = sorted(
        set().union(*(end.free_symbols for end in ends)) & relation.free_symbols, key=str
    )
    spans = [ranges.get(limit.name) for limit in limits]
    if not all(span and span.integer and span.low.is_finite for span in spans) or any(
        e.is_infinite for e in ends
    ):
        raise InputError('the limits of a sum must be finite, with ranges such as "1..inf:int"')
    counts = [span.count for span in spans if span]
    side = MAX_CASES ** (1 / max(len(limits), 1))
    for steps in itertools.product(*(range(int(min(count, side))) for count in counts)):
        values = {x: ranges[x.name].low + k for x, k in zip(limits, steps, strict=True)}
        sides = [part.subs(values) for part in relation.args]
        written = relation.func(*(_written_out(part) for part in sides), evaluate=False)
        fixed = {x.name: Range(value, value, integer=True) for x, value in values.items()}
        yield fixed, written, max(counts, default=0) <= side


def _written_out(expression: sympy.Expr) -> sympy.Expr:
    if isinstance(expression, sympy.Sum | sympy.Product):
        *inner, (k, first, last) = expression.limits
        body = expression.func(expression.function, *inner) if inner else expression.function
        if last - first > MAX_TERMS:
            raise InputError(f"a sum may have at most {MAX_TERMS:,} terms")
        terms = [_written_out(body.subs(k, value)) for value in range(first, last + 1)]
        return sympy.Add(*terms) if isinstance(expression, sympy.Sum) else sympy.Mul(*terms)
    return expression.func(*map(_written_out, expression.args)) if expression.args else expression
