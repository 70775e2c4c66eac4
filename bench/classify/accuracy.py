"""Scores held_out.txt, which has the format of tests/prompts/classify/cases.txt."""

import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

HELD_OUT = Path(__file__).with_name("held_out.txt")


def labelled_pastes() -> Iterator[tuple[list[str], str]]:
    text = HELD_OUT.read_text(encoding="utf-8").replace("<TAB>", "\t")
    _, *parts = re.split(r"(?m)^=== (each )?(.*)\n", text)
    for each, label, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        for paste in body.splitlines() if each else [body]:
            yield label.split(), paste


def run(program: Path) -> None:
    total: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for (kind, *language), paste in labelled_pastes():
        answer = json.loads(
            subprocess.check_output(
                [program, "classify", "--format", "json", "-"], input=paste.encode()
            )
        )
        scores = dict.fromkeys([kind, "all kinds"], answer["kind"] == kind)
        if language:
            scores["language"] = [answer["language"]] == language
        total.update(scores.keys())
        right.update(name for name, correct in scores.items() if correct)
        if not all(scores.values()):
            print(f"{answer['language'] or answer['kind']}, not {[kind, *language][-1]}: {paste!r}")
    print()
    for name in sorted(total):
        print(f"{name:10} {right[name]:3} of {total[name]}")
