"""Sends the snippet's `df` to the host, in the columnar format."""

import datetime
import io
import re
import sys
from json import dumps
from typing import Any

from . import wire
from .cells import whole_cells
from .columnar import BATCH_ROWS, Encoder, Part
from .errors import RejectedError
from .flatten import flat_frame
from .request import Request
from .value import is_a

SPARE_CATEGORIES = 10_000
# Up to here, a float holds every integer.
EXACT_FLOATS = 1 << 53
# These three are also the host's, in base/columnar.h.
CHUNK_CELLS = 100_000
MOST_SECONDS = 9_200_000_000
ZONE = re.compile(r"[A-Z][\w/+:-]{0,63}", re.ASCII)
NULLABLE = re.compile(r"U?Int\d+|Float64|boolean")
TYPE_OF_KIND = {
    "i": "integer",
    "u": "integer",
    "f": "float",
    "b": "boolean",
    "M": "datetime",
    "m": "duration",
}


def type_of_objects(column: Any) -> str:
    """Goes by exact classes: a subclass may format its values in any way."""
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


def is_negative_number(cell: object) -> bool:
    is_number = isinstance(cell, datetime.timedelta) or is_a(cell, "numbers", "Number")
    return is_number and str(cell).startswith("-")


class CsvCells(io.StringIO):
    """Collects the cells of a CSV of one column. The `csv` module writes each row in one call."""

    def __init__(self, room: int, used: int) -> None:
        super().__init__()
        self.cells: list[str] = []
        self.room, self.used = room, used

    def write(self, row: str) -> int:
        self.cells.append(row[1:-2].replace('""', '"') if row[0] == '"' else row[:-1])
        self.used += len(self.cells[-1])
        if self.used > self.room:
            raise RejectedError("table-bytes", self.used)
        return len(row)


class TableEncoder(Encoder):
    """Uses only the part of the format that the host accepts."""

    def __init__(self, frame: Any, max_rows: int, max_bytes: int) -> None:
        super().__init__()
        self.max_rows, self.max_bytes = max_rows, max_bytes
        self.chunk_rows = CHUNK_CELLS // max(len(frame.columns), 1) or 1
        # Never more than the host will count: each cell of a CSV has a comma or a line end.
        self.used = 0
        self.count(frame.size)

    def count(self, size: int) -> None:
        self.used += size
        if self.used > self.max_bytes:
            raise RejectedError("table-bytes", self.used)

    def joined(self, cells: list[str], data: bytearray | None = None) -> bytearray:
        # Before they are joined: a column may hold one long text many times over.
        characters, begin = sum(map(len, cells)), len(data or b"")
        self.count(characters)
        data = super().joined(cells, data)
        self.count(len(data) - begin - len(cells) - characters)
        return data

    def csv_cells(self, table: Any, **options: Any) -> list[str]:
        sink = CsvCells(self.max_bytes, self.used)
        table.to_csv(sink, header=False, **options)
        return sink.cells

    def formatted(self, column: Any) -> list[str]:
        # pandas chooses the format of times for each chunk of the whole table's rows.
        may_hold_times = column.dtype.name != "object" and column.dtype.kind not in "biuf"
        rows = self.chunk_rows if may_hold_times else BATCH_ROWS
        return self.csv_cells(column.to_frame(), index=False, chunksize=rows)

    def names(self, labels: Any) -> Part:
        names = labels.tolist()
        if not set(map(type, names)) <= {str}:
            names = self.csv_cells(self.pandas.DataFrame(index=labels), chunksize=len(labels))
        return {"names": [None], "levels": [self.text(self.joined(names))]}

    def has_usual_times(self, values: Any) -> bool:
        unit, _ = self.numpy.datetime_data(values.dtype)
        most = MOST_SECONDS * 1000 ** ("s", "ms", "us", "ns").index(unit)
        ticks = values.view("i8")
        return bool((((ticks >= -most) & (ticks <= most)) | self.numpy.isnat(values)).all())

    def zoned(self, array: Any) -> Part | None:
        numpy, zone = self.numpy, array.dtype.name.partition(", ")[2][:-1]
        times = array.tz_convert(None).to_numpy()
        if not (ZONE.fullmatch(zone) and self.has_usual_times(times)):
            return None
        offsets = numpy.where(numpy.isnat(times), 0, (array.tz_localize(None) - times).asi8)
        minute = numpy.timedelta64(1, "m").astype(times.dtype.str.replace("M", "m")).astype("i8")
        minutes, rest = numpy.divmod(offsets, minute)
        if rest.any():
            return None
        values, offsets = self.raw(times), self.raw(minutes.astype("i2"))
        return {"kind": "zoned", "values": values, "zone": zone, "offsets": offsets}

    def binary(self, column: Any) -> Part | None:
        """For a column whose values the host can format exactly as pandas would."""
        numpy, dtype = self.numpy, column.dtype
        if isinstance(dtype, self.pandas.DatetimeTZDtype):
            return self.zoned(column.array)
        if NULLABLE.fullmatch(dtype.name):
            # pandas can tell a NaN from a missing value here.
            has_nan = dtype.kind == "f" and numpy.isnan(column.to_numpy(float, na_value=0)).any()
            return None if has_nan else self.masked(column.array)
        if not (isinstance(dtype, numpy.dtype) and dtype.isnative):
            return None
        values = column.to_numpy()
        if dtype.name == "float32":
            # numpy 2.3 changed this.
            exponent = 6 if "e" in str(numpy.float32(1e6)) else 16
            return self.raw(values) | {"scientific_from": exponent}
        is_usual = dtype.kind in "biu" or dtype.name == "float64"
        if is_usual or (dtype.kind in "Mm" and self.has_usual_times(values)):
            return self.raw(values)
        return None

    def cells(self, column: Any, kind: str) -> Part:
        """Each as pandas writes it to CSV."""
        numpy, data = self.numpy, bytearray()
        missing, negative = numpy.zeros((2, len(column)), bool)
        step = self.chunk_rows * (BATCH_ROWS // self.chunk_rows or 1)
        for start in range(0, len(column), step):
            batch = column.iloc[start : start + step]
            if kind != "text" and batch.dtype.name == "object":
                # Plain numbers and times, which the `csv` module would pass to `str` too.
                texts = list(map(str, numpy.where(batch.isna(), "", batch.to_numpy())))
            else:
                texts = self.formatted(batch)
            self.joined(texts, data)
            missing[start : start + step] = [not it for it in texts]
            for row, value in enumerate(batch.to_numpy(object) if kind == "text" else (), start):
                if not isinstance(value, str):
                    if texts[row - start].startswith("-"):
                        negative[row] = is_negative_number(value)
                elif not value:
                    missing[row] = False
        part = {"cells": self.text(data, missing)}
        return part | {"negative": self.raw(negative)} if negative.any() else part

    def raw(self, values: Any) -> Part:
        # A view of other data can give a boolean any byte.
        return super().raw(values.view("u1") != 0 if values.dtype.kind == "b" else values)

    def can_use_codes(self, categories: Any, texts: list[str]) -> bool:
        """Whether the text of each cell is that of its category, and tells it from the others."""
        if categories.dtype.kind in "Mm" or len(set(texts)) < len(texts):
            return False
        if set(map(type, categories)) <= {str}:
            return True
        if "" in texts or (
            type_of(categories) == "text" and any(map(is_negative_number, categories))
        ):
            return False
        each = self.pandas.Categorical.from_codes(range(len(texts)), categories)
        return self.formatted(self.pandas.Series(each)) == texts

    def categorical(self, column: Any, kind: str) -> Part:
        # A few rows cut from a large table still have all of its categories.
        if len(column.dtype.categories) > min(self.max_rows, len(column) + SPARE_CATEGORIES):
            column = column.cat.remove_unused_categories()
        categories = column.dtype.categories
        # Formatted as cells are, since the policy's patterns search both: a day has no time of day.
        values = categories.astype(str) if categories.dtype.kind in "Mm" else categories
        texts = list(map(str, values))
        if self.can_use_codes(categories, texts):
            part = {"codes": self.raw(column.array.codes)}
        else:
            part = self.cells(column, kind)
        self.count(len(texts))
        described = {"ordered": bool(column.dtype.ordered), "dtype": dtype_name(categories)}
        return part | {"categories": {"values": self.text(self.joined(texts)), **described}}

    def array(self, column: Any) -> Part:
        if part := self.binary(column):
            return part
        name, used = column.dtype.name, self.used
        if name == "object" or isinstance(column.dtype, self.pandas.StringDtype):
            if texts := self.as_text(column.to_numpy() if name == "object" else column.array):
                cells = self.text(*texts)
                return {"kind": "formatted", "type": "text", "dtype": name, "cells": cells}
            self.used = used
        column = whole_cells(column, self.max_bytes)
        kind = type_of(column)
        part = self.categorical(column, kind) if name == "category" else self.cells(column, kind)
        return {"kind": "formatted", "type": kind, "dtype": dtype_name(column), **part}


def encode(frame: Any, max_rows: int, max_bytes: int) -> tuple[bytes, list[Any]]:
    """The head and the buffers of a flat frame."""
    encoder = TableEncoder(frame, max_rows, max_bytes)
    try:
        head = {
            "index": {"names": [None], "range": [0, len(frame), 1]},
            "columns": encoder.names(frame.columns),
            "arrays": [encoder.array(column) for _, column in frame.items()],
        }
    # The second is how Python 3.10 refuses a NUL.
    except (UnicodeError, sys.modules["csv"].Error):
        raise RejectedError("table-text") from None
    return dumps(head, separators=(",", ":")).encode(), encoder.buffers


def send(value: object, job: Request) -> None:
    """The host applies the caps itself; stopping here only saves work."""
    max_rows, max_columns, max_bytes, max_cells = job.table_caps
    frame = flat_frame(value, reshapes=job.table != "required")
    for cap, count, limit in (
        ("table-rows", len(frame), max_rows),
        ("table-columns", len(frame.columns), max_columns),
        ("table-cells", frame.size, max_cells),
    ):
        if count > limit:
            raise RejectedError(cap, count)
    head, buffers = encode(frame, max_rows, max_bytes)
    wire.send_bytes(wire.TABLE, head)
    for buffer in buffers:
        wire.send_bytes(wire.TABLE_BUFFER, buffer)
