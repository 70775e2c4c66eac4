"""Drives one session of the soak, and holds each of its answers to what that session has done."""

import random
from collections import Counter
from collections.abc import Callable

import snipgate

# In a hundred cells.
KINDS = {"good": 78, "failing": 8, "refused": 5, "looping": 4, "memory-hungry": 3, "stuck": 2}
SET_UP = """\
import os
import numpy as np
only_in_{number} = owner = {number}
total = 0
with open("{number}.txt", "x") as file:
    file.write("{number}")"""
GOOD = """\
total += {step}
print(owner)
owner, total, [(name, open(name).read()) for name in os.listdir(".")]"""
# The source, its time limit, and the status that it must end with.
BAD = {
    "failing": ("total += {step}\n1 / 0\ntotal = 0", None, "error"),
    "refused": ("total = only_in_{other}", None, "denied"),
    "looping": ("while True:\n    pass", 0.1, "timeout"),
    "memory-hungry": ("hog = [np.ones(1 << 21) for _ in range(1000)]", None, "memory"),
    # One operation, which no interrupt ends, so that the cell has to be killed.
    "stuck": ("sum(range(10 ** 15))", 0.3, "timeout"),
}
VERDICTS = ["right", "right, state lost", "lost from outside", "wrong"]

Tally = Counter[tuple[str, str]]


def kinds_for(cells: int, rng: random.Random) -> list[str]:
    """Every kind at least once, and a good cell at the end to check what the others left."""
    kinds = [*KINDS, *rng.choices(list(KINDS), list(KINDS.values()), k=cells - len(KINDS) - 1)]
    rng.shuffle(kinds)
    return [*kinds, "good"]


class SoakSession:
    def __init__(self, session: snipgate.Session, number: int) -> None:
        self.session, self.number = session, number
        self.rng = random.Random(number)
        self.tally: Tally = Counter()
        # What `total` must be, or None while the session has no state.
        self.total: int | None = None

    def record(self, kind: str, result: snipgate.Result, is_right: bool) -> None:
        verdict = "right" if is_right else "wrong"
        if result.state_lost:
            self.total = None
            by_itself = is_right and result.status in ("timeout", "memory")
            verdict = "right, state lost" if by_itself else "lost from outside"
            verdict = verdict if result.notices else "wrong"
        elif result.status == "unavailable" and self.total is None:
            verdict = "lost from outside"
        self.tally[kind, verdict] += 1
        if verdict == "wrong":
            print(f"Session {self.number}, {kind} cell, total {self.total}: {result.feedback()}")

    def set_up(self) -> None:
        """Mode "x" fails if a file has outlived a loss, and nor may a variable."""
        forgotten = not self.session.check(f"only_in_{self.number}").allowed
        result = self.session.run(SET_UP.format(number=self.number))
        self.record("set-up", result, result.ok and forgotten)
        if result.state_lost:
            self.session.reset()
        elif result.ok:
            self.total = 0

    def run_cell(self, kind: str, total: int) -> None:
        step = self.rng.randrange(1, 1000)
        self.total = total + (step if kind in ("good", "failing") else 0)
        source, timeout, status = BAD.get(kind, (GOOD, None, "ok"))
        result = self.session.run(source.format(step=step, other=self.number ^ 1), timeout=timeout)
        printed, shown = "", []
        if kind == "good":
            files = [(f"{self.number}.txt", str(self.number))]
            printed, shown = f"{self.number}\n", [repr((self.number, self.total, files))]
        answer = (result.status, result.stdout, [it.text for it in result.displays])
        self.record(kind, result, answer == (status, printed, shown) and not result.artifacts)
        # A cell that comes after a loss may run afresh, and bind names.
        if result.state_lost and result.status not in ("timeout", "memory"):
            self.session.reset()

    def run(self, cells: int, half_way: Callable[[], None]) -> Tally:
        for at, kind in enumerate(kinds_for(cells, self.rng)):
            if at == cells // 2:
                half_way()
            if self.total is None:
                self.set_up()
            if self.total is not None:
                self.run_cell(kind, self.total)
        return self.tally
