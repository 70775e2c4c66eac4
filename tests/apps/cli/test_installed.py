"""Descriptions, hints and `doctor` go by the libraries that are really installed."""

import subprocess

import pytest

import snipgate

DYNAMIC = """extends = "notebook"
[imports]
allow = ["zq_absent"]
"""


def trials(document):
    return {it["name"].removeprefix("trial of "): it for it in document["checks"]}


@pytest.fixture
def policy(gate):
    return gate.folder / gate.write("policy.toml", DYNAMIC)


def test_a_description_offers_only_what_is_installed(policy):
    with snipgate.Session(policy=policy, python="/usr/bin/python3") as session:
        description = session.tool().description
    assert "`statsmodels`" in description and "`PIL`" in description
    assert "zq_absent" not in description


def test_a_missing_library_leads_to_those_that_are_there(policy):
    guarded = "try:\n    import zq_absent\nexcept ImportError:\n    result = 'caught'"
    sandbox = snipgate.Sandbox(policy=policy, python="/usr/bin/python3", pool_size=0)
    with snipgate.Session(policy=policy, python="/usr/bin/python3") as session:
        for it in sandbox, session:
            assert it.run(guarded).result == "caught"
            error = it.run("x = 1\nimport zq_absent").error
            assert (error.type, error.line) == ("ModuleNotFoundError", 2)
            assert error.hint.startswith("`zq_absent` is not installed.")
            assert "matplotlib" in error.hint
        assert "zq_absent" not in session.run("import zq_other").feedback()
        session.run("import openpyxl")
        versions = session.run("1 / 0").error.hint.partition("It ran on ")[2].split(", ")
        assert [it.split()[0] for it in versions] == ["Python", "numpy", "pandas", "openpyxl"]


def test_a_run_is_reminded_that_earlier_ones_left_nothing():
    sandbox = snipgate.Sandbox("analysis", python="/usr/bin/python3", pool_size=0)
    hint = sandbox.run("open('earlier.csv')", files={"sales.csv": b"a\n"}).error.hint
    assert "the files of earlier runs are gone" in hint and "Supplied: `sales.csv`." in hint
    assert "earlier.csv" not in hint
    assert "earlier runs are gone" in sandbox.run("print(total)").feedback()
    assert "earlier runs are gone" in sandbox.run("if 0:\n    n = 1\nprint(n)").error.hint


def test_a_cell_is_told_what_is_true_of_its_session():
    with snipgate.Session(python="/usr/bin/python3", files={"sales.csv": b"a\n"}) as session:
        hint = session.run("open('earlier.csv')").error.hint
        assert "this session's cells" in hint and "`sales.csv`" in hint
        assert "gone" not in hint + session.run("print(total)").feedback()
        session.reset()
        assert "has started afresh" in session.run("open('earlier.csv')").error.hint
        assert "has started afresh" in session.run("print(total)").feedback()


def test_doctor_names_a_library_that_fails_and_one_that_is_absent(gate):
    venv = gate.folder / "venv"
    words = ["-m", "venv", "--system-site-packages", "--without-pip", venv]
    subprocess.run(["/usr/bin/python3", *words], check=True)
    (packages,) = venv.glob("lib/*/site-packages")
    gate.write(packages / "zq_good/__init__.py", "")
    gate.write(packages / "Other_Name-1.2.dist-info/RECORD", "zq_good/__init__.py,,\n")
    gate.write(packages / "zq_bad.py", "raise RuntimeError('out of order')")
    policy = gate.policy(
        'imports = { allow = ["zq_good", "zq_bad", "zq_absent"], deny = ["scipy"] }'
    )
    policy += ["--python", venv / "bin/python"]
    status, document = gate.json("doctor", *policy)
    checks = trials(document)
    assert (status, checks["zq_good"]["available"], checks["zq_bad"]["available"]) == (
        3,
        True,
        False,
    )
    assert "out of order" in checks["zq_bad"]["detail"]
    assert checks["other libraries"]["detail"] == "not installed: zq_absent"
    assert not checks["other libraries"]["required"]
    assert "zq_good 1.2" in gate("run", *policy, gate.snippet("!pip list")).stdout


def test_doctor_tries_every_library_of_a_crowded_environment(gate, crowded):
    status, document = gate.json("doctor", "--python", crowded)
    checks = trials(document)
    assert status == 0, [it for it in checks.values() if not it["available"]]
    # A trial that the check refused would have shrunk to an import.
    for line in (gate.root / "api/run/trials.txt").read_text().splitlines():
        if line.startswith("## ") and not line.startswith("## run"):
            name, _, covers = (it.strip() for it in line[3:].split("|")[:3])
            assert checks[name]["detail"] == covers
