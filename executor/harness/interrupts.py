"""Turns the parent's SIGINT into one KeyboardInterrupt in a cell.

The parent repeats the signal until the cell has ended, so one that comes at a bad time is dropped.
"""

from _thread import get_ident
from signal import SIGINT, signal
from types import FrameType
from typing import NoReturn

# An exception in these would leave half a frame in a stream, or the guard half way through a rule.
UNINTERRUPTIBLE = tuple(f"<harness.{name}>" for name in ("wire", "streams", "calls", "guard"))

# Only this thread is interrupted. A fork keeps its id.
MAIN_THREAD = get_ident()

armed = False
# Whether a signal has come since the cell began.
requested = False


def interrupt() -> NoReturn:
    """Only once, so that the cell's `finally` blocks can run."""
    global armed, requested
    armed, requested = armed and get_ident() != MAIN_THREAD, True
    raise KeyboardInterrupt


def on_signal(_number: int, frame: FrameType | None) -> None:
    global requested
    requested = True
    if armed and not (frame and frame.f_code.co_filename in UNINTERRUPTIBLE):
        interrupt()


def poll() -> None:
    """For a loop that spends nearly all its time where it cannot be interrupted."""
    if armed and requested and get_ident() == MAIN_THREAD:
        interrupt()


def install() -> None:
    signal(SIGINT, on_signal)


def begin_cell() -> None:
    global requested
    requested = False


def arm(on: bool = True) -> None:
    global armed
    armed = on
