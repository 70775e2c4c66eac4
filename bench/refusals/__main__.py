"""Checks the libraries' own examples with snipgate, and lists each refusal as right or wrong.

Exits with 1 if the first profile wrongly refuses more than 0.5% of the examples that use nothing
withheld, and with 2 if the measurement cannot be made.
"""

import argparse
import json
import os
import signal
import sys
from pathlib import Path

from . import report
from .corpus import (
    GALLERY,
    HELD_OUT,
    HERE,
    SOURCES,
    TUNING,
    BenchError,
    Source,
    part_of,
    read_corpus,
)
from .measure import TARGET, measure
from .profiles import PROFILES


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/false-refusals", description=__doc__)
    add = parser.add_argument
    add("pythons", nargs="*", metavar="PYTHON", help="interpreters whose libraries are read")
    add("--profile", action="append", choices=PROFILES, help="repeatable (default: all)")
    add("--source", action="append", choices=SOURCES, help="repeatable (default: all)")
    add("--held-out", action="store_true", help="also measure the part that is not for tuning")
    add("--gallery", type=Path, default=GALLERY, metavar="DIR", help="default: %(default)s")
    program = os.environ.get("SNIPGATE_PROGRAM", HERE.parents[1] / "build" / "snipgate")
    add("--program", type=Path, default=program, metavar="EXE", help="default: %(default)s")
    add("--format", choices=("text", "json"), default="text")
    parser.set_defaults(kinds=("right", "wrong"))
    only = parser.add_mutually_exclusive_group().add_argument
    for flag, kinds, text in (
        ("--wrong", ("wrong",), "list only the wrong refusals"),
        ("--let-through", ("let-through",), "list allowed examples that use something withheld"),
        ("--summary", (), "list no examples"),
    ):
        only(flag, dest="kinds", action="store_const", const=kinds, help=text)
    only("--show", metavar="NAME", help="print one example, with line numbers")
    return parser.parse_args()


def show(corpus: dict[str, list[Source]], name: str, parts: list[str]) -> None:
    versions: dict[str, list[str]] = {}
    for python, sources in corpus.items():
        for source in sources:
            if name in source.examples:
                versions.setdefault(source.examples[name], []).append(python)
    if not versions:
        raise BenchError(f"there is no example named {name}")
    if part_of(name) not in parts:
        raise BenchError(f"{name} is in the held-out part, which needs --held-out")
    for code, pythons in versions.items():
        print(f"== {name} ({', '.join(pythons)})")
        for number, line in enumerate(code.removesuffix("\n").split("\n"), 1):
            print(f"{number:4}  {line}")


def main(options: argparse.Namespace) -> int:
    runtimes = os.environ.get("SNIPGATE_TEST_RUNTIMES", "/usr/bin/python3").split(":")
    names = tuple(dict.fromkeys(options.source or SOURCES))
    corpus = read_corpus(options.pythons or runtimes, names, options.gallery)
    parts = [TUNING, HELD_OUT] if options.held_out else [TUNING]
    if options.show:
        show(corpus, options.show, parts)
        return 0
    profiles = [PROFILES[name] for name in dict.fromkeys(options.profile or PROFILES)]
    results = [m for part in parts for m in measure(options.program, corpus, profiles, part)]
    gated = [result for result in results if result.profile == profiles[0].name]
    if not all(any(result.total(python).examples for python in result.counts) for result in gated):
        raise BenchError(f"these sources have no examples for the profile {profiles[0].name}")
    if options.format == "json":
        measurements = [report.measurement_json(result, options.kinds) for result in results]
        print(json.dumps({"version": 1, "target": TARGET, "measurements": measurements}))
    else:
        lines = [line for result in results for line in report.table(result)]
        lines += [line for result in results for line in report.listing(result, options.kinds)]
        print(*lines, *map(report.conclusion, gated), sep="\n")
    return 0 if all(result.meets_target for result in gated) else 1


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        sys.exit(main(parse_arguments()))
    except BenchError as error:
        print(f"false-refusals: {error}", file=sys.stderr)
        sys.exit(2)
