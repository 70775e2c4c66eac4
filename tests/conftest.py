import contextlib
import json
import os
import pty
import subprocess
import threading
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = os.environ.get("SNIPGATE_PROGRAM", str(ROOT / "build" / "snipgate"))
RUNTIMES = os.environ.get("SNIPGATE_TEST_RUNTIMES", "/usr/bin/python3").split(":")


class Gate:
    """The program, run in a scratch folder."""

    program = PROGRAM
    root = ROOT
    runtimes = RUNTIMES
    prelude = 'import numpy as np\nimport pandas as pd\ndf = pd.DataFrame({"a": np.arange(3)})\n'

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def snippet(self, body=""):
        return self.write("snippet.py", self.prelude + body + "\n")

    def policy(self, settings):
        return ["--policy", self.write("policy.toml", f'extends = "data"\n{settings}\n')]

    def __call__(self, *words, **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run(
            [PROGRAM, *words], cwd=self.folder, capture_output=True, encoding="utf-8", **options
        )

    def json(self, *words, **options):
        done = self(*words, "--format", "json", **options)
        return done.returncode, json.loads(done.stdout)


class Terminal:
    """A terminal to give a program as a stream. It is read all along, so it never fills up."""

    def __init__(self):
        self._screen, self._device = pty.openpty()
        self._shown = b""
        self._changed = threading.Condition()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        # One read may give only part of what was written. Reading fails once no writer is left.
        with contextlib.suppress(OSError):
            while piece := os.read(self._screen, 4096):
                with self._changed:
                    self._shown += piece
                    self._changed.notify_all()

    def fileno(self):
        return self._device

    def type(self, keys):
        os.write(self._screen, keys.encode())

    def wait_for(self, text):
        with self._changed:
            assert self._changed.wait_for(lambda: text.encode() in self._shown, 60), self._shown

    def close(self):
        """Waits for every writer to leave, and gives all that they wrote."""
        if self._device is not None:
            os.close(self._device)
            self._device = None
            self._reader.join(60)
            assert not self._reader.is_alive(), "a process still holds the terminal"
            os.close(self._screen)
        return self._shown.decode()


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path)


@pytest.fixture
def new_terminal():
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(contextlib.closing(Terminal()))


@pytest.fixture
def terminal(new_terminal):
    return new_terminal()


@pytest.fixture(params=RUNTIMES)
def python(request):
    return request.param


@pytest.fixture(scope="session")
def crowded():
    """An interpreter with the libraries of `notebook`, all at once."""
    if not (python := os.environ.get("SNIPGATE_TEST_CROWDED")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("SNIPGATE_TEST_CROWDED is not set")
    return python


@pytest.fixture(scope="session")
def newest():
    """The newest supported Python, which may have no library but numpy."""
    if not (python := os.environ.get("SNIPGATE_TEST_NEWEST")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("SNIPGATE_TEST_NEWEST is not set")
    return python
