"""Dates as people write them. All the dates of a column must be written in one way."""

import re

import numpy as np
import pandas as pd

from asymptotics.tables.columns import Unreadable, sample, spread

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
    rf"|{_MONTH}[- ]+(?:{_DAY}[-, ]+)?{_CENTURY}|{_MONTH}-\d\d"
    r")(?:(?:t|,? +)(?P<time>\d\d?:\d\d[\d:.]*(?: ?[ap]m)?(?: ?(?:z|utc|[-+]\d\d(?::?\d\d)?))?))?",
    re.IGNORECASE | re.ASCII,
)
_UNPARTED = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])(?:([0-3]\d)(\d{4}|\d{6})?)?")  # 20240131
_YEAR_AND_DAY = re.compile(rf"{_YEAR} \d\d?")
_MONTHS = "janfebmaraprmayjunjulaugsepoctnovdec"
ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first", "my": "month first"}
ORDERS |= {"ym": "year first", "md": ""}  # Jan-20 may be a day of no known year
LATEST = 2049  # as in spreadsheets, the last year that two digits can mean
TELLING = 6  # fewer distinct dates may well be in order, or evenly spaced, by chance
EVEN = 1.15  # the longest step over the shortest: months are of 28 to 31 days


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def are_dates(cells: list[str]) -> bool:
    """Whether most are dates, or all are numbers such as 20240131, and too many for chance."""
    unparted = len(set(cells)) >= TELLING and all(map(_UNPARTED.fullmatch, cells))
    return unparted or sum(map(is_date, cells)) > len(cells) / 2


def orders(cells: pd.Series) -> set[str]:
    """The order that these cells show, if any, as 31/01/2024 shows the day to be first."""
    possible = set(_readings(pd.Series(cells.unique(), dtype=object)))
    return possible & {"dmy", "mdy"} if len(possible) == 1 else set()


def read(cells: pd.Series, in_file: set[str]) -> tuple[pd.Series, list[str]]:
    """The dates, in UTC if they have a zone, and a note if anything had to be inferred.

    `in_file` has the `orders` of the whole file, for a column that shows none itself.
    """
    codes, found = pd.factorize(cells.to_numpy())
    distinct = pd.Series(found, dtype=object)
    readings = _readings(distinct)
    order = _inferred(readings, in_file, dotted=bool(re.match(r"\d\d?\.", found[0])))
    values = readings.get(order)
    short = any(is_date(it) and not re.search(r"\d{4}", it) for it in sample(distinct))
    if values is None or not ORDERS[order] or (short and _span_is_unknown(values)):
        doubt = "which century is it" if ORDERS.get(order) else "is the day first, or the month"
        cause = f"is ambiguous: {doubt}{', and which is the year' * short}? Write it as 2024-01-31"
        return cells.map(lambda cell: Unreadable(cell, cause, date=True)), []
    note = f"The dates in the column {cells.name} are read with the {ORDERS[order]}"
    note += f", from {values.min().year} to {values.max().year}." if short else "."
    if (bad := values.isna()).any():
        cause = "is not a date, or is not written as the others are"
        faults = distinct[bad].map(lambda cell: Unreadable(cell, cause, date=True))
        values = values.astype(object).mask(bad, faults)
    return values.iloc[codes].set_axis(cells.index), [note] * (short or len(readings) > 1)


def _readings(cells: pd.Series) -> dict[str, pd.Series]:
    """The dates under each order of their fields that leaves fewest of them unread."""
    if re.match(r"\d{4}-\d\d-", cells[0]):  # the commonest form, quickly
        values = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
        if values.notna().all() and min(map(len, cells)) > len("2024"):
            return {"ymd": values.dt.tz_localize(None)}
    fields = [*map(_fields, cells)]
    readings = dict.fromkeys(ORDERS, cells)
    for part in ([fields[k] for k in spread(len(fields))], fields):  # a sample rules most out
        readings = {order: _parsed(part, order) for order in readings}
        most = max(it.count() for it in readings.values())
        readings = {order: it for order, it in readings.items() if it.count() == most}
    return readings


def _fields(cell: str) -> tuple[list[str], str]:
    """The numbers and names of a date as they come, and its time."""
    if date := _UNPARTED.fullmatch(cell):
        return [*filter(None, date.groups()[:3])], ":".join(re.findall("..", date[4] or ""))
    if not (date := _DATE.fullmatch(cell)):
        return [], ""
    return re.findall(r"q\d|\d+|[a-z]{3,}", date["day"].lower()), date["time"] or ""


def _parsed(fields: list[tuple[list[str], str]], order: str) -> pd.Series:
    """Each date is spelt so that pandas has nothing to guess."""
    years, rests = np.full(len(fields), -1), [""] * len(fields)
    for k, (parts, time) in enumerate(fields):
        date = {"y": "2000", "d": "1", **dict(zip(order, parts, strict=False))}
        if len(parts) == len(order) and _YEAR_AND_DAY.fullmatch(f"{date['y']} {date['d']}"):
            month = date["m"]
            named = 3 * int(month[1]) - 2 if month[0] == "q" else _MONTHS.find(month[:3]) // 3 + 1
            if (number := named or int(month)) <= 12:
                years[k], rests[k] = int(date["y"]), f"-{number:02}-{date['d']:0>2} {time}".strip()
    if (short := (years >= 0) & (years < 100)).any():
        # The years run on from the longest gap between them, so 98, 99, 00 span three years.
        used = np.unique(years[short])
        last = used[np.diff(used, append=used[0] + 100).argmax()]
        years[short] = LATEST - (LATEST - last) % 100 - (last - years[short]) % 100
    spelt = pd.Series([it and f"{year}{it}" for year, it in zip(years, rests, strict=True)])
    return pd.to_datetime(spelt, format="mixed", errors="coerce", utc=True).dt.tz_localize(None)


def _span_is_unknown(values: pd.Series) -> bool:
    """Whether two-digit years could as well run on from another gap between them."""
    years = np.unique(values.dt.year.dropna())
    return len(years) > 1 and 100 - np.ptp(years) <= 2 * np.diff(years).max()


def _inferred(readings: dict[str, pd.Series], in_file: set[str], dotted: bool) -> str:
    """The one order that the evidence leaves, or ""."""
    days = {order: values.dropna().dt.normalize() for order, values in readings.items()}
    if dotted and len(days) > 1:
        days.pop("mdy", None)  # no country writes month.day.year
    if len(in_file) == 1 and in_file <= set(days):
        return min(in_file)
    # A year that is first, or absent, is rare: it is a rival only if it brings the dates closer.
    spans = {order: it.max() - it.min() for order, it in days.items()}
    usual = {order: it for order, it in days.items() if order[-1] == "y"}
    closest = any(spans[order] == min(spans.values()) for order in usual)
    return _regular(days) or (_regular(usual) if closest else "")


def _regular(days: dict[str, pd.Series]) -> str:
    """The only reading, or the only one that is evenly spaced, or else in order; or ""."""
    first, *others = days
    if all(days[first].equals(days[it]) for it in others):
        return first
    if days[first].nunique() < TELLING:
        return ""
    steps = {order: np.diff(it.unique()) for order, it in days.items()}
    ordered = [order for order, it in steps.items() if len(set(np.sign(it))) == 1]
    gaps = {order: np.diff(np.unique(it)) for order, it in days.items()}
    even = [order for order, it in gaps.items() if it.max() <= EVEN * it.min()]
    return even[0] if len(even) == 1 else ordered[0] if len(ordered) == 1 else ""
