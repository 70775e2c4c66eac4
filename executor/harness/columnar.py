"""Encodes and decodes the columnar format, which base/columnar.h specifies.

The harness and the Python package (as its `_columnar`) share this file, so it imports neither. The
two sides may have different releases of pandas.
"""

import builtins
import datetime
import json
import re
import sys
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

SIGNATURE = b"\x89snipgate-packed 1\n"
# Anything else, such as objects, would be pointers.
RAW_KINDS = "biufcMm"
# Text is converted in batches, since its cells take several times the memory as Python objects.
BATCH_ROWS, BATCH_BYTES = 1 << 14, 1 << 18
DICTS = (dict, vars(builtins).get("frozendict", dict))
NUL = re.compile(b"\0")

# The description of an array or an index in the head.
Part = dict[str, Any]


def zone_name(zone: datetime.tzinfo | None) -> str | float | None:
    """Its name, or else its offset in seconds."""
    if zone is None:
        return None
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    offset = zone.utcoffset(None)
    if name or offset == datetime.timedelta():
        return str(name or "UTC")
    if offset is None:
        raise ValueError("a time zone has no name; convert it with `tz_convert`")
    return offset.total_seconds()


def zone_from(zone: str | float | None) -> Any:
    if zone is None or isinstance(zone, str):
        return zone
    return datetime.timezone(datetime.timedelta(seconds=zone))


def pandas_version() -> tuple[int, ...]:
    return tuple(map(int, sys.modules["pandas"].__version__.split(".")[:2]))


def split_texts(array: Any) -> tuple[list[str], Any] | None:
    """The cells, with "" for a missing one, and a mask of those. None unless the rest are `str`."""
    numpy, pandas = sys.modules["numpy"], sys.modules["pandas"]
    if isinstance(array.dtype, pandas.StringDtype):
        return array.to_numpy(object, na_value="").tolist(), numpy.asarray(array.isna())
    cells = array.tolist()
    kinds = set(map(type, cells))
    if kinds <= {str}:
        return cells, numpy.zeros(len(cells), bool)
    if not kinds <= {str, type(None), float, type(pandas.NA), type(pandas.NaT)}:
        return None
    missing = pandas.isna(array)
    cells = numpy.where(missing, "", array).tolist()
    return (cells, missing) if set(map(type, cells)) == {str} else None


class Encoder:
    """Its methods give the parts of the head, and collect the buffers without copying them."""

    def __init__(self) -> None:
        # Whoever has a value of theirs has imported them.
        self.numpy: Any = sys.modules.get("numpy")
        self.pandas: Any = sys.modules.get("pandas")
        self.buffers: list[Any] = []
        self.size = 0

    def scalar(self, value: Any) -> Any:
        """What JSON lacks is a list of a tag and a value."""
        if value is None or type(value) in (str, int, float, bool):
            return value
        if self.pandas and (tagged := self.pandas_scalar(value)):
            return tagged
        if self.numpy and isinstance(value, self.numpy.generic) and value.dtype.kind in "biufcUS":
            return self.scalar(value.item())
        if isinstance(value, (list, tuple, set)):
            tag = next(kind.__name__ for kind in (list, tuple, set) if isinstance(value, kind))
            return [tag, [self.scalar(it) for it in value]]
        if isinstance(value, DICTS):
            return ["dict", [[self.scalar(key), self.scalar(it)] for key, it in value.items()]]
        if self.numpy and isinstance(value, self.numpy.ndarray) and value.dtype.kind not in "Mm":
            return self.scalar(value.tolist())
        if isinstance(value, datetime.datetime):
            return ["datetime", [value.isoformat(), getattr(value.tzinfo, "key", None)]]
        for kind in (datetime.date, datetime.time):
            if isinstance(value, kind):
                return [kind.__name__, value.isoformat()]
        if isinstance(value, datetime.timedelta):
            return ["timedelta", [value.days, value.seconds, value.microseconds]]
        if "decimal" in sys.modules and isinstance(value, sys.modules["decimal"].Decimal):
            return ["Decimal", str(value)]
        if isinstance(value, complex):
            return ["complex", [value.real, value.imag]]
        if isinstance(value, bytes):
            return ["bytes", b2a_base64(value, newline=False).decode()]
        raise ValueError(f"a value of type {type(value).__name__} cannot be passed; convert it")

    def pandas_scalar(self, value: Any) -> list[Any] | None:
        pandas = self.pandas
        if value is pandas.NA or value is pandas.NaT:
            return ["NA" if value is pandas.NA else "NaT", None]
        if isinstance(value, pandas.Timestamp):
            return ["Timestamp", [value.isoformat(), zone_name(value.tz)]]
        return ["Timedelta", str(value)] if isinstance(value, pandas.Timedelta) else None

    def buffer(self, data: Any) -> Part:
        self.buffers.append(data)
        begin, self.size = self.size, self.size + len(data)
        return {"begin": begin, "end": self.size}

    def raw(self, values: Any) -> Part:
        data = memoryview(self.numpy.ascontiguousarray(values).view("u1"))
        return {"kind": "raw", "dtype": values.dtype.str, **self.buffer(data)}

    def masked(self, array: Any) -> Part:
        plain = array.dtype.numpy_dtype
        return {
            "kind": "masked",
            # Arrow's numbers become pandas' own nullable ones.
            "dtype": self.pandas.array(self.numpy.zeros(0, plain)).dtype.name,
            "values": self.raw(array.to_numpy(plain, na_value=plain.type())),
            "missing": self.raw(self.numpy.asarray(array.isna())),
        }

    def joined(self, cells: list[str], data: bytearray | None = None) -> bytearray:
        """Appends to `data`. Raises UnicodeError if a cell holds a NUL or a lone surrogate."""
        data = bytearray() if data is None else data
        begin = len(data)
        step = max(len(cells) * BATCH_BYTES // (sum(map(len, cells)) + 1), 1)
        for start in range(0, len(cells), step):
            data += "\0".join(cells[start : start + step]).encode()
            data += b"\0"
        if data.count(b"\0", begin) != len(cells):
            raise UnicodeError("a text holds a NUL")
        return data

    def text(self, data: bytearray, missing: Any = None) -> Part:
        part = {"kind": "text", "dtype": "object", **self.buffer(data)}
        if missing is not None and missing.any():
            part["missing"] = self.raw(missing)
        return part

    def as_text(self, array: Any) -> tuple[bytearray, Any] | None:
        """The arguments of `text`, for an array of strings, or of objects that are such."""
        data, missing = bytearray(), self.numpy.zeros(len(array), bool)
        # Arrow's strings are not Python objects yet, and may be long.
        rows = min(BATCH_ROWS, len(array) * BATCH_BYTES // (array.nbytes + 1) + 1)
        for start in range(0, len(array), rows):
            if not (texts := split_texts(array[start : start + rows])):
                return None
            self.joined(texts[0], data)
            missing[start : start + rows] = texts[1]
        return data, missing

    def objects(self, array: Any, dtype: str = "object") -> Part:
        with suppress(UnicodeError):
            if self.pandas and array.dtype.kind == "O" and (texts := self.as_text(array)):
                absent = array[texts[1]].tolist()
                if len(set(map(type, absent))) <= 1:
                    null = self.scalar(absent[0]) if absent else None
                    return self.text(*texts) | {"dtype": dtype, "null": null}
        return {"kind": "listed", "dtype": dtype, "values": list(map(self.scalar, array))}

    def flat(self, values: Any) -> Part:
        """For a one-dimensional array of numpy's."""
        return self.raw(values) if values.dtype.kind in RAW_KINDS else self.objects(values)

    def array(self, column: Any) -> Part:
        """For a Series or an Index of one level."""
        pandas, dtype, array = self.pandas, column.dtype, column.array
        if isinstance(dtype, self.numpy.dtype | pandas.SparseDtype):
            return self.flat(column.to_numpy())
        if isinstance(dtype, pandas.DatetimeTZDtype):
            times = self.raw(array.tz_convert(None).to_numpy())
            return {"kind": "zoned", "values": times, "zone": zone_name(dtype.tz)}
        if isinstance(dtype, pandas.CategoricalDtype):
            return {
                "kind": "category",
                "codes": self.raw(array.codes),
                "categories": self.index(dtype.categories),
                "ordered": dtype.ordered,
            }
        if isinstance(dtype, pandas.PeriodDtype):
            return {"kind": "period", "dtype": dtype.name, "ordinals": self.raw(array.asi8)}
        if isinstance(dtype, pandas.IntervalDtype):
            left, right = self.array(array.left), self.array(array.right)
            return {"kind": "interval", "left": left, "right": right, "closed": array.closed}
        if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
            return self.masked(array)
        if isinstance(dtype, pandas.StringDtype):
            return self.objects(array, dtype.name)
        return self.objects(column.to_numpy(object))

    def index(self, index: Any) -> Part:
        names = [self.scalar(name) for name in index.names]
        if isinstance(index, self.pandas.RangeIndex):
            return {"names": names, "range": [int(index.start), int(index.stop), int(index.step)]}
        levels = [self.array(index.get_level_values(level)) for level in range(index.nlevels)]
        return {"names": names, "levels": levels}

    def column(self, name: object, column: Any) -> Part:
        try:
            return self.array(column)
        except ValueError as error:
            raise ValueError(f"in the column {name!r}, {error}") from None

    def head(self, value: Any) -> Part:
        if self.numpy and type(value) is self.numpy.ndarray:
            return {"shape": value.shape, "values": self.flat(value.reshape(-1))}
        if not (self.pandas and isinstance(value, (self.pandas.DataFrame, self.pandas.Series))):
            return {"value": self.scalar(value)}
        head: Part = {"index": self.index(value.index)}
        if isinstance(value, self.pandas.Series):
            return head | {"name": self.scalar(value.name), "arrays": [self.array(value)]}
        arrays = [self.column(name, column) for name, column in value.items()]
        return head | {"columns": self.index(value.columns), "arrays": arrays}


def encode(value: object) -> bytes:
    """Raises ValueError for a value that the format cannot hold."""
    encoder = Encoder()
    head = json.dumps(encoder.head(value), separators=(",", ":"))
    return b"".join([SIGNATURE, head.encode(), b"\n", *encoder.buffers])


def decimal_from(text: str) -> Any:
    import decimal

    return decimal.Decimal(text)


def datetime_from(text: str, zone: str | None) -> datetime.datetime:
    import zoneinfo

    time = datetime.datetime.fromisoformat(text)
    return time.astimezone(zoneinfo.ZoneInfo(zone)) if zone else time


def period_name(name: str) -> str:
    """pandas 2.2 renamed some frequencies, and neither side of it takes all of the other's."""
    old, new = ("A", "H", "T", "S", "L", "U", "N"), ("Y", "h", "min", "s", "ms", "us", "ns")
    is_new = pandas_version() >= (2, 2)
    names = dict(zip(old, new, strict=True) if is_new else zip(new, old, strict=True))
    return re.sub(r"(?<=[\[\d])[A-Za-z]+", lambda it: names.get(it[0], it[0]), name)


class Decoder:
    """Its methods turn parts of the head into values, which share no memory with the buffers."""

    def __init__(self, buffer_at: Callable[[int, int], Any]) -> None:
        import numpy
        import pandas

        self.buffer_at = buffer_at
        self.numpy: Any = numpy
        self.pandas: Any = pandas
        self.scalars: dict[str, Callable[[Any], Any]] = {
            "NA": lambda _: pandas.NA,
            "NaT": lambda _: pandas.NaT,
            "bytes": a2b_base64,
            "complex": lambda parts: complex(*parts),
            "date": datetime.date.fromisoformat,
            "datetime": lambda parts: datetime_from(*parts),
            "time": datetime.time.fromisoformat,
            "timedelta": lambda parts: datetime.timedelta(*parts),
            "Timestamp": lambda parts: pandas.Timestamp(parts[0], tz=zone_from(parts[1])),
            "Timedelta": pandas.Timedelta,
            "Decimal": decimal_from,
            "list": lambda items: [self.scalar(it) for it in items],
            "tuple": lambda items: tuple(map(self.scalar, items)),
            "set": lambda items: set(map(self.scalar, items)),
            "dict": lambda pairs: {self.scalar(key): self.scalar(it) for key, it in pairs},
        }

    def scalar(self, value: Any) -> Any:
        return self.scalars[value[0]](value[1]) if type(value) is list else value

    def view(self, part: Part) -> Any:
        """Alone of these methods, it does not copy."""
        dtype = self.numpy.dtype(part["dtype"])
        if dtype.kind not in RAW_KINDS:
            raise ValueError("not a type of plain values")
        return self.numpy.frombuffer(self.buffer_at(part["begin"], part["end"]), dtype)

    def raw(self, part: Part) -> Any:
        return self.view(part).copy()

    def batches(self, part: Part) -> Iterator[Any]:
        """The objects of a `listed` or `text` array, as one or more arrays."""
        if part["kind"] == "listed":
            values = self.numpy.empty(len(part["values"]), object)
            for place, value in enumerate(part["values"]):
                values[place] = self.scalar(value)
            yield values
            return
        data, start, row = self.buffer_at(part["begin"], part["end"]), 0, 0
        while True:
            last = NUL.search(data, start + BATCH_BYTES)
            end = last.end() if last else len(data)
            values = self.numpy.array(str(data[start:end], "utf-8").split("\0")[:-1], object)
            if "missing" in part:
                missing = self.view(part["missing"])[row : row + len(values)]
                values[missing] = self.scalar(part.get("null", self.numpy.nan))
            yield values
            if end == len(data):
                return
            start, row = end, row + len(values)

    def objects(self, part: Part) -> Any:
        return self.numpy.concatenate(list(self.batches(part)))

    def array(self, part: Part) -> Any:
        pandas, kind = self.pandas, part["kind"]
        if kind == "raw":
            return self.raw(part)
        if kind == "zoned":
            times = pandas.DatetimeIndex(self.raw(part["values"])).tz_localize("UTC")
            return times.tz_convert(zone_from(part["zone"])).array
        if kind == "masked":
            masked = pandas.array(self.raw(part["values"]), dtype=part["dtype"], copy=False)
            masked[self.raw(part["missing"])] = pandas.NA
            return masked
        if kind == "category":
            return pandas.Categorical.from_codes(
                self.raw(part["codes"]), self.index(part["categories"]), part["ordered"]
            )
        if kind == "period":
            dtype = pandas.api.types.pandas_dtype(period_name(part["dtype"]))
            return pandas.arrays.PeriodArray(self.raw(part["ordinals"]), dtype=dtype)
        if kind == "interval":
            return pandas.arrays.IntervalArray.from_arrays(
                self.array(part["left"]), self.array(part["right"]), part["closed"]
            )
        # Before pandas 3, "str" would turn what is missing into text.
        if part["dtype"] == "object" or (part["dtype"] == "str" and pandas_version() < (3,)):
            return self.objects(part)
        strings = (pandas.Series(it, dtype=part["dtype"], copy=False) for it in self.batches(part))
        return pandas.concat(strings, ignore_index=True).array

    def typed(self, kind: Any, part: Part, **options: bool) -> Any:
        """A Series or an Index. Told nothing, pandas would guess a type for objects."""
        values = self.array(part)
        return kind(values, dtype=object if values.dtype == object else None, copy=False, **options)

    def index(self, part: Part) -> Any:
        names = [self.scalar(name) for name in part["names"]]
        if "range" in part:
            return self.pandas.RangeIndex(*part["range"], name=names[0])
        levels = [self.typed(self.pandas.Index, it, tupleize_cols=False) for it in part["levels"]]
        if len(levels) > 1:
            return self.pandas.MultiIndex.from_arrays(levels, names=names)
        return levels[0].set_names(names)

    def value(self, head: Part) -> Any:
        if "value" in head:
            return self.scalar(head["value"])
        if "shape" in head:
            return self.array(head["values"]).reshape(head["shape"])
        index = self.index(head["index"])
        if "name" in head:
            series = self.typed(self.pandas.Series, head["arrays"][0])
            series.index, series.name = index, self.scalar(head["name"])
            return series
        # The frame copies each array into a block, so a raw one needs no copy of its own.
        columns = {
            place: self.view(part)
            if part["kind"] == "raw"
            else self.typed(self.pandas.Series, part)
            for place, part in enumerate(head["arrays"])
        }
        frame = self.pandas.DataFrame(columns, self.pandas.RangeIndex(len(index)), copy=True)
        frame.index = index
        frame.columns = self.index(head["columns"])
        return frame


def decode(content: bytes) -> Any:
    end = content.index(b"\n", len(SIGNATURE))
    buffers = memoryview(content)[end + 1 :]
    head = json.loads(content[len(SIGNATURE) : end])
    return Decoder(lambda begin, end: buffers[begin:end]).value(head)
