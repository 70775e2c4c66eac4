"""Lets matplotlib load without a folder, a thread or `fc-list`, and with the host's font list."""

import contextlib
import io
import os
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

NO_FOLDER = "/nonexistent/matplotlib"
MODULE = "matplotlib.font_manager"

# matplotlib's own JSON, and whether this process had to make it.
font_list = ""
is_new = False


def use_cached(cached: bytes) -> None:
    global font_list
    font_list = cached.decode(errors="replace")


def new_list() -> str:
    return font_list if is_new else ""


@contextlib.contextmanager
def replaced(owner: Any, name: str, stand_in: Any) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, stand_in)
    try:
        yield
    finally:
        setattr(owner, name, original)


@contextlib.contextmanager
def font_list_file(mode: str) -> Iterator[io.StringIO]:
    global font_list, is_new
    file = io.StringIO(font_list if mode == "r" else "")
    yield file
    if mode != "r":
        font_list, is_new = file.getvalue(), True


def open_with_list(path: Any, mode: str = "r", **options: Any) -> Any:
    is_list = os.path.dirname(path) == NO_FOLDER
    return font_list_file(mode) if is_list else open(path, mode, **options)


def no_program(*_: Any, **__: Any) -> bytes:
    raise FileNotFoundError


def load_matplotlib(matplotlib: Any, load: Callable[[], None]) -> None:
    # With a settings file named, it does not look for the folder that would hold one.
    os.environ.update(MATPLOTLIBRC=os.devnull, MPLBACKEND="agg")
    load()
    matplotlib._get_config_or_cache_dir = lambda _: NO_FOLDER
    # Worked out on first use, by a look for a source checkout around the package.
    matplotlib.__version__ = matplotlib.__version__


def load_font_manager(manager: Any, load: Callable[[], None]) -> None:
    import subprocess
    import threading

    idle_timer = SimpleNamespace(start=lambda: None, cancel=lambda: None)
    cbook = __import__("matplotlib.cbook").cbook
    with (
        replaced(threading, "Timer", lambda *_: idle_timer),
        replaced(subprocess, "check_output", no_program),
        replaced(cbook, "_lock_path", contextlib.nullcontext),
    ):
        manager.open = open_with_list
        load()
        fonts = manager.fontManager
        if not all(os.path.isfile(font.fname) for font in fonts.ttflist + fonts.afmlist):
            vars(fonts).update(vars(manager._load_fontmanager(try_read_cache=False)))
        del manager.open
    # The sandbox cannot see the system's fonts.
    manager._get_fontconfig_fonts = list
    manager.X11FontDirectories = []
    # A font keeps the name under which the guard knows it, also in a runtime behind a link.
    manager._cached_realpath = lambda path: str(os.fsdecode(path))
