"""Sends what the snippet prints, line by line, so that it survives a timeout or a crash."""

import io
import sys
from typing import Any

from . import wire


class Sink(io.RawIOBase):
    def __init__(self, kind: int, room: int) -> None:
        self.kind = kind
        # One byte past the cap tells the host that there was more.
        self.room = room + 1

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if kept := bytes(data[: self.room]):
            self.room -= len(kept)
            wire.send_bytes(self.kind, kept)
        return len(data)


def capture(room: int) -> list[io.TextIOWrapper]:
    """Returns the streams, to be flushed at the end. Without room, they stay on /dev/null."""
    if not room:
        return []
    streams: list[io.TextIOWrapper] = [
        io.TextIOWrapper(
            io.BufferedWriter(Sink(kind, room)), "utf-8", "replace", "\n", line_buffering=True
        )
        for kind in (wire.STDOUT, wire.STDERR)
    ]
    sys.stdout, sys.stderr = streams
    return streams


def flush(streams: list[io.TextIOWrapper]) -> None:
    for stream in streams:
        if not stream.closed:
            stream.flush()
