"""What plain Python makes of a script, in an outer sandbox: bubblewrap, with no network, nothing of
the machine but its programs, and nowhere to write but a tmpfs."""

import base64
import hashlib
import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from speed.measure import BenchError

from .scripts import Cell, Script

SEED = 0
PROGRAM = Path(__file__).with_name("inside.py").read_text()
SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
# Debian's matplotlib does not start without these.
SETTINGS = ("/etc/fonts", "/etc/matplotlibrc")
ENVIRONMENT = {
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "MPLBACKEND": "agg",
    "PYTHONWARNINGS": "ignore:This process",
    "OMP_NUM_THREADS": "1",
}
TOO_SLOW = "too slow"


class Outcome(NamedTuple):
    # "ok", or what went wrong.
    status: str
    stdout: str = ""
    shown: list[str] = []  # noqa: RUF012 (never changed)


def confined_python(hash_seed: int) -> list[str]:
    if not shutil.which("bwrap"):
        raise BenchError("the plain side needs bubblewrap: install that package")
    command = ["bwrap", "--unshare-all", "--unshare-user", "--uid", "65534", "--cap-drop", "ALL"]
    command += ["--die-with-parent", "--new-session", "--clearenv", "--dev", "/dev"]
    command += [
        "--proc",
        "/proc",
        "--remount-ro",
        "/proc",
        "--size",
        str(1 << 30),
        "--tmpfs",
        "/tmp",
    ]
    for path in (*SYSTEM, *SETTINGS, sys.base_prefix, sys.prefix):
        command += ["--ro-bind-try", path, path]
    for name, value in {**ENVIRONMENT, "PYTHONHASHSEED": str(hash_seed)}.items():
        command += ["--setenv", name, value]
    return [*command, "--remount-ro", "/", "--chdir", "/tmp", sys.executable, "-B", "-c", PROGRAM]


class Interpreter:
    """Forks for each script, so that the libraries load only once."""

    def __init__(self, hash_seed: int, stack: ExitStack) -> None:
        pipe = subprocess.PIPE
        command = confined_python(hash_seed)
        self.process = stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe))
        stack.callback(self.process.kill)
        self.versions = self.answer()

    def answer(self) -> Any:
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            raise BenchError(
                "plain Python ended in the outer sandbox; it needs pandas and matplotlib"
            )
        return json.loads(line)

    def run(self, request: dict[str, Any]) -> list[Outcome]:
        assert self.process.stdin
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        return [Outcome(**it) for it in self.answer()]


class Reference(NamedTuple):
    """Two runs, to tell which cells give other text each time."""

    cell: Cell
    first: Outcome
    second: Outcome


class Plain:
    def __init__(self, seconds: float, cache: Path, stack: ExitStack) -> None:
        self.seconds, self.cache = seconds, cache
        self.interpreters = [Interpreter(hash_seed, stack) for hash_seed in (1, 2)]

    def run_twice(self, request: dict[str, Any]) -> list[list[Outcome]]:
        """A cell that is too slow or ends Python is taken out, and the script starts again."""
        sources = dict(enumerate(request["cells"]))
        runs: list[dict[int, Outcome]] = []
        while len(runs) < 2:
            done = self.interpreters[len(runs)].run({**request, "cells": list(sources.values())})
            runs.append(dict(zip(sources, [*done, Outcome(TOO_SLOW)], strict=False)))
            if slow := [at for at, it in runs[-1].items() if it.status == TOO_SLOW]:
                sources = {at: it for at, it in sources.items() if at not in slow}
                runs = []
        places = range(len(request["cells"]))
        return [[run.get(at, Outcome(TOO_SLOW)) for at in places] for run in runs]

    def references(self, script: Script) -> list[Reference]:
        files = {
            name: base64.b64encode(it.read_bytes()).decode() for name, it in script.files.items()
        }
        sources = [cell.source for cell in script.cells]
        request = {"cells": sources, "files": files, "seed": SEED, "seconds": self.seconds}
        key = json.dumps([PROGRAM, self.interpreters[0].versions, request])
        cached = self.cache / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
        if not cached.exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            cached.with_suffix(".new").write_text(json.dumps(self.run_twice(request)))
            cached.with_suffix(".new").rename(cached)
        runs = zip(script.cells, *json.loads(cached.read_text()), strict=True)
        return [Reference(cell, Outcome(*one), Outcome(*other)) for cell, one, other in runs]
