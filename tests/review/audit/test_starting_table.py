"""A table from `policy tables` lets everyday calls pass, and checks the paths in them."""

import pytest

PACKAGE = """
import pathlib, threading

def read_sheet(source): ...
def write_sheet(sheet, path): ...
store = write_sheet
def from_edges(table, source): ...
def is_path(graph, path): ...
def evaluate(expr, backend=None, workers=1): ...

class Sheet:
    def __init__(self, template_file=None):
        self.lock, self.folder = threading.Lock(), pathlib.PurePath()
        self.values = eval
    def add_picture(self, image_path): ...
    def add_link(self, url): ...
    def replace(self, file): ...
    def filter(self, expr): ...
    def new(self, filename): ...
    def xpath(self, path): ...
"""
PRELUDE = "import planted, pandas as pd\nsheet, t = planted.Sheet(), pd.DataFrame()\n"
EVERYDAY = """
planted.write_sheet(planted.read_sheet("in.txt"), f"out/{len(t)}.txt")
planted.is_path(t, ["/", "/usr"]), planted.evaluate("x + 1", backend="fast", workers=2)
sheet.add_picture("logo.png"), sheet.add_link("https://example.org/"), sheet.xpath("//row")
sheet.filter("x > 1"), sheet.lock, sheet.folder, isinstance(sheet, planted.Sheet)
t.replace("/", "-"), t.filter(["a"]), t.values, t.new
def first(of: planted.Sheet) -> planted.Sheet: ...
"""
OUTSIDE = [
    "planted.read_sheet('/etc/passwd')",
    "planted.write_sheet(sheet, '../a')",
    "planted.store(sheet, path='/tmp/a')",
    "planted.Sheet('/etc/passwd')",
    "sheet.add_picture('/etc/passwd')",
]


@pytest.fixture(scope="module")
def check(snipgate, make_venv, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    python = make_venv({"__init__.py": PACKAGE})
    done = snipgate("policy", "tables", "--python", python, "--out", folder, "planted")
    assert done.returncode == 0, done.stderr

    def run(parent, source):
        policy = folder / "policy.toml"
        policy.write_text(
            f'extends = "{parent}"\nimports.allow = ["planted"]\nlibraries.tables = ["."]\n'
        )
        return snipgate("check", "--policy", policy, "-", input=PRELUDE + source)

    return run


def test_everyday_calls_pass(check):
    done = check("analysis", EVERYDAY)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("call", OUTSIDE)
def test_a_path_outside_the_workspace_is_refused(check, call):
    assert "unsafe-path" in check("analysis", call).stdout


def test_readers_and_writers_need_their_capability(check):
    assert check("plot", "planted.write_sheet(planted.from_edges(t, 'a'), 'a.txt')").returncode == 0
    assert "file-access" in check("plot", "planted.read_sheet('a.txt')").stdout
