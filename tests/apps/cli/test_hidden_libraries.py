"""What a user is told about a library that is installed, and that the sandbox may not see."""

import subprocess

import pytest

POLICY = 'imports.allow = ["mine"]'
CAUSE = "`mine` is hidden from the sandbox, because it is a link to a project's folder"


@pytest.fixture
def linked(gate):
    """The arguments for an environment in which `mine` is a link to a project."""
    builder = f"import venv; venv.create({str(gate.folder / 'env')!r}, True, symlinks=True)"
    subprocess.run([gate.runtimes[0], "-c", builder], check=True)
    gate.write("project/__init__.py", "")
    gate.write("project/.env", "token")
    (site,) = gate.folder.glob("env/lib/python3.*/site-packages")
    (site / "mine").symlink_to(gate.folder / "project")
    return ["--python", str(gate.folder / "env/bin/python3"), *gate.policy(POLICY)]


def test_a_run_names_the_cause_without_the_path(gate, linked):
    _, result = gate.json("run", *linked, gate.snippet("import mine"))
    assert result["status"] == "unavailable"
    assert CAUSE in result["error"]["message"]
    assert str(gate.folder) not in str(result["error"])


def test_doctor_names_the_cause_and_the_path(gate, linked):
    report = gate("doctor", *linked)
    assert report.returncode == 0
    assert f"{CAUSE}, which holds `.env` ({gate.folder}/project)" in report.stdout
