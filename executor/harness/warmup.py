"""Runs common pandas calls in a waiting child, so that its run starts with its own memory pages.

A child shares its memory with the parent, and merely using an object writes to it. Those page
faults would take more of a short run than the work itself.
"""

import sys
from collections.abc import Iterator
from contextlib import suppress
from json import loads
from select import select

from . import flatten, table, wire

# A host that is already waiting sends its request within this time.
WAIT_SECONDS = 0.002
SOURCE = "import os\nx = {'a': [f(y, z=0.5) * 2 for y in range(3)]}\n"


def steps() -> Iterator[object]:
    """Imports nothing and draws from no global generator: a run cannot tell how far it got."""
    numpy, pandas = sys.modules["numpy"], sys.modules["pandas"]
    yield compile(SOURCE, "<warmup>", "exec"), loads('{"a": [1, "b", true]}')
    x = numpy.linspace(0, 1, 1000)
    yield numpy.where(x > 0.5, numpy.exp(-x), numpy.sqrt(x)).sum()
    if random := sys.modules.get("numpy.random"):
        yield random.default_rng(0).normal(size=8)
    frame = pandas.DataFrame({"x": x, "n": numpy.arange(1000)})
    yield frame
    frame["y"] = (frame["x"] * 2 + frame["n"]).round(2)
    yield frame["y"].mean()
    yield table.encode(flatten.flat_frame(frame, reshapes=False), len(frame), sys.maxsize)
    yield frame[frame["x"] > 0.5].sort_values("y").reset_index(drop=True)
    yield pandas.DataFrame({"t": ["a", "b"], "x": [1, 2]}).groupby("t")["x"].sum()


def run_all() -> None:
    """For the parent, so that whatever is loaded at first use is there in every child."""
    if "pandas" in sys.modules:
        with suppress(Exception):
            list(steps())


def run_until_request() -> None:
    if "pandas" not in sys.modules or select([wire.INCOMING], [], [], WAIT_SECONDS)[0]:
        return
    # Under a tight limit there may be no memory for it.
    with suppress(Exception):
        for _ in steps():
            if select([wire.INCOMING], [], [], 0)[0]:
                return
