"""The benchmark of tables still works. Nothing here looks at a time."""

import subprocess
import sys
from pathlib import Path

import pytest
from speed.measure import BenchError
from tables.round_trip import mixed_table, seconds_of

BENCH = Path(__file__).resolve().parents[2] / "bench"


def test_both_tables_come_back_and_are_reported():
    command = [sys.executable, "-B", "-m", "tables", "--smoke"]
    done = subprocess.run(command, cwd=BENCH, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines() if " | " in line]
    assert [row[0] for row in rows[1:]] == ["int, float, text, datetime, bool", "2 int, 3 float"]
    assert rows[2][1] == "0.8"


@pytest.mark.parametrize("change", [{"amount": 0.0}, {"paid": lambda it: it["paid"].astype(int)}])
def test_a_changed_table_is_an_error(change):
    with pytest.raises(BenchError, match="came back changed"):
        seconds_of(lambda table: table.assign(**change), mixed_table(10))
