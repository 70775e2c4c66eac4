"""The benchmark of sessions works, and a short soak is clean. Nothing here looks at a time."""

import subprocess
import sys
from pathlib import Path

from sessions.soak_session import KINDS, SoakSession

import snipgate

BENCH = Path(__file__).resolve().parents[2] / "bench"


def test_every_part_runs():
    command = [sys.executable, "-B", "-m", "sessions", "--smoke"]
    done = subprocess.run(command, cwd=BENCH, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines()]
    figures = {row[0]: row[1:] for row in rows}
    assert {"2 to 3", "12 to 13", "one after another", "host's descriptors"} <= figures.keys()
    for kind in KINDS:
        assert int(figures[kind][0]) + int(figures[kind][1]) > 0
    assert "parents killed: 1" in done.stdout and "Soak: met" in done.stdout


def test_the_soak_notices_an_answer_that_is_another_sessions():
    with snipgate.Session() as session:
        SoakSession(session, 1).set_up()
        other = SoakSession(session, 2)
        other.run_cell("good", 0)
    assert other.tally == {("good", "wrong"): 1}
