import json

import pytest
import tomllib


class Init:
    """Runs `policy init` on recorded outputs, one for each snippet."""

    def __init__(self, gate):
        self.gate = gate

    def record(self, snippets, name="outputs.jsonl"):
        replies = (f"```python\n{it}\n```" for it in snippets)
        return self.gate.write(name, "".join(json.dumps({"output": it}) + "\n" for it in replies))

    def __call__(self, snippets, *words):
        """Gives the policy without its comments, and keeps the report."""
        status, self.report = self.gate.json(
            "policy", "init", "--from", self.record(snippets), *words
        )
        assert status == 0
        self.text = (self.gate.folder / "snipgate.toml").read_text()
        lint = self.gate("policy", "lint")
        assert lint.returncode == 0 and "warning" not in lint.stdout, lint.stdout
        return tomllib.loads(self.text)

    def reasons(self):
        return {it["name"] or it["rule"]: it["reason"] for it in self.report["left_out"]}

    def counts(self):
        return {it["value"]: it["outputs"] for it in self.report["additions"]}


@pytest.fixture
def init(gate):
    return Init(gate)
