"""The progress bar. A named pipe among the files makes a check last as long as a test wants."""

import json
import os
import re
import subprocess
import termios
import time
import tty

import pytest

WIPE = "\r\x1b[K"


def check(gate, terminal, *streams, slow=True, columns=60, term="xterm"):
    """Gives what the terminal, standard output and standard error received."""
    files = [gate.write(f"{name}.py", gate.prelude) for name in "acd"]
    if slow:
        os.mkfifo(gate.folder / "b.py")
        files.insert(1, "b.py")
    tty.setraw(terminal)
    termios.tcsetwinsize(terminal, (24, columns))
    process = subprocess.Popen(
        [gate.program, "check", "--jobs", "1", "--format", "json", *files],
        cwd=gate.folder,
        env={**os.environ, "TERM": term},
        stdin=subprocess.DEVNULL,
        text=True,
        **{name: terminal if name in streams else subprocess.PIPE for name in ("stdout", "stderr")},
    )
    if slow:
        with open(gate.folder / "b.py", "w") as pipe:
            time.sleep(0.3)
            pipe.write(gate.prelude)
    output, errors = process.communicate()
    assert process.returncode == 0
    return terminal.close(), output, errors


def test_long_work_shows_a_bar_and_wipes_it(gate, terminal):
    shown, output, _ = check(gate, terminal, "stderr")
    assert f"{WIPE}[{'#' * 20}{'-' * 20}] 2/4 files" in shown
    assert shown.endswith(WIPE)
    assert "\n" not in shown
    assert len(json.loads(output)["results"]) == 4


def test_results_come_after_the_bar_is_gone(gate, terminal):
    shown, _, _ = check(gate, terminal, "stdout", "stderr")
    bars, _, results = shown.rpartition(WIPE)
    assert re.fullmatch(rf"({re.escape(WIPE)}\[#*-*\] \d/4 files)+", bars)
    assert len(json.loads(results)["results"]) == 4


@pytest.mark.parametrize("columns", [5, 13, 20])
def test_the_bar_never_wraps(gate, terminal, columns):
    shown, _, _ = check(gate, terminal, "stderr", columns=columns)
    assert "2/4" in shown
    assert max(map(len, shown.split(WIPE))) < columns


def test_there_is_no_bar_in_a_pipe(gate, terminal):
    shown, _, errors = check(gate, terminal, "stdout")
    assert errors == ""
    assert len(json.loads(shown)["results"]) == 4


def test_there_is_no_bar_on_a_dumb_terminal(gate, terminal):
    assert check(gate, terminal, "stderr", term="dumb")[0] == ""


def test_short_work_shows_no_bar(gate, new_terminal):
    # A busy machine can make any one run long.
    assert any(check(gate, new_terminal(), "stderr", slow=False)[0] == "" for _ in range(10))
