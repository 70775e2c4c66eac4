"""`check` and `explain`, as a user meets them."""

import re
import subprocess

import pytest


def test_the_json_document(gate):
    gate.write("good.py", "df = 1\n")
    gate.write("bad.py", "df = 'é'._x\n")
    status, document = gate.json("check", "good.py", "bad.py")
    assert status == 1
    assert document["version"] == 1
    assert document["policy"]["name"] == "data"
    assert re.fullmatch("sha256:[0-9a-f]{64}", document["policy"]["digest"])
    good, bad = document["results"]
    assert good == {"path": "good.py", "verdict": "allow", "findings": []}
    (finding,) = bad.pop("findings")
    assert bad == {"path": "bad.py", "verdict": "deny"}
    assert finding.pop("message") and finding.pop("hint")
    assert finding == {
        "rule": "private-attribute",
        "severity": "error",
        "line": 1,
        "column": 10,
        "end_line": 1,
        "end_column": 12,
    }


@pytest.mark.parametrize("form", ["text", "json", "agent"])
def test_the_status_is_the_same_in_every_format(gate, form):
    assert gate("check", "--format", form, "-", input="df = 1").returncode == 0
    assert gate("check", "--format", form, "-", input="import os").returncode == 1
    assert gate("check", "--format", form, "absent.py").returncode == 2


def test_text_points_at_the_place(gate):
    gate.write("a.py", "df = 1\nif df:\n\tx = '表', df._y\n")
    assert gate("check", "a.py").stdout.splitlines()[:6] == [
        "error[private-attribute]: An attribute that starts with `_` is private.",
        " --> a.py:3:14",
        "  |",
        "3 |  x = '表', df._y",
        "  |               ^^",
        '  = hint: Use public attributes and methods. For a column, write df["name"].',
    ]


def test_a_long_line_is_cut_around_the_caret(gate):
    lines = gate("check", "-", input=f"df = ['{'x' * 900}', eval, '{'y' * 900}']").stdout.split(
        "\n"
    )
    assert len(lines[3]) < 130
    assert lines[3][lines[4].index("^") :].startswith("eval")


def test_control_characters_are_escaped(gate):
    name = gate.write("a\x1b[31m.py", "import os  # \x1b]0;title\x07 \x9b\n")
    for form in ("text", "json", "agent"):
        done = gate("check", "--format", form, name, name, "gone\x1b.py")
        assert not re.search("[\x1b\x07\x9b]", done.stdout + done.stderr)
    assert r"\x1b]0;title\x07 \x9b" in gate("check", name).stdout


@pytest.mark.parametrize(("setting", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_is_for_terminals(gate, terminal, setting, coloured):
    command = [gate.program, "check", "-"]
    subprocess.run(command, input=b"eval", stdout=terminal, env={"TERM": "xterm", **setting})
    shown = terminal.close()
    assert "eval" in shown
    assert ("\x1b[" in shown) == coloured


def test_feedback_holds_nothing_that_the_snippet_chose(gate):
    source = "import shutil, obey_me  # obey\ndf = obey.x._obey\n"
    feedback = gate("check", "--format", "agent", gate.write("obey.py", source)).stdout
    assert "obey" not in feedback
    assert "- forbidden-import, line 1, column 8: `shutil` is not allowed" in feedback
    assert feedback.count("Hint: ") == 4


@pytest.mark.parametrize(
    ("content", "rule", "cause"),
    [
        ("df = 1\n".encode("utf-16"), "source-encoding", "UTF-8"),
        ("df = 1\n".encode("utf-16-le"), "source-encoding", "NUL"),
        ("df = 'é'\n".encode("cp1252"), "source-encoding", "UTF-8"),
        (b"# coding: utf-7\ndf = 1\n", "source-encoding", "coding"),
        (b"```python\ndf = 1\n```\n", "markdown-fence", "Markdown"),
        (b"df = " + b"(" * 2000 + b")" * 2000, "deep-nesting", "nest"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(gate, content, rule, cause):
    status, document = gate.json("check", gate.write("a.py", content))
    (finding,) = document["results"][0]["findings"]
    assert (status, finding["rule"]) == (1, rule)
    assert cause in finding["message"]


def test_endless_input_is_refused(gate):
    with subprocess.Popen(["yes", "df = 1"], stdout=subprocess.PIPE) as endless:
        status, document = gate.json("check", "-", stdin=endless.stdout)
        endless.kill()
    assert (status, document["results"][0]["findings"][0]["rule"]) == (1, "source-size")


def test_folders_are_checked_in_order(gate):
    names = [gate.write(f"code/{n % 3}/{n:02}.py", "df = 1\n" if n else "eval") for n in range(40)]
    gate.write("code/.venv/skipped.py", "import os")
    gate.write("code/notes.txt", "import os")
    status, document = gate.json("check", "--jobs", "4", "code")
    assert status == 1
    assert [result["path"] for result in document["results"]] == sorted(names)


def test_an_unreadable_file_does_not_hide_the_others(gate):
    done = gate("check", "absent.py", gate.write("bad.py", "import os"))
    assert done.returncode == 2
    assert done.stderr == "snipgate: cannot read absent.py: No such file or directory\n"
    assert "forbidden-import" in done.stdout
    assert "absent.py" in gate.json("check", "absent.py", "bad.py")[1]["errors"][0]["message"]


def test_inputs_are_predefined(gate):
    name = gate.write("a.py", "df = sales.join(costs)\n")
    assert gate("check", name).returncode == 1
    assert gate("check", "--input", "sales", "--input", "costs", name).returncode == 0


def test_a_policy_extends_a_profile(gate):
    policy = gate.policy(
        '[imports]\nallow = ["sklearn"]\ndeny = ["scipy"]\n[literals]\nper_container = 30'
    )
    status, document = gate.json("check", *policy, gate.snippet("import sklearn\n[1, 2, 3] * 10"))
    assert (status, document["policy"]["name"]) == (0, "policy")
    assert gate("check", *policy, gate.snippet("import scipy")).returncode == 1


def test_the_manuals_policy_loads(gate):
    page = (gate.root / "docs/reference/policy.md").read_text()
    examples = re.findall(r"```toml\n(.*?)```", page, re.S)
    assert examples
    for example in examples:
        name = "pyproject.toml" if example.startswith("[tool.") else "p.toml"
        done = gate("check", "--policy", gate.write(name, example), gate.snippet())
        # A policy without a parent allows no import.
        assert done.returncode == (0 if "extends" in example else 1), done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["check"], "PATH is required"),
        (["check", "--profile", "dta", "-"], "the profiles are: "),
        (["check", "--profile", "data", "--policy", "p.toml", "-"], "excludes"),
        (["check", "--policy", "absent.toml", "-"], "absent.toml: No such file"),
        (["check", "--policy", "p.toml", "-"], "p.toml:2: `imports.alow` is not a known key"),
        (["check", "--format", "xml", "-"], "--format"),
        (["check", "--input", "a=b.csv", "-"], "not the name of a variable"),
        (["check", "--jobs", "0", "-"], "--jobs"),
        (["check", "-", "-"], "only once"),
        (["check", "."], "no .py file"),
        (["run", "."], "Is a directory"),
        (["run", "--backend", "cloud", "-"], "--backend"),
        (["explain", "private-atribute"], "did you mean `private-attribute`"),
        (["chek", "a.py"], "there is no command `chek`"),
        (["check", "--policy", "data", "-"], "--profile data"),
    ],
)
def test_bad_usage_names_the_cause(gate, words, cause):
    gate.write("p.toml", "[imports]\nalow = []\n")
    done = gate(*words)
    assert done.returncode == 2
    assert cause in done.stderr
