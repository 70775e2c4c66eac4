"""Writes in full the cells whose own text would be shortened or rounded, such as arrays."""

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


def written_in_full(cell: Any, converter: Converter) -> Any:
    """An array reads as the list that holds the same values."""
    try:
        return repr(converter.plain(cell, 0)) if holds_array(cell) else cell
    except RejectedError as rejection:
        raise RejectedError(
            converter.cap if rejection.args[0] == converter.cap else "table-text"
        ) from None


def whole_cells(column: Any, max_bytes: int) -> Any:
    if column.dtype.kind != "O" or not column.dtype.name.endswith(("object", "[pyarrow]")):
        return column
    pandas = sys.modules["pandas"]
    # Not `to_numpy`, which makes floats of an Arrow list's integers if one is missing.
    cells = column.tolist()
    if all(issubclass(kind, (*SCALARS, type(pandas.NA))) for kind in set(map(type, cells))):
        return column
    converter = Converter(max_bytes, "table-bytes", otherwise=str)
    return pandas.Series([written_in_full(cell, converter) for cell in cells], column.index, object)
