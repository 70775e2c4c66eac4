"""Prompts inside Python source."""

import pytest
from samples import (
    assert_checks_and_passes,
    assert_finds_no_code,
    assert_refuses,
    check_prompt,
    findings,
    rules,
)

OWN_CODE = (
    "import os\nimport textwrap\n\nclass App:\n    async def go(self): eval(os.environ['A'])\n"
)

# Each has LIB where a module is imported.
PROMPTS = {
    "constant": 'P = """Do:\n\n```python\nimport LIB\n```\n"""',
    "escapes": 'P = "R\\u00f4le é:\\n```python\\nimport LIB\\n```"',
    "raw": 'P = r"""\n```python\nimport LIB\nprint("\\n")\n```\n"""',
    "adjacent": 'P = ("Do:\\n"  # why\n  "```python\\n" \'import LIB\\n\'\n  "```")',
    "added": 'P = "```python\\n" + "import LIB\\nprint(" + str(n) + ")\\n" + "```"',
    "f-string": 'P = f"""{a!r:>{w}}\n```python\nimport LIB\nprint({{"n": {n["a"]}}})\n```"""',
    "format": 'T = """```python\nimport LIB\nprint({{"a": {0}}}, f"{{len([{n:d}])}}")\n```"""\n'
    "def p(): return T.format(1, n=2)",
    "unused format": 'T = """```python\nimport LIB\nprint({{"a": {n}}})\n```"""',
    "percent": 'P = "```python\\nimport LIB\\nprint(%(n)d %% 2)\\n```" % {"n": 1}',
    "dedent": 'def p():\n    return textwrap.dedent("""\\\n        ```python\n'
    '        import LIB\n        ```\n    """).strip()',
    "joined": 'P = "\\n".join(["```python", "import LIB", "```"])',
    "appended": 'def p():\n    a = ["```python"]\n    a.append("import LIB")\n'
    '    a.append("```")\n    return "\\n".join(a)',
    "grown": 'def p():\n    a = "```python\\n"\n    a += "import LIB\\n"\n    a += "```"',
    "inserted": 'E = "import LIB"\nF = "`" * 3\nP = f"{F}python\\n{E}\\n{F}"',
    "argument": 'P = "```python\\n{e}\\n```".format(e="import LIB")',
    "replaced": 'T = "```python\\nimport LIB\\nprint(<N>)\\n```"\nP = T.replace("<N>", str(n))',
    "few-shot": 'S = [{"question": "How?", "code": """\n    import LIB\n    print(1)\n"""}]',
    "pairs": 'S = [("How?", "import LIB")]',
    "keyword": 'S = Example(question="How?", answer="import LIB")',
    "message": 'chat(messages=[{"role": "system", "content": "<execute>import LIB</execute>"}])',
    "jinja": 'T = Template("""{% if a %}\n```python\nimport LIB\nprint({{ n }})\n```\n'
    '{% endif %}""")',
    "prefill": 'P = "Go on:\\n```python\\nimport LIB\\n"',
    "tool": '@tool\ndef run(a):\n    """Runs.\n\n    ```python\n    import LIB\n    ```\n    """',
    "windows": '\ufeffP = """\r\n```python\r\nimport LIB\r\n```\r\n"""\r\n',
}


@pytest.mark.parametrize("source", PROMPTS.values(), ids=PROMPTS)
def test_the_prompt_is_checked_and_the_application_is_not(gate, source):
    source += "\n" + OWN_CODE
    assert_refuses(gate, "app.py", source.replace("LIB", "subprocess"))
    assert_checks_and_passes(gate, "app.py", source.replace("LIB", "heapq"))


def test_ordinary_strings_are_no_examples(gate):
    source = '''"""The client.

>>> import app
>>> app.Client()._send(open("a"))
"""
QUERY = """
SELECT COUNT(*)
FROM runs WHERE code = 'a'
"""
BLOCK = re.compile("```python\\n(.*?)\\n```")
TAG = r"<execute>(.*?)</execute>"
STOP = ["```", "</execute>", "<code>", "```python"]
ERROR = {"code": "rate limit (429)"}

def run(reply: "list[str]", path):
    log.info("eval(%s) failed", path)
    log.debug(f"open({path})")
    if "import os" in reply:
        raise ValueError("import os")
    code = reply.split("```python\\n")[1]
    return f"exec({code!r})"
'''
    assert_finds_no_code(gate, "app.py", source)


def test_a_fence_in_a_docstring_is_named(gate):
    status, document = check_prompt(gate, "app.py", '"""Use:\n\n```python\nimport app\n```\n"""\n')
    (notice,) = findings(document)
    assert (status, notice["line"], "docstring" in notice["message"]) == (0, 3, True)


def test_the_policys_limits_are_not_the_applications(gate):
    source = "type A = int\n" + "a = 1\n" * 3000 + 'P = "<execute>df = [1]</execute>"\n'
    policy = gate.policy("source.max_lines = 5")
    _, document = gate.json("check", "--prompts", *policy, gate.write("app.py", source))
    assert [(it["line"], it["verdict"]) for it in document["results"]] == [(3002, "allow")]


def test_an_application_that_does_not_parse_fails(gate):
    status, document = check_prompt(gate, "app.py", "a = 1\nb = = 2\n")
    assert (status, "app.py:2:5: not valid Python" in document["errors"][0]["message"]) == (2, True)


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ('# snipgate: counter-example\nP = "```python\\nimport subprocess\\n```"', 0),
        ('# snipgate: counter-example\nP = "```python\\nimport heapq\\n```"', 1),
        ('# snipgate: counter-example\nA = "import subprocess"\nB = "import subprocess"', 1),
        ('# snipgate: counter-example\nE = "import subprocess"\nP = f"<python>{E}</python>"', 0),
        ('S = [\n  # snipgate: fragment\n  {"code": "print(rows)"},\n]', 0),
        ('S = [{"code": "print(rows)"}]', 1),
        ('S = [{"code": "import subprocess", "snipgate": "counter-example"}]', 0),
        ('P = """\n<!-- snipgate: fragment -->\n```python\nprint(rows)\n```"""', 0),
        ('CODE = """\n# snipgate: counter-example\nimport subprocess\n"""', 1),
        ('# snipgate: fragmnet\nCODE = "print(1)"', 2),
        ("# snipgate: fragment\nA = 1", 2),
        ('CODE = "print(rows)"  # snipgate: fragment', 2),
    ],
)
def test_marks(gate, source, status):
    assert check_prompt(gate, "app.py", source + "\n")[0] == status


def test_marks_can_be_turned_off(gate):
    source = '# snipgate: counter-example\nCODE = "import subprocess"\n'
    assert_refuses(gate, "app.py", source, "subprocess", "--no-marks")


def test_a_snippet_is_named_or_checked(gate):
    status, document = check_prompt(gate, "d/a.py", "import subprocess\n")
    assert (status, "not checked as a snippet" in findings(document)[0]["message"]) == (0, True)
    done = gate("check", "--prompts", "d")
    assert (done.returncode, "--as python" in done.stderr) == (2, True)
    for words in (["--prompts", "--as", "python"], []):
        assert "forbidden-import" in rules(gate.json("check", *words, "d")[1])
    gate.write("d/b.py", 'SYSTEM = "You are a data analyst."\n')
    assert gate("check", "--prompts", "d").returncode == 0
