"""Loading and warming the libraries in the parent, and what must be undone in each child."""

import ctypes
import io
import os
import sys
from errno import ENOMEM
from types import SimpleNamespace
from typing import Any

from . import wire


class LibraryError(Exception):
    """Its arguments are the cause, the library's name and a detail."""


def load(modules: list[str]) -> None:
    # Libraries size their worker pools by these, and the sandbox has one thread.
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name):
            setattr(os, name, lambda: 1)
    for module in modules:
        library = module.partition(".")[0]
        try:
            __import__(library)
        except BaseException as problem:
            absent = isinstance(problem, ModuleNotFoundError) and problem.name == library
            cause = "missing-module" if absent else "broken-module"
            raise LibraryError(cause, library, f"{type(problem).__name__}: {problem}") from None
        try:
            __import__(module)
        except BaseException:
            # The snippet's own import fails in the same way, with a line, and may be caught.
            continue


def discard_qhull_messages() -> None:
    """Some builds of scipy keep Qhull's messages in a temporary file, and there is none to have."""
    try:
        streams = __import__("scipy._lib.messagestream", fromlist=["*"])
    except ImportError:
        return
    vars(streams).update(
        tempfile=SimpleNamespace(mkstemp=lambda **_: (os.dup(wire.SCRAP), b"")),
        os=SimpleNamespace(remove=lambda _: None, close=os.close),
    )


def notice_failed_workspaces(numpy: Any) -> None:
    """Older numpy ignores a failed allocation in `inv`, `solve` or `svd`, and returns what happens
    to be in memory. Under our limit that is no rare event, and only errno tells of it."""
    locate = ctypes.CDLL(None)["__errno_location"]
    locate.restype = ctypes.POINTER(ctypes.c_int)
    errno = locate().contents

    def checked(routine: Any) -> Any:
        def call(*arguments: Any, **options: Any) -> Any:
            errno.value = 0
            result = routine(*arguments, **options)
            if errno.value == ENOMEM:
                raise MemoryError
            return result

        return call

    routines = vars(numpy.linalg._umath_linalg)
    routines.update({k: checked(v) for k, v in routines.items() if isinstance(v, numpy.ufunc)})


def warm() -> None:
    """Pays the costs of first use, so that they come out of no snippet's time or memory."""
    # A BLAS maps a large buffer at its first call, and ends the process if it cannot.
    if numpy := sys.modules.get("numpy"):
        square = numpy.eye(2)
        numpy.linalg.solve(square, square @ square)
        notice_failed_workspaces(numpy)
        if linalg := sys.modules.get("scipy.linalg"):
            linalg.lu_factor(square)
    if "scipy" in sys.modules:
        discard_qhull_messages()
    if pandas := sys.modules.get("pandas"):
        pandas.DataFrame({"n": [0.5], "t": ["a"]}).to_csv(io.StringIO(), index=False)


def reseed(seed: int | None = None) -> None:
    for name in ("random", "numpy.random"):
        if module := sys.modules.get(name):
            module.seed(seed)
