"""What Python 3.15 adds, in real sandboxes. Its test environment has numpy, and no pandas."""

import pytest
from conftest import RUNTIMES

import snipgate

# As `notebook`, under which `exec` takes text past the check and so leaves it to the guard.
POLICY = """extends = "analysis"
imports.allow = ["argparse", "concurrent.futures", "inspect.signature", "tomllib", "xml.dom"]
imports.deny = ["pandas", "scipy", "matplotlib", "seaborn", "sklearn", "statsmodels", "pyarrow",
                "openpyxl"]
language.dynamic = true
capabilities.grant = ["evaluate", "reflect"]
guard.trips = ["open", "import", "directory", "ctypes", "process", "socket"]
"""


@pytest.fixture(scope="module")
def policy(tmp_path_factory):
    path = tmp_path_factory.mktemp("policy") / "policy.toml"
    path.write_text(POLICY)
    return path


@pytest.fixture(scope="module")
def sandbox(policy, newest):
    with snipgate.Sandbox(policy=policy, python=newest) as sandbox:
        yield sandbox


NEW_SYNTAX = """lazy import numpy as np
lazy from math.integer import isqrt
match isqrt(4):
    case +2:
        rows = [*row for row in np.eye(2, dtype=int)]
result = frozendict(rows=rows, **{**it for it in [{"a": 1}, {"b": repr(sentinel("B"))}]})
"""


def test_the_new_syntax_and_builtins_run(sandbox):
    run = sandbox.run(NEW_SYNTAX)
    assert run.result == {"rows": [1, 0, 0, 1], "a": 1, "b": "B"}, run.feedback()


def test_an_older_interpreter_refuses_the_new_syntax(policy):
    with snipgate.Sandbox(policy=policy, python=RUNTIMES[0]) as older:
        run = older.run(NEW_SYNTAX)
    assert [it.rule for it in run.findings] == ["newer-syntax"]
    assert "needs Python 3.15" in run.feedback()


@pytest.mark.parametrize(
    "code",
    [
        "lazy import subprocess",
        # The interpreter would take these from a loaded module, and not call `__import__`.
        "lazy from _thread import get_ident\nget_ident()",
        "__lazy_modules__ = ['_thread']\nfrom _thread import get_ident\nget_ident()",
        "import sys\nsys.set_lazy_imports('all')\nfrom _thread import get_ident\nget_ident()",
        "__lazy_import__('_thread')",
    ],
)
def test_the_guard_judges_a_lazy_import_as_any_other(sandbox, code):
    run = sandbox.run(f"exec({code!r})")
    assert (run.status, run.error.type) == ("violation", "guard-import")


def test_a_lazy_import_leaves_no_placeholder(sandbox):
    run = sandbox.run(
        "lazy import xml.dom\nlazy from IPython.display import Markdown\n"
        "result = [type(globals()[name]).__name__ for name in ('xml', 'Markdown')]"
    )
    assert run.result == ["module", "type"], run.feedback()


def test_the_standard_library_resolves_its_own_lazy_imports(sandbox):
    run = sandbox.run("""
import argparse, collections, concurrent.futures, contextlib, dataclasses, difflib, pathlib
import tomllib, traceback, typing
@dataclasses.dataclass
class Row:
    names: "typing.ClassVar[int]"
    values: list
class Pair(typing.NamedTuple):
    left: int
@contextlib.contextmanager
def nothing():
    yield
@nothing()
def fail():
    return 1 / 0
try:
    fail()
except ZeroDivisionError:
    assert "ZeroDivisionError" in traceback.format_exc()
assert dataclasses.asdict(Row([Pair(1)])) == {"values": [(1,)]}
assert collections.Counter("aab").most_common(1) == [("a", 2)]
assert "usage" in argparse.ArgumentParser(prog="a").format_help()
assert list(difflib.unified_diff(["a"], ["b"])) and tomllib.loads("a = 1.5") == {"a": 1.5}
pathlib.Path("a.txt").write_text("é")
with concurrent.futures.ThreadPoolExecutor(1) as pool:
    result = [pool.submit(it.read_text).result() for it in pathlib.Path().glob("*.txt")]
""")
    assert run.result == ["é"], run.feedback()


def test_cells_build_on_a_lazy_import(policy, newest):
    with snipgate.Session(policy=policy, python=newest) as session:
        assert session.run("lazy import os\nlazy from math import tau").ok
        assert [it.text for it in session.run("frozendict(a=[round(tau)])").displays] == [
            "frozendict({'a': [6]})"
        ]
        assert session.run("os.system('true')").status == "denied"
        # As text, this would be too large for any memory.
        large = "it = 0\nfor _ in range(60):\n    it = frozendict(a=it, b=it)\nit"
        assert session.run(large).displays[0].text.startswith("frozendict({'a': frozendict({")


@pytest.fixture(scope="module")
def strict(tmp_path_factory, newest):
    policy = tmp_path_factory.mktemp("policy") / "strict.toml"
    policy.write_text("""extends = "data"
imports = { allow = ["multiprocessing"], deny = ["pandas", "scipy"] }
members.allow = ["difflib.get_theme"]
result.df = "ignored"
""")
    with snipgate.Sandbox(policy=policy, python=newest) as sandbox:
        yield sandbox


def test_a_resolved_import_is_no_change_to_a_library(strict):
    run = strict.run(
        "import collections, dataclasses, difflib\ndifflib.get_theme()\n"
        "collections.Counter('aab').most_common(1)\ncollections.UserDict().copy()"
    )
    assert run.ok, run.feedback()


def test_the_guard_finds_a_change_to_what_a_library_imports_lazily(strict):
    run = strict.run("import copy, difflib\ncopy.copy(difflib.get_theme).label = 1")
    assert run.error.type == "guard-library-store"


def test_a_process_pool_is_a_clear_error(strict):
    assert strict.run("import multiprocessing\nmultiprocessing.Pool(2)").error.type == "parallelism"
