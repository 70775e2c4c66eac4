"""Runs the examples in the README and the guides, and compares what they print with the page.

A page's fenced blocks run in order, in one scratch folder:

    ```console           each `$ ` line runs in a new shell, and must print the lines below it
    ```pycon             a doctest
    ```python            is executed, in the same namespace as the doctests
    ```toml title="F"    is written to the file F, whatever its language

In the expected output, `...` stands for any text. Other blocks are not run.
"""

import doctest
import os
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).resolve().parents[2]
AGENT_GUIDE = ROOT / "docs/guides/agent-tool.md"
PAGES = [
    ROOT / "README.md",
    ROOT / "docs/reference/sessions.md",
    *sorted(ROOT.glob("docs/guides/*.md")),
]
BLOCK = re.compile(r'^(`{3,})(\w*)(?: title="(.+?)")?\n(.*?)^\1$', re.MULTILINE | re.DOTALL)


@pytest.fixture
def scratch_folder(gate, monkeypatch):
    """Makes the program `snipgate` and `build/snipgate`, and hides the user's git settings."""
    build = gate.folder / "build"
    build.mkdir()
    (build / "snipgate").symlink_to(Path(gate.program).resolve())
    monkeypatch.chdir(gate.folder)
    monkeypatch.setenv("PATH", str(build), prepend=os.pathsep)
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    gate.write("gitconfig", "[user]\nname = Reader\nemail = reader@example.org\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(gate.folder / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


def run_console(block):
    before, *examples = re.split(r"(?m)^\$ ", block)
    assert examples and not before, f"a console block must start with a command:\n{block}"
    for example in examples:
        command, _, expected = example.partition("\n")
        printed = subprocess.run(
            ["bash", "-c", command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        ).stdout
        pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", expected)))
        assert re.fullmatch(pattern, printed, re.DOTALL), f"$ {command}\n{printed}"


def run_doctest(block, namespace):
    test = doctest.DocTestParser().get_doctest(block, namespace, "example", None, 0)
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    result = runner.run(test, out=report.append, clear_globs=False)
    assert result.attempted and not result.failed, "".join(report)
    namespace.update(test.globs)


def run_page(page):
    """Returns the names that the page's Python defined."""
    namespace = {}
    blocks = BLOCK.findall(page.read_text("utf-8"))
    assert {"console", "pycon"} & {language for _, language, _, _ in blocks}
    for _, language, file_name, block in blocks:
        if file_name:
            Path(file_name).write_text(block, "utf-8")
        elif language == "console":
            run_console(block)
        elif language == "pycon":
            run_doctest(block, namespace)
        elif language == "python":
            exec(block, namespace)
    return namespace


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_print_what_the_page_shows(scratch_folder, page):
    namespace = run_page(page)
    if page == AGENT_GUIDE:
        check_the_agent_loop(namespace["ask"])


def check_the_agent_loop(ask):
    """The guide's loop needs a model, so a script stands in for one."""
    attempts = ["import socket", "df = sales.groupby('region').sum()"]
    results = []

    def create(messages, **_):
        if len(messages) > 1:
            results.extend(messages[-1]["content"])
        if not attempts:
            return SimpleNamespace(content=[SimpleNamespace(type="text", text="Done.")])
        call = SimpleNamespace(type="tool_use", id="call", input={"code": attempts.pop(0)})
        return SimpleNamespace(content=[call])

    reply = ask(SimpleNamespace(messages=SimpleNamespace(create=create)), "model", "question")
    assert reply.content[0].text == "Done."
    assert [result["is_error"] for result in results] == [True, False]
    assert re.search(r"north +8", results[1]["content"][0]["text"])


def test_output_that_differs_from_the_page_fails():
    with pytest.raises(AssertionError, match="two"):
        run_console("$ echo one; echo two\none\n")
    with pytest.raises(AssertionError, match="Expected"):
        run_doctest(">>> 1 + 1\n3\n", {})
