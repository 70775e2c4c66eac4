"""Sends files to the host, which checks their names, contents and sizes again."""

from collections.abc import Iterable
from os import O_NOFOLLOW, O_NONBLOCK, O_RDONLY, close, fsencode, read
from os import open as open_descriptor

from . import wire
from .table import RejectedError
from .workspace import LONGEST_PATH

# As in media_types.cpp.
EXTENSIONS = (".png", ".jpg", ".jpeg", ".svg", ".csv", ".json", ".xlsx")
# Small, because the snippet may have used up nearly all its memory.
PIECE_BYTES = 1 << 18


class Sender:
    """The artifacts of one run. Raises RejectedError at a cap."""

    def __init__(self, caps: list[int]) -> None:
        self.most, self.most_bytes, self.room = caps
        self.names: list[str] = []

    def is_taken(self, name: str) -> bool:
        """Whether the host would leave out a further artifact of this name."""
        return any(f"{sent}/".casefold().startswith(f"{name}/".casefold()) for sent in self.names)

    def send(self, name: str, content: bytes) -> None:
        """Sends one artifact. Its media type follows from the name's extension."""
        starts = range(0, len(content), PIECE_BYTES)
        self.send_pieces(name, len(content), (content[at : at + PIECE_BYTES] for at in starts))

    def send_pieces(self, name: str, size: int, pieces: Iterable[bytes]) -> None:
        if not self.most:
            return
        if len(self.names) == self.most:
            raise RejectedError("artifact-count")
        if size > self.most_bytes:
            raise RejectedError("artifact-bytes")
        if size > self.room:
            raise RejectedError("all-artifact-bytes")
        self.names.append(name)
        self.room -= size
        wire.send_bytes(wire.ARTIFACT, fsencode(name))
        for piece in pieces:
            wire.send_bytes(wire.ARTIFACT_PIECE, piece)

    def send_file(self, path: str, size: int) -> None:
        file = open_descriptor(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK)
        try:
            self.send_pieces(path, size, iter(lambda: read(file, PIECE_BYTES), b""))
        finally:
            close(file)

    def send_files(self, files: list[tuple[str, int]]) -> None:
        """Sends those of a type that can come back, and says how many were kept back."""
        if not self.most:
            return
        other = empty = misnamed = 0
        for path, size in files:
            if not path.lower().endswith(EXTENSIONS):
                other += 1
            elif not size:
                empty += 1
            elif len(fsencode(path)) > LONGEST_PATH:
                misnamed += 1
            else:
                self.send_file(path, size)
        if other or empty or misnamed:
            wire.send(wire.KEPT_BACK, other, empty, misnamed)
