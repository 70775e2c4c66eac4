"""The files that `policy init` reads and writes."""

import json
import os
import re
import subprocess

import pytest
import yaml

TABLE = "df = sales.head()"


def test_the_starter_and_its_commented_settings_pass_lint(gate):
    assert gate("policy", "init").returncode == 0
    text = (gate.folder / "snipgate.toml").read_text()
    assert gate("policy", "init", "--out", "-").stdout == text
    gate.write("all.toml", re.sub(r"(?m)^# (\w+ = )", r"\1", text))
    done = gate("policy", "lint", "snipgate.toml", "all.toml")
    assert done.returncode == 0 and "warning" not in done.stdout


@pytest.mark.parametrize(
    ("name", "text", "out"),
    [
        ("snipgate.toml", "", "snipgate.toml"),
        ("pyproject.toml", "[tool.snipgate]\n", "snipgate.toml"),
        ("snipgate.toml", "", "team/app/snipgate.toml"),
    ],
)
def test_it_takes_another_policys_place_only_by_force(gate, name, text, out):
    gate.write(name, text)
    done = gate("policy", "init", "--out", out)
    assert done.returncode == 2 and name in done.stderr and "--force" in done.stderr
    assert [(it.name, it.read_text()) for it in gate.folder.iterdir()] == [(name, text)]
    assert gate("policy", "init", "--out", out, "--force").returncode == 0
    assert "extends" in (gate.folder / out).read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--from=prose.jsonl", "no code"),
        ("--from outputs.jsonl absent.jsonl", "cannot read absent.jsonl"),
        ("--from=outputs.jsonl --profile=dta", "the profiles are"),
        ("--from=outputs.jsonl --out=outputs.jsonl --force", ".toml"),
        ("--out=pyproject.toml --force", ".toml"),
        ("--workflow=snipgate", "OWNER/snipgate@COMMIT"),
        ("--workflow=a/b@c --from=- --as=jsonl", "in the repository"),
        ("--workflow=a/b@c --from=outputs.jsonl --field=${{x}}", "cannot hold"),
    ],
)
def test_bad_input_writes_nothing(init, gate, words, cause):
    init.record([TABLE])
    gate.write("prose.jsonl", '{"output": "I cannot help with that."}\n{\n')
    done = gate("policy", "init", *words.split())
    assert done.returncode == 2 and cause in done.stderr
    assert {it.name for it in gate.folder.iterdir()} == {"outputs.jsonl", "prose.jsonl"}


def test_what_was_not_read_is_counted_and_named(init, gate):
    init.record([TABLE], "logs/a.jsonl")
    gate.write("logs/b\x1b[2J.jsonl", '{"output": "Sorry, no."}\nnot json\n')
    gate.write("logs/c.csv", "")
    shown = gate("policy", "init", "--from", "logs").stdout
    assert "1 of 3 outputs approved (33.333%): 0 refused, 1 without code, 1 broken line." in shown
    assert "[2J.jsonl:2: " in shown and "logs/c.csv" in shown and "\x1b" not in shown


def test_standard_input_is_read_with_a_field(gate):
    lines = '{"a": {"b": "df = sales"}}\n{"a": {"b": "import pty"}}\n'
    done = gate("policy", "init", "--from=-", "--as=jsonl", "--field=a.b", "--out=-", input=lines)
    assert '"sales"' in done.stdout and "  -:2: `pty` " in done.stderr


@pytest.mark.parametrize("folder", [".", "services/the agent"])
def test_three_commands_make_a_gate_that_the_first_pull_request_passes(init, gate, folder):
    environment = {"PATH": f"{os.path.dirname(gate.program)}:{os.environ['PATH']}"}
    environment |= {"HOME": str(gate.folder), "GIT_CONFIG_NOSYSTEM": "1"}

    def shell(command, where=folder, **variables):
        return subprocess.run(
            ["bash", "-ec", command],
            cwd=gate.folder / where,
            env=environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def pull_request():
        assert shell("git add -A; git commit -qm Change").returncode == 0
        workflow = yaml.safe_load((gate.folder / ".github/workflows/snipgate.yml").read_text())
        given = workflow["jobs"]["gate"]["steps"][-1]["with"]
        action = yaml.safe_load((gate.root / "action.yml").read_text())
        assert set(given) <= set(action["inputs"])
        settings = {"GATE_" + key.upper().replace("-", "_"): it for key, it in given.items()}
        where = given.get("working-directory", ".")
        return shell(
            '"$SCRIPT"', where, SCRIPT=gate.root / "scripts/gate", GATE_BASE="HEAD~", **settings
        )

    gate.write(".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
    init.record([TABLE, "sales.plot()", "import pty"], f"{folder}/outputs.jsonl")
    shell("git init -q; git commit -q --allow-empty -m Start", ".")
    shown = shell("snipgate policy init --from outputs.jsonl --workflow acme/snipgate@v1").stdout
    assert shell(shown.partition("store the baseline: ")[2]).returncode == 0
    first = pull_request()
    assert first.returncode == 0, first.stdout
    shell("""printf '[imports]\\nallow = ["csv"]\\n' >>snipgate.toml""")
    assert pull_request().returncode == 1
    init.record([TABLE, "import pty", "import pty"], f"{folder}/outputs.jsonl")
    worse = pull_request()
    assert worse.returncode == 1 and "below the baseline" in worse.stdout


@pytest.mark.parametrize(
    ("default", "revision", "branches", "version"),
    [
        (None, "v1", ["main", "master"], None),
        ("1.0", "v1.2.3", ["1.0"], "1.2.3"),
        ("a]b", "0123abc", ["main", "master"], None),
    ],
)
def test_the_workflow_names_the_default_branch_and_a_release(
    gate, default, revision, branches, version
):
    subprocess.run(["git", "init", "-q", gate.folder], check=True)
    if default:
        gate.write(".git/refs/remotes/origin/HEAD", f"ref: refs/remotes/origin/{default}\n")
    assert gate("policy", "init", f"--workflow=acme/snipgate@{revision}").returncode == 0
    workflow = yaml.safe_load((gate.folder / ".github/workflows/snipgate.yml").read_text())
    # YAML reads the key `on` as true.
    assert workflow[True]["push"] == {"branches": branches}
    assert workflow["jobs"]["gate"]["steps"][-1]["with"].get("version") == version


def test_calls_of_other_tools_are_named(gate):
    calls = [{"name": "python", "input": {"code": TABLE}}, {"name": "search", "input": {"q": "a"}}]
    record = {"role": "assistant", "content": [{"type": "tool_use", **it} for it in calls]}
    words = ("policy", "init", "--out=-", "--from", gate.write("o.jsonl", json.dumps(record)))
    report = gate.json(*words)[1]
    assert (report["unchecked_tool_calls"], report["outputs"]["refused"]) == ({"search": 1}, 1)
    report = gate.json(*words, "--skip-tool=search")[1]
    assert (report["skipped_tool_calls"], report["outputs"]["refused"]) == ({"search": 1}, 0)
