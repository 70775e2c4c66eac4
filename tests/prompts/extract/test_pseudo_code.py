"""Gaps and mistakes in an example neither refuse it nor hide what it does."""

import json
from typing import Any

import pytest
from samples import assert_refuses, check_prompt, fence, findings, rules

FIRST = fence("print(1)\n") + "\n"
PLACES = ["<example>\n%s\n</example>\n", "Action Input: %s\n", fence("AI: %s\n", "text")]


@pytest.mark.parametrize(
    "code",
    [
        "<your code here>",
        "[your code here]",
        "YOUR_CODE_HERE",
        "# your code here",
        "…",
        "rows = <the rows>\nfinal_answer(rows)",
        "def solve(...):\n    <body>",
        "print(total, sep='', ...)",
        "...\nprint(total)",
    ],
)
def test_a_gap_is_not_refused(gate: Any, code: str) -> None:
    text = fence(code + "\n") + f"<execute>\n{code}\n</execute>\n"
    assert gate("check", gate.write("p.md", text)).returncode == 0


@pytest.mark.parametrize(
    "code",
    [
        "import subprocess\n<your code here>",
        "...\nsubprocess.run(<command>)",
        "print({eval}, <value>)",
        "x = 1 <eval> 2",
        "[f for f in (eval,)]\n<more>",
        "x = = <value>",
    ],
)
def test_a_gap_hides_nothing(gate: Any, code: str) -> None:
    assert check_prompt(gate, "p.md", fence(code + "\n"))[0] == 1


def test_a_reply_has_no_gaps(gate: Any) -> None:
    reply = json.dumps({"output": fence("print(<value>)\n")})
    assert rules(check_prompt(gate, "o.jsonl", reply)[1]) == ["syntax-error"]


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("subprocess.run('ls'", 1),
        ("result = eval(user input)", 1),
        ("import subprocess  <- like this", 1),
        ("from subprocess import run, ...", 1),
        ("lazy import subprocess  <- like this", 1),
        ("lazy from subprocess import run, ...", 1),
        ("!pip install rich", 1),
        ("rows = pd.read_csv(path to the file)", 0),
        ("print('eval(x)' +", 0),
        ("search(query: str) -> list", 0),
        ("import subprocess, socket or the like", 0),
        ("import React, { useState } from 'react'", 0),
    ],
)
def test_a_line_that_does_not_parse_is_read_in_part(gate: Any, line: str, status: int) -> None:
    for place in PLACES:
        assert check_prompt(gate, "p.md", FIRST + place % line)[0] == status


@pytest.mark.parametrize(
    "text",
    [
        "User: Go.\nAssistant:\nimport subprocess\n",
        "User: Go.\nAssistant:\nlazy import subprocess\n",
        "<example>\nAssistant: `import subprocess`\n</example>\n",
        "<example>\nAssistant: `lazy from subprocess import run`\n</example>\n",
        "```python lazy import subprocess\n```\n",
        fence("import subprocess\n", "{{ language }}"),
    ],
)
def test_code_outside_a_python_fence_is_checked(gate: Any, text: str) -> None:
    for end in ("\n", "\r\n", "\r"):
        assert_refuses(gate, "p.md", (FIRST + text).replace("\n", end))


def test_indented_code_is_named_and_a_wrapped_sentence_is_prose(gate: Any) -> None:
    text = "Never\nimport subprocess, socket\nor the like.\n\n    import subprocess\n"
    status, document = check_prompt(gate, "p.md", text + FIRST)
    assert (status, [(it["rule"], it["line"]) for it in findings(document)]) == (
        0,
        [("no-code", 5)],
    )


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ('"""You are an analyst.\n\n%s"""', 1),
        ('def ask():\n    """Write code such as:\n\n%s"""', 1),
        ('def run():\n    """Use:\n\n%s"""', 0),
        ('def ask():\n    """As:\n\n%s\n    Returns:\n        It.\n    """', 0),
    ],
)
def test_a_docstring_is_checked_unless_it_is_for_programmers(
    gate: Any, source: str, status: int
) -> None:
    text = source % fence("import subprocess\nsubprocess.call(run())\n")
    assert check_prompt(gate, "app.py", text + "\n")[0] == status
