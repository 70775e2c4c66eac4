"""Reads JSON and JSON Lines. JSON has types of its own, so text stays text."""

import io
import json
import re
from collections.abc import Iterable
from typing import Any

from .. import exact_json
from .cells import from_stored, is_long
from .layout import PLACEHOLDER
from .notices import ReadError, notice

SPLIT_KEYS = ({"columns", "data"}, {"columns", "data", "index"})


def values_in(text: str) -> list[Any]:
    """One value, or one after another as in JSON Lines."""
    decode, content = exact_json.decoder().raw_decode, re.compile(r"[^ \t\r\n]").search
    values: list[Any] = []
    end = 0
    try:
        while start := content(text, end):
            if values and not re.search(r"[\r\n]", text[end : start.start()]):
                raise json.JSONDecodeError("", text, start.start())
            value, end = decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        near = text[max(error.pos - 20, 0) : error.pos + 30]
        raise ReadError("json", error.lineno, error.colno, near) from None
    except RecursionError:
        raise ReadError("json-depth") from None
    except exact_json.RepeatedKeyError as error:
        raise ReadError("json-key", 0, 0, error.args[0]) from None
    return values


def all_are(kind: type, values: Iterable[Any]) -> bool:
    return all(type(value) is kind for value in values)


def is_grid(rows: Any, is_flat: bool = True) -> bool:
    is_even = all_are(list, rows) and len(set(map(len, rows))) == 1
    return is_even and not (is_flat and any(type(it) in (list, dict) for row in rows for it in row))


def are_uniform(lines: Iterable[Iterable[Any]]) -> bool:
    """Whether no line has text beside other values."""
    return all(len({type(it) is str for it in line if it is not None}) < 2 for line in lines)


def labels(keys: Iterable[str]) -> list[Any]:
    are_numbers = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", key) for key in keys)
    return list(map(int, keys)) if are_numbers else list(keys)


def table(names: Iterable[Any], columns: Iterable[Any], index: Any = None) -> Any:
    import pandas

    frame = pandas.DataFrame({n: from_stored(n, list(it)) for n, it in enumerate(columns)})
    frame.columns = [tuple(it) if type(it) is list else it for it in names]
    if index is not None and index != list(range(len(frame))):
        frame.index = pandas.Index([tuple(it) if type(it) is list else it for it in index])
    return frame


def from_rows(names: Any, rows: list[Any], index: Any = None) -> Any:
    return table(names, zip(*rows, strict=True) if rows else [()] * len(names), index)


def from_list(items: list[Any]) -> Any:
    if all_are(dict, items):
        names = dict.fromkeys(name for item in items for name in item)
        return table(names, ([item.get(name) for item in items] for name in names))
    if not (is_grid(items) and items[0]):
        return None
    below = ({type(it) for it in column} - {type(None)} for column in zip(*items[1:], strict=True))
    heads = [it for it, kinds in zip(items[0], below, strict=False) if kinds and str not in kinds]
    if all_are(str, items[0]) and heads and not any(re.fullmatch(PLACEHOLDER, it) for it in heads):
        notice("first-list")
        return from_rows(items[0], items[1:])
    return from_rows(range(len(items[0])), items)


def from_object(value: dict[str, Any]) -> Any:
    import pandas

    parts, rows = list(value.values()), value.get("data", [])
    if (
        set(value) in SPLIT_KEYS
        and all_are(list, parts)
        and is_grid([value["columns"], *rows], False)
    ):
        return from_rows(value["columns"], rows, value.get("index"))
    if (
        set(value) == {"schema", "data"}
        and type(value["schema"]) is dict
        and "fields" in value["schema"]
    ):
        # That reader would round a long number.
        if any(is_long(it) for row in rows for it in row.values()):
            return from_list(rows)
        return pandas.read_json(io.StringIO(json.dumps(value)), orient="table", precise_float=True)
    if is_grid(parts):
        return table(value, parts)
    if not (
        parts
        and all_are(dict, parts)
        and parts[0]
        and all(it.keys() == parts[0].keys() for it in parts)
    ):
        return None
    # Only row numbers or the values' types tell pandas' orient `index` from its default, `columns`.
    keys, grid = list(parts[0]), [[part[key] for key in parts[0]] for part in parts]
    is_numbered = all_are(int, labels(value)) and "0" in value
    has_typed_keys = (
        len(grid) > 1
        and is_grid(grid)
        and are_uniform(zip(*grid, strict=True))
        and not are_uniform(grid)
    )
    if (is_numbered or has_typed_keys) and not all_are(int, labels(keys)):
        return from_rows(keys, grid, labels(value))
    if not all_are(int, labels(keys)) and not (len(grid) > 1 and is_grid(grid)):
        return None
    if "0" not in keys or "0" in value:
        notice("outer-keys")
    return table(value, grid, labels(keys))


def interpret(values: list[Any], by_line: bool) -> Any:
    value: Any = values if len(values) > 1 or (by_line and type(values[0]) is dict) else values[0]
    reader = from_list if type(value) is list else from_object
    if type(value) in (list, dict) and (frame := reader(value)) is not None:
        return frame
    notice("not-a-table")
    return value
