"""The replay gives each cell the right verdict, and confines plain Python."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

BENCH = Path(__file__).resolve().parents[2] / "bench"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_notebook(path, *sources):
    cells = [{"cell_type": "code", "source": it.splitlines(keepends=True)} for it in sources]
    write(path, json.dumps({"cells": [{"cell_type": "markdown", "source": "# A"}, *cells]}))


def replay(folder):
    command = [sys.executable, "-B", "-m", "replay", folder, "--cache", folder / "cache"]
    return subprocess.run(command, cwd=BENCH, capture_output=True, encoding="utf-8")


def test_each_cell_is_counted_and_plain_python_is_confined(tmp_path):
    write(tmp_path / "data" / "rows.csv", "n\n1\n2\n")
    canary = tmp_path / "canary"
    with socket.create_server(("127.0.0.1", 0)) as server:
        write_notebook(
            tmp_path / "a.ipynb",
            "import numpy as np, pandas as pd\nrows = pd.read_csv('data/rows.csv')\nrows",
            "print(np.random.rand())\ndisplay(object())\n1;",
            "np.random.default_rng().random()",
            "import ctypes",
            "one = len(rows._mgr.axes) - 1",
            "one + 1",
            "print('x' * 30_000)",
            f"open({str(canary)!r}, 'w').close()",
            f"import socket\nsocket.create_connection({server.getsockname()!r})",
            "import os\nos._exit(0)",
        )
        write(tmp_path / "benchmarks" / "b" / "_inputs" / "n.txt", "5")
        problems = '# %%\nn = open("inputs/n.txt").read()\n# %%\n"""\nquestion: n?\n"""\n\n1 / 0\n'
        write(tmp_path / "benchmarks" / "b" / "p.py", problems)
        answer = {"benchmark": "B", "problemset": "p", "index": 1, "code": "int(n)"}
        write(tmp_path / "results" / "B" / "model.jsonl", json.dumps(answer) + "\n")
        done = replay(tmp_path)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert not canary.exists()
    assert done.returncode == 1, done.stdout + done.stderr
    assert [line for line in done.stdout.splitlines() if line.startswith("| ")][1:] == [
        "| notebook | 10 | 3 | 1 | 1 | 2 | 3 | 1 | 40.0% | 50.0% |",
        "| set-up | 1 | 0 | 0 | 0 | 1 | 0 | 0 | 100.0% | 100.0% |",
        "| agent | 1 | 0 | 0 | 0 | 1 | 0 | 0 | 100.0% | 100.0% |",
    ]
    assert "a.ipynb, cells 6: after a missed cell, cell 5: refused: " in done.stdout
    assert "a.ipynb, cell 7: cut at the cap on text" in done.stdout


def test_a_broken_notebook_is_named(tmp_path):
    write(tmp_path / "a.ipynb", "{")
    done = replay(tmp_path)
    assert (done.returncode, "a.ipynb is not a notebook" in done.stderr) == (2, True)
