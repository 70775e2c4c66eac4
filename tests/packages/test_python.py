"""The source distribution, the wheel, and pip with a git URL. Two of them are whole builds.

With ccache as CMake's compiler launcher, they take what they can from the checkout's own build.
"""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from installed import BARE, TABLE, assert_has_the_corpus, assert_the_command_works, run

ROOT = Path(__file__).resolve().parents[2]
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir")
USE = """
import importlib.metadata, sys, snipgate
assert snipgate.__file__.startswith(sys.prefix), snipgate.__file__
assert snipgate.__version__ == importlib.metadata.version("snipgate")
print(snipgate.check("import os\\ndf = 1").findings[0].rule)
print(snipgate.run(sys.stdin.read(), python=sys.argv[1] or None).csv, end="")
"""


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("routes")


@pytest.fixture(scope="module")
def building(work):
    kept = ("CCACHE_", "CMAKE_", "HOME", "LANG", "LC_", "npm_", "NPM_")
    (work / "tmp").mkdir()
    return {
        **{name: value for name, value in os.environ.items() if name.startswith(kept)},
        "PATH": os.environ["PATH"],
        "TMPDIR": str(work / "tmp"),
        # The commands of the checkout's build, for the cache's sake.
        **{"CC": "cc", "CXX": "c++", "CCACHE_BASEDIR": str(work), "SKBUILD_BUILD_DIR": "build"},
        "SKBUILD_CMAKE_DEFINE": "SNIPGATE_WERROR=ON",
    }


@pytest.fixture(scope="module")
def repository(work):
    copy = work / "repository"
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT, env=os.environ)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for step in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "The sources")):
        run(*git, *step, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(work, repository, building):
    """From the source distribution, with an npm that fails."""
    build = (sys.executable, "-m", "build", "--no-isolation", "--outdir", work)
    run(*build, "--sdist", cwd=repository, env=building)
    (sdist,) = work.glob("snipgate-*.tar.gz")
    with tarfile.open(sdist) as archive:
        archive.extractall(work / "unpacked", filter="data")
    (work / "no-npm").mkdir()
    (work / "no-npm/npm").symlink_to("/bin/false")
    without_npm = {**building, "PATH": f"{work}/no-npm:{BARE['PATH']}"}
    run(*build, "--wheel", cwd=next((work / "unpacked").iterdir()), env=without_npm)
    shutil.rmtree(work / "unpacked")
    return next(work.glob("snipgate-*-py3-none-linux_*.whl"))


def assert_works_in(venv, python=""):
    shown = run(venv / "bin/python", "-c", USE, python, text=TABLE)
    assert shown == "forbidden-import\nn\n0\n1\n"
    assert_the_command_works(venv / "bin/snipgate")
    (package,) = venv.glob("lib/python3.??/site-packages/snipgate")
    assert_has_the_corpus(package / "corpus", ROOT)
    return package


def test_the_wheel_needs_no_other_package(wheel, tmp_path):
    run("/usr/bin/python3", "-m", "venv", "--without-pip", tmp_path)
    run(*PIP, "--python", tmp_path / "bin/python", "install", "--no-index", wheel)
    assert subprocess.run([tmp_path / "bin/python", "-c", "import numpy"]).returncode == 1
    package = assert_works_in(tmp_path, "/usr/bin/python3")
    assert f"=> {package}/libre2" in run("ldd", package / "libsnipgate.so")
    names = zipfile.ZipFile(wheel).namelist()
    assert {"snipgate/py.typed", "snipgate/notices/libre2", "snipgate/notices/icu"} <= set(names)


def test_pip_installs_from_a_git_url(repository, building, tmp_path):
    # With the build backend and pandas of this interpreter, since there may be no index.
    run(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", tmp_path)
    install = ("install", "--no-index", "--no-build-isolation", f"git+{repository.as_uri()}")
    run(tmp_path / "bin/python", *PIP[1:], *install, env=building)
    assert_works_in(tmp_path)
