"""Sets libraries' display options for output that has no terminal and a character limit."""

from typing import Any
from warnings import catch_warnings

from . import font_fallback, imports
from .errors import SOURCE_FILES

WIDEST_CELL = 200

shown: set[tuple[object, str]] = set()


def is_new(kind: object, text: str) -> bool:
    key = kind, text
    seen = key in shown
    shown.add(key)
    return not seen


def warn_once(warnings: Any) -> None:
    """Python forgets what it has shown whenever a library changes the filters."""
    show = warnings.showwarning

    def showwarning(message: Any, category: Any, *rest: Any, **options: Any) -> None:
        if is_new(category, str(message)):
            show(message, category, *rest, **options)

    warnings.showwarning = showwarning


def log_once(logging: Any) -> None:
    """This handler prints the warnings of libraries, and those of the snippet's own loggers."""
    logging.lastResort.addFilter(
        lambda it: it.pathname.startswith(SOURCE_FILES) or is_new(it.name, it.getMessage())
    )


def show_all_columns(pandas: Any) -> None:
    pandas.set_option("display.max_columns", None)
    pandas.set_option("display.expand_frame_repr", False)
    pandas.set_option("display.max_colwidth", WIDEST_CELL)


def begin_cell() -> None:
    """Or a fit that still does not converge would seem mended."""
    shown.clear()
    font_fallback.begin_cell()
    # Python forgets what it has shown when the filters are touched.
    with catch_warnings():
        pass


def install() -> None:
    imports.after("warnings", warn_once)
    imports.after("logging", log_once)
    imports.after("pandas", show_all_columns)
