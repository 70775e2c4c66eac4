"""What a release is made from. scripts/release and tests/systems/ try the files themselves."""

import json
import os
import re
import subprocess
import sys

import pytest
import tomllib

# Where a package's name is not the one that is imported.
PACKAGES = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cycler": "matplotlib",
    "dateutil": "python-dateutil",
    "docx": "python-docx",
    "imblearn": "imbalanced-learn",
    "mpl_toolkits": "matplotlib",
    "pptx": "python-pptx",
    "pylab": "matplotlib",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "xgboost": "xgboost-cpu",
    "yaml": "pyyaml",
}
# The sandbox has a stand-in for it.
SUPPLIED = {"IPython"}


@pytest.fixture
def project(gate):
    return tomllib.loads((gate.root / "pyproject.toml").read_text())["project"]


def test_each_profile_has_an_extra_with_exactly_its_libraries(gate, project):
    extras = project["optional-dependencies"]
    profiles = [it.stem for it in (gate.root / "policies/profiles").glob("*.toml")]
    assert "data" in profiles and extras["run"] == extras["data"]
    for profile in profiles:
        shown = json.loads(gate("policy", "show", profile, "--format", "json").stdout)
        imports = {it.partition(".")[0] for it in shown["settings"]["imports.allow"]["value"]}
        libraries = imports - sys.stdlib_module_names - SUPPLIED
        assert set(extras[profile]) == {PACKAGES.get(it, it) for it in libraries}, profile


def test_the_wheel_has_the_version_of_the_program(gate, project):
    assert gate("--version").stdout.split()[-1] == project["version"]


def test_actionlint_accepts_the_workflow_and_its_scripts_are_there(gate):
    peers = os.environ.get("SNIPGATE_TEST_PEERS")
    if not peers and not os.environ.get("CI"):
        pytest.skip("SNIPGATE_TEST_PEERS is not set")
    workflow = gate.root / ".github/workflows/release.yml"
    subprocess.run([f"{peers}/actionlint", workflow], check=True)
    scripts = re.findall(r"- run: ((?:scripts|tests)/\S+)", workflow.read_text())
    assert "scripts/release" in scripts
    assert [it for it in scripts if not os.access(gate.root / it, os.X_OK)] == []
