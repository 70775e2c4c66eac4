"""Shows through `display` what a library would open in a browser or a viewer."""

import sys
from typing import Any

from . import imports
from .displays import display

MOST_STYLED_ROWS = 60


def adapt_plotly(renderers: Any) -> None:
    def show(fig: Any, *_: object, **__: object) -> None:
        display(sys.modules["plotly"].graph_objs.Figure(fig))

    renderers.show = show


def adapt_offline_plotly(offline: Any) -> None:
    """It would print megabytes of script for a browser."""
    offline.init_notebook_mode = lambda *_, **__: None


def adapt_pillow(viewers: Any) -> None:
    viewers.show = lambda image, *_, **__: display(image)


def adapt_styler(style: Any) -> None:
    """Its own repr is only an address."""
    style.Styler.__repr__ = lambda it: it.to_string(delimiter="\t", max_rows=MOST_STYLED_ROWS)


def install() -> None:
    imports.after("pandas.io.formats.style", adapt_styler)
    imports.after("PIL.ImageShow", adapt_pillow)
    imports.after("plotly.io._renderers", adapt_plotly)
    imports.after("plotly.offline.offline", adapt_offline_plotly)
