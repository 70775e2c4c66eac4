"""Which files `check` reads, under which policy, and its formats for CI."""

import json
import re
from xml.etree import ElementTree

import pytest
from samples import BAD, GOOD, fence, marked, rules

FORMATS = ["text", "json", "agent", "sarif", "github", "junit", "markdown"]


def paths(gate, *words):
    return [it["path"] for it in gate.json("check", *words)[1]["results"]]


def test_a_folder_stands_for_its_python_unless_asked(gate):
    for name in ("d/a.py", "d/b.md", "d/e/c.md", "d/.git/f.md"):
        gate.write(name, GOOD)
    assert paths(gate, "d") == ["d/a.py"]
    assert paths(gate, "--include", "*.md", "d") == ["d/b.md", "d/e/c.md"]
    assert paths(gate, "--include", "e/*", "--include", "*.py", "d") == ["d/a.py", "d/e/c.md"]
    assert gate("check", "--include", "*.yaml", "d").returncode == 2


def test_the_kind_can_be_forced(gate):
    assert rules(gate.json("check", gate.write("a.prompt", fence(GOOD)))[1]) == ["markdown-fence"]
    assert rules(gate.json("check", "-", input=fence(GOOD))[1]) == ["markdown-fence"]
    assert gate("check", "--as", "markdown", "a.prompt").returncode == 0
    assert gate("check", "--as", "python", gate.write("a.md", fence(GOOD))).returncode == 1


def test_run_reads_no_prompt(gate):
    status, document = gate.json("run", gate.write("a.md", fence(GOOD)))
    assert (status, document["findings"][0]["rule"]) == (1, "markdown-fence")


@pytest.mark.parametrize("form", [it for it in FORMATS if it != "agent"])
def test_the_nearest_policy_is_used_and_named(gate, form):
    gate.write("snipgate.toml", 'extends = "data"\nname = "team"\nlanguage.classes = true\n')
    gate.snippet("class A: pass")
    done = gate("check", "--format", form, "snippet.py")
    assert (done.returncode, "team" in done.stdout, "snipgate.toml" in done.stdout) == (0, 1, 1)
    assert gate("check", "--format", form, "--profile", "data", "snippet.py").returncode == 1


@pytest.mark.parametrize("form", FORMATS)
def test_the_status_is_the_same_in_every_format(gate, form):
    texts = [marked("counter-example", BAD), fence(BAD), marked("typo", BAD)]
    for status, text in enumerate(texts):
        done = gate("check", "--format", form, gate.write("p.md", text))
        assert done.returncode == status
        assert ("private-attribute" in done.stdout) == (
            status == 1 or (status, form) == (0, "json")
        )


def test_ci_formats_point_into_the_outer_file(gate):
    gate.write("p.md", "Intro\n" + fence(GOOD) + fence(BAD))
    gate.write("p.json", "{")
    sarif, github, junit, markdown = (
        gate("check", "--format", form, "p.md", "p.json").stdout for form in FORMATS[3:]
    )
    places = [
        it["locations"][0]["physicalLocation"] for it in json.loads(sarif)["runs"][0]["results"]
    ]
    assert [(it["artifactLocation"]["uri"], it["region"]["startLine"]) for it in places] == [
        ("p.md", 11),
        ("p.json", 1),
    ]
    assert re.search(r"^::error .*file=p\.md,line=11,", github, re.M)
    suite = ElementTree.fromstring(junit)[0]
    assert [suite.get(it) for it in ("tests", "failures", "errors")] == ["4", "2", "1"]
    assert "`private-attribute`, line 11" in markdown


def test_under_a_threshold_only_the_rate_is_an_error(gate):
    gate.write("out.jsonl", f"{json.dumps(GOOD)}\n{json.dumps(BAD)}\n")
    for rate, levels in (("0.5", ["warning"]), ("0.6", ["error", "warning"])):
        shown = gate("check", "--format", "github", "--min-rate", rate, "out.jsonl").stdout
        assert re.findall(r"^::(\w+)", shown, re.M) == levels
        assert "Approved 1 of 2 outputs" in shown


def test_the_manuals_examples_pass(gate):
    page = (gate.root / "docs/reference/prompts.md").read_text()
    examples = re.findall(r"^````(markdown|yaml)\n(.*?)^````", page, re.M | re.S)
    assert len(examples) == 2
    for kind, text in examples:
        status, document = gate.json("check", gate.write(f"p.{kind}", text))
        assert status == 0
        assert [it["mark"] for it in document["results"]] == [None, "fragment", "counter-example"]
