"""Checks that a student runs on an answer. They compare it with a simulation or a computation.

A right answer fails `matches_mean` or `matches_law` by chance at most about once in 10,000.
"""

import traceback
from collections.abc import Callable, Collection
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from asymptotics.errors import InputError
from asymptotics.reporting import Block, Text, literal
from asymptotics.verdicts.evidence import Result
from asymptotics.verdicts.verdict import Verdict

STANDARD_ERRORS = 5  # 3.9 would do for a normal mean: the rest allows for skewness
LEVEL = 1e-4
VERDICTS = {True: Verdict.SUPPORTED, False: Verdict.REFUTED, None: Verdict.INCONCLUSIVE}
KINDS: dict[Any, str] = {str: "text", Number: "a number", Collection: "a list"}


@dataclass(frozen=True, repr=False)
class Mark(Result):
    """`correct` is None until there is an answer."""

    heading = "Is the answer right?"
    correct: bool | None
    message: str
    summary = property(lambda self: self.message)
    verdict = property(lambda self: VERDICTS[self.correct])

    def describe(self) -> list[Block]:
        return [Text(literal(self.message), self.verdict.tone)]

    def __repr__(self) -> str:
        return self.message


def self_check(answer: Any, test: Callable[[Any], Any], hint: str) -> Mark:
    """Mark an answer by `test(answer)`. An answer of `...` has not been tried."""
    if answer is ...:
        return Mark(None, "No answer yet: replace the three dots above, and run both cells.")
    try:
        correct = bool(test(answer))
    except Exception as error:
        return Mark(False, f"Not yet: {_fault(answer, error)}. {hint}")
    return Mark(correct, "Correct." if correct else f"Not yet. {hint}")


def _fault(answer: Any, error: Exception) -> str:
    """Python's message helps only if the student's own function raised it."""
    if isinstance(error, InputError):
        return str(error).rstrip(".")
    called = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    if getattr(answer, "__code__", None) in called:
        return f"your function raised {type(error).__name__}: {error}"
    other = "a function" if callable(answer) else "that"
    kind = next((name for cls, name in KINDS.items() if isinstance(answer, cls)), other)
    advice = "See what kind of answer the exercise asks for"
    return f"the check cannot use {kind} in this form. {advice}"


def matches_mean(value: float, draws: ArrayLike) -> bool:
    """Is the mean of independent draws `value`, to within Monte Carlo error?"""
    sample = np.asarray(draws, dtype=float)
    return bool(abs(sample.mean() - value) <= STANDARD_ERRORS * stats.sem(sample))


def matches_law(law: Any, draws: ArrayLike) -> bool:
    """Do independent draws come from this continuous scipy law, by Kolmogorov's test?"""
    if not hasattr(law, "cdf"):
        raise InputError("the answer must be a scipy law, such as stats.t(5)")
    return bool(stats.kstest(draws, law.cdf).pvalue >= LEVEL)
