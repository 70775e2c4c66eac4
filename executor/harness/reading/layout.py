"""Where a table lies in a grid of cells, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

from .remarks import RefusedError, notice

Row = Sequence[Any]
# The header is looked for among this many rows.
HEAD_ROWS = 200
DATUM = r"[-+(]?\d[\d.,:/ -]*"
YEAR = r"(1[89]|2[01])\d\d"
TOTAL = r"(?i)((grand |sub-?)?totals?|sum|summe|gesamt(summe)?|total[ei]|totaal|suma|итого|合计):?"


def text_of(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()


def filled(row: Row) -> int:
    return sum(1 for cell in row if text_of(cell))


def is_datum(cell: Any) -> bool:
    return re.fullmatch(DATUM, text_of(cell)) is not None


def is_comment(row: Row) -> bool:
    """`#` and `#id` also name columns."""
    first = text_of(row[0])
    return first.startswith(("#", "//")) and (first[1:2] in (" ", "#", "/") or filled(row) == 1)


def could_name(row: Row) -> bool:
    """Years and dates head columns too, but then no other numbers stand beside them."""
    data = [text_of(cell) for cell in row if is_datum(cell)]
    periods = all(re.fullmatch(YEAR + r"(-\d\d.*)?", cell) for cell in data)
    return not data or (periods and len(data) > 1 and not is_datum(row[0]))


def usual_width(rows: list[Row]) -> int:
    """How many cells a header would fill, however long the title and however sparse the data."""
    counts = [filled(row) for row in rows]
    uses = Counter(place for row in rows for place, cell in enumerate(row) if text_of(cell))
    in_use = min(sum(count > 1 for count in uses.values()), max(counts))
    medians = (sorted(part)[len(part) // 2] for part in (counts, counts[len(counts) // 2 :]))
    return max(in_use, *medians)


def header_index(rows: list[Row]) -> int:
    """Rows are passed over only if they look like a title and the next looks like a header."""
    used = [index for index, row in enumerate(rows) if filled(row)]
    if not used:
        raise RefusedError("empty")
    plain = [index for index in used if not is_comment(rows[index])] or used
    width = usual_width([rows[index] for index in plain])

    def is_full(row: Row) -> bool:
        # The corner above an index is empty.
        return filled(row) + (not text_of(row[0]) and filled(row) > 1) >= width

    found = next(index for index in plain if is_full(rows[index]))
    if width == 2 and not text_of(rows[plain[0]][0]):
        found = plain[0]
    above = [rows[index] for index in plain if index < found]
    has_data = any(is_datum(cell) for row in rows[found + 1 :] for cell in row)
    set_apart = found > 0 and not filled(rows[found - 1])
    narrow = all(filled(row) == 1 or filled(row) * 2 <= width for row in above)
    even = len({len(rows[index]) for index in plain if index >= found}) == 1
    if could_name(rows[found]):
        if not above or has_data or set_apart or (narrow and even):
            return found
    elif narrow and (set_apart or (above and width > 2 and all(filled(r) == 1 for r in above))):
        return found
    # numpy writes its header as a comment.
    before = [index for index in used if index < plain[0]]
    if before and filled(rows[before[-1]]) == width > 1 and not could_name(rows[plain[0]]):
        return before[-1]
    return plain[0]


def name_columns(frame: Any, header: Row) -> Any:
    """Takes a frame with numbered columns, and drops those that have neither name nor value."""
    names: dict[int, Any] = {}
    given = {text_of(cell) for cell in header}
    taken = set()
    for place in frame.columns:
        cell = header[place] if place < len(header) else None
        name = normalize("NFC", text_of(cell).replace("\xa0", " "))
        if not name:
            if frame[place].isna().all():
                continue
            if names:
                notice("unnamed", len(names) + 1)
            name = f"Unnamed: {len(names)}"
        if name in taken:
            free = (f"{name}.{n}" for n in range(1, len(frame.columns) + 1))
            name = next(it for it in free if it not in taken and it not in given)
            notice("duplicate", len(names) + 1, 0, name)
        taken.add(name)
        names[place] = name
    if len(names) < len(frame.columns):
        frame = frame[list(names)].copy()
    frame.columns = list(names.values())
    return frame


def note_doubts(frame: Any) -> None:
    """About rows that may not be what their place says."""
    import pandas

    heads = [name for name, kind in frame.dtypes.items() if kind.kind in "iuf"]
    numbered = list(frame.columns) == [str(n) for n in range(len(frame.columns))]
    if heads and all(map(is_datum, heads)) and not could_name(list(frame.columns)) and not numbered:
        notice("numeric-header", 0, 0, ", ".join(frame.columns))
    for cell in frame.iloc[-1, :3] if len(frame) > 1 else ():
        if isinstance(cell, str) and re.fullmatch(TOTAL, cell):
            notice("total", len(frame), 0, cell)
        if not pandas.isna(cell):
            break
