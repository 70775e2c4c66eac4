"""What each store adds to a run, and how many runs a second it can record."""

import socket
import statistics
import tempfile
from contextlib import ExitStack, closing

from runs.host import serving
from runs.latency import SNIPPET, percentile
from speed import report
from speed.measure import Bench, output_of

from .overhead import ROUNDS, over_http
from .postgres import Postgres
from .service import running_worker

WRITERS = 12


def flags_of_stores(postgres: Postgres) -> dict[str, list[str]]:
    return {
        "SQLite": [],
        "SQLite, `sync_seconds = 0`": ["--sync-seconds=0"],
        "PostgreSQL": [f"--store={postgres.new_database()}"],
    }


def time_runs(bench: Bench, python: str, postgres: Postgres) -> None:
    with serving(bench, "data", python, 1) as host:
        table = host.run(SNIPPET).text
    with ExitStack() as stack:
        workers = {
            name: stack.enter_context(running_worker(bench, "--runs=1", f"--python={python}", *it))
            for name, it in flags_of_stores(postgres).items()
        }
        lines = [
            (it, stack.enter_context(socket.create_connection(("127.0.0.1", it.port))))
            for it in workers.values()
        ]
        rounds = [[over_http(*it, table)[0] for it in lines] for _ in range(bench.rounds(ROUNDS))]
    base = statistics.median(it[0] for it in rounds)
    report.table(
        f"/v1/run of a warm snippet that returns {len(table)} bytes, {len(rounds)} times each",
        ["Store", "p50, ms", "p99, ms", "Over SQLite"],
        (
            [
                name,
                f"{statistics.median(times):.2f}",
                f"{percentile(list(times), 0.99):.2f}",
                f"{statistics.median(times) / base:.2f}",
            ]
            for name, times in zip(workers, zip(*rounds, strict=True), strict=True)
        ),
    )


def record_rates(bench: Bench, postgres: Postgres) -> None:
    def rate(flags: list[str], callers: int) -> float:
        words = [str(WRITERS), str(callers), "0.2" if bench.smoke else "5"]
        state = f"--state={tempfile.mkdtemp(dir=bench.scratch)}"
        return float(output_of([bench.build / "record_rate", *words, state, *flags]))

    stores = flags_of_stores(postgres)
    rounds = [
        {(name, count): rate(it, count) for name, it in stores.items() for count in (1, WRITERS)}
        for _ in range(bench.rounds(3))
    ]
    report.table(
        f"Runs recorded a second by {WRITERS} writers, without a sandbox",
        ["Store", "One caller", f"{WRITERS} callers"],
        (
            [
                name,
                *(f"{statistics.median(it[name, n] for it in rounds):.0f}" for n in (1, WRITERS)),
            ]
            for name in stores
        ),
    )


def run(bench: Bench, python: str) -> None:
    with closing(Postgres()) as postgres:
        print(f"PostgreSQL {postgres.sql('SHOW server_version')}, with its default settings.")
        time_runs(bench, python, postgres)
        record_rates(bench, postgres)
