"""`cmake --install`, and the .deb."""

import re
import shutil
from pathlib import Path

import pytest
from installed import assert_has_the_corpus, assert_the_command_works, run


@pytest.fixture
def build(gate):
    return Path(gate.program).parent


def assert_programs_can_use(gate, prefix):
    shutil.copytree(gate.root / "examples/embedding", gate.folder / "mine")
    strict = "-Wall -Wextra -Wpedantic -Werror"
    options = [f"-DCMAKE_C_FLAGS={strict} -std=c99", f"-DCMAKE_CXX_FLAGS={strict}"]
    options.append(f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "-S", "mine", "-B", "made", "-G", "Ninja", *options, cwd=gate.folder)
    run("cmake", "--build", "made", cwd=gate.folder)
    for program in (gate.folder / "made/from_cpp", gate.folder / "made/from_c"):
        assert f"=> {prefix}/lib" in run("ldd", program)
        shown = run(program)
        assert "forbidden-import" in shown
        assert shown.endswith("\nregion,amount\nnorth,8\n")


def test_an_installation_serves_cpp_and_c(gate, build):
    # Moved, so that nothing can depend on where it was put.
    run("cmake", "--install", build, "--prefix", gate.folder / "first")
    prefix = (gate.folder / "first").rename(gate.folder / "second")
    assert_the_command_works(prefix / "bin/snipgate")
    assert_has_the_corpus(prefix / "share/snipgate/corpus", gate.root)
    assert_programs_can_use(gate, prefix)


def test_the_deb_has_the_same_and_names_what_it_needs(gate, build):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", gate.folder)
    (package,) = gate.folder.glob("snipgate_*.deb")
    needs = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in needs for name in ("libseccomp2", "libre2", "libc6"))
    run("dpkg-deb", "--extract", package, gate.folder / "root")
    assert_the_command_works(gate.folder / "root/usr/bin/snipgate")
    assert_programs_can_use(gate, gate.folder / "root/usr")


def test_the_library_shows_what_the_headers_declare_and_no_more(gate, build):
    folders = ["base", "api", "review/audit"]
    headers = [it for name in folders for it in (gate.root / name).glob("include/snipgate/*.h")]
    text = "".join(it.read_text() for it in headers)
    declared = set(re.findall(r"(?m)^[\w:][^(){}=;\n]* (\w+)\(", text))
    shown = run("nm", "--dynamic", "--defined-only", "--demangle", build / "api/libsnipgate.so")
    names = set(re.findall(r"(?m)^\w+ \w ([\w:~]+)", shown))
    classes = ("Validator", "Runner", "HostReport", "PromptReview", "ResultTable", "ColumnCells")
    classes += ("History", "Session")
    assert not any("::State::" in it for it in names)
    members = {it for it in names if it.startswith(tuple(f"snipgate::{c}::" for c in classes))}
    assert {it.removeprefix("snipgate::") for it in names - members} == declared
