"""A DataFrame, Series, array or value as bytes that keep its types, without pickle or pyarrow.

After the signature comes one line of JSON, and then the buffers that its `raw` arrays point into.
executor/harness/packed/unpacking.py reads it in the sandbox, whose pandas may be another release.
"""

from __future__ import annotations

import datetime
import decimal
import json
import sys
from base64 import b64encode
from typing import Any

from ._errors import InputError

SIGNATURE = b"\x89snipgate-packed 1\n"


def zone_of(zone: datetime.tzinfo | None) -> str | float | None:
    """Its name, or else its offset in seconds."""
    if zone is None:
        return None
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    offset = zone.utcoffset(None)
    if name or offset == datetime.timedelta():
        return str(name or "UTC")
    if offset is None:
        raise InputError("a time zone has no name; convert it with `tz_convert`")
    return offset.total_seconds()


class Packer:
    def __init__(self) -> None:
        # Whoever has a value of theirs has imported them.
        self.numpy: Any = sys.modules.get("numpy")
        self.pandas: Any = sys.modules.get("pandas")
        self.buffers: list[bytes] = []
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
        if isinstance(value, dict):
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
        if isinstance(value, decimal.Decimal):
            return ["Decimal", str(value)]
        if isinstance(value, complex):
            return ["complex", [value.real, value.imag]]
        if isinstance(value, bytes):
            return ["bytes", b64encode(value).decode()]
        raise InputError(f"a value of type {type(value).__name__} cannot be passed; convert it")

    def pandas_scalar(self, value: Any) -> list[Any] | None:
        pandas = self.pandas
        if value is pandas.NA or value is pandas.NaT:
            return ["NA" if value is pandas.NA else "NaT", None]
        if isinstance(value, pandas.Timestamp):
            return ["Timestamp", [value.isoformat(), zone_of(value.tz)]]
        return ["Timedelta", str(value)] if isinstance(value, pandas.Timedelta) else None

    def plain(self, values: Any) -> dict[str, Any]:
        """For a flat array of numpy's."""
        if values.dtype.kind not in "biufcMm":
            return self.listed(values, "object")
        self.buffers.append(values.tobytes())
        begin, self.size = self.size, self.size + values.nbytes
        return {"kind": "raw", "dtype": values.dtype.str, "begin": begin, "end": self.size}

    def listed(self, values: Any, dtype: str) -> dict[str, Any]:
        return {"kind": "listed", "dtype": dtype, "values": list(map(self.scalar, values))}

    def array(self, column: Any) -> dict[str, Any]:
        """For a Series or a flat Index."""
        pandas, dtype, array = self.pandas, column.dtype, column.array
        if isinstance(dtype, self.numpy.dtype):
            return self.plain(column.to_numpy())
        if isinstance(dtype, pandas.DatetimeTZDtype):
            moments = self.plain(array.tz_convert(None).to_numpy())
            return {"kind": "zoned", "values": moments, "zone": zone_of(dtype.tz)}
        if isinstance(dtype, pandas.CategoricalDtype):
            codes, categories = self.plain(array.codes), self.index(dtype.categories)
            return {
                "kind": "category",
                "codes": codes,
                "categories": categories,
                "ordered": dtype.ordered,
            }
        if isinstance(dtype, pandas.PeriodDtype):
            return {"kind": "period", "dtype": dtype.name, "ordinals": self.plain(array.asi8)}
        if isinstance(dtype, pandas.IntervalDtype):
            left, right = self.array(array.left), self.array(array.right)
            return {"kind": "interval", "left": left, "right": right, "closed": array.closed}
        if isinstance(dtype, pandas.StringDtype):
            return self.listed(column.to_numpy(object), dtype.name)
        if isinstance(dtype, pandas.SparseDtype):
            return self.plain(column.to_numpy())
        if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
            # Arrow's numbers become pandas' own nullable ones.
            values = self.plain(
                array.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type())
            )
            name = pandas.array(self.numpy.zeros(0, dtype.numpy_dtype)).dtype.name
            missing = self.plain(self.numpy.asarray(array.isna()))
            return {"kind": "masked", "dtype": name, "values": values, "missing": missing}
        return self.listed(column.to_numpy(object), "object")

    def index(self, index: Any) -> dict[str, Any]:
        names = [self.scalar(name) for name in index.names]
        if isinstance(index, self.pandas.RangeIndex):
            return {"names": names, "range": [int(index.start), int(index.stop), int(index.step)]}
        levels = [self.array(index.get_level_values(level)) for level in range(index.nlevels)]
        return {"names": names, "levels": levels}

    def column(self, name: object, column: Any) -> dict[str, Any]:
        try:
            return self.array(column)
        except InputError as problem:
            raise InputError(f"in the column {name!r}, {problem}") from None

    def whole(self, value: Any) -> dict[str, Any]:
        if self.numpy and type(value) is self.numpy.ndarray:
            return {"shape": value.shape, "values": self.plain(value.reshape(-1))}
        if not (self.pandas and isinstance(value, (self.pandas.DataFrame, self.pandas.Series))):
            return {"value": self.scalar(value)}
        head: dict[str, Any] = {"index": self.index(value.index)}
        if isinstance(value, self.pandas.Series):
            return head | {"name": self.scalar(value.name), "arrays": [self.array(value)]}
        arrays = [self.column(name, column) for name, column in value.items()]
        return head | {"columns": self.index(value.columns), "arrays": arrays}


def pack(value: object) -> bytes:
    packer = Packer()
    head = json.dumps(packer.whole(value), separators=(",", ":"))
    return b"".join([SIGNATURE, head.encode(), b"\n", *packer.buffers])
