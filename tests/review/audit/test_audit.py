"""`snipgate policy audit` on planted packages."""

import json
import os
import socket

import pytest

LEAKY = {
    "__init__.py": """
import colorsys as _colorsys, functools as _functools, os, subprocess as shell, sys as _sys
import numpy as _np
from os import system as launch

def area(width, height): return width * height
def secret(): ...

calculate = eval
restore = _np.load
later = _functools.partial(_np.save, "x")
shade = _colorsys.rgb_to_hsv
confide = secret
REGISTRY = {"first": [_sys]}

def save(table, filename): ...
def solve(expr): ...
def fetch(thing, label): return getattr(thing, label)

class Tool:
    blueprint = area.__code__
    def __init__(self): self.helper = os
    def size(self): return 3
    @property
    def caller(self): return _sys._getframe()
    def export(self, path): ...

class Dear:
    def __init__(self, price): self.till = os
""",
    "extra.py": "import importlib as loader\n",
}
FOUND = {
    ("leak", "planted.shell"),
    ("leak", "planted.REGISTRY[][]"),
    ("leak", "planted.Tool.blueprint"),
    ("leak", "planted.Tool().helper"),
    ("leak", "planted.Tool().caller"),
    ("leak", "planted.extra.loader"),
    ("forbidden-alias", "planted.launch"),
    ("forbidden-alias", "planted.calculate"),
    ("forbidden-alias", "planted.restore"),
    ("forbidden-alias", "planted.later"),
    ("forbidden-alias", "planted.shade"),
    ("forbidden-alias", "planted.confide"),
    ("suspect", "planted.save"),
    ("suspect", "planted.solve"),
    ("suspect", "planted.fetch"),
    ("suspect", "planted.Tool.export"),
}
POLICY = """
[imports]
allow = ["planted"]
deny = ["colorsys"]
[members]
deny = ["planted.secret"]
[result]
df = "optional"
"""


@pytest.fixture
def policy(tmp_path):
    path = tmp_path / "policy.toml"
    path.write_text(POLICY)
    return path


@pytest.fixture
def audit(snipgate, policy):
    def run(python):
        done = snipgate("policy", "audit", policy, "--python", python, "--format", "json")
        report = json.loads(done.stdout)
        assert (done.returncode, done.stderr) == (1 if report["problems"] else 0, "")
        assert (report["version"], report["clean"]) == (1, not report["problems"])
        return report

    return run


@pytest.fixture(scope="module")
def leaky(make_venv):
    return make_venv(LEAKY)


def places(report):
    return {(problem["kind"], problem["path"]) for problem in report["problems"]}


def test_finds_each_leak_of_a_library_without_a_table(audit, leaky):
    # Not `planted.os` or `planted.secret`, which the checker refuses.
    assert places(audit(leaky)) == FOUND


def test_a_starting_table_closes_the_leaks(snipgate, audit, leaky, policy, tmp_path):
    def allowed(expression):
        source = f"import planted\nx = {expression}\n"
        return snipgate("check", "--policy", policy, "-", input=source).returncode == 0

    leaks = ["shell", "calculate", "REGISTRY", "Tool().helper", "extra.loader", "save(1, 'x')"]
    assert all(allowed(f"planted.{leak}") for leak in leaks)
    folder = tmp_path / "tables"
    generate = ["policy", "tables", "--python", leaky, "--out", folder, "planted"]
    assert snipgate(*generate, "--check").returncode == 1
    assert not folder.exists()
    assert snipgate(*generate).returncode == 0
    policy.write_text(POLICY + '[libraries]\ntables = ["tables"]\n')
    assert allowed("planted.area(2, 3) + planted.Tool().size()")
    assert [leak for leak in leaks if allowed(f"planted.{leak}")] == []
    # A table holds for any policy, so it knows nothing of what this one denies. And a name alone
    # refuses no call, so those suspects are left for the review.
    assert allowed("planted.solve('x + 1')")
    assert places(audit(leaky)) == {
        ("forbidden-alias", "planted.confide"),
        ("suspect", "planted.solve"),
        ("suspect", "planted.fetch"),
    }

    # The review: a record, and an object that only a call with arguments gives.
    reviewed = folder / "libraries/planted.toml"
    known = ["planted.confide", "planted.solve(expr)", "planted.fetch(label)"]
    text = reviewed.read_text() + f'[[audit]]\nreason = "Known."\nharmless = {known}\n'
    reviewed.write_text(text)
    (folder / "samples").mkdir()
    (folder / "samples/planted.py").write_text(
        "import planted\ndef samples(): return [planted.Dear(1)]\n"
    )
    assert snipgate(*generate).returncode == 0
    assert reviewed.read_text() == text
    assert places(audit(leaky)) == {("leak", "<planted.Dear>.till")}


def test_an_absent_library_is_skipped(audit, pythons):
    report = audit(pythons[0])
    assert (report["skipped"], report["problems"]) == (["planted"], [])


@pytest.mark.parametrize(
    ("source", "kind", "words"),
    [
        ("import planted_dependency", "broken-library", "planted_dependency"),
        ("raise SystemExit(0)", "broken-library", "SystemExit"),
        ("import os; os._exit(0)", "broken-crawl", "importing planted"),
        ("import os; os.abort()", "broken-crawl", "importing planted (crash)"),
        (r"import os; os.write(4, b'\x27\x0c\0\0\0{\"answer\":1}')", "broken-crawl", "malformed"),
        (
            r"import os; os.write(4, b'\x27\0\0\1\0' + b'[' * 65536)",
            "broken-crawl",
            "malformed",
        ),
    ],
    ids=["dependency", "exits", "vanishes", "crashes", "forged", "nested"],
)
def test_a_library_that_breaks_the_crawl_is_a_problem(audit, make_venv, source, kind, words):
    (problem,) = audit(make_venv({"__init__.py": source}))["problems"]
    assert problem["kind"] == kind
    assert words in problem["message"]


def test_the_import_runs_in_the_sandbox(audit, make_venv, tmp_path):
    secret, written = tmp_path / "secret", tmp_path / "written"
    secret.write_text("canary")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        source = f"""
import os, socket
def attempt(act):
    try:
        act()
    except OSError:
        return "stopped"
    return "passed"
raise ImportError(" ".join(map(attempt, [
    lambda: open({str(secret)!r}).read(),
    lambda: open({str(written)!r}, "w"),
    lambda: socket.socket().connect({listener.getsockname()!r}),
    lambda: os.fork() or os._exit(0),
])))
"""
        (problem,) = audit(make_venv({"__init__.py": source}))["problems"]
    assert "ImportError: stopped stopped stopped stopped" in problem["message"]
    assert not written.exists()


def test_text_is_escaped_and_a_terminal_sees_progress(snipgate, make_venv, policy, terminal):
    python = make_venv({"__init__.py": "import os as _os\nglobals()['a\\x1b[2J'] = _os\n"})
    arguments = ["policy", "audit", policy, "--python", python]
    done = snipgate(*arguments, stderr=terminal, env={**os.environ, "TERM": "xterm"})
    progress = terminal.close()
    assert done.returncode == 1
    assert "leak: planted.a" in done.stdout
    assert "\x1b" not in done.stdout
    assert "importing" in progress
    assert progress.endswith("\r\x1b[K")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["data", "plot"], 2, "plot"),
        (["plott"], 2, "plot"),
        (["absent.toml"], 2, "absent.toml"),
        (["data", "--format", "agent"], 2, "--format"),
        (["data", "--python", "/nonexistent/python"], 3, "cannot be started"),
    ],
)
def test_bad_input_names_its_cause(snipgate, arguments, status, words):
    done = snipgate("policy", "audit", *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr
