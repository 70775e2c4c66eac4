"""Gives each column of text its type: numbers as people write them, or text if in any doubt."""

import io
import re
from itertools import repeat
from typing import Any
from unicodedata import normalize

from .remarks import notice

# What `read_csv` takes for a missing value. In a column of text, the words may be meant.
WORDS = frozenset({"NA", "None", "null", "NULL", "nan"})
MISSING = WORDS | {
    *("", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN"),
    *("<NA>", "N/A", "n/a", "NaN"),
}
TRUTHS = frozenset({"True", "TRUE", "true", "False", "FALSE", "false"})
GAPS = " \xa0\u202f\u2009'\u2019"
# One in a number would be lost: a leading zero, a phone number's plus, more digits than a float's.
PADDED, LONG = r"0[0-9]+|\+[0-9]{7,}", r"-?[0-9]{16,}"
DATE = r"[0-3]?\d(?:/[0-3]?\d/|-[0-3]?\d-|\.[0-3]?\d\.)(?:19|20)?\d\d(?![\d.])"
PAST_TWELVE = r"(?:1[3-9]|2\d|3[01])"
# Of each kind, for one input.
MOST_NOTICES = 5


def numbers_with(decimal: str, group: str) -> str:
    """A plain space groups digits only before decimals: phone numbers have such spaces too."""
    whole = rf"[1-9][0-9]{{0,2}}(?:(?:,[0-9]{{2}})*[{group}{GAPS}][0-9]{{3}})+"
    if decimal == ",":
        whole = whole.replace("(?:,[0-9]{2})*", "")
    plain = rf"(?:[0-9]+(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    return rf"[-+\u2212]?(?:{plain}|{whole}(?:[{decimal}][0-9]+)?|(?i:inf|infinity))"


STYLES = {".": numbers_with(".", ","), ",": numbers_with(",", ".")}
# A number with a unit, a currency, brackets or a sign behind it.
DRESSED = r"[-+(\u2212]?[$€£¥]? ?-?\d[\d.,\s]*(?:[-)%$€£¥]|\s[^\W\d]{1,3}|[^\W\d]{2})?"


class Column:
    """The cells that hold text, joined so that one search covers them all."""

    def __init__(self, number: int, values: Any) -> None:
        import numpy

        self.number, self.values = number, values
        self.rows, self.others = numpy.arange(len(values)), values[:0]
        self.styles = ""
        try:
            self.keep(values.tolist())
        except TypeError:
            is_text = numpy.fromiter(map(isinstance, values.tolist(), repeat(str)), bool)
            rest = values[~is_text]
            # NaN alone differs from itself.
            self.rows, self.others = self.rows[is_text], rest[rest == rest]
            self.keep(values[self.rows].tolist())

    def keep(self, cells: list[str]) -> None:
        self.cells, self.joined = cells, "\0".join(cells)

    def store(self, cells: list[str]) -> None:
        self.values[self.rows] = cells
        self.keep(cells)

    def drop(self, markers: frozenset[str]) -> None:
        import numpy

        absent = numpy.array([cell in markers for cell in self.cells], bool)
        self.values[self.rows[absent]] = numpy.nan
        self.rows = self.rows[~absent]
        self.keep(self.values[self.rows].tolist())

    def find(self, pattern: str) -> tuple[int, str] | None:
        """The row, counted from 1, and the text of the first cell that starts with a match."""
        match = re.search(rf"\0(?:{pattern})", f"\0{self.joined}\0")
        if not match or match.start() > len(self.joined) or not len(self.rows):
            return None
        row = self.rows[self.joined.count("\0", 0, match.start())]
        return int(row) + 1, self.values[row]

    def misfit(self, pattern: str) -> tuple[int, str] | None:
        return self.find(rf"(?!(?:{pattern})\0)")


class Typist:
    """`separator` is that of the file's fields, which hints at its decimal mark."""

    def __init__(self, separator: str = "") -> None:
        self.separator = separator
        self.said: list[str] = []

    def say(self, code: str, column: Column, cell: tuple[int, str], most: int = 0) -> None:
        if self.said.count(code) < (most or MOST_NOTICES):
            self.said.append(code)
            notice(code, column.number, *cell)

    def clean(self, column: Column) -> None:
        stripped = list(map(str.strip, column.cells))
        if not column.joined.isascii() and re.search("[\u0300-\u036f\u3099\u309a]", column.joined):
            composed = [normalize("NFC", cell) for cell in stripped]
            if composed != stripped:
                self.say("accents", column, (0, ""), 1)
            stripped = composed
        if stripped != column.cells:
            column.store(stripped)
        if MISSING.isdisjoint(stripped):
            return
        rest = set(stripped) - MISSING
        # Among numbers, dates or truth values, no such word is a value.
        typed = rest <= TRUTHS or all(re.match(r"[-+.,\u2212]?\d|-?inf$", cell) for cell in rest)
        column.drop(MISSING if typed and (rest or len(column.others)) else MISSING - WORDS)
        if word := column.find(rf"(?:{'|'.join(WORDS)})\0"):
            self.say("missing-word", column, word)

    def classify(self, column: Column) -> None:
        """Finds the decimal marks under which every cell is a number."""
        if not len(column.rows):
            return
        first = column.cells[0]
        column.styles = "".join(
            mark
            for mark, pattern in STYLES.items()
            if re.fullmatch(pattern, first) and not column.misfit(pattern)
        )
        if column.styles and " " in column.joined and not re.search("[.,]", column.joined):
            column.styles = ""
        if column.styles and (cell := column.find(rf"(?:{PADDED})\0")):
            self.say("digits", column, cell)
            column.styles = ""
        elif re.match(DATE, first):
            self.note_date_order(column)
        elif not column.styles:
            self.note_mixture(column)

    def note_date_order(self, column: Column) -> None:
        """Dates stay text, and `to_datetime` would take the month first."""
        if cell := column.find(rf"{PAST_TWELVE}[./-]"):
            self.say("day-first", column, cell)
        elif not column.find(rf"\d+[./-]{PAST_TWELVE}[./-]") and (cell := column.find(DATE)):
            self.say("date-order", column, cell)

    def note_mixture(self, column: Column) -> None:
        step = len(column.rows) // 50 + 1
        sample = column.cells[::step]
        numeric = len(column.others) / step + sum(bool(re.fullmatch(DRESSED, c)) for c in sample)
        if numeric * 2 < len(sample) + len(column.others) / step:
            return
        if all(re.fullmatch(r"\d+\.\d+\.[\d.]+", cell) for cell in sample):
            return
        cell = column.misfit("|".join(STYLES.values())) or column.find(r"[^\0]*[, ]")
        if cell:
            self.say("mixed", column, cell)

    def decimal_mark(self, column: Column, shown: set[str]) -> str:
        if not re.search("[.,]", column.joined):
            return "."
        if column.styles == ",":
            # Without a comma, 192.168.100.200 is as likely an address. Beside decimal points in
            # a file of commas, "1,2" is as likely a list.
            certain = "," in shown and not ("." in shown and self.separator == ",")
            return "," if certain else ""
        if column.styles == ".":
            return "."
        if len(shown) == 1:
            return next(iter(shown))
        if shown or self.separator in ("", ";") or "," in column.joined:
            return ""
        if self.separator != "," and (cell := column.find(r"[^\0]*\.")):
            self.say("decimal-point", column, cell, 1)
        return "."

    def as_numbers(self, column: Column, mark: str) -> Any:
        import pandas

        groups = "".join(c for c in GAPS + ("," if mark == "." else ".") if c in column.joined)
        text = column.joined.replace("\u2212", "-")
        for group in groups:
            text = text.replace(group, "")
        lines = io.BytesIO(text.replace(",", ".").replace("\0", "\n").encode())
        numbers = pandas.read_csv(lines, header=None, low_memory=False)[0].to_numpy()
        exact = numbers.dtype.kind in "iu" and len(numbers) == len(column.values)
        if not exact and mark not in column.joined and (cell := column.find(rf"{LONG}\0")):
            self.say("digits", column, cell)
            return None
        if mark == "," and (cell := column.find(r"[^\0]*,")):
            self.say("decimal-comma", column, cell, 1)
        if groups and (cell := column.find(rf"[^\0]*[{groups}]")):
            self.say("thousands", column, cell, 1)
        return numbers

    def typed(self, column: Column, shown: set[str]) -> Any:
        parsed = None
        if column.styles and (mark := self.decimal_mark(column, shown)):
            parsed = self.as_numbers(column, mark)
        elif column.styles and (cell := column.find(r"[^\0]*[.,]")):
            self.say("ambiguous", column, cell)
        elif len(column.rows) and all(cell in TRUTHS for cell in column.cells):
            parsed = [cell.lower() == "true" for cell in column.cells]
        if parsed is not None and len(parsed) == len(column.values):
            return parsed
        if parsed is not None:
            column.values[column.rows] = parsed
        return column.values

    def examine(self, number: int, values: Any) -> Column:
        """Takes an array of objects, and changes it."""
        column = Column(number, values)
        self.clean(column)
        self.classify(column)
        return column


def marks_shown(columns: list[Column]) -> set[str]:
    """The decimal marks that some column can be read with, and with no other."""
    return {c.styles for c in columns if c.styles == "." or (c.styles == "," and "," in c.joined)}


def as_series(values: Any) -> Any:
    """With the type that this pandas gives such values."""
    import pandas

    return pandas.Series(values).infer_objects()
