"""Compares `snipgate.check` with the same check in C++, on the corpus's ordinary cases."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import tomllib

import snipgate

ROOT = Path(__file__).resolve().parents[2]
TURNS, ROUNDS = 7, 30


def snippets() -> dict[str, list[str]]:
    cases = (tomllib.loads(path.read_text()) for path in ROOT.glob("corpus/cases/*/ok-*.toml"))
    written = (case["source"] for case in cases if "source" in case)
    sources = [source for source in written if snipgate.check(source, "analysis")]
    return {
        "one line": ["import pandas as pd; df = pd.DataFrame({'n': range(3)})"] * 20,
        "the corpus's ordinary cases": sources,
        "`examples/lorenz.py`": [(ROOT / "examples/lorenz.py").read_text()] * 20,
    }


def in_python(sources: list[str]) -> float:
    """As time_check does it: the sum of each snippet's best round, in the thread's own time."""
    best = [float("inf")] * len(sources)
    for _ in range(ROUNDS):
        for at, source in enumerate(sources):
            start = time.thread_time()
            allowed = snipgate.check(source, profile="analysis").allowed
            best[at] = min(best[at], time.thread_time() - start)
            assert allowed
    return sum(best)


def in_cpp(timer: str, sources: list[str], folder: Path) -> float:
    (folder / "policy.toml").write_text('extends = "analysis"')
    files = [folder / f"{at}.py" for at in range(len(sources))]
    for file, source in zip(files, sources, strict=True):
        file.write_bytes(source.encode())
    shown = subprocess.check_output([timer, "check", folder / "policy.toml", str(ROUNDS), *files])
    return float(json.loads(shown)["check"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/binding/run", description=__doc__)
    parser.add_argument("--timer", required=True, help="the program time_check")
    timer = parser.parse_args().timer
    print(
        "| Snippets | Mean bytes | C++, µs each | Python, µs each | Ratio |\n|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, sources in snippets().items():
            turns = [
                (in_cpp(timer, sources, Path(folder)), in_python(sources)) for _ in range(TURNS)
            ]
            cpp, python = (min(times) / len(sources) * 1e6 for times in zip(*turns, strict=True))
            size = sum(map(len, sources)) // len(sources)
            print(
                f"| {name} | {size} | {cpp:.1f} | {python:.1f} | {python / cpp:.2f} |", flush=True
            )


main()
