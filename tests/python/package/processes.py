"""Looks at the processes that a test has started."""

import time
from pathlib import Path


def children(process="self"):
    files = Path(f"/proc/{process}/task").glob("*/children")
    found = set()
    for path in files:
        try:
            found |= set(path.read_text().split())
        except OSError:
            continue
    return found


def is_gone(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except OSError:
        return True


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def descendants(process="self"):
    found = children(process)
    return found.union(*map(descendants, found))
