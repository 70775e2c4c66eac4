"""Builds the fuzzers and runs them, one after the other. The exit status is 1 on any finding."""

from __future__ import annotations

import argparse
import functools
import json
import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from . import guided, rewriting
from .material import ROOT
from .report import Report

SHORT_INPUTS = 4000
SHORT_REWRITES = 20_000
Runs = Iterator[tuple[str, Report]]


@functools.cache
def build(*command: str) -> None:
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=False).returncode != 0:
        raise SystemExit(2)


def run_guided(target: str, options: argparse.Namespace) -> Runs:
    folder = "build-sanitize" if options.short else "build-fuzz"
    build("scripts/build-sanitized", folder, "address", "-O0" if options.short else "-O1", "fuzzer")
    minutes = None if options.short else options.minutes
    fuzzer = ROOT / folder / "fuzz/fuzzer"
    yield target, guided.fuzz(fuzzer, target, options.out / target, minutes, options.seed)


def run_differential(target: str, options: argparse.Namespace) -> Runs:
    runtimes = os.environ.get("SNIPGATE_TEST_RUNTIMES", "/usr/bin/python3").split(":")
    inputs = -(-(SHORT_INPUTS if options.short else options.inputs) // len(runtimes))
    for index, runtime in enumerate(runtimes):
        command = [runtime, "-B", "-m", "driver.differential"]
        command += [str(ROOT / "build/tests/analyzer/syntax/dump_tree"), str(options.out / target)]
        command += [f"--inputs={inputs}", f"--seed={options.seed + index}"]
        done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
        if done.returncode != 0:
            raise SystemExit(2)
        yield target, Report(**json.loads(done.stdout))


def run_rewriting(target: str, options: argparse.Namespace) -> Runs:
    inputs = SHORT_REWRITES if options.short else options.inputs
    program = ROOT / "build/snipgate"
    yield target, rewriting.fuzz(program, options.out / target, inputs, options.seed)


FUZZERS: dict[str, Callable[[str, argparse.Namespace], Runs]] = {
    **dict.fromkeys(guided.PLANS, run_guided),
    "differential": run_differential,
    "rewriting": run_rewriting,
}


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="fuzz/run", description=__doc__)
    add = parser.add_argument
    add("targets", nargs="*", metavar="TARGET", help=f"{', '.join(FUZZERS)} (default: all)")
    add("--minutes", type=float, default=15, help="of CPU time for each libFuzzer target (15)")
    add("--inputs", type=int, default=1_000_000, help="for each other fuzzer (a million)")
    add("--short", action="store_true", help="CI's run: a few seconds each, with the seed 1")
    add("--seed", type=int, help="default: a random one")
    add("--out", type=Path, default=ROOT / "build-fuzz/out", help="for logs, corpora and findings")
    options = parser.parse_args()
    for target in options.targets:
        if target not in FUZZERS:
            parser.error(f"there is no target {target!r}; the targets are: {', '.join(FUZZERS)}")
    if options.seed is None:
        options.seed = 1 if options.short else random.randrange(1, 1 << 30)
    # libFuzzer takes the seed 0 for "any".
    if not (options.minutes > 0 and options.inputs > 0 and options.seed > 0):
        parser.error("--minutes, --inputs and --seed must be above zero")
    options.out = options.out.resolve()
    return options


def main() -> int:
    options = read_options()
    build("scripts/setup", "--tests")
    print(f"seed {options.seed}", flush=True)
    failed = False
    for target in options.targets or FUZZERS:
        for name, report in FUZZERS[target](target, options):
            print(report.line(name), *report.failures, sep="\n", flush=True)
            failed = failed or bool(report.failures)
    return int(failed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
