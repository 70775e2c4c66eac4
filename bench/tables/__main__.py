"""Sends a large DataFrame through a warm Sandbox and back, beside a warm ProcessPoolExecutor.

Ends with 1 if a target is missed, and 2 if it cannot measure.
"""

import argparse
import os
import platform
import sys
from dataclasses import dataclass

import pandas as pd
from speed import report
from speed.measure import exit_status

from .round_trip import TABLES, fresh_process, median_seconds, peak_growth

ROWS, ROUNDS = 500_000, 9
SMOKE_ROWS, SMOKE_ROUNDS = 20_000, 1
MOST_TIME, MOST_MEMORY = 5, 3
METHOD = """
Times are medians, from the call until the returned DataFrame exists. The size is
`memory_usage(deep=True)`. Memory is the growth of the calling process's peak resident size (VmHWM)
during one round trip, in a fresh process that has first released its free memory. It includes the
returned DataFrame, and not the other process."""


@dataclass(frozen=True)
class Figures:
    table_bytes: int
    sandbox_seconds: float
    pool_seconds: float
    # As multiples of the table's size.
    sandbox_memory: float
    pool_memory: float

    @property
    def time_ratio(self) -> float:
        return self.sandbox_seconds / self.pool_seconds


def figures_for(name: str, rows: int, rounds: int) -> Figures:
    table = TABLES[name](rows)
    size = int(table.memory_usage(deep=True).sum())

    def memory(confined: bool) -> float:
        with fresh_process() as process:
            return process.submit(peak_growth, name, rows, confined).result() / size

    return Figures(size, *median_seconds(table, rounds), memory(True), memory(False))


def measure(smoke: bool) -> bool:
    rows, rounds = (SMOKE_ROWS, SMOKE_ROUNDS) if smoke else (ROWS, ROUNDS)
    print(f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}.")
    print(f"Python {platform.python_version()}, pandas {pd.__version__}.")
    figures = {name: figures_for(name, rows, rounds) for name in TABLES}
    report.table(
        f"{rows:,} rows of 5 columns, in and back unchanged",
        ["Columns", "MB", "Sandbox, ms", "Pool, ms", "Ratio", "Sandbox's memory", "Pool's memory"],
        (
            [
                name,
                f"{it.table_bytes / 1e6:.1f}",
                f"{it.sandbox_seconds * 1000:.0f}",
                f"{it.pool_seconds * 1000:.0f}",
                f"{it.time_ratio:.2f}",
                f"{it.sandbox_memory:.2f}x",
                f"{it.pool_memory:.2f}x",
            ]
            for name, it in figures.items()
        ),
    )
    print(METHOD)
    met = True
    for name, it in figures.items():
        met &= report.target(f"Time over the pool's ({name})", it.time_ratio, MOST_TIME)
        met &= report.target(f"Memory over the size ({name})", it.sandbox_memory, MOST_MEMORY)
    return met or smoke


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="bench/tables/run", description=__doc__)
    parser.add_argument("--smoke", action="store_true", help="few rows, and no target")
    smoke = parser.parse_args().smoke
    sys.exit(exit_status(lambda _: measure(smoke)))
