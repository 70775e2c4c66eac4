"""Keeps a picture of each figure that the snippet shows or leaves open, unless it saved it,
and of each image that it displays."""

import io
import os
import sys
from contextlib import suppress
from functools import wraps
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, ref

from . import imports
from .artifacts import Sender, pieces_of
from .errors import RejectedError

# The formats in which a saved figure comes back as a file.
RETURNED_FORMATS = ("png", "jpg", "jpeg", "svg")
AXES_PARTS = ("lines", "collections", "patches", "images", "texts", "tables", "artists")
FIGURE_PARTS = ("lines", "patches", "images", "texts", "legends", "artists")
# By an image's first bytes. The host checks that the content fits the extension.
EXTENSIONS = {b"\xff\xd8": "jpg", b"GIF8": "gif", b"RIFF": "webp", b"<": "svg"}

# What a figure holds at one moment. Weak, so that a closed figure's memory is freed.
Contents = list[ref[Any]]


class Picture(NamedTuple):
    # None for an image that no figure drew.
    contents: Contents | None
    # None if it is still in its file.
    image: bytes | None
    file: str | None = None
    # Then it is left out at a cap, and does not cost the run its other outputs.
    displayed: bool = False


pictures: list[Picture] = []
saved: WeakKeyDictionary[Any, Contents] = WeakKeyDictionary()
displayed: WeakKeyDictionary[Any, Contents] = WeakKeyDictionary()
# Whether the next picture replaces all before it.
clear_waits = False
# The current figure when `show` closed them all.
last_shown: Any = None
most_pictures = 0
# Whether the policy returns the figures that are left open.
watching = False
# They count on through a session.
numbers = count(1)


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


def clear(wait: bool = False) -> None:
    global clear_waits
    clear_waits = wait
    if not wait:
        pictures.clear()
        displayed.clear()


def has_room() -> bool:
    if clear_waits:
        clear()
    return len(pictures) < most_pictures


def add(picture: Picture) -> None:
    if not any(it.contents == picture.contents and it.image == picture.image for it in pictures):
        pictures.append(picture)


def draw(figure: Any) -> Picture:
    png = io.BytesIO()
    figure.savefig(png, format="png")
    # Drawing may add artists.
    return Picture(contents_of(figure), png.getvalue())


def keep(figure: Any) -> None:
    contents = contents_of(figure)
    # A second drawing would not always be equal: a layout engine may move things a little.
    was_displayed = displayed.get(figure) == contents and not figure.stale
    if contents and saved.get(figure) != contents and not was_displayed and has_room():
        add(draw(figure))


def keep_displayed(figure: Any) -> bool:
    """Open or closed. False if there is no room."""
    contents = contents_of(figure)
    if not contents or saved.get(figure) == contents:
        return True
    if not has_room():
        return False
    add(draw(figure)._replace(displayed=True))
    displayed[figure], figure.stale = contents_of(figure), False
    return True


def keep_image(image: Any, file: str | None = None) -> bool:
    """False if there is no room."""
    if not has_room():
        return False
    picture = Picture(
        None, image and bytes(memoryview(image)), file and os.path.relpath(file), True
    )
    if picture not in pictures:
        pictures.append(picture)
    return True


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


def make_room(most_artifacts: int) -> None:
    global most_pictures
    # One picture over the cap is enough to report that the cap was passed.
    most_pictures = most_artifacts and most_artifacts + 1


def watch(most_artifacts: int) -> None:
    global watching
    watching = True
    make_room(most_artifacts)
    imports.after("matplotlib.figure", watch_figure)
    imports.after("matplotlib.pyplot", watch_pyplot)


def keep_open_ones() -> None:
    for figure in open_figures() if watching else []:
        keep(figure)


def keep_drawable_ones() -> None:
    """For use after an exception, which drawing one of the figures may have caused."""
    for figure in open_figures() if watching else []:
        with suppress(Exception):
            keep(figure)


def image_to_send(picture: Picture, sender: Sender) -> bytes | None:
    """Nothing if it has come back as its file already."""
    if picture.file is None:
        return picture.image
    try:
        in_file = b"".join(pieces_of(picture.file))
    except OSError:
        return picture.image
    image = picture.image or in_file
    return None if image == in_file and picture.file in sender.names else image


def send(sender: Sender) -> None:
    """Call it after the snippet's own files are sent, so that those keep their names."""
    for picture in pictures:
        if not (image := image_to_send(picture, sender)):
            continue
        start = image[:100].lstrip()
        extension = next((it for mark, it in EXTENSIONS.items() if start.startswith(mark)), "png")
        names = (f"figure-{number}.{extension}" for number in numbers)
        name = next(name for name in names if not sender.is_taken(name))
        try:
            sender.send(name, image)
        except RejectedError:
            if not picture.displayed:
                raise
            sender.leave_out(name, "cap")


def forget() -> None:
    """After a cell. As in a notebook, what the next one draws starts a new figure."""
    global last_shown
    clear()
    saved.clear()
    if open_figures():
        pyplot = sys.modules["matplotlib.pyplot"]
        last_shown = pyplot.gcf()
        pyplot.close("all")
