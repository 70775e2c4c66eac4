"""Drives serve_runs, the long-lived host program."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from speed.measure import Bench, BenchError


@dataclass(frozen=True)
class Request:
    source: str
    wall_ms: int = 0
    memory_mib: int = 0
    cancel_ms: int = 0


@dataclass(frozen=True)
class Reply:
    number: int
    status: str
    type: str
    milliseconds: float
    protections: str
    # The table, or the error's message.
    text: str


@dataclass(frozen=True)
class Host:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]

    def send(self, number: int, request: Request) -> None:
        source = request.source.encode()
        head = (number, request.wall_ms, request.memory_mib, request.cancel_ms, len(source))
        self.requests.write(b"%d %d %d %d %d\n" % head + source)
        self.requests.flush()

    def receive(self) -> Reply:
        head = self.replies.readline().decode()
        if not head:
            raise BenchError("serve_runs has ended")
        number, status, kind, milliseconds, protections, size = head.split(" ")
        text = self.replies.read(int(size)).decode()
        return Reply(int(number), status, kind, float(milliseconds), protections, text)

    def run(self, source: str) -> Reply:
        self.send(0, Request(source))
        reply = self.receive()
        if reply.status != "ok":
            raise BenchError(f"a run ended as {reply.status}: {reply.text}")
        return reply

    def warm_up(self) -> Reply:
        return self.run("")


@contextmanager
def serving(bench: Bench, profile: str, python: str, threads: int, *image: str) -> Iterator[Host]:
    """Whatever the host program leaves on disk is in the scratch folder."""
    with subprocess.Popen(
        [bench.build / "serve_runs", profile, python, str(threads), *image],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=bench.scratch,
        env={**os.environ, "TMPDIR": str(bench.scratch)},
    ) as process:
        assert process.stdin and process.stdout
        yield Host(process.pid, process.stdin, process.stdout)
        process.stdin.close()
    if process.returncode:
        raise BenchError(f"serve_runs ended with {process.returncode}")
