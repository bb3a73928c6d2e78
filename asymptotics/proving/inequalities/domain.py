"""Where a formula is defined. sympy cancels tan(x)·cos(x) to sin(x), so provers cannot tell."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from asymptotics.formulas.ranges import Range
from asymptotics.formulas.terms import Term
from asymptotics.proving.inequalities import algebra, bisection
from asymptotics.proving.inequalities.statement import Inequality, Point, Statement
from asymptotics.proving.inequalities.subdivision import by_subdivision

SHARE = 0.1  # of a proof's work, for each part of a formula
VANISHING = 1e-9  # what a descent in floating point leaves of a zero
NEARBY = 1e-6  # and of its place
ZERO, ONE, TWO = (Term("number", text=digit) for digit in "012")
WHOLE = ("+", "-", "*", "neg", "abs", "min", "max", "factorial", "binomial")  # keep integers so


def doubtful(statement: Statement) -> list[Term]:
    """The parts that must keep clear of 0, or above it, and could not be shown to."""
    return list(dict.fromkeys(_Domain(statement).doubtful()))


def vanishes_near(statement: Statement, part: Term, point: Point) -> bool:
    """The part is tiny at the point, and no enclosure keeps it from 0 just around it."""
    at, box = {name: float(x) for name, x in point.items()}, bisection.whole_box(statement)
    for name, x in at.items():
        reach = 0 if statement.ranges[name].integer else NEARBY * (1 + abs(x))
        box[name] = max(box[name][0], x - reach), min(box[name][1], x + reach)
    around = bisection.enclosure(statement, Inequality(ZERO, part, False), box)
    return bool(abs(part.evaluate(at)) < VANISHING and (around is None or around.has_zero))


def is_whole(term: Term, ranges: Mapping[str, Range]) -> bool:
    """It is plainly an integer."""
    if not term.variables:
        return bool(term.to_sympy({}).is_Integer)
    if term.head == "name":
        return ranges[term.text].integer
    whole = term.head in WHOLE and all(is_whole(part, ranges) for part in term.parts)
    return whole or term.head in ("floor", "ceil")


class _Domain:
    def __init__(self, statement: Statement) -> None:
        self.statement, self.box = statement, bisection.whole_box(statement)

    def doubtful(self) -> Iterator[Term]:
        for node in dict.fromkeys(reversed(self.statement.inequality.nodes())):
            if node.parts and not self._enclosed(node):
                yield from self._unmet(node)

    def _enclosed(self, term: Term) -> bool:
        inequality = Inequality(ZERO, term, False)
        return bisection.enclosure(self.statement, inequality, self.box) is not None

    def _unmet(self, node: Term) -> list[Term]:
        x, y = node.parts[0], node.parts[-1]
        match node.head:
            case "/":
                return self._zeros(y)
            case "tan":
                return self._zeros(Term("cos", (x,)))
            case "^" if is_whole(y, self.statement.ranges):
                return [] if self._above(y, strict=False) else self._zeros(x)
            case "^":
                part, strict = x, not self._above(y, strict=False)
            case "sqrt":
                part, strict = x, False
            case "log" | "log2" | "log10" | "gamma":
                part, strict = x, True
            case "factorial" | "binomial":
                part, strict = Term("+", (x, ONE)), True
            case "asin" | "acos" | "atanh":
                part, strict = Term("-", (ONE, Term("^", (x, TWO)))), node.head == "atanh"
            case _:
                return []
        return [] if self._above(part, strict) else [part]

    def _zeros(self, term: Term) -> list[Term]:
        """The factors that may be 0."""
        if term.head in ("*", "/", "neg", "abs", "sqrt", "cbrt", "^"):
            factors = term.parts if term.head == "*" else term.parts[:1]
            return [part for factor in factors for part in self._zeros(factor)]
        sizes = (term, Term("neg", (term,)), Term("^", (term, TWO)))
        return [] if any(self._above(size, strict=True) for size in sizes) else [term]

    def _above(self, term: Term, strict: bool) -> bool:
        """It is at least 0, or above 0, wherever it is defined."""
        if term.head == "exp" or (term.head in ("abs", "sqrt") and not strict):
            return True
        parts = term.parts[:1] if term.head in ("sqrt", "^") else term.parts
        if term.head in ("*", "/", "+", "sqrt", "^") and all(self._above(x, strict) for x in parts):
            return True
        claim = replace(self.statement, inequality=Inequality(ZERO, term, strict))
        return bool(
            bisection.lower_bound(claim, self.box) is None
            or algebra.by_algebra(claim, tied=False)
            or algebra.from_conditions(claim)
            or not bisection.bisect(claim, SHARE).left
            or by_subdivision(claim, {}, SHARE)
        )
