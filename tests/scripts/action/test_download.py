"""The Action's first step, as a runner does it, against a server of releases on 127.0.0.1."""

import functools
import hashlib
import os
import platform
import re
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

NAME = f"snipgate-1.2.3-linux-{platform.machine()}"
PROGRAM = b"#!/bin/sh\necho snipgate 1.2.3\n"
SUM = hashlib.sha256(PROGRAM).hexdigest()
OTHER = "0" * 64


class Runner:
    def __init__(self, gate, url):
        self.gate, self.url = gate, url
        self.release = gate.folder / "acme/snipgate/releases/download/v1.2.3"
        self.release.mkdir(parents=True)
        (self.release / NAME).write_bytes(PROGRAM)
        (self.release / "SHA256SUMS").write_text(f"{OTHER}  {NAME}.tar.gz\n{SUM}  {NAME}\n")
        self.program = gate.folder / "snipgate-program/snipgate"
        self.output = gate.folder / "output"
        self.output.touch()

    def step(self, repository="acme/snipgate", system="Linux", **inputs):
        step = yaml.safe_load((self.gate.root / "action.yml").read_text())["runs"]["steps"][0]
        known = {f"inputs.{name}": value for name, value in inputs.items()}
        known["github.action_repository"] = repository
        environment = {
            name: re.sub(r"\$\{\{ (\S+) }}", lambda it: known.get(it[1], ""), value)
            for name, value in step["env"].items()
        }
        environment |= {
            "PATH": f"{self.gate.folder}/bin:{os.environ['PATH']}",
            "GITHUB_ACTION_PATH": str(self.gate.root),
            "GITHUB_OUTPUT": str(self.output),
            "GITHUB_SERVER_URL": self.url,
            "RUNNER_OS": system,
            "RUNNER_TEMP": str(self.gate.folder),
        }
        words = ["bash", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(words, env=environment, capture_output=True, text=True)

    def assert_fails(self, cause, **inputs):
        done = self.step(**inputs)
        (line,) = (done.stdout + done.stderr).splitlines()
        assert done.returncode == 2 and line.startswith("::error ") and cause in line
        # Without a key, no later step restores or builds another.
        assert not self.program.exists() and self.output.read_text() == ""


@pytest.fixture
def runner(gate):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=gate.folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield Runner(gate, f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


@pytest.mark.parametrize("version", ["1.2.3", "v1.2.3"])
def test_a_release_is_installed_and_nothing_is_built(runner, version):
    done = runner.step(version=version)
    assert done.returncode == 0 and SUM in done.stdout, done.stderr
    assert subprocess.check_output([runner.program]) == b"snipgate 1.2.3\n"
    assert runner.output.read_text() == ""


@pytest.mark.parametrize("checksum", [SUM, SUM.upper(), f"sha256:{SUM}"])
def test_a_given_checksum_needs_no_list(runner, checksum):
    (runner.release / "SHA256SUMS").unlink()
    assert runner.step(version="1.2.3", checksum=checksum).returncode == 0
    assert runner.program.read_bytes() == PROGRAM


def test_a_changed_program_is_neither_run_nor_kept(runner, gate):
    assert runner.step(version="1.2.3").returncode == 0
    changed = f"#!/bin/sh\ntouch {gate.folder}/canary\n".encode()
    (runner.release / NAME).write_bytes(changed)
    runner.assert_fails(f"but SHA256SUMS says {SUM}", version="1.2.3")
    (runner.release / "SHA256SUMS").write_text(f"{hashlib.sha256(changed).hexdigest()}  {NAME}\n")
    runner.assert_fails(f"but `checksum` says {SUM}", version="1.2.3", checksum=SUM)
    assert not (gate.folder / "canary").exists()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (NAME, None, f"v1.2.3/{NAME}: curl: (22)"),
        ("SHA256SUMS", None, "v1.2.3/SHA256SUMS: curl: (22)"),
        ("SHA256SUMS", f"{SUM}  {NAME}.tar.gz\n", f"no entry for {NAME}"),
        ("SHA256SUMS", f"{SUM}  {NAME}\n{OTHER}  {NAME}\n", "but SHA256SUMS says"),
    ],
)
def test_a_broken_release_fails(runner, name, text, cause):
    (runner.release / name).unlink()
    if text:
        (runner.release / name).write_text(text)
    runner.assert_fails(cause, version="1.2.3")


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"version": "9.9.9"}, "must be published"),
        ({"version": "latest"}, "a release's number"),
        ({"version": "1.2.3/../v1.2.3\n::notice::"}, "a release's number"),
        ({"version": "1.2.3", "checksum": "abc"}, "64 hexadecimal"),
        ({"version": "1.2.3", "checksum": "sha256:"}, "64 hexadecimal"),
        ({"version": "1.2.3", "repository": ""}, "OWNER/REPOSITORY"),
        ({"version": "1.2.3", "program": "snipgate"}, "not both"),
        ({"checksum": SUM}, "needs the input version"),
        ({"system": "macOS"}, "a Linux runner"),
    ],
)
def test_bad_inputs_fail(runner, inputs, cause):
    runner.assert_fails(cause, **inputs)


@pytest.mark.parametrize("system", ["Darwin arm64", "Linux armv7l"])
def test_another_kind_of_runner_fails(runner, gate, system):
    gate.write("bin/uname", f"#!/bin/sh\necho {system}\n")
    (gate.folder / "bin/uname").chmod(0o755)
    runner.assert_fails(f"no program is released for {system}", version="1.2.3")


def test_only_a_build_gets_a_key(runner):
    assert runner.step(program="snipgate").returncode == 0
    assert runner.output.read_text() == ""
    assert runner.step().returncode == 0
    assert re.fullmatch(r"key=snipgate-gate-\S+-[0-9a-f]{64}\n", runner.output.read_text())
