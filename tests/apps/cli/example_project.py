"""A copy of examples/project in a real git repository, on the branch `change`."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import yaml

WORKFLOW = ".github/workflows/snipgate.yml"
DENIAL = 'deny = ["scipy"]'
BAD_EXAMPLE = "```python\nimport subprocess\n```\n"
APPLICATION = 'import os\n\nSYSTEM = """Write:\n\n```python\ndf = sales.head()\n```\n"""\n'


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

    def write(self, name, text):
        self.gate.write(f"project/{name}", text)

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
            "GITHUB_EVENT_NAME": "pull_request",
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
