"""Gives charts and pictures the machine's fonts.

matplotlib loads without a folder, a thread or `fc-list`, and with the host's font list.
"""

import contextlib
import gc
import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, wraps
from types import SimpleNamespace
from typing import Any

from . import font_fallback, imports

NO_FOLDER = "/nonexistent/matplotlib"
# As in runtime/probe.py and runtime/font_cache.cpp.
FOLDER_NAMES = ("fonts", ".fonts")
EXTENSIONS = (".ttf", ".ttc", ".otf", ".otc")
SYSTEM_FOLDERS = ("/usr/share/fonts/", "/usr/local/share/fonts/")
MOST_LIST_BYTES = 3 << 20

# An open font holds its own file and those of its fallbacks, and a child has few descriptors.
MOST_OPEN_FILES = 36

# The runtime's font folders, and its fonts that are behind links.
places: list[str] = []
# matplotlib's own JSON, and whether this process had to make it.
font_list = ""
is_new = False


def use_cached(cached: bytes, support_paths: Sequence[str]) -> None:
    global font_list
    font_list = cached.decode(errors="replace")
    folders = tuple(it + "/" for it in support_paths if os.path.basename(it) in FOLDER_NAMES)
    places[:] = (
        path
        for path in support_paths
        if (path + "/").startswith(folders) or path.lower().endswith(EXTENSIONS)
    )
    imports.after("PIL.ImageFont", find_fonts_by_name)


def new_list() -> str:
    return font_list if is_new and len(font_list) <= MOST_LIST_BYTES else ""


@cache
def font_files() -> list[str]:
    found = [os.path.join(it[0], name) for p in places for it in os.walk(p) for name in it[2]]
    return sorted({path for path in found + places if path.lower().endswith(EXTENSIONS)})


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
    import json

    global font_list, is_new
    file = io.StringIO(font_list if mode == "r" else "")
    yield file
    if mode != "r":
        font_list, is_new = json.dumps(json.loads(file.getvalue()), separators=(",", ":")), True


def open_with_list(path: Any, mode: str = "r", **options: Any) -> Any:
    is_list = os.path.dirname(path) == NO_FOLDER
    return font_list_file(mode) if is_list else open(path, mode, **options)


def no_program(*_: Any, **__: Any) -> bytes:
    raise FileNotFoundError


def load_matplotlib(matplotlib: Any, load: Callable[[], None]) -> None:
    # With a settings file named, it does not look for the folder that would hold one.
    os.environ.update(MATPLOTLIBRC=os.devnull, MPLBACKEND="agg")
    imports.after("matplotlib.text", font_fallback.cover_texts)
    imports.after("matplotlib._mathtext", font_fallback.cover_formulas)
    imports.after("matplotlib._text_helpers", font_fallback.report_missing_glyphs)
    load()
    matplotlib._get_config_or_cache_dir = lambda _: NO_FOLDER
    # Worked out on first use, by a look for a source checkout around the package.
    matplotlib.__version__ = matplotlib.__version__


def add_machine_fonts(manager: Any) -> None:
    """matplotlib's search misses the user's fonts, and may find some outside the runtime."""
    fonts, own = manager.fontManager, sys.modules["matplotlib"].get_data_path()
    wanted = set(font_files())
    for path in wanted - {font.fname for font in fonts.ttflist}:
        # A damaged file, or one with bitmaps only.
        with contextlib.suppress(Exception):
            fonts.addfont(path)
    for found in fonts.ttflist, fonts.afmlist:
        found[:] = (it for it in found if it.fname in wanted or it.fname.startswith(own))
        # Its own fonts win a tie, so that a chart looks the same on every machine.
        found.sort(key=lambda font: (not font.fname.startswith(own), font.fname))
    manager.json_dump(fonts, NO_FOLDER + "/fonts.json")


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
        if is_new:
            add_machine_fonts(manager)
        del manager.open
    # Listed now, while the guard sees an import.
    files = font_files()
    manager._get_fontconfig_fonts = lambda: list(map(manager.Path, files))
    manager.X11FontDirectories = []
    # A font keeps the name under which the guard knows it, also in a runtime behind a link.
    manager._cached_realpath = lambda path: str(os.fsdecode(path))
    # A font that is missing matters only if a character cannot be drawn, which is reported.
    manager._log.addFilter(lambda record: not str(record.msg).startswith("findfont:"))
    limit_open_files(manager)
    pass_over_missing_files(manager)
    if hasattr(manager.FontManager, "_find_fonts_by_props"):
        font_fallback.append_fallbacks(manager)


def limit_open_files(manager: Any) -> None:
    open_font = manager._get_font.__wrapped__
    opened = 0

    @cache
    def get_font(files: Any, *arguments: Any, **options: Any) -> Any:
        nonlocal opened
        # One more for the font of boxes that newer releases add.
        needed = 1 + (len(files) if isinstance(files, tuple) else 0)
        if opened + needed > MOST_OPEN_FILES:
            opened = 0
            get_font.cache_clear()
            if mathtext := sys.modules.get("matplotlib.mathtext"):
                mathtext.MathTextParser._parse_cached.cache_clear()
            gc.collect()
        opened += needed
        return open_font(files, *arguments, **options)

    manager._get_font = get_font


def is_missing(file: Any) -> bool:
    """It asks about no path outside the workspace, which the guard would not forgive."""
    path = os.fsdecode(file)
    if path.startswith(SYSTEM_FOLDERS):
        return path not in font_files()
    return not os.path.isabs(path) and not os.path.exists(path)


def pass_over_missing_files(manager: Any) -> None:
    """As with a missing family, for `FontProperties(fname="SimHei.ttf")`."""
    find, add = manager.FontManager.findfont, manager.FontManager.addfont

    @wraps(find)
    def findfont(self: Any, prop: Any, *arguments: Any, **options: Any) -> Any:
        file = prop.get_file() if isinstance(prop, manager.FontProperties) else None
        if file and is_missing(file):
            prop = prop.copy()
            prop.set_file(None)
        return find(self, prop, *arguments, **options)

    @wraps(add)
    def addfont(self: Any, path: Any) -> None:
        if not is_missing(path):
            add(self, path)

    manager.FontManager.findfont, manager.FontManager.addfont = findfont, addfont
    manager.findfont = manager.fontManager.findfont


def find_fonts_by_name(image_font: Any) -> None:
    """Pillow's own search would miss the user's fonts, and look outside the runtime."""
    font_class = image_font.FreeTypeFont
    start = font_class.__init__

    @wraps(start)
    def init(self: Any, font: Any = None, *arguments: Any, **options: Any) -> None:
        if isinstance(font, str) and "/" not in font and not os.path.exists(font):
            names = {(font + extension).lower() for extension in ("", *EXTENSIONS)}
            font = next((it for it in font_files() if os.path.basename(it).lower() in names), font)
        start(self, font, *arguments, **options)

    font_class.__init__ = init
