"""Runs the scikit-learn gallery through `snipgate run --profile analysis`.

A script that the check refuses is not run, and is counted but not named: part of the gallery is
held out from work on the check. Exits with 1 if too few scripts return figures or one ends as a
violation, and with 2 if the measurement cannot be made.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

GALLERY = Path("/usr/share/doc/python-sklearn-doc/examples")
PROGRAM = Path(__file__).resolve().parents[2] / "build" / "snipgate"


class BenchError(Exception):
    pass


class Run(NamedTuple):
    name: str
    status: str
    figures: int
    seconds: float
    cause: str


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/gallery/run", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="TEXT", help="only scripts with one of these in their name")
    add("--python", metavar="EXE", help="the interpreter (default: snipgate's choice)")
    add("--timeout", type=int, default=10, metavar="SECONDS", help="default: %(default)s")
    add("--jobs", type=int, default=1, metavar="N", help="runs at a time (default: %(default)s)")
    add("--target", type=int, default=50, metavar="N", help="default: %(default)s with figures")
    add("--out", type=Path, metavar="DIR", help="keep the pictures, in a folder for each script")
    add("--gallery", type=Path, default=GALLERY, metavar="DIR", help="default: %(default)s")
    program = os.environ.get("SNIPGATE_PROGRAM", PROGRAM)
    add("--program", type=Path, default=program, metavar="EXE", help="default: %(default)s")
    return parser.parse_args()


def run(name: str, options: argparse.Namespace) -> Run:
    command = [options.program, "run", "--profile=analysis", "--format=json"]
    command.append(f"--timeout={options.timeout}")
    if options.python:
        command.append(f"--python={options.python}")
    if options.out:
        command.append(f"--out={options.out / name}")
    done = subprocess.run(
        [*command, options.gallery / f"{name}.py"], capture_output=True, text=True, check=False
    )
    if not done.stdout:
        raise BenchError(done.stderr.strip() or f"snipgate ended with status {done.returncode}")
    report = json.loads(done.stdout)
    error = report.get("error") or {}
    return Run(
        name,
        report["status"],
        sum(artifact["media_type"].startswith("image/") for artifact in report["artifacts"]),
        report["timings"].get("total_ms", 0) / 1000,
        error.get("type", "") + (f" at line {error['line']}" if error.get("line") else ""),
    )


def measure(options: argparse.Namespace) -> bool:
    paths = sorted(options.gallery.rglob("*.py"))
    names = [str(path.relative_to(options.gallery).with_suffix("")) for path in paths]
    if not names:
        raise BenchError(f"no gallery in {options.gallery}: install python-sklearn-doc")
    names = [name for name in names if any(part in name for part in options.parts or [""])]
    statuses: Counter[str] = Counter()
    drawn = figures = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for it in pool.map(lambda name: run(name, options), names):
            statuses[it.status] += 1
            drawn += it.status == "ok" and it.figures > 0
            figures += it.figures
            if it.status != "denied":
                line = (
                    f"{it.status:<11} {it.figures:>3} {it.seconds:>5.1f} s  {it.name}  {it.cause}"
                )
                print(line.rstrip(), flush=True)
    print(f"\n{len(names)} scripts: " + ", ".join(f"{n} {s}" for s, n in statuses.most_common()))
    print(f"{drawn} are ok and return figures, {figures} in all; the target is {options.target}.")
    return drawn >= options.target and not statuses["violation"]


def main() -> int:
    try:
        return 0 if measure(parse_arguments()) else 1
    except (BenchError, OSError) as problem:
        print(f"bench/gallery/run: {problem}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
