"""What the host and a reader tell each other. protocol/input_report.cpp words each code."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .. import wire

LONGEST_EXCERPT = 100


class RefusedError(Exception):
    """Its arguments are those of `notice`, with the code of a refusal."""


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
                raise RefusedError("other-format", place)


def notice(code: str, first: int = 0, second: int = 0, excerpt: object = "") -> None:
    wire.send(wire.REMARK, code, first, second, str(excerpt)[:LONGEST_EXCERPT].strip("\r\n"))
