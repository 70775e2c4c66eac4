"""Keeps a picture of each figure that the snippet shows or leaves open, unless it saved it."""

import io
import os
import sys
from contextlib import suppress
from functools import wraps
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, ref

from . import imports
from .artifacts import Sender

# The formats in which a saved figure comes back as a file.
RETURNED_FORMATS = ("png", "jpg", "jpeg", "svg")
AXES_PARTS = ("lines", "collections", "patches", "images", "texts", "tables", "artists")
FIGURE_PARTS = ("lines", "patches", "images", "texts", "legends", "artists")

# What a figure holds at one moment. Weak, so that a closed figure's memory is freed.
Contents = list[ref[Any]]


class Picture(NamedTuple):
    contents: Contents
    png: bytes


pictures: list[Picture] = []
saved: WeakKeyDictionary[Any, Contents] = WeakKeyDictionary()
# The current figure when `show` closed them all.
last_shown: Any = None
most_pictures = 0
# They count on through a session.
names = (f"figure-{number}.png" for number in count(1))


def contents_of(figure: Any) -> Contents:
    artists = []
    figures, axes = [figure], list(figure.axes)
    for one in figures:
        figures += one.subfigs
        artists += [artist for part in FIGURE_PARTS for artist in getattr(one, part)]
    for one in axes:
        axes += one.child_axes
        artists += [artist for part in AXES_PARTS for artist in getattr(one, part)]
        artists += filter(None, [one.get_legend(), one.get_title() and one.title])
    return list(map(ref, artists))


def keep(figure: Any) -> None:
    contents = contents_of(figure)
    if not contents or saved.get(figure) == contents or len(pictures) >= most_pictures:
        return
    png = io.BytesIO()
    figure.savefig(png, format="png")
    # Drawing may add artists.
    picture = Picture(contents_of(figure), png.getvalue())
    if picture not in pictures:
        pictures.append(picture)


def open_figures() -> list[Any]:
    registry = sys.modules.get("matplotlib._pylab_helpers")
    managers = registry.Gcf.figs if registry else {}
    return [managers[number].canvas.figure for number in sorted(managers)]


def comes_back(target: Any, format: str | None) -> bool:
    name = target if isinstance(target, str | bytes | os.PathLike) else getattr(target, "name", 0)
    if not isinstance(name, str | bytes | os.PathLike):
        return False
    extension = os.path.splitext(os.fsdecode(name))[1][1:].lower()
    if not extension and format is None:
        extension = sys.modules["matplotlib"].rcParams["savefig.format"]
    return extension in RETURNED_FORMATS


def watch_figure(module: Any) -> None:
    save = module.Figure.savefig

    @wraps(save)
    def savefig(self: Any, fname: Any, *arguments: Any, **options: Any) -> None:
        save(self, fname, *arguments, **options)
        if comes_back(fname, options.get("format")):
            contents = saved[self] = contents_of(self)
            pictures[:] = [picture for picture in pictures if picture.contents != contents]

    module.Figure.savefig = savefig
    module.Figure.show = wraps(module.Figure.show)(lambda self, *_, **__: keep(self))


def watch_pyplot(pyplot: Any) -> None:
    save = pyplot.savefig

    @wraps(pyplot.show)
    def show(*_: Any, block: bool | None = None, **__: Any) -> None:
        global last_shown
        keep_open_ones()
        # As when a user has closed the windows: what is drawn next starts a new figure.
        if open_figures() and (not pyplot.isinteractive() if block is None else block):
            last_shown = pyplot.gcf()
            pyplot.close("all")

    @wraps(save)
    def savefig(*arguments: Any, **options: Any) -> None:
        # Scripts that were written without a screen save after `show`, and mean that figure.
        meant = save if open_figures() or last_shown is None else last_shown.savefig
        meant(*arguments, **options)

    pyplot.show, pyplot.savefig = show, savefig
    # There is nobody to wait for, and an animation's frames are not pictures of their own.
    for name in ("pause", "waitforbuttonpress"):
        setattr(pyplot, name, wraps(getattr(pyplot, name))(lambda *_, **__: None))


def watch(most_artifacts: int) -> None:
    global most_pictures
    # One picture over the cap is enough to report that the cap was passed.
    most_pictures = most_artifacts + 1
    imports.after("matplotlib.figure", watch_figure)
    imports.after("matplotlib.pyplot", watch_pyplot)


def keep_open_ones() -> None:
    for figure in open_figures() if most_pictures else []:
        keep(figure)


def keep_drawable_ones() -> None:
    """For use after an exception, which drawing one of the figures may have caused."""
    for figure in open_figures() if most_pictures else []:
        with suppress(Exception):
            keep(figure)


def send(sender: Sender) -> None:
    """Call it after the snippet's own files are sent, so that those keep their names."""
    for picture in pictures:
        sender.send(next(name for name in names if not sender.is_taken(name)), picture.png)


def forget() -> None:
    """After a cell. As in a notebook, what the next one draws starts a new figure."""
    global last_shown
    pictures.clear()
    if open_figures():
        pyplot = sys.modules["matplotlib.pyplot"]
        last_shown = pyplot.gcf()
        pyplot.close("all")
