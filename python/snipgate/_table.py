"""Builds the DataFrame of a result from the columnar table that the host has validated."""

from __future__ import annotations

import json
import re
import zoneinfo
from contextlib import suppress
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from ._columnar import SIGNATURE, Decoder, Part, pandas_version

if TYPE_CHECKING:
    import pandas

# The dtypes that each of the host's types can have. The snippet chooses them.
DTYPES = {
    "integer": r"(u?int|U?Int)\d+",
    "float": r"[fF]loat\d+",
    "boolean": r"bool(ean)?",
    "text": r"str|string|object|period.*|interval.*",
}
OFFSET = r"([+-])(\d\d):(\d\d)(?::(\d\d))?$"
DURATION = r"(-?\d+) days(?: \+?(\d+):(\d+):(\d+)(?:\.(\d+))?)?"
INTERVAL = r"[(\[](\S+), (\S+)[)\]]"
# What parsing a cell can raise.
PARSE_ERRORS = (ValueError, TypeError, LookupError, ArithmeticError, OSError)


def has_only_nanoseconds() -> bool:
    return pandas_version() < (2,)


def checked_zone(zone: str) -> str:
    """Raises for any name that is no zone's, so that pandas opens no other file."""
    if not re.fullmatch(r"UTC([+-]\d\d:\d\d)?", zone):
        zoneinfo.ZoneInfo(zone)
    return zone


def seconds_in(offset: re.Match[str] | None) -> int:
    if not offset:
        return 0
    sign, hours, minutes, seconds = offset.groups("0")
    return (int(hours) * 3600 + int(minutes) * 60 + int(seconds)) * (-1 if sign == "-" else 1)


def parse_times(cells: Any, dtype: str) -> Any:
    import numpy
    import pandas

    unit, zone = (re.findall(r"datetime64\[(\w+)(?:, (.*))?\]", dtype) or [("", "")])[0]
    # numpy reads the years that have more or fewer than four digits, but takes no offset.
    offsets = [re.search(OFFSET, cell) if isinstance(cell, str) else None for cell in cells]
    zoned = sum(map(bool, offsets))
    if zoned not in (0, cells.count()) or (zone and cells.count() > zoned):
        raise ValueError("only some of the times have a zone")
    local = [
        cell[: offset.start()] if offset else cell
        for cell, offset in zip(cells.fillna("NaT"), offsets, strict=True)
    ]
    digits = max((len(cell.partition(".")[2]) for cell in local), default=0)
    exact = numpy.array(local, f"datetime64[{('s', 'ms', 'us', 'ns')[-(-digits // 3)]}]")
    if zoned:
        exact = exact - numpy.array([seconds_in(it) for it in offsets], "timedelta64[s]")
    fine = "ns" if has_only_nanoseconds() or exact.dtype == "datetime64[ns]" else "us"
    values = exact.astype(f"datetime64[{unit if unit and not has_only_nanoseconds() else fine}]")
    # A unit that is too fine overflows silently, and one that is too coarse rounds.
    if not numpy.array_equal(values.astype(exact.dtype), exact, equal_nan=True):
        raise ValueError("the times do not fit their unit")
    times = pandas.Series(values)
    if not (zoned or zone):
        return times
    return times.dt.tz_localize("UTC").dt.tz_convert(checked_zone(zone or "UTC"))


def parse_durations(cells: Any, dtype: str) -> Any:
    """By hand: after a cell with nanoseconds, `to_timedelta` can take the next for another unit."""
    import numpy
    import pandas

    unit = dtype[12:-1] if dtype.startswith("timedelta64") and not has_only_nanoseconds() else "ns"
    step = 1000 ** ("ns", "us", "ms", "s").index(unit)

    def ticks_in(cell: str) -> int:
        days, *clock, part = re.findall(DURATION, cell)[0]
        hours, minutes, seconds = (int(it or 0) for it in clock)
        whole = ((int(days) * 24 + hours) * 60 + minutes) * 60 + seconds
        ticks, rest = divmod(whole * 10**9 + int(part.ljust(9, "0")), step)
        if rest or len(part) > 9:
            raise ValueError(cell)
        return int(ticks)

    ticks = [ticks_in(cell) if isinstance(cell, str) else -(1 << 63) for cell in cells]
    return pandas.Series(numpy.array(ticks, "int64").view(f"timedelta64[{unit}]"))


def parse_intervals(cells: Any, dtype: str) -> Any:
    import pandas

    def interval_in(cell: str) -> Any:
        ((left, right),) = re.findall(f"^{INTERVAL}$", cell)
        ends = [int(end) if end.lstrip("-").isdigit() else float(end) for end in (left, right)]
        closed = {"[]": "both", "[)": "left", "(]": "right", "()": "neither"}[cell[0] + cell[-1]]
        if not dtype.endswith(f" {closed}]") or ("int64" in dtype and any(it % 1 for it in ends)):
            raise ValueError(cell)
        return pandas.Interval(*ends, closed)

    known = {cell: interval_in(cell) for cell in cells.dropna().unique()}
    return pandas.Series([known.get(cell) for cell in cells], dtype=object)


def parse_values(cells: Any, kind: str, dtype: str) -> Any:
    """In the widest dtype of its kind."""
    import pandas

    is_whole = kind in ("integer", "boolean") and not cells.hasnans
    if kind == "integer":
        numbers = [int(cell) if isinstance(cell, str) else None for cell in cells]
        known = [number for number in numbers if number is not None] or [0]
        for plain, low, high in (("int64", -(1 << 63), 1 << 63), ("uint64", 0, 1 << 64)):
            if low <= min(known) and max(known) < high:
                nullable = plain.replace("uint", "UInt").replace("int", "Int")
                return pandas.Series(numbers, dtype=plain if is_whole else nullable)
        return pandas.Series(numbers, dtype=object)
    if kind == "float":
        return cells.astype("float64")
    if kind == "boolean":
        return cells.map({"True": True, "False": False}).astype(bool if is_whole else "boolean")
    if kind == "datetime":
        return parse_times(cells, dtype)
    if kind == "duration":
        return parse_durations(cells, dtype)
    if dtype == "decimal":
        exact = [Decimal(cell) if isinstance(cell, str) else None for cell in cells]
        # A signalling NaN raises when it is compared.
        return (
            cells
            if any(it is not None and it.is_nan() for it in exact)
            else pandas.Series(exact, dtype=object)
        )
    return parse_intervals(cells, dtype) if dtype.startswith("interval") else cells


def parse_column(cells: Any, kind: str, dtype: str) -> Any:
    """A dtype that does not fit its cells is ignored, so that no value is lost to one."""
    try:
        values = parse_values(cells, kind, dtype)
    except PARSE_ERRORS:
        try:
            values = parse_values(cells, kind, "")
        except PARSE_ERRORS:
            return cells
    if dtype == "category":
        return values.infer_objects().astype(dtype)
    if not dtype or values.dtype.name == dtype or not re.fullmatch(DTYPES.get(kind, ""), dtype):
        return values
    if dtype == "str" and pandas_version() < (3,):
        return values
    try:
        narrowed = values.astype(dtype)
    except PARSE_ERRORS:
        return values
    # A narrower integer overflows silently.
    return (
        values
        if kind == "integer" and narrowed.dropna().tolist() != values.dropna().tolist()
        else narrowed
    )


class ResultDecoder(Decoder):
    """Also parses the columns that come as text. The snippet has chosen every name in the head."""

    def parse(self, texts: Any, kind: str, dtype: str) -> Any:
        return parse_column(self.pandas.Series(texts, dtype=object, copy=False), kind, dtype)

    def categorical(self, part: Part, cells: Any) -> Any:
        """Raises unless the categories differ and each cell is one of them."""
        pandas, categories = self.pandas, part["categories"]
        known = self.parse(self.objects(categories["values"]), part["type"], categories["dtype"])
        if cells is None:
            codes = self.raw(part["codes"])
        else:
            # Both are parsed, since a cell may be formatted otherwise than its category.
            places = {value: place for place, value in enumerate(known)}
            which, distinct = pandas.factorize(cells)
            found = [places[it] for it in self.parse(distinct, part["type"], categories["dtype"])]
            # The last is for a missing cell, which is -1 in both.
            codes = self.numpy.array([*found, -1])[which]
        index = pandas.Index(known, dtype=known.dtype)
        return pandas.Categorical.from_codes(codes, index, categories["ordered"])

    def formatted(self, part: Part) -> Any:
        if part["type"] == "text" and part["dtype"] in ("object", "str", "string"):
            return super().array(part["cells"] | {"dtype": part["dtype"]})
        cells = self.objects(part["cells"]) if "cells" in part else None
        if "categories" in part:
            with suppress(*PARSE_ERRORS):
                return self.categorical(part, cells)
        if cells is None:
            texts = self.numpy.append(self.objects(part["categories"]["values"]), self.numpy.nan)
            cells = texts[self.raw(part["codes"])]
        return self.parse(cells, part["type"], part["dtype"])

    def array(self, part: Part) -> Any:
        if part["kind"] == "formatted":
            return self.formatted(part)
        if part["kind"] == "zoned":
            with suppress(*PARSE_ERRORS):
                return super().array(part | {"zone": checked_zone(part["zone"])})
            return super().array(part | {"zone": "UTC"})
        return super().array(part)


def frame_of(head: bytes | memoryview, *buffers: bytes | memoryview) -> pandas.DataFrame:
    spans = pairwise(accumulate(map(len, buffers), initial=0))
    by_span = dict(zip(spans, buffers, strict=True))
    decoder = ResultDecoder(lambda begin, end: by_span[begin, end])
    frame = decoder.value(json.loads(bytes(head[len(SIGNATURE) :])))
    if frame.columns.empty:
        return decoder.pandas.DataFrame(index=frame.index)
    # So that the labels get the dtype that this pandas gives to text.
    frame.columns = frame.columns.tolist()
    return frame
