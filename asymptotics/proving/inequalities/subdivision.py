"""Prove an inequality piece by piece, splitting each box on which calculus finds no proof."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import sympy

from asymptotics.formulas.ranges import Range
from asymptotics.proving.inequalities.algebra import gap
from asymptotics.proving.inequalities.calculus import Box, Calculus
from asymptotics.proving.inequalities.statement import Point, Proof, Statement

WORK = 40_000  # operations in interval arithmetic


def by_subdivision(statement: Statement, tight: Point, share: float = 1) -> Proof | None:
    """The first cuts are at 0, 1 and the `tight` point. It may do this `share` of the work."""
    f, strict = gap(statement), statement.inequality.strict
    whole = {x: statement.ranges[x.name] for x in sorted(f.free_symbols, key=str)}
    calculus, pending, count = Calculus(len(whole), int(share * WORK)), deque([whole]), 0
    while pending and calculus.work < calculus.budget:
        box = pending.popleft()
        if calculus.holds(f, box, calculus.depth, strict):
            count += 1
        elif halves := _halves(box, tight):
            pending += halves
        else:
            return None
    if pending:
        return None
    pieces = "in one piece" if count == 1 else f"on {count:,} pieces"
    trusted = [
        f"${sympy.latex(limit)} = {sympy.latex(value)}$, by sympy; nearby values agree."
        for limit, value in calculus.limits.items()
    ]
    return Proof(f"interval arithmetic and the signs of derivatives settle it {pieces}", trusted)


def _halves(box: Box, tight: Point) -> list[Box]:
    """Cut across the widest side. There are none if even that is too narrow for a float."""
    cuts = {x: _cuts(span, tight.get(x.name, sympy.S.Zero)) for x, span in box.items()}
    widths = {x: math.inf if cuts[x] else _width(span) for x, span in box.items()}
    if not any(widths.values()):
        return []
    x = max(box, key=widths.__getitem__)
    span, cut = box[x], cuts[x][0] if cuts[x] else box[x].middle
    sides = replace(span, high=cut, open_high=False), replace(span, low=cut, open_low=False)
    return [box | {x: side} for side in sides]


def _cuts(span: Range, tight: sympy.Expr) -> Sequence[sympy.Expr]:
    return [cut for cut in (sympy.S.Zero, sympy.S.One, tight) if span.low < cut < span.high]


def _width(span: Range) -> float:
    low, high = span.ends
    return math.atan(high) - math.atan(low)
