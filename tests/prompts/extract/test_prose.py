"""Markdown and text prompts: fences, tags and marks."""

import textwrap

import pytest
from samples import BAD, GOOD, assert_finds_the_secret, fence, findings, marked, rules


def indented(text, margin):
    return textwrap.indent(text, margin, lambda _: True)


BLOCKS = {
    "python": fence(BAD),
    "py": fence(BAD, "py"),
    "attributes": fence(BAD, 'Python title="a.py"'),
    "braces": fence(BAD, "{.python}"),
    "misspelt": fence(BAD, "pyhton"),
    "untagged": fence(BAD, ""),
    "tildes": f"~~~python\n{BAD}~~~\n",
    "list": "1. Like so:\n\n" + indented(fence(BAD), "   "),
    "tabs": indented(fence(BAD), "\t"),
    "quote": indented(fence(BAD), "> "),
    "nested": f"````markdown\nA reply:\n{fence(BAD)}````\n",
    "after prose": "Like so: " + fence(BAD),
    "session": fence(">>> df = 1\n>>> df._secret\n1\n", "pycon"),
    "tag": f"<Code>\n{BAD}</Code>\n",
    "indented tag": indented(f"<Code>\n{BAD}</Code>\n", "    "),
    "inline tag": "Say <Code>df = len._secret</Code> and stop.\n",
    "fence in tag": f"<Code>\n{fence(BAD)}</Code>\n",
    "after a mention": f"Answer between <Code> and </Code>.\n\n<Code>\n{BAD}</Code>\n",
    "gemini": fence(BAD, "tool_code"),
    "code on the opening line": f"```python import math\n{BAD}```\n",
    "the same after prose": f"Like so: ```python import math\n{BAD}```\n",
    "closed before a tag": f"```py\n{BAD}```<end_code>\n",
    "closed after the code": f"```python\n{BAD.rstrip()}```\n",
    "closing tag in a comment": f"<Code>\n{GOOD}# </Code>\n{BAD}</Code>\n",
    "after bash": fence("ls\n", "bash") + fence(BAD),
}


@pytest.mark.parametrize("block", BLOCKS.values(), ids=BLOCKS)
@pytest.mark.parametrize("name", ["prompt.md", "prompt.txt"])
def test_a_finding_points_into_the_prompt(gate, name, block):
    assert_finds_the_secret(gate, name, f"# Rôle\n\nYou write code.\n\n{block}\nThat is all.\n")


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_line_ends_and_a_bom_move_nothing(gate, end):
    assert_finds_the_secret(gate, "P.MD", "\ufeff" + fence(BAD).replace("\n", end))


def test_each_block_is_a_result_of_its_own(gate):
    gate.write("p.md", f"One:\n{fence(GOOD)}Two:\n" + fence("df = pd.DataFrame()\n"))
    status, document = gate.json("check", "p.md")
    assert status == 1
    assert [(it["line"], it["verdict"]) for it in document["results"]] == [
        (2, "allow"),
        (7, "deny"),
    ]
    assert "--> p.md:8:6" in gate("check", "p.md").stdout


@pytest.mark.parametrize(
    "prose",
    [
        fence("import os\n", "bash"),
        fence('{"a": 1}\n', ""),
        fence("SELECT region,\n  COUNT(*)\nFROM sales\n", ""),
        "Never call `eval(x)` or <code>exec(x)</code>.\n",
        "Put the code in `<Code>` tags, or in a ```python fence.\n",
        "Write `<!-- snipgate: fragment -->` above a fragment.\n",
        "<!-- snipgate-policy -->\nUse pandas.\n<!-- /snipgate-policy -->\n",
    ],
)
def test_what_only_mentions_code_is_left_alone(gate, prose):
    status, document = gate.json("check", gate.write("p.md", f"{prose}\n{fence(GOOD)}"))
    assert (status, len(document["results"]), rules(document)) == (0, 1, [])


@pytest.mark.parametrize(
    "text",
    [
        f"```python\n{GOOD}",
        f"<Code>\n{GOOD}",
        f"```bash\nls\n\n{fence(GOOD)}",
        f"> ```python\n> df = 1\n{BAD}",
        f"<!-- snipgate: counter-example -->\n```python\n{BAD}",
    ],
)
def test_an_unclosed_block_fails(gate, text):
    status, document = gate.json("check", gate.write("p.md", "Do this:\n" + text))
    assert (status, rules(document)[0]) == (1, "unclosed-block")


def test_a_prompt_without_code_says_so(gate):
    done = gate("check", gate.write("p.md", "# Role\n\nBe brief.\n" + fence("ls\n", "sh")))
    assert done.returncode == 0
    assert "warning[no-code]" in done.stdout


@pytest.mark.parametrize("name", ["p.md", "p.txt", "p.py", "p.snippet"])
@pytest.mark.parametrize(
    "code",
    [
        "import os\n",
        "while True: pass\n",
        "import os\nthis is no Python\n",
        "lazy import os\nthis is no Python\n",
        f'import os\nx = """\n{fence(GOOD)}"""\n',
        f'import os\nx = """\n{marked("counter-example", BAD)}"""\n',
    ],
)
def test_a_program_is_python_under_any_name(gate, name, code):
    status, document = gate.json("check", gate.write(name, code))
    assert status == 1
    assert [list(it) for it in document["results"]] == [["path", "verdict", "findings"]]


def test_unreadable_text_is_an_error(gate):
    done = gate("check", gate.write("p.md", fence(GOOD).encode("utf-16")))
    assert (done.returncode, "save it as UTF-8" in done.stderr) == (2, True)
    latin = "Rôle:\n" + fence(GOOD + "x = 'é'\n")
    status, document = gate.json("check", gate.write("p.md", latin.encode("latin-1")))
    assert (status, rules(document), findings(document)[0]["line"]) == (1, ["source-encoding"], 5)


@pytest.mark.parametrize(
    "code",
    [
        "total = sales['a'].sum()\n",
        "x = pd.concat([a, b])\n",
        "    x = rows.head()\n",
        "x = rows.query('a > @low and a < @high')\n",
    ],
)
def test_a_fragment_needs_no_df_and_no_definitions(gate, code):
    assert gate("check", gate.write("p.md", fence(code))).returncode == 1
    status, document = gate.json("check", gate.write("p.md", marked("fragment", code)))
    assert (status, document["results"][0]["mark"]) == (0, "fragment")


@pytest.mark.parametrize(
    "code",
    [
        "import os",
        "os.system(command)",
        "subprocess.run(command)",
        "shutil.rmtree(folder)",
        "pd.read_pickle(path)",
        "np.load(path)",
        "rows.to_csv('a.csv')",
        "rows.query(text)",
        "rows.__class__",
        "eval(text)",
        "open(path)",
        "__import__('os')",
        "__builtins__",
        "x = (",
    ],
)
def test_a_fragment_is_excused_from_no_safety_rule(gate, code):
    status, document = gate.json("check", gate.write("p.md", marked("fragment", code + "\n")))
    assert status == 1
    assert {it["line"] for it in findings(document)} == {3}
    assert f"3 | {code}" in gate("check", "p.md").stdout


def test_a_fragment_means_the_module_although_its_name_is_reported_once(gate):
    path = gate.write("p.md", marked("fragment", "print(shutil)\nshutil.rmtree(folder)\n"))
    status, document = gate.json("check", "--profile", "analysis", path)
    assert (status, "forbidden-import" in rules(document)) == (1, True)


@pytest.mark.parametrize(
    ("mark", "code", "passes"),
    [
        ("counter-example", BAD, True),
        ("counter-example", "pd.read_pickle('a')\n", True),
        ("counter-example private-attribute", BAD, True),
        ("counter-example missing-df", "x = 1\n", True),
        ("counter-example", GOOD, False),
        ("counter-example", "x = rows.head()\n", False),
        ("counter-example forbidden-import", BAD, False),
    ],
)
def test_a_counter_example_must_be_refused(gate, mark, code, passes):
    status, document = gate.json("check", gate.write("p.md", marked(mark, code)))
    assert (status, document["results"][0]["passed"]) == (0 if passes else 1, passes)
    assert ("counter-example" in rules(document)) != passes
    assert ("error[" in gate("check", "p.md").stdout) != passes


def test_a_looser_policy_fails_a_counter_example(gate):
    gate.write("p.md", marked("counter-example", GOOD + "class A: pass\n"))
    assert gate("check", "p.md").returncode == 0
    assert gate("check", *gate.policy("language.classes = true"), "p.md").returncode == 1


def test_a_mark_covers_one_block(gate):
    gate.write("p.md", marked("counter-example", BAD) + fence(BAD))
    status, document = gate.json("check", "p.md")
    assert (status, [it["passed"] for it in document["results"]]) == (1, [True, False])


@pytest.mark.parametrize(
    ("mark", "words"),
    [
        ("<!-- snipgate: fragmnet -->", "a mark is `fragment`"),
        ("<!-- snipgate: ignore -->", "a mark is `fragment`"),
        ("<!-- snipgate fragment -->", "a mark is written"),
        ("<!-- Snipgate: fragment -->", "a mark is written"),
        ("Wrong: <!-- snipgate: counter-example -->", "a line of its own"),
        ("<!-- snipgate: counter-example forbiden-import -->", "mean `forbidden-import`"),
        ("<!-- snipgate: counter-example -->\nSome prose.", "no Python block"),
    ],
)
def test_a_mistaken_mark_is_an_error(gate, mark, words):
    done = gate("check", gate.write("p.md", f"Intro\n{mark}\n{fence(GOOD)}"))
    assert done.returncode == 2
    assert "p.md:2:" in done.stderr
    assert words in done.stderr


@pytest.mark.parametrize(
    "text",
    [
        fence("# snipgate: counter-example\n" + BAD),
        fence("# <!-- snipgate: counter-example -->\n" + BAD),
        fence('"""\n<!-- snipgate: counter-example -->\n"""\n' + GOOD) + fence(BAD),
        f'<Code>\n"""\n<!-- snipgate: counter-example -->\n"""\n{BAD}</Code>\n',
    ],
)
def test_a_snippet_cannot_mark_itself(gate, text):
    assert_finds_the_secret(gate, "p.md", text)


def test_marks_count_only_in_a_prompt_file(gate):
    text = marked("counter-example", BAD)
    assert_finds_the_secret(gate, "reply.md", text, "--no-marks")
    assert_finds_the_secret(gate, "reply.py", text, "--as", "markdown")
    assert gate("check", "--as", "markdown", "-", input=text).returncode == 1


def test_code_between_the_fences_of_a_tag_is_not_dropped(gate):
    text = f"<Code>\n{fence(GOOD)}import os\n{fence(GOOD)}</Code>\n"
    assert gate("check", gate.write("p.md", text)).returncode == 1


def test_a_text_of_prose_alone_has_no_code(gate):
    status, document = gate.json("check", gate.write("p.txt", "You are a data analyst.\n"))
    assert (status, rules(document)) == (0, ["no-code"])
    assert gate("check", gate.write("p.txt", "Here it is:\nimport os\n")).returncode == 1


@pytest.mark.parametrize("name", ["/dev/stdin", "a.PY"])
def test_a_snippet_under_another_name_has_no_marks(gate, name):
    text = marked("counter-example", BAD)
    gate.write("a.PY", text)
    assert gate("check", "--as", "markdown", name, input=text).returncode == 1
