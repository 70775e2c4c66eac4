"""Sends the snippet's `result` as JSON."""

import datetime
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from json import dumps
from math import isfinite, isnan
from typing import Any

from . import wire
from .errors import RejectedError
from .flatten import index_as_columns, is_default
from .request import Request

# The host's limit on the nesting of JSON.
DEEPEST = 100
# Readers take a number for a double.
LARGEST_INTEGER = 1 << 1023
# For each of numpy's units of a fixed length: a factor and a power of ten that make it seconds.
SECONDS = {
    **{"W": (604_800, 0), "D": (86_400, 0), "h": (3600, 0), "m": (60, 0)},
    **{unit: (1, -3 * at) for at, unit in enumerate(("s", "ms", "us", "ns", "ps", "fs", "as"))},
}


def is_a(value: object, module: str, *classes: str) -> bool:
    """No value is of a class whose module has not been loaded."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, c) for c in classes))


@contextmanager
def numbers_in_full() -> Iterator[None]:
    """Results are written through `str`, which these settings, the snippet's too, would shorten."""
    with ExitStack() as restore:
        # The limit on CPU time bounds the work.
        if hasattr(sys, "set_int_max_str_digits"):
            restore.callback(sys.set_int_max_str_digits, sys.get_int_max_str_digits())
            sys.set_int_max_str_digits(0)
        if numpy := sys.modules.get("numpy"):
            options = numpy.printoptions(threshold=sys.maxsize, floatmode="unique", legacy=False)
            restore.enter_context(options)
        yield


def is_array(value: object) -> bool:
    """Also a table, and any other container of a library that prints only a part of itself."""
    if is_a(value, "numpy", "generic"):
        return False
    kind = type(value)
    return any(hasattr(kind, name) for name in ("__array__", "to_pylist", "toarray")) or is_a(
        value, "pandas.api.extensions", "ExtensionArray"
    )


def checked_text(value: str) -> str:
    """Raises for a lone surrogate, which many readers of JSON refuse or replace."""
    try:
        return value if value.isascii() else value.encode().decode()
    except UnicodeEncodeError:
        raise RejectedError("result-is-not-json") from None


def exact_number(digits: str) -> float | str:
    """A number if a reader who takes it for a double gets these digits back, and otherwise text."""
    from decimal import Decimal

    number = float(digits)
    is_inf_or_nan = not digits[-1].isdigit()
    return number if is_inf_or_nan or Decimal(repr(number)) == Decimal(digits) else digits


def seconds(ticks: int, power: int) -> float | str:
    whole, part = divmod(abs(ticks), 10**-power)
    return exact_number(f"{'-' if ticks < 0 else ''}{whole}.{part:0{-power}}")


def from_duration(value: Any, numpy: Any) -> Any:
    if numpy.isnat(value):
        return None
    unit, step = numpy.datetime_data(value.dtype)
    if unit not in SECONDS:
        return str(value)
    factor, power = SECONDS[unit]
    return seconds(int(value.astype("int64")) * step * factor, power)


def from_fraction(value: Any) -> float | str:
    number = float(value) if abs(value) < LARGEST_INTEGER else 0.0
    return number if type(value)(repr(number)) == value else str(value)


def from_pandas(value: Any, pandas: Any) -> Any:
    if value is pandas.NA or value is pandas.NaT:
        return None
    if isinstance(value, pandas.Timedelta):
        return value.to_timedelta64()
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
    if is_a(value, "numpy.ma", "MaskedArray") and not value.dtype.names:
        if value is numpy.ma.masked:
            return None
        # Rows of a masked matrix would be matrices again.
        plain = numpy.ma.array(numpy.asarray(value), mask=numpy.ma.getmaskarray(value))
        return list(plain) if plain.ndim else plain[()]
    kind = value.dtype.kind
    if kind == "M":
        return numpy.where(numpy.isnat(value), None, numpy.datetime_as_string(value)).tolist()
    # Through its text, so that a float32's 0.1 does not become 0.10000000149.
    if kind == "f" and value.dtype.itemsize < 8:
        return value.astype(str).astype(float).tolist()
    # `tolist` would round these, or make plain integers of times.
    if kind == "m" or value.dtype.names or value.dtype == numpy.longdouble:
        if isinstance(value, numpy.ndarray):
            return list(numpy.asarray(value)) if value.ndim else value[()]
        if value.dtype.names:
            return list(value)
        return from_duration(value, numpy) if kind == "m" else exact_number(str(value))
    return value.tolist()


class Pairs(list[tuple[Any, Any]]):
    """A mapping whose keys need not be unique or hashable."""


def refuse(_value: object) -> str:
    raise RejectedError("result-is-not-json")


def simpler(value: Any, otherwise: Callable[[object], str]) -> Any:
    """One step towards a plain value."""
    for name, convert in (("pandas", from_pandas), ("numpy", from_numpy)):
        if name in sys.modules and (plain := convert(value, sys.modules[name])) is not value:
            return plain
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return seconds(value // datetime.timedelta(microseconds=1), -6)
    if is_a(value, "enum", "Enum"):
        return value.value
    if is_a(value, "decimal", "Decimal"):
        return None if value.is_nan() else exact_number(str(value))
    if is_a(value, "fractions", "Fraction"):
        return from_fraction(value)
    # Arrow's arrays and tables, and sparse matrices.
    for method in ("to_pylist", "toarray"):
        if hasattr(type(value), method):
            return getattr(value, method)()
    if is_a(value, "pathlib", "PurePath") or is_a(value, "uuid", "UUID"):
        return str(value)
    if isinstance(value, Mapping):
        return Pairs(value.items())
    if hasattr(type(value), "__dataclass_fields__"):
        return Pairs((name, getattr(value, name)) for name in value.__dataclass_fields__)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return Pairs(zip(value._fields, value, strict=True))
    if hasattr(type(value), "__array__") and "numpy" in sys.modules:
        return sys.modules["numpy"].asarray(value)
    if is_a(value, "collections.abc", "Collection") and not isinstance(value, str | bytes):
        return list(value)
    for kind in (str, int, float):
        if isinstance(value, kind):
            return kind(value)
    return otherwise(value)


def key_text(key: Any) -> str:
    if isinstance(key, tuple):
        return ", ".join(map(key_text, key))
    plain = Converter(sys.maxsize).plain(key, 0)
    return plain if isinstance(plain, str) else dumps(plain)


class Converter:
    def __init__(
        self,
        room: int,
        cap: str = "result-bytes",
        otherwise: Callable[[object], str] = refuse,
        keeps_non_finite: bool = False,
    ) -> None:
        # Each value takes a byte at least, so a huge one is given up early.
        self.room, self.cap = room, cap
        # For a value that has no plain form.
        self.otherwise = otherwise
        self.keeps_non_finite = keeps_non_finite

    def plain(self, value: Any, depth: int) -> Any:
        kind = type(value)
        self.room -= max(len(value), 1) if kind is str else 1
        if self.room < 0:
            raise RejectedError(self.cap)
        if value is None or kind is bool:
            return value
        if kind is str:
            return checked_text(value)
        if kind is int:
            return value if abs(value) < LARGEST_INTEGER else str(value)
        if kind is float:
            if isfinite(value) or self.keeps_non_finite:
                return value
            return None if isnan(value) else "Infinity" if value > 0 else "-Infinity"
        if kind not in (list, Pairs):
            self.room += 1
            return self.plain(simpler(value, self.otherwise), depth)
        if depth == DEEPEST:
            raise RejectedError("result-is-not-json")
        if kind is list:
            return [self.plain(item, depth + 1) for item in value]
        mapping = {key_text(key): self.plain(item, depth + 1) for key, item in value}
        # Rather than lose what stands under a repeated key.
        if len(mapping) < len(value):
            return self.plain([[key, item] for key, item in value], depth)
        return mapping


def json_of(value: object, converter: Converter) -> bytes:
    """In printable ASCII, which is all that the host accepts."""
    try:
        text = dumps(converter.plain(value, 0), separators=(",", ":"))
    except RecursionError:
        raise RejectedError("result-is-not-json") from None
    return text.encode().replace(b"\x7f", b"\\u007f")


def send(value: object, job: Request) -> None:
    encoded = json_of(value, Converter(job.result_bytes))
    if len(encoded) > job.result_bytes:
        raise RejectedError("result-bytes")
    wire.send_bytes(wire.RESULT, encoded)
