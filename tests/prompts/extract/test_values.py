"""String values of YAML and JSON."""

import json
import textwrap

import pytest
from samples import BAD, GOOD, assert_finds_the_secret, fence, findings, marked, rules

PROMPT = f"You write “code”, and it's short.\n\n{fence(BAD)}"


def literal(text, margin="  "):
    return "|\n" + textwrap.indent(text, margin)


YAML = {
    "literal": f"name: é\nsystem: {literal(PROMPT)}",
    "header": "system: &a !!str |2-  # note\n" + textwrap.indent(PROMPT, "  "),
    "folded": "code: >\n  df = (1 +\n  2)\n\n  df._secret\n",
    "double": f"system: {json.dumps(PROMPT, ensure_ascii=False)}\n",
    "escapes": 'code: "df = \\"\\xe9\\U0001F600\\"\\n\\\n  df._secret"\n',
    "single": "code: 'df = ''a''\n\n  df._secret'\n",
    "plain": "code: df = len._secret\n",
    "flow": "examples: [{code: df = len._secret}]\n",
    "any key": f"shots:\n  - assistant: {literal(BAD, '      ')}",
    "second document": f"a: 1\n---\ncode: {literal(BAD)}",
    "repeated key": f"code: {literal(BAD)}code: {literal(GOOD)}",
    "windows": "\ufeff" + f"system: {literal(PROMPT)}".replace("\n", "\r\n"),
}
JSON = {
    "escaped": json.dumps({"é": "😀", "messages": [{"content": PROMPT}]}, indent=2),
    "one line": json.dumps([1, None, {'a\\"': PROMPT}], ensure_ascii=False),
    "any key": json.dumps({"answer": BAD}),
    "tool call": json.dumps({"arguments": json.dumps({"code": BAD})}),
    "repeated key": f'{{"code": {json.dumps(BAD)},\n"code": {json.dumps(GOOD)}}}',
}


@pytest.mark.parametrize("text", YAML.values(), ids=YAML)
def test_a_finding_points_into_the_yaml(gate, text):
    assert_finds_the_secret(gate, "p.yaml", text)


@pytest.mark.parametrize("text", JSON.values(), ids=JSON)
def test_a_finding_points_into_the_json(gate, text):
    assert_finds_the_secret(gate, "p.json", text)


def test_settings_are_not_code(gate):
    text = (
        "model: gpt-4o\ntemperature: 0.2\ncode: E501\nscript: make test\nsnipgate: ^1.0\n"
        "title: Sales (2024)\nnote: |\n  Be brief.\n  Use file(s) if needed.\n"
    )
    status, document = gate.json("check", gate.write("p.yml", text))
    assert (status, rules(document)) == (0, ["no-code"])


@pytest.mark.parametrize("key", ["code", "example"])
def test_code_with_a_mistake_is_still_code(gate, key):
    status, document = gate.json("check", gate.write("p.yml", f"{key}: |\n  import os\n  f(\n"))
    assert (status, rules(document), findings(document)[0]["line"]) == (1, ["syntax-error"], 3)


@pytest.mark.parametrize(
    ("value", "status"),
    [
        ({"code": "x = rows.head()", "snipgate": "fragment"}, 0),
        ({"content": fence(BAD), "snipgate": "counter-example"}, 0),
        ({"wrong": [BAD, "import os"], "snipgate": "counter-example"}, 0),
        ({"system": marked("counter-example", BAD)}, 0),
        ({"code": GOOD, "snipgate": "counter-example"}, 1),
        ({"code": GOOD + f'x = """\n{marked("counter-example", BAD)}"""\nimport os'}, 1),
        ({"answer": f'import os\nx = """\n{marked("counter-example", BAD)}"""'}, 1),
        ({"arguments": json.dumps({"code": BAD, "snipgate": "counter-example"})}, 1),
        ({"code": GOOD, "snipgate": "fragmnet"}, 2),
        ({"code": GOOD, "snipgate": True}, 2),
        ({"snipgate": "counter-example", "below": {"code": BAD}}, 2),
    ],
)
def test_marks(gate, value, status):
    assert gate("check", gate.write("p.json", json.dumps(value))).returncode == status


def test_an_alias_does_not_carry_a_mark(gate):
    text = "- {code: &a import os, snipgate: counter-example}\n- {answer: *a}\n"
    status, document = gate.json("check", gate.write("p.yaml", text))
    assert (status, [it["passed"] for it in document["results"]]) == (1, [True, False])


def test_aliases_are_not_expanded(gate):
    text = "a0: &a0 [import os]\n"
    text += "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    assert len(gate.json("check", gate.write("p.yaml", text))[1]["results"]) == 1


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("p.yaml", "a: 1\nb: c: d\n", "p.yaml:2:5: not valid YAML"),
        ("p.yaml", b"a: 1\nb: \xe9t\n", "p.yaml:2:"),
        ("p.yaml", "[" * 5000, "nested"),
        ("p.yaml", "code: import os\nsnipgate: a\nsnipgate: counter-example\n", "twice"),
        ("p.json", '{"a": 1,\n}', "p.json:2:1: not valid JSON"),
        ("p.json", '{}\n{"code": "import os"}', "not valid JSON"),
        ("p.json", '{}\0{"code": "import os"}', "NUL"),
        ("p.json", "", "not valid JSON"),
        ("p.json", "[" * 5000, "nested"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_an_error_and_others_are_checked(gate, name, text, words):
    status, document = gate.json("check", gate.write(name, text), gate.snippet())
    assert (status, len(document["results"])) == (2, 1)
    assert words in document["errors"][0]["message"]


@pytest.mark.parametrize("value", ["eval(s)", "[eval(x) for x in y]", "x.__class__"])
def test_one_line_of_code_is_read_under_any_key(gate, value):
    assert gate("check", gate.write("p.yaml", f"output: {json.dumps(value)}\n")).returncode == 1
