"""JSON and JSON Lines. JSON has types of its own, so text stays text."""

import io
import json
import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

from .remarks import RefusedError, notice

NUMBER = r"-?(0|[1-9][0-9]*)([.,][0-9]+)*"
SPLIT_KEYS = ({"columns", "data"}, {"columns", "data", "index"})


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise RefusedError("json-key", 0, 0, key)
            seen.add(key)
    return mapping


def values_in(text: str) -> list[Any]:
    """One value, or one after another as in JSON Lines."""
    decode = json.JSONDecoder(object_pairs_hook=unique).raw_decode
    content = re.compile(r"[^ \t\r\n]").search
    values: list[Any] = []
    end = 0
    try:
        while start := content(text, end):
            if values and not re.search(r"[\r\n]", text[end : start.start()]):
                raise json.JSONDecodeError("", text, start.start())
            value, end = decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as problem:
        before = re.split(r"\r\n?|\n", text[: problem.pos])
        rest = text[problem.pos :].strip()
        if not rest or (problem.msg.startswith("Unterminated") and "\n" not in rest):
            raise RefusedError("json-cut-short", len(before)) from None
        near = before[-1][-20:] + rest[:30].splitlines()[0]
        raise RefusedError("json", len(before), len(before[-1]) + 1, near) from None
    except RecursionError:
        raise RefusedError("json-depth") from None
    return values


def all_are(kind: type, values: Iterable[Any]) -> bool:
    return all(type(value) is kind for value in values)


def is_flat(values: Iterable[Any]) -> bool:
    return not any(type(value) in (list, dict) for value in values)


def is_grid(rows: Any) -> bool:
    return all_are(list, rows) and len(set(map(len, rows))) == 1


def is_uniform(values: Iterable[Any]) -> bool:
    return len({float if type(v) is int else type(v) for v in values if v is not None}) <= 1


def are_numbers(keys: Iterable[str]) -> bool:
    return all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", key) for key in keys)


def note_text(number: int, values: list[Any]) -> None:
    """Adding such a column would join its text, or fail."""
    texts = ((row, value) for row, value in enumerate(values, 1) if type(value) is str)
    if not (first := next(texts, None)):
        return
    if sum(type(value) in (int, float) for value in values) * 2 >= len(values):
        notice("mixed", number, *first)
    elif all(re.fullmatch(NUMBER, text) for _, text in chain([first], texts)):
        notice("quoted-numbers", number, *first)


def table(names: Iterable[Any], columns: Iterable[Any], index: Any = None) -> Any:
    import pandas

    series = {}
    for place, values in enumerate(map(list, columns)):
        column = pandas.Series(values, dtype=None if values else object)
        # Beside a null, pandas would round a long id.
        rounded = column.dtype.kind == "f" and column.abs().max() >= 1 << 53
        if rounded and any(type(value) is int and abs(value) >= 1 << 53 for value in values):
            column = pandas.Series(values, dtype=object)
        if column.dtype.kind == "O":
            note_text(place + 1, values)
        series[place] = column
    frame = pandas.DataFrame(series)
    frame.columns = list(names)
    if index is not None and index != list(range(len(frame))):
        frame.index = index
    return frame


def from_rows(names: list[Any], rows: list[Any], index: Any = None) -> Any:
    return table(names, zip(*rows, strict=True) if rows else [()] * len(names), index)


def labels(keys: Iterable[str]) -> list[Any]:
    return list(map(int, keys)) if are_numbers(keys) else list(keys)


def from_list(items: list[Any]) -> Any:
    if all_are(dict, items):
        names = dict.fromkeys(name for item in items for name in item)
        return table(names, ([item.get(name) for item in items] for name in names))
    if not is_grid(items) or not items[0] or not all(map(is_flat, items)):
        return None
    if all_are(str, items[0]) and not all(all_are(str, row) for row in items):
        notice("first-list")
        return from_rows(items[0], items[1:])
    return from_rows(list(range(len(items[0]))), items)


def from_nested(outer: dict[str, dict[str, Any]]) -> Any:
    """pandas' orients `columns` and `index`, which look alike."""
    keys = next(iter(outer.values())).keys()
    if not keys or any(inner.keys() != keys for inner in outer.values()):
        return None
    grid = [[inner[key] for key in keys] for inner in outer.values()]
    numbered = are_numbers(outer) or are_numbers(keys)
    if not numbered and (len(outer) < 2 or not all(map(is_flat, grid))):
        return None
    if are_numbers(outer) != are_numbers(keys) and "0" in (*outer, *keys):
        by_column = are_numbers(keys)
    else:
        across = zip(*grid, strict=True)
        by_column = all(map(is_uniform, grid)) or not all(map(is_uniform, across))
        notice("outer-keys" if by_column else "inner-keys")
    if by_column:
        return table(outer, grid, labels(keys))
    return from_rows(list(keys), grid, labels(outer))


def from_object(value: dict[str, Any]) -> Any:
    import pandas

    parts = list(value.values())
    if set(value) in SPLIT_KEYS and all_are(list, parts):
        names, rows = value["columns"], value["data"]
        if is_grid([names, *rows]) and len(value.get("index", rows)) == len(rows):
            index = value.get("index")
            if index and is_grid(index):
                index = pandas.MultiIndex.from_tuples(list(map(tuple, index)))
                return from_rows(names, rows).set_axis(index)
            return from_rows([tuple(n) if type(n) is list else n for n in names], rows, index)
    schema = value.get("schema")
    if set(value) == {"schema", "data"} and type(schema) is dict and "fields" in schema:
        return pandas.read_json(io.StringIO(json.dumps(value)), orient="table", precise_float=True)
    if is_grid(parts) and all(map(is_flat, parts)):
        return table(value, parts)
    return from_nested(value) if parts and all_are(dict, parts) else None


def interpret(values: list[Any], by_line: bool) -> Any:
    value = values[0]
    if len(values) > 1 or (by_line and type(value) is dict):
        value = values
    frame = None
    if type(value) is list:
        frame = from_list(value)
    elif type(value) is dict:
        frame = from_object(value)
    if frame is None:
        notice("not-a-table")
        return value
    return frame
