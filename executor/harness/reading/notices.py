"""Read options, and notices for the host. protocol/input_report.cpp has their messages."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .. import wire

LONGEST_EXCERPT = 100

# While a host function's reply is read, the codes go here: the host takes only those of inputs.
held: list[str] | None = None


class ReadError(Exception):
    """The input cannot be read. Its arguments are those of `notice`."""


class Options(NamedTuple):
    """As base/read_options.cpp has checked them. The host knows each by its place here."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    # A row's number, or "none".
    header: Any = None
    sheet: str | None = None
    text_columns: Sequence[str] = ()

    def allow_only(self, *names: str) -> None:
        for place, name in enumerate(self._fields):
            if self[place] and name not in names:
                raise ReadError("other-format", place)


def notice(code: str, first: int = 0, second: int = 0, excerpt: object = "") -> None:
    if held is not None:
        held.append(code)
        return
    wire.send(wire.INPUT_MESSAGE, code, first, second, str(excerpt)[:LONGEST_EXCERPT].strip("\r\n"))
