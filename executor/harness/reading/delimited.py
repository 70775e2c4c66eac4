"""Reads CSV, TSV and the like: finds the separator and the header, and builds the table."""

import re
from itertools import islice
from typing import Any

from . import cells, layout, rows
from .notices import Options, ReadError, notice

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "pipes", ",": "commas"}


def head_of(
    text: str, separator: str, start: int, options: Options
) -> tuple[list[rows.Record], int]:
    """The first records, and the index among them of the header or, without one, the first row."""
    head = rows.first_records(text, separator, start)
    grid = [it.fields for it in head]
    if options.header is None:
        return head, layout.header_index(grid)
    index = next((number for number, row in enumerate(grid) if layout.filled(row)), None)
    if options.header != "none" and index != 0:
        raise ReadError("no-header", options.header)
    return head, index or 0


def find_separator(text: str, start: int, expected: str, options: Options) -> str:
    """The one that splits the header, and the most lines into as many fields."""
    scores = {}
    for it in (it for it in SEPARATORS if text.find(it, start, start + (1 << 16)) >= 0):
        head, index = head_of(text, it, start, options)
        if len(names := head[index].fields) > 1:
            share = sum(len(record.fields) == len(names) for record in head) / len(head)
            # If the rows below are uneven, the supposed title is the header of a single column.
            below = [len(row.fields) for row in head[index + 1 :] if layout.filled(row.fields)]
            if index and below.count(len(names)) * 2 < len(below):
                continue
            # A tab is hardly ever part of a value. A mark before a space often is.
            scores[it] = share, it == "\t", it != options.decimal, names[-1][:1] != " "
    best = [it for it in scores if scores[it] == max(scores.values())]
    if len(best) > 1:
        raise ReadError("separators", 0, 0, " ".join(best))
    if best and best[0] != expected:
        notice(SEPARATORS[best[0]])
    return best[0] if best else ";" if options.decimal == expected else expected


def without_padding(text: str, separator: str, header: rows.Record) -> str:
    """Spaces around the header's separators are the file's layout, and no part of its values."""
    mark = re.escape(separator)
    gaps = re.findall(rf"( *){mark}( *)", re.sub(rows.QUOTED, "x", text[header.start : header.end]))
    if separator == " " or sum(map(any, gaps)) * 2 <= len(gaps):
        return text
    padding = rf"(?<![^{mark}\r\n])(?: *({rows.QUOTED})| +)| +(?![^{mark}\r\n])"
    return text[: header.start] + re.sub(padding, lambda it: it[1], text[header.start :])


def read(text: str, expected: str, options: Options) -> Any:
    """`expected` is the separator that the file's name implies, and that needs no notice."""
    text = text if "\n" in text else text.replace("\r", "\n")
    # Python's csv module writes these on Windows, where each line feed then gets a carriage return.
    text = text.replace("\r\n", "\n") if re.match(r"[^\r\n]*\r\r\n", text) else text
    hint = re.match(r'(?i)"?sep=([\t !#-/:-@|~^])"?[,;\t ]*\r?\n(?=\s*\S)', text)
    start = hint.end() if hint else 0
    if options.header not in (None, "none", 1):
        ends = islice(re.finditer(r"\r\n?|\n", text), options.header - 2, None)
        start = next((it.end() for it in ends), len(text))
    separator = (options.separator or (hint[1] if hint else "")).replace("tab", "\t")
    separator = separator or find_separator(text, start, expected, options)
    head, index = head_of(text, separator, start, options)
    first, line = head[index], rows.line_at(text, head[index].start)
    if first.has_open_quote or not layout.filled(first.fields):
        raise ReadError("open-quote" if first.has_open_quote else "empty", line)
    if options.header is None:
        layout.check_header([it.fields for it in head], index, line)
    text, width = without_padding(text, separator, first), len(first.fields)
    head = rows.first_records(text, separator, first.start)
    header, start = (
        ([], first.start) if options.header == "none" else (first.fields, head.pop(0).end)
    )
    lines = [it.fields[0].strip() for it in (first, *head[:1]) if width == 1]
    if not (options.separator or options.decimal) and re.search(
        r"[,;|\t]|\S +\S+ +\S", "\n".join(lines)
    ):
        notice("one-column")
    names, wanted = layout.names_for(header, width, options)
    takes_points = (options.decimal or ("," if separator == ";" else ".")) == "."
    samples = [[row for it in head for row in it.fields[n : n + 1]] for n in range(width)]
    plain = [
        rows.plain_pattern(it, takes_points) if separator in SEPARATORS and n not in wanted else ""
        for n, it in enumerate(samples)
    ]
    columns = rows.read(text, start, separator, layout.filled(first.fields)[-1] + 1, plain)
    rest = (n for n in range(width) if not plain[n] and n not in wanted)
    texts = [cells.Column(n, columns[n].tolist()) for n in rest]
    has_points = any(it not in ("", rows.INTEGER) for it in plain)
    given = cells.NumberStyle(options.decimal, True, True) if options.decimal else None
    style = given or cells.number_style_of(texts, separator, has_points)
    for column in texts:
        columns[column.place] = cells.from_text(column, style)
    for place in wanted:
        columns[place] = cells.as_text(columns[place].tolist(), [])
    return layout.table_of(columns, header, names)
