"""Does many mixed runs at a time while warm parents are killed, and looks for errors and leaks."""

import os
import random
import signal
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from speed import report
from speed.measure import Bench

from .host import Host, Reply, Request, serving

RUNS, AT_A_TIME, KILLS = 5000, 8, 20
SMOKE_RUNS, SMOKE_AT_A_TIME, SMOKE_KILLS = 40, 2, 1
KINDS = {"good": 60, "failing": 15, "looping": 8, "memory-hungry": 8, "cancelled": 9}
ERRORS = {"1 / 0": "ZeroDivisionError", "{}[0]": "KeyError", "int('x')": "ValueError"}
TABLE = 'import pandas as pd\ndf = pd.DataFrame({{"n": [{0}], "square": [{0} ** 2]}})\n'
LOOP = "count = 0\nwhile count >= 0:\n    count += 1\n"
ALLOCATION = "import numpy as np\nkept = [np.ones(1 << 19) for _ in range(1000)]\n"
# The allocators keep some of what they have used.
SLACK_KIB = 2048


@dataclass(frozen=True)
class Case:
    kind: str
    request: Request
    status: str
    type: str = ""
    table: str | None = None

    def fits(self, reply: Reply) -> bool:
        ending = (reply.status, reply.type) == (self.status, self.type)
        return ending and self.table in (None, reply.text)


def make_case(number: int, rng: random.Random, writes: bool) -> Case:
    kind = rng.choices(list(KINDS), list(KINDS.values()))[0]
    source = TABLE.format(number)
    if writes:
        # This fails if an earlier run's file is still there.
        source += 'df.to_csv("table.csv", mode="x")\n'
    if kind == "failing":
        line, error = rng.choice(list(ERRORS.items()))
        return Case(kind, Request(source + line), "error", error)
    if kind == "looping":
        return Case(kind, Request(source + LOOP, wall_ms=100), "timeout", "wall-time")
    if kind == "memory-hungry":
        return Case(kind, Request(source + ALLOCATION, memory_mib=64), "memory", "MemoryError")
    if kind == "cancelled":
        return Case(kind, Request(source + LOOP, cancel_ms=rng.randint(1, 100)), kind, kind)
    return Case(kind, Request(source), "ok", table=f"n,square\n{number},{number**2}\n")


def children_of(pid: int) -> list[int]:
    found: list[int] = []
    for thread in os.listdir(f"/proc/{pid}/task"):
        with suppress(FileNotFoundError, ProcessLookupError):
            found += map(int, Path(f"/proc/{pid}/task/{thread}/children").read_text().split())
    return found


def status_of(pid: int, key: str) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split(f"\n{key}:")[1].split()[0])


def descriptors_of(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/fd"))


def count_resources(host: Host, bench: Bench) -> dict[str, int]:
    """For a full pool at rest."""
    heap = int(host.warm_up().text)
    time.sleep(0.1)
    parents = children_of(host.pid)
    counts = {
        "processes": len(parents) + sum(len(children_of(parent)) for parent in parents),
        "host's threads": status_of(host.pid, "Threads"),
        "host's descriptors": descriptors_of(host.pid),
        "files": len(list(bench.scratch.rglob("*"))),
        "host's heap in use, KiB": heap,
        "host's memory, KiB": status_of(host.pid, "RssAnon"),
        "largest parent's memory, KiB": max(status_of(parent, "RssAnon") for parent in parents),
    }
    # A parent hides these from its own user.
    with suppress(PermissionError):
        counts["parents' descriptors"] = sum(map(descriptors_of, parents))
    return counts


class Soak:
    def __init__(self, host: Host, at_a_time: int, writes: bool) -> None:
        self.host, self.at_a_time, self.writes = host, at_a_time, writes
        self.rng = random.Random(1)
        self.tally: Counter[tuple[str, str]] = Counter()
        self.killed: set[int] = set()
        # One parent is spared, so that whatever grows in a parent has the whole soak to show.
        self.spared = children_of(host.pid)[0]

    def kill_a_parent(self) -> None:
        """Only a child of the host program that this benchmark started."""
        victims = sorted(set(children_of(self.host.pid)) - {self.spared} - self.killed)
        if victims:
            victim = self.rng.choice(victims)
            os.kill(victim, signal.SIGKILL)
            self.killed.add(victim)

    def check_reply(self, under_way: dict[int, Case]) -> None:
        reply = self.host.receive()
        case = under_way.pop(reply.number)
        verdict = "unavailable" if reply.status == "unavailable" else "wrong"
        verdict = "right" if case.fits(reply) else verdict
        self.tally[case.kind, verdict] += 1
        if verdict == "wrong":
            print(f"Run {reply.number}, {case.kind}: {reply.status} {reply.type} {reply.text!r}")

    def run(self, numbers: range, kills_at: Callable[[int], bool]) -> None:
        under_way: dict[int, Case] = {}
        for number in numbers:
            if len(under_way) == self.at_a_time:
                self.check_reply(under_way)
            under_way[number] = make_case(number, self.rng, self.writes)
            self.host.send(number, under_way[number].request)
            if kills_at(number):
                self.kill_a_parent()
        while under_way:
            self.check_reply(under_way)

    def count(self, verdict: str) -> int:
        return sum(self.tally[kind, verdict] for kind in KINDS)


def run(bench: Bench, python: str, profile: str) -> bool:
    runs, at_a_time, kills = (
        (SMOKE_RUNS, SMOKE_AT_A_TIME, SMOKE_KILLS) if bench.smoke else (RUNS, AT_A_TIME, KILLS)
    )
    settled, period = runs // 10, runs // kills
    with serving(bench, profile, python, at_a_time) as host:
        host.warm_up()
        start = time.perf_counter()
        soak = Soak(host, at_a_time, writes=profile != "data")
        soak.run(range(settled), lambda number: number % period == period // 2)
        before = count_resources(host, bench)
        soak.run(range(settled, runs), lambda number: number % period == period // 2)
        took = time.perf_counter() - start
        after = count_resources(host, bench)
        parents = children_of(host.pid)
        last = parents + [child for parent in parents for child in children_of(parent)]
    left = sum(os.path.exists(f"/proc/{pid}") for pid in last)

    verdicts = ["right", "unavailable", "wrong"]
    report.table(
        f"{runs:,} runs under `{profile}`, {at_a_time} at a time, in {took:.0f} s; "
        f"parents killed: {len(soak.killed)}",
        ["Kind", *(verdict.capitalize() for verdict in verdicts)],
        ([kind, *(str(soak.tally[kind, verdict]) for verdict in verdicts)] for kind in KINDS),
    )
    report.table(
        "The pool at rest",
        ["", f"After {settled:,} runs", "At the end"],
        ([name, str(before[name]), str(after[name])] for name in before),
    )
    errors = [
        f"growth in {name}"
        for name in before
        if after[name] > before[name] + (SLACK_KIB if name.endswith("KiB") else 0)
    ]
    errors += ["wrong answers"] * bool(soak.count("wrong"))
    errors += ["more runs lost than parents killed"] * (
        soak.count("unavailable") > len(soak.killed)
    )
    errors += ["processes outlived the host program"] * bool(left)
    print(f"\nSoak: {'MISSED: ' + ', '.join(errors) if errors else 'met'}.")
    return not errors
