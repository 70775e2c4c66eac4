"""Reads the rows of delimited text. One pattern checks the plain ones, and pandas parses them."""

import io
import re
from collections.abc import Iterator
from itertools import groupby, islice, takewhile
from typing import Any, NamedTuple

from ..exact_json import FLOAT_DIGITS, fits_float
from . import cells, layout
from .notices import ReadError, notice

QUOTED = r'"[^"]*(?:""[^"]*)*"'
MARKERS = "|".join(map(re.escape, sorted(cells.MISSING)))
WHOLE = r"-?(?:[1-9][0-9]{0,%d}|0)"
INTEGER = WHOLE % (FLOAT_DIGITS - 1)
# A float as a program prints it, with up to 17 digits.
PRINTED = r"-?(?:(?![0-9.]{19})[1-9][0-9]{0,10}(?:\.[0-9]+)?|0\.0{0,4}[0-9]{1,17}|0)(?:e-[0-9]{2})?"
# Each new pattern costs time, so after so many no column counts as plain any longer.
MOST_PATTERNS = 20


class Record(NamedTuple):
    start: int
    end: int
    fields: list[str]
    has_open_quote: bool


def line_at(text: str, offset: int) -> int:
    return 1 + sum(text.count(it, 0, offset) for it in "\r\n") - text.count("\r\n", 0, offset)


def records(text: str, separator: str, start: int) -> Iterator[Record]:
    """Unlike `csv`, it keeps quotes that do not enclose a whole field, as in `"Hi" she said`."""
    mark, gap = re.escape(separator), "" if separator == " " else " *"
    field = re.compile(rf"(?:{gap}({QUOTED}){gap}|([^{mark}\r\n]*))({mark}|\r\n?|\n|\Z)")
    fields, has_open_quote = [], False
    for match in field.finditer(text, start):
        quoted, plain, after = match.groups()
        fields.append(quoted[1:-1].replace('""', '"') if quoted else plain)
        has_open_quote |= not quoted and plain[:1] == '"' and plain.count('"') % 2 == 1
        if after != separator and start < len(text):
            yield Record(start, match.end(), fields, has_open_quote)
            start, fields, has_open_quote = match.end(), [], False


def first_records(text: str, separator: str, start: int) -> list[Record]:
    """Fewer of a wide table's."""
    head = enumerate(islice(records(text, separator, start), layout.HEAD_ROWS))
    return [it for _, it in takewhile(lambda it: it[0] < 20 or it[1].end - start < 1 << 16, head)]


def plain_pattern(sample: list[str], takes_points: bool) -> str:
    """A pattern for the sample's number format, if pandas parses that format as cells.py does."""
    sample = [it for it in sample if it not in cells.MISSING]

    def fits(pattern: str) -> bool:
        return all(map(re.compile(pattern).fullmatch, sample))

    # In a column of nothing but 1.234, the point may stand for thousands.
    if not (takes_points and fits(PRINTED)) or fits(cells.NUMBER[","]):
        return INTEGER if sample and fits(INTEGER) else ""
    if any(len(it) > FLOAT_DIGITS or "e" in it for it in sample):
        return PRINTED if all(map(fits_float, sample)) else ""
    places = max(len(it.partition(".")[2]) for it in sample)
    most = max(places, 6)
    shortest = WHOLE % (FLOAT_DIGITS - 1 - most) + rf"(?:\.[0-9]{{1,{most}}}(?<![0-9]0))?"
    fixed = WHOLE % (FLOAT_DIGITS - 1 - places) + rf"(?:\.[0-9]{{{places}}})?"
    return next(filter(fits, (shortest, fixed)), "")


def pattern_of_rows(plain: list[str], separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    text = rf'[^{mark}"\r\n]*|{QUOTED}'
    *fields, last = (f'{it}|"(?:{it}|)"|{MARKERS}' if it else text for it in plain)
    runs = ((f"(?:{field}){mark}", len(list(same))) for field, same in groupby(fields))
    # A counted group is slower to match, and a long pattern slower to compile.
    row = "".join(it * n if n < 9 else f"(?:{it}){{{n}}}" for it, n in runs) + f"(?:{last})"
    # Some programs end each row with a separator.
    row += f"{mark}*" if len(plain) > 1 else ""
    # No blank row, and few at a time: the matcher keeps a little memory for each field.
    return re.compile(rf'(?:(?![{mark} \t"]*[\r\n]){row}\r?\n){{1,{2000 // len(plain) + 1}}}')


def are_footnotes(rest: Iterator[Record]) -> bool:
    """Whether the lines are comments or sentences, whose commas have a space behind them."""
    return all(
        layout.kind_of(it[0]) == "text"
        and (layout.is_comment(it) or all(f[:1] == " " for f in it[1:]))
        for it in (record.fields for record in rest)
        if layout.filled(it)
    )


def read(text: str, start: int, separator: str, named: int, plain: list[str]) -> list[Any]:
    """A Series for each column: of numbers if each cell matches its `plain` pattern, else of text.

    Clears each pattern that a cell does not match. Each row must have the first `named` fields.
    """
    import pandas

    width, out = len(plain), io.BytesIO()
    out.write(separator.join(f'"{place}"' for place in range(width)).encode() + b"\n")
    pattern, patterns, gap, left_out = pattern_of_rows(plain, separator), 1, 0, 0
    while start < len(text):
        if match := pattern.match(text, start):
            rows, end = match[0], match.end()
        else:
            _, end, fields, has_open_quote = next(records(text, separator, start))
            # One column has no separators, so its missing value is written "".
            if not layout.filled(fields) and (width > 1 or '"' not in text[start:end]):
                start, gap = end, gap + 1
                continue
            is_short = len(fields) < named
            if (
                is_short
                and (gap or layout.is_comment(fields))
                and are_footnotes(records(text, separator, start))
            ):
                notice("footer", line_at(text, start), 0, text[start:end])
                break
            # In one column, a separator at the end is as likely a part of the value.
            is_long = len(fields) > width == 1 or layout.filled(fields[width:])
            if has_open_quote or is_short or is_long:
                code = "open-quote" if has_open_quote else "short-row" if is_short else "long-row"
                raise ReadError(code, line_at(text, start), named, text[start:end])
            fields = (fields + [""] * width)[:width]
            pairs = zip(plain, fields, strict=True)
            kept = [it if it and re.fullmatch(f"{it}|{MARKERS}", f) else "" for it, f in pairs]
            if kept != plain:
                plain[:] = kept if patterns < MOST_PATTERNS else [""] * width
                pattern, patterns = pattern_of_rows(plain, separator), patterns + 1
            rows = separator.join('"' + it.replace('"', '""') + '"' for it in fields) + "\n"
        out.write(rows.encode())
        start, gap, left_out = end, 0, left_out + gap
    if left_out:
        notice("empty-rows", left_out)
    out.seek(0)
    frame = pandas.read_csv(
        out,
        sep=separator,
        usecols=range(width),
        index_col=False,
        dtype={str(place): object for place, it in enumerate(plain) if not it},
        na_values={str(place): cells.MISSING for place, it in enumerate(plain) if it},
        keep_default_na=False,
        skip_blank_lines=False,
        # The faster parser is exact for up to 15 digits.
        float_precision="round_trip" if PRINTED in plain else "high",
    )
    return [column for _, column in frame.items()]
