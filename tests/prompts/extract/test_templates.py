"""Templates, and the placeholders of any prompt."""

import pytest
from samples import (
    assert_checks_and_passes,
    assert_refuses,
    check_prompt,
    fence,
    findings,
    pointed_at,
    rules,
)

# Each has LIB where a module is imported.
TEMPLATES = {
    "else": fence("{% if a %}\nx = 1\n{% elif b %}\nx = 2\n{% else %}\nimport LIB\n{% endif %}\n"),
    "nested": fence(
        "{% if a %}\nx = 1\n{% else %}\n{% if b %}\nx = 2\n{% else %}\nimport LIB\n{% endif %}\n"
        "{% endif %}\n"
    ),
    "inline": fence("import {% if a %}math{% else %}LIB{% endif %}\n"),
    "loop": fence(
        "{% for c in d %}\nprint({{ c.n | int }})\n{% else %}\nimport LIB\n{% endfor %}\n"
    ),
    "around": "{% if a %}```python\nimport LIB\n```{% endif %}\n",
    "stripped": fence("{%- if a -%}\n  import LIB\n{%- endif -%}\n"),
    "after a comment": fence("# why\n{%- if a -%}\nimport LIB\n{% endif %}\n"),
    "indented": fence("import LIB\nif 1:\n    {% if a %}\n    x = 1\n    {% endif %}\n"),
    "opposites": fence(
        "import LIB\n{% if a %}\nx = 1\n{% else %}\ny = 1\n{% endif %}\n"
        "print({% if not a %}y{% else %}x{% endif %})\n"
    ),
    "optional": fence("import LIB\n{% if a %}\nx = 1\n{% endif %}\nprint(x)\n"),
    "left out": fence("{% if a %}# {% endif %}import LIB\nx = 1\n"),
    "raw": "{% raw %}\n" + fence("import LIB\nprint(f'{{a}} {1}', '{% x')\n") + "{% endraw %}\n",
    "set": "{% set e = 'import LIB' %}\n{{ e }}\n",
    "macro": "{% macro e() %}\nimport LIB\n{% endmacro %}\nStart with {{ e() }}\n",
    "literal": fence('{{ "import LIB" }}\n'),
    "handlebars": fence("{{#if a}}\nx = {{b}}\n{{else}}\nimport LIB\n{{/if}}\n"),
}


@pytest.mark.parametrize("text", TEMPLATES.values(), ids=TEMPLATES)
@pytest.mark.parametrize("name", ["p.j2", "p.md"])
def test_every_branch_is_checked(gate, name, text):
    assert_refuses(gate, name, text.replace("LIB", "subprocess"))
    assert_checks_and_passes(gate, name, text.replace("LIB", "heapq"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.md.jinja2", "{#\n" + fence("import os\n") + "#}\n" + fence("import LIB\n")),
        ("p.yaml.j2", "n: {{ n }}\n{% if a %}\ncode: |\n  import LIB\n{% endif %}\n"),
        ("p.yaml", "{% if a %}\ncode: import LIB\n{% endif %}\n"),
        ("p.json.j2", '[{% for a in b %}{"n": {{ a }}, "code": "import LIB"},{% endfor %}]'),
        ("p.py.jinja", "import LIB\nprint({{ f(n) }})\n"),
        ("p.prompty", "---\nname: A\n---\nsystem:\n{{a}}\n" + fence("import LIB\n")),
        ("p.txt", "import LIB\nprint({n}, ${m})\n"),
    ],
)
def test_a_template_is_read_as_what_it_renders_to(gate, name, text):
    assert_refuses(gate, name, text.replace("LIB", "subprocess"))
    assert_checks_and_passes(gate, name, text.replace("LIB", "heapq"))


@pytest.mark.parametrize(
    "code",
    [
        "print(range({{ n }}), {{n}}, {{ n + 1 }}, 0.{{ n }}, {{ a.b['c'] | default(1) }})",
        "n = {n}\nprint({rows}.head(n))",
        "print(${n}, $m, %(k)s)",
        "total_{n} = 1\nprint({{'a': {n}}}, %s)",
        "import pandas as pd\nprint(pd.DataFrame().query('a > {{ n }} and b < ${m}'))",
        "x = 1\nprint({x}, {{1}}, {}, f'{x} {{x}}', 7 %(x))",
    ],
)
def test_a_placeholder_stands_for_a_value(gate, code):
    assert_checks_and_passes(gate, "p.md", fence(code + "\n"))


@pytest.mark.parametrize(
    "code",
    [
        "eval({{ x }})",
        "{{ indent }}eval('1')",
        "{{ setup }}\nimport subprocess",
        "{{ a\nimport subprocess\n}}",
        "import {{ library }}",
        "print({eval})",
        "print({{eval('1')}})",
        "print({{ a | eval('1') }})",
        "print({a.__class__})",
        "print(f'{missing}')",
        "print({{'a': f'{{eval(x)}}'}})",
        "print('{a.__class__}'.format(a={n}))",
    ],
)
def test_a_placeholder_hides_nothing(gate, code):
    assert check_prompt(gate, "p.md", fence(code + "\n"))[0] == 1


@pytest.mark.parametrize("code", ["{{ code }}", "{input}", "# yours\n${code}"])
@pytest.mark.parametrize("name", ["p.j2", "p.md"])
def test_a_block_that_is_a_placeholder_is_named(gate, name, code):
    text = fence("print(1)\n") + fence(code + "\n")
    status, document = check_prompt(gate, name, text)
    assert (status, rules(document)) == (0, ["no-code"])
    assert pointed_at(text, findings(document)[0]) == code.splitlines()[-1]


def test_a_reply_has_no_placeholders(gate):
    assert check_prompt(gate, "p.md", fence("print(${n})\n"), "--no-marks")[0] == 1


def test_a_finding_quotes_the_template(gate):
    done = gate("check", gate.write("p.j2", fence("df = eval({{ text }})\n")))
    assert "2 | df = eval({{ text }})" in done.stdout


@pytest.mark.parametrize(
    "text", ["{% if a %}", "{% endif %}", "{{ a }", "{# a", "{% if a %}" * 200]
)
def test_a_broken_template_is_an_error(gate, text):
    done = gate("check", gate.write("p.j2", f"Hello\n{text}\n"))
    assert (done.returncode, "p.j2:2:" in done.stderr) == (2, True)


def test_a_comment_of_the_template_is_a_mark(gate):
    text = "{# snipgate: counter-example #}\n" + fence("import subprocess\n")
    assert check_prompt(gate, "p.j2", text)[0] == 0
    assert check_prompt(gate, "p.j2", text, "--no-marks")[0] == 1
