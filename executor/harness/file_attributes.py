"""Has the host set the modes and times of the workspace's files.

Landlock does not govern those calls, so the kernel denies them for every path.
"""

import os
import time
from collections.abc import Callable
from errno import ENOTSUP
from functools import wraps
from stat import S_IMODE, S_IRUSR, S_IWUSR
from sys import audit
from typing import Any

from . import calls, imports, wire, workspace

# As in executor/calls/file_attributes.h.
FUNCTION = "workspace.attributes"
# The answer of a host whose sandbox may make the calls itself.
DO_IT_YOURSELF = b""


def name_of(descriptor: int) -> str:
    opened = os.fstat(descriptor)
    for name in (".", *(name for name, _ in workspace.entries())):
        if os.path.samestat(os.lstat(name), opened):
            return name
    raise OSError(ENOTSUP, "This file has no name in the working folder")


def host_has_set(file: Any, folder: int | None, *fields: int) -> bool:
    name = name_of(file) if isinstance(file, int) else os.fsdecode(file)
    name = os.path.relpath(name if folder is None else os.path.join(name_of(folder), name))
    if name.partition("/")[0] == "..":
        return False
    numbers = [number % (1 << 64) for number in fields]
    [error] = calls.ask_host(FUNCTION, wire.joined(os.fsencode(name), *numbers))
    if error not in (DO_IT_YOURSELF, b"0"):
        raise OSError(int(error), os.strerror(int(error)), file)
    return error != DO_IT_YOURSELF


def plain(file: Any) -> Any:
    """Once, so that the guard judges the very text that is used."""
    return file if isinstance(file, int) else os.fspath(file)


def chmod_through_host(original: Callable[..., None]) -> Callable[..., None]:
    @wraps(original)
    def chmod(path: Any, mode: int, **options: Any) -> None:
        path = plain(path)
        audit("os.chmod", path, mode, -1)
        if not host_has_set(path, options.get("dir_fd"), S_IMODE(mode)):
            original(path, mode, **options)

    return chmod


def utime_through_host(original: Callable[..., None]) -> Callable[..., None]:
    @wraps(original)
    def utime(path: Any, times: Any = None, **options: Any) -> None:
        path = plain(path)
        audit("os.utime", path, times, options.get("ns"), -1)
        given = options.get("ns") or (times and [round(it * 1e9) for it in times])
        accessed, modified = given or [time.time_ns()] * 2
        if not host_has_set(path, options.get("dir_fd"), accessed, modified):
            original(path, times, **options)

    return utime


def adapt_copies(shutil: Any) -> None:
    def to_writable(copy: Callable[..., None]) -> Callable[..., None]:
        """A supplied file is read-only by our doing, and is mostly copied in order to change it."""

        @wraps(copy)
        def call(src: Any, dst: Any, **options: Any) -> None:
            copy(src, dst, **options)
            if S_IMODE(os.stat(dst).st_mode) == S_IRUSR:
                os.chmod(dst, S_IRUSR | S_IWUSR)

        return call

    shutil.copymode, shutil.copystat = to_writable(shutil.copymode), to_writable(shutil.copystat)
    # No file here has extended attributes.
    shutil._copyxattr = lambda *_, **__: None


def keep_owners(tarfile: Any) -> None:
    """It would give extracted files away if it runs as root."""
    tarfile.TarFile.chown = lambda *_, **__: None


def install() -> None:
    vars(os).update(
        chmod=chmod_through_host(os.chmod),
        fchmod=chmod_through_host(os.fchmod),
        utime=utime_through_host(os.utime),
    )
    imports.after("shutil", adapt_copies)
    imports.after("tarfile", keep_owners)
