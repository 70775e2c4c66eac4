"""Objects that ordinary calls return, for the audit."""

from collections.abc import Iterator

import openpyxl


def samples() -> Iterator[object]:
    book = openpyxl.Workbook()
    sheet = book.active
    yield from [book, sheet, sheet["A1"], sheet.column_dimensions["A"], book.create_chartsheet()]
