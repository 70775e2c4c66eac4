"""Sends the snippet's `df`: column types, the CSV that pandas writes, and what that leaves out."""

import datetime
import io
import sys
from typing import Any

from . import wire
from .cells import whole_cells
from .errors import RejectedError
from .flatten import flat_frame
from .request import Request
from .value import is_a

CHUNK_BYTES = 1 << 16
SPARE_CATEGORIES = 10_000
# Up to here, a float holds every integer.
EXACT_FLOATS = 1 << 53
TYPE_OF_KIND = {
    "i": "integer",
    "u": "integer",
    "f": "float",
    "b": "boolean",
    "M": "datetime",
    "m": "duration",
}


class Sink(io.RawIOBase):
    """Frames what is written to it, up to the byte cap."""

    def __init__(self, room: int) -> None:
        self.room = room
        self.used = 0
        # At the first refusal: closing a buffer offers the same bytes again.
        self.measured = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        piece = bytes(data)
        if b"\0" in piece:
            raise RejectedError("table-text")
        self.used += len(piece)
        if self.used > self.room:
            self.measured = self.measured or self.used
            raise RejectedError("table-bytes", self.measured)
        wire.send_bytes(wire.CSV, piece)
        return len(data)


def type_of_objects(column: Any) -> str:
    """Goes by exact classes: a subclass may spell its values in any way."""
    numpy, pandas = sys.modules["numpy"], sys.modules["pandas"]
    integers = {int, *(numpy.dtype(code).type for code in numpy.typecodes["AllInteger"])}
    floats = {float, numpy.float32, numpy.float64}
    present = column.dropna()
    found = set(map(type, present))
    if found & floats and any(
        type(it) in integers and abs(int(it)) > EXACT_FLOATS for it in present
    ):
        return "text"
    for name, classes in (
        ("boolean", {bool, numpy.bool_}),
        ("integer", integers),
        ("float", integers | floats),
        ("datetime", {datetime.date, datetime.datetime, pandas.Timestamp}),
        ("duration", {pandas.Timedelta}),
    ):
        if found and found <= classes:
            return name
    return "text"


def type_of(column: Any) -> str:
    dtype = column.dtype
    if dtype.name == "category":
        return type_of(dtype.categories)
    if dtype.name == "object":
        return type_of_objects(column)
    if dtype.name == "float128":
        return "text"
    return TYPE_OF_KIND.get(dtype.kind, "text")


def holds_decimals(column: Any) -> bool:
    if not column.dtype.name.startswith(("object", "decimal")):
        return False
    present = column.dropna()
    return len(present) > 0 and all(is_a(it, "decimal", "Decimal") for it in present)


def dtype_name(column: Any) -> str:
    if holds_decimals(column):
        return "decimal"
    name = str(column.dtype if column.dtype.name == "interval" else column.dtype.name)
    return name if name.isascii() and len(name) < 100 else ""


def categories_of(column: Any, max_rows: int) -> Any:
    """A few rows cut from a large table still have all of its categories."""
    if len(column.dtype.categories) > min(max_rows, len(column) + SPARE_CATEGORIES):
        column = column.cat.remove_unused_categories()
    return column.dtype.categories


def is_negative_number(cell: object) -> bool:
    is_number = isinstance(cell, datetime.timedelta) or is_a(cell, "numbers", "Number")
    return is_number and str(cell).startswith("-")


def detail_of(column: Any, kind: str, max_rows: int) -> list[str | int]:
    """The rows that hold an empty text, and those that hold a negative number among texts; then, of
    a categorical, its order and its categories."""
    empty, negative = [], []
    for row, cell in enumerate(column.to_numpy(object) if kind == "text" else ()):
        if isinstance(cell, str):
            if not cell:
                empty.append(str(row))
        elif is_negative_number(cell):
            negative.append(str(row))
    rows: list[str | int] = [" ".join(empty), " ".join(negative)]
    if column.dtype.name != "category":
        return rows if any(rows) else []
    categories = categories_of(column, max_rows)
    # Spelt as cells are, since the table guard searches both: a day has no time of day.
    values = categories.astype(str) if categories.dtype.kind in "Mm" else categories
    texts = list(map(str, values))
    check_text(*texts)
    return [*rows, int(bool(column.dtype.ordered)), dtype_name(categories), *texts]


def check_text(*texts: str) -> None:
    try:
        if not any(b"\0" in text.encode() for text in texts):
            return
    except UnicodeEncodeError:
        pass
    raise RejectedError("table-text")


def send_csv(frame: Any, sink: Sink) -> None:
    text = io.TextIOWrapper(io.BufferedWriter(sink, CHUNK_BYTES), encoding="utf-8", newline="")
    try:
        frame.to_csv(text, index=False)
        text.flush()
    # The second is how Python 3.10 refuses a NUL.
    except (UnicodeEncodeError, sys.modules["csv"].Error):
        raise RejectedError("table-text") from None


def send(value: object, job: Request) -> None:
    """The host applies the caps itself; stopping here only saves the work of writing."""
    max_rows, max_columns, max_bytes = job.table_caps
    frame = flat_frame(value, reshapes=job.table != "required")
    if len(frame) > max_rows:
        raise RejectedError("table-rows", len(frame))
    if len(frame.columns) > max_columns:
        raise RejectedError("table-columns", len(frame.columns))
    frame = whole_cells(frame, max_bytes)
    columns = [(column, type_of(column)) for _, column in frame.items()]
    wire.send(wire.TABLE, len(frame), *(f"{kind} {dtype_name(it)}" for it, kind in columns))
    # After a failure, what is still buffered must not follow the frame that reports it.
    with Sink(max_bytes) as sink:
        send_csv(frame, sink)
    used = sink.used
    for place, (column, kind) in enumerate(columns):
        if detail := detail_of(column, kind, max_rows):
            payload = wire.joined(place, *detail)
            if (used := used + len(payload)) > max_bytes:
                raise RejectedError("table-bytes", used)
            wire.send_bytes(wire.COLUMN_DETAIL, payload)
