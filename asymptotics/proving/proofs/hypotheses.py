"""A relation between sympy expressions, under hypotheses, as the inequality engines take it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import sympy
from sympy.core.function import AppliedUndef

from asymptotics.errors import InputError
from asymptotics.formulas.ranges import Range
from asymptotics.formulas.terms import CONSTANTS, Term
from asymptotics.proving.inequalities import bisection, conditions, domain
from asymptotics.proving.inequalities.decide import Inquiry
from asymptotics.proving.inequalities.statement import Inequality, Proof, Statement
from asymptotics.proving.inequalities.subdivision import by_subdivision
from asymptotics.studies import seeds
from asymptotics.verdicts.verdict import Verdict

SHARE = 0.25  # of the work that `check` spends on a proof


@dataclass(frozen=True)
class Setting:
    """The values that meet the hypotheses `given` and the assumptions of the symbols in `sides`.

    A symbol with no assumption is real, and so is each value of an undefined function.
    """

    sides: tuple[sympy.Expr, sympy.Expr]
    given: Sequence[sympy.Rel]

    def consistent(self) -> bool:
        """Some exact point meets the hypotheses."""
        if not self.given:
            return True
        absurd = Inequality(domain.ONE, domain.ZERO, False)
        try:
            statement = self._statement(absurd)
        except InputError:
            return False
        used = frozenset().union(*(each.variables for each in statement.given))
        if any(span.count <= 0 for span in statement.ranges.values()):
            return False
        statement = replace(statement, ranges={x: statement.ranges[x] for x in sorted(used)})
        for part in conditions.without_equations(statement):
            result = Inquiry(part).search(seeds.generator(0))
            if result and result.verdict is Verdict.REFUTED:
                point = result.exact_point
                named = {x: point[y.name] for x, y in self._symbols.items() if y.name in point}
                return all(sympy.check_assumptions(value, x) for x, value in named.items())
        return False

    def doubtful(self) -> list[Term] | None:
        """The parts that may make a side undefined, or None if the sides cannot be read."""
        try:
            return domain.doubtful(self._statement(self._inequality(False)))
        except InputError:
            return None

    def proof(self, strict: bool) -> Proof | None:
        """That the first side is at most the second, by interval arithmetic."""
        if any(x.is_complex and not x.is_real for x in self._symbols):
            return None
        try:
            statement = self._statement(self._inequality(strict))
        except InputError:
            return None
        if not bisection.bisect(statement, SHARE).left:
            return Proof("interval arithmetic")
        return by_subdivision(statement, {}, SHARE)

    @cached_property
    def _symbols(self) -> dict[sympy.Expr, sympy.Symbol]:
        """Each unknown with a symbol that stands for it alone: itself, where that will do."""
        whole = sympy.Tuple(*self.sides, *self.given)
        unknowns = list(sympy.ordered(whole.free_symbols | whole.atoms(AppliedUndef)))
        names = [*CONSTANTS, *(x.name for x in unknowns)]
        return {
            x: x if x.is_Symbol and names.count(x.name) == 1 else sympy.Symbol(f"{x.name}′{k}")
            for k, x in enumerate(unknowns)
        }

    def _renamed(self, expression: sympy.Basic) -> sympy.Basic:
        return expression.xreplace({x: y for x, y in self._symbols.items() if x != y})

    def _inequality(self, strict: bool) -> Inequality:
        small, large = (Term.from_sympy(self._renamed(side)) for side in self.sides)
        return Inequality(small, large, strict)

    def _statement(self, inequality: Inequality) -> Statement:
        """A bound on one symbol narrows its range."""
        ranges = {y.name: _assumed(x) for x, y in self._symbols.items()}
        given = Inequality.conditions([*map(self._renamed, self.given)])
        for each in given:
            for name, bound, low in (each.large, each.small, True), (each.small, each.large, False):
                if name.head == "name" and name.variables and not bound.variables:
                    span = ranges[name.text]
                    ranges[name.text] = span.cut(bound.to_sympy({}), low, each.strict)
        for x, y in self._symbols.items():
            if x.is_nonzero and sympy.S.Zero in ranges[y.name]:
                given += Inequality.read(sympy.Symbol(y.name) ** 2 > 0)
        return Statement(inequality, ranges, tuple(given))


def _assumed(x: sympy.Expr) -> Range:
    span = Range(-sympy.oo, sympy.oo, True, True, bool(x.is_integer))
    if x.is_nonnegative or x.is_nonpositive:
        span = span.cut(sympy.S.Zero, bool(x.is_nonnegative), bool(x.is_nonzero))
    return span.cut(sympy.S.Zero, False, False) if x.is_zero else span
