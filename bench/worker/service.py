"""Starts `snipgate serve` on loopback, with nothing switched off."""

import http.client
import json
import os
import secrets
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from speed.measure import Bench, BenchError

# One for all workers.
TOKEN = secrets.token_hex()


@dataclass(frozen=True)
class Service:
    url: str
    process: subprocess.Popen[bytes]
    token: str = TOKEN

    @property
    def port(self) -> int:
        return int(self.url.rpartition(":")[2])

    def send(
        self, path: str, fields: Mapping[str, object] | None = None, timeout: float = 60
    ) -> tuple[int, Any]:
        """A POST if it has fields. Gives the status, and the JSON or else the bytes."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=timeout)) as it:
            method, body = ("GET", None) if fields is None else ("POST", json.dumps(fields))
            it.request(method, path, body, {"Authorization": f"Bearer {self.token}"})
            response = it.getresponse()
            is_json = response.headers.get_content_type() == "application/json"
            return response.status, json.load(response) if is_json else response.read()


@contextmanager
def running_worker(bench: Bench, *flags: str, under: Sequence[str] = ()) -> Iterator[Service]:
    folder = Path(tempfile.mkdtemp(dir=bench.scratch))
    program = bench.build / "snipgate"
    command = [*under, str(program), "serve", "--listen=127.0.0.1:0", f"--state={folder}", *flags]
    environment = {key: it for key, it in os.environ.items() if not key.startswith("SNIPGATE_")}
    with (
        open(folder / "log", "w") as log,
        subprocess.Popen(command, env=environment | {"SNIPGATE_TOKEN": TOKEN}, stderr=log) as it,
    ):
        try:
            while '"event":"ready"' not in (text := (folder / "log").read_text()):
                if it.poll() is not None or "not-ready" in text:
                    raise BenchError(f"the worker did not start: {text}")
                time.sleep(0.05)
            [listening] = (line for line in text.splitlines() if '"event":"listening"' in line)
            yield Service(json.loads(listening)["url"], it)
        finally:
            it.terminate()
            it.send_signal(signal.SIGCONT)
