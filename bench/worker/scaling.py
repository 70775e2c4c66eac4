"""Three workers on one database against one alone, for one token whose snippets mostly wait."""

import random
import statistics
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from speed import report
from speed.measure import Bench, BenchError

from .postgres import Postgres
from .service import Service, running_worker

POLICY = 'imports.allow = ["time"]\nresult = {df = "ignored", value = "optional"}'
SOURCE = "import time\ntime.sleep(0.25)\nresult = 1"
SLOTS = 4
CLIENTS_PER_SLOT = 4
TARGET = 2.7


def runs_a_second(workers: Sequence[Service], seconds: float) -> float:
    """Each request goes to a worker at random, as through a Service in Kubernetes."""
    # The first second fills the queues, and is not counted.
    begin = time.monotonic() + min(1, seconds)

    def send(_client: int) -> int:
        count = 0
        while time.monotonic() < begin + seconds:
            status, body = random.choice(workers).send("/v1/run", {"source": SOURCE})
            if status != 200 or body["result"] != 1:
                raise BenchError(f"a run gave {body}")
            count += begin <= time.monotonic() < begin + seconds
        return count

    clients = len(workers) * SLOTS * CLIENTS_PER_SLOT
    with ThreadPoolExecutor(clients) as pool:
        return sum(pool.map(send, range(clients))) / seconds


def run(bench: Bench, python: str) -> bool:
    policy = bench.write("waiting.toml", POLICY)
    flags = [f"--policy={policy}", f"--python={python}", f"--runs={SLOTS}"]
    flags += ["--runs-per-minute=100000"]
    seconds = 0.5 if bench.smoke else 15
    with closing(Postgres()) as postgres, ExitStack() as stack:
        store = f"--store={postgres.new_database()}"
        alone = stack.enter_context(running_worker(bench, *flags))
        shared = [stack.enter_context(running_worker(bench, *flags, store)) for _ in range(3)]
        setups = {"one, on SQLite": [alone], "one, on PostgreSQL": shared[:1], "three": shared}
        rounds = [
            [runs_a_second(it, seconds) for it in setups.values()] for _ in range(bench.rounds(3))
        ]
    rates = [statistics.median(it) for it in zip(*rounds, strict=True)]
    report.table(
        f"Snippets that wait 0.25 s, on {SLOTS} slots a worker",
        ["Workers", "Runs a second"],
        ([name, f"{rate:.1f}"] for name, rate in zip(setups, rates, strict=True)),
    )
    ratio = rates[2] / max(rates[0], rates[1], 0.1)
    verdict = "met" if ratio >= TARGET else "MISSED"
    print(f"\nThree over the faster one: {ratio:.2f}; the target is at least {TARGET}: {verdict}.")
    return ratio >= TARGET or bench.smoke
