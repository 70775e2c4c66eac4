"""Recorded conversations: turns as a session, choices, and calls of tools."""

import json

import pytest
from samples import fence, findings, pointed_at, rules

ANALYSIS = ("--profile", "analysis")


def said(text):
    return {"role": "assistant", "content": text}


def talk(*turns):
    messages = []
    for turn in turns:
        messages += [{"role": "user", "content": fence("import socket\n")}]
        messages += [turn if isinstance(turn, dict) else said(fence(turn + "\n"))]
    return {"messages": messages}


def call(name, **arguments):
    return {"type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def calls(*made):
    return {"role": "assistant", "content": None, "tool_calls": list(made)}


def choices(*codes):
    return {"choices": [{"message": said(fence(code + "\n"))} for code in codes]}


def check(gate, records, *words):
    text = "".join(json.dumps(record, sort_keys=True) + "\n" for record in records)
    return gate.json("check", *words, gate.write("o.jsonl", text))


SESSIONS = {
    "earlier turn": (talk("import socket", "print(1)"), ["forbidden-import"]),
    "earlier name": (talk("rows = [1]", "print(rows)"), []),
    "later name": (talk("print(rows)", "rows = [1]"), ["undefined-name"]),
    "earlier module": (talk("import numpy as n", "n.load.__globals__"), ["private-attribute"]),
    "may have failed": (talk("1 / 0\nvars = len", "vars([])"), ["forbidden-capability"]),
    "prose at the end": (talk("rows = [1]", said("That is all.")), []),
    "blocks of a reply": ({"output": fence("a = 1\n") + fence("print(a)\n")}, []),
    "parallel calls": (talk(calls(call("run", code="a = 1"), call("run", code="a"))), []),
    "lone argument": (talk("a = 1", calls(call("python_repl", query="b"))), ["undefined-name"]),
    "choices": (choices("a = 1", "print(a)"), ["undefined-name"]),
    "samples": ({"outputs": ["a = 1", "print(a)"]}, ["undefined-name"]),
    "choices after turns": ({**talk("a = 1"), **choices("print(a)", "print(a + 1)")}, []),
    "request": ({"request": talk("a = 1"), "response": choices("print(a)")}, []),
    "reply not found": (
        {"request": talk("a = 1"), "response": {"x": "import socket"}},
        ["no-code"],
    ),
    "reply under any key": (
        {"messages": talk("a = 1", "b = 1")["messages"][:-1], "said": "import socket"},
        ["forbidden-import"],
    ),
    "turn of any shape": (talk("a = 1", said({"x": "import socket"})), ["forbidden-import"]),
    "after a refusal": (
        talk(
            "import socket\nimport numpy\na = 1",
            "b = a",
            "print(b, typo, numpy._core, socket.htons)",
        ),
        ["forbidden-import", "undefined-name", "unlisted-member"],
    ),
    "sharegpt": (
        {
            "conversations": [
                {"from": "human", "value": "eval(a)"},
                {"from": "gpt", "value": "f(1)"},
            ]
        },
        ["undefined-name"],
    ),
}


@pytest.mark.parametrize(("record", "found"), SESSIONS.values(), ids=SESSIONS)
def test_every_turn_is_checked_as_a_cell(gate, record, found):
    status, document = check(gate, [record], *ANALYSIS)
    assert (status, list(dict.fromkeys(rules(document)))) == (1 if found else 0, found)
    assert rules(document).count("undefined-name") <= 1


def test_inputs_are_there_for_every_turn(gate):
    record = talk("import socket", "print(sales)", "print(sales)")
    assert rules(check(gate, [record], *ANALYSIS, "--input", "sales")[1]) == ["forbidden-import"]


def test_a_result_is_asked_of_the_whole_session(gate):
    assert check(gate, [talk("a = 1", "df = [a]", "print(df)")])[0] == 0
    assert rules(check(gate, [talk("a = 1", "print(a)")])[1]) == ["missing-df"]
    gate.policy("result.depends_on_input = true")
    words = ("--policy", "policy.toml", "--input", "sales")
    assert check(gate, [talk("a = sales", "df = a")], *words)[0] == 0
    assert rules(check(gate, [talk("a = sales", "df = [1]")], *words)[1]) == ["ignored-input"]


@pytest.mark.parametrize(
    "turn",
    [
        calls(call("shell", command="ls -l")),
        calls({"function": {"name": "shell"}}),
        {"role": "assistant", "content": [{"type": "tool_use", "name": "shell", "input": {}}]},
        {"role": "model", "parts": [{"functionCall": {"name": "shell", "args": {"c": "ls"}}}]},
    ],
)
def test_a_call_without_python_fails_until_its_tool_is_skipped(gate, turn):
    record = talk(turn, "print(1)")
    status, document = check(gate, [record], *ANALYSIS)
    assert (status, rules(document)) == (1, ["unchecked-tool"])
    assert document["left_out"]["unchecked_calls"] == {"shell": 1}
    status, document = check(gate, [record], *ANALYSIS, "--skip-tool", "shell")
    assert (status, document["left_out"]["skipped_calls"]) == (0, {"shell": 1})


def test_skipped_calls_are_counted_and_named(gate):
    search = calls(call("search", query="import socket"))
    words = (*ANALYSIS, "--skip-tool", "search", "--skip-tool", "serch")
    status, document = check(gate, [search, search, calls(call("run", code="a = 1"))], *words)
    assert (status, document["outputs"]["total"]) == (0, 1)
    for form in ("text", "agent", "github", "markdown"):
        shown = gate("check", *words, "--format", form, "o.jsonl").stdout
        assert ("`search` (2)" in shown, "serch` matched no call" in shown) == (True, True)
    assert check(gate, [search], *words)[0] == 2


def test_a_finding_points_into_its_turn(gate):
    record = talk("a = 1", "a._secret", "print(a)")
    [finding] = findings(check(gate, [record], *ANALYSIS)[1])
    assert pointed_at((gate.folder / "o.jsonl").read_text(), finding) == "_secret"


@pytest.mark.parametrize(("earlier", "status"), [("rows = [1]", 0), ("rows = eval('1')", 1)])
def test_turns_beside_a_reply_are_checked_under_any_key(gate, earlier, status):
    turns = [
        {"role": "user", "content": "Go on."},
        {"role": "assistant", "content": fence(earlier + "\n")},
    ]
    record = {"output": fence("print(rows)\n"), "dialog": turns}
    path = gate.write("o.jsonl", json.dumps(record))
    assert gate("check", "--profile", "analysis", path).returncode == status
