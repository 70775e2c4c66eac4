"""An object, in the form that python/snipgate/_packing.py gives it."""

import datetime
import json
import re
from base64 import b64decode
from collections.abc import Callable
from typing import Any


def decimal_of(text: str) -> Any:
    import decimal

    return decimal.Decimal(text)


def zone_of(zone: str | float | None) -> Any:
    if zone is None or isinstance(zone, str):
        return zone
    return datetime.timezone(datetime.timedelta(seconds=zone))


def moment_of(text: str, zone: str | None) -> datetime.datetime:
    import zoneinfo

    moment = datetime.datetime.fromisoformat(text)
    return moment.astimezone(zoneinfo.ZoneInfo(zone)) if zone else moment


def period_type(pandas: Any, name: str) -> Any:
    """pandas 2.2 renamed some frequencies, and neither side of it takes all of the other's."""
    old, new = ("A", "H", "T", "S", "L", "U", "N"), ("Y", "h", "min", "s", "ms", "us", "ns")
    is_new = tuple(map(int, pandas.__version__.split(".")[:2])) >= (2, 2)
    names = dict(zip(old, new, strict=True) if is_new else zip(new, old, strict=True))
    name = re.sub(r"(?<=[\[\d])[A-Za-z]+", lambda it: names.get(it[0], it[0]), name)
    return pandas.api.types.pandas_dtype(name)


class Unpacker:
    def __init__(self, buffers: memoryview) -> None:
        import numpy
        import pandas

        self.buffers = buffers
        self.numpy: Any = numpy
        self.pandas: Any = pandas
        self.scalars: dict[str, Callable[[Any], Any]] = {
            "NA": lambda _: pandas.NA,
            "NaT": lambda _: pandas.NaT,
            "bytes": b64decode,
            "complex": lambda parts: complex(*parts),
            "date": datetime.date.fromisoformat,
            "datetime": lambda parts: moment_of(*parts),
            "time": datetime.time.fromisoformat,
            "timedelta": lambda parts: datetime.timedelta(*parts),
            "Timestamp": lambda parts: pandas.Timestamp(parts[0], tz=zone_of(parts[1])),
            "Timedelta": pandas.Timedelta,
            "Decimal": decimal_of,
            "list": lambda items: [self.scalar(it) for it in items],
            "tuple": lambda items: tuple(map(self.scalar, items)),
            "set": lambda items: set(map(self.scalar, items)),
            "dict": lambda pairs: {self.scalar(key): self.scalar(it) for key, it in pairs},
        }

    def scalar(self, value: Any) -> Any:
        return self.scalars[value[0]](value[1]) if type(value) is list else value

    def array(self, part: dict[str, Any]) -> Any:
        numpy, pandas, kind = self.numpy, self.pandas, part["kind"]
        if kind == "raw":
            dtype = numpy.dtype(part["dtype"])
            # Objects would be pointers.
            if dtype.kind not in "biufcMm":
                raise ValueError("not a type of plain values")
            return numpy.frombuffer(self.buffers[part["begin"] : part["end"]], dtype).copy()
        if kind == "zoned":
            moments = pandas.DatetimeIndex(self.array(part["values"])).tz_localize("UTC")
            return moments.tz_convert(zone_of(part["zone"])).array
        if kind == "masked":
            masked = pandas.array(self.array(part["values"]), dtype=part["dtype"])
            masked[self.array(part["missing"])] = pandas.NA
            return masked
        if kind == "category":
            return pandas.Categorical.from_codes(
                self.array(part["codes"]), self.index(part["categories"]), part["ordered"]
            )
        if kind == "period":
            dtype = period_type(pandas, part["dtype"])
            return pandas.arrays.PeriodArray(self.array(part["ordinals"]), dtype=dtype)
        if kind == "interval":
            return pandas.arrays.IntervalArray.from_arrays(
                self.array(part["left"]), self.array(part["right"]), part["closed"]
            )
        values = numpy.empty(len(part["values"]), object)
        for place, value in enumerate(part["values"]):
            values[place] = self.scalar(value)
        if part["dtype"] == "object":
            return values
        # Before pandas 3, "str" would turn what is missing into text.
        if part["dtype"] == "str" and int(pandas.__version__.split(".")[0]) < 3:
            return values
        return pandas.array(values, dtype=part["dtype"])

    def index(self, part: dict[str, Any]) -> Any:
        names = [self.scalar(name) for name in part["names"]]
        if "range" in part:
            return self.pandas.RangeIndex(*part["range"], name=names[0])
        levels = [self.typed(self.pandas.Index, level) for level in part["levels"]]
        if len(levels) > 1:
            return self.pandas.MultiIndex.from_arrays(levels, names=names)
        return levels[0].set_names(names)

    def typed(self, kind: Any, part: dict[str, Any]) -> Any:
        """Told nothing, pandas would guess a type for objects."""
        options = {"tupleize_cols": False} if kind is self.pandas.Index else {}
        values = self.array(part)
        return kind(values, dtype=object if values.dtype == object else None, **options)

    def whole(self, head: dict[str, Any]) -> Any:
        if "value" in head:
            return self.scalar(head["value"])
        if "shape" in head:
            return self.array(head["values"]).reshape(head["shape"])
        index = self.index(head["index"])
        columns = [self.typed(self.pandas.Series, part) for part in head["arrays"]]
        if "name" in head:
            columns[0].index = index
            columns[0].name = self.scalar(head["name"])
            return columns[0]
        frame = self.pandas.DataFrame(dict(enumerate(columns)), self.pandas.RangeIndex(len(index)))
        frame.index = index
        frame.columns = self.index(head["columns"])
        return frame


def read(content: bytes) -> Any:
    """The first line is the signature."""
    start = content.index(b"\n") + 1
    end = content.index(b"\n", start)
    return Unpacker(memoryview(content)[end + 1 :]).whole(json.loads(content[start:end]))
