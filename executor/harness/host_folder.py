"""Empties a workspace that is a folder on the host, if the host dies and cannot do so itself."""

import os
from collections.abc import Callable
from contextlib import suppress
from signal import SIGTERM, signal

from . import confine

# As in backends/process/workspace.cpp.
PREFIX = "snipgate-workspace-"


def is_current() -> bool:
    return os.path.basename(os.getcwd()).startswith(PREFIX)


def empty() -> None:
    """Call it once no child is left, as the parent's last act: it reads the files' names."""
    if not is_current():
        return
    for folder, folders, files in os.walk(".", topdown=False):
        for remove, names in ((os.unlink, files), (os.rmdir, folders)):
            for name in names:
                with suppress(OSError):
                    remove(os.path.join(folder, name))


def at_death_of_host(leave: Callable[[], None]) -> None:
    """The launcher has asked for SIGKILL, which would leave no time."""
    if is_current():
        signal(SIGTERM, lambda *_: leave())
        confine.call(confine.libc.prctl, confine.PR_SET_PDEATHSIG, SIGTERM, 0, 0, 0)
