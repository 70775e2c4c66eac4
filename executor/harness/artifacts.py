"""Sends files to the host, which checks their names, types, contents and sizes again."""

from collections.abc import Iterable, Iterator
from os import O_NOFOLLOW, O_NONBLOCK, O_RDONLY, close, fsencode, read
from os import open as open_descriptor

from . import wire
from .errors import RejectedError
from .request import Request
from .workspace import LONGEST_PATH

# Small, because the snippet may have used up nearly all its memory.
PIECE_BYTES = 1 << 18
# As in outputs/left_out.h. The host learns only that there are further files.
MOST_NAMED = 20


def pieces_of(path: str) -> Iterator[bytes]:
    file = open_descriptor(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK)
    try:
        yield from iter(lambda: read(file, PIECE_BYTES), b"")
    finally:
        close(file)


class Sender:
    """The artifacts of one run. At a cap it raises RejectedError, unless the run has `failed`
    already: then the snippet's own error matters more, and the file is left out."""

    def __init__(self, job: Request, failed: bool) -> None:
        self.most, self.most_bytes, self.room = job.artifact_caps
        self.types, self.failed = job.artifact_types, failed
        self.names: list[str] = []
        self.left_out: dict[str, int] = {}

    def is_taken(self, name: str) -> bool:
        """Whether the host would leave out a further artifact of this name."""
        return any(f"{sent}/".casefold().startswith(f"{name}/".casefold()) for sent in self.names)

    def leave_out(self, name: str, reason: str) -> None:
        count = self.left_out[reason] = self.left_out.get(reason, 0) + 1
        if count <= MOST_NAMED + 1:
            wire.send(wire.LEFT_OUT, reason, name[:LONGEST_PATH])

    def passed_cap(self, size: int) -> str | None:
        if len(self.names) == self.most:
            return "artifact-count"
        if size > self.most_bytes:
            return "artifact-bytes"
        return "all-artifact-bytes" if size > self.room else None

    def admits(self, name: str, size: int) -> bool:
        if not self.most:
            return False
        if not self.types.get(name[name.rfind(".") :].lower(), self.types[""]):
            self.leave_out(name, "type")
        elif len(fsencode(name)) > LONGEST_PATH:
            self.leave_out(name, "name")
        elif not (cap := self.passed_cap(size)):
            return True
        elif self.failed:
            self.leave_out(name, "cap")
        else:
            raise RejectedError(cap)
        return False

    def send_pieces(self, name: str, size: int, pieces: Iterable[bytes]) -> None:
        self.names.append(name)
        self.room -= size
        wire.send_bytes(wire.ARTIFACT, fsencode(name))
        for piece in pieces:
            wire.send_bytes(wire.ARTIFACT_PIECE, piece)

    def send(self, name: str, content: bytes) -> None:
        if self.admits(name, len(content)):
            starts = range(0, len(content), PIECE_BYTES)
            self.send_pieces(name, len(content), (content[at : at + PIECE_BYTES] for at in starts))

    def send_files(self, files: list[tuple[str, int]]) -> None:
        for path, size in files:
            if not self.admits(path, size):
                continue
            try:
                self.send_pieces(path, size, pieces_of(path))
            except (OSError, MemoryError):
                # The host then drops the part that it has.
                wire.send(wire.LEFT_OUT, "unread", path)
                if not self.failed:
                    raise
