"""examples/project, driven with real git through the action's own step and through pre-commit."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

WORKFLOW = ".github/workflows/snipgate.yml"
DENIAL = 'deny = ["scipy"]'


class Job(NamedTuple):
    status: int
    log: str
    summary: str


class Project:
    def __init__(self, gate):
        self.gate = gate
        self.folder = gate.folder / "project"
        self.environment = {
            "PATH": f"{Path(gate.program).parent}:{os.environ['PATH']}",
            "HOME": str(gate.folder),
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        gate.write(".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
        shutil.copytree(gate.root / "examples" / "project", self.folder)
        self.run("git", "init", "-q", "-b", "main")
        self.base = self.commit()
        self.run("git", "checkout", "-q", "-b", "change")

    def run(self, *words, check=True, cwd=None, env=None):
        done = subprocess.run(
            words,
            cwd=cwd or self.folder,
            env={**self.environment, **(env or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert not check or done.returncode == 0, done.stdout
        return done

    def commit(self, cwd=None):
        self.run("git", "add", "-A", cwd=cwd)
        self.run("git", "commit", "-q", "--allow-empty", "-m", "A change", cwd=cwd)
        return self.run("git", "rev-parse", "HEAD", cwd=cwd).stdout.strip()

    def edit(self, name, old, new):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def update_prompt(self):
        self.run("snipgate", "policy", "prompt", "--update", "prompts/system.md")

    def pull_request(self, **inputs):
        """As a runner does it: a clone of one commit, and the step with the workflow's inputs."""
        self.commit()
        work = self.gate.folder / "runner"
        shutil.rmtree(work, ignore_errors=True)
        clone = work / "clone"
        self.run("git", "clone", "-q", "--depth=1", self.folder.as_uri(), str(clone))
        given = yaml.safe_load((clone / WORKFLOW).read_text())["jobs"]["gate"]["steps"][-1]["with"]
        given = {**given, "program": self.gate.program, "base": self.base, **inputs}
        action = yaml.safe_load((self.gate.root / "action.yml").read_text())
        assert set(given) <= set(action["inputs"])
        step = action["runs"]["steps"][-1]
        environment = {
            name: re.sub(r"\$\{\{ inputs\.(\S+) }}", lambda it: given.get(it[1], ""), value)
            for name, value in step["env"].items()
        }
        environment |= {
            "GITHUB_ACTION_PATH": str(self.gate.root),
            "GITHUB_OUTPUT": str(work / "output"),
            "GITHUB_STEP_SUMMARY": str(work / "summary"),
            "RUNNER_TEMP": str(work),
        }
        done = self.run(
            "bash", "-eo", "pipefail", "-c", step["run"], check=False, cwd=clone, env=environment
        )
        report = Path((work / "output").read_text().strip().removeprefix("report="))
        assert report.read_text() == (work / "summary").read_text()
        return Job(done.returncode, done.stdout, report.read_text())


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
    policy.write_text(policy.read_text().replace("[predefined]\nnames", "# names"))
    policy.rename(project.folder / "policies/a.toml")
    project.base = project.commit()
    (project.folder / "policies/a.toml").rename(project.folder / "policies/b.toml")
    job = project.pull_request(policy="policies/b.toml")
    assert "policy diff" not in failed_gates(job), job.log
    project.edit("policies/b.toml", DENIAL, "")
    job = project.pull_request(policy="policies/b.toml")
    assert "policy diff" in failed_gates(job), job.log


def test_a_folders_prompts_can_be_included(project):
    (project.folder / "snippets/notes.md").write_text("```python\nimport os\n```\n")
    assert project.pull_request(paths="snippets").status == 0
    assert failed_gates(project.pull_request(paths="snippets", include="*.py\n*.md")) == ["check"]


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


@pytest.mark.parametrize("base", ["", "0" * 40, "1" * 40, "--upload-pack=touch x"])
def test_a_missing_base_is_no_pass(project, base):
    job = project.pull_request(base=base)
    assert job.status == 2
    assert "revision" in job.log


def test_the_hooks_stop_a_commit(project, gate):
    hooks = gate.folder / "hooks"
    hooks.mkdir()
    shutil.copy(gate.root / ".pre-commit-hooks.yaml", hooks)
    project.run("git", "init", "-q", cwd=hooks)
    project.edit(".pre-commit-config.yaml", "REPOSITORY", str(hooks))
    project.edit(".pre-commit-config.yaml", "COMMIT", f'"{project.commit(cwd=hooks)}"')
    project.run("pre-commit", "install")
    project.edit("prompts/system.md", "You answer", "You reply to")
    project.commit()

    project.edit("snipgate.toml", DENIAL, 'deny = ["scipy.stat"]')
    project.edit("snippets/weekly.py", "import pandas", "import os, pandas")
    done = project.run("git", "commit", "-am", "A change", check=False)
    assert done.returncode == 1
    assert re.findall(r"hook id: snipgate-(\w+)", done.stdout) == [
        "lint",
        "diff",
        "prompt",
        "check",
    ]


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
    project.run(f"{peers}/actionlint")
    project.edit(WORKFLOW, "corpus:", "corpse:")
    assert "corpse" in project.run(f"{peers}/actionlint", check=False).stdout


@pytest.mark.parametrize("name", [WORKFLOW, ".pre-commit-config.yaml"])
def test_the_manual_shows_the_examples_files(gate, name):
    text = (gate.root / "examples" / "project" / name).read_text()
    assert f"```yaml\n{text}```" in (gate.root / "docs/reference/ci.md").read_text()
