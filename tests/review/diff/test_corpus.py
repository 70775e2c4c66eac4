"""`--corpus` reads what `check` reads, and fails where it proves nothing."""

import json

import pytest

DIFF = ("policy", "diff", "analysis", "new.toml")
USE = "import heapq\n"
FENCED = f"```python\n{USE}```\n"


def lines(*replies, key="output"):
    return "".join(json.dumps({key: reply}) + "\n" for reply in replies)


@pytest.fixture(autouse=True)
def stricter_policy(gate):
    gate.write("new.toml", 'extends = "analysis"\nimports.deny = ["heapq"]\n')


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("o.jsonl", lines("print(1)", FENCED), ()),
        ("o.log", lines(USE, key="a.b"), ("--include", "*.log", "--as", "jsonl", "--field", "a.b")),
        ("n.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": USE}]}), ()),
        ("p.md", FENCED, ("--prompts",)),
    ],
)
def test_each_kind_of_file_is_compared(gate, name, text, words):
    gate.write(f"ours/{name}", text)
    status, report = gate.json(*DIFF, "--corpus", "ours", *words)
    assert (status, [it["path"] for it in report["snippets"]]) == (1, [f"ours/{name}"])


def test_an_accepted_output_may_move_but_not_change(gate):
    accept = (*DIFF, "--corpus", gate.write("o.jsonl", lines(USE, USE)), "--accept", "a.toml")
    assert gate(*accept, "--reason", "Rare").returncode == 0
    assert (gate.folder / "a.toml").read_text().count("[[accept]]") == 1
    gate.write("o.jsonl", lines("print(1)", USE))
    assert gate(*accept).returncode == 0
    gate.write("o.jsonl", lines(USE, USE + "print(1)"))
    assert gate(*accept).returncode == 1


SHELL = json.dumps({"tool_calls": [{"name": "shell", "args": {"line": "ls"}}]}) + "\n"


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        (lines("print(sales)", "No."), 1, "Both policies refuse everything"),
        (lines("No."), 1, "No code was found"),
        (lines("print(1)") + SHELL, 1, "calls of tools were not checked"),
        (lines("print(1)") + "{\n", 2, "could not be read"),
    ],
)
def test_a_corpus_that_was_not_compared_fails(gate, text, status, said):
    words = (
        *DIFF,
        "--corpus",
        gate.write("o.jsonl", text),
        "--accept",
        "a.toml",
        "--reason",
        "Why",
    )
    for form in ("text", "json", "sarif"):
        done = gate(*words, "--format", form)
        assert (done.returncode, said in done.stdout) == (status, True)
    assert all(it["locations"] for it in json.loads(done.stdout)["runs"][0]["results"])


def test_what_shows_no_change_is_counted(gate):
    gate.write("ours/o.jsonl", lines("print(1)", "import socket", "No."))
    gate.write("ours/p.md", FENCED)
    status, report = gate.json(*DIFF, "--corpus", "ours")
    corpus = report["corpus"]
    assert (status, corpus["refused_by_both"], corpus["without_code"]) == (0, 1, 1)
    assert [it["path"] for it in corpus["skipped"]] == ["ours/p.md"]
    assert "ours/p.md" in gate(*DIFF, "--corpus", "ours").stdout
