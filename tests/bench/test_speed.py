"""The speed benchmarks still run. Nothing here looks at a time."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SNIPGATE_PROGRAM", ROOT / "build" / "snipgate")).resolve().parent


def bench(corpus, *words):
    return subprocess.run(
        [sys.executable, "-B", "-m", "speed", "--build", BUILD, "--corpus", corpus, *words],
        cwd=ROOT / "bench",
        capture_output=True,
        encoding="utf-8",
    )


def test_every_part_runs():
    done = bench(ROOT / "examples", "--smoke")
    assert done.returncode == 0, done.stderr
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines()]
    last_cell = {row[0]: row[-1] for row in rows}
    profiles = {path.stem for path in (ROOT / "policies" / "profiles").glob("*.toml")}
    assert {"snipgate, whole check", "snipgate --jobs 1", *profiles} <= last_cell.keys()
    # A shape that is refused for some slip in it would measure something else.
    for shape in ("statements", "alias chain", "calls nested 45 deep", "containers"):
        assert last_cell[shape] == "allow"
    assert last_cell["findings"] == "private-attribute"


def test_a_file_that_is_never_analysed_is_not_timed(tmp_path):
    (tmp_path / "broken.py").write_text("x = (\n")
    done = bench(tmp_path, "--smoke", "--only", "bulk")
    assert done.returncode == 2
    assert "broken.py is refused before it is analysed" in done.stderr


def test_an_empty_corpus_is_an_error(tmp_path):
    done = bench(tmp_path)
    assert done.returncode == 2
    assert "no .py file" in done.stderr
