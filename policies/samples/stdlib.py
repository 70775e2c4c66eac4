"""Objects that ordinary calls return, for the audit."""

import collections
import datetime
import decimal
import functools
import hashlib
import re
import typing
import zoneinfo
from collections.abc import Iterator


def samples() -> Iterator[object]:
    yield from [
        re.match("a", "a"),
        re.compile("a").scanner("a"),
        hashlib.md5(),
        hashlib.shake_128(),
    ]
    yield from [functools.cache(abs), collections.namedtuple("Row", "a")(1), decimal.getcontext()]
    yield from [typing.TypeVar("T"), list[int], zoneinfo.ZoneInfo("UTC")]
    yield datetime.date.min.isocalendar()
    yield from [functools.cached_property(abs), functools.partial(abs), typing.List["int"]]  # noqa: UP006
