"""Recognise columns that label the rows, and so must not quietly become inputs."""

import re

import numpy as np

from asymptotics.arrays import Array

LABEL = re.compile(
    r"|unnamed\W*\d*|index|idx|id|obs|row[\W_]*(names?|number|num|no)?|serial|uu?id"
    r"|.*[\W_](id|idx)|id[\W_].*|(?-i:.*[a-z]I[dD])",
    re.IGNORECASE,
)


def named_as_label(name: object) -> bool:
    """Such as id, index, patient_id or PassengerId, or no name at all."""
    return bool(LABEL.fullmatch(str(name).strip()))


def numbers_the_rows(values: Array) -> bool:
    """Distinct whole numbers that fill most of their range, in any order."""
    return _distinct_whole(values) and bool(np.ptp(values) < 1.25 * len(values))


def orders_the_rows(values: Array) -> bool:
    """Whole numbers that rise with every row: what is left of an index, or a designed input."""
    return _distinct_whole(values) and bool((np.diff(values) > 0).all())


def _distinct_whole(values: Array) -> bool:
    return len(values) >= 5 and not (values % 1).any() and len(np.unique(values)) == len(values)
