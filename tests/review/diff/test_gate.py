"""The team's snippets, accepting a change, and the formats."""

import json
import xml.etree.ElementTree as ET

import pytest

DIFF = ("policy", "diff", "data", "policy.toml")
ACCEPT = (*DIFF, "--accept", "accepted.toml")
YAML = 'imports.allow = ["yaml"]\n'


def test_a_newly_refused_snippet_fails_until_it_is_accepted(gate):
    gate.policy('imports.deny = ["scipy"]')
    gate.write("ours/fit.py", "df = sales\nimport scipy\n")
    gate.write("ours/plain.py", "df = sales\n")
    corpus = ("--corpus", "ours", "--input", "sales")
    assert "refuse everything" in gate(*DIFF, "--corpus", "ours").stdout
    status, report = gate.json(*DIFF, *corpus)
    assert (status, report["verdict"], report["snippets_tried"]) == (1, "stricter", 2)
    [snippet] = report["snippets"]
    assert (snippet["path"], snippet["findings"][0]["line"]) == ("ours/fit.py", 2)
    assert gate(*ACCEPT, *corpus, "--reason", "To be rewritten").returncode == 0
    gate.write("ours/fit.py", "df = sales\r\nimport scipy\r\n")
    assert gate(*ACCEPT, "--corpus", f"{gate.folder}/ours/", "--input", "sales").returncode == 0
    gate.write("ours/fit.py", "df = sales\nimport scipy.stats\n")
    assert gate(*ACCEPT, *corpus).returncode == 1


def test_a_newly_allowed_snippet_is_listed(gate):
    gate.policy(YAML)
    gate.write("ours/load.py", "import yaml\ndf = 1\n")
    assert "ours/load.py:1: was forbidden-import" in gate(*DIFF, "--corpus", "ours").stdout


def test_an_accepted_change_passes_and_is_shown(gate):
    gate.policy(YAML)
    gate.write("accepted.toml", "# Ours.")
    assert gate(*ACCEPT, "--reason", 'For "settings"').returncode == 0
    assert (gate.folder / "accepted.toml").read_text().startswith("# Ours.\nformat = 1\n")
    for form in ("text", "markdown", "github"):
        done = gate(*ACCEPT, "--format", form)
        assert done.returncode == 0
        assert "`yaml` is now allowed" in done.stdout
        assert 'For "settings"' in done.stdout


def test_an_entry_covers_no_other_loosening(gate):
    gate.policy(YAML + "limits.wall_seconds = 60")
    gate(*ACCEPT, "--reason", "first")
    gate.policy(YAML + "limits.wall_seconds = 600")
    status, report = gate.json(*ACCEPT)
    assert (status, [it["accepted"] for it in report["changes"]]) == (1, ["first", None])
    gate(*ACCEPT, "--reason", "second")
    status, report = gate.json(*ACCEPT)
    assert (status, [it["accepted"] for it in report["changes"]]) == (0, ["first", "second"])


@pytest.mark.parametrize("restriction", ['members.deny = ["yaml.load"]', "source.max_lines = 5"])
def test_an_entry_lapses_with_the_restriction_beside_it(gate, restriction):
    gate.policy(YAML + restriction)
    assert gate(*ACCEPT, "--reason", "Narrow enough").returncode == 0
    gate.policy(YAML)
    done = gate(*ACCEPT)
    assert done.returncode == 1
    assert "beside other restrictions" in done.stdout


def test_the_printed_entries_need_a_reason(gate):
    gate.policy(YAML)
    status, report = gate.json(*ACCEPT)
    assert status == 1
    assert not (gate.folder / "accepted.toml").exists()
    gate.write("accepted.toml", report["to_accept"])
    done = gate(*ACCEPT)
    assert (done.returncode, "accepted.toml:6" in done.stderr) == (2, True)
    filled = report["to_accept"].replace('reason = ""', 'reason = "Why"')
    gate.write("accepted.toml", "\ufeff" + filled.replace("\n", "\r\n"))
    assert gate(*ACCEPT).returncode == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format = 2\n", "upgrade"),
        ("format = 1\nacept = 1\n", "acept"),
        ('[[accept]]\nchange = "a"\nfingerprint = "b"\nreason = "c"\n', "format = 1"),
        ('format = 1\naccept = [{change = "a", fingerprint = "b", reason = "c"}]', "cannot add"),
    ],
)
def test_a_faulty_file_is_left_alone(gate, text, cause):
    gate.policy(YAML)
    gate.write("accepted.toml", text)
    done = gate(*ACCEPT, "--reason", "Why")
    assert done.returncode == 2
    assert cause in done.stderr
    assert (gate.folder / "accepted.toml").read_text() == text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "OLD"),
        (("dta", "data"), "no profile"),
        (("gone.toml", "data"), "no file"),
        (("data", "gone.toml"), "gone.toml"),
        (("policy.toml", "data"), "policy.toml:2"),
        (("data", "data", "--corpus", "gone"), "gone"),
        (("data", "data", "--reason", "Why"), "--accept"),
        (("data", "data", "--accept", "a.toml", "--reason", " "), "empty"),
    ],
)
def test_bad_usage(gate, words, cause):
    gate.policy("no_such_key = 1")
    done = gate("policy", "diff", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_each_format_fails_alike_and_holds_no_command(gate):
    gate.write("old.toml", 'extends = "data"\ntext.deny = ["a\\n::error::b\\u001bc"]\n')
    shown = {}
    for form in ("text", "json", "sarif", "github", "junit", "markdown"):
        done = gate("policy", "diff", "old.toml", "data", "--format", form)
        assert done.returncode == 1
        assert "\x1b" not in done.stdout
        assert "\n::error::b" not in done.stdout
        shown[form] = done.stdout
    assert json.loads(shown["json"])["version"] == 1
    assert json.loads(shown["sarif"])["runs"][0]["results"][0]["ruleId"] == "policy-looser"
    assert "text.deny" in ET.fromstring(shown["junit"]).find(".//testcase[failure]").get("name")
    assert shown["github"].startswith("::error title=policy-looser (text.deny),file=old.toml")
    assert "```python" in shown["markdown"]


def test_a_change_points_at_its_line(gate):
    gate.write("base.toml", 'extends = "data"\n[imports]\nallow = [\n  "json",\n  "yaml",\n]\n')
    ours = 'extends = "base.toml"\nimports.allow = ["math"]\nlimits.cpu_seconds = 5\n'
    gate.write("pyproject.toml", "[tool.snipgate]\n" + ours)
    changes = gate.json("policy", "diff", "data")[1]["changes"]
    assert [(it["file"], it["line"]) for it in changes] == [("base.toml", 5), ("pyproject.toml", 4)]
    assert "file=base.toml,line=5," in gate("policy", "diff", "data", "--format", "github").stdout
