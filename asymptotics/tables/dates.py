"""Dates as people write them. All the dates of a column must be written in one way."""

import re

import numpy as np
import pandas as pd

from asymptotics.tables.columns import Unreadable, sample

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY, _YEAR, _CENTURY = r"\d\d?(?:st|nd|rd|th)?", r"(?:\d\d){1,2}", r"[12]\d{3}"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>"
    rf"{_CENTURY}(?P<a>[-/.])\d\d?(?P=a)\d\d?|{_CENTURY}[-/](?:0[1-9]|1[0-2])|{_CENTURY}[- ]?q[1-4]"
    rf"|\d\d?(?P<b>[-/])\d\d?(?P=b){_YEAR}|\d\d?\. ?\d\d?\. ?{_CENTURY}|\d\d\.\d\d\.\d\d"
    rf"|(?:0?[1-9]|1[0-2])/(?:19|20)\d\d|{_DAY}[-/. ]+{_MONTH}[-/, ]+{_YEAR}"
    rf"|{_MONTH}[- ]+(?:{_DAY}[-, ]+)?{_CENTURY}"
    r")(?:(?:t|,? +)(?P<time>\d\d?:\d\d[\d:.]*(?: ?[ap]m)?(?: ?(?:z|utc|[-+]\d\d(?::?\d\d)?))?))?",
    re.IGNORECASE | re.ASCII,
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d+)")
DAY_FIRST, MONTH_FIRST = "day first", "month first"
PIVOT = 69  # as in POSIX, the year 69 is 1969 and 68 is 2068
TELLING = 6  # fewer distinct dates may well be in order, or evenly spaced, by chance
EVEN = 1.15  # the longest step over the shortest: months are of 28 to 31 days


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def orders(cells: pd.Series) -> set[str]:
    """The orders that some cell shows, as 31/01/2024 shows the day to be first."""
    found = filter(None, map(_YEAR_LAST.match, cells))
    pairs = {(int(it[1]) > 12, int(it[3]) > 12) for it in found}
    shown = {(True, False): DAY_FIRST, (False, True): MONTH_FIRST}
    return {shown[pair] for pair in pairs if pair in shown}


def read(cells: pd.Series, in_file: set[str]) -> tuple[pd.Series, list[str]]:
    """The dates, in UTC if they have a zone, and a note if their order had to be inferred.

    `in_file` has the `orders` of the whole file, for a column that shows none itself.
    """
    codes, found = pd.factorize(cells.to_numpy())
    distinct, inferred = pd.Series(found, dtype=object), ""
    if not any(map(_YEAR_LAST.match, sample(distinct))):
        values = _parsed(distinct, None)
    else:
        both = {order: _parsed(distinct, order) for order in (DAY_FIRST, MONTH_FIRST)}
        order = max(both, key=lambda order: both[order].count())
        if not orders(distinct) and not both[DAY_FIRST].equals(both[MONTH_FIRST]):
            order = inferred = _inferred(distinct, both, in_file)
        if not order:
            cause = "is ambiguous: is the day first, or the month? Write dates as 2024-01-31"
            return cells.map(lambda cell: Unreadable(cell, cause, date=True)), []
        values = both[order]
    if (bad := values.isna()).any():
        cause = "is not a date, or is not written as the others are"
        faults = distinct[bad].map(lambda cell: Unreadable(cell, cause, date=True))
        values = values.astype(object).mask(bad, faults)
    notes = [f"The dates in the column {cells.name} are read with the {inferred}."] * bool(inferred)
    return values.iloc[codes].set_axis(cells.index), notes


def _inferred(cells: pd.Series, both: dict[str, pd.Series], in_file: set[str]) -> str:
    if any(it[2] == "." for it in filter(None, map(_YEAR_LAST.match, cells))):
        return DAY_FIRST  # no country writes month.day.year
    if len(in_file) == 1:
        return min(in_file)
    days = {order: values.dropna().dt.normalize().unique() for order, values in both.items()}
    if len(days[DAY_FIRST]) < TELLING:
        return ""
    steps = {order: np.diff(it) / np.timedelta64(1, "D") for order, it in days.items()}
    ordered = [order for order, it in steps.items() if (it > 0).all() or (it < 0).all()]
    gaps = {order: np.diff(np.sort(np.append(0, it.cumsum()))) for order, it in steps.items()}
    even = [order for order, it in gaps.items() if it.max() <= EVEN * it.min()]
    return even[0] if len(even) == 1 else ordered[0] if len(ordered) == 1 else ""


def _parsed(cells: pd.Series, order: str | None) -> pd.Series:
    """NaT where a cell is no date. With an `order`, every cell must have its year last."""
    if order is None:
        values = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
        if values.notna().all() and min(map(len, cells)) > len("2024"):
            return values.dt.tz_localize(None)
    spelt = pd.Series([_year_first(cell, order) for cell in cells], dtype=object)
    return pd.to_datetime(spelt, format="mixed", errors="coerce", utc=True).dt.tz_localize(None)


def _year_first(cell: str, order: str | None) -> str | None:
    """Spelt so that pandas has nothing to guess."""
    if not (date := _DATE.fullmatch(cell)):
        return None
    day, parts = date["day"], _YEAR_LAST.fullmatch(date["day"])
    if bool(parts) != bool(order):
        return None
    if parts:
        first, _, second, year = parts.groups()
        number, month = (first, second) if order == DAY_FIRST else (second, first)
        if int(month) > 12:
            return None
        day = f"{_in_full(year)}-{month:0>2}-{number:0>2}"
    elif named := re.fullmatch(r"(\d\d?\D.*[a-z]\W+)(\d\d)", day, re.IGNORECASE):
        day = named[1] + _in_full(named[2])
    elif day[-2] in "qQ":
        day = f"{day[:4]}-{3 * int(day[-1]) - 2:02}"
    elif (numeric := re.fullmatch(r"\d{4}\D(\d\d?)\D\d\d?", day)) and int(numeric[1]) > 12:
        return None
    return f"{day} {date['time'] or ''}".strip()


def _in_full(year: str) -> str:
    return year if len(year) == 4 else ("19" if int(year) >= PIVOT else "20") + year
