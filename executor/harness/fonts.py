"""Gives charts and pictures the machine's fonts.

matplotlib loads without a folder, a thread or `fc-list`, and with the host's font list. A character
that a text's font lacks is drawn with another that has it.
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

from . import imports

NO_FOLDER = "/nonexistent/matplotlib"
MODULE = "matplotlib.font_manager"
# As in runtime/probe.py and runtime/font_cache.cpp.
FOLDER_NAMES = ("fonts", ".fonts")
EXTENSIONS = (".ttf", ".ttc", ".otf", ".otc")
MOST_LIST_BYTES = 3 << 20

DEFAULT_FAMILY = "DejaVu Sans"
# Words in the names of the families to try first, in order. Japanese draws some of the characters
# that it shares with Chinese in another way.
JAPANESE = ("sans cjk jp", "sans jp", "ipaexgothic", "ipapgothic", "takao")
PREFERRED = ("sans cjk sc", "sans sc", "sans cjk", "han sans", "wenquanyi", "gothic", "sans")
# These draw a box, nothing, or a symbol of TeX's for the characters that they claim.
UNUSABLE = ("last resort", "lastresort", "adobe blank", "adobe notdef", "cmex", "cmmi", "cmsy")
# An open font holds its own file and those of its fallbacks, and a child has few descriptors.
MOST_OPEN_FILES = 36
MOST_FALLBACKS = 4
# What mathtext draws in the place of a character that it lacks.
DUMMY = "\xa4"

# The runtime's font folders, and its fonts that are behind links.
places: list[str] = []
# matplotlib's own JSON, and whether this process had to make it.
font_list = ""
is_new = False
# The families that texts have needed so far, and the characters for which one has been sought.
fallbacks: list[str] = []
sought: set[str] = set()
has_reported = False


def use_cached(cached: bytes, support_paths: Sequence[str] = ("/usr/share/fonts",)) -> None:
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
    imports.after("matplotlib.text", cover_texts)
    imports.after("matplotlib._mathtext", cover_formulas)
    imports.after("matplotlib._text_helpers", report_missing_glyphs)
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
    manager._get_fontconfig_fonts = lambda: list(map(manager.Path, font_files()))
    manager.X11FontDirectories = []
    # A font keeps the name under which the guard knows it, also in a runtime behind a link.
    manager._cached_realpath = lambda path: str(os.fsdecode(path))
    # A font that is missing matters only if a character cannot be drawn, which is reported.
    manager._log.addFilter(lambda record: not str(record.msg).startswith("findfont:"))
    limit_open_files(manager)
    pass_over_missing_files(manager)
    if hasattr(manager.FontManager, "_find_fonts_by_props"):
        append_fallbacks(manager)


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


def pass_over_missing_files(manager: Any) -> None:
    """As with a missing family, for `FontProperties(fname="SimHei.ttf")`."""
    find = manager.FontManager.findfont

    @wraps(find)
    def findfont(self: Any, prop: Any, *arguments: Any, **options: Any) -> Any:
        file = prop.get_file() if isinstance(prop, manager.FontProperties) else None
        if file and not os.path.isabs(file) and not os.path.exists(file):
            prop = prop.copy()
            prop.set_file(None)
        return find(self, prop, *arguments, **options)

    manager.FontManager.findfont = findfont
    manager.findfont = manager.fontManager.findfont


# Falling back to another font.


@cache
def faces_by_family(_count: int) -> dict[str, list[Any]]:
    """The count of fonts changes when the snippet adds one."""
    families: dict[str, list[Any]] = {}
    for face in sys.modules[MODULE].fontManager.ttflist:
        families.setdefault(face.name, []).append(face)
    return families


def families() -> dict[str, list[Any]]:
    return faces_by_family(len(sys.modules[MODULE].fontManager.ttflist))


@cache
def file_of(family: str, weight: int | str = "normal") -> Any:
    manager = sys.modules[MODULE]
    face = min(
        families()[family],
        key=lambda it: (
            it.style != "normal",
            manager.fontManager.score_weight(weight, it.weight),
            it.stretch != "normal",
        ),
    )
    # Before 3.11, matplotlib reads only the first font of a collection.
    return manager.FontPath(face.fname, face.index) if hasattr(face, "index") else face.fname


@cache
def characters_of(family: str) -> str:
    manager = sys.modules[MODULE]
    try:
        codes = manager.get_font(file_of(family)).get_charmap()
    except (OSError, RuntimeError):
        return ""
    finally:
        # It would hold the file open.
        manager._get_font.cache_clear()
    return "".join(chr(code) for code in codes if code <= sys.maxunicode)


def candidates(text: str) -> list[str]:
    """The families that the settings name, and then the others from the most to the least apt."""
    settings = sys.modules["matplotlib"].rcParams
    named = [it for it in settings["font.family"] + settings["font.sans-serif"] if it in families()]
    words = JAPANESE + PREFERRED if any("\u3041" <= it <= "\u30fa" for it in text) else PREFERRED

    def rank(family: str) -> tuple[int, bool, str]:
        name = family.lower()
        place = next((at for at, word in enumerate(words) if word in name), len(words))
        return place, "mono" in name, name

    usable = (it for it in families() if not any(word in it.lower() for word in UNUSABLE))
    return named + sorted(usable, key=rank)


def is_drawn(character: str) -> bool:
    """Not a control, or one for private use, for which any font's glyph would be a guess."""
    return character.isprintable() or (character.isspace() and character > "\x85")


def cover(text: str) -> None:
    """Adds to the fallbacks what the text needs, so that other charts open no further font."""
    text = text.replace("\n", "")
    if text.isascii() and text.isprintable():
        return
    new = sorted(set(text) - sought)
    sought.update(new)
    lacking = [it for it in new if is_drawn(it) and not family_with(it)]
    for family in candidates(text) if lacking else []:
        if not lacking or len(fallbacks) == MOST_FALLBACKS:
            return
        still_lacking = [it for it in lacking if it not in characters_of(family)]
        if still_lacking != lacking:
            fallbacks.append(family)
        lacking = still_lacking


def family_with(character: str) -> str | None:
    known = (it for it in (DEFAULT_FAMILY, *fallbacks) if it in families())
    return next((it for it in known if character in characters_of(it)), None)


def cover_texts(module: Any) -> None:
    get_text, preprocess = module.Text.get_text, module.Text._preprocess_math

    def covered(text: Any) -> Any:
        if isinstance(text, str):
            cover(text)
        return text

    module.Text.get_text = wraps(get_text)(lambda self: covered(get_text(self)))
    # A `TextPath` goes only through this one.
    module.Text._preprocess_math = lambda self, text: preprocess(self, covered(text))


def append_fallbacks(manager: Any) -> None:
    find = manager.FontManager._find_fonts_by_props

    def find_all(self: Any, prop: Any, fontext: str = "ttf", *rest: Any, **options: Any) -> Any:
        files = find(self, prop, fontext, *rest, **options)
        if fontext != "ttf":
            return files
        weight = manager.FontProperties._from_any(prop).get_weight()
        # Some fonts for Chinese have no minus sign, or no Latin letters.
        more = (file_of(it, weight) for it in (DEFAULT_FAMILY, *fallbacks) if it in families())
        return files + [file for file in more if file not in files]

    manager.FontManager._find_fonts_by_props = find_all


def cover_formulas(mathtext: Any) -> None:
    """A text with a `$...$` in it is drawn from other fonts altogether."""
    get_glyph = mathtext.UnicodeFonts._get_glyph

    def any_glyph(self: Any, fontname: str, font_class: str, symbol: str, *rest: Any) -> Any:
        glyph = get_glyph(self, fontname, font_class, symbol, *rest)
        if len(symbol) != 1 or symbol == DUMMY or glyph[1] != ord(DUMMY):
            return glyph
        cover(symbol)
        if family := family_with(symbol):
            return sys.modules[MODULE].get_font(file_of(family)), ord(symbol), False
        report(ord(symbol))
        return glyph

    mathtext.UnicodeFonts._get_glyph = any_glyph
    mathtext._log.addFilter(lambda record: "does not have a glyph" not in str(record.msg))


def report(code: int, *_: object) -> None:
    """Not as a warning, since scripts often begin by switching those off."""
    import unicodedata

    global has_reported
    # For a PDF, matplotlib also measures characters that are in no text.
    if has_reported or chr(code) not in sought or family_with(chr(code)):
        return
    has_reported = True
    name = unicodedata.name(chr(code), "").removesuffix(f"-{code:04X}")
    print(
        f"No installed font has {chr(code)!r} (U+{code:04X}{name and ', '}{name}), so the chart"
        " shows boxes for such characters. Naming a font will not help: write the labels without"
        " them, or ask the user to install a font that has them.",
        file=sys.stderr,
    )


def report_missing_glyphs(helpers: Any) -> None:
    helpers.warn_on_missing_glyph = report


def begin_cell() -> None:
    global has_reported
    has_reported = False
    # The cell may add a font that has them.
    sought.clear()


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
