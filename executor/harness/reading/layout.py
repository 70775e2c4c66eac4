"""Finds the header row of a grid, and names the columns."""

import re
from collections.abc import Sequence
from itertools import count, zip_longest
from typing import Any
from unicodedata import normalize

from .cells import DATE, MISSING
from .notices import Options, ReadError, notice

Row = Sequence[Any]
# The header is looked for among this many rows.
HEAD_ROWS = 200
KINDS = (
    rf"(?P<year>(?:19|20)\d\d)|(?P<date>{DATE}|\d+:[\d:]+)|(?P<truth>(?i:true|false))"
    r"|(?P<number>[-+\u2212$€£]*\.?\d[\d.,'\s]*(?:[eE][-+]?\d+)?)|(?P<percent>[-\d.,]+ ?%)"
)
# What people write where a number is missing. A row that has one is data, not a header.
PLACEHOLDER = r"(?i)[-\u2013\u2014?.]+|n[./]?a\.?|nan|null|none|nil|unknown|missing|pending|tb[acd]"
TOTAL = r"(?i)((grand |sub-?)?totals?|sum|summe|gesamt(summe)?|total[ei]|totaal|suma|итого|合计):?"


def text_of(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()


def filled(row: Row) -> list[int]:
    return [place for place, cell in enumerate(row) if cell is not None and str(cell).strip()]


def kind_of(cell: Any) -> str:
    match = re.fullmatch(KINDS, text_of(cell))
    return (match and match.lastgroup) or "text"


def is_comment(row: Row) -> bool:
    """`#` and `#id` also name columns."""
    return re.match(r"#[ #]|//" if len(row) > 1 else "#|//", text_of(row[0])) is not None


def data_columns(rows: Sequence[Row]) -> dict[int, str]:
    """The columns whose first rows hold numbers, dates or the like, with the kind of each."""
    data = {}
    for place, cells in enumerate(zip_longest(*rows[:30])):
        kinds = [kind_of(it) for it in cells if text_of(it) not in MISSING]
        if kinds and kinds.count("text") * 4 <= len(kinds):
            data[place] = max(kinds, key=kinds.count)
    return data


def is_name(cell: Any, kind_below: str | None) -> bool:
    """Years and dates head columns too, but not columns of their own kind."""
    kind = kind_of(cell)
    return kind == "text" or (kind != "number" and kind_below not in (kind, None))


def reads_as_names(row: Row, data: dict[int, str]) -> bool:
    """A lone year or date over numbers is more likely one of them."""
    places = filled(row)
    heads = [text_of(row[place]) for place in places if place in data]
    return (
        all(is_name(row[place], data.get(place)) for place in places)
        and not any(re.fullmatch(PLACEHOLDER, it) for it in heads)
        and (len(heads) != 1 or kind_of(heads[0]) == "text")
    )


def header_index(rows: Sequence[Row]) -> int:
    """The first row with a value, unless two signs notice that a later one follows a title."""
    counts = ((index, len(filled(row))) for index, row in enumerate(rows))
    sizes = {index: 1 if is_comment(rows[index]) else size for index, size in counts if size}
    used, width = list(sizes), max(sizes.values(), default=0)
    for number, index in enumerate(used[1:], 1):
        row, above = rows[index], used[:number]
        if sizes[index] * 2 <= width or any(sizes[it] >= sizes[index] for it in above):
            continue
        data = data_columns(rows[index + 1 :])
        if not reads_as_names(row, data):
            break
        named = {place for it in above if sizes[it] > 1 for place in filled(rows[it])}
        # One word may as well name the first column, or the only one.
        is_phrase = index < used[-1] and len(" ".join(map(text_of, rows[above[0]])).split()) > 1
        is_short = all(len(rows[it]) < len(row) or sizes[it] == 1 for it in above)
        # Commas before a space may be those of a sentence.
        is_wide = len(row) > 2 and not any(str(it).startswith(" ") for it in row)
        has_gap = above[-1] < index - 1
        # A header such as `,,value` is narrow too, but does not start at the left.
        is_left = filled(rows[above[0]])[0] <= filled(row)[0]
        signs = (
            has_gap,
            is_left and all(sizes[it] * 2 <= width for it in above),
            # A name stands on a column of numbers that would otherwise have none.
            any(it in data and it not in named and row[it] not in MISSING for it in filled(row)),
            # A phrase stands over a wider row.
            is_left and is_phrase and is_short and is_wide,
            all(is_comment(rows[it]) and len(rows[it]) != len(row) for it in above),
        )
        if sum(signs) >= 2:
            return index
    return used[0] if used else 0


def check_header(rows: Sequence[Row], index: int, number: int) -> None:
    """Refuses a guessed header, in row `number` of the file, that looks like a row of data."""
    if title := next((text_of(it) for row in rows[:index] for it in row if text_of(it)), ""):
        notice("title", number, 0, title)
    row, data = rows[index], data_columns(rows[index + 1 :])
    heads = {place: text_of(row[place]) for place in filled(row) if place in data}
    doubtful = [cell for place, cell in heads.items() if not is_name(cell, data[place])]
    has_name = any(kind_of(cell) == "text" and cell not in MISSING for cell in heads.values())
    # pandas numbers its columns from 0. Beside a label, people also number theirs from 1.
    runs = ((0, 2), (1, 3)) if len(heads) < len(filled(row)) else ((0, 1),)
    are_numbered = any(
        doubtful == [str(first + n) for n in range(max(len(heads), least))] for first, least in runs
    )
    if doubtful and not (has_name or are_numbered):
        raise ReadError("headless", number, 0, ", ".join(map(text_of, row)))
    if doubtful or (heads and not has_name):
        notice("numeric-header", number, 0, ", ".join(map(text_of, row)))


def names_for(header: Row, width: int, options: Options) -> tuple[list[str], set[int]]:
    """A name for each column, and the places of those that the caller wants as text."""
    given = [normalize("NFC", text_of(cell)).replace("\xa0", " ") for cell in header]
    names: dict[str, int] = {}
    for place, name in enumerate(given + [""] * (width - len(given))):
        own = name or (f"Unnamed: {place}" if header else f"column_{place + 1}")
        if own in names:
            own = next(it for n in count(1) if (it := f"{own}.{n}") not in {*names, *given})
            notice("duplicate", place + 1, 0, own)
        names[own] = place
    wanted = [normalize("NFC", name.strip()) for name in options.text_columns]
    if unknown := [number for number, name in enumerate(wanted) if name not in names]:
        raise ReadError("no-column", unknown[0], 0, ", ".join(names))
    return list(names), {names[name] for name in wanted}


def table_of(columns: list[Any], header: Row, names: list[str]) -> Any:
    """Takes a Series for each column. Those that have neither a name nor a value are left out."""
    import pandas

    named = set(filled(header) if header else range(len(columns)))
    kept = [place for place, it in enumerate(columns) if place in named or it.notna().any()]
    for place in sorted(set(kept[1:]) - named):
        notice("unnamed", place + 1)
    frame = pandas.DataFrame({names[place]: columns[place] for place in kept}, copy=False)
    last = [it.iloc[-1] for it in columns if len(it) > 1 and pandas.notna(it.iloc[-1])]
    if last and (re.fullmatch(TOTAL, str(last[0])) or (len(last) == 1 and len(kept) > 2)):
        notice("total", len(frame), 0, last[0])
    return frame
