"""The worker's benchmark still works. Nothing here looks at a time."""

import subprocess
import sys
from pathlib import Path


def test_every_part_runs(gate):
    words = ["--build", Path(gate.program).parent, "--smoke", "--python", sys.executable]
    command = [sys.executable, "-B", "-m", "worker", *words]
    done = subprocess.run(command, cwd=gate.root / "bench", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    parts = ["/v1/check with 64 clients", "/v1/run takes", "Runs recorded", "Three over", "kill -9"]
    assert [it for it in parts if it not in done.stdout] == []
