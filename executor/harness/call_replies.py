"""Turns the reply of a host function into a value or an exception."""

import builtins
import re
from typing import Any

from . import columnar, deferred, exact_json, inputs

# With SystemExit a function can end the snippet. A MemoryError would pass for the snippet's own.
EXCEPTIONS = {
    name: kind
    for name, kind in vars(builtins).items()
    if isinstance(kind, type)
    and issubclass(kind, Exception | SystemExit)
    and name not in ("MemoryError", "ExceptionGroup")
}
# The readers' notices which say that a part of the file was left out.
LOSSES = ("title", "footer", "sheet", "error-cells")


def exception_for(class_name: str, message: str) -> BaseException:
    kind = EXCEPTIONS.get(class_name, RuntimeError)
    # The text of a KeyError is its key's repr, which must not be quoted again.
    if kind is KeyError and (key := re.fullmatch(r"'([^'\\]*)'|(-?\d+)", message, re.ASCII)):
        return KeyError(int(key[2]) if key[2] else key[1])
    # Its subclasses need more than a message.
    return UnicodeError(message) if issubclass(kind, UnicodeError) else kind(message)


def table_in(content: bytes) -> Any:
    """No notice can say what was left out of a reply, so such a one is refused."""
    if content.startswith(columnar.SIGNATURE):
        return inputs.parse_table("table", "", content)
    notices = deferred.load("reading").notices
    held: list[str] = []
    notices.held = held
    try:
        table = inputs.parse_table("table", "", content)
    finally:
        notices.held = None
    if lost := [code for code in held if code in LOSSES]:
        raise notices.ReadError(f"a part would be left out: {lost[0]}")
    return table


def reason_for(error: Exception, content: bytes) -> str:
    if isinstance(error, exact_json.RepeatedKeyError):
        return f"the key {error.args[0]!r} is there twice"
    code, *details = deferred.load("reading").formats.notice_for(error, content)
    return ", ".join([code, *(str(it)[:200] for it in details if it)])


def value_of(function: str, reply: list[bytes]) -> Any:
    kind, content = reply[0], reply[-1]
    if kind == b"error":
        raise exception_for(reply[1].decode(errors="replace"), content.decode())
    try:
        return inputs.parse_value(content) if kind == b"json" else table_in(content)
    except MemoryError:
        raise
    except Exception as error:
        reason = reason_for(error, content)
    # Outside the handler, so that the reader's own exception does not come along.
    raise RuntimeError(f"The reply of `{function}` cannot be read ({reason}).")
