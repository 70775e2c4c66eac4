"""Measures snipgate's speed. Ends with 1 if a target is missed, and 2 if it cannot measure."""

import argparse
import os
import platform
import sys
from functools import partial
from pathlib import Path

from . import bulk, growth, large_prompts, single
from .measure import Bench, BenchError, exit_status
from .peers import Peers

GALLERY = Path("/usr/share/doc/python-sklearn-doc/examples")
BUILD = Path(__file__).resolve().parents[2] / "build-bench"
PARTS = ["bulk", "single", "growth", "prompts"]


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/speed/run", description=__doc__)
    parser.add_argument("--build", type=Path, default=BUILD, help="holds snipgate and time_check")
    parser.add_argument("--corpus", type=Path, default=GALLERY, help="a folder of .py files")
    parser.add_argument("--only", choices=PARTS, action="append", help="a part to run")
    parser.add_argument(
        "--smoke", action="store_true", help="small inputs, one round, any peers and no targets"
    )
    return parser.parse_args()


def measure(arguments: argparse.Namespace, scratch: Path) -> bool:
    bench = Bench(arguments.build.resolve(), scratch, arguments.smoke)
    parts = arguments.only or PARTS
    met = True
    print(f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}.")
    if "bulk" in parts or "single" in parts:
        files = sorted(arguments.corpus.rglob("*.py"))
        if not files:
            raise BenchError(f"there is no .py file under {arguments.corpus}")
        peers = Peers.find(required=not bench.smoke)
        print(", ".join([f"Python {platform.python_version()}", *peers.versions()]) + ".")
        if "bulk" in parts:
            met &= bulk.run(bench, peers, files)
        if "single" in parts:
            met &= single.run(bench, peers, files)
    if "growth" in parts:
        met &= growth.run(bench)
    if "prompts" in parts:
        met &= large_prompts.run(bench)
    return met or bench.smoke


if __name__ == "__main__":
    sys.exit(exit_status(partial(measure, read_arguments())))
