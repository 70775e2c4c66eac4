"""Snippets, and where their findings must point in the file around them."""

import re

GOOD = "import pandas as pd\ndf = pd.DataFrame({'a': range(3)})\n"
BAD = GOOD + "\nif len(df):\n    x = 'é😀' + df._secret\n"


def fence(code, language="python"):
    return f"```{language}\n{code}```\n"


def marked(mark, code):
    return f"<!-- snipgate: {mark} -->\n{fence(code)}"


def findings(document):
    return [finding for result in document["results"] for finding in result["findings"]]


def rules(document):
    return [finding["rule"] for finding in findings(document)]


def pointed_at(text, finding):
    """The text of the outer file between a finding's ends."""
    assert finding["line"] == finding["end_line"]
    line = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))[finding["line"] - 1]
    return line[finding["column"] - 1 : finding["end_column"] - 1]


def assert_finds_the_secret(gate, name, text, *words):
    status, document = gate.json("check", *words, gate.write(name, text))
    assert (status, rules(document)) == (1, ["private-attribute"])
    assert pointed_at(text, findings(document)[0]) == "_secret"


def check_prompt(gate, name, text, *words):
    """Under `analysis`, which asks for no `df`."""
    return gate.json("check", "--prompts", "--profile", "analysis", *words, gate.write(name, text))


def assert_refuses(gate, name, text, word="subprocess", *words):
    status, document = check_prompt(gate, name, text, *words)
    errors = [it for it in findings(document) if it["severity"] == "error"]
    assert (status, [pointed_at(text, it) for it in errors]) == (1, [word])


def assert_checks_and_passes(gate, name, text):
    status, document = check_prompt(gate, name, text)
    assert (status, rules(document)) == (0, [])


def assert_finds_no_code(gate, name, text):
    status, document = check_prompt(gate, name, text)
    assert (status, rules(document)) == (0, ["no-code"])
