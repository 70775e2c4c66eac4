"""Measures sessions. Ends with 1 if a target is missed, and 2 if it cannot measure."""

import argparse
import os
import platform
import sys
import tempfile
from functools import partial
from pathlib import Path

from speed.measure import BenchError, exit_status

import snipgate

from . import round_trip, soak, start

PARTS = ["soak", "round-trip", "start"]


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/sessions/run", description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="a part to run")
    parser.add_argument(
        "--pause", type=float, default=0.1, help="seconds before each start (default: 0.1)"
    )
    parser.add_argument("--smoke", action="store_true", help="few cells, and no target for times")
    return parser.parse_args()


def measure(arguments: argparse.Namespace, scratch: Path) -> bool:
    # Whatever the sessions and the kernel leave on disk is then in the scratch folder.
    os.environ["TMPDIR"] = os.environ["IPYTHONDIR"] = tempfile.tempdir = str(scratch)
    parts = arguments.only or PARTS
    smoke: bool = arguments.smoke
    print(f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}.")
    print(f"Python {platform.python_version()}.")
    met = True
    try:
        # First, since it kills children of this process, which should all be its own.
        if "soak" in parts:
            met &= soak.run(smoke, scratch)
        if "round-trip" in parts:
            met &= round_trip.run(smoke) or smoke
        if "start" in parts:
            met &= start.run(smoke, arguments.pause) or smoke
    except snipgate.Error as error:
        raise BenchError(error) from error
    return met


if __name__ == "__main__":
    sys.exit(exit_status(partial(measure, read_arguments())))
