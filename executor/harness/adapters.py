"""Adapts libraries to the sandbox: one thread, no other program and no folder of their own."""

import os
import sys
from errno import ENOMEM
from functools import wraps
from types import SimpleNamespace
from typing import Any

from . import deferred, fonts, imports, wire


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
    errno = locate().contents

    def checked(routine: Any) -> Any:
        def call(*arguments: Any, **options: Any) -> Any:
            errno.value = 0
            result = routine(*arguments, **options)
            if errno.value == ENOMEM:
                raise MemoryError
            return result

        return call

    routines = vars(linalg._umath_linalg)
    routines.update({k: checked(v) for k, v in routines.items() if type(v).__name__ == "ufunc"})


def leave_thread_pools_alone(threadpoolctl: Any) -> None:
    """It searches memory through ctypes for pools to shrink, and each has one thread already."""
    if controller := getattr(threadpoolctl, "ThreadpoolController", None):
        controller._load_libraries = lambda _: None


def forget_system_media_types(mimetypes: Any) -> None:
    """Without a private root these files seem to exist, and openpyxl fails on opening them."""
    mimetypes.knownfiles = []


def find_no_encoders(animation: Any) -> None:
    """It then saves with Pillow, and does not search PATH for ffmpeg."""
    animation.shutil = SimpleNamespace(which=lambda _: None)


def touch_without_times(pathlib: Any) -> None:
    """The original starts by setting the file's times, which the kernel denies."""

    @wraps(pathlib.Path.touch)
    def touch(self: Any, mode: int = 0o666, exist_ok: bool = True) -> None:
        os.close(os.open(self, os.O_WRONLY | os.O_CREAT | (0 if exist_ok else os.O_EXCL), mode))

    pathlib.Path.touch = touch


def copy_by_reading(files: Any) -> None:
    """`Path.copy` has no fallback for the errors with which the kernel refuses its shortcuts."""
    files._ficlone = files._copy_file_range = files._sendfile = None


def run_formulas_as_the_snippet(evaluator: Any) -> None:
    """With the snippet's globals, the guard takes a formula's terms for the snippet's own code."""
    evaluator.eval = lambda code, _, names: eval(code, vars(sys.modules["__main__"]), names)


def install() -> None:
    # Libraries size their worker pools by these, and the sandbox has one thread.
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name):
            setattr(os, name, lambda: 1)
    # Then every `n_jobs` is serial, and nothing asks `lscpu` about the cores.
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"
    imports.after("matplotlib.animation", find_no_encoders)
    imports.after("mimetypes", forget_system_media_types)
    imports.after("numpy.linalg", detect_failed_allocations)
    imports.after("pathlib", touch_without_times)
    imports.after("pathlib._os", copy_by_reading)
    imports.after("patsy.eval", run_formulas_as_the_snippet)
    imports.after("pyarrow", lambda arrow: deferred.load("arrow").serial.install(arrow))
    imports.after("scipy._lib.messagestream", discard_qhull_messages)
    imports.after("threadpoolctl", leave_thread_pools_alone)
    imports.around("matplotlib", fonts.load_matplotlib)
    imports.around(fonts.MODULE, fonts.load_font_manager)
