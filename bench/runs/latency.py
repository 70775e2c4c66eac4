"""Times one pandas snippet in every way of running it. They take turns, and must agree."""

import json
import math
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack

from speed import report
from speed.measure import Bench, BenchError, Command, output_of

from .host import Host, serving

SNIPPET = """\
import numpy as np
import pandas as pd
from scipy import stats

rng = np.random.default_rng(1)
x = np.linspace(-3, 3, 1000)
df = pd.DataFrame({"x": x, "density": stats.norm.pdf(x), "noise": rng.normal(size=1000)})
df["smooth"] = df["noise"].rolling(10, min_periods=1).mean()
df = df.round(6)
"""
# Times the snippet and its CSV once for each line of input.
FLOOR_PROGRAM = """\
import sys, time
for _ in sys.stdin:
    start, names = time.perf_counter(), {}
    exec(sys.argv[1], names)
    names["df"].to_csv(index=False)
    print((time.perf_counter() - start) * 1000, flush=True)
"""
FLOOR, FRESH, ONE_OFF = "in the same process (the floor)", "fresh `python`", "`snipgate run`"
PAUSED, BACK_TO_BACK, CONTAINER = "warm, with a pause", "warm, back to back", "container"
IN_TURN = "warm, back to back, two parents"
ROUNDS = 20
QUICK_RUNS_A_ROUND = 25
PAUSE_SECONDS = 0.05
LEAST_SPEED_UP, MOST_ONE_OFF = 40, 1.3


def percentile(times: list[float], share: float) -> float:
    return sorted(times)[math.ceil(share * len(times)) - 1]


def agree(found: str, wanted: str) -> None:
    if found != wanted:
        raise BenchError("two ways of running gave different tables")


def whole_process(command: Command, read_table: Callable[[str], str], table: str) -> float:
    start = time.perf_counter()
    output = output_of(command)
    took = (time.perf_counter() - start) * 1000
    agree(read_table(output), table)
    return took


def in_host(host: Host, table: str, pause: float = 0) -> float:
    time.sleep(pause)
    reply = host.run(SNIPPET)
    agree(reply.text, table)
    return reply.milliseconds


def in_process(floor: "subprocess.Popen[bytes]") -> float:
    assert floor.stdin and floor.stdout
    floor.stdin.write(b"\n")
    return float(floor.stdout.readline())


def measure(bench: Bench, python: str, image: str | None) -> dict[str, list[float]]:
    script = bench.write("fresh.py", SNIPPET + 'print(df.to_csv(index=False), end="")\n')
    snippet = bench.write("snippet.py", SNIPPET)
    one_off: Command = [
        bench.build / "snipgate",
        "run",
        "--format=json",
        "--python",
        python,
        snippet,
    ]
    table = output_of([python, script])
    quick = bench.rounds(QUICK_RUNS_A_ROUND)
    with ExitStack() as stack:
        pool = stack.enter_context(serving(bench, "data", python, 1))
        pair = stack.enter_context(serving(bench, "data", python, 2))
        pair.warm_up()
        floor = stack.enter_context(
            subprocess.Popen(
                [python, "-c", FLOOR_PROGRAM, SNIPPET],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
            )
        )
        print(f"\nWarming up took {pool.warm_up().milliseconds:.0f} ms.")
        print(f"In force: {pool.run(SNIPPET).protections.replace(',', ', ')}.")
        in_process(floor)
        ways: dict[str, tuple[int, Callable[[], float]]] = {
            FLOOR: (quick, lambda: in_process(floor)),
            PAUSED: (quick, lambda: in_host(pool, table, PAUSE_SECONDS)),
            BACK_TO_BACK: (quick, lambda: in_host(pool, table)),
            IN_TURN: (quick, lambda: in_host(pair, table)),
            FRESH: (1, lambda: whole_process([python, script], str, table)),
            ONE_OFF: (
                1,
                lambda: whole_process(one_off, lambda it: json.loads(it)["table"]["csv"], table),
            ),
        }
        if image:
            containers = stack.enter_context(serving(bench, "data", "python3", 1, image))
            # The image has libraries of its own, whose last digits may differ.
            its_table = containers.run(SNIPPET).text
            ways[CONTAINER] = (1, lambda: in_host(containers, its_table))
        times: dict[str, list[float]] = defaultdict(list)
        for _ in range(bench.rounds(ROUNDS)):
            for name, (count, once) in ways.items():
                times[name] += [once() for _ in range(count)]
    return times


def run(bench: Bench, python: str, image: str | None) -> bool:
    times = measure(bench, python, image)
    median = {name: statistics.median(taken) for name, taken in times.items()}
    report.table(
        "A 1,000-row pandas snippet that imports scipy",
        ["How", "Runs", "p50, ms", "p99, ms", "Fresh `python` over this, at p50"],
        (
            [
                name,
                str(len(taken)),
                f"{median[name]:.1f}",
                f"{percentile(taken, 0.99):.1f}",
                f"{median[FRESH] / median[name]:.2f}",
            ]
            for name, taken in times.items()
        ),
    )
    met = True
    for name in (PAUSED, BACK_TO_BACK, IN_TURN):
        figure = median[FRESH] / median[name]
        verdict = "met" if figure >= LEAST_SPEED_UP else "MISSED"
        print(
            f"\nSpeed-up, {name}: {figure:.1f}; the target is at least {LEAST_SPEED_UP}: {verdict}."
        )
        met &= figure >= LEAST_SPEED_UP
    return (
        report.target("One-off over fresh", median[ONE_OFF] / median[FRESH], MOST_ONE_OFF) and met
    )
