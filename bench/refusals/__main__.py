"""Checks ordinary code with snipgate, and lists each refusal as right or wrong.

Exits with 1 if the first profile misses a target on the held-out part, and with 2 if the
measurement cannot be made. Of the examples that use nothing withheld, `notebook` may wrongly refuse
0.2%, and another profile 0.5%.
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
    NOTEBOOK_LIBRARIES,
    SOURCES,
    TUNING,
    BenchError,
    Source,
    part_of,
    read_corpus,
)
from .daco import daco_source
from .measure import Measurement, measure
from .profiles import PROFILES


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/false-refusals", description=__doc__)
    add = parser.add_argument
    add("pythons", nargs="*", metavar="PYTHON", help="interpreters whose libraries are read")
    add("--profile", action="append", choices=PROFILES, help="repeatable (default: all)")
    add("--source", action="append", choices=SOURCES, help="repeatable (default: all at hand)")
    add("--held-out", action="store_true", help="also list the examples that are not for tuning")
    add("--gallery", type=Path, default=GALLERY, metavar="DIR", help="default: %(default)s")
    add("--daco", type=Path, metavar="DIR", help="a checkout of github.com/shirley-wu/daco")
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


def corpus_for(options: argparse.Namespace) -> dict[str, list[Source]]:
    runtimes = os.environ.get("SNIPGATE_TEST_RUNTIMES", "/usr/bin/python3").split(":")
    names = dict.fromkeys(options.source or SOURCES)
    if options.source and "daco" in names and not options.daco:
        raise BenchError("--source daco needs --daco DIR")
    transcripts = [daco_source(options.daco)] if options.daco and "daco" in names else []
    installed = [name for name in names if name != "daco"]
    optional = () if options.source else NOTEBOOK_LIBRARIES
    corpus = read_corpus(options.pythons or runtimes, installed, options.gallery, optional)
    return {python: sources + transcripts for python, sources in corpus.items()}


def main(options: argparse.Namespace) -> int:
    corpus = corpus_for(options)
    listed = [TUNING, HELD_OUT] if options.held_out else [TUNING]
    if options.show:
        show(corpus, options.show, listed)
        return 0
    profiles = [PROFILES[name] for name in dict.fromkeys(options.profile or PROFILES)]
    tuning, held_out = (measure(options.program, corpus, profiles, it) for it in (TUNING, HELD_OUT))
    results, gated = tuning + held_out, held_out[0]

    def kinds(result: Measurement) -> tuple[str, ...]:
        return tuple(options.kinds) if result.part in listed else ()

    if options.format == "json":
        measurements = [report.measurement_json(result, kinds(result)) for result in results]
        target = gated.profile.targets[0].most
        print(json.dumps({"version": 1, "target": target, "measurements": measurements}))
    else:
        lines = [line for result in results for line in report.table(result)]
        lines += [line for result in results for line in report.listing(result, kinds(result))]
        lines += [line for result in results for line in report.conclusions(result)]
        print(*lines, f"The held-out part under {gated.profile.name} decides the status.", sep="\n")
    if not gated.measured_targets:
        raise BenchError(
            f"these sources have no held-out examples for a target of {profiles[0].name}"
        )
    return 0 if gated.meets_target else 1


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        sys.exit(main(parse_arguments()))
    except BenchError as error:
        print(f"false-refusals: {error}", file=sys.stderr)
        sys.exit(2)
