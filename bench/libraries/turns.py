"""Runs a snippet in the sandbox and in plain Python, in turns."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from speed.measure import BenchError

import snipgate


class Timing(NamedTuple):
    seconds: float
    workers: int
    answer: object


Side = Callable[[str], Timing]


@contextmanager
def warm_sandbox() -> Iterator[Side]:
    def run(code: str) -> Timing:
        result = sandbox.run(code)
        if not result:
            raise BenchError(f"a run ended as {result.status}: {result.feedback()}")
        fields: Any = result.result
        return Timing(**fields)

    with snipgate.Sandbox("notebook", python=sys.executable, pool_size=1) as sandbox:
        yield run


@contextmanager
def plain_process() -> Iterator[Side]:
    """joblib keeps its worker processes from one snippet to the next."""

    def run(code: str) -> Timing:
        assert process.stdin and process.stdout
        print(json.dumps(code), file=process.stdin, flush=True)
        if not (line := process.stdout.readline()):
            raise BenchError(f"plain Python ended with status {process.wait()}")
        return Timing(**json.loads(line))

    command = [sys.executable, "-B", str(Path(__file__).with_name("plain.py"))]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        yield run


def in_fresh_process(code: str) -> Timing:
    with plain_process() as run:
        return run(code)


def medians(sides: Mapping[str, Side], code: str, rounds: int, pause: float) -> dict[str, Timing]:
    """The pause lets the side before finish what it does after a run, such as the next fork."""
    timings: dict[str, list[Timing]] = {name: [] for name in sides}
    for _ in range(rounds):
        for name, run in sides.items():
            time.sleep(pause)
            timings[name].append(run(code))
    answers = {(name, repr(it.answer)) for name, runs in timings.items() for it in runs}
    if len({answer for _, answer in answers}) > 1:
        raise BenchError(f"the answers differ: {sorted(answers)}")
    return {
        name: runs[0]._replace(seconds=statistics.median(it.seconds for it in runs))
        for name, runs in timings.items()
    }
