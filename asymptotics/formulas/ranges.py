"""The range of a variable: real or integer, open, closed or unbounded."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import sympy

from asymptotics.errors import InputError
from asymptotics.formulas.parser import parse

PARTS = re.compile(r"(.*?)(<?)\.\.(<?)(.*)|(.*?)(),()(.*)")
INFINITY = re.compile(r"([-+−]?)(inf|infinity|oo|∞)", re.IGNORECASE)


@dataclass(frozen=True)
class Range:
    low: sympy.Expr
    high: sympy.Expr
    open_low: bool = False
    open_high: bool = False
    integer: bool = False

    @cached_property
    def ends(self) -> tuple[float, float]:
        return float(self.low), float(self.high)

    def __contains__(self, value: sympy.Expr) -> bool:
        number, (low, high) = float(value), self.ends
        if abs(number) < 1e300 and low + 1e-9 * abs(number) < number < high - 1e-9 * abs(number):
            return bool(value.is_Integer or not self.integer)  # clear of the ends
        above = value > self.low if self.open_low else value >= self.low
        below = value < self.high if self.open_high else value <= self.high
        return bool(above and below and (value.is_Integer or not self.integer))

    def cut(self, end: sympy.Expr, low: bool, is_open: bool) -> "Range":
        """The part above `end` if it is to be the `low` end, and else the part below."""
        if self.integer and end.is_finite:
            inwards, outwards = (
                (sympy.ceiling, sympy.floor) if low else (sympy.floor, sympy.ceiling)
            )
            end, is_open = outwards(end) + (1 if low else -1) if is_open else inwards(end), False
        if low and (end > self.low or (end == self.low and is_open)):
            return replace(self, low=end, open_low=is_open)
        if not low and (end < self.high or (end == self.high and is_open)):
            return replace(self, high=end, open_high=is_open)
        return self

    @property
    def count(self) -> float:
        """How many values it holds."""
        if self.low > self.high or (self.low == self.high and (self.open_low or self.open_high)):
            return 0
        if self.integer or self.low == self.high:
            return float(self.high - self.low + 1)
        return float("inf")

    @cached_property
    def middle(self) -> sympy.Expr:
        """A point inside: halfway between finite ends, and rational if a float can find one."""
        low, high = self.low, self.high
        if not (low.is_finite or high.is_finite):
            return sympy.S.Zero
        if low.is_finite and high.is_finite:
            exact = (low + high) / 2
        else:
            exact = low + abs(low) + 1 if low.is_finite else high - abs(high) - 1
        if exact.is_Rational:
            return exact
        near = sympy.Rational(float(exact))
        return near if low < near < high else exact

    def __str__(self) -> str:
        low, high = (str(end).replace("oo", "∞") for end in (self.low, self.high))
        if self.integer:
            return f"{{{low}, …, {high}}}"
        return f"{'[('[self.open_low]}{low}, {high}{'])'[self.open_high]}"


def as_range(given: Any, name: str) -> Range:
    """From "0..1", "(0, 1]", "0<..1", "1..inf:int", a pair, a Python range or a number."""
    if isinstance(given, range) and given.step == 1:
        given = f"{given.start}..{given.stop - 1}:int"
    elif isinstance(given, tuple | list) and len(given) == 2:
        given = f"{given[0]}..{given[1]}"
    elif isinstance(given, range | tuple | list | set):
        raise InputError(f'give the range of {name} by its two ends, as in "0..1" or "1..9:int"')
    text, _, kind = str(given).replace(" ", "").partition(":")
    if kind.lower() not in ("", "int", "integer", "real"):
        raise InputError(f"the range of {name} must end in :int or :real, not :{kind}")
    if "..." in text:
        raise InputError(f"write the range of {name} with two dots, as in 0..1 or 0..0.5")
    parts = PARTS.fullmatch(text)
    groups = parts.groups() if parts else (text, "", "", text)
    low, open_low, open_high, high = (part for part in groups if part is not None)
    if low[:1] == "[" or low.count("(") > low.count(")"):
        low, open_low = low[1:], open_low or "<" * (low[0] == "(")
    if high[-1:] == "]" or high.count(")") > high.count("("):
        high, open_high = high[:-1], open_high or "<" * (high[-1] == ")")
    a, b = _end(low or "-inf", name), _end(high or "inf", name)
    line = Range(-sympy.oo, sympy.oo, True, True, integer=kind.lower().startswith("int"))
    ends = line.cut(a, True, bool(open_low)).cut(b, False, bool(open_high))
    if not ends.count > 0 or a == sympy.oo or b == -sympy.oo:
        raise InputError(f"the range of {name}, {given}, is empty")
    return ends


def _end(text: str, name: str) -> sympy.Expr:
    if infinite := INFINITY.fullmatch(text):
        return sympy.oo if infinite[1] in "+" else -sympy.oo
    term = parse(text)
    if term.variables:
        raise InputError(
            f"the range of {name} must have numbers as ends, as in {name}=0..1; "
            "a condition such as x <= y goes in --given"
        )
    return term.to_sympy({})
