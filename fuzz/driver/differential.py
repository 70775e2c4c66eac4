"""The differential fuzzer, for the interpreter that runs it. Prints its report as JSON."""

from __future__ import annotations

import argparse
import dataclasses
import gc
import hashlib
import json
import os
import random
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from . import material
from .generator import ProgramGenerator
from .oracle import answers, disagreement, is_allowed
from .report import Report

BATCH = 1000


def smaller_than(program: bytes) -> Iterator[list[bytes]]:
    """The program without a few lines, without a few tokens, or without one byte."""
    for pattern, counts in ((rb".*\n|.+", (8, 3, 2, 1)), (rb"\w+|\s+|.", (8, 5, 4, 3, 2, 1))):
        pieces = re.findall(pattern, program)
        for count in counts:
            yield [b"".join(pieces[:at] + pieces[at + count :]) for at in range(len(pieces))]
    yield [program[:at] + program[at + 1 :] for at in range(len(program))]


def minimised(dump_tree: str, program: bytes, kind: str) -> bytes:
    """Drops pieces for as long as the disagreement stays of its kind."""
    while True:
        candidates = (
            candidate
            for batch in smaller_than(program)
            for candidate, answer in zip(batch, answers(dump_tree, batch), strict=True)
            if (found := disagreement(candidate, answer)) and found.kind == kind
        )
        if (smaller := next(candidates, None)) is None:
            return program
        program = smaller


class DifferentialFuzzer:
    def __init__(self, dump_tree: str, folder: Path, most_findings: int) -> None:
        self.dump_tree = dump_tree
        self.folder = folder
        self.most_findings = most_findings
        self.tried: Counter[str] = Counter()
        self.allowed: Counter[str] = Counter()
        self.distinct: set[int] = set()
        self.failures: dict[bytes, str] = {}

    def has_enough(self) -> bool:
        """One bug shows in many programs, and minimising each takes time."""
        return len(self.failures) >= self.most_findings

    def compare(self, batch: list[tuple[str, bytes]]) -> list[bytes]:
        """Gives the programs that are allowed, and on which both sides agree."""
        agreed = []
        lines = answers(self.dump_tree, [program for _, program in batch])
        for (way, program), answer in zip(batch, lines, strict=True):
            self.tried[way] += 1
            self.allowed[way] += is_allowed(answer)
            if is_allowed(answer) and hash(program) in self.distinct:
                continue
            if found := disagreement(program, answer):
                self.save(minimised(self.dump_tree, program, found.kind))
                if self.has_enough():
                    break
            elif is_allowed(answer):
                self.distinct.add(hash(program))
                agreed.append(program)
        return agreed

    def save(self, program: bytes) -> None:
        found = disagreement(program, answers(self.dump_tree, [program])[0])
        assert found
        path = self.folder / f"{found.kind}-{hashlib.sha256(program).hexdigest()[:12]}"
        self.folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(program)
        self.failures[program] = f"{path}: {program!r}: {found.detail}"

    def report(self) -> Report:
        shares = ", ".join(f"{way} {self.allowed[way] / n:.0%}" for way, n in self.tried.items())
        detail = (
            f"Python 3.{sys.version_info.minor}, "
            f"{self.allowed.total() / self.tried.total():.0%} allowed ({shares}), "
            f"{len(self.distinct):,} distinct ones compared"
        )
        return Report(self.tried.total(), sum(os.times()[:4]), detail, list(self.failures.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump_tree")
    parser.add_argument("folder", type=Path, help="for what it finds")
    parser.add_argument("--inputs", type=int, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--findings", type=int, default=10, help="after which it stops")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(5000)
    gc.set_threshold(100_000)

    fuzzer = DifferentialFuzzer(options.dump_tree, options.folder, options.findings)
    seeds = [path.read_bytes() for path in sorted(material.FINDINGS.glob("differential/*"))]
    snippets = [snippet.source for snippet in material.snippets()]
    seeds += random.Random(options.seed).sample(snippets, min(len(snippets), options.inputs // 8))
    originals = fuzzer.compare([("seeds", program) for program in seeds[: options.inputs]])
    originals = [text.removeprefix(material.PRELUDE.encode()) for text in originals]
    generator = ProgramGenerator(
        options.seed, [text for text in originals if text.strip()] or [b"a\n"]
    )
    while (left := options.inputs - fuzzer.tried.total()) > 0 and not fuzzer.has_enough():
        for program in fuzzer.compare(generator.batch(min(left, BATCH))):
            generator.keep(program)
    json.dump(dataclasses.asdict(fuzzer.report()), sys.stdout)


if __name__ == "__main__":
    main()
