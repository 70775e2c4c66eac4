"""Real runs under gVisor: Debian 12's has no mount namespaces, and Debian 13's has them."""

import json
import os
import shutil
import subprocess

import pytest
from conftest import PROGRAM, ROOT

KERNEL_TESTS = os.environ.get(
    "SNIPGATE_EXECUTOR_TESTS", str(ROOT / "build/tests/executor/executor_tests")
)
CASES = (
    "Kernel.StopsEveryCaseWithoutLandlock",
    "Kernel.APrivateRootShowsNothingButTheRuntime",
    "PrivateRootAlone.EveryMountIsReadOnlyWithoutMountSetattr",
    "PrivateRootAlone.AWorkspaceThatIsOnlyReadCannotBeWritten",
    "PrivateRootAlone.TheWorkspaceKeepsItsCaps",
)
# Prints what a worker answers to two cells, and the mounts that are left once it has stopped.
SESSION = """
import json, os, socket, subprocess, sys, time, urllib.request
def mounts():
    return set(open("/proc/self/mountinfo"))
before, token = mounts(), "t" * 32
worker = subprocess.Popen([sys.argv[1], "serve"], env={**os.environ, "SNIPGATE_TOKEN": token})
while worker.poll() is None and socket.socket().connect_ex(("127.0.0.1", 8470)):
    time.sleep(0.05)
def run(source):
    body = json.dumps({"source": source, "profile": "notebook", "session": "one"}).encode()
    headers = {"Authorization": "Bearer " + token}
    request = urllib.request.Request("http://127.0.0.1:8470/v1/run", body, headers)
    return json.load(urllib.request.urlopen(request))
answers = [run("with open('n.txt', 'w') as f: f.write('6')"), run("int(open('n.txt').read()) * 7")]
worker.terminate()
worker.wait()
print(json.dumps([answers, sorted(mounts() - before)]))
"""


@pytest.fixture(params=["debian-12", "debian-13"])
def under_gvisor(request, tmp_path):
    runsc = shutil.which("runsc")
    if request.param == "debian-13":
        root = os.environ.get("SNIPGATE_TEST_DEBIAN_13")
        runsc = root and shutil.which("runsc", path=root + "/usr/bin")
    if not runsc or os.geteuid() != 0:
        reason = "it takes root, runsc, and SNIPGATE_TEST_DEBIAN_13 from .ci/steps/environments"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    def run(*words):
        # The guest has only a loopback interface, and its writes stay in its memory.
        options = ["--network=none", "--ignore-cgroups", f"--root={tmp_path}/state"]
        settings = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(tmp_path),
            "CI": "true",
            "SNIPGATE_PYTHON": "/usr/bin/python3",
        }
        command = [runsc, *options, "do", *words]
        done = subprocess.run(
            command, cwd=tmp_path, env=settings, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_kernel_layer_holds(under_gvisor):
    chosen = ":".join(f"*/{case}/*" for case in CASES)
    report = under_gvisor(KERNEL_TESTS, f"--gtest_filter={chosen}")
    assert f"[  PASSED  ] {len(CASES)} tests." in report


def test_a_worker_serves_a_session_and_leaves_no_mount(under_gvisor):
    answers, left = json.loads(under_gvisor("/usr/bin/python3", "-Ic", SESSION, PROGRAM))
    assert answers[1]["displays"] == [{"text": "42"}]
    protections = set(answers[1]["protections"])
    assert {"private_root", "seccomp", "workspace_tmpfs"} <= protections
    assert "landlock" not in protections
    assert left == []
