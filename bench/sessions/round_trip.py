"""Times a short cell in a session and in a Jupyter kernel, early on and after a long history."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from speed import report
from speed.measure import BenchError

import snipgate

from .cells import OPENING, history, shown_by
from .kernel import RunCell, kernel

ROUNDS, SAMPLES, LATE_CELL = 5, 30, 200
SMOKE_ROUNDS, SMOKE_SAMPLES, SMOKE_LATE_CELL = 1, 2, 12
MOST_EARLY, MOST_LATE = 0.5, 1
SHORT = "count = len(sales) + {}\ncount"


@dataclass
class Samples:
    session: list[float] = field(default_factory=list)
    kernel: list[float] = field(default_factory=list)

    @property
    def ratio(self) -> float:
        return median(self.session) / median(self.kernel)

    def row(self, name: str) -> list[str]:
        times = (f"{median(it) * 1000:.2f}" for it in (self.session, self.kernel))
        return [name, *times, f"{self.ratio:.2f}"]


def time_after(cells: Sequence[str], count: int, samples: Samples) -> None:
    """In a new session and a new kernel, which take turns."""
    with snipgate.Session() as session, kernel() as in_kernel:
        contenders: list[tuple[RunCell, list[float]]] = [
            (lambda code: shown_by(session.run(code)), samples.session),
            (in_kernel, samples.kernel),
        ]
        for cell in cells:
            for run_cell, _ in contenders:
                run_cell(cell)
        for number in range(count):
            for run_cell, times in contenders:
                code = SHORT.format(number)
                began = time.perf_counter()
                shown = run_cell(code)
                times.append(time.perf_counter() - began)
                if shown != [str(500 + number)]:
                    raise BenchError(f"a short cell showed {shown}")


def run(smoke: bool) -> bool:
    rounds, count, late_cell = (
        (SMOKE_ROUNDS, SMOKE_SAMPLES, SMOKE_LATE_CELL) if smoke else (ROUNDS, SAMPLES, LATE_CELL)
    )
    early, late = Samples(), Samples()
    for _ in range(rounds):
        time_after([OPENING], count, early)
        time_after([OPENING, *history(late_cell - 2)], count, late)
    report.table(
        f"A short cell there and back, check included; medians of {rounds * count}",
        ["Cells", "Session, ms", "Jupyter kernel, ms", "Ratio"],
        [early.row(f"2 to {count + 1}"), late.row(f"{late_cell} to {late_cell + count - 1}")],
    )
    met = report.target("Time over the kernel's, early on", early.ratio, MOST_EARLY)
    return report.target(f"From cell {late_cell} on", late.ratio, MOST_LATE) and met
