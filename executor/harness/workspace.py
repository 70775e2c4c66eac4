"""Puts the supplied files in the run's working folder, and finds those that the snippet made."""

import gc
import io
import os
import sys
import time
from collections.abc import Iterator
from errno import EDQUOT, EFBIG, ENOSPC
from fcntl import F_GETFL, fcntl
from mmap import PAGESIZE
from os import fstat, scandir, stat_result
from stat import S_IRUSR, S_ISREG
from typing import NamedTuple

from .confine import OPEN_FILES
from .errors import RejectedError
from .request import Request

# As in backends/process/folder_tree.cpp and base/file_names.cpp.
DEEPEST_FOLDER = 32
LONGEST_PATH = 1024
BUFFERED_FILES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
# The clock by which the kernel stamps files.
CLOCK_REALTIME_COARSE = 5


class Identity(NamedTuple):
    """Differs for a new file under an old name or inode number."""

    inode: int
    mode: int
    size: int
    modified_ns: int
    # A copy can be given the time of the file that it replaces, but not this one.
    changed_ns: int

    def through_renames(self) -> "Identity":
        return self._replace(changed_ns=0)


def identity(status: stat_result) -> Identity:
    return Identity(
        status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    )


def bytes_for(size: int) -> int:
    return -(-size // PAGESIZE) * PAGESIZE


def await_later_time(time_ns: int) -> None:
    """A file that is written again with as many bytes must show a later time than this one."""
    while 0 <= time_ns - time.clock_gettime_ns(CLOCK_REALTIME_COARSE) < 20_000_000:
        time.sleep(0.0005)


def hold_temporary_files(job: Request) -> None:
    """No other folder can be written, and openpyxl saves by way of a temporary file."""
    if job.workspace_caps:
        os.environ["TMPDIR"] = folder = os.getcwd()
        if tempfile := sys.modules.get("tempfile"):
            vars(tempfile)["tempdir"] = folder


def supply(job: Request) -> set[Identity]:
    """Puts the read-only files of a one-off run in, and returns their identities."""
    supplied = set()
    for name, content in [] if job.kept_caps else job.files:
        # The host has filled a workspace that cannot be written from here.
        if not os.path.lexists(name):
            os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
            with open(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, S_IRUSR), "wb") as file:
                file.write(content)
        supplied.add(identity(os.lstat(name)).through_renames())
    return supplied


def has_file_open_to_write() -> bool:
    for number in range(OPEN_FILES):
        try:
            if fcntl(number, F_GETFL) & os.O_ACCMODE and S_ISREG(fstat(number).st_mode):
                return True
        except OSError:
            continue
    return False


def flush_open_files() -> None:
    """The interpreter would do so as it exits, which is too late and never happens here."""
    if not has_file_open_to_write():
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


def files(job: Request) -> dict[str, Identity]:
    """The files of a workspace that the snippet can write, in the order of their paths."""
    if not job.workspace_caps or not job.writes_files:
        return {}
    most_bytes, most_files = job.workspace_caps
    flush_open_files()
    found = {}
    used = 0
    for count, (path, entry) in enumerate(entries(), 1):
        status = entry.stat(follow_symlinks=False)
        if count > most_files or path.count("/") > DEEPEST_FOLDER:
            raise RejectedError("workspace-files")
        if S_ISREG(status.st_mode):
            used += bytes_for(status.st_size)
            found[path] = identity(status)
    if used > most_bytes:
        raise RejectedError("workspace-bytes")
    return dict(sorted(found.items()))


def exceeded_cap(error: BaseException, job: Request) -> str | None:
    """The cap that the kernel enforced by this error, if any."""
    if not job.workspace_caps or not isinstance(error, OSError):
        return None
    if error.errno not in (ENOSPC, EDQUOT, EFBIG):
        return None
    # An error has a file's name when it comes from making the file, and none from writing to it.
    return "workspace-bytes" if error.filename is None else "workspace-files"
