"""Makes a value's `repr` with work that the cap on text bounds, however large the value is."""

import builtins
import sys
from collections.abc import Iterator
from typing import Any

from .value import is_a

# As in base/printed_text.cpp.
GAP = "[... left out ...]"
BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    dict: ("{", "}"),
    set: ("{", "}"),
    frozenset: ("frozenset({", "})"),
}
if FROZEN_DICT := vars(builtins).get("frozendict"):
    BRACKETS[FROZEN_DICT] = ("frozendict({", "})")
# Of a table that is too large for the cap.
MOST_COLUMNS = 100
FEWEST_ROWS = 10


def shown_rows(table: Any) -> int:
    option = sys.modules["pandas"].get_option
    rows, most = len(table), option("display.max_rows")
    return rows if not most or rows <= most else min(option("display.min_rows") or most, most)


class Writer:
    def __init__(self, most: int) -> None:
        self.most = most
        # Whether a part of the value was passed over.
        self.cut = False
        # The containers that are being written, to find one that holds itself.
        self.enclosing: set[int] = set()

    def of_table(self, table: Any) -> str:
        pandas = sys.modules["pandas"]
        width = table.shape[1] if table.ndim == 2 else 1
        columns = min(width, pandas.get_option("display.max_columns") or width)
        # A cell takes three characters at least.
        if 3 * (shown_rows(table) + 1) * columns <= self.most:
            return repr(table)
        columns = min(columns, MOST_COLUMNS)
        rows = min(max(self.most // columns // 2, FEWEST_ROWS), shown_rows(table) or 1)
        self.cut = True
        with pandas.option_context(
            *("display.max_rows", rows, "display.min_rows", rows, "display.max_columns", columns)
        ):
            return repr(table)

    def of_array(self, array: Any) -> str:
        numpy = sys.modules["numpy"]
        if not self.most < array.size <= numpy.get_printoptions()["threshold"]:
            return repr(array)
        self.cut = True
        with numpy.printoptions(threshold=self.most):
            return repr(array)

    def of_leaf(self, value: Any) -> str:
        kind = type(value)
        if kind is int or kind is float:
            return repr(value)
        if kind is str or kind is bytes:
            is_long = len(value) > 2 * self.most
            return repr(value[: self.most] + value[-self.most :] if is_long else value)
        if is_a(value, "pandas", "DataFrame", "Series"):
            return self.of_table(value)
        return self.of_array(value) if is_a(value, "numpy", "ndarray") else repr(value)

    def pieces(self, value: Any, backwards: bool) -> Iterator[str]:
        """Lazily, since a list that holds one list many times is far longer as text."""
        kind = type(value)
        if kind not in BRACKETS or not value:
            yield self.of_leaf(value)
            return
        start, end = BRACKETS[kind]
        if id(value) in self.enclosing:
            yield f"{start}...{end}"
            return
        if kind is tuple and len(value) == 1:
            end = ",)"
        is_mapping = kind is dict or kind is FROZEN_DICT
        items = value.items() if is_mapping else value
        if backwards:
            start, end = end, start
            items = reversed(list(items) if kind in (set, frozenset) else items)
        self.enclosing.add(id(value))
        yield start
        for at, item in enumerate(items):
            if at:
                yield ", "
            if is_mapping:
                yield from self.pieces(item[backwards], backwards)
                yield ": "
                yield from self.pieces(item[not backwards], backwards)
            else:
                yield from self.pieces(item, backwards)
        yield end
        self.enclosing.remove(id(value))

    def one_end(self, value: Any, backwards: bool) -> tuple[list[str], bool]:
        """The pieces up to the cap, and whether they are all."""
        self.enclosing.clear()
        taken: list[str] = []
        room = self.most
        for piece in self.pieces(value, backwards):
            if room < 0:
                return taken, False
            taken.append(piece)
            room -= len(piece)
        return taken, True


def bounded(value: object, most: int) -> tuple[str, bool]:
    """The text, and whether something is left out. The host shortens the text to `most`."""
    writer = Writer(most)
    pieces, is_whole = writer.one_end(value, backwards=False)
    start = end = "".join(pieces)
    if is_whole and len(start) <= 2 * most:
        return start, writer.cut
    if not is_whole:
        end = "".join(reversed(writer.one_end(value, backwards=True)[0]))
    return start[:most] + GAP + end[-most:], True
