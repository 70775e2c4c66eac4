"""Parquet, through the one reader of Arrow's that can do without threads."""

from contextlib import suppress
from typing import Any

from .remarks import notice


def read(content: bytes) -> Any:
    import pyarrow
    import pyarrow.compute
    import pyarrow.parquet

    # Teaches Arrow the periods and intervals of pandas; those are described in JSON.
    __import__("pandas.core.arrays.arrow.extension_types")
    # Before 14.0.1, Arrow unpickles what a file stores under this name. Unknown, the type is read
    # as the plain values that it wraps.
    with suppress(KeyError):
        pyarrow.unregister_extension_type("arrow.py_extension_type")

    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content), pre_buffer=False)
    table = file.read(use_threads=False)
    # Beside a null, an integer becomes a float, which would round a long id.
    has_long_ids = any(
        pyarrow.types.is_integer(column.type)
        and 0 < column.null_count < len(column)
        and max(map(abs, pyarrow.compute.min_max(column).as_py().values())) >= 1 << 53
        for column in table.columns
    )
    options = {"use_threads": False, "integer_object_nulls": has_long_ids}
    try:
        return table.to_pandas(**options)
    except (ValueError, TypeError, KeyError, SyntaxError):
        frame = table.replace_schema_metadata().to_pandas(**options)
        notice("metadata")
        return frame
