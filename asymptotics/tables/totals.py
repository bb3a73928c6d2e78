"""Find the rows that summarise others: totals, subtotals and means, with or without a label."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from asymptotics.arrays import Array
from asymptotics.tables import columns

_TOTAL = (
    r"(?:(?:grand|sub|sous)[- ]?)?(?:tota(?:l|ls|le|les|li|ux|al|lt|is)|sums?|summ[ae]|somm[ae]"
    r"|(?:ins)?gesamt\w*|zwischensumme|razem|ogółem|celkem|összesen|toplam|yhteensä|i alt|итого"
    r"|всего|сумма|σύνολο|overall|means?|average|avg|mittelwert|durchschnitt|moyenne|promedio"
    r"|gemiddelde?|średnia|среднее)"
)
_TOTAL_IN_CJK = r"[合总總小]计|[合總総小]計|平均|합계|소계|평균"
_MAYBE = (  # these also name countries, people and trades
    r"st(?:andard|d)?\.? ?dev(?:iation)?|std|sd|se|variance|min(?:imum)?|max(?:imum)?|count|all"
    r"|m[eé]dian[ae]?|m[eé]dia|s[ou]ma|mittel|ergebnis|σ"
)
_WORD = re.compile(rf"\b(?:{_TOTAL}|{_MAYBE})\b|{_TOTAL_IN_CJK}")
FEWEST = 3  # rows that a row with no such label must summarise: 1 + 2 = 3 is too common
MOST_DECIMALS = 24
ENDING = 6  # last rows that are always examined
# The largest chance of a coincidence that is still believed: for a row with a label, for all the
# rows with a label that recurs, and for a row with none.
LABELLED, RECURRING, UNLABELLED = 0.2, 1e-3, 1e-4
MOST = 0.75  # of the rows with one label must add up, if it is not to be a level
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
    values = np.array([pd.to_numeric(table[name], errors="coerce") for name in numeric], float).T
    values[np.isinf(values)] = np.nan
    blank = table.isna().to_numpy()
    with np.errstate(all="ignore"):
        adding = _adding_up(values, words, blank)
    counts = Counter(filter(None, words))
    found = {k for k in adding if not words[k]} | misplaced
    for word, count in counts.items():
        chances = [chance for k, chance in adding.items() if words[k] == word]
        if len(chances) >= MOST * count and (count == 1 or np.prod(chances) < RECURRING):
            found.update(np.flatnonzero(words == word).tolist())
    # The SD beside each group's mean is a summary too.
    for word in [*counts, *reversed(counts)] if found else []:
        rows = np.flatnonzero(words == word)
        beside = sum(k - 1 in found or k + 1 in found for k in rows)
        if 1 < beside == len(rows) and _is_label(word):
            found.update(map(int, rows))
    end = len(table)
    while end > 1 and (
        end - 1 in found or (counts[words[end - 1]] == 1 and _is_label(labels[end - 1]))
    ):
        end -= 1
    for k in range(end, len(table)):
        if k in found or not re.fullmatch(_MAYBE, words[k]) or _describes(values[k], values[:k]):
            found.update(range(k, len(table)))
            break
    return {k: labels[k] for k in sorted(found)} if len(found) < len(table) else {}


def _describes(row: Array, above: Array) -> bool:
    """Whether each value is its column's median, or each its standard deviation, and so on."""
    given = row == row
    frame, rounding = pd.DataFrame(above[:, given]), _last_place(row[given])
    usual = frame.agg(["median", "std", "sem", "var", "min", "max", "count"]).to_numpy(float)
    return bool((abs(usual - row[given]) <= rounding / 2).all(axis=1).any())


def _is_label(cell: str) -> bool:
    return not _WORD.sub("", cell.lower()).strip(" :.*()")


def _labels(
    body: pd.DataFrame, table: pd.DataFrame, numeric: list[str]
) -> tuple[np.ndarray, np.ndarray, set[int]]:
    """Each row's word for a summary, the cell with it, and the rows that have it among values."""
    words, labels = np.full((2, len(body)), "", object)
    misplaced: set[int] = set()
    for name in (name for name in reversed(list(table)) if table[name].dtype.kind == "O"):
        cells = body[name].to_numpy()
        if columns.holds_identifiers(body[name]):  # only its ends are searched
            cells = cells.copy()
            cells[1:-ENDING] = ""
        codes, distinct = pd.factorize(cells)
        matches = map(_WORD.search, map(str.lower, distinct))
        # "Total" is counted apart from "North total" and "Total hip".
        found = np.array(
            [it[0] + " …" * (not _is_label(it.string)) if it else "" for it in matches], object
        )
        rows = np.flatnonzero((found != "")[codes])
        words[rows], labels[rows] = found[codes[rows]], distinct[codes[rows]]
        # Among settings 10, 20 and "all", the word is a level if it has as many rows as they.
        if name in numeric or columns.holds_dates(table[name]):
            counts = np.bincount(codes)
            rare = counts[codes[rows]] < max(2, np.median(counts) / 2)
            setting = np.isin(words[rows], ("all", "overall", "min", "max"))
            misplaced |= {k for k in rows[rare | ~setting].tolist() if _is_label(labels[k])}
    return words, labels, misplaced


@dataclass(frozen=True)
class _Scales:
    """For each column: its last decimal place, the step that its values move in, and its spread."""

    place: Array
    step: Array
    spread: Array

    @classmethod
    def of(cls, values: Array) -> Self:
        scales = []
        for column in values[columns.spread(len(values))].T:
            some = np.unique(column[column == column])
            some = some if len(some) > 1 else np.array([0.0, 1.0])
            quartiles = some[3 * len(some) // 4] - some[len(some) // 4]
            place = _last_place(some).min()
            steps = np.minimum(np.diff(some) / place, 2**53).round().astype(np.int64)
            scales.append((place, place * np.gcd.reduce(steps), 2 * quartiles))
        return cls(*np.transpose(scales))


def _last_place(values: Array) -> Array:
    """Such as 0.01 for 2.75, and 1 for a whole number."""
    places = 10.0 ** -np.arange(MOST_DECIMALS + 1)
    steps = values[:, None] / places
    exact = abs(steps - steps.round()) <= 1e-13 * abs(steps)
    return np.where(exact.any(axis=1), places[exact.argmax(axis=1)], places[-1])


def _adding_up(values: Array, words: np.ndarray, blank: np.ndarray) -> dict[int, float]:
    """Rows that hold the sums or means of those since the last such row, or of all the others.

    Each comes with the chance that this is a coincidence.
    """
    present, size, scales = values == values, len(values), _Scales.of(values)
    filled = np.where(present, values, 0)

    def tally(start: int, stop: int) -> Array:
        return np.array([filled[start:stop].sum(axis=0), present[start:stop].sum(axis=0)])

    # In a long table, an unlabelled summary has a blank cell, or exceeds the two rows above it.
    magnitude = np.abs(filled)
    suspect = (
        words.astype(bool) | blank[:, blank.mean(axis=0) < 0.5].any(axis=1) | (size <= PATIENCE)
    )
    suspect[2:] |= (magnitude[2:] > magnitude[1:-1] + magnitude[:-2]).sum(axis=1) >= 2
    suspect[-ENDING:] = True
    found: dict[int, float] = {}
    misses: Counter[str] = Counter()
    start = unlabelled = done = 0  # the rows after the last summary, label and tally
    block = run = so_far = tally(0, 0)  # since the first two of those, and in all
    for k in np.flatnonzero(suspect).tolist():
        word, first = words[k], unlabelled
        unlabelled = k + 1 if word else unlabelled
        if misses[word] > PATIENCE and k < size - ENDING:
            continue
        if word and k > first:
            run = tally(first, k)
        if k > done:
            more = tally(done, k)
            block, so_far, done = more if done == start else block + more, so_far + more, k
        # The more rows were tried, the likelier a coincidence; but the last is tried by right.
        limit = LABELLED if word else UNLABELLED / (1 if k == size - 1 else 1 + misses[word] / 10)
        above = values[max(start - 2, 0) if k == start else k - 1]
        tallies = (block, so_far, run) if word else (block, so_far)
        chance = min(_chance(values[k], above, it, scales, bool(word)) for it in tallies)
        if chance < limit:
            found[k] = chance
            start, done, misses[word] = k + 1, k + 1, 0
        else:
            misses[word] += 1
    rest = so_far + tally(done, size) - tally(0, 1)
    limit = LABELLED if words[0] else UNLABELLED
    if (chance := _chance(values[0], values[1], rest, scales, bool(words[0]))) < limit:
        found[0] = chance
    return found


def _chance(row: Array, neighbour: Array, tally: Array, scales: _Scales, labelled: bool) -> float:
    """Roughly, the chance that a row of data would fit these sums and counts so well."""
    sums, counts = tally
    usable = (row == row) & (counts >= (2 if labelled else FEWEST))
    if not usable.any():
        return 1.0
    rounding = _last_place(row) / 2 + 1e-9 * abs(row)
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
    # A mean is likely where rows are alike. A sum far beyond all the rows is the more telling.
    reach = abs(row - means) * np.where(abs(row - means) > 2 * scales.spread, counts, 1)
    room = np.where(is_sum, reach, np.fmin(scales.spread, 4 * abs(row - neighbour)))
    return float(np.prod(np.minimum(width[agreeing] / room[agreeing], 1)))
