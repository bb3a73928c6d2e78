"""A claimed rate: an exact order g(n), or an upper bound O(g(n))."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from asymptotics.arrays import Array
from asymptotics.errors import InputError
from asymptotics.formulas.parser import parse

WRAPPER = re.compile(r"\s*(O|o|Θ|Theta)(?:_?\{?[pP]\}?)?\s*(\(.*\))\s*", re.DOTALL)


@dataclass(frozen=True)
class Theory:
    text: str
    latex: str
    order: Callable[[Array], Any]
    upper_bound: bool = False

    def log(self, n: Array) -> Array:
        order = np.broadcast_to(np.asarray(self.order(n), dtype=float), n.shape)
        if (bad := ~(np.isfinite(order) & (order > 0))).any():
            where = f"n = {n[bad][0]:g}"
            raise InputError(f"the rate {self.text} is not a positive number at {where}")
        return np.log(order)


def as_theory(theory: Any) -> Theory:
    """From text such as "n^-1/2" or "O(sqrt(log(n)/n))", a sympy expression or a function of n."""
    if isinstance(theory, Theory):
        return theory
    if isinstance(theory, Real):
        return as_theory(f"n^({theory})")
    if callable(theory) and not hasattr(theory, "free_symbols"):
        return Theory("g(n)", "g(n)", np.vectorize(theory))
    text = " ".join(str(theory).split())
    wrapped = WRAPPER.fullmatch(text)
    if wrapped and wrapped[1] == "o":
        raise InputError("no finite range of n can test o(…): claim O(…) of a faster rate")
    term = parse(wrapped[2] if wrapped else text, fractional_powers=True)
    if unknown := sorted(term.variables - {"n", "N"}):
        raise InputError(
            f"a rate may depend on n alone: give {unknown[0]} a value, or leave it out"
        )
    if not term.variables and not term.evaluate({}) > 0:
        raise InputError(f"write the rate as a formula in n, such as n^({text})")
    bound = bool(wrapped and wrapped[1] == "O")
    latex = rf"O\left({term.latex()}\right)" if bound else term.latex()
    return Theory(text, latex, lambda n: term.evaluate({"n": n, "N": n}), bound)
