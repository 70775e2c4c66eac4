"""The hooks, run by the real pre-commit on examples/project."""

import re
import shutil

import pytest
import yaml
from example_project import APPLICATION, BAD_EXAMPLE, DENIAL, Project

CONFIG = ".pre-commit-config.yaml"


class Hooked(Project):
    def __init__(self, gate):
        super().__init__(gate)
        hooks = gate.folder / "hooks"
        hooks.mkdir()
        shutil.copy(gate.root / ".pre-commit-hooks.yaml", hooks)
        self.run("git", "init", "-q", cwd=hooks)
        self.edit(CONFIG, "REPOSITORY", str(hooks))
        self.edit(CONFIG, "COMMIT", f'"{self.commit(cwd=hooks)}"')
        self.run("git", "commit", "-qam", "Use the hooks")
        self.run("git", "branch", "-f", "main")

    def use(self, *hooks):
        config = yaml.safe_load((self.folder / CONFIG).read_text())
        config["repos"][0]["hooks"] = list(hooks)
        self.write(CONFIG, yaml.safe_dump(config))
        return self.commit()

    def loosen(self):
        """Two commits ago, so that the last commit alone shows nothing."""
        self.edit("snipgate.toml", DENIAL, "deny = []")
        self.commit()
        return self.commit()

    def publish(self):
        self.run("git", "init", "-q", "--bare", "-b", "main", "../remote")
        self.run("git", "remote", "add", "origin", "../remote")
        self.run("git", "push", "-q", "origin", "main")

    def attempt(self, *words, **options):
        done = self.run(*words, check=False, **options)
        assert (done.returncode != 0) == ("hook id:" in done.stdout), done.stdout
        return done.stdout

    def diff(self, *words, **options):
        return self.attempt("pre-commit", "run", "snipgate-diff", *words, **options)


@pytest.fixture
def project(gate):
    return Hooked(gate)


def failed_hooks(log):
    return list(dict.fromkeys(re.findall(r"hook id: snipgate-(\w+)", log)))


def refused_files(log):
    return set(re.findall(r"(?m)^error.*\n *--> (.+?):\d", log))


def test_the_hooks_stop_a_commit(project):
    project.run("pre-commit", "install")
    project.edit("prompts/system.md", "You answer", "You reply to")
    project.commit()
    project.edit("snipgate.toml", DENIAL, 'deny = ["scipy.stat"]')
    project.edit("snippets/weekly.py", "import pandas", "import os, pandas")
    log = project.attempt("git", "commit", "-am", "A change")
    assert failed_hooks(log) == ["lint", "diff", "prompt", "check"]


def test_a_committed_loosening_fails_until_it_is_accepted(project):
    assert not failed_hooks(project.diff("--all-files"))
    project.loosen()
    assert "`scipy` is now allowed" in project.diff("--all-files")
    project.run("git", "checkout", "-q", "main")
    assert "`scipy` is now allowed" in project.diff("--from-ref=main", "--to-ref=change")
    project.run("git", "merge", "-q", "change")
    assert "`scipy` is now allowed" in project.diff("--all-files")
    accept = ("--accept=snipgate-accepted.toml", "--reason=Needed")
    project.run("snipgate", "policy", "diff", project.base, *accept)
    assert not failed_hooks(project.diff("--all-files"))


def test_a_branch_is_not_blamed_for_what_its_base_did_since(project):
    project.commit()
    project.run("git", "checkout", "-q", "main")
    project.edit("snipgate.toml", DENIAL, 'deny = ["scipy", "heapq"]')
    project.commit()
    project.run("git", "checkout", "-q", "change")
    assert not failed_hooks(project.diff("--all-files"))
    assert not failed_hooks(project.diff("--from-ref=main", "--to-ref=HEAD"))


def test_a_push_is_checked_whatever_is_checked_out(project):
    project.publish()
    project.write("prompts/new.md", BAD_EXAMPLE)
    project.loosen()
    project.run("git", "checkout", "-q", "main")
    project.run("pre-commit", "install", "--hook-type=pre-push")
    log = project.attempt("git", "push", "origin", "change")
    assert failed_hooks(log) == ["diff", "prompt", "check"]
    assert "prompts/new.md" in refused_files(log)


def test_a_shallow_clone_needs_a_base(project):
    project.publish()
    project.loosen()
    project.run("git", "push", "-q", "origin", "change")
    remote, clone = project.gate.folder / "remote", project.gate.folder / "clone"
    project.run("git", "clone", "-q", "--depth=1", "-b", "change", remote.as_uri(), str(clone))
    project.run("git", "checkout", "-q", "--detach", cwd=clone)
    assert "the clone is shallow" in project.diff("--all-files", cwd=clone)
    event = project.gate.folder / project.gate.write("event", f'{{"before": "{project.base}"}}')
    for variables in ({"GITHUB_BASE_REF": "main"}, {"GITHUB_EVENT_PATH": str(event)}):
        assert "`scipy` is now allowed" in project.diff("--all-files", cwd=clone, env=variables)


def test_a_first_commit_is_compared_with_data(project):
    project.run("git", "checkout", "-q", "--orphan", "first")
    assert re.search(r"(?s)first commit.*`sales`.*1 not accepted", project.diff())


def test_a_tighter_parent_rechecks_the_hooks_own_files(project):
    project.write("parent.toml", (project.folder / "snipgate.toml").read_text())
    (project.folder / "snipgate.toml").unlink()
    project.write("pyproject.toml", '[tool.snipgate]\nextends = "parent.toml"\n')
    for name in ("texts/a.md", "texts/left-out.md", "prompts/b.md"):
        project.write(name, "```python\nimport heapq\ndf = sales\n```\n")
    project.use({"id": "snipgate-check", "files": "^texts/", "exclude": "left-out"})
    project.run("pre-commit", "install")
    project.edit("parent.toml", DENIAL, 'deny = ["scipy", "heapq"]')
    assert refused_files(project.attempt("git", "commit", "-am", "Tighten")) == {"texts/a.md"}


def test_a_hook_rechecks_the_usual_folders_without_pre_commit(gate):
    project = Project(gate)
    project.write("app/prompts/a b.md", "```python\nimport heapq\ndf = sales\n```\n")
    project.commit()
    hook = ("snipgate", "policy", "hook", "check")
    project.run(*hook)
    project.edit("snipgate.toml", DENIAL, 'deny = ["scipy", "heapq"]')
    done = project.run(*hook, check=False)
    assert (done.returncode, refused_files(done.stdout)) == (1, {"app/prompts/a b.md"})


def test_a_policy_elsewhere_must_be_named(project):
    project.run("git", "mv", "snipgate.toml", "team.toml")
    project.gate.write("snipgate.toml", 'extends = "data"\n')
    project.run("git", "branch", "-f", "main", project.commit())
    log = project.attempt("pre-commit", "run", "--all-files")
    assert log.count("there is no policy") == len(failed_hooks(log)) == 4
    project.write("snipgate.toml", 'extends = "team.toml"\n')
    project.commit()
    assert not failed_hooks(project.attempt("pre-commit", "run", "--all-files"))
    project.run("git", "rm", "-q", "snipgate.toml")
    project.use(
        {"id": "snipgate-lint", "args": ["team.toml"]},
        {"id": "snipgate-diff", "args": ["--corpus", "snippets", "team.toml"]},
        {"id": "snipgate-prompt", "args": ["--policy=team.toml", "--check=prompts/system.md"]},
        {"id": "snipgate-check", "args": ["--policy", "team.toml"]},
    )
    assert not failed_hooks(project.attempt("pre-commit", "run", "--all-files"))


def test_prompts_are_checked_in_any_file_and_snippets_stay_snippets(project):
    refused = {
        "prompts/agent.py": f'SYSTEM = """\n{BAD_EXAMPLE}"""\n',
        "prompts/a b.j2": "{{ name }}\n" + BAD_EXAMPLE,
        "snippets/agent.py": APPLICATION,
    }
    allowed = {
        "prompts/good.py": APPLICATION,
        "prompts/loader.py": "import os\n",
        "prompts/tone.txt": "Answer briefly\n",
    }
    for name, text in (refused | allowed).items():
        project.write(name, text)
    project.run("git", "add", "-A")
    assert refused_files(project.attempt("pre-commit", "run", "snipgate-check")) == set(refused)
    project.write("src/main.py", "import os\n")
    for arguments, expected in (([], {"src/main.py"}), (["--prompts"], set())):
        project.use({"id": "snipgate-check", "files": "^src/", "args": arguments})
        assert refused_files(project.attempt("pre-commit", "run", "--all-files")) == expected
