"""scripts/generate-tables on a small planted package."""

import os
import subprocess
import sys

import pytest
import tomllib

PACKAGE = {
    "__init__.py": """
import os
from os import getcwd
from planted import maths as calc

LIMIT = 3
_hidden = 4
def save(path): raise SystemExit("the generator called a member")
store = save
def test(): ...
if os.environ.get("PLANTED_RELEASE") == "2":
    def added(): ...
    def changed(): ...
else:
    class changed: ...

class Table:
    def mean(self): ...
    def label(self): ...
    def _private(self): ...
    @classmethod
    def build(cls): ...
    @property
    def size(self): raise SystemExit("the generator read a property")

class Column:
    label = property(lambda self: "", lambda self, value: None)

class _Polynomial:
    def __call__(self): ...
    def __iter__(self): ...
polynomial = _Polynomial()
""",
    "maths.py": """
__all__ = ["lazy", "shell", "sine"]
def sine(): ...
def undeclared(): ...
def __getattr__(name):
    if name == "lazy":
        return sine
    if name == "shell":
        return __import__("subprocess")
    raise AttributeError(name)
""",
    "files.py": "def read(): ...\ndef remove(): ...\n",
    "moved.py": """
import os
from planted import save as keep

__all__ = []
if os.environ.get("PLANTED_RELEASE") == "2":
    __all__ = ["keep"]
    def keep(): ...
""",
    "internal.py": "",
    "broken.py": "import planted_dependency\n",
    "wide.py": "globals().update({f'member_{n}': n for n in range(80)})\n",
}
LIBRARY = """
format = 1
modules = ["planted", "planted.files", "planted.maths", "planted.wide"]
omit = ["planted.test"]
only = { "planted.files" = ["read"] }

[[entry]]
members = ["planted.save"]
needs = ["write-file"]
"""


class Project:
    def __init__(self, root, script):
        self.root, self.script = root, script
        self.library = root / "libraries/planted.toml"
        self.members = root / "members/planted.toml"

    def generate(self, *arguments):
        return subprocess.run(
            [self.script, "--policies", self.root, *arguments],
            env={**os.environ, "PYTHONPATH": str(self.root)},
            capture_output=True,
            text=True,
        )

    def table(self, *pythons):
        done = self.generate(*pythons)
        assert done.returncode == 0, done.stderr
        return tomllib.loads(self.members.read_text())

    def second_release(self):
        python = self.root / "python2"
        python.write_text(f'#!/bin/sh\nPLANTED_RELEASE=2 exec "{sys.executable}" "$@"\n')
        python.chmod(0o755)
        return python


@pytest.fixture
def project(tmp_path, policies):
    for folder in ("planted", "libraries"):
        (tmp_path / folder).mkdir()
    for name, source in PACKAGE.items():
        (tmp_path / "planted" / name).write_text(source)
    planted = Project(tmp_path, policies.parent / "scripts/generate-tables")
    planted.library.write_text(LIBRARY)
    return planted


def test_lists_a_package_without_what_it_imported_hid_or_omits(project):
    table = project.table(sys.executable)
    assert table["modules"]["planted"] == {
        "modules": {
            "calc": "planted.maths",
            "files": "planted.files",
            "maths": "planted.maths",
            "wide": "planted.wide",
        },
        "classes": "Column Table changed",
        "functions": "save store",
        "values": "LIMIT polynomial",
        "same": {"store": "planted.save"},
    }
    assert table["modules"]["planted.maths"] == {"functions": "lazy sine"}
    assert table["modules"]["planted.files"] == {"functions": "read"}
    assert table["methods"] == "build mean"
    assert "module_names" not in table


def test_wraps_long_lists_without_changing_them(project):
    values = project.table(sys.executable)["modules"]["planted.wide"]["values"]
    assert values == " ".join(sorted(f"member_{n}" for n in range(80)))
    assert max(map(len, project.members.read_text().splitlines())) <= 100


def test_joins_releases_in_any_order_and_keeps_the_weaker_kind(project):
    second = project.second_release()
    module = project.table(sys.executable, second)["modules"]["planted"]
    assert module["classes"] == "Column Table"
    assert module["functions"] == "added changed save store"
    assert project.generate("--check", second, sys.executable).returncode == 0


def test_an_alias_counts_in_a_release_that_does_not_declare_it(project):
    project.library.write_text(LIBRARY.replace('"planted.wide"', '"planted.moved"'))
    module = project.table(sys.executable, project.second_release())["modules"]["planted.moved"]
    assert module == {"functions": "keep", "same": {"keep": "planted.save"}}


def test_check_is_exact_and_writes_nothing(project):
    assert project.generate("--check", sys.executable).returncode == 1
    assert not project.members.exists()
    project.table(sys.executable)
    before = project.members.read_text()
    done = project.generate("--check", sys.executable, project.second_release())
    assert (done.returncode, project.members.read_text()) == (1, before)
    assert "planted.toml is out of date" in done.stdout


@pytest.mark.parametrize(
    ("library", "message"),
    [
        (
            LIBRARY.replace('"planted.wide"', '"planted.absent"'),
            "no interpreter has planted.absent",
        ),
        (LIBRARY.replace('"planted.wide"', '"planted.broken"'), "planted_dependency"),
        (LIBRARY.replace('"planted.files" =', '"planted.file" ='), "not in `modules`"),
        (LIBRARY.replace("format = 1", "format = 2"), "`format` must be 1"),
        (LIBRARY + '[[entry]]\nmembers = ["planted.store"]\nparses = true\n', "are one object"),
        (LIBRARY + "[", "planted.toml"),
    ],
    ids=["absent", "broken", "misspelt", "format", "split-entries", "syntax"],
)
def test_refuses_to_write_a_doubtful_table(project, library, message):
    project.library.write_text(library)
    done = project.generate(sys.executable)
    assert done.returncode == 2
    assert message in done.stderr
    assert not project.members.exists()


def test_reports_an_interpreter_that_does_not_start(project):
    done = project.generate(project.root / "no-python")
    assert done.returncode == 2
    assert "gave no survey" in done.stderr
