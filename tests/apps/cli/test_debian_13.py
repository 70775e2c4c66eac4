"""Ordinary snippets on a newer C library than the one that the filter's lists were written for."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

# The folder becomes the root, as in a container: under chroot there are no user namespaces.
ENTER = """
set -e
mount --bind "$1" "$1"
cd "$1"
mount --bind "$2" mnt
mount --rbind /dev dev
mount --rbind /proc proc
mount -t tmpfs none tmp
pivot_root . media
shift 2
HOME=/tmp LD_LIBRARY_PATH=/mnt exec /mnt/snipgate "$@" --format json --python /usr/bin/python3
"""
OF_THE_C_LIBRARY = re.compile(r"lib(c|m|dl|pthread|rt|resolv)\.so")


@pytest.fixture
def in_debian_13(gate):
    root = os.environ.get("SNIPGATE_TEST_DEBIAN_13")
    if not root or os.geteuid() != 0:
        reason = "it takes root, and SNIPGATE_TEST_DEBIAN_13 from .ci/steps/environments"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    shutil.copy(gate.program, gate.folder)
    needed = subprocess.check_output(["ldd", gate.program], text=True)
    for library in map(Path, re.findall(r"=> (/\S+)", needed)):
        if not OF_THE_C_LIBRARY.match(library.name):
            shutil.copy(library, gate.folder)

    def run(*words):
        command = ["unshare", "--mount", "sh", "-c", ENTER, "sh", root, gate.folder, *words]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)

    return run


def test_every_trial_of_doctor_passes(in_debian_13):
    checks = {it["name"]: it for it in in_debian_13("doctor")["checks"]}
    assert "Python 3.13" in checks["python"]["detail"]
    trials = [it for name, it in checks.items() if name.startswith("trial")]
    assert len(trials) >= 4
    assert [it for it in trials if not it["available"] and it["name"] != "trial of fonts"] == []


def test_fresh_random_numbers(gate, in_debian_13):
    gate.snippet(
        "import uuid\n"
        "df = df.sample(3, random_state=1)\n"
        "df['x'] = np.random.default_rng().random(3)\n"
        "df['id'] = [uuid.uuid4() for _ in range(3)]"
    )
    first, second = (in_debian_13("run", "/mnt/snippet.py") for _ in range(2))
    assert (first["status"], second["status"]) == ("ok", "ok"), first["error"]
    assert first["table"]["csv"] != second["table"]["csv"]


def test_a_call_that_reaches_outside_is_still_fatal(gate, in_debian_13):
    gate.policy("imports.allow = ['socket']\nguard.trips = []")
    gate.snippet("import socket\nsocket.socket()")
    error = in_debian_13("run", "--policy", "/mnt/policy.toml", "/mnt/snippet.py")["error"]
    assert (error["type"], "`socket`" in error["message"]) == ("system-call", True)
