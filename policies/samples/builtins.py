"""Objects that ordinary calls return, for the audit."""

from collections.abc import Iterator


def samples() -> Iterator[object]:
    yield from [
        (n for n in [1]),
        iter([]),
        {}.keys(),
        {}.items(),
        AttributeError(),
        memoryview(b""),
    ]
