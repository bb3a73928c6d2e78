"""The outcome of checking an inequality."""

from dataclasses import dataclass
from typing import Any

import mpmath
import sympy

from asymptotics.inference.evidence import Evidence, Verdict
from asymptotics.inference.inequalities.statement import ANYTHING, Bounds, Point, Reading, Statement
from asymptotics.reporting import Block, Formula, Text, literal
from asymptotics.reporting.document import Described


@dataclass(frozen=True, eq=False, repr=False)
class InequalityCheck(Described):
    """`reading` is the counterexample, or else the tightest point that was found.

    `best_constant` is the greatest ratio of the smaller side to the larger that was found, if the
    larger is positive throughout: the claim seems to survive multiplying the larger side by it.
    `unexamined` names the parts of the range that the verdict does not cover, if there are any.
    """

    statement: Statement
    verdict: Verdict
    summary: str
    reading: Reading | None = None
    best_constant: float | None = None
    claim: str = ""
    unexamined: str = ""

    @property
    def witness(self) -> dict[str, int | float] | None:
        return self._point() if self.verdict is Verdict.REFUTED else None

    @property
    def tightest(self) -> dict[str, int | float] | None:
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
        if self.reading and self.reading.gap is not ANYTHING:
            small, large = sides(self.reading)
            lead = "At" if self.witness is not None else "It is tightest at"
            at = where(self.reading.point, rough=self.witness is None)
            details.append(Text(f"{lead} {literal(at)}, where the sides are {small} and {large}."))
        if self.best_constant is not None:
            numbers["best constant"] = self.best_constant
            ratio = f"{self.best_constant:.8g}"
            details.append(Text(f"The best constant found, smaller side over larger, is {ratio}."))
        return Evidence(self.verdict, self.summary, numbers, details)

    def describe(self) -> list[Block]:
        evidence = self.evidence()
        first, *rest = evidence.details
        return [first, evidence.headline(), *rest]

    def _point(self) -> dict[str, int | float] | None:
        if self.reading is None:
            return None
        return {name: int(x) if x.is_Integer else float(x) for name, x in self.exact_point.items()}

    def __repr__(self) -> str:
        return f"<InequalityCheck {self.verdict}: {self.summary}>"


def exact(value: sympy.Expr) -> str:
    """As a short decimal where that is exact; near a round number, as an offset from it."""
    if not value.is_Rational or (value.is_Integer and abs(value) < 10**7):
        return str(value)
    for anchor in (0, round(value)):
        if value - anchor == sympy.Rational(text := f"{float(value - anchor):.15g}"):
            return f"{anchor} + {text}".replace("+ -", "- ") if anchor else text
    return str(value)


def refutation(statement: Statement, witness: Reading) -> InequalityCheck:
    summary = f"It fails at {where(witness.point)}, by exact or interval arithmetic."
    return InequalityCheck(statement, Verdict.REFUTED, summary, statement.sharpened(witness))


def where(point: Point, rough: bool = False) -> str:
    shown = {name: exact(value) for name, value in point.items()}
    return (
        ", ".join(
            f"{name} ≈ {float(point[name]):.6g}" if rough and len(text) > 12 else f"{name} = {text}"
            for name, text in shown.items()
        )
        or "its only point"
    )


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
