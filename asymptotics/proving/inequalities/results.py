"""The outcome of checking an inequality."""

from dataclasses import dataclass, replace
from decimal import Context
from typing import TYPE_CHECKING, Any

import mpmath
import numpy as np
import sympy

from asymptotics.proving.arithmetic.limits import PowerOfTen
from asymptotics.proving.inequalities.statement import ANYTHING, Bounds, Point, Reading, Statement
from asymptotics.reporting import Block, Formula, Line, Plot, Text, literal
from asymptotics.verdicts.evidence import Evidence, Result
from asymptotics.verdicts.verdict import Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class InequalityCheck(Result):
    """`reading` is the counterexample, or else the tightest point that was found.

    `best_constant` is the greatest ratio of the smaller side to the larger that was found, if the
    larger is positive throughout: the claim seems to survive multiplying the larger side by it.
    `unexamined` names the parts of the range that the verdict does not cover, if there are any,
    and `trusted` lists what a proof takes from sympy.
    """

    heading = "Is the inequality true?"

    statement: Statement
    verdict: Verdict
    summary: str
    reading: Reading | None = None
    best_constant: float | None = None
    claim: str = ""
    unexamined: str = ""
    trusted: tuple[str, ...] = ()

    @property
    def witness(self) -> dict[str, int | float | str] | None:
        return self._point() if self.verdict is Verdict.REFUTED else None

    @property
    def tightest(self) -> dict[str, int | float | str] | None:
        return None if self.verdict is Verdict.REFUTED else self._point()

    @property
    def exact_point(self) -> Point:
        """The witness or tightest point in sympy's exact numbers."""
        return self.reading.point if self.reading else {}

    def evidence(self) -> Evidence:
        numbers: dict[str, Any] = {name: exact(value) for name, value in self.exact_point.items()}
        details: list[Block] = [Text(f"Read as: {literal(self.claim)}")]
        if len(latex := self.statement.inequality.latex()) < 600:
            details.append(Formula(latex))
        if self.reading and self.reading.gap != ANYTHING:
            small, large = sides(self.reading)
            lead = "At" if self.witness is not None else "It is tightest at"
            at = where(self.reading.point, rough=self.witness is None)
            details.append(Text(f"{lead} {literal(at)}, where the sides are {small} and {large}."))
        if self.best_constant is not None:
            numbers["best constant"] = self.best_constant
            ratio = f"{self.best_constant:.8g}"
            details.append(Text(f"The best constant found, smaller side over larger, is {ratio}."))
        return Evidence(self.verdict, self.summary, numbers, details, self.trusted)

    def describe(self) -> list[Block]:
        evidence = self.evidence()
        first, *rest = evidence.workings()
        return [first, evidence.headline(), *rest]

    def facts(self) -> dict[str, Any]:
        names = ("witness", "claim", "unexamined", "trusted", "tightest", "best_constant")
        exactly = {name: exact(value) for name, value in self.exact_point.items()}
        return {name: getattr(self, name) for name in names} | {"exact_point": exactly}

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw both sides along the first variable, through the witness or the tightest point."""
        ranges = self.statement.ranges
        at = {name: float(self.exact_point.get(name, s.middle)) for name, s in ranges.items()}
        if not at or not all(abs(x) < 1e15 for x in at.values()):
            return super().plot(ax)
        (name, centre), inequality = next(iter(at.items())), self.statement.inequality
        span, reach = ranges[name], max(abs(centre), 3)
        x = np.linspace(max(centre - reach, span.ends[0]), min(centre + reach, span.ends[1]), 200)
        x = np.unique(x.round()) if span.integer else x
        lines = [
            Line(x, side.evaluate(at | {name: x}) + 0 * x, literal(str(side)[:60]), colour)
            for colour, side in enumerate((inequality.small, inequality.large))
        ]
        return Plot(lines, literal(name), "").draw(ax)

    def _point(self) -> dict[str, int | float | str] | None:
        if self.reading is None:
            return None
        return {name: _plain(x) for name, x in self.exact_point.items()}


def _is_float(value: sympy.Expr) -> bool:
    return not value.has(PowerOfTen) and 1e-307 < abs(float(value)) < 1e308


def _plain(value: sympy.Expr) -> int | float | str:
    """A Python number, or the exact formula if it is too large or too small for one."""
    if value.is_Integer:
        return int(value)
    return float(value) if _is_float(value) else exact(value)


def _rounded(value: sympy.Expr, digits: int) -> str:
    if value == 0 or _is_float(value):
        return f"{float(value):.{digits}g}"
    if not value.is_Rational:
        return exact(value)
    context = Context(digits)
    return f"{context.normalize(context.divide(int(value.p), int(value.q))):e}"


def exact(value: sympy.Expr) -> str:
    """As a short decimal where that is exact; near a round number, as an offset from it."""
    if not value.is_Rational or (value.is_Integer and abs(value) < 10**7):
        long = {x for x in value.atoms(sympy.Rational) if abs(x.p) * x.q > 10**15}
        long = set() if value.has(PowerOfTen) else long
        short = value.xreplace({x: sympy.sign(x) * sympy.Symbol(exact(abs(x))) for x in long})
        return str(short).replace("**", "^")
    near = _rounded(value, 4) if 1e-3 < abs(value) < 1e3 else 0
    for anchor in (0, (2 * value.p + value.q) // (2 * value.q), near):
        offset = value - sympy.Rational(anchor)
        if offset == sympy.Rational(text := _rounded(offset, 15)):
            return f"{anchor} + {text}".replace("+ -", "- ") if anchor else text
    return str(value)


def refutation(statement: Statement, witness: Reading) -> InequalityCheck:
    witness = replace(statement.sharpened(witness), point=statement.completed(witness.point))
    summary = f"It fails at {where(witness.point)}, by exact or interval arithmetic."
    return InequalityCheck(statement, Verdict.REFUTED, summary, witness)


def where(point: Point, rough: bool = False) -> str:
    parts = [
        f"{name} ≈ {_rounded(x, 6)}" if rough and len(exact(x)) > 12 else f"{name} = {exact(x)}"
        for name, x in point.items()
    ]
    return ", ".join(parts) or "its only point"


def sides(reading: Reading) -> tuple[str, str]:
    """With digits enough to tell them apart, up to 30, and only those that their bounds back."""
    for digits in (6, 12, 20, 30):
        small, large = (backed(side, digits) for side in (reading.small, reading.large))
        if small != large or not reading.distance:
            return small, large
    size = Bounds(*sorted(map(abs, reading.gap)))
    sign = "plus" if reading.distance > 0 else "less"
    return backed(reading.small, 6), f"that {sign} {backed(size, 3)}"


def backed(bounds: Bounds, most: int) -> str:
    """The digits that both bounds share, or else the bounds themselves, rounded outwards."""
    for digits in range(most, 1, -1):
        low, high = (mpmath.nstr(end, digits) for end in bounds)
        if low == high:
            return low
    low, high = bounds.low - abs(bounds.low) / 100, bounds.high + abs(bounds.high) / 100
    return f"a number in [{mpmath.nstr(low, 3)}, {mpmath.nstr(high, 3)}]"
