"""Imports the libraries, and makes their first calls before any snippet is timed."""

import io
import sys
from functools import cache
from typing import Any


class LibraryError(Exception):
    """Its arguments are the error type, the library's name and a detail."""


def load(modules: list[str]) -> None:
    for module in modules:
        library = module.partition(".")[0]
        # The snippet gets the stand-ins of ipython.py, whether or not it is installed.
        if library == "IPython":
            continue
        try:
            __import__(library)
        except BaseException as error:
            absent = isinstance(error, ModuleNotFoundError) and error.name == library
            cause = "missing-module" if absent else "broken-module"
            raise LibraryError(cause, library, f"{type(error).__name__}: {error}") from None
        try:
            __import__(module)
        except BaseException:
            # The snippet's own import fails in the same way, with a line, and may be caught.
            continue


@cache
def draw_once(pyplot: Any) -> None:
    figure, axes = pyplot.subplots(figsize=(1, 1))
    axes.set(xticks=[0], yticks=[])
    figure.savefig(io.BytesIO(), format="png")
    pyplot.close(figure)
    # A font holds its file open, and a child inherits no descriptor.
    sys.modules["matplotlib.font_manager"]._get_font.cache_clear()


def warm() -> None:
    """Pays the costs of first use, so that they come out of no snippet's time or memory."""
    # A BLAS maps a large buffer at its first call, and ends the process if it cannot.
    if numpy := sys.modules.get("numpy"):
        square = numpy.eye(2)
        numpy.linalg.solve(square, square @ square)
        if linalg := sys.modules.get("scipy.linalg"):
            linalg.lu_factor(square)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        draw_once(pyplot)
    if pandas := sys.modules.get("pandas"):
        pandas.DataFrame({"n": [0.5], "t": ["a"]}).to_csv(io.StringIO(), index=False)
