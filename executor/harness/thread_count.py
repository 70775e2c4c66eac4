"""The parent's count of one child's threads, each of which it lets start and sees end.

RLIMIT_NPROC would not count root's threads, and would count those of a user's other programs.
"""

from os import sched_getaffinity
from time import sleep

# How often to look again, a millisecond apart, for a thread that has been joined but is not gone.
PATIENCE = 100


def is_gone(thread: int) -> bool:
    try:
        sched_getaffinity(thread)
    except ProcessLookupError:
        return True
    return False


class ThreadCount:
    def __init__(self, most: int) -> None:
        self.room = most - 1
        # A signal can take a thread out of its `exit` again, so it counts until it is gone.
        self.ending: set[int] = set()

    def has_room(self) -> bool:
        for _ in range(PATIENCE):
            gone = set(filter(is_gone, self.ending))
            self.ending -= gone
            self.room += len(gone)
            if self.room or not self.ending:
                break
            sleep(0.001)
        return self.room > 0
