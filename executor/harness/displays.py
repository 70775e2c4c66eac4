"""Sends the values that `display()` and a last expression show.

outputs/display_decoder.h describes the frames. The snippet can reach these functions, so they hold
no rules and make no decisions: the host applies every cap again.
"""

import re
import sys
from contextlib import suppress
from json import dumps, loads
from typing import Any
from weakref import ref

from . import errors, figures, interrupts, ipython, reprs, wire
from .request import Request
from .value import is_a

# As in outputs/display_decoder.h.
MOST_DISPLAYS = 100
MOST_TABLE_BYTES = 1 << 18
# What a person is shown of a table.
MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 100, 50, 200
ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "&nbsp;": " "}

# Zero if the policy lets no printed text out.
most_characters = 0
error_details = False
# How many values `display()` has been given since the cell began, or cleared its output.
count = 0
clear_waits = False
# The table that was displayed as `df`, its text at the time, and the number of its display.
shown_df: tuple[ref[Any], str, int] | None = None
# Of the cell's last expression.
LAST = 0


def rows_in(html: str) -> list[list[str]]:
    return [
        [
            re.sub(r"&\w+;", lambda it: ENTITIES.get(it[0], it[0]), cell)[:LONGEST_CELL]
            for cell in re.findall(r"(?s)<t[hd]>(.*?)</t[hd]>", row)
        ]
        for row in html.split("</tr>")[:-1]
    ]


def table_fields(table: Any) -> bytes:
    """Only the texts of the cells. They come from pandas' HTML, so they read as in the repr."""
    frame = table if table.ndim == 2 else table.to_frame("" if table.name is None else table.name)
    columns = sys.modules["pandas"].get_option("display.max_columns") or MOST_COLUMNS
    html = frame.to_html(
        max_rows=min(reprs.shown_rows(frame), MOST_ROWS) or None,
        max_cols=min(columns, MOST_COLUMNS),
        sparsify=False,
        notebook=True,
    )
    head, _, body = html.partition("</thead>")
    headers = rows_in(head)
    rows = [wire.joined(*cells) for cells in headers + rows_in(body)]
    return wire.joined(*frame.shape, len(headers), frame.index.nlevels, *rows)


def chart_json(figure: Any) -> bytes:
    """In ASCII, which is all that the host takes."""
    return dumps(loads(figure.to_json()), separators=(",", ":")).encode()


def keep_picture(value: Any) -> None:
    if is_a(value, "matplotlib.figure", "Figure"):
        picture_fits = figures.keep_displayed(value)
    elif isinstance(value, ipython.Picture):
        picture_fits = not (value.data or value.filename) or figures.keep_image(
            value.data, value.filename
        )
    # On the type, because an instance's attributes may be a table's labels.
    elif draw := getattr(type(value), "_repr_png_", None):
        png = draw(value)
        png = png[0] if isinstance(png, tuple) else png
        picture_fits = png is None or figures.keep_image(png)
    else:
        return
    if not picture_fits:
        wire.send(wire.DISPLAY, "no-picture")


def failure_text(value: object, error: BaseException) -> str:
    """The value was computed, so that it cannot be shown is no failure of the cell."""
    if interrupts.requested and isinstance(error, KeyboardInterrupt):
        raise error
    # Its frames may hold all the memory.
    error.__traceback__ = None
    wire.send(wire.DISPLAY, "failed")
    cause = (error_details and errors.detail(error)) or type(error).__name__
    return f"<{type(value).__name__} object, which could not be shown: {cause}>"[:most_characters]


def send(value: object, number: int) -> None:
    global shown_df
    word, table = "value", b""
    try:
        keep_picture(value)
        text, cut = reprs.bounded(value, most_characters)
    except BaseException as error:
        text, cut = failure_text(value, error), False
    else:
        with suppress(Exception):
            if is_a(value, "pandas", "DataFrame", "Series"):
                table = table_fields(value)
                if value is vars(sys.modules["__main__"]).get("df"):
                    shown_df = ref(value), text, number
            elif is_a(value, "plotly.basedatatypes", "BaseFigure"):
                word, table = "chart", chart_json(value)
    encoded = text.encode(errors="backslashreplace")
    table = table if len(table) <= MOST_TABLE_BYTES else b""
    wire.send(wire.DISPLAY, word, number, int(cut), encoded, table)


def show(value: object) -> None:
    """The value of the last expression, for which there is always room."""
    if most_characters:
        send(value, LAST)


def clear_values() -> None:
    global count, shown_df, clear_waits
    if count:
        wire.send(wire.DISPLAY, "clear")
    count, shown_df, clear_waits = 0, None, False


def clear_output(wait: bool = False) -> None:
    """Drops the cell's displays and pictures; with `wait`, when the next one comes."""
    global clear_waits
    figures.clear(wait)
    clear_waits = True
    if not wait:
        clear_values()


def display(*objs: object, clear: bool = False, **options: object) -> None:
    """Shows each value."""
    global count
    if clear:
        clear_output()
    for value in objs if most_characters else ():
        interrupts.poll()
        if clear_waits:
            clear_values()
        count += 1
        if count <= MOST_DISPLAYS:
            send(value, count)
        elif count == MOST_DISPLAYS + 1:
            wire.send(wire.DISPLAY, "more")


def install(job: Request, builtins: dict[str, Any]) -> None:
    builtins["display"] = display
    figures.make_room(job.artifact_caps[0])
    ipython.install(builtins, [display, clear_output], job.reads_files)


def begin(job: Request) -> None:
    global most_characters, error_details, count, shown_df, clear_waits
    most_characters, error_details = job.text_characters, job.error_details
    count, shown_df, clear_waits = 0, None, False


def finish(namespace: dict[str, Any]) -> None:
    """Tells the host which display shows `df` as it is now, so that no reader gets it twice."""
    if not shown_df or (table := shown_df[0]()) is None or table is not namespace.get("df"):
        return
    _, text, number = shown_df
    with suppress(Exception):
        if number == LAST or reprs.bounded(table, most_characters)[0] == text:
            wire.send(wire.DISPLAY, "returned", number)
