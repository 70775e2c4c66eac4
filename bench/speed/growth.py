"""Time and memory at each size limit, and at ten times it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import tomllib

from .measure import Bench, peak_and_output
from .report import table, target
from .shapes import BY_DEPTH, BY_SIZE, PRELUDE, Shape
from .single import PROFILES

FACTOR = 10
# Linear growth gives 1, and quadratic growth 10. Caches alone make a large input dearer.
MOST_GROWTH = 2
# A smaller rise of the peak is mostly the code that has been paged in.
LEAST_MEGABYTES = 1
DEPTH_SIZE = 200_000
ROOMY = """extends = "analysis"
[source]
max_bytes = 4_000_000
max_characters = 4_000_000
max_lines = 4_000_000
max_nesting = 200
"""


@dataclass(frozen=True)
class Cost:
    size: int
    seconds: float
    megabytes: float
    verdict: str


def size_limits() -> list[int]:
    sources = [
        tomllib.loads(path.read_text()).get("source", {}) for path in PROFILES.glob("*.toml")
    ]
    return sorted({source["max_characters"] for source in sources if "max_characters" in source})


class Growth:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.policy = bench.write("roomy.toml", ROOMY)
        self.idle, _ = peak_and_output(
            bench.check("--policy", self.policy, bench.write("0.py", PRELUDE))
        )
        self.times: list[float] = []
        self.memories: list[float] = []

    def cost(self, text: str) -> Cost:
        file = self.bench.write("grown.py", text)
        peak, output = peak_and_output(self.bench.check("--policy", self.policy, file))
        (result,) = json.loads(output)["results"]
        rules = sorted({finding["rule"] for finding in result["findings"]})
        rounds = max(2, min(20, 800_000 // len(text)))
        seconds = self.bench.in_process(self.policy, [file], rounds)["check"]
        return Cost(len(text), seconds, peak - self.idle, ", ".join(rules) or "allow")

    def compare(self, small_text: str, large_text: str) -> list[str]:
        small, large = self.cost(small_text), self.cost(large_text)
        longer = large.size / small.size
        self.times.append(large.seconds / small.seconds / longer)
        memory = ""
        if small.megabytes >= LEAST_MEGABYTES:
            self.memories.append(large.megabytes / small.megabytes / longer)
            memory = f"{self.memories[-1]:.2f}"
        verdict = " → ".join(dict.fromkeys([small.verdict, large.verdict]))
        return [
            f"{small.seconds * 1e3:.1f} → {large.seconds * 1e3:.1f}",
            f"{self.times[-1]:.2f}",
            f"{small.megabytes:.1f} → {large.megabytes:.1f}",
            memory,
            verdict,
        ]

    def by_size(self, limits: list[int]) -> Iterator[list[str]]:
        """The growth of time for each limit, and the rest for the largest."""
        for name, shape in BY_SIZE.items():
            rows = [self.compare(shape.of_size(at), shape.of_size(FACTOR * at)) for at in limits]
            growths = ", ".join(row[1] for row in rows)
            yield [name, rows[-1][0], growths, *rows[-1][2:]]

    def by_depth(self) -> Iterator[list[str]]:
        size = 2000 if self.bench.smoke else DEPTH_SIZE
        for name, (nested, deepest) in BY_DEPTH.items():
            depths = deepest // FACTOR, deepest
            texts = [Shape(nested(depth)).of_size(size) for depth in depths]
            yield [name, f"{depths[0]} → {depths[1]}", *self.compare(*texts)]


def run(bench: Bench) -> bool:
    growth = Growth(bench)
    costs = ["CPU ms", "Time a byte", "Added MB", "Memory a byte", "Verdict"]
    limits = size_limits()[:1] if bench.smoke else size_limits()
    title = f"From each size limit ({'; '.join(f'{limit:,}' for limit in limits)}) to ten times it"
    table(title, ["Shape", *costs], growth.by_size(limits))
    table("Ten times the depth, at one size", ["Nested", "Depth", *costs], growth.by_depth())
    met = target("The largest growth of time a byte", max(growth.times), MOST_GROWTH)
    if growth.memories:
        met &= target("The largest growth of memory a byte", max(growth.memories), MOST_GROWTH)
    return met
