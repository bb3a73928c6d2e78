"""An inequality as it was read, and its truth at one exact point."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import sympy

from asymptotics.errors import InputError
from asymptotics.inference.formulas import parse
from asymptotics.inference.inequalities.enclosures import Intervals, Undefined
from asymptotics.inference.inequalities.ranges import Range
from asymptotics.inference.terms import Term

Point = dict[str, sympy.Expr]
Truth = Literal["true", "false", "undefined", "tied", "unknown", "outside"]
RELATION = re.compile(r"(<=|>=|=<|=>|≤|≥|⩽|⩾|<|>)")
EVERY_POINT = 2000
DIGITS = (40, 700)  # the second resolves x³ beside x down to x = 10⁻³⁰⁰


@dataclass(frozen=True)
class Inequality:
    """small ≤ large, or small < large if `strict`."""

    small: Term
    large: Term
    strict: bool

    @classmethod
    def read(cls, claim: Any) -> list["Inequality"]:
        """From text, where a chain a <= b < c gives two, or from sympy."""
        if isinstance(claim, sympy.And | list | tuple):
            return [link for part in getattr(claim, "args", claim) for link in cls.read(part)]
        if isinstance(claim, sympy.logic.boolalg.BooleanAtom):
            return [cls(Term("number", text=str(int(not claim))), Term("number", text="0"), False)]
        if isinstance(claim, sympy.Le | sympy.Lt | sympy.Ge | sympy.Gt):
            small, large = map(Term.from_sympy, (claim.lts, claim.gts))
            return [cls(small, large, isinstance(claim, sympy.Lt | sympy.Gt))]
        pieces = RELATION.split(claim) if isinstance(claim, str) else []
        if not 3 <= len(pieces) <= 11:
            raise InputError('give an inequality with <=, <, >= or >, such as "sin(x) <= x"')
        terms = [parse(piece.strip()) for piece in pieces[::2]]
        return [
            cls(*((b, a) if set(sign) & set(">≥⩾") else (a, b)), strict=sign in "<>")
            for a, sign, b in zip(terms, pieces[1::2], terms[1:], strict=False)
        ]

    @property
    def variables(self) -> frozenset[str]:
        return self.small.variables | self.large.variables

    def __str__(self) -> str:
        return f"{self.small} {'<' if self.strict else '<='} {self.large}"

    def latex(self) -> str:
        sign = "<" if self.strict else r"\le"
        return f"{self.small.latex()} {sign} {self.large.latex()}"


@dataclass(frozen=True)
class Reading:
    """The truth at a point, and the two sides in high precision where they are known."""

    point: Point
    truth: Truth
    small: Any = None
    large: Any = None

    @property
    def holds(self) -> bool:
        return self.truth in ("true", "tied") and self.small is not None

    @property
    def slack(self) -> Any:
        """(large − small) / (|large| + |small|), which has no units."""
        if self.small is None:
            return float("inf")
        return (self.large - self.small) / ((abs(self.small) + abs(self.large)) or 1)


@dataclass(frozen=True, eq=False)
class Statement:
    """For all values in `ranges` that meet the conditions `given`, the inequality holds."""

    inequality: Inequality
    ranges: Mapping[str, Range]
    given: tuple[Inequality, ...] = ()

    @cached_property
    def arithmetic(self) -> list[Intervals]:
        return [Intervals(digits) for digits in DIGITS]

    @cached_property
    def finite(self) -> bool:
        """It has so few points that each can be checked."""
        return math.prod(span.count for span in self.ranges.values()) <= EVERY_POINT

    def at(self, point: Point, *, thorough: bool = True) -> Reading:
        """Decided in interval arithmetic or, where the two sides are equal, exactly."""
        if not all(point[name] in self.ranges[name] for name in self.ranges):
            return Reading(point, "outside")
        met = {self._read(condition, point, thorough).truth for condition in self.given}
        if met - {"true"}:
            return Reading(point, "outside" if met & {"false", "undefined"} else "unknown")
        return self._read(self.inequality, point, thorough)

    def _read(self, inequality: Inequality, point: Point, thorough: bool) -> Reading:
        sides: tuple[Any, ...] = ()
        for intervals in self.arithmetic[: 2 if thorough else 1]:
            try:
                small, large = _enclose(intervals, inequality, point)
            except Undefined:
                continue
            sides = tuple(intervals.mp.mpf(side.mid._mpi_[0]) for side in (small, large))
            if small.b < large.a or (small.b == large.a and not inequality.strict):
                return Reading(point, "true", *sides)
            if small.a > large.b or (small.a == large.b and inequality.strict):
                return Reading(point, "false", *sides)
            sides = sides[:1] * 2
        if sides and inequality is self.inequality and not (inequality.strict or self.finite):
            return Reading(point, "tied", *sides)  # equal to every digit, and equality is allowed
        return Reading(point, self._exactly(inequality, point) if thorough else "unknown", *sides)

    def _exactly(self, inequality: Inequality, point: Point) -> Truth:
        sides = []
        for term in (inequality.small, inequality.large):
            if (value := self._exact_value(term, point)) is None:
                return "unknown"
            if value is sympy.nan:
                return "undefined"
            sides.append(value)
        difference = sympy.expand(sides[1] - sides[0])
        # sympy takes minutes to simplify the likes of sin(10⁻³⁰⁰).
        short = sympy.count_ops(difference) < 30 and all(
            abs(number.p) * number.q < 10**40 for number in difference.atoms(sympy.Rational)
        )
        if difference == 0 or (short and sympy.simplify(difference) == 0):
            return "false" if inequality.strict else "true"
        if difference.is_Rational:
            return "true" if difference > 0 else "false"
        return "unknown"

    def _exact_value(self, term: Term, point: Point) -> sympy.Expr | None:
        """NaN if any part is not a real number, and None if one is too long to write out."""
        if not term.parts:
            return term.to_sympy(point)
        parts: list[Any] = [self._exact_value(part, point) for part in term.parts]
        if None in parts or sympy.nan in parts:
            return None if None in parts else sympy.nan
        if term.head in ("^", "exp", "factorial", "gamma", "sinh", "cosh"):
            base, power = parts if term.head == "^" else (parts[0], parts[0])
            length = sum(a.p.bit_length() + a.q.bit_length() for a in base.atoms(sympy.Rational))
            if abs(power) * (length + 1) > 1e5 or (power.is_Rational and power.q > 1e3):
                return None
        names = [f"_{k}" for k in range(len(parts))]
        step = Term(term.head, tuple(Term("name", text=name) for name in names))
        value = step.to_sympy(dict(zip(names, parts, strict=True)))
        return sympy.nan if value is sympy.nan or value.is_real is False else value


def _enclose(intervals: Intervals, inequality: Inequality, point: Point) -> tuple[Any, Any]:
    values = {name: intervals.number(value) for name, value in point.items()}
    return intervals.enclose(inequality.small, values), intervals.enclose(inequality.large, values)
