"""The parent's hold on one child: stops it between cells, and holds each cell to its CPU time.

RLIMIT_CPU counts from a process's start and cannot be raised, so it serves only a one-off run.
"""

import os
from resource import struct_rusage
from signal import SIGCONT, SIGINT, SIGKILL, SIGSTOP
from time import clock_gettime, monotonic

WATCH_MILLISECONDS = 50
INTERRUPT_MILLISECONDS = 5
# The CPU time that an interrupted cell gets to end.
GRACE_SECONDS = 1


class ChildProcess:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        # The CPU time that it had used when its request came.
        self.cpu_before_run: float | None = None
        # While a cell runs: the CPU time at which it is interrupted.
        self.cpu_deadline: float | None = None
        # While it is being interrupted: when the next signal is due.
        self.next_interrupt: float | None = None
        # Its wait status and usage, once it is reaped.
        self.ended: tuple[int, struct_rusage] | None = None

    def cpu_seconds(self) -> float:
        try:
            # The clock that clock_getcpuclockid(3) names.
            return clock_gettime(~self.pid << 3 | 2)
        except OSError:
            return 0

    def begin_run(self) -> None:
        if self.cpu_before_run is None:
            self.cpu_before_run = self.cpu_seconds()

    def microseconds_of_run(self, cpu_seconds: float) -> int:
        if self.cpu_before_run is None:
            return 0
        return round(max(0, cpu_seconds - self.cpu_before_run) * 1e6)

    def resume(self, cpu_seconds: int) -> None:
        self.cpu_before_run = self.cpu_seconds()
        self.cpu_deadline = self.cpu_before_run + cpu_seconds
        os.kill(self.pid, SIGCONT)

    def interrupt(self) -> None:
        if self.next_interrupt is None:
            self.next_interrupt = 0

    def patience_ms(self) -> int | None:
        """How long it may be until the next `watch`."""
        if self.next_interrupt is not None:
            return INTERRUPT_MILLISECONDS
        return None if self.cpu_deadline is None else WATCH_MILLISECONDS

    def watch(self) -> bool:
        """False once the child must be killed."""
        if self.cpu_deadline is None:
            return True
        over = self.cpu_seconds() - self.cpu_deadline
        if over >= 0:
            self.interrupt()
        if self.next_interrupt is not None and monotonic() >= self.next_interrupt:
            os.kill(self.pid, SIGINT)
            self.next_interrupt = monotonic() + INTERRUPT_MILLISECONDS / 1000
        return over < GRACE_SECONDS

    def pause(self) -> tuple[int, int] | None:
        """Once it is stopped, gives the cell's CPU time and the peak memory. None if it ended."""
        self.cpu_deadline = self.next_interrupt = None
        os.kill(self.pid, SIGSTOP)
        _, status, usage = os.wait4(self.pid, os.WUNTRACED)
        if not os.WIFSTOPPED(status):
            self.ended = status, usage
            return None
        return self.microseconds_of_run(self.cpu_seconds()), usage.ru_maxrss * 1024

    def kill(self) -> tuple[int, struct_rusage]:
        if not self.ended:
            # A child that is already exiting keeps its own status.
            os.kill(self.pid, SIGKILL)
            self.ended = os.wait4(self.pid, 0)[1:]
        return self.ended
