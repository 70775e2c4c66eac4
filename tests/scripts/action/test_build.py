"""The gate alone, as scripts/action/build leaves it, and the key under which it is cached."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

MISSING = ["run", "mcp", "serve", "records", "doctor", "corpus", "policy audit", "policy tables"]


@pytest.mark.parametrize("command", MISSING)
@pytest.mark.parametrize("rest", ["", "--help", "--format json check a.py"])
def test_a_missing_command_says_so(gate, command, rest):
    done = gate(*command.split(), *rest.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert f"`{command}` needs the whole program" in done.stderr


def test_help_and_completions_offer_what_is_there(gate):
    expected = ["check", "classify", "explain", "policy", "completions"]
    listed = gate("--help").stdout.lower().partition("subcommands:")[2]
    assert re.findall(r"(?m)^  (\w+)", listed) == expected
    assert re.findall(r"(?m)^\w+", gate("completions", "--for", "").stdout) == expected


def test_a_restored_copy_needs_only_the_c_library(gate):
    restored = shutil.copytree(Path(gate.program).parent, gate.folder / "restored")
    needed = re.findall(
        r"=> (.+)", subprocess.check_output(["ldd", restored / "snipgate"], text=True)
    )
    outside = [it for it in needed if not it.startswith(str(restored))]
    assert len(outside) < len(needed)
    assert [it for it in outside if not re.search(r"/lib(c|m)\.so", it)] == []


def files_read_by_the_build(gate):
    build = Path(gate.program).parents[1]

    def ninja(*words):
        return subprocess.check_output(["ninja", "-C", build, "-t", *words], text=True).split()

    inputs = ninja("inputs", "snipgate")
    headers = ninja("deps", *(it for it in inputs if it.endswith(".o")))
    paths = {(build / it).resolve() for it in {*inputs, *headers}}
    ours = (it for it in paths if it.is_relative_to(gate.root) and not it.is_relative_to(build))
    return {str(it.relative_to(gate.root)) for it in ours if it.is_file()}


def test_the_key_follows_what_the_build_reads_and_little_else(gate):
    # This takes the place of sha256sum, and notes which files it is given.
    gate.write("bin/sha256sum", f'#!/bin/sh\nprintf "%s\\n" "$@" >>{gate.folder}/hashed\ncat\n')
    (gate.folder / "bin/sha256sum").chmod(0o755)
    environment = {"PATH": f"{gate.folder}/bin:/usr/bin:/bin"}
    subprocess.run([gate.root / "scripts/action/cache-key"], env=environment, check=True)
    hashed = set((gate.folder / "hashed").read_text().split())
    read = files_read_by_the_build(gate)
    assert {"rules/registry.cpp", "base/contains.h", "policies/lint.toml"} <= read
    assert read - hashed == set()
    assert [
        it for it in hashed if re.match(r"docs|tests|executor|python|.*(README|running/)", it)
    ] == []
