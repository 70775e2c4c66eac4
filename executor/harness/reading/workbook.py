"""Reads xlsx, through openpyxl. A cell keeps the type that it is stored with."""

import datetime
import io
import re
from itertools import islice
from math import nan
from typing import Any

from . import cells, layout
from .notices import Options, ReadError, notice

# A cell with a formula: its attributes, the formula, and the value that was saved for it.
FORMULA = (
    rb"<(?:\w+:)?c\b([^>]*)>\s*<(?:\w+:)?f\b[^>]*>([^<]*)(?:</[\w:]+>\s*)?"
    rb"(?:<(?:\w+:)?v\b[^>]*>([^<]*))?"
)


def choose_sheet(sheets: list[Any], name: str | None) -> Any:
    """The first of those that look most like a table; a hidden one only if there is no other."""
    titles = [sheet.title for sheet in sheets]
    if name and name not in titles:
        raise ReadError("no-sheet", 0, 0, ", ".join(titles))
    scores = []
    for sheet in sheets:
        # Some writers record a wrong size, and the rows beyond it would be lost.
        sheet.reset_dimensions()
        head = islice(sheet.iter_rows(values_only=True), 0 if name else layout.HEAD_ROWS)
        widths = [len(layout.filled(row)) for row in head]
        scores.append(
            (any(widths), sheet.sheet_state == "visible", min(sum(n > 1 for n in widths), 2))
        )
    best = titles.index(name) if name else scores.index(max(scores))
    if sum(it[0] for it in scores) > 1:
        notice("sheet", best + 1, len(sheets), titles[best])
    return sheets[best]


def value_of(cell: Any) -> Any:
    value = cell.value
    if cell.data_type == "e":
        notice("error-cells", cell.row, cell.column, value)
        return None
    if type(value) is str:
        # How a workbook escapes a carriage return and the other controls.
        return re.sub("_x(00[01][0-9A-F])_", lambda it: chr(int(it[1], 16)), value) or None
    # Before 3.1, openpyxl takes a duration such as 36:00 for a day of January 1900.
    if type(value) in (datetime.time, datetime.datetime) and re.match(
        r"\[[hms]", cell.number_format
    ):
        from openpyxl.utils.datetime import to_excel

        return datetime.timedelta(
            seconds=round(to_excel(value, cell.parent.parent.epoch) * 86400, 3)
        )
    # A workbook does not tell whole numbers from others.
    if type(value) is float and value.is_integer() and abs(value) < cells.LARGEST_EXACT:
        value = int(value)
    # A format such as 00000 shows a code with its leading zeros.
    is_code = type(value) is int and re.fullmatch(r"0[-\\0]*00", cell.number_format)
    return str(value).zfill(cell.number_format.count("0")) if is_code else value


def check_formulas(markup: bytes, settings: bytes) -> None:
    """A library computes no formula. It saves no value, or saves 0 and marks the book as stale."""
    formulas = re.findall(FORMULA, markup) if re.search(rb"[<:]f[ >/]", markup) else []
    is_stale = re.search(rb"fullCalcOnLoad=.[1t]", settings) and all(
        it[2] == b"0" for it in formulas
    )
    for attributes, formula, value in formulas:
        if is_stale or not (value or re.search(rb"\bt=.(str|inlineStr)", attributes)):
            row = re.search(rb"\br=.[A-Z]+(\d+)", attributes)
            raise ReadError("formula", int(row[1]) if row else 0, 0, f"={formula.decode()}")


def fill_merged(grid: list[list[Any]], markup: bytes) -> None:
    """A label that spans rows belongs to each. A number would be counted in each."""
    from openpyxl.utils import range_boundaries

    for span in re.findall(rb"mergeCell ref=.([A-Z]+\d+:[A-Z]+\d+)", markup):
        notice("merged")
        column, top, _, bottom = range_boundaries(span.decode())
        rows = [row for row in grid[top - 1 : bottom] if layout.filled(row) and column <= len(row)]
        for row in rows if rows and isinstance(rows[0][column - 1], str | datetime.date) else ():
            row[column - 1] = rows[0][column - 1]


def cell_text(cell: Any) -> str:
    """A date is stored with a time of day."""
    is_day = type(cell) is datetime.datetime and cell.time() == datetime.time()
    return "" if cell is None else str(cell.date() if is_day else cell)


def series_of(place: int, values: list[Any]) -> Any:
    texts = {it.strip() for it in values if type(it) is str}
    # Among numbers or dates, "N/A" is no value.
    if texts <= cells.MISSING and any(it is not None and type(it) is not str for it in values):
        values = [None if type(it) is str else it for it in values]
    return cells.from_stored(place, [nan if it is None else it for it in values])


def read(content: bytes, settings: bytes, options: Options) -> Any:
    """`settings` is the archive's xl/workbook.xml."""
    import openpyxl

    book = openpyxl.load_workbook(
        io.BytesIO(content), read_only=True, data_only=True, keep_links=False
    )
    sheet = choose_sheet(book.worksheets, options.sheet)
    with sheet._get_source() as source:
        check_formulas(markup := source.read(), settings)
    grid = [list(map(value_of, row)) for row in sheet.iter_rows()]
    if not (ends := {n: it[-1] + 1 for n, row in enumerate(grid) if (it := layout.filled(row))}):
        raise ReadError("empty")
    width, first = max(ends.values()), min(ends)
    grid = [(row + [None] * width)[:width] if n in ends else [] for n, row in enumerate(grid)]
    fill_merged(grid, markup)
    # The number of the header's row is also the index of the first row below it.
    number = first if options.header == "none" else options.header
    if number is None:
        index = layout.header_index(head := grid[first : first + layout.HEAD_ROWS])
        layout.check_header(head, index, number := first + index + 1)
    if options.header != "none" and number - 1 not in ends:
        raise ReadError("no-header", number)
    header = [] if options.header == "none" else list(map(cell_text, grid[number - 1]))
    rows = [row for row in grid[number:] if row]
    if empty := max(ends) + 1 - number - len(rows):
        notice("empty-rows", empty)
    names, wanted = layout.names_for(header, width, options)
    columns = [[row[place] for row in rows] for place in range(width)]
    series = [
        cells.as_text(list(map(cell_text, it)), []) if place in wanted else series_of(place, it)
        for place, it in enumerate(columns)
    ]
    return layout.table_of(series, header, names)
