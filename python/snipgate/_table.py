"""A DataFrame from the CSV that the host has checked, the names of its types, and its details."""

from __future__ import annotations

import io
import re
import zoneinfo
from contextlib import suppress
from decimal import Decimal
from typing import TYPE_CHECKING, Any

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
# What reading a cell can raise.
PROBLEMS = (ValueError, TypeError, LookupError, ArithmeticError, OSError)


def is_old(pandas: Any) -> bool:
    """Before pandas 2, every time is in nanoseconds."""
    return int(pandas.__version__.split(".")[0]) < 2


def seconds_in(offset: re.Match[str] | None) -> int:
    if not offset:
        return 0
    sign, hours, minutes, seconds = offset.groups("0")
    return (int(hours) * 3600 + int(minutes) * 60 + int(seconds)) * (-1 if sign == "-" else 1)


def moments_of(cells: Any, dtype: str) -> Any:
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
    fine = "ns" if is_old(pandas) or exact.dtype == "datetime64[ns]" else "us"
    values = exact.astype(f"datetime64[{unit if unit and not is_old(pandas) else fine}]")
    # A unit that is too fine wraps round without a word, and one that is too coarse rounds.
    if not numpy.array_equal(values.astype(exact.dtype), exact, equal_nan=True):
        raise ValueError("the times do not fit their unit")
    moments = pandas.Series(values)
    if not (zoned or zone):
        return moments
    if zone and not re.fullmatch(r"UTC([+-]\d\d:\d\d)?", zone):
        # It raises for any name that is no zone's, so pandas opens no other file.
        zoneinfo.ZoneInfo(zone)
    return moments.dt.tz_localize("UTC").dt.tz_convert(zone or "UTC")


def durations_of(cells: Any, dtype: str) -> Any:
    """By hand: after a cell with nanoseconds, `to_timedelta` can take the next for another unit."""
    import numpy
    import pandas

    unit = dtype[12:-1] if dtype.startswith("timedelta64") and not is_old(pandas) else "ns"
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


def intervals_of(cells: Any, dtype: str) -> Any:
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


def values_of(cells: Any, kind: str, dtype: str) -> Any:
    """In the widest dtype of its kind."""
    import pandas

    present = cells.dropna()
    is_whole = len(present) == len(cells)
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
        return moments_of(cells, dtype)
    if kind == "duration":
        return durations_of(cells, dtype)
    if dtype == "decimal":
        exact = [Decimal(cell) if isinstance(cell, str) else None for cell in cells]
        # A signalling NaN raises when it is compared.
        return (
            cells
            if any(it is not None and it.is_nan() for it in exact)
            else pandas.Series(exact, dtype=object)
        )
    return intervals_of(cells, dtype) if dtype.startswith("interval") else cells


def column_of(cells: Any, kind: str, dtype: str) -> Any:
    """A dtype that does not fit its cells is passed over, so that no value is lost to one."""
    import pandas

    try:
        values = values_of(cells, kind, dtype)
    except PROBLEMS:
        try:
            values = values_of(cells, kind, "")
        except PROBLEMS:
            return cells
    if dtype == "category":
        return values.infer_objects().astype(dtype)
    if not re.fullmatch(DTYPES.get(kind, ""), dtype) or not dtype:
        return values
    if dtype == "str" and int(pandas.__version__.split(".")[0]) < 3:
        return values
    try:
        narrowed = values.astype(dtype)
    except PROBLEMS:
        return values
    # A narrower integer wraps round without a word.
    return (
        values
        if kind == "integer" and narrowed.dropna().tolist() != values.dropna().tolist()
        else narrowed
    )


def categorical_of(cells: Any, kind: str, categories: dict[str, Any]) -> Any:
    """Raises unless each cell is one of them. Both are read, as their spellings can differ."""
    import pandas

    def read(texts: Any) -> Any:
        return column_of(pandas.Series(texts, dtype=object), kind, categories["dtype"])

    known = read(categories["values"])
    places = {value: place for place, value in enumerate(known)}
    which, distinct = pandas.factorize(cells)
    # The last is for a missing cell, which is -1 in both.
    codes = pandas.Series([*(places[value] for value in read(distinct)), -1]).to_numpy()[which]
    index = pandas.Index(known, dtype=known.dtype)
    return pandas.Series(pandas.Categorical.from_codes(codes, index, categories["ordered"]))


def detailed_column_of(cells: Any, kind: str, dtype: str, detail: dict[str, Any] | None) -> Any:
    if detail and detail["empty_texts"]:
        cells = cells.copy()
        cells.iloc[detail["empty_texts"]] = ""
    if detail and detail["categories"]:
        with suppress(*PROBLEMS):
            return categorical_of(cells, kind, detail["categories"])
    return column_of(cells, kind, dtype)


def frame_of(
    table: dict[str, Any], dtypes: list[str], details: list[dict[str, Any] | None]
) -> pandas.DataFrame:
    import pandas

    columns = table["columns"]
    if not columns:
        return pandas.DataFrame(index=pandas.RangeIndex(table["rows"]))
    # The header is read as a row, so that pandas leaves repeated and empty names alone.
    cells = pandas.read_csv(
        io.StringIO(table["csv"]),
        header=None,
        names=range(len(columns)),
        dtype=object,
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
    )[1:].reset_index(drop=True)
    frame = pandas.DataFrame(
        {
            place: detailed_column_of(cells[place], column["type"], dtypes[place], details[place])
            for place, column in enumerate(columns)
        }
    )
    frame.columns = [column["name"] for column in columns]
    return frame
