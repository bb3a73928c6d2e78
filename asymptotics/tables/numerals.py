"""Numbers as people write them: 1.234,5 and 1,234.5, 12%, $3, (4) and 4- for −4."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd

from asymptotics.tables.columns import Unreadable

_CURRENCY = (
    r"(?:US|[ACR]|NZ|HK)?\$|[€£¥₹₩₽₺₪฿]"
    r"|USD|EUR|GBP|JPY|CHF|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč"
)
_NUMERAL = re.compile(
    rf"(?P<before>[-+(]?) ?(?:(?P<currency>{_CURRENCY}) ?(?P<inside>[-+(]?) ?)?"
    r"(?P<digits>\d[\d.,]*+|[.,]\d++)(?P<exponent>[eE][-+]?\d++)?"
    rf" ?(?P<closed>[-)]?) ?(?P<unit>[%‰]|hours|{_CURRENCY})? ?(?P<after>[-)]?)",
    re.ASCII,
)
_DECIMAL = re.compile(r"-?\d+\.(?:\d\d?|\d{4,})", re.ASCII)
_SPACING = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_DASHES = str.maketrans("−–", "--")
_WITH_MARK = {  # by the decimal mark: digits in threes, or India's twos, or in no groups
    mark: re.compile(
        rf"(?:[1-9]\d{{0,2}}(?:\{other}\d{{3}})+|[1-9]\d?(?:,\d\d)+\{other}\d{{3}}|\d*)"
        rf"(?:\{mark}\d*)?"
    )
    for mark, other in (".,", ",.")
}
_USUAL_MARK = {",": ".", ";": ","}  # by the separator of cells
_NAMES = {".": "point", ",": "comma"}


class Numeral(NamedTuple):
    """`marks` are the decimal marks under which the digits can be read: none, one or both."""

    sign: int
    digits: str
    exponent: str
    unit: str
    marks: str

    def value(self, mark: str) -> float:
        mark = mark if mark in self.marks else self.marks
        digits = self.digits.replace("," if mark == "." else ".", "").replace(",", ".")
        return self.sign * float(digits + self.exponent)

    @property
    def ambiguous(self) -> bool:
        """As 1.250 and 1,250 are."""
        return len(self.marks) == 2 and not self.digits.isdigit()


def parse(cell: str) -> Numeral | None:
    if _DECIMAL.fullmatch(cell):  # the commonest form, quickly
        return Numeral(-1 if cell[0] == "-" else 1, cell.lstrip("-"), "", "", ".")
    if not cell.isascii():
        if any(unicodedata.category(character) == "No" for character in cell):
            return None  # 10² is not 102
        cell = unicodedata.normalize("NFKC", cell).translate(_DASHES)
    if not (found := _NUMERAL.fullmatch(_SPACING.sub("", cell))):
        infinite = cell.lower().lstrip("+-") in ("inf", "infinity", "∞")
        return Numeral(-1 if cell[0] == "-" else 1, "inf", "", "", ".") if infinite else None
    before, currency, inside, digits, exponent, closed, unit, after = found.groups("")
    signs = before + inside + closed + after
    marks = "".join(mark for mark, form in _WITH_MARK.items() if form.fullmatch(digits))
    if signs not in ("", "+", "-", "()") or (currency and unit) or not marks:
        return None
    if exponent and len(marks) == 2:  # 1.250e3 has no thousands
        marks = "," if "," in digits else "." if "." in digits else marks
    return Numeral(-1 if signs in ("-", "()") else 1, digits, exponent, currency or unit, marks)


def is_number(cell: str) -> bool:
    return parse(cell) is not None


def decimal_marks(cells: pd.Series) -> set[str]:
    """The marks that some cell shows to be decimal, as 0,5 and 1.000.000 show of the comma."""
    numerals = filter(None, map(parse, cells))
    return {it.marks for it in numerals if len(it.marks) == 1 and it.digits != "inf"}


def read(cells: pd.Series, in_file: set[str], separator: str) -> tuple[pd.Series, list[str]]:
    """The values of cells that are not missing, and notes on them. A word stays as it is.

    `in_file` has the `decimal_marks` of the whole file, for a column that shows none itself.
    """
    if (quick := _plain(cells)) is not None:
        return quick, []
    codes, distinct = pd.factorize(cells.to_numpy())
    numerals = [*map(parse, distinct)]
    found = [it for it in numerals if it and it.digits != "inf"]
    mark = _decimal_mark(found, in_file, separator)
    unit = next((it.unit for it in found if it.unit), "")

    def value(cell: str, numeral: Numeral | None) -> float | str | Unreadable:
        if numeral is None:
            return cell
        if numeral.ambiguous and not mark:
            name = _NAMES["." if "." in numeral.digits else ","]
            cause = f"is its {name} decimal, or for thousands? Save without thousands separators"
            return Unreadable(cell, f"is ambiguous: {cause}")
        number = numeral.value(mark or ".")
        # Accountants put a currency on the first row alone, but 0.05 beside 5% may be either.
        if numeral.unit != unit and 0 < abs(number) < np.inf and (numeral.unit or unit in "%‰"):
            return Unreadable(cell, f"is not in {unit}, as others in its column are")
        return number

    values = np.fromiter(map(value, distinct, numerals), object, len(distinct))
    notes = [f"The column {cells.name} is in {unit}, and is read without that unit."] * bool(unit)
    if mark and not in_file and (unsure := next((it for it in found if it.ambiguous), None)):
        reading = f"{unsure.digits} is read as {unsure.value(mark):g}"
        notes.append(f"In the column {cells.name}, {reading}.")
    return pd.Series(values[codes], cells.index, object), notes


def _plain(cells: pd.Series) -> pd.Series | None:
    """Quickly, the usual column: bare numbers, whose one mark some cell shows to be decimal."""
    text = "".join(typed := cells.to_numpy())
    marks = [mark for mark in ".," if mark in text]
    if len(marks) > 1 or "_" in text:  # Python reads 1_2 as 12
        return None
    pointed = (it.replace(",", ".") for it in typed) if "," in marks else typed
    try:
        values = np.fromiter(map(float, pointed), float, len(cells))
    except ValueError:
        return None
    shown = (parse(cell) for cell in typed if marks[0] in cell)
    if marks and not any(it and not it.ambiguous for it in shown):
        return None
    return pd.Series(values, cells.index)


def _decimal_mark(numerals: list[Numeral], in_file: set[str], separator: str) -> str | None:
    """The mark by which to read a column's ambiguous cells; None if nothing settles it."""
    own = {it.marks for it in numerals if len(it.marks) == 1}
    if own:
        return own.pop() if len(own) == 1 else None
    unsure = [it for it in numerals if it.ambiguous]
    used = {"." if "." in it.digits else "," for it in unsure}
    if len(used) != 1:
        return None
    mark, usual = used.pop(), _USUAL_MARK.get(separator)
    if len(in_file) == 1 and mark not in in_file:
        return min(in_file)
    # A writer that keeps the zero of 1.050 would write 950 as 950.000; and one that drops
    # zeros leaves whole numbers of the same size as the others.
    whole = [float(it.digits) for it in numerals if not it.ambiguous and it.digits.strip("0")]
    if whole and (
        any(it.digits.endswith("0") for it in unsure)
        or max(whole) > 2 * max(abs(it.value(mark)) for it in unsure)
    ):
        return usual if usual != mark and not in_file else None
    # Money seldom has three decimals.
    in_doubt = mark == "," or usual == "," or any(it.unit not in "%‰" for it in unsure)
    return mark if in_file == {mark} or not in_doubt else None
