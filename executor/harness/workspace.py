"""Puts the supplied files in the run's working folder, and finds those that the snippet made."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from errno import EDQUOT, EFBIG, ENOSPC
from mmap import PAGESIZE
from os import fstat, scandir, stat_result
from stat import S_IRUSR, S_ISREG

from .confine import OPEN_FILES
from .errors import RejectedError
from .request import Request

# As in backends/process/folder_tree.cpp and base/file_names.cpp.
DEEPEST_FOLDER = 32
LONGEST_PATH = 1024
BUFFERED_FILES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)

Identity = tuple[int, int, int, int]


def identity(status: stat_result) -> Identity:
    """Lasts through a rename, and differs for a new file under an old name or inode number."""
    return status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns


def prepare(job: Request) -> set[Identity]:
    """Puts the supplied files in, and returns their identities."""
    if not job.workspace_caps:
        return set()
    # No other folder can be written, and openpyxl saves by way of a temporary file.
    os.environ["TMPDIR"] = folder = os.getcwd()
    if tempfile := sys.modules.get("tempfile"):
        vars(tempfile)["tempdir"] = folder
    supplied = set()
    for name, content in [] if job.kept_caps else job.files:
        # The host has filled a workspace that cannot be written from here.
        if not os.path.lexists(name):
            with open(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, S_IRUSR), "wb") as file:
                file.write(content)
        supplied.add(identity(os.lstat(name)))
    return supplied


def has_open_file() -> bool:
    for number in range(OPEN_FILES):
        try:
            if S_ISREG(fstat(number).st_mode):
                return True
        except OSError:
            continue
    return False


def flush_open_files() -> None:
    """The interpreter would do so as it exits, which is too late and never happens here."""
    if not has_open_file():
        return
    for file in gc.get_objects():
        if issubclass(type(file), BUFFERED_FILES):
            try:
                file.flush()
            except ValueError:
                # It is closed or detached.
                continue


def entries() -> Iterator[tuple[str, "os.DirEntry[str]"]]:
    """Everything in the workspace, with its relative path. No link is followed."""
    folders = [""]
    while folders:
        folder = folders.pop()
        with scandir(folder or ".") as listing:
            found = [(folder + entry.name, entry) for entry in listing]
        for path, entry in found:
            yield path, entry
            if entry.is_dir(follow_symlinks=False) and len(os.fsencode(path)) < LONGEST_PATH:
                folders.append(path + "/")


def new_files(job: Request, supplied: set[Identity]) -> list[tuple[str, int]]:
    """The path and size of each file that the snippet made, in the order of their paths."""
    if not job.workspace_caps or not job.writes_files:
        return []
    most_bytes, most_files = job.workspace_caps
    flush_open_files()
    made = []
    used = 0
    for count, (path, entry) in enumerate(entries(), 1):
        status = entry.stat(follow_symlinks=False)
        if count > most_files or path.count("/") > DEEPEST_FOLDER:
            raise RejectedError("workspace-files")
        if S_ISREG(status.st_mode):
            used += -(-status.st_size // PAGESIZE) * PAGESIZE
            if identity(status) not in supplied:
                made.append((path, status.st_size))
    if used > most_bytes:
        raise RejectedError("workspace-bytes")
    return sorted(made)


def exceeded_cap(error: BaseException, job: Request) -> str | None:
    """The cap that the kernel enforced by this error, if any."""
    if not job.workspace_caps or not isinstance(error, OSError):
        return None
    if error.errno not in (ENOSPC, EDQUOT, EFBIG):
        return None
    # An error has a file's name when it comes from making the file, and none from writing to it.
    return "workspace-bytes" if error.filename is None else "workspace-files"
