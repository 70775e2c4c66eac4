"""Encodes the arguments of a host function, as executor/calls/arguments.h describes them."""

from math import isfinite
from typing import Any, NoReturn

from . import table, wire
from .errors import RejectedError
from .flatten import flat_frame
from .value import Converter, is_a, json_of, numbers_in_full

# Also the host's.
MOST_ARGUMENTS = 1000
# For each of the errors with which an output is rejected, other than for its size.
UNSENDABLE = {
    "result-is-not-json": "it holds itself, is nested too deeply, or has text that is not Unicode",
    "table-text": "a table's text holds a NUL, or is not Unicode",
}


def refuse(value: object) -> NoReturn:
    raise TypeError(
        "A host function takes plain values and tables, and no value of type "
        f"{type(value).__name__}. Convert it."
    )


def label_of(label: Any) -> Any:
    """Numbers stay numbers, so that the host finds the column 2024 under that label."""
    if is_a(label, "numpy", "number"):
        label = label.item()
    is_number = type(label) in (int, float) and abs(label) < 1 << 63 and isfinite(label)
    return label if is_number or label is None or type(label) is bool else str(label)


def is_mixed(column: Any) -> bool:
    """Whether the table gives as text what was none, as it does for the numbers of a mixed row."""
    return (
        column.dtype.name == "object"
        and not all(isinstance(cell, str) for cell in column.dropna())
        and table.type_of(column) == "text"
        and not table.holds_decimals(column)
    )


def table_fields(value: Any, max_bytes: int, max_columns: int) -> list[bytes]:
    frame = flat_frame(value, reshapes=True)
    if len(frame.columns) > max_columns:
        raise RejectedError("table-columns")
    head, buffers = table.encode(frame, max_bytes, max_bytes)
    if sum(map(len, buffers)) > max_bytes:
        raise RejectedError("table-bytes")
    is_series = value.ndim == 1
    levels = len(frame.columns) - (1 if is_series else len(value.columns))
    if is_series:
        labels = [value.name]
    else:
        labels = value.columns if value.columns.nlevels == 1 else frame.columns[levels:]
    layout: dict[str, Any] = {
        "columns": [label_of(label) for label in labels],
        "index": [label_of(name) for name in value.index.names[:levels]],
        "series": is_series,
    }
    columns = enumerate(column for _, column in frame.items())
    if objects := {place: column.tolist() for place, column in columns if is_mixed(column)}:
        layout["objects"] = objects
    converter = Converter(max_bytes, otherwise=refuse, keeps_non_finite=True)
    return [json_of(layout, converter), head, *map(bytes, buffers)]


def fields_of(value: Any, max_bytes: int, max_columns: int) -> list[bytes]:
    if is_a(value, "pandas", "DataFrame", "Series"):
        return table_fields(value, max_bytes, max_columns)
    return [json_of(value, Converter(max_bytes, otherwise=refuse, keeps_non_finite=True))]


def encode(positional: tuple[Any, ...], keywords: dict[str, Any], caps: list[int]) -> bytes | None:
    """None if they are too large. The host applies the caps itself, and has the words for them."""
    room = caps[0]
    if len(positional) + len(keywords) > MOST_ARGUMENTS:
        raise TypeError(f"A host function takes at most {MOST_ARGUMENTS} arguments. Pass a list.")
    if not all(keyword and keyword.isprintable() for keyword in keywords):
        raise TypeError("The keyword of a host function's argument must be printable text.")
    parts = []
    try:
        with numbers_in_full():
            for keyword, value in [*(("", it) for it in positional), *keywords.items()]:
                parts.append(wire.joined(wire.joined(keyword, *fields_of(value, *caps))))
                room -= len(parts[-1])
                if room < 0:
                    return None
    except RejectedError as error:
        if reason := UNSENDABLE.get(error.args[0]):
            raise TypeError(f"An argument cannot be sent to the host: {reason}.") from None
        return None
    return b"".join(parts)
