"""The committed tables, and what each runtime under test really has."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import tomllib

HERE = Path(__file__).resolve().parent
POLICIES = HERE.parent.parent / "policies"


def read_folder(name):
    paths = sorted((POLICIES / name).glob("*.toml"))
    return {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}


@pytest.fixture(scope="session")
def policies():
    return POLICIES


@pytest.fixture(scope="session")
def libraries():
    return read_folder("libraries")


@pytest.fixture(scope="session")
def members():
    return read_folder("members")


@pytest.fixture(scope="session")
def entries(libraries):
    return [entry for library in libraries.values() for entry in library.get("entry", [])]


@pytest.fixture(scope="session")
def modules(members):
    return {name: module for table in members.values() for name, module in table["modules"].items()}


@pytest.fixture(scope="session")
def listed(modules):
    """The kind of every listed member, by its path."""
    kinds = {}
    for name, module in modules.items():
        kinds.update({f"{name}.{member}": "modules" for member in module.get("modules", {})})
        for kind in ("classes", "functions", "values"):
            kinds.update({f"{name}.{member}": kind for member in module.get(kind, "").split()})
    return kinds


@pytest.fixture(scope="session")
def aliases(modules):
    return {
        f"{name}.{member}": target
        for name, module in modules.items()
        for member, target in module.get("same", {}).items()
    }


@pytest.fixture(scope="session")
def runtimes():
    """What probe.py found in each interpreter."""
    found = []
    for python in (os.environ.get("SNIPGATE_TEST_RUNTIMES") or "/usr/bin/python3").split(":"):
        done = subprocess.run(
            [python, "-B", HERE / "probe.py", POLICIES],
            env={**os.environ, "PYTHONPATH": str(POLICIES), "OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        found.append(json.loads(done.stdout))
    return found


@pytest.fixture(scope="session")
def all_runtimes(runtimes, listed):
    """The runtimes, for a claim that only all the supported ones together can bear out."""
    present = {path for runtime in runtimes for path in runtime["survey"]["kinds"]}
    if not present >= listed.keys():
        pytest.skip("SNIPGATE_TEST_RUNTIMES lacks a runtime that the tables were generated from")
    return runtimes
