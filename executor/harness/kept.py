"""The files that a caller keeps between runs. The host checks their names and sizes again."""

import time
from os import fsencode, fstat, lstat, makedirs
from os.path import dirname

from . import wire
from .artifacts import pieces_of
from .errors import RejectedError
from .request import Request

# The clock by which the kernel stamps files.
CLOCK_REALTIME_COARSE = 5

# Each file's content and the time at which it was put in.
Before = dict[str, tuple[bytes, int]]


def put_in(job: Request) -> Before:
    before: Before = {}
    for name, content in job.files if job.kept_caps else []:
        makedirs(dirname(name) or ".", exist_ok=True)
        with open(name, "xb") as file:
            file.write(content)
            file.flush()
            before[name] = content, fstat(file.fileno()).st_mtime_ns
    # A file that is written again with the same bytes must show a later time.
    now = time.time_ns()
    while before and 0 <= now - time.clock_gettime_ns(CLOCK_REALTIME_COARSE) < 20_000_000:
        time.sleep(0.001)
    return before


def is_written(path: str, size: int, before: Before) -> bool:
    """The bytes are compared too, since some file systems keep times too coarsely to tell."""
    content, put_in_at = before.get(path, (b"", -1))
    if lstat(path).st_mtime_ns != put_in_at or size != len(content):
        return True
    at = 0
    for piece in pieces_of(path):
        if not content.startswith(piece, at):
            return True
        at += len(piece)
    return False


def written(files: list[tuple[str, int]], before: Before) -> list[tuple[str, int]]:
    """Those that this run has written."""
    return [it for it in files if is_written(*it, before)] if before else files


def send(job: Request, files: list[tuple[str, int]], before: Before) -> None:
    """Sends every file, if the job keeps them."""
    if not job.kept_caps:
        return
    most_bytes, most_files = job.kept_caps
    if len(files) > most_files:
        raise RejectedError("kept-files", len(files))
    if (used := sum(size for _, size in files)) > most_bytes:
        raise RejectedError("kept-bytes", used)
    # Of two names that differ only in case the host keeps the first, which must be the older.
    for path, _ in sorted(files, key=lambda it: it[0] not in before):
        wire.send_bytes(wire.KEPT_FILE, fsencode(path))
        for piece in pieces_of(path):
            wire.send_bytes(wire.KEPT_FILE_PIECE, piece)
