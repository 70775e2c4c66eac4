"""Reads Parquet, through the one reader of Arrow's that needs no threads."""

from contextlib import suppress
from typing import Any

from .cells import LARGEST_EXACT
from .notices import notice


def would_round(column: Any) -> bool:
    """Beside a null, an integer becomes a float, also inside a list or a struct."""
    import pyarrow.compute

    if pyarrow.types.is_struct(column.type):
        return any(map(would_round, column.flatten()))
    if pyarrow.types.is_map(column.type):
        return any(would_round(chunk.items) for chunk in getattr(column, "chunks", [column]))
    if pyarrow.types.is_nested(column.type):
        return would_round(pyarrow.compute.list_flatten(column))
    if not (pyarrow.types.is_integer(column.type) and 0 < column.null_count < len(column)):
        return False
    return any(abs(it) >= LARGEST_EXACT for it in pyarrow.compute.min_max(column).as_py().values())


def read(content: bytes) -> Any:
    import pyarrow
    import pyarrow.parquet

    # Teaches Arrow the periods and intervals of pandas; those are described in JSON.
    __import__("pandas.core.arrays.arrow.extension_types")
    # Before 14.0.1, Arrow unpickles what a file stores under this name. Unknown, the type is read
    # as the plain values that it wraps.
    with suppress(KeyError):
        pyarrow.unregister_extension_type("arrow.py_extension_type")

    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content), pre_buffer=False)
    table = file.read(use_threads=False)
    has_long_ids = any(map(would_round, table.columns))
    options = {"use_threads": False, "integer_object_nulls": has_long_ids}
    try:
        return table.to_pandas(**options)
    except (ValueError, TypeError, KeyError, SyntaxError):
        frame = table.replace_schema_metadata().to_pandas(**options)
        notice("metadata")
        return frame
