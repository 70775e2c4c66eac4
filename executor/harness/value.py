"""Sends the snippet's `result` as JSON."""

import datetime
import sys
from collections.abc import Mapping
from json import dumps
from math import isfinite
from typing import Any

from . import wire
from .table import RejectedError, index_as_columns, is_default

# As the host's.
DEEPEST = 100
# Readers take a number for a double.
LARGEST_INTEGER = 1 << 1023


def is_a(value: object, module: str, *classes: str) -> bool:
    """No value is of a class whose module has not been loaded."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, c) for c in classes))


def text(value: str) -> str:
    return value if value.isascii() else value.encode(errors="replace").decode()


def from_pandas(value: Any, pandas: Any) -> Any:
    if value is pandas.NA or value is pandas.NaT:
        return None
    if isinstance(value, pandas.DataFrame):
        frame = value.copy(deep=False)
        frame.columns = [key_text(name) for name in frame.columns]
        frame = index_as_columns(frame)
        return [
            Pairs(zip(frame.columns, row, strict=True)) for row in frame.itertuples(False, None)
        ]
    if isinstance(value, pandas.Series):
        return list(value) if is_default(value.index) else Pairs(value.items())
    if isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray):
        return list(value)
    if isinstance(value, pandas.Period | pandas.Interval | pandas.api.extensions.ExtensionDtype):
        return str(value)
    return value


def from_numpy(value: Any, numpy: Any) -> Any:
    if isinstance(value, numpy.dtype):
        return str(value)
    if not isinstance(value, numpy.ndarray | numpy.generic):
        return value
    if value.dtype.kind == "m":
        return (value / numpy.timedelta64(1, "s")).tolist()
    if value.dtype.kind == "M":
        return numpy.where(numpy.isnat(value), None, numpy.datetime_as_string(value)).tolist()
    # Through its text, so that a float32's 0.1 does not become 0.10000000149.
    if value.dtype.kind == "f" and value.dtype.itemsize != 8:
        return value.astype(str).astype(float).tolist()
    return value.tolist()


class Pairs(list[tuple[Any, Any]]):
    """A mapping whose keys need not be unique or hashable."""


def simpler(value: Any) -> Any:
    """One step towards a plain value."""
    for name, convert in (("pandas", from_pandas), ("numpy", from_numpy)):
        if name in sys.modules and (plain := convert(value, sys.modules[name])) is not value:
            return plain
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if is_a(value, "enum", "Enum"):
        return value.value
    if is_a(value, "decimal", "Decimal") or is_a(value, "fractions", "Fraction"):
        return float(value)
    if is_a(value, "pathlib", "PurePath") or is_a(value, "uuid", "UUID"):
        return str(value)
    if isinstance(value, Mapping):
        return Pairs(value.items())
    if hasattr(type(value), "__dataclass_fields__"):
        return Pairs((name, getattr(value, name)) for name in value.__dataclass_fields__)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return Pairs(zip(value._fields, value, strict=True))
    if is_a(value, "collections.abc", "Collection") and not isinstance(value, str | bytes):
        return list(value)
    for kind in (str, int, float):
        if isinstance(value, kind):
            return kind(value)
    raise RejectedError("result-is-not-json")


def key_text(key: Any) -> str:
    if isinstance(key, tuple):
        return ", ".join(map(key_text, key))
    plain = Converter(sys.maxsize).plain(key, 0)
    return plain if isinstance(plain, str) else dumps(plain)


class Converter:
    def __init__(self, room: int) -> None:
        # Each value takes a byte at least, so a huge one is given up early.
        self.room = room

    def plain(self, value: Any, depth: int) -> Any:
        kind = type(value)
        self.room -= 1
        if self.room < 0:
            raise RejectedError("result-bytes")
        if value is None or kind is bool:
            return value
        if kind is str:
            return text(value)
        if kind is int:
            return value if abs(value) < LARGEST_INTEGER else str(value)
        if kind is float:
            return value if isfinite(value) else None
        if kind not in (list, Pairs):
            self.room += 1
            return self.plain(simpler(value), depth)
        if depth == DEEPEST:
            raise RejectedError("result-is-not-json")
        if kind is list:
            return [self.plain(item, depth + 1) for item in value]
        mapping = {key_text(key): self.plain(item, depth + 1) for key, item in value}
        # Rather than lose what stands under a repeated key.
        if len(mapping) < len(value):
            return self.plain([[key, item] for key, item in value], depth)
        return mapping


def send(value: object, max_bytes: int) -> None:
    try:
        encoded = dumps(Converter(max_bytes).plain(value, 0), separators=(",", ":")).encode()
    except RecursionError:
        raise RejectedError("result-is-not-json") from None
    if len(encoded) > max_bytes:
        raise RejectedError("result-bytes")
    wire.send_bytes(wire.RESULT, encoded.replace(b"\x7f", b"\\u007f"))
