"""Sends what the snippet prints, line by line, so that it survives a timeout or a crash.

All of it is sent. The host keeps both ends, and only it can know which lines were the last.
"""

import io
import sys

from . import wire

# The host counts a frame that is still on its way against the caps on results.
PIECE_BYTES = 8192


class Sink(io.RawIOBase):
    def __init__(self, kind: int) -> None:
        self.kind = kind

    def writable(self) -> bool:
        return True

    def write(self, data: memoryview) -> int:  # type: ignore[override]
        piece = bytes(data[:PIECE_BYTES])
        wire.send_bytes(self.kind, piece)
        return len(piece)


def capture() -> list[io.TextIOWrapper]:
    """Returns the streams, to be flushed at the end."""
    streams: list[io.TextIOWrapper] = [
        io.TextIOWrapper(
            io.BufferedWriter(Sink(kind)), "utf-8", "backslashreplace", "\n", line_buffering=True
        )
        for kind in (wire.STDOUT, wire.STDERR)
    ]
    sys.stdout, sys.stderr = streams
    return streams


def flush(streams: list[io.TextIOWrapper]) -> None:
    for stream in streams:
        if not stream.closed:
            stream.flush()
