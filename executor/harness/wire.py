"""Reads and writes the frames and fields that executor/frames.h describes."""

from _thread import RLock
from collections.abc import Callable
from os import read, writev

VERSION = 4

# Host to sandbox.
SETUP, SPAWN, RELAY, KILL = 2, 3, 5, 6
RESUME, INTERRUPT, PAUSE = 8, 9, 10
FORK = 13
# Host to child, carried inside RELAY frames.
RUN, PREPARE = 4, 7
REPLY = 11
# Parent to host.
WARM, UNAVAILABLE, READY, OUTPUT, DENIED, EXIT, RELAY_ACK = 16, 17, 18, 19, 20, 21, 22
PAUSED = 23
# Child to host, carried inside OUTPUT frames.
TABLE, DONE, ERROR, VIOLATION, REJECTED, TRAPPED = 32, 34, 35, 36, 37, 38
STDOUT, STDERR, RESULT, OMITTED = 40, 41, 42, 43
ARTIFACT, ARTIFACT_PIECE, LEFT_OUT = 44, 45, 46
INPUT, INPUT_MESSAGE, INPUTS_READ = 47, 48, 49
CALL = 50
KEPT_FILE, KEPT_FILE_PIECE, KEPT_UNCHANGED = 51, 52, 53
TABLE_BUFFER = 54
DISPLAY = 55

# The stream from the host, and the one towards it. In the child both end at the parent.
INCOMING, OUTGOING = 3, 4
# The socket over which the child tells the parent that it is confined.
HANDOVER = 5
# /dev/full: keeps nothing, but unlike /dev/null gives a reader as many bytes as it asks for.
DEV_FULL = 6

# The child's exit statuses, which reach the host even if it could not send a frame.
EXIT_VIOLATION, EXIT_MEMORY = 77, 78
# What the child says on HANDOVER: that its listener comes with this byte, or that it is confined.
LISTENER, CONFINED = b"l", b"c"

# Held for each frame, so that those of two threads do not mix.
sending = RLock()


def header(kind: int, size: int) -> bytes:
    return bytes([kind]) + size.to_bytes(4, "little")


def write_all(*parts: bytes | memoryview) -> None:
    """In one call if it can, so that the reader wakes once."""
    views = [memoryview(part).cast("B") for part in parts]
    with sending:
        while views:
            written = writev(OUTGOING, views)
            while views and written >= len(views[0]):
                written -= len(views.pop(0))
            if views:
                views[0] = views[0][written:]


def send_bytes(kind: int, payload: bytes | memoryview) -> None:
    """Takes any contiguous buffer, and does not copy it."""
    write_all(header(kind, memoryview(payload).nbytes), payload)


def joined(*fields: bytes | str | int) -> bytes:
    encoded = [it if type(it) is bytes else str(it).encode(errors="replace") for it in fields]
    return b"".join([len(field).to_bytes(4, "little") + field for field in encoded])


def send(kind: int, *fields: bytes | str | int) -> None:
    send_bytes(kind, joined(*fields))


def read_exactly(size: int) -> bytes:
    """Never reads ahead: what follows may be a snippet, which the parent must not see."""
    parts = []
    while size:
        part = read(INCOMING, size)
        if not part:
            raise EOFError
        parts.append(part)
        size -= len(part)
    return b"".join(parts)


def split(payload: bytes) -> list[bytes]:
    fields = []
    start = 0
    while start < len(payload):
        end = start + 4 + int.from_bytes(payload[start : start + 4], "little")
        fields.append(payload[start + 4 : end])
        start = end
    return fields


def texts(payload: bytes) -> list[str]:
    return [field.decode(errors="surrogateescape") for field in split(payload)]


def read_header() -> tuple[int, int]:
    head = read_exactly(5)
    return head[0], int.from_bytes(head[1:], "little")


def size_of_next(kind: int) -> int:
    found, size = read_header()
    if found != kind:
        raise ValueError(f"expected frame {kind}, got {found}")
    return size


def receive(kind: int) -> list[bytes]:
    """The fields of the next frame."""
    return read_fields(size_of_next(kind), read_exactly)


def read_fields(size: int, take: Callable[[int], bytes]) -> list[bytes]:
    """`take` reads so many bytes of the payload."""
    fields = []
    while size:
        length = int.from_bytes(take(4), "little")
        fields.append(take(length))
        if len(fields[-1]) < length or size < 4 + length:
            raise EOFError
        size -= 4 + length
    return fields
