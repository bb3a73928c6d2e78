"""Settings that are formulas."""

import math
from collections.abc import Iterable

import sympy

from asymptotics.errors import InputError
from asymptotics.formulas.parser import parse
from asymptotics.formulas.symbols import n


def formula(text: str, *symbols: sympy.Symbol) -> sympy.Expr:
    """A user's text as an expression in these symbols."""
    term, names = parse(text), {symbol.name: symbol for symbol in symbols}
    if term.variables - names.keys():
        raise InputError(f"{text[:60]!r} must be a formula in {' and '.join(names)}")
    return term.to_sympy(names)


def values(sequence: sympy.Expr, sizes: Iterable[int], positive: bool = True) -> dict[int, float]:
    """A formula in n at each of the sizes."""
    found = {}
    for size in sizes:
        value = sequence.evalf(subs={n: size})
        if not (value.is_real and math.isfinite(value) and (value > 0 or not positive)):
            kind = "positive" if positive else "real"
            raise InputError(f"{sequence} must be a finite {kind} number at n = {size}")
        found[size] = float(value)
    return found
