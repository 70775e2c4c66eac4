"""`snipgate policy tables` on a small planted package."""

import json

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
if RELEASE == 2:
    def added(path, count, file): ...
    def changed(): ...
else:
    class changed: ...

class Table:
    def mean(self): ...
    def label(self): ...
    if RELEASE == 2:
        export_all = None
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
    "days.py": """
from collections import namedtuple
from json import JSONDecodeError

__all__ = ["MO"]
class _Day:
    def __call__(self, n): ...
MO = MONDAY = _Day()
WEEK = (MO, 7)
HOURS, DEBUG, CACHE, TOOLS, scratch = 24, False, {}, (print,), 1
Span = namedtuple("Span", "start end")
class LateWarning(UserWarning): ...
class Clock: ...
def documented(): ...
""",
    "tools/__init__.py": "if RELEASE == 2:\n    from planted.tools.mix import mix\n",
    "tools/mix.py": "def mix(): ...\n",
    "files.py": "def read(): ...\ndef remove(): ...\n",
    "moved.py": """
from planted import save as keep

__all__ = []
if RELEASE == 2:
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
SAVE_RULE = 'arguments = [{ position = 0, name = "path", kind = "path" }]\n'
OF_THE_SECOND_RELEASE = """
[[entry]]
members = ["planted.added"]
arguments = [{ position = 1, name = "count", kind = "absent" }]

[[entry]]
attributes = ["export_all"]
needs = ["write-file"]

[[audit]]
reason = "It is a label."
harmless = ["planted.add*(file)"]
"""
MISSPELT = """
[[entry]]
members = ["planted.addded"]
attributes = ["expoort"]
needs = ["write-file"]

[[entry]]
members = ["planted.added"]
arguments = [
  { position = 1, name = "cuont", kind = "absent" },
  { position = 5, name = "path", kind = "path" },
]

[[audit]]
reason = "It is a label."
harmless = ["planted.added(fiel)"]
"""


class Project:
    def __init__(self, root, snipgate, releases):
        self.root, self.snipgate = root, snipgate
        self.first, self.second = releases
        self.library = root / "libraries/planted.toml"
        self.members = root / "members/planted.toml"

    def generate(self, *pythons, options=()):
        named = [word for python in pythons for word in ("--python", python)]
        return self.snipgate("policy", "tables", "--out", self.root, *named, *options)

    def table(self, *pythons):
        done = self.generate(*pythons)
        assert done.returncode == 0, done.stderr
        return tomllib.loads(self.members.read_text())

    def audit(self, python):
        policy = self.root / "policy.toml"
        policy.write_text('[imports]\nallow = ["planted"]\n[libraries]\ntables = ["."]\n')
        done = self.snipgate("policy", "audit", policy, "--python", python, "--format", "json")
        return {(it["kind"], it["subject"]) for it in json.loads(done.stdout)["problems"]}


@pytest.fixture(scope="module")
def releases(make_venv):
    return [
        make_venv({name: text.replace("RELEASE", release) for name, text in PACKAGE.items()})
        for release in "12"
    ]


@pytest.fixture
def project(tmp_path, snipgate, releases):
    planted = Project(tmp_path, snipgate, releases)
    planted.library.parent.mkdir()
    planted.library.write_text(LIBRARY)
    return planted


def test_lists_a_package_without_what_it_imported_hid_or_omits(project):
    table = project.table(project.first)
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


def test_lists_undeclared_data_and_what_only_adds(project):
    library = LIBRARY.replace('"planted.wide"', '"planted.days"')
    project.library.write_text(library)
    found = {"classes": "LateWarning Span", "functions": "MO MONDAY", "values": "HOURS WEEK"}
    assert project.table(project.first)["modules"]["planted.days"] == found
    only = 'only = { "planted.days" = ["*", "documented"],'
    project.library.write_text(library.replace("only = {", only) + SAVE_RULE)
    found["functions"] += " documented"
    assert project.table(project.first)["modules"]["planted.days"] == found
    assert project.audit(project.first) == set()


def test_omits_a_name_from_every_module_below_a_star(project):
    omit = '"planted.test", "planted.*.sine", "planted.*.cosine"'
    project.library.write_text(LIBRARY.replace('"planted.test"', omit) + SAVE_RULE)
    assert project.table(project.first)["modules"]["planted.maths"] == {"functions": "lazy"}
    assert project.audit(project.first) == {("dead-entry", "planted.*.cosine")}


def test_a_module_that_one_release_hides_behind_its_function_stays_a_module(project):
    project.library.write_text(
        LIBRARY.replace('"planted.wide"', '"planted.tools", "planted.tools.mix"')
    )
    module = project.table(project.first, project.second)["modules"]["planted.tools"]
    assert module == {"modules": {"mix": "planted.tools.mix"}}


def test_wraps_long_lists_without_changing_them(project):
    values = project.table(project.first)["modules"]["planted.wide"]["values"]
    assert values == " ".join(sorted(f"member_{n}" for n in range(80)))
    assert max(map(len, project.members.read_text().splitlines())) <= 100


def test_joins_releases_in_any_order_and_keeps_the_weaker_kind(project):
    module = project.table(project.first, project.second)["modules"]["planted"]
    assert module["classes"] == "Column Table"
    assert module["functions"] == "added changed save store"
    assert project.generate(project.second, project.first, options=["--check"]).returncode == 0


def test_an_alias_counts_in_a_release_that_does_not_declare_it(project):
    project.library.write_text(LIBRARY.replace('"planted.wide"', '"planted.moved"'))
    module = project.table(project.first, project.second)["modules"]["planted.moved"]
    assert module == {"functions": "keep", "same": {"keep": "planted.save"}}


def test_check_is_exact_and_writes_nothing(project):
    assert project.generate(project.first, options=["--check"]).returncode == 1
    assert not project.members.exists()
    project.table(project.first)
    before = project.members.read_text()
    done = project.generate(project.first, project.second, options=["--check"])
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
        (LIBRARY.replace("format = 1", "format = 2"), "`format`"),
        (LIBRARY + '[[entry]]\nmembers = ["planted.store"]\nparses = true\n', "are one object"),
        (LIBRARY + "[", "planted.toml"),
        (LIBRARY + '[[audit]]\nharmless = ["planted.save"]\n', "reason` is missing"),
        (LIBRARY + '[[audit]]\nreason = "All."\nharmless = ["*"]\n', "not of the form"),
    ],
    ids=["absent", "broken", "misspelt", "format", "split-entries", "syntax", "reason", "record"],
)
def test_refuses_to_write_a_doubtful_table(project, library, message):
    project.library.write_text(library)
    done = project.generate(project.first)
    assert done.returncode == 2
    assert message in done.stderr
    assert not project.members.exists()


def test_only_writes_one_table(project):
    (project.root / "libraries/other.toml").write_text(
        'format = 1\noptional = true\nmodules = ["planted.broken"]\n'
    )
    assert project.generate(project.first, options=["--only", "planted"]).returncode == 0
    assert list(project.members.parent.iterdir()) == [project.members]
    done = project.generate(project.first, options=["--only", "plant"])
    assert done.returncode == 2
    assert "there is no table `plant`" in done.stderr


@pytest.mark.parametrize(
    ("module", "message"),
    [
        ("not_installed", "no interpreter has not_installed"),
        ("numpy", "has a built-in table"),
        ("../up", "is not the name of a module"),
        ("planted.internal", "add it to `modules`"),
    ],
)
def test_starts_no_table_for_a_wrong_module(project, module, message):
    done = project.generate(project.first, options=[module])
    assert done.returncode == 2
    assert message in done.stderr
    assert list(project.root.rglob("*.toml")) == [project.library]


def test_reports_an_interpreter_that_does_not_start(project):
    done = project.generate(project.root / "no-python")
    assert done.returncode == 3
    assert "cannot be started" in done.stderr


def test_the_audit_sees_that_a_table_is_from_another_release(project):
    project.library.write_text(LIBRARY + SAVE_RULE)
    project.table(project.first)
    assert project.audit(project.first) == set()
    assert project.audit(project.second) == {
        ("missing-member", "planted.added"),
        ("wrong-kind", "planted.changed"),
    }


def test_the_audit_tells_another_release_from_a_misspelling(project):
    project.library.write_text(LIBRARY + SAVE_RULE + OF_THE_SECOND_RELEASE + MISSPELT)
    project.table(project.first, project.second)
    misspelt = {
        ("dead-entry", "planted.addded"),
        ("dead-entry", "*.expoort"),
        ("dead-entry", "planted.added(cuont@1)"),
        ("dead-entry", "planted.added(path@5)"),
        ("dead-record", "planted.added(fiel)"),
    }
    assert project.audit(project.first) == misspelt
    assert project.audit(project.second) == misspelt | {("misplaced-rule", "planted.added(path)")}
