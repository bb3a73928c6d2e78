"""An inequality as it was read, and its truth at one exact point."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import mpmath
import sympy
from flint import arb

from asymptotics.errors import InputError
from asymptotics.formulas.parser import parse
from asymptotics.formulas.ranges import Range
from asymptotics.formulas.terms import SERIES, Term
from asymptotics.proving.arithmetic.anchors import AnchoredEnclosures
from asymptotics.proving.arithmetic.enclosures import DIGITS, Enclosures
from asymptotics.proving.arithmetic.intervals import Interval, Undefined

Point = dict[str, sympy.Expr]
Truth = Literal["true", "false", "undefined", "tied", "unknown", "outside"]
RELATION = re.compile(r"(<=|>=|=<|=>|≤|≥|⩽|⩾|<|>)")
EQUATION = re.compile(r"([^<>=]+)==?([^<>=]+)")
EVERY_POINT = 2000
EXACT_TERMS = 60  # of a series that is worth writing out in sympy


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

    @classmethod
    def conditions(cls, given: Any) -> list["Inequality"]:
        """Like `read`, but an equation is allowed, and gives two."""
        if isinstance(given, sympy.And | list | tuple):
            return [each for part in getattr(given, "args", given) for each in cls.conditions(part)]
        if isinstance(given, sympy.Eq):
            a, b = map(Term.from_sympy, given.args)
        elif isinstance(given, str) and (sides := EQUATION.fullmatch(given)):
            a, b = (parse(side.strip()) for side in sides.groups())
        else:
            return cls.read(given)
        return [cls(a, b, False), cls(b, a, False)]

    @property
    def gap(self) -> Term:
        return Term("-", (self.large, self.small))

    def substituted(self, values: Mapping[str, Term]) -> "Inequality":
        small, large = self.small.substituted(values), self.large.substituted(values)
        return Inequality(small, large, self.strict)

    def truth(self, gap: Interval) -> bool | None:
        """What an enclosure of the gap shows, if anything."""
        if gap.low > 0 or (gap.low >= 0 and not self.strict):
            return True
        return False if gap.high < 0 or (gap.high <= 0 and self.strict) else None

    @property
    def variables(self) -> frozenset[str]:
        return self.small.variables | self.large.variables

    def nodes(self) -> list[Term]:
        return self.small.nodes() + self.large.nodes()

    def __str__(self) -> str:
        return f"{self.small} {'<' if self.strict else '<='} {self.large}"

    def latex(self) -> str:
        sign = "<" if self.strict else r"\le"
        return f"{self.small.latex()} {sign} {self.large.latex()}"


class Proof(NamedTuple):
    """The method in words, and what it takes on trust."""

    method: str
    trusted: Sequence[str] = ()


class Bounds(NamedTuple):
    """The ends of an enclosure, unrounded, as mpmath numbers to rank and print."""

    low: Any
    high: Any

    @classmethod
    def of(cls, interval: Interval) -> "Bounds":
        def exactly(end: arb) -> Any:
            if not end.is_finite():
                return mpmath.inf if end > 0 else -mpmath.inf
            return mpmath.mp.make_mpf(mpmath.libmp.from_man_exp(*map(int, end.man_exp())))

        return cls(exactly(interval.low), exactly(interval.high))

    @property
    def middle(self) -> Any:
        return (self.low + self.high) / 2

    @property
    def sharp(self) -> bool:
        """It fixes the value to ten digits."""
        return bool((self.high - self.low) * 10**10 <= abs(self.low) < mpmath.inf)


ANYTHING = Bounds(-mpmath.inf, mpmath.inf)


@dataclass(frozen=True)
class Reading:
    """The truth at a point, with bounds on the two sides and on the `gap`, large − small.

    "tied" means that the sides agree to every digit computed. Like "unknown", it settles nothing.
    """

    point: Point
    truth: Truth
    small: Bounds = ANYTHING
    large: Bounds = ANYTHING
    gap: Bounds = ANYTHING

    @cached_property
    def measured(self) -> bool:
        """Both sides are known to ten digits."""
        return self.small.sharp and self.large.sharp

    @property
    def close_or_true(self) -> bool:
        return self.truth in ("true", "tied") and self.measured

    @cached_property
    def distance(self) -> Any:
        """The gap, or 0 if its sign is not known."""
        return 0 if self.gap.low <= 0 <= self.gap.high else self.gap.middle

    @cached_property
    def slack(self) -> Any:
        """(large − small) / (|large| + |small|), which has no units."""
        if not (self.measured or self.gap.sharp):  # a side that cancels to 0 has no digits
            return float("inf")
        return self.distance / ((abs(self.small.middle) + abs(self.large.middle)) or 1)


@dataclass(frozen=True, eq=False)
class Statement:
    """For all values in `ranges` that meet the conditions `given`, the inequality holds.

    `solved` has the variables that an equation eliminated, as formulas in the others.
    """

    inequality: Inequality
    ranges: Mapping[str, Range]
    given: tuple[Inequality, ...] = ()
    solved: Mapping[str, Term] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def completed(self, point: Point) -> Point:
        """With the values of the variables that were eliminated."""
        return point | {name: term.to_sympy(point) for name, term in self.solved.items()}

    @cached_property
    def arithmetic(self) -> list[Enclosures]:
        return [Enclosures(DIGITS[0]), AnchoredEnclosures(DIGITS[1])]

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

    def sharpened(self, reading: Reading) -> Reading:
        """With its sides in the higher precision, if the lower left them vague."""
        if not reading.measured:
            finer = compared(self.arithmetic[1], self.inequality, reading.point)
            if finer.truth == reading.truth and finer.measured:
                return finer
        return reading

    def settled(self, reading: Reading, inequality: Inequality | None = None) -> Reading:
        """Decided exactly, if it can be, where interval arithmetic could not."""
        truth, equal = self._exactly(inequality or self.inequality, reading.point)
        if equal and reading.gap != ANYTHING:
            lows, highs = zip(reading.small, reading.large, strict=True)
            both = Bounds(max(lows), min(highs))
            return Reading(reading.point, truth, both, both, Bounds(0, 0))
        return replace(reading, truth=truth)

    def _read(self, inequality: Inequality, point: Point, thorough: bool) -> Reading:
        reading = Reading(point, "unknown")
        for intervals in self.arithmetic[: 2 if thorough else 1]:
            finer = compared(intervals, inequality, point)
            # A gap enclosed by 0 and something more is true, but would pass for equality.
            if finer.truth in ("true", "false") and not finer.gap.low == 0 < finer.gap.high:
                return finer
            reading = reading if finer.gap == ANYTHING or reading.truth == "true" else finer
        if reading.truth == "true":
            return reading
        # Exact arithmetic is slow, and a tie can wait for it where equality is allowed.
        waits = inequality is self.inequality and not (inequality.strict or self.finite)
        if not thorough or (waits and reading.truth == "tied"):
            return reading
        return self.settled(reading, inequality)

    def _exactly(self, inequality: Inequality, point: Point) -> tuple[Truth, bool]:
        """The truth, and whether the sides are equal."""
        sides = []
        for term in (inequality.small, inequality.large):
            if (value := self._exact_value(term, point)) is None:
                return "unknown", False
            if value is sympy.nan:
                return "undefined", False
            sides.append(value)
        difference = sympy.expand(sides[1] - sides[0])
        # sympy takes minutes to simplify the likes of sin(10⁻³⁰⁰) or exp(4320).
        short = sympy.count_ops(difference) < 30 and all(
            abs(number.p) * number.q < 10**40 for number in difference.atoms(sympy.Rational)
        )
        powers = [x for each in difference.atoms(sympy.exp) for x in each.atoms(sympy.Rational)]
        short = short and all(abs(x.p) * x.q <= EXACT_TERMS for x in powers)
        if difference == 0 or (short and sympy.simplify(difference) == 0):
            return "false" if inequality.strict else "true", True
        if difference.is_Rational:
            return "true" if difference > 0 else "false", False
        return "unknown", False

    def _exact_value(self, term: Term, point: Point) -> sympy.Expr | None:
        """NaN if any part is not a real number, and None if one is too long to write out."""
        if not term.parts:
            return term.to_sympy(point)
        if term.head in SERIES:
            return self._exact_series(term, point)
        parts: list[Any] = [self._exact_value(part, point) for part in term.parts]
        if None in parts or sympy.nan in parts:
            return None if None in parts else sympy.nan
        if term.head == "/" and parts[1] != 0 and self._may_vanish(parts[1]):
            return None
        if term.head in ("^", "exp", "factorial", "gamma", "binomial", "sinh", "cosh"):
            base, power = parts if term.head == "^" else (parts[0], parts[0])
            length = sum(a.p.bit_length() + a.q.bit_length() for a in base.atoms(sympy.Rational))
            if abs(power) * (length + 1) > 1e5 or (power.is_Rational and power.q > 1e3):
                return None
        names = [f"_{k}" for k in range(len(parts))]
        step = Term(term.head, tuple(Term("name", text=name) for name in names))
        value = step.to_sympy(dict(zip(names, parts, strict=True)))
        return sympy.nan if value is sympy.nan or value.is_real is False else value

    def _may_vanish(self, number: sympy.Expr) -> bool:
        """sympy would cancel sin²1 + cos²1 − 1 from a fraction."""
        arithmetic = self.arithmetic[1]
        try:
            return arithmetic.interval(arithmetic.number(number)).has_zero
        except (Undefined, InputError):
            return True

    def _exact_series(self, series: Term, point: Point) -> sympy.Expr | None:
        body, *ends = series.parts
        first, last = (self._exact_value(end, point) for end in ends)
        if first is None or last is None or not (first.is_Integer and last.is_Integer):
            return sympy.nan
        if last - first > EXACT_TERMS:
            return None
        indices = map(sympy.Integer, range(first, last + 1))
        terms = [self._exact_value(body, point | {series.text: k}) for k in indices]
        return None if None in terms else (sympy.Add if series.head == "Sum" else sympy.Mul)(*terms)


def compared(arithmetic: Enclosures, inequality: Inequality, point: Point) -> Reading:
    """What one precision shows at the point."""
    try:
        values = {name: arithmetic.number(value) for name, value in point.items()}
        sides = [arithmetic.enclose(side, values) for side in (inequality.small, inequality.large)]
    except Undefined:
        return Reading(point, "unknown")
    with arithmetic.precision():
        intervals = [arithmetic.interval(value) for value in (*sides, sides[1] - sides[0])]
    small, large, gap = map(Bounds.of, intervals)
    truth: Truth = "tied" if small.sharp and large.sharp else "unknown"
    if (holds := inequality.truth(intervals[2])) is not None:
        truth = "true" if holds else "false"
    return Reading(point, truth, small, large, gap)
