"""The benchmark of libraries still works. Nothing here looks at a time."""

import subprocess
from pathlib import Path

import pytest
from libraries.turns import Timing, in_fresh_process, medians
from speed.measure import BenchError

BENCH = Path(__file__).resolve().parents[2] / "bench"


def test_both_workloads_give_plain_pythons_answer(crowded):
    command = [crowded, "-B", "-m", "libraries", "--smoke", "--cores", "1"]
    done = subprocess.run(command, cwd=BENCH, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines() if " | " in line]
    assert [row[:2] for row in rows[1:]] == [
        [work, side]
        for work in ("random-forest search", "polars group-by")
        for side in ("sandbox", "fresh Python")
    ]


def test_another_answer_is_an_error():
    sides = {"one": lambda _: Timing(1, 1, [1]), "other": in_fresh_process}
    code = "result = {'seconds': 2, 'workers': 1, 'answer': [%d]}"
    assert medians(sides, code % 1, 1, 0)["other"].seconds == 2
    with pytest.raises(BenchError, match="the answers differ"):
        medians(sides, code % 2, 1, 0)
