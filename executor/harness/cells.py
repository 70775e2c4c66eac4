"""Spells out the cells whose own text would be shortened or rounded, such as arrays and tables."""

import datetime
import sys
from collections.abc import Collection, Mapping
from numbers import Number
from typing import Any

from .errors import RejectedError
from .value import DEEPEST, Converter, is_array

# The text of these is always whole.
SCALARS = (str, bytes, Number, type(None), range, datetime.date, datetime.time, datetime.timedelta)


def holds_array(value: Any, depth: int = 0) -> bool:
    if isinstance(value, SCALARS) or depth == DEEPEST:
        return False
    if is_array(value):
        return True
    if hasattr(type(value), "__dataclass_fields__"):
        value = [getattr(value, name) for name in value.__dataclass_fields__]
    items = value.values() if isinstance(value, Mapping) else value
    return isinstance(items, Collection) and any(holds_array(it, depth + 1) for it in items)


def whole_cells(frame: Any, max_bytes: int) -> Any:
    """An array reads as the list that holds the same values."""
    converter = Converter(max_bytes, "table-bytes", otherwise=str)
    for place, (_, column) in enumerate(list(frame.items())):
        if column.dtype.kind != "O" or column.dtype.name in ("category", "str", "string"):
            continue
        cells = column.to_numpy(object)
        if all(issubclass(kind, SCALARS) for kind in set(map(type, cells))):
            continue
        if rows := [row for row, cell in enumerate(cells) if holds_array(cell)]:
            cells = cells.copy()
            try:
                for row in rows:
                    cells[row] = repr(converter.plain(cells[row], 0))
            except RejectedError as rejection:
                is_size = rejection.args[0] == "table-bytes"
                raise RejectedError("table-bytes" if is_size else "table-text") from None
            frame = frame.copy()
            frame.isetitem(place, sys.modules["pandas"].Series(cells, frame.index, object))
    return frame
