"""Jupyter notebooks."""

import json

import pytest
from samples import BAD, GOOD, assert_finds_the_secret, findings, pointed_at, rules


def notebook(*sources, **rest):
    cells = [{"cell_type": "markdown", "source": ["```python\n", "import os\n", "```"]}]
    cells += [{"cell_type": "code", "source": it.splitlines(keepends=True)} for it in sources]
    return json.dumps({"cells": cells, "nbformat": 4, **rest}, indent=1)


def test_cells_share_their_names(gate):
    text = notebook("%matplotlib inline\nimport pandas as pd", "", "%%time\ndf = pd.DataFrame()")
    assert gate("check", gate.write("a.ipynb", text)).returncode == 0


@pytest.mark.parametrize(
    "text",
    [
        notebook(GOOD, BAD),
        notebook(GOOD, "%time df._secret"),
        notebook(GOOD, "%timeit -n 3 df._secret"),
        json.dumps({"cells": [{"cell_type": "code", "source": BAD}]}),
    ],
)
def test_a_finding_points_into_the_notebook(gate, text):
    assert_finds_the_secret(gate, "a.ipynb", text)


@pytest.mark.parametrize("line", ["!ls", "files = !ls", "%run other.py", "%%bash", "%pip list"])
def test_a_magic_or_shell_line_fails(gate, line):
    text = notebook(GOOD, line)
    status, document = gate.json("check", gate.write("a.ipynb", text))
    assert (status, rules(document)) == (1, ["notebook-magic"])
    assert pointed_at(text, findings(document)[0]) == line.removeprefix("files = ")


def test_harmless_magics_pass(gate):
    settings = "%load_ext autoreload\n%config InlineBackend.figure_format = 'retina'"
    text = notebook(settings, GOOD, "%timeit df.sum()")
    assert gate("check", gate.write("a.ipynb", text)).returncode == 0


@pytest.mark.parametrize(
    "cells", [("1 / 0\nvars = len", "vars([])"), ("%timeit vars = len\nvars([])",)]
)
def test_a_name_that_may_be_unbound_hides_no_builtin(gate, cells):
    status, document = gate.json("check", gate.write("a.ipynb", notebook(*cells)))
    assert (status, rules(document)) == (1, ["forbidden-capability"])


def test_limits_are_for_each_cell(gate):
    gate.policy("source.max_lines = 3")
    text = notebook(*["a = 1\nb = a"] * 4)
    assert gate("check", "--policy", "policy.toml", gate.write("a.ipynb", text)).returncode == 0


def test_a_session_that_is_too_long_to_check_is_refused(gate):
    text = notebook(*["a = 1  #" + "." * 200_000] * 3, *["a"] * 200)
    status, document = gate.json("check", "--profile", "analysis", gate.write("a.ipynb", text))
    assert (status, rules(document)) == (1, ["analysis-limit"])


def test_a_refused_cell_causes_no_other_findings(gate):
    text = notebook("!pip list\n" + GOOD, "top = df.head()", "print(top, pd.NA)")
    assert rules(gate.json("check", gate.write("a.ipynb", text))[1]) == ["notebook-magic"]


def test_an_open_quote_hides_no_later_cell(gate):
    text = notebook(GOOD, 'x = """', "import os", '"""')
    status, document = gate.json("check", gate.write("a.ipynb", text))
    assert (status, set(rules(document))) == (1, {"syntax-error", "forbidden-import"})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (notebook(GOOD, metadata={"kernelspec": {"language": "R"}}), "not Python"),
        ('{"worksheets": []}', "format 4"),
        ('{"cells": [{"cell_type": "code", "source": [1]}]}', "cell 1"),
        ('{"cells": [{"cell_type": "code", "source": "import os", "source": ""}]}', "twice"),
    ],
)
def test_what_is_no_python_notebook_is_an_error(gate, text, words):
    done = gate("check", gate.write("a.ipynb", text))
    assert (done.returncode, words in done.stderr) == (2, True)
