"""Infers a column's type. Text becomes numbers only if that is unambiguous and loses nothing."""

import re
from decimal import Decimal
from itertools import filterfalse
from math import nan
from typing import Any, NamedTuple
from unicodedata import is_normalized

from ..exact_json import FLOAT_DIGITS, fits_float
from .notices import notice

# Among numbers, dates or truth values these are missing. Among other text they may be real values.
WORDS = ("NA", "N/A", "n/a", "#N/A", "<NA>", "None", "null", "NULL", "nan", "NaN", "-nan", "-NaN")
MISSING = frozenset(("", *WORDS))
LOCAL_DATE = r"[0-3]?\d(?:/[0-3]?\d/|-[0-3]?\d-|\.[0-3]?\d\.)(?:19|20)?\d\d(?: [^\0]*)?"
DATE = rf"[12]\d{{3}}[-/][01]?\d(?:[-/][0-3]?\d(?:[ T][^\0]*)?)?|{LOCAL_DATE}"
GROUPS = {".": ", \xa0\u202f\u2009'\u2019", ",": ". \xa0\u202f\u2009'\u2019"}
# A number, perhaps with a unit, a currency, brackets or a sign behind it.
NEARLY_NUMBER = r"[-+(\u2212$€£¥ ]*\d[\d.,\s]*(?:[-)%$€£¥]|[^\W\d]{1,3})?"
THOUSANDS = r"[-+\u2212]?\d\d?[^\0\d ][^\0]*|[^\0]*\d[^\0\d ]0[^\0]*"
LARGEST_EXACT = 1 << 53
NUMBER = {
    mark: rf"[-+\u2212]?(?:(?:[0-9]+[{mark}]?|[0-9]*[{mark}][0-9]+)(?:[eE][-+]?[0-9]{{1,4}})?"
    rf"|[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{3}})+(?:[{mark}][0-9]+)?|[Ii]nf(?:inity)?|INF)"
    for mark, groups in GROUPS.items()
}


class NumberStyle(NamedTuple):
    # The file's one decimal mark, or "" if that is in doubt.
    mark: str
    # Whether the file's cells or the caller confirm it; otherwise it is only the default.
    is_evident: bool
    is_given: bool = False


class Column:
    """`values` are text, or None. Each distinct one is looked at once, joined for one search."""

    def __init__(self, place: int, values: list[Any]) -> None:
        self.place, self.values = place, values
        self.distinct = list(filter(None, dict.fromkeys(values)))
        self.cells = list(filterfalse(MISSING.__contains__, map(str.strip, self.distinct)))
        self.joined = "\0".join(["", *self.cells, ""])
        # The decimal marks under which every cell is a number.
        self.marks = "".join(mark for mark in NUMBER if self.all(NUMBER[mark]))

    def find(self, pattern: str) -> str:
        match = re.search(rf"\0({pattern})\0", self.joined)
        return match[1] if match else ""

    def all(self, pattern: str) -> bool:
        return bool(self.cells) and not re.search(rf"\0(?!(?:{pattern})\0|\Z)", self.joined)

    def notice(self, code: str, cell: str) -> None:
        rows = (row for row, it in enumerate(self.values, 1) if it and cell in (it, it.strip()))
        notice(code, self.place + 1, next(rows, 0), cell)


def find_code(column: Column, mark: str, is_given: bool) -> str:
    """A cell that shows the column to hold codes, which a number would not keep as written."""
    has_fractions = mark in column.joined
    is_signed = is_given or has_fractions or re.search(r"\0[-\u2212]", column.joined)
    # A leading zero, a phone number or its prefix; an address, a part number such as 12E3.
    codes = r"[-+\u2212]?0[0-9][^\0]*|" + (r"\+[0-9]{7,}" if is_signed else r"\+[^\0]*")
    codes += "" if has_fractions or is_given else r"|\d+(?:\.[12]\d\d){3}|\d+E\d+|\d\d+e\d+"
    if (cell := column.find(codes)) or is_given or mark != "." or not has_fractions:
        return cell
    # 1.10 is a version or a section beside 1.1 to 1.9, and so is 1.20 beside 1.19 and 1.2.
    cells = set(column.cells)
    for cell, whole, tens in re.findall(r"\0((\d+)\.([1-9])0)(?=\0)", column.joined):
        if tens == "1" and not cells.isdisjoint(f"{whole}.{n}" for n in range(1, 10)):
            return str(cell)
        if {f"{whole}.{tens}", f"{whole}.{int(tens) * 10 - 1}"} <= cells:
            return str(cell)
    return ""


def number_style_of(columns: list[Column], separator: str, has_points: bool) -> NumberStyle:
    """`has_points` says whether the columns that are numbers already have decimal points."""
    commas = [it for it in columns if it.marks == "," and "," in it.joined]
    has_points |= any(it.marks == "." and not find_code(it, ".", False) for it in columns)
    if has_points and not (commas and separator == ";"):
        return NumberStyle(".", True)
    # "1,2" may be a list, but no list looks like -1,2 or 1.234,5 or 1,05.
    is_proved = any(it.find(r"[^\0]*[^\0\d]\d+,\d+|\d+,0\d+") for it in commas)
    if is_proved or (commas and separator != "," and not has_points):
        return NumberStyle(",", is_proved or separator == ";")
    return NumberStyle("" if commas or separator == ";" else ".", False)


def numbers_in(column: Column, style: NumberStyle) -> dict[str, Any] | None:
    """From each cell to its number, if all are unambiguous and none would lose anything."""
    marked = column.find(rf"[^\0]*[.{GROUPS['.']}][^\0]*")
    mark, is_given = style.mark if marked else ".", style.is_given
    # Without decimals, 101,102 may be a list and 12 345 678 a phone number.
    is_clear = is_given or mark in column.joined or not marked
    is_clear = is_clear or (style.is_evident and bool(column.find(THOUSANDS)))
    if not (mark and mark in column.marks and is_clear):
        column.notice("ambiguous", marked)
        return None
    plain = column.joined
    for old, new in (*((it, "") for it in GROUPS[mark]), (",", "."), ("\u2212", "-")):
        plain = plain.replace(old, new)
    texts, is_whole = plain[1:-1].split("\0"), not re.search("[.eEiI]", plain)
    # Beside a missing value, an integer becomes a float.
    has_gaps = len(column.cells) < len(column.distinct) or "" in column.values
    most = LARGEST_EXACT if has_gaps else 1 << (63 if "-" in plain else 64)
    lost = find_code(column, mark, is_given)
    if not lost and (max(map(len, texts)) > FLOAT_DIGITS or "e" in plain.lower()):
        kept = (abs(int(it[:22])) < most if is_whole else fits_float(it) for it in texts)
        lost = next((cell for cell, it in zip(column.cells, kept, strict=True) if not it), "")
    if lost:
        column.notice("digits", lost)
        return None
    if not is_given and (mark == "," or len(plain) < len(column.joined)):
        column.notice("decimal-comma" if mark == "," else "thousands", marked)
    return dict(zip(column.cells, map(int if is_whole else float, texts), strict=True))


def report_text(column: Column) -> None:
    """Sends a notice of each surprise in a column that stays text, such as ambiguous dates."""
    sample = column.cells[:: len(column.cells) // 50 + 1]
    numeric = sum(bool(re.fullmatch(NEARLY_NUMBER, it)) for it in sample)
    if column.all(LOCAL_DATE):
        # `to_datetime` would take the month first.
        if not column.find(r"\d+[./-](?:1[3-9]|[23]\d)[./-][^\0]*"):
            column.notice("date-order", column.cells[0])
    elif not column.marks and numeric * 2 > len(sample):
        column.notice("mixed", column.find(rf"(?!(?:{NUMBER['.']})\0)[^\0]+"))
    if list(map(str.strip, column.distinct)) != column.distinct:
        column.notice("spaces", next(it for it in column.distinct if it != it.strip()))
    elif "\xa0" in column.joined and not column.marks:
        column.notice("spaces", column.find(r"[^\0]*\xa0[^\0]*"))
    if not is_normalized("NFC", column.joined):
        column.notice("accents", next(it for it in column.cells if not is_normalized("NFC", it)))


def from_text(column: Column, style: NumberStyle) -> Any:
    """The Series for a column of a CSV."""
    import pandas

    parsed = None
    if column.marks and re.search(r"\d", column.joined):
        parsed = numbers_in(column, style)
    elif column.all("True|TRUE|true|False|FALSE|false"):
        parsed = {it: it.lower() == "true" for it in column.cells}
    if parsed is not None:
        values = {it: parsed.get(it.strip(), nan) for it in ("", *column.distinct)}
        return pandas.Series(list(map(values.__getitem__, column.values)))
    report_text(column)
    words = (
        sorted(MISSING.intersection(column.distinct))
        if len(column.cells) < len(column.distinct)
        else []
    )
    if words and not column.all(DATE):
        column.notice("missing-word", words[0])
        words = []
    return as_text(column.values, words)


def as_text(values: list[str], missing: list[str]) -> Any:
    import pandas

    gaps = dict.fromkeys(("", *missing), nan)
    return pandas.Series(list(map(gaps.get, values, values)), dtype=None if values else object)


def is_long(value: Any) -> bool:
    return type(value) is Decimal or (type(value) is int and abs(value) >= LARGEST_EXACT)


def from_stored(place: int, values: list[Any]) -> Any:
    """The Series for cells that have their types from the file, as in JSON or a workbook."""
    import pandas

    kinds = {type(it) for it in values if it is not None and it == it}
    is_uniform = len(kinds) < 2 or kinds <= {int, float, Decimal}
    if not is_uniform:
        notice("mixed-types", place + 1, 0, next((it for it in values if type(it) is str), ""))
    elif str in kinds:
        column = Column(place, [it if type(it) is str else None for it in values])
        if column.marks:
            column.notice("stored-as-text", column.cells[0])
        report_text(column)
    elif Decimal in kinds:
        notice("decimals", place + 1)
        values = [Decimal(repr(it)) if type(it) is float and it == it else it for it in values]
    series = pandas.Series(values, dtype=None if values and is_uniform else object)
    # Beside a missing value or a fraction, pandas would round a long id.
    is_rounded = series.dtype.kind == "f" and int in kinds and any(map(is_long, values))
    return pandas.Series(values, dtype=object) if is_rounded else series
