"""Find the rows that summarise others: totals, subtotals and means, with or without a label."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from asymptotics.arrays import Array
from asymptotics.tables import columns

_WORD = re.compile(
    r"\b(?:(?:grand|sub|sous)[- ]?)?(?:tota(?:l|ls|le|les|li|ux|al|lt|is)|sums?|summ[ae]|somm[ae]"
    r"|s[ou]ma|(?:ins)?gesamt\w*|zwischensumme|ergebnis|razem|ogółem|celkem|összesen|toplam"
    r"|yhteensä|i alt|итого|всего|сумма|σύνολο|σ|overall|all|means?|average|avg|mittel(?:wert)?"
    r"|durchschnitt|moyenne|m[eé]dia|promedio|gemiddelde?|średnia|среднее|m[eé]dian[ae]?|sd|se"
    r"|std|st(?:andard|d)?\.? ?dev(?:iation)?|variance|min(?:imum)?|max(?:imum)?|count)\b"
    r"|[合总總小]计|[合總総小]計|平均|합계|소계|평균"
)
FEWEST = 3  # rows that a row with no such label must summarise: 1 + 2 = 3 is too common
ENDING = 6  # last rows that are always examined
LABELLED, UNLABELLED = 0.2, 1e-4  # the largest chance of a coincidence that is still believed
PATIENCE = 200  # rows examined in vain before the rest of their kind are taken for data


def find(body: pd.DataFrame, table: pd.DataFrame) -> dict[int, str]:
    """The label, or "", of each such row, by its position. `table` is the `body` once typed.

    A label alone is not enough, as an estimator may be called mean: the row must also add up, or
    stand where no datum could, or end the table with a label that no other row has.
    """
    numeric = [name for name in table if columns.holds_numbers(table[name])]
    if not numeric or len(table) <= 2:
        return {}
    words, labels, misplaced = _labels(body, table, numeric)
    values = np.column_stack([pd.to_numeric(table[name], errors="coerce") for name in numeric])
    values = np.where(np.isfinite(values), values, np.nan)
    adding = _adding_up(values, words, body.to_numpy() == "")
    counts, hits = Counter(words[words != ""]), Counter(words[sorted(adding)])
    believed = [word for word, count in counts.items() if hits[word] >= count / 2]
    found = {k for k in adding if not words[k]} | misplaced
    found |= set(np.flatnonzero(pd.Series(words, dtype=object).isin(believed)).tolist())
    last = len(table) - 1
    while last > 0 and (last in found or (counts[words[last]] == 1 and _is_label(labels[last]))):
        found.add(last)
        last -= 1
    return {k: labels[k] for k in sorted(found)} if len(found) < len(table) else {}


def _is_label(cell: str) -> bool:
    return not _WORD.sub("", cell.lower()).strip(" :.*()")


def _labels(
    body: pd.DataFrame, table: pd.DataFrame, numeric: list[str]
) -> tuple[np.ndarray, np.ndarray, set[int]]:
    """Each row's word for a summary, the cell with it, and the rows that have it among values."""
    words, labels = np.full((2, len(body)), "", object)
    misplaced: set[int] = set()
    for name in (name for name in reversed(list(table)) if table[name].dtype.kind == "O"):
        codes, distinct = pd.factorize(body[name].to_numpy())
        matches = map(_WORD.search, map(str.lower, distinct))
        found = np.array([match[0] if match else "" for match in matches], object)
        rows = np.flatnonzero((found != "")[codes])
        words[rows], labels[rows] = found[codes[rows]], distinct[codes[rows]]
        # Among settings 10, 20 and "all", the word is a level: it has as many rows as the others.
        if name in numeric or columns.holds_dates(table[name]):
            counts = np.bincount(codes)
            rare = counts[codes[rows]] < max(2, np.median(counts) / 2)
            misplaced |= {k for k in rows[rare].tolist() if _is_label(labels[k])}
    return words, labels, misplaced


@dataclass(frozen=True)
class _Scales:
    """For each column: its last decimal place, the least step between values, and its spread."""

    place: Array
    step: Array
    spread: Array

    @classmethod
    def of(cls, values: Array) -> Self:
        scales = []
        for column in values.T:
            some = np.unique(columns.sample(pd.Series(column)).dropna())
            some = some if len(some) > 1 else np.array([0.0, 1.0])
            quartiles = np.ptp(np.quantile(some, [0.25, 0.75]))
            scales.append((min(map(_last_place, some[:20])), np.diff(some).min(), 2 * quartiles))
        return cls(*np.transpose(scales))


def _last_place(value: float) -> float:
    return 10.0 ** -len(np.format_float_positional(value, 12, fractional=False).partition(".")[2])


def _adding_up(values: Array, words: np.ndarray, blank: np.ndarray) -> set[int]:
    """Rows that hold the sums or means of those since the last such row, or of all the others."""
    filled, size = np.nan_to_num(values), len(values)
    running = np.zeros((size + 1, 2, values.shape[1]))  # the sums and counts above each row
    np.cumsum(filled, axis=0, out=running[1:, 0])
    np.cumsum(values == values, axis=0, out=running[1:, 1])
    scales, removed = _Scales.of(values), np.zeros_like(running[0])
    # Between the ends, an unlabelled summary has a blank cell, or stands above its neighbours.
    magnitude = np.abs(filled)
    peaks = magnitude[2:-1] > np.maximum(magnitude[1:-2] + magnitude[:-3], magnitude[3:])
    suspect = (words != "") | blank[:, blank.mean(axis=0) < 0.5].any(axis=1)
    suspect[2:-1] |= peaks.sum(axis=1) >= 2
    suspect[-ENDING:] = True
    found: set[int] = set()
    misses: Counter[str] = Counter()
    start, block = 0, running[0]
    for k in np.flatnonzero(suspect).tolist():
        word = words[k]
        if misses[word] > PATIENCE and k < size - ENDING:
            continue
        block = running[k] - running[start] if k > start else block
        blocks = (block, running[k] - removed)
        # Unlabelled, a row that later data follow is believed only on stronger evidence.
        limit = LABELLED if word else UNLABELLED / (1 if k >= size - ENDING else PATIENCE)
        above = values[max(start - 2, 0) if k == start else k - 1]
        if any(_chance(values[k], above, *it, scales, bool(word)) < limit for it in blocks):
            found.add(k)
            removed += running[k + 1] - running[k]
            start, misses[word] = k + 1, 0
        else:
            misses[word] += 1
    rest = running[-1] - running[1] - removed
    limit = LABELLED if words[0] else UNLABELLED
    if _chance(values[0], values[1], *rest, scales, bool(words[0])) < limit:
        found.add(0)
    return found


def _chance(
    row: Array, neighbour: Array, sums: Array, counts: Array, scales: _Scales, labelled: bool
) -> float:
    """Roughly, the chance that a row of data would agree so well with these sums or means."""
    usable = (row == row) & (counts >= (2 if labelled else FEWEST))
    if not usable.any():
        return 1.0
    rounding = np.array([_last_place(it) / 2 if it == it else 0 for it in row]) + 1e-9 * abs(row)
    # A spreadsheet adds what it holds, and saves what it shows.
    drift = np.where(scales.place < 1, scales.place, 0) * np.sqrt(counts)
    means = sums / np.maximum(counts, 1)
    is_mean = usable & (abs(row - means) <= rounding + drift / np.maximum(counts, 1))
    is_sum = usable & ~is_mean & (abs(row - sums) <= rounding + drift)
    varying = usable & ~(is_mean & (row == neighbour))  # a group's key is its own mean
    agreeing = varying & (is_sum | is_mean)
    enough = agreeing.sum() == varying.sum() or is_sum.sum() >= (1 if labelled else 2)
    if not enough and not (labelled and agreeing.sum() >= varying.sum() / 2):
        return 1.0
    width = np.maximum(2 * (rounding + drift * is_sum), scales.step)
    room = np.where(is_sum, abs(row - means), scales.spread)
    return float(np.prod(np.minimum(width[agreeing] / room[agreeing], 1)))
