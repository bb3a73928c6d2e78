"""Orders of growth of sequences, by symbolic limits as n → ∞."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy

from asymptotics.formulas.symbols import n
from asymptotics.proving.arithmetic.limits import tends_to
from asymptotics.reporting import Table
from asymptotics.reporting.document import Badge


@lru_cache(maxsize=256)
def limit(sequence: Any) -> sympy.Expr:
    """sympy's limit, or NaN if the sequence's far terms contradict it."""
    expression = sympy.sympify(sequence, strict=True)
    value = sympy.limit(sympy.powdenest(expression, force=True), n, sympy.oo)
    return sympy.nan if tends_to(expression, n, sympy.oo, -1, value) is False else value


def decay_exponent(sequence: Any) -> sympy.Expr:
    """The a for which the sequence is n^(−a), up to slower factors such as logs.

    >>> asy.decay_exponent(1 / asy.n + 1 / asy.n**2)
    1
    """
    terms = sympy.Add.make_args(sequence)
    if any(term.could_extract_minus_sign() for term in terms):  # the leading ones may cancel
        terms = (sequence,)
    return min(limit(-sympy.log(term) / sympy.log(n)) for term in terms)


@dataclass(frozen=True)
class Condition:
    """Every one of the `sequences` tends to `target`. `latex` is how the theorem writes it."""

    latex: str
    sequences: tuple[Any, ...]
    target: Any

    @property
    def holds(self) -> bool:
        return all(limit(sequence) == self.target for sequence in self.sequences)


def conditions_table(conditions: Sequence[Condition], caption: str = "") -> Table:
    rows = [
        (f"${c.latex}$", Badge("holds", "good") if c.holds else Badge("fails", "bad"))
        for c in conditions
    ]
    return Table(["Condition", "By symbolic limits"], rows, caption)
