"""CSV and its relatives. pandas reads the rows; `csv` reads the head, and any doubtful file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import islice
from typing import Any, NamedTuple

from . import cells, layout
from .remarks import RefusedError, notice

# In the order of preference: a tab is hardly ever part of a value, and a comma often.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "pipes", ",": "commas"}
HEAD_BYTES = 1 << 20
LONGEST_FIELD = (1 << 31) - 1


class Record(NamedTuple):
    line: int
    fields: list[str]
    text: str


def records(text: bytes, separator: str) -> Iterator[Record]:
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in io.BytesIO(text):
            taken.append(line.decode(errors="ignore"))
            yield taken[-1]

    number = 1
    for fields in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
        yield Record(number, fields, "".join(taken))
        number += len(taken)
        taken.clear()


def head_of(text: bytes, separator: str) -> list[Record]:
    return list(islice(records(text, separator), layout.HEAD_ROWS))


def find_separator(text: bytes) -> str:
    """The one that splits the most lines into the same number of fields, the header among them."""

    def score(separator: str) -> float:
        rows: list[layout.Row] = [r.fields for r in head_of(text[:HEAD_BYTES], separator)]
        widths = Counter(len(r) for r in rows if layout.filled(r) and not layout.is_comment(r))
        if not widths or len(rows[index := layout.header_index(rows)]) < 2:
            return 0
        # One value that holds the character does not make a title of all above it.
        if any(map(layout.filled, rows[:index])) and sum(len(r) > 1 for r in rows[index:]) < 2:
            return 0
        return max((n for width, n in widths.items() if width > 1), default=0) / widths.total()

    scores = {it: score(it) for it in SEPARATORS if it.encode() in text[:HEAD_BYTES]}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def check_quotes(record: Record, separator: str) -> None:
    """A stray quote swallows the lines up to the next one, which then ends no value."""
    unpadded = re.sub(rf'" +(?={re.escape(separator)}|\r?$)', '"', record.text, flags=re.M)
    lines = io.StringIO(unpadded)
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as problem:
        if "\n" in record.text.rstrip() or "end of data" in str(problem):
            raise RefusedError("open-quote", record.line, 0, record.text) from None


def check_rows(body: bytes, separator: str, header: Record) -> tuple[bytes, int]:
    """Refuses a ragged row. Gives the body without notes at its end, and the widest row's size."""
    named = max(place for place, name in enumerate(header.fields, 1) if name.strip())
    widest = len(header.fields)
    start = header.line + header.text.count("\n") - 1
    footer: Record | None = None
    size = 0
    after_gap = False
    for record in records(body, separator):
        record = record._replace(line=start + record.line)
        fields = record.fields
        if '"' in record.text and (record.text.count("\n") != 1 or record.text.count('"') % 2):
            check_quotes(record, separator)
        blank = not any(map(str.strip, fields))
        if not blank and len(fields) < named:
            is_note = len(fields) * 2 <= named and not layout.is_datum(fields[0])
            if not (layout.is_comment(fields) or (is_note and (after_gap or footer))):
                code = "short-row" if record.text.endswith("\n") else "cut-short"
                raise RefusedError(code, record.line, named, record.text)
            footer = footer or record
        elif footer and not blank:
            raise RefusedError("short-row", footer.line, named, footer.text)
        elif any(map(str.strip, fields[len(header.fields) :])):
            raise RefusedError("long-row", record.line, len(header.fields), record.text)
        if not footer:
            size += len(record.text.encode())
            widest = max(widest, len(fields))
        after_gap = blank
    if footer:
        notice("footer", footer.line, 0, footer.text)
    return body[:size], widest


def parse(body: bytes, separator: str, width: int, **options: Any) -> Any:
    import pandas

    # Text is examined as Python's own strings, so it is not yet turned into Arrow's.
    has_strings = hasattr(getattr(pandas.options, "future", None), "infer_string")
    with pandas.option_context("future.infer_string", False) if has_strings else nullcontext():
        source = io.BytesIO(body)
        return pandas.read_csv(
            source, sep=separator, names=range(width), skipinitialspace=True, **options
        )


def is_regular(frame: Any, body: bytes, separator: str) -> bool:
    """Whether each line surely became one row, with all its fields."""
    import pandas

    if not isinstance(frame.index, pandas.RangeIndex):
        return False
    quoted = b'"' in body
    if quoted and body.count(b"\n") + (not body.endswith(b"\n")) != len(frame):
        return False
    if not frame.iloc[:, -1].hasnans:
        return True
    found, expected = body.count(separator.encode()), len(frame) * (len(frame.columns) - 1)
    for place in frame.columns[frame.dtypes == "object"] if quoted else ():
        if found > expected:
            found -= "".join(map(str, frame[place].tolist())).count(separator)
    return found == expected


def parse_rows(body: bytes, separator: str, header: Record) -> tuple[Any, bytes]:
    import pandas

    # pandas would take the surplus fields of a first row for an index.
    first = next((r.fields for r in records(body, separator) if r.text.strip()), [])
    width = len(header.fields)
    try:
        frame = parse(body, separator, width) if len(first) <= width else None
    except pandas.errors.ParserError as problem:
        if "out of memory" in str(problem):
            raise
        frame = None
    if frame is None or not is_regular(frame, body, separator):
        rows, widest = check_rows(body, separator, header)
        if frame is None or (len(rows), widest) != (len(body), width):
            return parse(rows, separator, widest), rows
    return frame, body


def may_have_lost(frame: Any, body: bytes, separator: str) -> list[int]:
    """The columns whose values may not say all that their text did."""
    from pandas.api.types import infer_dtype

    borders = separator.encode() + b'\n" '
    shapes = (
        b"," + body.translate(bytes.maketrans(borders + b"\r23456789", b"," * 5 + b"1" * 8)) + b","
    )
    padded = re.search(rb",0[01]+,", shapes) or (b"+" in body and re.search(rb",\+[01]{7}", shapes))
    doubtful = []
    has_words = any(word[:1] in body and word in body for word in map(str.encode, cells.WORDS))
    for place, column in frame.items():
        kind = column.dtype.kind
        # pandas types a long file piece by piece.
        uneven = kind == "O" and infer_dtype(column) not in ("string", "boolean")
        rounded = kind == "f" and column.abs().max() >= 1 << 53
        blanked = has_words and (column.hasnans if kind == "O" else column.isna().all())
        if uneven or rounded or blanked or (kind in "iuf" and padded):
            doubtful.append(place)
    return doubtful


def shows_decimals(column: Any) -> bool:
    """Whether some value's point cannot have stood for thousands."""
    sizes = column[column % 1 > 0].abs()
    return bool(((sizes < 1) | (sizes > 1000) | ((sizes.round(3) - sizes).abs() > 1e-9)).any())


def give_types(frame: Any, body: bytes, separator: str) -> Any:
    import pandas

    width = len(frame.columns)
    typist = cells.Typist(separator)

    def as_text(places: list[int]) -> dict[int, Any]:
        if not places:
            return {}
        # `usecols` takes the width from the first row, which may lack its trailing separators.
        text = parse(body, separator, width, dtype=dict.fromkeys(places, object), na_filter=False)
        return {place: text[place].to_numpy(object, copy=True) for place in places}

    maybe_empty = width > 1 and frame[0].hasnans and frame.isna().all(axis=1).any()
    texts = as_text(list(frame) if maybe_empty else may_have_lost(frame, body, separator))
    if maybe_empty:
        rows = [any(map(str.strip, row)) for row in zip(*texts.values(), strict=True)]
        texts = {place: values[rows] for place, values in texts.items()}
        if not all(rows):
            notice("empty-rows", rows.count(False))
    for place in frame.columns[frame.dtypes == "object"].difference(list(texts)):
        texts[place] = frame[place].to_numpy(copy=True)
    columns = {place: typist.examine(place + 1, texts[place]) for place in sorted(texts)}

    # pandas has read 1.234 as a decimal. That stands among commas, unless some cell has one.
    floats = [p for p in frame if p not in columns and frame[p].dtype.kind == "f"]
    shown = set()
    if b"." in body and (separator != "," or any("," in c.styles for c in columns.values())):
        unsure = [place for place in floats if not shows_decimals(frame[place])]
        shown = {"."} if len(unsure) < len(floats) else set()
        if not shown or "," in cells.marks_shown(list(columns.values())):
            for place, values in as_text(unsure).items():
                columns[place] = typist.examine(place + 1, values)
    shown |= cells.marks_shown(list(columns.values()))
    return pandas.DataFrame(
        {
            place: cells.as_series(typist.typed(columns[place], shown))
            if place in columns
            else frame[place]
            for place in frame
        },
        copy=False,
    )


def without_oddities(text: bytes) -> bytes:
    """Lone carriage returns, and the NULs that pad a value: pandas would cut it at the first."""
    if b"\r" in text and text.count(b"\r") != text.count(b"\r\n"):
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in text:
        if inner := re.search(rb'\0[^\0,;|\t\r\n" ]', text):
            raise RefusedError("control", text.count(b"\n", 0, inner.start()) + 1)
        text = text.replace(b"\0", b"")
    return text


def read_table(text: bytes, expected: str) -> Any:
    text = without_oddities(text)
    if hint := re.match(rb'"?sep=([\t -~])"?[,;\t ]*(?=\r?\n)', text, re.I):
        separator, text = hint[1].decode(), text[hint.end() :]
    else:
        separator = find_separator(text)
    head = head_of(text, separator)
    index = layout.header_index([record.fields for record in head])
    header = head[index]
    check_quotes(header, separator)
    if not hint and separator != expected and len(header.fields) > 1:
        notice(SEPARATORS[separator])
    if titles := [record.text for record in head[:index] if layout.filled(record.fields)]:
        notice("title", header.line, 0, titles[0])
    words = {len(record.text.split()) for record in head[index:] if record.fields}
    if len(header.fields) == 1 and len(head) > index + 1:
        if re.search(r"[,;\t]", header.fields[0]):
            notice("quoted-lines")
        elif len(words) == 1 and words != {1}:
            notice("spaces")
    body = text[sum(len(record.text.encode()) for record in head[: index + 1]) :]
    frame, body = parse_rows(body, separator, header)
    if len(frame):
        frame = give_types(frame, body, separator)
    frame = layout.name_columns(frame, header.fields)
    layout.note_doubts(frame)
    return frame


def read(text: bytes, expected: str) -> Any:
    """`expected` is the separator that the file's name implies, and that needs no notice."""
    limit = csv.field_size_limit(LONGEST_FIELD)
    try:
        return read_table(text, expected)
    finally:
        csv.field_size_limit(limit)
