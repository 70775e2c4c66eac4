"""Times a random-forest search and a polars group-by under `notebook`, beside plain Python.

Ends with 1 if a target is missed, and 2 if it cannot measure.
"""

import argparse
import os
import platform
import sys
from importlib import metadata

from speed import report
from speed.measure import BenchError, exit_status

import snipgate

from .turns import Timing, in_fresh_process, medians, plain_process, warm_sandbox
from .workloads import WORKLOADS

PAUSE = 0.5
MOST = 1.15
SANDBOX, FRESH, WARM = "sandbox", "fresh Python", "warm Python"
METHOD = """
Times are medians, taken inside the snippet around the search or the group-by. The sandbox runs
joblib on threads, and plain Python on worker processes. A fresh Python starts those within the
timed part. The warm one has run the snippet before, and still has them. The target is for the
faster of the two."""


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/libraries/run", description=__doc__)
    parser.add_argument("--cores", type=int, default=2, help="for every side (default: 2)")
    parser.add_argument("--smoke", action="store_true", help="few rows, no warming and no target")
    arguments = parser.parse_args()
    if arguments.cores < 1:
        parser.error("--cores must be at least 1")
    return arguments


def timings_of(smoke: bool) -> dict[str, dict[str, Timing]]:
    timings = {}
    with warm_sandbox() as sandbox, plain_process() as warm:
        sides = {SANDBOX: sandbox, FRESH: in_fresh_process, WARM: warm}
        for workload in WORKLOADS:
            code = workload.code(smoke)
            if smoke:
                # Without warming, the two Pythons would be the same.
                timings[workload.name] = medians({SANDBOX: sandbox, FRESH: warm}, code, 1, 0)
            else:
                medians(sides, code, 1, 0)
                timings[workload.name] = medians(sides, code, workload.rounds, PAUSE)
    return timings


def measure(arguments: argparse.Namespace) -> bool:
    # Every process that starts from here on inherits them.
    cores = sorted(os.sched_getaffinity(0))[: arguments.cores]
    os.sched_setaffinity(0, cores)
    print(f"{len(cores)} cores, load {os.getloadavg()[0]:.1f}.")
    try:
        versions = [f"{name} {metadata.version(name)}" for name in ("scikit-learn", "polars")]
        print(f"Python {platform.python_version()}, {', '.join(versions)}.")
        timings = timings_of(arguments.smoke)
    except (metadata.PackageNotFoundError, snipgate.Error) as error:
        raise BenchError(error) from error
    report.table(
        "The same work on the same cores",
        ["Work", "Side", "Workers", "ms", "Sandbox's time over it"],
        (
            [
                work,
                side,
                str(it.workers),
                f"{it.seconds * 1000:,.0f}",
                f"{sides[SANDBOX].seconds / it.seconds:.2f}",
            ]
            for work, sides in timings.items()
            for side, it in sides.items()
        ),
    )
    print(METHOD)
    met = True
    for work, sides in timings.items():
        plain = min(it.seconds for side, it in sides.items() if side != SANDBOX)
        met &= report.target(
            f"Time over plain Python's ({work})", sides[SANDBOX].seconds / plain, MOST
        )
    return met or arguments.smoke


if __name__ == "__main__":
    options = read_arguments()
    sys.exit(exit_status(lambda _: measure(options)))
