"""Restores the files that a caller keeps between runs, and sends them back afterwards.

The host checks their names and sizes again.
"""

import time
from collections.abc import Container
from os import fsencode, fstat, lstat, makedirs
from os.path import dirname

from . import wire
from .artifacts import pieces_of
from .errors import RejectedError
from .request import Request
from .workspace import await_later_time

# Each file's content and the time at which it was restored.
Restored = dict[str, tuple[bytes, int]]


def restore(job: Request) -> Restored:
    restored: Restored = {}
    for name, content in job.files if job.kept_caps else []:
        makedirs(dirname(name) or ".", exist_ok=True)
        with open(name, "xb") as file:
            file.write(content)
            file.flush()
            restored[name] = content, fstat(file.fileno()).st_mtime_ns
    if restored:
        await_later_time(time.time_ns())
    return restored


def is_written(path: str, size: int, restored: Restored) -> bool:
    """The bytes are compared too, since some file systems keep times too coarsely to tell."""
    content, restored_at = restored.get(path, (b"", -1))
    if lstat(path).st_mtime_ns != restored_at or size != len(content):
        return True
    at = 0
    for piece in pieces_of(path):
        if not content.startswith(piece, at):
            return True
        at += len(piece)
    return False


def written(files: list[tuple[str, int]], restored: Restored) -> list[tuple[str, int]]:
    """Those that this run has written."""
    return [it for it in files if is_written(*it, restored)] if restored else files


def send(job: Request, files: list[tuple[str, int]], older: Container[str]) -> None:
    """Sends every file, if the job keeps them."""
    if not job.kept_caps:
        return
    most_bytes, most_files = job.kept_caps
    if len(files) > most_files:
        raise RejectedError("kept-files", len(files))
    if (used := sum(size for _, size in files)) > most_bytes:
        raise RejectedError("kept-bytes", used)
    # Of two names that differ only in case the host keeps the first, which must be the older.
    for path, _ in sorted(files, key=lambda it: it[0] not in older):
        wire.send_bytes(wire.KEPT_FILE, fsencode(path))
        for piece in pieces_of(path):
            wire.send_bytes(wire.KEPT_FILE_PIECE, piece)
