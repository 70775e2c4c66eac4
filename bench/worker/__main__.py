"""Measures snipgate's worker. Ends with 1 if a target is missed, and 2 if it cannot measure."""

import argparse
import os
import shutil
import sys
from functools import partial
from pathlib import Path

from runs.latency import SNIPPET
from speed.__main__ import GALLERY
from speed.measure import Bench, BenchError, exit_status

from . import checks, faults, overhead, scaling, stores

ROOT = Path(__file__).resolve().parents[2]
PARTS = ["checks", "runs", "stores", "scaling", "faults"]


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/worker/run", description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build-bench", help="has the programs")
    parser.add_argument(
        "--python", default="python3", help="an interpreter with pandas, scipy and requests"
    )
    parser.add_argument("--only", choices=PARTS, action="append", help="a part to run")
    parser.add_argument("--smoke", action="store_true", help="only a few rounds")
    return parser.parse_args()


def measure(arguments: argparse.Namespace, scratch: Path) -> bool:
    bench = Bench(arguments.build.resolve(), scratch, arguments.smoke)
    python = shutil.which(arguments.python)
    gallery = sorted(GALLERY.rglob("*.py"))
    if python is None or not gallery:
        raise BenchError(f"there is no {GALLERY if python else arguments.python}")
    parts = arguments.only or PARTS
    print(f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}.")
    if "checks" in parts:
        checks.run(
            bench,
            {
                "scikit-learn's gallery": ("analysis", gallery),
                "the snippet of the runs": ("data", [bench.write("snippet.py", SNIPPET)]),
            },
        )
    python = os.path.abspath(python)
    if "runs" in parts:
        overhead.run(bench, python)
    if "stores" in parts:
        stores.run(bench, python)
    scales = "scaling" not in parts or scaling.run(bench, python)
    return ("faults" not in parts or faults.run(bench, python)) and scales


if __name__ == "__main__":
    sys.exit(exit_status(partial(measure, read_arguments())))
