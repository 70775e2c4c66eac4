"""Times a new session up to the result of its first cell, beside a warm one-off run."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from statistics import median

from speed import report
from speed.measure import BenchError

import snipgate

from .cells import shown_by

STARTS, OPEN_SESSIONS = 50, 50
SMOKE_STARTS, SMOKE_OPEN_SESSIONS = 2, 1
MOST_RATIO = 1
FIRST_CELL = "import pandas as pd\nint(pd.Series([1, 2, 3]).sum())"


def seconds_of(first_cell: Callable[[], snipgate.Result], pause: float) -> float:
    time.sleep(pause)
    began = time.perf_counter()
    result = first_cell()
    took = time.perf_counter() - began
    if shown_by(result) != ["6"]:
        raise BenchError(f"a first cell showed {shown_by(result)}")
    return took


def time_starts(
    sandbox: snipgate.Sandbox, count: int, pause: float, stay_open: bool
) -> tuple[list[float], list[float]]:
    """The two take turns. The first turn is left out: nothing is warm or open before it."""
    starts, runs = [], []
    with ExitStack() as sessions:
        for _ in range(count + 1):
            starts.append(
                seconds_of(
                    lambda: sessions.enter_context(snipgate.Session()).run(FIRST_CELL), pause
                )
            )
            if not stay_open:
                sessions.close()
            runs.append(seconds_of(lambda: sandbox.run(FIRST_CELL), pause))
    return starts[1:], runs[1:]


def run(smoke: bool, pause: float) -> bool:
    starts, at_once = (SMOKE_STARTS, SMOKE_OPEN_SESSIONS) if smoke else (STARTS, OPEN_SESSIONS)
    with snipgate.Sandbox("notebook") as sandbox:
        times = {
            "one after another": time_starts(sandbox, starts, pause, stay_open=False),
            "while the earlier ones stay open": time_starts(
                sandbox, at_once, pause, stay_open=True
            ),
        }
    ratios = {name: median(starts) / median(runs) for name, (starts, runs) in times.items()}
    report.table(
        f"A new session's first cell, each after a pause of {pause:g} s",
        ["Sessions", "Starts", "Median, ms", "Slowest, ms", "Warm run's median, ms", "Ratio"],
        (
            [
                name,
                str(len(starts)),
                *(f"{it * 1000:.1f}" for it in (median(starts), max(starts), median(runs))),
                f"{ratios[name]:.2f}",
            ]
            for name, (starts, runs) in times.items()
        ),
    )
    met = True
    for name, ratio in ratios.items():
        met &= report.target(f"Time over a warm run's, {name}", ratio, MOST_RATIO)
    return met
