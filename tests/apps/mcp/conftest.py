import contextlib
import subprocess

import pytest
from mcp_connection import Client


@pytest.fixture
def connect(gate):
    with contextlib.ExitStack() as stack:

        def start(
            *words, revision="2025-11-25", policy=None, limit=None, python="/usr/bin/python3"
        ):
            command = [gate.program, "mcp", "--python", python, *words]
            command += ["--policy", gate.write("policy.toml", policy)] if policy else []
            command += ["--max-answer-bytes", str(limit)] if limit else []
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            server = stack.enter_context(subprocess.Popen(command, cwd=gate.folder, **pipes))
            stack.callback(server.terminate)
            return Client(server, revision, limit or 1_000_000)

        yield start
