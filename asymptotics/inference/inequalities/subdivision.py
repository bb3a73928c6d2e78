"""Prove f ≥ 0 on a box by interval arithmetic, splitting the box where that is too coarse.

Where a derivative keeps one sign, the least value is on a face. That settles inequalities that are
tight at a corner, and it holds on unbounded ranges too.
"""

import math
from collections import deque
from typing import Any

import sympy

from asymptotics.errors import InputError
from asymptotics.inference.inequalities.algebra import gap
from asymptotics.inference.inequalities.enclosures import Intervals, Undefined
from asymptotics.inference.inequalities.statement import Point, Statement
from asymptotics.inference.terms import Term

Box = dict[sympy.Symbol, tuple[sympy.Expr, sympy.Expr]]
WORK = 40_000  # operations in interval arithmetic
SMOOTH_DEPTH = 7  # derivatives taken in a row, for one variable
JUMPS = (sympy.floor, sympy.ceiling, sympy.Abs, sympy.Min, sympy.Max)


class Subdivision:
    def __init__(self, statement: Statement, tight: Point) -> None:
        self.f, self.strict, self.work = gap(statement), statement.inequality.strict, 0
        self.intervals, self.terms = Intervals(30), dict[sympy.Expr, tuple[Term, int]]()
        self.cuts = {
            name: [sympy.S(0), sympy.S(1), tight.get(name, sympy.S(0))] for name in statement.ranges
        }
        spans = {x: statement.ranges[x.name] for x in sorted(self.f.free_symbols, key=str)}
        self.box: Box = {x: (span.low, span.high) for x, span in spans.items()}

    def proof(self) -> str | None:
        pending, count = deque([self.box]), 0
        depth = {0: 0, 1: SMOOTH_DEPTH, 2: 2}.get(len(self.box), 1)
        while pending and self.work < WORK:
            box = pending.popleft()
            if self._holds(self.f, box, depth, self.strict):
                count += 1
            elif not box:
                return None
            else:
                pending += self._halves(box)
        if pending:
            return None
        return f"interval arithmetic and the signs of derivatives settle it on {count} piece(s)"

    def _holds(self, f: sympy.Expr, box: Box, depth: int, strict: bool = False) -> bool:
        if f == 0:
            return not strict
        if (values := self._enclosure(f, box)) is None:
            return False
        if values.a > 0 or (values.a == 0 and not strict):
            return True
        if not depth or values.b < 0 or f.has(*JUMPS) or self.work > WORK:
            return False
        for x in (x for x in box if f.has(x)):
            for end, sign in zip(box[x], (1, -1), strict=True):
                rest = {y: span for y, span in box.items() if y != x}
                if (
                    end.is_finite
                    and self._modest(f, end)
                    and self._holds(f.subs(x, end), rest, depth, strict)
                    and self._holds(sign * f.diff(x), box, depth - 1)
                ):
                    return True
        return False

    def _modest(self, f: sympy.Expr, end: sympy.Expr) -> bool:
        """Exact substitution is cheap: no huge power can come of it."""
        self.work += 40
        towers = any(p.exp.free_symbols for p in f.atoms(sympy.Pow)) or f.has(
            sympy.factorial, sympy.gamma
        )
        return len(str(end)) < 25 and not (towers and (abs(end) > 4 or len(str(end)) > 3))

    def _enclosure(self, f: sympy.Expr, box: Box) -> Any:
        """None unless f is surely defined, and so continuous, on all of the box."""
        try:
            if f not in self.terms:
                self.terms[f] = Term.from_sympy(f), int(sympy.count_ops(f)) + 2
                self.work += 5 * self.terms[f][1]
            term, cost = self.terms[f]
            self.work += cost
            values = {x.name: self.intervals.between(*span) for x, span in box.items()}
            return self.intervals.enclose(term, values)
        except (Undefined, InputError):
            self.work += 5
            return None

    def _halves(self, box: Box) -> list[Box]:
        x = max(box, key=lambda x: self._width(x, *box[x]))
        low, high = box[x]
        if low.is_finite and high.is_finite:
            middle = (low + high) / 2
        else:
            middle = low + abs(low) + 1 if low.is_finite else high - abs(high) - 1
        cut = next((cut for cut in self.cuts[x.name] if low < cut < high), middle)
        return [box | {x: (low, cut)}, box | {x: (cut, high)}]

    def _width(self, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> float:
        if any(low < cut < high for cut in self.cuts[x.name]):
            return float("inf")
        return math.atan(float(high)) - math.atan(float(low))
