"""Find the rows that summarise others: totals, subtotals and means, with or without a label."""

import re
from collections import Counter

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
# Total (n=30), Total 2024 and Weighted mean are summaries. Total hip is not.
_ENDS_AS_TOTAL = re.compile(rf"(?:\b{_TOTAL}|{_TOTAL_IN_CJK})[\W\d]*(?:[(\[].*)?$")
FEWEST = 3  # rows that a row with no such label must summarise: 1 + 2 = 3 is too common
MOST_DECIMALS = 24
FOOT = 12  # last rows, which may be a block of statistics, and are always examined
# The largest chance of a coincidence that is still believed: for a row with a label, for all the
# rows with a label that recurs, and for a row with none.
LABELLED, RECURRING, UNLABELLED = 0.2, 1e-3, 1e-4
MOST = 0.75  # of the rows with one label must add up, if it is not to be a level
PATIENCE = 200  # rows examined in vain before the rest of their kind are taken for data
AS_LEVELS = "summaries"  # in a table's attrs: the summaries that it still has, and what they are


def find(body: pd.DataFrame, table: pd.DataFrame) -> tuple[dict[int, str], bool]:
    """The label, or "", of each such row, by its position. `table` is the `body` once typed.

    A label alone is not enough, as an estimator may be called mean: the row must also add up, or
    stand where no datum could, or be at the foot of the table with a label that no other row has.
    Second comes whether they are also levels, as total is beside bias and variance at each n.
    """
    numeric = [name for name in table if columns.holds_numbers(table[name])]
    if not numeric or len(table) <= 2:
        return {}, False
    words, labels, misplaced = _labels(body, table, numeric)
    values = np.array([pd.to_numeric(table[name], errors="coerce") for name in numeric], float).T
    values[np.isinf(values)] = np.nan
    with np.errstate(all="ignore"):
        adding = _adding_up(values, words, table.isna().to_numpy())
    counts = Counter(filter(None, words))
    found = {k for k in adding if not words[k]} | misplaced
    for word, count in counts.items():
        chances = [chance for k, chance in adding.items() if words[k] == word]
        if len(chances) >= MOST * count and (count == 1 or np.prod(chances) < RECURRING):
            found.update(np.flatnonzero(words == word).tolist())
    if not found and not any(words[-FOOT:]):
        return {}, False
    text = [name for name in table if table[name].dtype.kind == "O"]
    text.sort(key=lambda name: -body[name].isin(set(labels) - {""}).sum())
    names = body[text[0]].to_numpy() if text else labels
    found |= _beside(found, names, words, values)
    found.update(range(_foot(found, names, words, values), len(table)))
    rows, summaries = Counter(names), {names[k] for k in found}
    crossed = "" not in summaries and min(rows.values()) >= max(2, MOST * max(rows.values()))
    # Rows that are only numbered, as Run 1 and Run 2, are replicates and not levels.
    are_levels = crossed and len({*map(_stem, rows.keys() - summaries)}) > 1
    return {k: labels[k] for k in sorted(found) if len(found) < len(table)}, are_levels


def _beside(found: set[int], names: np.ndarray, words: np.ndarray, values: Array) -> set[int]:
    """The other statistics of each group: a name that is only ever next to its summary."""
    found, groups = set(found), max(Counter(names[list(found)]).values(), default=0)
    rows = pd.Series(names).groupby(names, sort=False).indices if groups > 1 else {}
    recurring = [it for it in rows.values() if len(it) >= groups]
    for it in [*recurring, *reversed(recurring)]:
        first = it[0]
        if all(k - 1 in found for k in it) or (
            all(k + 1 in found for k in it)
            and _describes(values[first], values[:first][words[:first] == ""], bool(words[first]))
        ):
            found.update(it.tolist())
    return found


def _foot(found: set[int], names: np.ndarray, words: np.ndarray, values: Array) -> int:
    """Where the data end. Below a last summary, a row is data only if it is named as data are."""
    size, counts, data = len(names), Counter(words), words == ""
    data[list(found)] = False
    foot = range(max(size - FOOT, 2), size)
    stems = {*map(_stem, names[: foot.start][data[: foot.start]][-columns.SAMPLE :])}
    named = any(stems)
    alike = [k for k in foot if named and data[k] and _stem(names[k]) in stems]
    foot, known = range(max(alike, default=foot.start - 1) + 1, size), set(found)
    marked = {*found, *(k for k in foot if _is_label(names[k]))}
    end, last = size, max(found, default=0)  # the rows that it adds up are data
    for k in foot:
        row, alone = values[k], counts[words[k]] == 1
        expected = alone or k - 1 in known | marked
        if expected or k in marked or k + 1 in marked:
            above = values[:k][data[:k]]
            if fits := _describes(row, above, expected) or _near_sums(names[k], row, above):
                known, data[k] = known | {k}, False
            # SE and Max may fit single digits by chance, and a region's sum may have data below it.
            sure = _ENDS_AS_TOTAL.search(names[k].lower()) or (fits and set(row) - set(range(10)))
            final = (alone and sure) or (named and not names[k])
            end = min(end, k) if final and k in known and k >= max(last, size / 2) else end
    while (k := end - 1) in foot and (
        k in known or (counts[words[k]] == 1 and _ENDS_AS_TOTAL.search(names[k].lower()))
    ):
        end = k
    return end


def _stem(name: str) -> str:
    return re.sub(r"[\d.,]+", "0", name)


def _describes(row: Array, above: Array, expected: bool) -> bool:
    """Whether each value is its column's median, or each its standard deviation, and so on.

    Data may tie with a quantile or a rounded spread, so these count only if `expected`.
    """
    frame = pd.DataFrame(above[:, row == row])
    row, varying = row[row == row], (frame.max() > frame.min()).to_numpy()
    usual = [frame.agg(["count", "std", "sem", "var"]), frame.std(ddof=0)]
    usual += [frame.mean(), frame.quantile([0, 0.25, 0.5, 0.75, 1])] * expected
    # One digit agrees with some statistic too easily, unless it is exact.
    rounding = np.minimum(_last_place(row), np.maximum(0.1, expected * abs(row) / 10)) / 2
    agrees = abs(np.vstack(usual) - row) <= rounding * (1 + 1e-9)
    return bool(varying.any() and agrees[:, varying].all(axis=1).any())


def _near_sums(name: str, row: Array, above: Array) -> bool:
    """As a total is when it is out of date, or leaves out a few rows."""
    sums, most = np.nansum(above, axis=0), np.nanmax(abs(above), axis=0, initial=0)
    near = (abs(row - sums) < abs(sums) / 4) & (abs(row) > 2 * most)
    return bool(re.search(_TOTAL, name.lower()) and 0 < 2 * near.sum() >= (row == row).sum())


def _is_label(cell: str) -> bool:
    return bool(cell) and not _WORD.sub("", cell.lower()).strip(" :.*()")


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
            cells[1:-FOOT] = ""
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


def _scales(column: Array) -> tuple[float, float, float]:
    """Its last decimal place, the step that its values move in, and their spread."""
    some = np.unique(column[column == column])
    some = some if len(some) > 1 else np.array([0.0, 1.0])
    place = _last_place(some).min()
    steps = np.minimum(np.diff(some) / place, 2**53).round().astype(np.int64)
    interquartile = some[3 * len(some) // 4] - some[len(some) // 4]
    return place, place * np.gcd.reduce(steps), 2 * interquartile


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
    present, size = values == values, len(values)
    scales = np.apply_along_axis(_scales, 0, values[columns.spread(size)])
    filled = np.where(present, values, 0)

    def tally(start: int, stop: int) -> Array:
        return np.array([filled[start:stop].sum(axis=0), present[start:stop].sum(axis=0)])

    # In a long table, an unlabelled summary has a blank cell, or exceeds the two rows above it.
    magnitude = np.abs(filled)
    suspect = (
        words.astype(bool) | blank[:, blank.mean(axis=0) < 0.5].any(axis=1) | (size <= PATIENCE)
    )
    suspect[2:] |= (magnitude[2:] > magnitude[1:-1] + magnitude[:-2]).sum(axis=1) >= 2
    suspect[-FOOT:] = True
    found: dict[int, float] = {}
    misses: Counter[str] = Counter()
    start = unlabelled = done = 0  # the rows after the last summary, label and tally
    block = run = so_far = tally(0, 0)  # since the first two of those, and in all
    for k in np.flatnonzero(suspect).tolist():
        word, first = words[k], unlabelled
        unlabelled = k + 1 if word else unlabelled
        if misses[word] > PATIENCE and k < size - FOOT:
            continue
        if word and k > first:
            run = tally(first, k)
        if k > done:
            more = tally(done, k)
            block, so_far, done = more if done == start else block + more, so_far + more, k
        # The more rows were tried, the likelier a coincidence; but the last is tried by right.
        limit = LABELLED if word else UNLABELLED / (1 if k == size - 1 else 1 + misses[word] / 10)
        above = values[max(start - 2, 0) if k == start else k - 1]
        # A run may begin with the last group's statistic, under a name that is not known.
        tallies = [block, so_far, *([run, run - tally(first, first + 1)] if word else [])]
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


def _chance(row: Array, neighbour: Array, tally: Array, scales: Array, labelled: bool) -> float:
    """Roughly, the chance that a row of data would fit these sums and counts so well."""
    (sums, counts), (place, step, spread) = tally, scales
    usable = (row == row) & (counts >= (2 if labelled else FEWEST))
    rounding = _last_place(row) / 2 + 1e-9 * abs(row)
    # A spreadsheet adds what it holds, and saves what it shows.
    drift = np.where(place < 1, place, 0) * np.sqrt(counts)
    means = sums / np.maximum(counts, 1)
    is_mean = usable & (abs(row - means) <= rounding + drift / np.maximum(counts, 1))
    is_sum = usable & ~is_mean & (abs(row - sums) <= rounding + drift)
    varying = usable & ~(is_mean & (row == neighbour))  # a group's key is its own mean
    agreeing = varying & (is_sum | is_mean)
    enough = agreeing.sum() == varying.sum() or is_sum.sum() >= (1 if labelled else 2)
    if not enough and not (labelled and agreeing.sum() >= varying.sum() / 2):
        return 1.0
    width = np.maximum(2 * (rounding + drift * is_sum), step)
    # A mean is likely where rows are alike. A sum far beyond all the rows is the more telling.
    reach = abs(row - means) * np.where(abs(row - means) > 2 * spread, counts, 1)
    room = np.where(is_sum, reach, np.fmin(spread, 4 * abs(row - neighbour)))
    return float(np.prod(np.minimum(width[agreeing] / room[agreeing], 1)))
