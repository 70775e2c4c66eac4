"""Reduces what went wrong to a word from the host's lists, and a line of the snippet."""

from errno import EAGAIN, ENOMEM
from opcode import opmap
from os import strerror
from types import TracebackType

SNIPPET_FILE = "<snippet>"
LONGEST_DETAIL = 1000
GAP = " [...] "
PARALLEL_PACKAGES = ("threading", "multiprocessing", "concurrent")
# How native code words a refused thread and a library that does not fit in memory.
NO_THREAD = strerror(EAGAIN)
NO_MAPPING = "failed to map segment"
RAISE = opmap["RAISE_VARARGS"]


class RejectedError(Exception):
    """Its arguments are a cause that the host knows and, for a cap, perhaps what was counted."""


def says(problem: BaseException, words: str) -> bool:
    return any(type(part) is str and words in part for part in problem.args)


def detail(problem: BaseException) -> str:
    """The exception's own text, which may run code of the snippet's."""
    try:
        text = f"{type(problem).__name__}: {problem}"
    except Exception:
        return ""
    # The advice of a long message is mostly at its end.
    half = LONGEST_DETAIL // 2 - len(GAP)
    return text if len(text) <= LONGEST_DETAIL else text[:half] + GAP + text[-half:]


def describe(
    problem: BaseException, trace: TracebackType | None, known: list[str]
) -> tuple[str, int]:
    line = 0
    package = ""
    chosen = False
    while trace:
        frame = trace.tb_frame
        chosen = False
        if frame.f_code.co_filename == SNIPPET_FILE:
            line = trace.tb_lineno or line
            chosen = frame.f_code.co_code[trace.tb_lasti] == RAISE
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        trace = trace.tb_next
    if not line and isinstance(problem, SyntaxError) and problem.filename == SNIPPET_FILE:
        line = problem.lineno or 0

    names = (base.__name__ for base in type(problem).__mro__)
    kind = next((name for name in names if name in known), "BaseException")
    # A `raise` of the snippet's own says nothing about the sandbox's limits.
    if chosen:
        return kind, line
    if (
        isinstance(problem, MemoryError)
        or (isinstance(problem, OSError) and problem.errno == ENOMEM)
        or (isinstance(problem, ImportError) and says(problem, NO_MAPPING))
    ):
        return "MemoryError", line
    if isinstance(problem, RuntimeError | OSError) and (
        package in PARALLEL_PACKAGES or says(problem, NO_THREAD)
    ):
        return "parallelism", line
    return kind, line
