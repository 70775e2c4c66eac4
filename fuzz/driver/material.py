"""The project's own snippets, policies and tables, read from the checkout."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import tomllib

ROOT = Path(__file__).resolve().parents[2]
FINDINGS = ROOT / "fuzz/findings"
PRELUDE = 'import numpy as np\nimport pandas as pd\ndf = pd.DataFrame({"a": np.arange(3)})\n'


class Snippet(NamedTuple):
    source: bytes
    profile: str = "data"


def texts_of(*patterns: str) -> Iterator[str]:
    for pattern in patterns:
        for path in sorted(ROOT.glob(pattern)):
            yield path.read_text(encoding="utf-8", errors="replace")


def fenced(language: str, *patterns: str) -> Iterator[str]:
    for page in texts_of(*patterns):
        yield from re.findall(rf"^```{language}\n(.*?)^```", page, re.M | re.S)


def corpus_cases() -> list[dict[str, Any]]:
    return [tomllib.loads(text) for text in texts_of("corpus/cases/*/*.toml")]


def deciding_cases() -> Iterator[Snippet]:
    """tests/rules/cases_test.cpp describes the format."""
    for text in texts_of("tests/rules/cases/*.txt"):
        profile = "data"
        for marker, body in re.findall(
            r"^(## .*|@profile .*)\n((?:(?!## |@profile ).*\n)*)", text, re.M
        ):
            if marker.startswith("@"):
                profile = marker.split()[1]
            elif body.startswith("@source\n"):
                yield Snippet(body.removeprefix("@source\n").encode(), profile)
            else:
                yield Snippet((PRELUDE + body).encode(), profile)


def snippets() -> list[Snippet]:
    found = list(deciding_cases())
    found += [Snippet(text.encode()) for text in fenced("python", "rules/*/*.md", "docs/*/*.md")]
    for case in corpus_cases():
        source = case.get("source", "").encode(case.get("encoding", "utf-8"))
        found.append(Snippet(source, case.get("profile", "data")))
    return [snippet for snippet in dict.fromkeys(found) if snippet.source]


def policies() -> list[str]:
    found = [*texts_of("policies/profiles/*.toml", "fuzz/policies/*.toml")]
    found += fenced("toml", "README.md", "docs/*/*.md", "rules/*/*.md")
    for case in corpus_cases():
        if "policy" in case:
            found.append(f'extends = "{case.get("profile", "data")}"\n{case["policy"]}')
    return found


def table_pieces() -> Iterator[str]:
    """The built-in tables, cut at their empty lines."""
    for text in texts_of("policies/libraries/*.toml"):
        yield from (piece for piece in text.split("\n\n") if len(piece) < 1000)
