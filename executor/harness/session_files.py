"""Follows a session's workspace from cell to cell, so that each returns only what it wrote."""

import os
from contextlib import suppress

from . import kept_files, wire, workspace
from .errors import RejectedError
from .request import Request

Listing = dict[str, workspace.Identity]

# The files after the last cell, with those that were supplied since.
known: Listing = {}
# The same when they were last sent to be kept; None if the host's copy may be another.
kept: Listing | None = None
# Whether the last cell sent them.
sent = False
# Whether `known` lacks what the running cell has done.
stale = False


def fit(job: Request) -> bool:
    """Whether all of the job's files can be written, so that none is replaced in vain."""
    if not job.files or not job.writes_files:
        return True
    # None for a folder.
    sizes = {
        path: None if entry.is_dir(follow_symlinks=False) else entry.stat().st_size
        for path, entry in workspace.entries()
    }
    for name, content in job.files:
        folders = (name[:at] for at, letter in enumerate(name) if letter == "/")
        if sizes.get(name, 0) is None or any(
            sizes.setdefault(it, None) is not None for it in folders
        ):
            return False
        sizes[name] = len(content)
    most_bytes, most_files = job.workspace_caps
    used = sum(workspace.bytes_for(size or 0) for size in sizes.values())
    return used <= most_bytes and len(sizes) <= most_files


def supply(job: Request) -> None:
    """Before each cell. The files are copies, which cells may change."""
    global kept, sent, stale
    if not job.workspace_caps or not job.writes_files:
        return
    if sent and not job.last_cell_was_ok:
        kept = None
    sent, stale = False, True
    # The old ones go first, to make room. A variable that has one mapped keeps its bytes.
    for name, _ in job.files:
        with suppress(FileNotFoundError):
            os.remove(name)
    while job.files:
        name, content = job.files.pop()
        os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
        with open(name, "xb") as file:
            file.write(content)
        known[name] = workspace.identity(os.lstat(name))
    workspace.await_later_time(max((it.changed_ns for it in known.values()), default=0))


def collect(job: Request, failed: bool) -> list[tuple[str, int]]:
    global known, kept, sent, stale
    before, known = known, workspace.files(job)
    stale = False
    if job.kept_caps and not failed:
        if known == kept:
            wire.send(wire.KEPT_UNCHANGED)
        else:
            kept, sent = dict(known), True
            kept_files.send(job, [(path, it.size) for path, it in known.items()], before)
    return [(path, it.size) for path, it in known.items() if before.get(path) != it]


def finish(job: Request) -> None:
    """After each cell. What it wrote and did not send is not for the next one to send."""
    global known
    if stale:
        with suppress(RejectedError, OSError):
            known = workspace.files(job)
