"""Large prompt files of every shape, which must be cheap to check or quickly refused."""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

from .measure import Bench, Command, output_of
from .report import table, target

SIZE = 32 << 20
# By how a name ends: just under the limits for TOML, for Python and for code.
SMALL_SIZES = {".toml": 1_000_000, ".py": 4_000_000, "-code.md": 1_000_000, "-code.json": 200_000}
MOST_TIME = 5
MOST_MEMORY = 1.5
FENCE = "```python\nprint(1)\n```\n"
CELL = '{"cell_type": "code", "source": "print(1)"}'

# For each file, what comes first, what is repeated, and what comes last.
SHAPES = {
    "tiny-strings.json": ("[", '"ab",', '""]'),
    "numbers.json": ("[", "0,", "0]"),
    "sentences.json": ("[", '"Say what the table (or chart) shows.",', '""]'),
    "records.json": ("[", '{"role": "user", "content": "Say what the table shows."},', "{}]"),
    "examples.json": ("[", '{"code": "print(1)"},', "{}]"),
    "escapes.json": ('"<', "a line\\n", '"'),
    "deep.json": ("", "[", ""),
    "prose.md": ("", "Say what the `table` shows, and why it matters.\n", FENCE),
    "one-line.md": ("", "a `b` <c ", ""),
    "blank-lines.md": ("", "\n", FENCE),
    "blocks.md": ("", FENCE, ""),
    "large-blocks.md": ("", "```python\n" + "print([1, 2, 3])\n" * 300 + "```\n", ""),
    "most-code.md": ("", "```python\n" + "print([1, 2, 3])\n" * 300 + "```\n", ""),
    "most-code.json": ("[", '{"code": "print(1)"},', "{}]"),
    "invalid-code.md": ("", "```python\n" + "print(1) " * 500 + "\n```\n", ""),
    "invalid-code.json": ("[", '{"code": "print(1 +)"},', "{}]"),
    "pseudo-code.md": ("<example>\n", "print(<a> 1 +)\n", "</example>\n"),
    "one-block.md": ("```python\n", "print([1, 2, 3])\n", "```\n"),
    "tags.md": ("", "<example><execute>", ""),
    "dialogue.md": ("<example>\n", "User: go\nprint(1,\n", "</example>\n"),
    "prose.txt": ("", "Say what the table shows, and why it matters.\n", ""),
    "tiny-strings.yaml": ("", "- é\n", ""),
    "block.yaml": ("a: |\n", "  Say what the table (or chart) shows.\n", ""),
    "aliases.yaml": ("- &a " + "Say (what) " * 1000 + "\n", "- *a\n", ""),
    "tiny-strings.toml": ("a = [", '"ab",', "]"),
    "cells.ipynb": ('{"cells": [', CELL + ",", CELL + "]}"),
    "values.j2": ("", "Say what {{ table }} shows.\n", ""),
    "branches.j2": (
        "{% if a %}",
        "Say what the table shows.\n" * 400 + "{% elif b %}",
        "{% endif %}",
    ),
    "tiny-strings.py": ("a = [", '"(a",', "]"),
    "functions.py": ("", 'def f(a):\n    return "Say what the table shows, and why." + a\n', ""),
    "one-string.py": ('a = """', "Say what the table (or chart) shows.\n", '"""'),
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    status: int


def cost_of(command: Command) -> Cost:
    with tempfile.NamedTemporaryFile("r") as report:
        output_of(["time", "-qf", "%U %S %M %x", "-o", report.name, *command], statuses=(0, 1, 2))
        user, system, kilobytes, status = report.read().split()
    return Cost(max(float(user) + float(system), 0.01), int(kilobytes) * 1024 / 1e6, int(status))


def text_of(name: str, most: int) -> str:
    first, repeated, last = SHAPES[name]
    size = min([most, *(it for end, it in SMALL_SIZES.items() if name.endswith(end))])
    return first + repeated * (size // len(repeated.encode())) + last


def run(bench: Bench) -> bool:
    size = 200 if bench.smoke else SIZE
    reference = bench.write("peer.json", text_of("tiny-strings.json", size))
    peer = cost_of(
        [sys.executable, "-c", "import json,sys; json.load(open(sys.argv[1]))", reference]
    )
    costs: list[Cost] = []

    def rows() -> Iterator[list[str]]:
        for name in SHAPES:
            file = bench.write(name, text_of(name, size))
            cost = cost_of(bench.check("--prompts", "--profile", "analysis", file))
            costs.append(cost)
            yield [
                name,
                f"{file.stat().st_size / 1e6:.0f}",
                ["passes", "fails", "too large"][cost.status],
                f"{cost.seconds:.2f}",
                f"{cost.seconds / peer.seconds:.2f}",
                f"{cost.megabytes:.0f}",
                f"{cost.megabytes / peer.megabytes:.2f}",
            ]
            file.unlink()

    table(
        "Large prompts, against Python's json.load of tiny-strings.json "
        f"({peer.seconds:.2f} s, {peer.megabytes:.0f} MB)",
        ["File", "MB", "Result", "CPU s", "Against json.load", "Peak MB", "Against json.load"],
        rows(),
    )
    slowest = max(cost.seconds for cost in costs) / peer.seconds
    largest = max(cost.megabytes for cost in costs) / peer.megabytes
    met = target("The slowest prompt, against json.load", slowest, MOST_TIME)
    return target("The largest peak, against json.load", largest, MOST_MEMORY) and met
