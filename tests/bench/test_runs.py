"""The benchmarks of runs still work, and a short soak is clean. Nothing here looks at a time."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SNIPGATE_PROGRAM", ROOT / "build" / "snipgate")).resolve().parent


def bench(*words):
    return subprocess.run(
        [sys.executable, "-B", "-m", "runs", "--build", BUILD, "--smoke", *words],
        cwd=ROOT / "bench",
        capture_output=True,
        encoding="utf-8",
    )


def test_every_part_runs():
    done = bench("--python", sys.executable)
    assert done.returncode == 0, done.stdout + done.stderr
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines()]
    second_cell = {row[0]: row[1] for row in rows if len(row) > 1}
    assert {"fresh `python`", "`snipgate run`", "warm, back to back"} <= second_cell.keys()
    for kind in ("good", "failing", "looping", "memory-hungry", "cancelled"):
        assert int(second_cell[kind]) > 0
    assert "parents killed: 1" in done.stdout


def test_a_missing_interpreter_is_an_error(tmp_path):
    done = bench("--python", str(tmp_path / "python"))
    assert done.returncode == 2
    assert "there is no interpreter" in done.stderr
