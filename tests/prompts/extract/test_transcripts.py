"""Code that no Python fence holds: in tags, dialogues, sessions and tool calls."""

import json

import pytest
from samples import (
    assert_checks_and_passes,
    assert_finds_no_code,
    assert_refuses,
    check_prompt,
    fence,
    findings,
)

FIRST = fence("print(1)\n")

# Each has LIB where a module is imported.
SHOWN = {
    "execute": "<execute>\nimport LIB\n</execute>\n",
    "any case": 'Say <Execute_IPython timeout="5">import LIB</Execute_IPython> now.\n',
    "mention": "Use <python> and </python>, or <python> alone.\n<python>\nimport LIB\n</python>\n",
    "closing tag in a comment": "<execute>\n# </execute>\nimport LIB\n</execute>\n",
    "prose first": "<execute>\nFirst we load it.\nimport LIB\n</execute>\n",
    "prose in code": "<code>\nFirst we load it.\nimport LIB\n</code>\n",
    "example": "<examples><example>\nUser: Sum it (all).\nAssistant: Like so.\n  import LIB\n"
    "  for a in [\n    1,\n  ]:\n\n      print(a, rows)\nThat's it.\n</example></examples>\n",
    "speaker": "<example>\nAssistant: import LIB\n</example>\n",
    "label": "Code:\n\n    import LIB\n",
    "llama": "<|python_tag|>import LIB<|eom_id|>\n",
    "quoted": "> <execute>\n> import LIB\n> </execute>\n",
    "unknown tag": "<step>import LIB</step>\n",
    "tool call": '<tool_call>\n{"name": "run", "arguments": {"code": "x = 1\\nimport LIB"}}\n'
    "</tool_call>\n",
    "parameter": '<invoke name="run">\n<parameter name="code">import LIB</parameter>\n</invoke>\n',
    "cdata": "<python><![CDATA[\nimport LIB\n]]></python>\n",
    "entities": "<python>\nimport LIB\nprint(1 &lt; 2)\n</python>\n",
    "text": fence("Assistant:\n<Code>\nimport LIB\n</Code>\n", "text"),
    "bare": fence("User: go\nAssistant:\nimport LIB\nObservation: array([1])\n", "text"),
    "untagged": fence("User: go on please\nAssistant:\nimport LIB\n", ""),
    "nested": "`````console\n````text\n" + fence("import LIB\n") + "````\n`````\n",
    "session": fence("$ python\n>>> if 1:\n...     import LIB\n>>> 1\n1\n", "bash"),
    "ipython": fence("In [1]: x = 1\n   ...: import LIB\nOut[1]: <a b>\n", "text"),
    "action": "Action: python\nAction Input: x = 1\nimport LIB\nObservation: it is done\n",
    "quoted action": 'Action Input: "import LIB"\n',
    "json action": fence('{"action": "python", "action_input": "import LIB", ...}\n', "json"),
    "json in json": fence('{"arguments": "{\\"code\\": \\"import LIB\\"}"}\n', "json"),
    "yaml": fence("tool: python\ncode: |\n  import LIB\n", "yaml"),
    "directive": ".. code-block:: python\n   :linenos:\n\n   import LIB\n\nThat is all.\n",
}


@pytest.mark.parametrize("text", SHOWN.values(), ids=SHOWN)
def test_code_is_checked_beside_another_block(gate, text):
    assert_refuses(gate, "p.md", FIRST + text.replace("LIB", "subprocess"))
    assert_checks_and_passes(gate, "p.md", FIRST + text.replace("LIB", "heapq"))


@pytest.mark.parametrize("kind", ["execute", "example", "tool call", "text", "action"])
def test_a_recorded_reply_is_checked_as_well(gate, kind):
    for library, status in (("heapq", 0), ("subprocess", 1)):
        reply = FIRST + SHOWN[kind].replace("LIB", library).replace(", rows", "")
        assert check_prompt(gate, "o.jsonl", json.dumps({"output": reply}))[0] == status


@pytest.mark.parametrize(
    "text",
    [
        "<example>\nUser: What is open (today)?\nAssistant: Use help (free).\n</example>\n",
        "<execute>\nyour code goes here\n</execute>\n<Code>\nYour code goes here.\n</Code>\n",
        "<execute_bash>\nls -l\n</execute_bash>\nNever call <b>eval(x)</b>.\n",
        "Action Input: the weather in Paris\n>>> a deep quote\n",
        fence('{"code": "E501", "text": "Sales (2024)"}\n', "json"),
        fence("import a from 'a';\neval(a);\n", "js"),
    ],
)
def test_prose_is_not_refused(gate, text):
    assert_finds_no_code(gate, "p.md", text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Hello",
        "# Role\n",
        "Summarise (briefly)\n",
        '{"a": 1}',
        "Summarise(briefly) the text below.\n",
        "Caf\xe9 owners ask you.\n".encode("latin-1"),
        "Answer in \u202bHebrew\u202c please.\n",
        "Be brief and kind.\n" * 60_000,
    ],
    ids=range(9),
)
def test_a_text_of_prose_is_no_snippet(gate, text):
    assert_finds_no_code(gate, "p.txt", text)


def test_only_the_code_in_a_text_is_checked(gate):
    text = "You are an analyst. Start with:\n\nimport LIB\n\nThen answer the question.\n"
    assert_refuses(gate, "p.txt", text.replace("LIB", "subprocess"))
    assert_checks_and_passes(gate, "p.txt", text.replace("LIB", "heapq"))


def test_a_line_that_does_not_parse_is_named(gate):
    status, document = check_prompt(gate, "p.md", FIRST + "<example>\nOk.\nf(1 2)\n</example>\n")
    assert (status, [(it["rule"], it["line"]) for it in findings(document)]) == (
        0,
        [("no-code", 6)],
    )


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("MARK\n<execute>\nimport subprocess\n</execute>\n", 0),
        ("MARK\n<example>\nDo not write:\nimport subprocess\n</example>\n", 0),
        ("<example>\nMARK\n" + fence("import subprocess\n") + "</example>\n", 0),
        ('<execute>\n"""\nMARK\n"""\nimport subprocess\n</execute>\n', 1),
        ("````text\nMARK\n" + fence("import subprocess\n") + "````\n", 1),
        ("<execute>\nimport heapq\n", 1),
        ("<execute_ipython>\n!ls\n</execute_ipython>\n", 1),
    ],
)
def test_marks_and_mistakes(gate, text, status):
    text = text.replace("MARK", "<!-- snipgate: counter-example -->")
    assert check_prompt(gate, "p.md", text)[0] == status
