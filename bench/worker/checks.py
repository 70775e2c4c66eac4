"""Checks from 64 clients, against the same checks in one process on the worker's cores."""

import json
import os
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from speed import report
from speed.measure import Bench, BenchError, output_of

from .service import Service, running_worker

CLIENTS, ROUNDS, SECONDS = 64, 7, 3
Sets = dict[str, tuple[str, Sequence[Path]]]


@dataclass(frozen=True)
class Cores:
    worker: Sequence[int]
    clients: Sequence[int]


def on(cores: Sequence[int]) -> list[str]:
    return ["taskset", "--cpu-list", ",".join(map(str, cores))]


def over_http(service: Service, cores: Cores, bodies: Path, seconds: int) -> tuple[float, float]:
    """Checks a second, and the p99 in ms."""
    script = Path(__file__).with_name("clients.lua")
    load = ["wrk", "-t1", f"-c{CLIENTS}", f"-d{seconds}", "--timeout=60", f"--script={script}"]
    target = [f"{service.url}/v1/check", "--", str(bodies), service.token]
    rate, slow, errors = output_of([*on(cores.clients), *load, *target]).split()[-3:]
    if int(errors):
        raise BenchError(f"{errors} checks failed")
    return float(rate), float(slow)


def compare(
    bench: Bench, service: Service, cores: Cores, profile: str, files: Sequence[Path]
) -> list[float]:
    """The medians of: the rate in process, the rate over HTTP, their ratio, and the p99."""
    requests = (json.dumps({"source": it.read_text(), "profile": profile}) for it in files)
    bodies = bench.write("bodies", "\n".join(requests))
    seconds = bench.rounds(SECONDS)
    peer = [str(bench.build / "check_rate"), profile, str(len(cores.worker)), str(seconds)]
    rounds = []
    for _ in range(bench.rounds(ROUNDS)):
        own = float(output_of([*on(cores.worker), *peer, *files]))
        served, slow = over_http(service, cores, bodies, seconds)
        rounds.append((own, served, served / own, slow))
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def report_rates(bench: Bench, sets: Sets, cores: Cores, layout: str) -> None:
    with running_worker(bench, "--warm=0", under=on(cores.worker)) as service:
        figures = {name: compare(bench, service, cores, *it) for name, it in sets.items()}
    report.table(
        f"/v1/check with {CLIENTS} clients, {layout}",
        ["Snippets", "Mean bytes", "In process, a second", "Over HTTP", "Share", "p99, ms"],
        (
            [
                name,
                f"{statistics.mean(it.stat().st_size for it in sets[name][1]):.0f}",
                f"{own:.0f}",
                f"{served:.0f}",
                f"{share:.2f}",
                f"{slow:.0f}",
            ]
            for name, (own, served, share, slow) in figures.items()
        ),
    )


def run(bench: Bench, sets: Sets) -> None:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise BenchError("the clients need a core of their own")
    if not bench.smoke:
        report_rates(bench, sets, Cores(cores, cores), "who share the worker's cores")
    report_rates(bench, sets, Cores(cores[:-1], cores[-1:]), "who have a core of their own")
