"""Sends what the snippet prints, line by line, so that it survives a timeout or a crash.

All of it is sent. The host keeps both ends, and only it can know which lines were the last.
"""

import io
import sys
from typing import Any

from . import interrupts, wire

# The host counts a frame that is still on its way against the caps on results.
PIECE_BYTES = 8192
# After this much, lines are sent in batches: a frame for each would cost more than printing it.
UNBUFFERED_BYTES = 1 << 20


class Sink(io.RawIOBase):
    def __init__(self, kind: int) -> None:
        self.kind = kind
        self.sent = 0
        self.pending = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        # Before it takes the data, which its caller then keeps for the next flush.
        interrupts.poll()
        self.pending += data
        if self.sent < UNBUFFERED_BYTES or len(self.pending) >= PIECE_BYTES:
            self.send_pending()
        return len(data)

    def send_pending(self) -> None:
        pending, self.pending = self.pending, bytearray()
        self.sent += len(pending)
        for at in range(0, len(pending), PIECE_BYTES):
            wire.send_bytes(self.kind, memoryview(pending)[at : at + PIECE_BYTES])


captured: list[tuple[io.TextIOWrapper, Sink]] = []


def capture() -> None:
    for sink in Sink(wire.STDOUT), Sink(wire.STDERR):
        buffer = io.BufferedWriter(sink)
        text = io.TextIOWrapper(buffer, "utf-8", "backslashreplace", "\n", line_buffering=True)
        captured.append((text, sink))
    sys.stdout, sys.stderr = (stream for stream, _ in captured)


def begin_cell() -> None:
    for _, sink in captured:
        sink.sent = 0


def flush() -> None:
    for stream, sink in captured:
        if not stream.closed:
            stream.flush()
        sink.send_pending()
