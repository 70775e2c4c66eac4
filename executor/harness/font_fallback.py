"""Draws a character that a text's font lacks with another font, or says that none has it."""

import sys
from functools import cache, wraps
from typing import Any

MODULE = "matplotlib.font_manager"
DEFAULT_FAMILY = "DejaVu Sans"
# Words in the names of the families to try first, in order. Japanese draws some of the characters
# that it shares with Chinese in another way.
JAPANESE = ("sans cjk jp", "sans jp", "ipaexgothic", "ipapgothic", "takao")
PREFERRED = ("sans cjk sc", "sans sc", "sans cjk", "han sans", "wenquanyi", "gothic", "sans")
# These draw a box, nothing, or a symbol of TeX's for the characters that they claim.
UNUSABLE = ("last resort", "lastresort", "adobe blank", "adobe notdef", "cmex", "cmmi", "cmsy")
MOST_FALLBACKS = 4
# What mathtext draws in the place of a character that it lacks.
DUMMY = "\xa4"

# The families that texts have needed so far, and the characters for which one has been sought.
fallbacks: list[str] = []
sought: set[str] = set()
has_reported = False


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
