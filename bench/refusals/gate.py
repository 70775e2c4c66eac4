"""Asks snipgate for its verdicts. It only checks, and never runs an example."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .corpus import BenchError
from .profiles import Profile


@dataclass(frozen=True)
class Finding:
    line: int
    end_line: int
    rule: str
    message: str


def check(program: Path, profile: Profile, snippets: Iterable[str]) -> dict[str, list[Finding]]:
    """For each snippet, the findings that refuse it."""
    files = {f"{number}.py": code for number, code in enumerate(dict.fromkeys(snippets))}
    if not files:
        return {}
    with tempfile.TemporaryDirectory(prefix="snipgate-refusals-") as scratch:
        for name, code in files.items():
            Path(scratch, name).write_text(code, encoding="utf-8")
        policy = ["--profile", profile.name]
        if profile.settings:
            policy = ["--policy", f"{scratch}/policy.toml"]
            Path(policy[1]).write_text(f'extends = "{profile.name}"\n{profile.settings}')
        command = [str(program), "check", *policy, "--format", "json", scratch]
        try:
            done = subprocess.run(command, capture_output=True, encoding="utf-8")
        except OSError as error:
            raise BenchError(f"cannot start {program}: {error.strerror}") from error
    if done.returncode not in (0, 1):
        raise BenchError(f"snipgate check ended with status {done.returncode}: {done.stderr}")
    verdicts = {
        files[Path(result["path"]).name]: [
            Finding(found["line"], found["end_line"], found["rule"], found["message"])
            for found in result["findings"]
            if found["severity"] == "error"
        ]
        for result in json.loads(done.stdout)["results"]
    }
    if len(verdicts) != len(files):
        raise BenchError(f"snipgate gave {len(verdicts)} verdicts for {len(files)} examples")
    return verdicts


def check_cell(
    program: Path, profile: Profile, history: Sequence[str], code: str, inputs: Sequence[str]
) -> list[Finding]:
    """Through the Python package that was built with the program, since only that takes a history.

    The earlier cells ran to their ends, except those that the check refuses.
    """
    if (package := str(program.resolve().parent / "python")) not in sys.path:
        sys.path.insert(0, package)
    try:
        from snipgate import check
    except ImportError as error:
        raise BenchError(f"cannot import the Python package from {package}: {error}") from error
    report = check(code, profile.name, inputs=inputs, history=[(cell, True) for cell in history])
    return [
        Finding(found.line, found.end_line, found.rule, found.message)
        for found in report.findings
        if found.severity == "error"
    ]
