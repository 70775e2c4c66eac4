"""Runs many sessions, several at a time, and looks for wrong answers and for leaks."""

import os
import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from speed import report

import snipgate

from .cells import shown_by
from .resources import SLACK, Resources, warm_parents
from .soak_session import KINDS, VERDICTS, SoakSession, Tally

SESSIONS, CELLS, AT_A_TIME, KILL_EVERY = 50, 100, 4, 5
SMOKE_SESSIONS, SMOKE_CELLS, SMOKE_AT_A_TIME, SMOKE_KILL_EVERY = 4, 8, 2, 4
MEMORY_MIB = 256
# The warm interpreters that the package keeps.
POOL_SIZE = 4


class Soak:
    def __init__(self, scratch: Path, cells: int, at_a_time: int, kill_every: int) -> None:
        self.resources, self.cells = Resources(scratch), cells
        self.at_a_time, self.kill_every = at_a_time, kill_every
        self.killed: set[int] = set()
        self.killing = threading.Lock()
        self.tally: Tally = Counter()

    def half_way(self, number: int) -> None:
        """Notes the processes, and at times kills a warm parent, busy or idle."""
        with self.killing:
            self.resources.note_processes()
            victims = [it for it in warm_parents() if it not in self.killed]
            if victims and number % self.kill_every == self.kill_every // 2:
                victim = random.Random(number).choice(victims)
                with suppress(ProcessLookupError):
                    os.kill(victim, signal.SIGKILL)
                    self.killed.add(victim)

    def run_session(self, number: int) -> Tally:
        session = snipgate.Session(memory_mib=MEMORY_MIB)
        try:
            return SoakSession(session, number).run(self.cells, lambda: self.half_way(number))
        finally:
            session.close()

    def run(self, numbers: range) -> None:
        with ThreadPoolExecutor(self.at_a_time) as threads:
            self.tally += sum(threads.map(self.run_session, numbers), Counter())

    def count_resources(self) -> dict[str, int]:
        """With every session closed, and the pool full again after the kills."""
        with ExitStack() as sessions:
            for _ in range(POOL_SIZE):
                shown_by(sessions.enter_context(snipgate.Session()).run("1"))
        return self.resources.count()

    def count(self, verdict: str) -> int:
        return sum(count for (_, its), count in self.tally.items() if its == verdict)


def run(smoke: bool, scratch: Path) -> bool:
    sessions, cells, at_a_time, kill_every = (
        (SMOKE_SESSIONS, SMOKE_CELLS, SMOKE_AT_A_TIME, SMOKE_KILL_EVERY)
        if smoke
        else (SESSIONS, CELLS, AT_A_TIME, KILL_EVERY)
    )
    soak = Soak(scratch, cells, at_a_time, kill_every)
    settled = max(at_a_time, sessions // 6)
    began = time.perf_counter()
    soak.run(range(settled))
    before = soak.count_resources()
    soak.run(range(settled, sessions))
    after = soak.count_resources()
    report.table(
        f"{sessions} sessions of {cells} cells, {at_a_time} at a time, in "
        f"{time.perf_counter() - began:.0f} s; parents killed: {len(soak.killed)}",
        ["Kind", *(verdict.capitalize() for verdict in VERDICTS)],
        ([kind, *(str(soak.tally[kind, it]) for it in VERDICTS)] for kind in ("set-up", *KINDS)),
    )
    report.table(
        "With every session closed",
        ["", f"After {settled} sessions", "At the end"],
        ([name, str(before[name]), str(after[name])] for name in before),
    )
    errors = [
        f"growth in {name}" for name in before if after[name] > before[name] + SLACK.get(name, 0)
    ]
    errors += ["orphaned processes"] * bool(before["orphaned processes"])
    errors += ["wrong answers"] * bool(soak.count("wrong"))
    errors += ["more losses than parents killed"] * (
        soak.count("lost from outside") > len(soak.killed)
    )
    print(f"\nSoak: {'MISSED: ' + ', '.join(errors) if errors else 'met'}.")
    return not errors
