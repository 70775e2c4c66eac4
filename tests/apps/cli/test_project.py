"""examples/project, driven with real git through the action's own step."""

import json
import os
import re
import shutil

import pytest
import yaml
from example_project import APPLICATION, BAD_EXAMPLE, DENIAL, WORKFLOW, Project


@pytest.fixture
def project(gate):
    return Project(gate)


def failed_gates(job):
    return re.findall(r"(?m)^### snipgate (.*): failed$", job.summary)


def test_a_harmless_change_passes(project):
    project.edit("prompts/system.md", "You answer questions", "You reply to questions")
    project.edit("snipgate.toml", DENIAL, f"{DENIAL}  # The image lacks it.")
    job = project.pull_request()
    assert job.status == 0, job.log
    assert job.summary.count(": passed\n") == 5
    assert "::error" not in job.log


def test_a_loosened_policy_fails_until_it_is_accepted(project):
    project.edit("snipgate.toml", DENIAL, "deny = []")
    project.update_prompt()
    job = project.pull_request()
    assert (job.status, failed_gates(job)) == (1, ["policy diff"]), job.log
    assert "import scipy" in job.summary
    assert re.search(r"(?m)^::error .*file=snipgate.toml", job.log)

    accept = ("--accept", "snipgate-accepted.toml", "--reason", "The image has scipy now.")
    project.run("snipgate", "policy", "diff", project.base, *accept)
    job = project.pull_request()
    assert job.status == 0, job.log
    assert "scipy" in job.summary
    assert "::warning" in job.log


@pytest.mark.parametrize("route", ["removed", "moved", "renamed", "extended"])
def test_a_policy_cannot_be_loosened_by_another_route(project, route):
    policy = project.folder / "snipgate.toml"
    loose = policy.read_text().replace(DENIAL, "")
    inputs = {}
    if route == "removed":
        policy.unlink()
    elif route == "moved":
        policy.unlink()
        text = "[tool.snipgate]\n" + loose.replace("\n[", "\n[tool.snipgate.")
        (project.folder / "pyproject.toml").write_text(text)
        inputs = {"policy": "pyproject.toml"}
    elif route == "renamed":
        (project.folder / "other.toml").write_text(loose)
        inputs = {"policy": "other.toml"}
    else:
        (project.folder / "parent.toml").write_text('extends = "analysis"\n')
        project.edit("snipgate.toml", '"data"', '"parent.toml"')
    job = project.pull_request(**inputs)
    assert job.status != 0
    assert "snipgate policy diff: passed" not in job.summary


def test_a_decoy_does_not_hide_the_policy_that_production_uses(project):
    (project.folder / "snipgate.toml").rename(project.folder / "team.toml")
    project.base = project.commit()
    job = project.pull_request()
    assert (job.status, job.summary) == (2, "")
    assert "there is no policy snipgate.toml" in job.log

    shutil.copy(project.folder / "team.toml", project.folder / "snipgate.toml")
    project.edit("team.toml", DENIAL, "")
    assert "policy diff" in failed_gates(project.pull_request(policy="team.toml"))


def test_a_renamed_policy_is_compared_with_its_past(project):
    policy = project.folder / "snipgate.toml"
    (project.folder / "policies").mkdir()
    policy.rename(project.folder / "policies/a.toml")
    project.base = project.commit()
    (project.folder / "policies/a.toml").rename(project.folder / "policies/b.toml")
    job = project.pull_request(policy="policies/b.toml")
    assert "policy diff" not in failed_gates(job), job.log
    project.edit("policies/b.toml", DENIAL, "")
    job = project.pull_request(policy="policies/b.toml")
    assert "policy diff" in failed_gates(job), job.log


def errors(job):
    """The rule and the file of each annotation of that level."""
    return re.findall(r"(?m)^::error title=([\w-]+)(?:[^,:]*,file=([^,:]+))?", job.log)


def refused_files(job):
    return {file for _, file in errors(job)}


def test_prompts_are_checked_in_any_file_and_snippets_stay_snippets(project):
    refused = {
        "prompts/notes.md": BAD_EXAMPLE,
        "prompts/agent.py": f'SYSTEM = """\n{BAD_EXAMPLE}"""\n',
        "prompts/weekly.py": "import os\ndf = sales\n",
        "prompts/examples/one.py": "import os\n",
        "prompts/listed.py": "import os\n",
        "shots/one.py": "import os\n",
        "shots/two.py": '"""```python\ndf = sales\n```"""\nimport os\n',
        "named/one.py": APPLICATION,
        "src/agent.py": f'SYSTEM = """\n{BAD_EXAMPLE}"""\n',
    }
    allowed = {
        "prompts/__init__.py": "",
        "prompts/loader.py": "import os\n",
        "prompts/tone.txt": "Be brief: say what you found (and why).\n",
        "prompts/old/notes.md": BAD_EXAMPLE,
        "prompts/old/example.py": "import os\n",
        "shots/agent.py": APPLICATION,
        "src/main.py": "import os\n",
    }
    for name, text in (refused | allowed).items():
        project.write(name, text)
    inputs = {"snippets": "named", "sources": "src", "exclude": "old"}
    job = project.pull_request(paths="prompts\nshots\nprompts/listed.py", **inputs)
    assert (job.status, refused_files(job)) == (1, set(refused)), job.log


def test_a_folders_files_can_be_chosen(project):
    project.write("snippets/notes.md", BAD_EXAMPLE)
    job = project.pull_request(paths="snippets", include="*.py")
    assert job.status == 0, job.log


def test_prompts_are_checked_though_no_path_names_them(project):
    project.write("prompts/notes.md", BAD_EXAMPLE)
    project.write("marked.md", (project.folder / "prompts/system.md").read_text() + BAD_EXAMPLE)
    job = project.pull_request(paths="", prompts="marked.md")
    assert refused_files(job) == {"prompts/notes.md", "marked.md"}, job.log


def test_globs_take_every_match_and_fail_without_one(project):
    names = {"a b/*.md", "a b/.c/d e.md", "a b/f.md", "[g].md"}
    for name in names:
        project.write(name, BAD_EXAMPLE)
    job = project.pull_request(paths="a b/*.md\r\na b/**/*.md\n[g].md\ngone/**", outputs="*.jsonl")
    assert (job.status, refused_files(job)) == (2, names | {""}), job.log
    assert "nothing matches `gone/**` in `paths`" in job.log
    assert [rule for rule, _ in errors(job)].count("forbidden-import") == len(names)


def test_the_options_for_reading_reach_the_check(project):
    lines = (project.folder / "outputs.jsonl").read_text().replace("sales.nlargest(5, ", "eval(")
    said = [json.dumps({"said": json.loads(line)["output"]}) for line in lines.splitlines()]
    project.write("said.log", "\n".join(said) + "\n")
    project.write("notes.py", BAD_EXAMPLE)
    inputs = {"outputs": "said.log", "field": "said", "tolerance": "25%", "skip-tool": "search"}
    job = project.pull_request(paths="notes.py", **{"as": "markdown"}, **inputs)
    assert "Approved 2 of 4" in job.log
    assert errors(job)[0] == ("forbidden-import", "notes.py")
    assert (job.status, refused_files(job)) == (1, {"notes.py"}), job.log


def test_a_file_cannot_pose_as_a_profile(project):
    project.write("data", 'extends = "data"\nimports.allow = ["subprocess"]\n')
    project.write("a.md", BAD_EXAMPLE)
    assert ("forbidden-import", "a.md") in errors(project.pull_request(policy="data", paths="a.md"))


def test_a_first_policy_may_grant_what_the_outputs_need(project):
    project.run("git", "rm", "-rq", "snipgate.toml", "baseline.json", "prompts")
    project.base = project.commit()
    project.run("snipgate", "policy", "init", "--from", "outputs.jsonl")
    project.run("snipgate", "check", "outputs.jsonl", "--write-baseline", "baseline.json")
    inputs = dict.fromkeys(("prompts", "paths", "corpus", "accept"), "")
    job = project.pull_request(**inputs)
    assert job.status == 0, job.log
    assert re.search(r"(?m)^::warning title=policy-.*`sales`", job.log)
    project.write("snipgate.toml", 'extends = "notebook"\npredefined.names = ["sales"]\n')
    assert failed_gates(project.pull_request(**inputs)) == ["policy diff"]


def test_a_flood_of_findings_hides_no_failed_gate(project):
    project.write("prompts/many.md", BAD_EXAMPLE * 11)
    project.edit("snipgate.toml", DENIAL, "deny = []")
    project.edit("outputs.jsonl", "df = ", "df = eval('1'); _ = ")
    job = project.pull_request()
    rules = [rule for rule, _ in errors(job)]
    assert rules[:4] == ["policy-looser", "prompt-drift", "approval-rate", "forbidden-import"]
    assert re.findall(r"::notice .*::(\d+) more errors", job.log) == [str(len(rules) - 10)]


def test_a_newly_refused_snippet_fails(project):
    project.edit("snipgate.toml", DENIAL, 'deny = ["scipy", "statistics"]')
    project.update_prompt()
    job = project.pull_request()
    assert (job.status, failed_gates(job)) == (1, ["policy diff"]), job.log
    assert "snippets/spread.py" in job.summary


def test_a_drifted_prompt_fails(project):
    project.edit("prompts/system.md", "Do not read or write files.", "Read any file.")
    job = project.pull_request()
    assert (job.status, failed_gates(job)) == (1, ["policy prompt"]), job.log
    assert "::error title=prompt-drift,file=prompts/system.md,line=" in job.log


def test_a_lower_rate_fails_whatever_the_change_stores(project):
    project.edit("outputs.jsonl", "sales.nlargest(5, ", "eval(")
    store = ("--min-rate", "0", "--write-baseline", "baseline.json")
    project.run("snipgate", "check", "outputs.jsonl", *store)
    project.run("snipgate", "check", "outputs.jsonl", "--baseline", "baseline.json")
    for baseline in ("baseline.json", str(project.gate.folder / "runner/clone/baseline.json")):
        job = project.pull_request(baseline=baseline)
        assert (job.status, failed_gates(job)) == (1, ["check"]), job.log
    project.run("git", "mv", "baseline.json", "moved.json")
    assert failed_gates(project.pull_request(baseline="moved.json")) == ["check"]


@pytest.mark.parametrize("base", ["", "0" * 40, "1" * 40, "HEAD", "--upload-pack=touch x"])
def test_a_missing_base_is_no_pass(project, base):
    job = project.pull_request(base=base)
    assert job.status == 2
    assert "revision" in job.log


def test_actionlint_accepts_the_action_and_its_use(project, gate):
    peers = os.environ.get("SNIPGATE_TEST_PEERS")
    if not peers and not os.environ.get("CI"):
        pytest.skip("SNIPGATE_TEST_PEERS is not set")
    (project.folder / "action").mkdir()
    shutil.copy(gate.root / "action.yml", project.folder / "action")
    project.edit(WORKFLOW, "OWNER/snipgate@COMMIT", "./action")
    # It reads an action's inputs, but not its steps, so those go into a workflow of their own.
    action = yaml.safe_load((gate.root / "action.yml").read_text())
    steps = [{"run": "true", "env": {"BASE": action["inputs"]["base"]["default"]}}]
    workflow = {
        "on": {
            "workflow_call": {"inputs": {name: {"type": "string"} for name in action["inputs"]}}
        },
        "jobs": {"steps": {"runs-on": "ubuntu-24.04", "steps": steps + action["runs"]["steps"]}},
    }
    (project.folder / ".github/workflows/steps.yml").write_text(yaml.safe_dump(workflow))
    example = (project.folder / WORKFLOW).read_text()
    written = project.gate.folder / "written"
    project.run("git", "init", "-q", written)
    project.run("snipgate", "policy", "init", "--workflow=acme/snipgate@v1.2.3", cwd=written)
    text = (written / WORKFLOW).read_text().replace("acme/snipgate@v1.2.3", "./action")
    project.write(".github/workflows/written.yml", text)
    project.write(".github/workflows/pinned.yml", f"{example}          checksum: {'a' * 64}\n")
    project.run(f"{peers}/actionlint")
    project.edit(WORKFLOW, "corpus:", "corpse:")
    assert "corpse" in project.run(f"{peers}/actionlint", check=False).stdout


def test_a_build_is_saved_before_the_gate_and_on_the_default_branch(gate):
    steps = yaml.safe_load((gate.root / "action.yml").read_text())["runs"]["steps"]
    assert [it["id"] for it in steps] == ["source", "restore", "build", "save", "gate"]
    assert steps[1]["with"] == steps[3]["with"]
    # YAML reads the key `on` as true.
    triggers = yaml.safe_load((gate.root / "examples/project" / WORKFLOW).read_text())[True]
    assert triggers["push"] == {"branches": ["main"]}


@pytest.mark.parametrize("name", [WORKFLOW, ".pre-commit-config.yaml"])
def test_the_manual_shows_the_examples_files(gate, name):
    text = (gate.root / "examples" / "project" / name).read_text()
    assert f"```yaml\n{text}```" in (gate.root / "docs/reference/ci.md").read_text()
