"""`snipgate run NOTEBOOK.ipynb`."""

import json

import pytest

# Nothing to preload.
LIGHT = """
[imports]
allow = ["random", "pandas"]
[capabilities]
grant = ["read-file", "write-file"]
[literals]
enabled = false
[result]
df = "lenient"
value = "lenient"
[output]
max_characters = 10_000
error_messages = true
[artifacts]
max_count = 10
"""
PROSE = {"cell_type": "markdown", "metadata": {}, "source": "# Title"}


def code(source, *tags):
    lines = source.splitlines(keepends=True)
    return {"cell_type": "code", "metadata": {"tags": tags}, "outputs": [], "source": lines}


def notebook(*cells, **metadata):
    cells = [code(it) if isinstance(it, str) else it for it in cells]
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4}, indent=1)


@pytest.fixture
def run(gate):
    def with_cells(cells, *words, form="json"):
        words = ["run", "--python", "/usr/bin/python3", "--format", form, *words]
        words += ["--policy", gate.write("light.toml", LIGHT)]
        done = gate(*words, gate.write("book.ipynb", notebook(*cells)))
        return done.returncode, json.loads(done.stdout) if form == "json" else done.stdout

    return with_cells


def statuses(document):
    return [it["status"] for it in document["cells"]]


def test_cells_build_on_each_other_under_the_default_profile(gate, python):
    gate.write("sales.csv", "region,amount\nnorth,3\nsouth,4\n")
    gate.write("data/rate.txt", "2")
    book = notebook(
        PROSE,
        "%matplotlib inline\nimport matplotlib.pyplot as plt\n"
        "rate = int(open('data/rate.txt').read())",
        "",
        code("df = sales.assign(amount=sales.amount * rate)\nplt.plot(df.amount);") | {"id": "b"},
        "plt.plot([1, 2])\nint(df.amount.sum())",
    )
    words = ("--python", python, "--input", "sales=sales.csv", "--file", "data", "--out", "out")
    status, document = gate.json("run", *words, gate.write("book.ipynb", book))
    assert (status, document["status"], document["stopped_at"]) == (0, "ok", None), document
    cells = document["cells"]
    assert [(it["cell"], it["id"]) for it in cells] == [(2, None), (4, "b"), (5, None)]
    assert "df = sales" in book.splitlines()[cells[1]["line"] - 1]
    assert [it["table"] is not None for it in cells] == [False, True, False]
    assert cells[2]["displays"] == [{"text": "14"}]
    written = {it["path"]: it["cell"] for it in document["written"]}
    assert written == {"out/out.csv": 4, "out/figure-1.png": 4, "out/figure-2.png": 5}
    assert (gate.folder / "out/out.csv").read_text().split() == [
        "region,amount",
        "north,6",
        "south,8",
    ]


@pytest.mark.parametrize(
    ("source", "words", "exit_status"), [("1 / 0", "error", 4), ("import socket", "denied", 1)]
)
def test_it_stops_at_a_cell_that_fails_and_says_what_did_not_run(run, source, words, exit_status):
    cells = [PROSE, "print('before')", "a = 1\n" + source, "print('after')", "2"]
    status, document = run(cells)
    assert (status, statuses(document)) == (exit_status, ["ok", words, "not_run", "not_run"])
    assert (document["status"], document["stopped_at"], document["not_run"]) == (words, 3, 2)
    for form in ("agent", "text"):
        status, text = run(cells, form=form)
        last = text.splitlines()[-1]
        assert last.startswith(f"{words}: stopped at cell 3") and last.endswith("2 not run.")
        assert (status, "before" in text, "after" in text) == (exit_status, True, False)
    assert "--> book.ipynb:cell 3:2:" in text


def test_tags_skip_a_cell_and_allow_an_exception(run):
    cells = [code("a = 1\n1 / 0", "raises-exception"), code("!ls", "x", "skip-execution"), "a"]
    status, document = run(cells)
    assert (status, document["status"], statuses(document)) == (0, "ok", ["error", "skipped", "ok"])
    assert "1 raised an exception as tagged, 1 skipped" in run(cells, form="text")[1]


def test_no_tag_makes_a_refusal_or_a_timeout_ok(run):
    status, document = run([code("undefined", "raises-exception"), "1"])
    assert (status, document["status"], statuses(document)) == (1, "denied", ["denied", "ok"])
    stuck = code("a = 7\nsum(range(10 ** 15))", "raises-exception")
    status, document = run([stuck, "1"], "--timeout", "1")
    assert (status, statuses(document), document["state_lost"]) == (4, ["timeout", "not_run"], True)


def test_the_seed_is_set_once(run):
    cells = ["import random\nrandom.random()", "random.random()"]
    once, again = ([it["displays"] for it in run(cells, "--seed", "5")[1]["cells"]] for _ in "12")
    assert once == again and once[0] != once[1]


def test_out_has_the_last_version_of_everything_even_after_a_failure(gate, run):
    write = "with open({!r}, 'w') as file:\n    file.write({!r})\n".format
    cells = [
        write("a.txt", "old") + write("result.json", "[]"),
        write("a.txt", "new") + "result = 1",
        "result = 10 ** 30",
        "1 / 0",
    ]
    status, document = run(cells, "--out", "out")
    files = {it.name: it.read_text() for it in (gate.folder / "out").iterdir()}
    assert files == {"a.txt": "new", "result.json": "[]", "result_.json": f"{10**30}\n"}
    assert (status, document["cells"][2]["result"]) == (4, 10**30)
    assert document["notices"] == ["Cell 2 replaced the file a.txt of cell 1."]


def test_an_outdated_value_is_not_written(gate, run):
    cells = ["import pandas as pd\ndf = pd.DataFrame({'a': [1]})\nresult = 1", "df = 'no table'"]
    _, document = run(cells, "--out", "out")
    assert [it.name for it in (gate.folder / "out").iterdir()] == ["result.json"]
    assert "`df` is not written" in document["notices"][0]


def test_a_supplied_file_is_never_replaced(gate, run):
    gate.write("data/a.txt", "mine")
    cells = ["with open('data/a.txt', 'w') as file:\n    file.write('changed')"]
    status, document = run(cells, "--file", "data", "--out", ".")
    assert (status, document["status"]) == (2, "error")
    assert (gate.folder / "data/a.txt").read_text() == "mine"


def test_a_notebook_can_come_from_standard_input(gate):
    words = ("run", "--policy", gate.write("light.toml", LIGHT), "--as", "notebook", "-")
    done = gate(*words, input="\ufeff" + notebook("a = 6", "a * 7").replace("\n", "\r\n"))
    assert (done.returncode, "| 42\n" in done.stdout) == (0, True), done.stderr


def test_an_unreadable_input_is_bad_input(gate, run):
    gate.write("ragged.csv", "a,b\n1,2,3\n4,5\n6,7\n")
    status, document = run([code("a", "raises-exception"), "1"], "--input", "a=ragged.csv")
    assert (status, statuses(document)) == (2, ["error", "not_run"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not valid JSON"),
        (notebook("1")[:-9], "not valid JSON"),
        (notebook("1").encode("utf-16"), "save it as UTF-8"),
        ("[]", "no list of `cells`"),
        ('{"worksheets": [], "nbformat": 3}', "upgrade it"),
        (notebook(PROSE, " \n", "# later"), "no cell holds code"),
        (notebook(code("1", "skip-execution")), "skip-execution"),
        (notebook("1", kernelspec={"language": "julia"}), "not Python"),
        (notebook("1", kernelspec={"name": "ir"}, language_info={"name": "R"}), "not Python"),
        (notebook("1", {"cell_type": "sql", "source": "1"}), "cell 2 has no `cell_type`"),
        (notebook("1", {"cell_type": "code"}), "cell 2 has no text"),
        (notebook(code("1") | {"metadata": {"tags": "skip-execution"}}), "not a list"),
    ],
)
def test_a_file_that_cannot_be_run_whole_is_not_started(gate, content, cause):
    done = gate("run", gate.write("book.ipynb", content))
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and "book.ipynb" in done.stderr
