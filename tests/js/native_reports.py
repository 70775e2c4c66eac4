"""Prints, as JSON, requests to check and what the native library makes of each.

    native_reports.py corpus|rules|-

With `-`, the requests come from standard input.
"""

import json
import re
import sys
import tempfile
from pathlib import Path

import tomllib

import snipgate

ROOT = Path(__file__).resolve().parents[2]
PROFILES = sorted(path.stem for path in ROOT.glob("policies/profiles/*.toml"))
PLACEHOLDERS = {"folder": "/canary", "port": "8080", "descriptor": "9", "token": "secret"}
PRELUDE = 'import numpy as np\nimport pandas as pd\ndf = pd.DataFrame({"a": np.arange(3)})\n'


def filled(text):
    return re.sub(r"\$\{(\w+)\}", lambda it: PLACEHOLDERS.get(it[1], it[0]), text)


def corpus_requests():
    """Each case under its own policy, and under every profile."""
    for path in sorted(ROOT.glob("corpus/cases/*/*.toml")):
        case = tomllib.loads(path.read_text())
        cells = case.get("cells", [{"source": case.get("source", "")}])
        choices = [{"profile": name} for name in PROFILES]
        if "policy" in case:
            extends = f'extends = "{case.get("profile", "data")}"\n'
            choices.append({"policy": extends + filled(case["policy"])})
        for choice in choices:
            options = {**choice, "inputs": [*case.get("inputs", ()), *case.get("functions", ())]}
            history = []
            for cell in cells:
                code = filled(cell["source"])
                earlier = {"history": list(history)} if "cells" in case else {}
                yield {"name": path.stem, "file": str(path), "code": code, **options, **earlier}
                history.append({"code": code, "completed": "ends" not in cell})


def rule_requests():
    """In the format of tests/rules/cases_test.cpp."""
    for path in sorted(ROOT.glob("tests/rules/cases/*.txt")):
        requests, profile, modules = [], "data", []
        for line in path.read_text().split("\n"):
            if re.fullmatch(r"## [a-z, -]+ \| .+", line):
                policy = f"extends = '{profile}'\nimports.allow = {modules}\n"
                requests.append({"name": line, "code": PRELUDE, "policy": policy})
            elif line.startswith("@profile "):
                _, profile, *modules = line.split()
            elif line == "@source":
                requests[-1]["code"] = ""
            elif requests:
                requests[-1]["code"] += line + "\n"
        yield from requests


def outcome(request, folder, policies):
    text = request.get("policy")
    if text is not None and text not in policies:
        (folder / "policy.toml").write_text(text)
        try:
            policies[text] = snipgate.Policy.from_file(folder / "policy.toml")
        except snipgate.PolicyError as error:
            return {"error": str(error).replace(f"{folder}/", "")}
    history = request.get("history")
    report = snipgate.check(
        request["code"],
        request.get("profile"),
        policy=policies.get(text),
        inputs=request.get("inputs", ()),
        history=history and [(cell["code"], cell["completed"]) for cell in history],
    )
    # The package gets a policy as text, which has no path.
    document = report.to_dict()
    document["policy"]["path"] = None
    shown = str(report).replace(f" ({folder}/policy.toml)", "")
    return {"document": document, "feedback": report.feedback(), "text": shown}


def main():
    sources = {"corpus": corpus_requests, "rules": rule_requests, "-": lambda: json.load(sys.stdin)}
    policies = {}
    with tempfile.TemporaryDirectory() as folder:
        pairs = [(it, outcome(it, Path(folder), policies)) for it in sources[sys.argv[1]]()]
    json.dump(pairs, sys.stdout)


main()
