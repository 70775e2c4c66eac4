"""Reduces an exception to an error type that the host knows, and a line of the snippet."""

from errno import EAGAIN, ENOMEM
from opcode import opmap
from os import strerror
from types import TracebackType

SNIPPET_FILE = "<snippet>"
# How the names start under which a snippet and a session's cells are compiled.
SOURCE_FILES = (SNIPPET_FILE, "<cell ")
LONGEST_DETAIL = 1000
GAP = " [...] "
# Native code reports a refused thread and a library that does not fit in memory only as text.
NO_THREAD = (strerror(EAGAIN), "can't start new thread")
NO_MAPPING = "failed to map segment"
RAISE = opmap["RAISE_VARARGS"]


class RejectedError(Exception):
    """Its arguments are one of the host's error types and, for a cap, perhaps what was counted."""


def mentions(error: BaseException, words: str) -> bool:
    return any(type(part) is str and words in part for part in error.args)


def detail(error: BaseException) -> str:
    """The exception's own text, which may run code of the snippet's."""
    try:
        text = f"{type(error).__name__}: {error}"
    except Exception:
        return ""
    # The advice of a long message is mostly at its end.
    half = LONGEST_DETAIL // 2 - len(GAP)
    return text if len(text) <= LONGEST_DETAIL else text[:half] + GAP + text[-half:]


def wants_parallelism(error: BaseException, package: str) -> bool:
    if isinstance(error, OSError) and package == "multiprocessing":
        return True
    # Rust reports by a panic, which is no Exception.
    is_native = isinstance(error, RuntimeError | OSError) or not isinstance(error, Exception)
    return is_native and any(mentions(error, words) for words in NO_THREAD)


def describe(
    error: BaseException, trace: TracebackType | None, known: list[str], file: str
) -> tuple[str, int]:
    """The line is the innermost one of `file`, which is the snippet or the cell that is running."""
    line = 0
    package = ""
    raised_by_snippet = False
    while trace:
        frame = trace.tb_frame
        if frame.f_code.co_filename == file:
            line = trace.tb_lineno or line
        raised_by_snippet = (
            frame.f_code.co_filename.startswith(SOURCE_FILES)
            and frame.f_code.co_code[trace.tb_lasti] == RAISE
        )
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        trace = trace.tb_next
    if not line and isinstance(error, SyntaxError) and error.filename == file:
        line = error.lineno or 0

    names = (base.__name__ for base in type(error).__mro__)
    kind = next((name for name in names if name in known), "BaseException")
    # A `raise` of the snippet's own says nothing about the sandbox's limits.
    if raised_by_snippet:
        return kind, line
    if (
        isinstance(error, MemoryError)
        or type(error).__name__ == "OutOfMemoryException"
        or (isinstance(error, OSError) and error.errno == ENOMEM)
        or (isinstance(error, ImportError) and mentions(error, NO_MAPPING))
    ):
        return "MemoryError", line
    if wants_parallelism(error, package):
        return "parallelism", line
    return kind, line
