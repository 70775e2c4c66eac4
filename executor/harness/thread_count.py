"""Holds a child to its number of threads.

If it can, the parent counts them, since it lets each start and sees each end. RLIMIT_NPROC is the
second choice: it does not count root's threads, and counts those of a user's other programs.
"""

from _thread import get_native_id, start_new_thread
from os import sched_getaffinity, uname
from resource import RLIMIT_NPROC, getrlimit
from time import monotonic, sleep

from . import confine

# How long a new thread waits for a place. `join` returns before the old one has even called `exit`.
PATIENCE_SECONDS = 0.1


def is_gone(thread: int) -> bool:
    try:
        sched_getaffinity(thread)
    except ProcessLookupError:
        return True
    return False


def parent_can_count() -> bool:
    """Before Linux 5.5, it could not let a call go ahead."""
    major, minor = uname().release.replace("-", ".").split(".")[:2]
    return (int(major), int(minor)) >= (5, 5)


def can_start_thread() -> bool:
    started: list[int] = []
    try:
        start_new_thread(lambda: started.append(get_native_id()), ())
    except RuntimeError:
        return False
    while not (started and is_gone(started[0])):
        sleep(0.0001)
    return True


def leave_to_kernel(most: int) -> bool:
    """Whether the child then gets any."""
    with confine.no_new_threads():
        if getrlimit(RLIMIT_NPROC)[0] == 0 and can_start_thread():
            raise RuntimeError("the kernel does not limit this user's threads")
    # The parent counts too.
    confine.lower_limit(RLIMIT_NPROC, most + 1, most + 1)
    return can_start_thread()


class ThreadCount:
    """A thread that the kernel then fails to make keeps its place, which errs on the safe side."""

    def __init__(self, most: int) -> None:
        self.room = most - 1
        # A signal can take a thread out of its `exit` again, so it counts until it is gone.
        self.ending: set[int] = set()
        # When each unanswered call for a new thread came, by its id.
        self.waiting: dict[int, float] = {}

    def ask(self, key: int) -> None:
        self.waiting[key] = monotonic()

    def next_answer(self) -> tuple[int, bool] | None:
        """The oldest waiting call and whether there is room for it, unless it must wait on."""
        if not self.waiting:
            return None
        gone = set(filter(is_gone, self.ending))
        self.ending -= gone
        self.room += len(gone)
        key, asked = next(iter(self.waiting.items()))
        if self.room <= 0 and monotonic() < asked + PATIENCE_SECONDS:
            return None
        del self.waiting[key]
        return key, self.room > 0
