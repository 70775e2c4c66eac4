"""Converts the arguments and the reply of a host function's call from and to the C API."""

from __future__ import annotations

import builtins
import json
import logging
import sys
from dataclasses import dataclass
from typing import Any

from . import _columnar, _native, _table
from ._functions import Arguments
from ._native import Handle, lib
from ._values import is_json

log = logging.getLogger("snipgate")


@dataclass(frozen=True)
class Value:
    supply: int
    content: bytes

    def send(self, call: int) -> None:
        _native.call(lib.snipgate_call_reply, call, self.supply, self.content, len(self.content))


@dataclass(frozen=True)
class Raised:
    """An exception for the snippet. `type` names a built-in class."""

    type: str
    message: str

    def send(self, call: int) -> None:
        message = self.message.replace("\0", " ").encode("utf-8", "replace")
        _native.call(lib.snipgate_call_raise, call, self.type.encode(), message)


Reply = Value | Raised


def reply_with(name: str, value: object) -> Reply:
    if isinstance(value, Raised):
        return value
    try:
        if is_json(value):
            return Value(_native.VALUE, json.dumps(value).encode())
        return Value(_native.TABLE, _columnar.encode(value))
    except Exception as error:
        return Raised("TypeError", f"The result of `{name}` cannot be passed: {error}.")


def reply_for(name: str, error: BaseException) -> Raised:
    log.info("The call of the host function `%s` failed.", name, exc_info=error)
    if not isinstance(error, Exception):
        return Raised("RuntimeError", f"`{name}` was stopped by {type(error).__name__}.")
    kind = next(it for it in type(error).__mro__ if getattr(builtins, it.__name__, None) is it)
    try:
        return Raised(kind.__name__, str(error))
    except Exception:
        return Raised(kind.__name__, "")


def table_argument(call: int, index: int) -> Any:
    """A table comes flat, with a layout that says which columns were its index."""
    if not (pointer := lib.snipgate_call_table(call, index)):
        raise MemoryError
    frame = _table.frame_of(*_native.columnar_of(Handle(pointer, lib.snipgate_result_free)))
    layout = json.loads(lib.snipgate_call_layout(call, index))
    frame.columns = range(frame.shape[1])
    # The table has a column of mixed values, such as a row's, only as text.
    for place, cells in layout.get("objects", {}).items():
        frame[int(place)] = sys.modules["pandas"].Series(cells, frame.index, object)
    if names := layout["index"]:
        frame = frame.set_index(list(range(len(names))))
        frame.index.names = names
    if layout["series"]:
        return frame.iloc[:, 0].rename(layout["columns"][0])
    frame.columns = layout["columns"]
    return frame


def arguments_of(call: int) -> Arguments:
    args, kwargs = [], {}
    for index in range(lib.snipgate_call_argument_count(call)):
        text = lib.snipgate_call_json(call, index)
        value = table_argument(call, index) if text is None else json.loads(text)
        if keyword := lib.snipgate_call_keyword(call, index):
            kwargs[keyword.decode()] = value
        else:
            args.append(value)
    return tuple(args), kwargs
