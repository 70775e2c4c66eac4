"""Starts `snipgate serve` on loopback, with nothing switched off."""

import json
import os
import secrets
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from speed.measure import Bench, BenchError


@dataclass(frozen=True)
class Service:
    url: str
    token: str


@contextmanager
def running_worker(bench: Bench, *flags: str, under: Sequence[str] = ()) -> Iterator[Service]:
    folder = Path(tempfile.mkdtemp(dir=bench.scratch))
    token = secrets.token_hex()
    program = bench.build / "snipgate"
    command = [*under, str(program), "serve", "--listen=127.0.0.1:0", f"--state={folder}", *flags]
    environment = {key: it for key, it in os.environ.items() if not key.startswith("SNIPGATE_")}
    with (
        open(folder / "log", "w") as log,
        subprocess.Popen(command, env=environment | {"SNIPGATE_TOKEN": token}, stderr=log) as it,
    ):
        try:
            while '"event":"ready"' not in (text := (folder / "log").read_text()):
                if it.poll() is not None or "not-ready" in text:
                    raise BenchError(f"the worker did not start: {text}")
                time.sleep(0.05)
            yield Service(json.loads(text.splitlines()[0])["url"], token)
        finally:
            it.terminate()
