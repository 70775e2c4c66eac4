"""Brings a table into the one shape that is sent: one level of column names, and no index."""

import sys
from contextlib import suppress
from typing import Any

from .errors import RejectedError


def is_default(index: Any) -> bool:
    """Other whole numbers may be the leftovers of a filter, or years: we cannot tell which."""
    if index.nlevels > 1 or index.names[0] is not None:
        return False
    counting = sys.modules["pandas"].RangeIndex(len(index))
    return len(index) == 0 or (index.inferred_type == "integer" and index.equals(counting))


def index_as_columns(frame: Any) -> Any:
    index = frame.index
    flat = index.nlevels == 1
    if is_default(index):
        return frame
    taken = {str(name) for name in frame.columns}
    labels = []
    for level, name in enumerate(index.names):
        values = index.get_level_values(level)
        if name is None:
            name = "index" if flat and "index" not in taken else f"level_{level}"
        while str(name) in taken:
            name = f"{name}_index"
        taken.add(str(name))
        labels.append((name, values))
    frame = frame.reset_index(drop=True)
    for place, (name, values) in enumerate(labels):
        frame.insert(place, str(name), values, allow_duplicates=True)
    return frame


def joined_name(levels: tuple[Any, ...]) -> str:
    return "_".join(filter(None, map(str, levels)))


def flat_frame(value: Any, reshapes: bool) -> Any:
    """A required `df` is not reshaped: the error makes the model choose the columns' names."""
    if (polars := sys.modules.get("polars")) and isinstance(value, polars.DataFrame):
        # With numpy's types, an integer beside a null would become a float.
        with suppress(ImportError):
            value = value.to_pandas(use_pyarrow_extension_array=True)
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(value, pandas.Series):
        if not reshapes:
            raise RejectedError("df-is-series")
        value = pandas.Series(value).to_frame("value" if value.name is None else value.name)
    if not pandas or not isinstance(value, pandas.DataFrame):
        raise RejectedError("df-is-not-a-frame")
    # A new object of the plain class, so that no override in a subclass shapes the output.
    frame = pandas.DataFrame(value).copy(deep=False)
    if frame.columns.nlevels == 1:
        frame.columns = frame.columns.get_level_values(0)
    elif reshapes:
        frame.columns = list(map(joined_name, frame.columns))
    else:
        raise RejectedError("df-has-nested-columns")
    return index_as_columns(frame)
