"""xlsx, through openpyxl."""

import datetime
import io
import re
from itertools import islice
from typing import Any

from . import cells, layout
from .remarks import RefusedError, notice


def open_book(content: bytes, values: bool) -> Any:
    import openpyxl

    book = openpyxl.load_workbook(
        io.BytesIO(content), read_only=True, data_only=values, keep_links=False
    )
    for sheet in book.worksheets:
        # Some writers record a wrong size, and the rows beyond it would be lost.
        sheet.reset_dimensions()
    return book


def choose_sheet(sheets: list[Any]) -> int:
    """The first that holds the most like a table; a hidden one only if there is no other."""

    def merit(sheet: Any) -> tuple[bool, bool, bool, bool]:
        head = islice(sheet.iter_rows(values_only=True), layout.HEAD_ROWS)
        widths = [layout.filled(row) for row in head]
        rows = sum(width > 1 for width in widths)
        return any(widths), sheet.sheet_state == "visible", rows > 1, rows > 0

    merits = [merit(sheet) for sheet in sheets]
    best = merits.index(max(merits))
    if sum(it[0] for it in merits) > 1:
        notice("sheet", best + 1, len(sheets), sheets[best].title)
    return best


def read_grid(sheet: Any) -> tuple[list[layout.Row], set[tuple[int, int]]]:
    """The values, and the places of the cells that exist and have none."""
    grid: list[layout.Row] = []
    blanks = set()
    has_errors = False
    for number, row in enumerate(sheet.iter_rows(), 1):
        values = [cell.value for cell in row]
        for place, cell in enumerate(row):
            if cell.data_type == "e":
                if not has_errors:
                    notice("error-cells", number, 0, cell.value)
                has_errors, values[place] = True, None
            elif cell.value is None and cell.data_type == "n" and hasattr(cell, "row"):
                blanks.add((number, place + 1))
        while values and values[-1] is None:
            values.pop()
        grid.append(values)
    return grid, blanks


def check_formulas(sheet: Any, blanks: set[tuple[int, int]]) -> None:
    """A library that writes a formula does not compute it."""
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        for place, formula in enumerate(row, 1):
            if formula is not None and (number, place) in blanks:
                raise RefusedError("formula", number, place, getattr(formula, "text", formula))


def give_types(rows: list[layout.Row], width: int) -> Any:
    import numpy
    import pandas

    typist = cells.Typist()
    columns = []
    for place in range(width):
        values = numpy.full(len(rows), numpy.nan, object)
        for number, row in enumerate(rows):
            if place < len(row) and (cell := row[place]) is not None:
                # A workbook does not tell whole numbers from others.
                whole = type(cell) is float and cell.is_integer() and abs(cell) < 1 << 53
                values[number] = int(cell) if whole else cell
        dated = [isinstance(cell, datetime.date) for cell in values]
        if not any(dated):
            columns.append(typist.examine(place + 1, values))
            continue
        columns.append(column := cells.Column(place + 1, values))
        typist.clean(column)
        for number in numpy.flatnonzero(~pandas.isna(values) & ~numpy.array(dated))[:1]:
            typist.say("mixed-dates", column, (int(number) + 1, str(values[number])))
    shown = cells.marks_shown(columns)
    return pandas.DataFrame(
        {place: cells.as_series(typist.typed(it, shown)) for place, it in enumerate(columns)}
    )


def read(content: bytes) -> Any:
    sheets = open_book(content, values=True).worksheets
    if not sheets:
        raise RefusedError("empty")
    chosen = choose_sheet(sheets)
    grid, blanks = read_grid(sheets[chosen])
    with sheets[chosen]._get_source() as source:
        markup = source.read()
    if blanks and re.search(rb"[<:]f[ >]", markup):
        check_formulas(open_book(content, values=False).worksheets[chosen], blanks)
    if b"mergeCell " in markup:
        notice("merged")
    del markup
    start = next((number for number, row in enumerate(grid) if layout.filled(row)), 0)
    index = start + layout.header_index(grid[start : start + layout.HEAD_ROWS])
    if index > start:
        notice("sheet-title", index + 1, 0, next(filter(layout.text_of, grid[start]), ""))
    used = [number for number in range(index + 1, len(grid)) if layout.filled(grid[number])]
    if used and (empty := used[-1] - index - len(used)):
        notice("empty-rows", empty)
    rows = [grid[number] for number in used]
    header = [
        cell.date() if type(cell) is datetime.datetime and cell.time() == datetime.time() else cell
        for cell in grid[index]
    ]
    frame = layout.name_columns(give_types(rows, max(map(len, [header, *rows]))), header)
    layout.note_doubts(frame)
    return frame
