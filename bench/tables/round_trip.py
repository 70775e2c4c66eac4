"""Sends a DataFrame to another process and back, and measures the time and the host's memory."""

import ctypes
import gc
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from speed.measure import BenchError

import snipgate

RoundTrip = Callable[[Any], Any]


def mixed_table(rows: int) -> Any:
    rng = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "id": rng.integers(0, 1 << 40, rows),
            "amount": rng.normal(100, 30, rows),
            "customer": [f"customer {number}" for number in rng.integers(0, 1_000_000, rows)],
            "time": (1_700_000_000 + rng.integers(0, 10**8, rows)).astype("M8[s]").astype("M8[ns]"),
            "paid": rng.random(rows) < 0.5,
        }
    )


def numeric_table(rows: int) -> Any:
    rng = np.random.default_rng(1)
    integers = {name: rng.integers(0, 1 << 40, rows) for name in "ab"}
    return pd.DataFrame(integers | {name: rng.normal(100, 30, rows) for name in "cde"})


TABLES = {"int, float, text, datetime, bool": mixed_table, "2 int, 3 float": numeric_table}


def fresh_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"))


def identity(table: Any) -> Any:
    return table


@contextmanager
def through_sandbox() -> Iterator[RoundTrip]:
    def round_trip(table: Any) -> Any:
        result = sandbox.run("df = table", inputs={"table": table})
        if not result:
            raise BenchError(f"a run ended as {result.status}: {result.feedback()}")
        return result.df

    with snipgate.Sandbox("data", python=sys.executable, pool_size=1) as sandbox:
        yield round_trip


@contextmanager
def through_pool() -> Iterator[RoundTrip]:
    with fresh_process() as pool:
        yield lambda table: pool.submit(identity, table).result()


def require_equal(returned: Any, table: Any) -> None:
    try:
        pd.testing.assert_frame_equal(returned, table, check_exact=True)
    except AssertionError as error:
        raise BenchError(f"the table came back changed: {error}") from None


def seconds_of(round_trip: RoundTrip, table: Any) -> float:
    start = time.perf_counter()
    returned = round_trip(table)
    seconds = time.perf_counter() - start
    require_equal(returned, table)
    return seconds


def median_seconds(table: Any, rounds: int) -> tuple[float, float]:
    """For the sandbox and the pool. They take turns, and the first round only warms them."""
    with through_sandbox() as sandbox, through_pool() as pool:
        turns = [(seconds_of(sandbox, table), seconds_of(pool, table)) for _ in range(1 + rounds)]
    in_sandbox, in_pool = zip(*turns[1:], strict=True)
    return statistics.median(in_sandbox), statistics.median(in_pool)


def status_bytes(key: str) -> int:
    return int(Path("/proc/self/status").read_text().split(f"\n{key}:")[1].split()[0]) * 1024


def release_free_memory() -> None:
    """Otherwise the round trip could reuse what making the table has freed, and seem cheaper."""
    gc.collect()
    if pyarrow := sys.modules.get("pyarrow"):
        pyarrow.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)


def peak_growth(name: str, rows: int, confined: bool) -> int:
    """How many bytes one round trip adds to this process at its peak. Call it in a fresh one."""
    table = TABLES[name](rows)
    with through_sandbox() if confined else through_pool() as round_trip:
        round_trip(table.head())
        release_free_memory()
        # Resets VmHWM to the present size.
        Path("/proc/self/clear_refs").write_text("5")
        before = status_bytes("VmRSS")
        returned = round_trip(table)
        growth = status_bytes("VmHWM") - before
    require_equal(returned, table)
    return growth
