"""The committed tables, the program, and interpreters to point it at."""

import os
import subprocess
import venv
from pathlib import Path

import pytest
import tomllib

HERE = Path(__file__).resolve().parent
POLICIES = HERE.parents[2] / "policies"
PROGRAM = Path(os.environ.get("SNIPGATE_PROGRAM") or POLICIES.parent / "build/snipgate").resolve()
RUNTIMES = (os.environ.get("SNIPGATE_TEST_RUNTIMES") or "/usr/bin/python3").split(":")


def read_folder(name):
    paths = sorted((POLICIES / name).glob("*.toml"))
    return {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}


@pytest.fixture(scope="session")
def policies():
    return POLICIES


@pytest.fixture(scope="session")
def libraries():
    return {name: table for name, table in read_folder("libraries").items() if "modules" in table}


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
        for kind in ("classes", "functions", "containers", "values"):
            kinds.update({f"{name}.{member}": kind for member in module.get(kind, "").split()})
    return kinds


@pytest.fixture(scope="session", params=RUNTIMES)
def python(request):
    return request.param


@pytest.fixture(scope="session")
def pythons():
    return RUNTIMES


@pytest.fixture(scope="session")
def snipgate():
    def run(*arguments, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.run([PROGRAM, *arguments], text=True, **{**streams, **options})

    return run


@pytest.fixture(scope="session")
def make_venv(tmp_path_factory):
    """Gives an interpreter with the system's libraries, and a package `planted` of these files."""

    def make(files):
        root = tmp_path_factory.mktemp("venv")
        venv.create(root, system_site_packages=True, symlinks=True)
        package = next(root.glob("lib/python*/site-packages")) / "planted"
        package.mkdir()
        for name, source in files.items():
            (package / name).parent.mkdir(exist_ok=True)
            (package / name).write_text(source)
        return root / "bin/python"

    return make
