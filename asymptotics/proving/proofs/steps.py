"""One line of a proof: a relation between two formulas, under hypotheses."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import sympy

from asymptotics.errors import InputError
from asymptotics.proving.inequalities.statement import EQUATION, Inequality, Proof
from asymptotics.proving.proofs.cross_checks import Workings
from asymptotics.proving.proofs.hypotheses import Setting
from asymptotics.proving.proofs.implication import Fact
from asymptotics.proving.signs import is_nonnegative, is_positive
from asymptotics.reporting import literal

FAILING = {"<=": [1], "<": [0, 1], "=": [-1, 1], ">": [-1, 0], ">=": [-1]}  # signs of left − right
ASSUMPTIONS = {
    "positive": "> 0",
    "negative": "< 0",
    "nonnegative": r"\ge 0",
    "nonpositive": r"\le 0",
    "nonzero": r"\ne 0",
}


@dataclass(frozen=True)
class Step:
    """`left` stands in `relation` (=, <=, >=, < or >) to `right`, under the hypotheses `given`.

    The sides are sympy expressions or numbers, and each hypothesis is a sympy relation.

    >>> t = sympy.Symbol("t", real=True)
    >>> Step("Divide by t.", t**2, ">", t, given=[t > 1]).holds()
    True
    """

    why: str
    left: Any
    relation: str
    right: Any
    given: Sequence[sympy.Rel] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        check_relation(self.relation)
        for each in self.given:
            if each is not sympy.true and getattr(each, "rel_op", "!=") == "!=":
                raise InputError(f"a hypothesis must be a relation that can hold, not {each}")

    @classmethod
    def read(cls, formula: Any, symbols: Mapping[str, sympy.Symbol]) -> list["Step"]:
        """From text, whose names are the `symbols` or else real, or from sympy relations."""
        if isinstance(formula, Step):
            return [formula]
        if isinstance(formula, sympy.And | list | tuple):
            parts = getattr(formula, "args", formula)
            return [step for part in parts for step in cls.read(part, symbols)]
        if getattr(formula, "rel_op", "!=") != "!=":
            return [cls("", formula.lhs, formula.rel_op.replace("==", "="), formula.rhs)]
        if isinstance(formula, bool | sympy.logic.boolalg.BooleanAtom):
            raise InputError(f"this was already made {formula}: write it as text, or as a Step")
        steps = []
        for each in Inequality.conditions(formula):
            named = {name: sympy.Symbol(name, real=True) for name in each.variables} | {**symbols}
            with sympy.evaluate(False):  # x/x must stay undefined at 0
                small, large = each.small.to_sympy(named), each.large.to_sympy(named)
            if EQUATION.fullmatch(formula):
                return [cls("", small, "=", large)]
            steps.append(cls("", small, "<" if each.strict else "<=", large))
        return steps

    def holds(self) -> bool:
        """It is confirmed on its own. False means only that it could not be."""
        return not self.obstacle and (self.by_algebra or self.by_intervals is not None)

    @cached_property
    def workings(self) -> Workings:
        return Workings([each for each in self.given if each is not sympy.true])

    @cached_property
    def hypotheses(self) -> list[sympy.Rel]:
        """Those that do not already follow from the symbols' assumptions, worked out."""
        given = self.workings.given
        return [each.func(*map(self.workings.exact, each.args), evaluate=False) for each in given]

    @cached_property
    def setting(self) -> Setting:
        """With the smaller side first."""
        left, right = map(self.workings.exact, (self.left, self.right))
        return Setting((right, left) if ">" in self.relation else (left, right), self.hypotheses)

    @cached_property
    def facts(self) -> list[Fact]:
        """There are none if a side is infinite."""
        small, large = (side.doit() for side in self.setting.sides)
        if (gap := large - small).has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
            return []
        return [Fact(gap, "=" not in self.relation), *[Fact(-gap, False)] * (self.relation == "=")]

    @cached_property
    def doubtful(self) -> list[Any] | None:
        return self.setting.doubtful() if self.facts else []

    @cached_property
    def obstacle(self) -> str:
        """Why no argument could confirm it, if there is such a reason."""
        if any(side.has(sympy.nan, sympy.zoo, sympy.AccumBounds) for side in self.setting.sides):
            return "a side is undefined"
        if self.workings.obstacles:
            return self.workings.obstacles[0]
        if not self.setting.consistent():
            return "no values were found that meet its hypotheses"
        if self.doubtful:
            return f"a side may be undefined, for want of a bound on {literal(self.doubtful[0])}"
        return ""

    @cached_property
    def forms(self) -> list[list[Fact]]:
        """Its facts; and the same for the squares of the sides, where that clears a root."""
        small, large = (side.doit() for side in self.setting.sides)
        roots = any(power.exp == sympy.S.Half for power in (large - small).atoms(sympy.Pow))
        if self.relation == "=" or not (roots and is_nonnegative(large, self.hypotheses)):
            return [self.facts]
        return [self.facts, [Fact(large**2 - small**2, "=" not in self.relation)]]

    @cached_property
    def by_algebra(self) -> bool:
        small, large = (side.doit() for side in self.setting.sides)
        gap, equation = large - small, self.relation == "="
        if not self.facts:
            return small == large if equation else gap == sympy.oo
        if equation and sympy.expand(gap) == 0:
            return True
        for form, given in itertools.product(self.forms, dict.fromkeys([(), (*self.hypotheses,)])):
            if all((is_positive if strict else is_nonnegative)(x, given) for x, strict in form):
                return True
        return equation and sympy.simplify(gap) == 0

    @cached_property
    def by_intervals(self) -> Proof | None:
        return self.setting.proof(self.facts[0].strict) if len(self.facts) == 1 else None

    def trusted(self) -> list[str]:
        unread = [f"Both sides of ${self.latex()}$ are defined."] * (self.doubtful is None)
        return self.workings.trusted + unread

    def latex(self) -> str:
        sign = {"<=": r"\le", ">=": r"\ge"}.get(self.relation, self.relation)
        return f"{sympy.latex(self.left)} {sign} {sympy.latex(self.right)}"

    def scope(self) -> str:
        """For which values it is claimed, as text with mathematics."""
        whole = sympy.Tuple(*self.setting.sides, *self.hypotheses)
        parts = []
        for x in sorted(whole.free_symbols, key=str):
            sign = next((s for kind, s in ASSUMPTIONS.items() if getattr(x, f"is_{kind}")), "")
            kind = "whole " if x.is_integer else "" if sign else "real "
            parts.append(f"{kind}${f'{sympy.latex(x)} {sign}'.strip()}$")
        given = " and ".join(f"${sympy.latex(each)}$" for each in self.hypotheses)
        return f", for all {', '.join(parts)}" * bool(parts) + f" with {given}" * bool(given)


def check_relation(relation: str) -> None:
    if relation not in FAILING:
        raise InputError(f"the relation must be one of {', '.join(FAILING)}, not {relation!r}")
