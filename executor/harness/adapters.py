"""Adapts libraries to the sandbox: no other program, no socket and no folder of their own."""

import os
import sys
from collections.abc import Callable
from errno import ENOMEM
from types import SimpleNamespace
from typing import Any

from . import font_fallback, fonts, imports, wire


def discard_qhull_messages(streams: Any) -> None:
    """Some builds of scipy keep Qhull's messages in a temporary file, and we may have none."""
    vars(streams).update(
        tempfile=SimpleNamespace(mkstemp=lambda **_: (os.dup(wire.DEV_FULL), b"")),
        os=SimpleNamespace(remove=lambda _: None, close=os.close),
    )


def detect_failed_allocations(linalg: Any) -> None:
    """Older numpy ignores a failed allocation in `inv`, `solve` or `svd`, and returns what happens
    to be in memory. That is common under a memory limit, and only errno shows it."""
    import ctypes

    locate = ctypes.CDLL(None)["__errno_location"]
    locate.restype = ctypes.POINTER(ctypes.c_int)

    def checked(routine: Any) -> Any:
        def call(*arguments: Any, **options: Any) -> Any:
            # Each thread has its own.
            errno = locate().contents
            errno.value = 0
            result = routine(*arguments, **options)
            if errno.value == ENOMEM:
                raise MemoryError
            return result

        return call

    routines = vars(linalg._umath_linalg)
    routines.update({k: checked(v) for k, v in routines.items() if type(v).__name__ == "ufunc"})


def forget_system_media_types(mimetypes: Any) -> None:
    """Without a private root these files seem to exist, and openpyxl fails on opening them."""
    mimetypes.knownfiles = []


def find_no_programs(shutil: Any) -> None:
    """Without a private root some seem to exist. matplotlib then saves animations with Pillow."""
    shutil.which = lambda *_, **__: None


def copy_by_reading(files: Any) -> None:
    """`Path.copy` has no fallback for the errors with which the kernel refuses its shortcuts."""
    files._ficlone = files._copy_file_range = files._sendfile = None


def run_formulas_as_the_snippet(evaluator: Any) -> None:
    """With the snippet's globals, the guard takes a formula's terms for the snippet's own code."""
    evaluator.eval = lambda code, _, names: eval(code, vars(sys.modules["__main__"]), names)


def load_without_polars(data: Any, load: Callable[[], None]) -> None:
    """statsmodels imports polars merely to know its classes, and polars starts a thread as it
    loads, which a parent may not."""
    if "polars" in sys.modules:
        load()
        return
    sys.modules["polars"] = None  # type: ignore[assignment]
    try:
        load()
    finally:
        del sys.modules["polars"]
    imports.after("polars", lambda pl: vars(data).update(_POLARS_TYPES=(pl.DataFrame, pl.Series)))


def wake_by_pipe(events: Any) -> None:
    """An event loop wakes itself through a pair of sockets."""

    def end(number: int) -> SimpleNamespace:
        return SimpleNamespace(
            fileno=lambda: number,
            recv=lambda size: os.read(number, size),
            send=lambda data: os.write(number, data),
            close=lambda: os.close(number),
        )

    def make_self_pipe(loop: Any) -> None:
        loop._ssock, loop._csock = map(end, os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC))
        loop._internal_fds += 1
        loop._add_reader(loop._ssock.fileno(), loop._read_from_self)

    events.BaseSelectorEventLoop._make_self_pipe = make_self_pipe


def assume_a_temporary_folder(util: Any) -> None:
    """To choose how it starts processes, multiprocessing would try to write a file."""
    if hasattr(util, "_has_writeable_tempdir"):
        util._has_writeable_tempdir = lambda: True


def install() -> None:
    imports.after("asyncio.selector_events", wake_by_pipe)
    imports.after("mimetypes", forget_system_media_types)
    imports.after("multiprocessing.util", assume_a_temporary_folder)
    imports.after("numpy.linalg", detect_failed_allocations)
    imports.after("pathlib._os", copy_by_reading)
    imports.after("patsy.eval", run_formulas_as_the_snippet)
    # To be interruptible, a long call would take the signals over and watch them from a thread.
    imports.after("pyarrow", lambda arrow: arrow.enable_signal_handlers(False))
    imports.after("scipy._lib.messagestream", discard_qhull_messages)
    imports.after("shutil", find_no_programs)
    imports.around("statsmodels.tools.data", load_without_polars)
    imports.around("matplotlib", fonts.load_matplotlib)
    imports.around(font_fallback.MODULE, fonts.load_font_manager)
