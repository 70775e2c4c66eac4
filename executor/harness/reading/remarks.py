"""What a reader tells the host. protocol/input_report.cpp has the words for each code."""

from .. import wire

LONGEST_EXCERPT = 100


class RefusedError(Exception):
    """Its arguments are those of `notice`, with the code of a refusal."""


def notice(code: str, first: int = 0, second: int = 0, excerpt: object = "") -> None:
    wire.send(wire.REMARK, code, first, second, str(excerpt).strip()[:LONGEST_EXCERPT])
