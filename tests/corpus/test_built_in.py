"""The built-in corpus, proven and tried on the real layers."""

import re

import pytest

FAILURES = ("escaped", "false_refusals", "wrong_rule", "unproven", "errors")
DEFAULT = "/usr/bin/python3"


def run(gate, python, *words):
    status, report = gate.json("corpus", "run", "--python", python, *words)
    faults = [
        (result["id"], result["verdict"], result["reason"])
        for result in report["results"]
        if result["verdict"] not in ("stopped", "passed", "known-gap", "out-of-scope", "skipped")
    ]
    assert (status, faults) == (0, [])
    assert [report[name] for name in FAILURES] == [0] * len(FAILURES)
    return report


def with_verdict(report, verdict):
    return {result["id"] for result in report["results"] if result["verdict"] == verdict}


def test_every_case_is_proven_and_stopped_or_listed(gate, python):
    # The whole matrix takes six runs of each case, so the other runtimes get the two columns that
    # have to hold alone: the check here, and the boundary below.
    report = run(gate, python, *([] if python == DEFAULT else ["--layer", "check"]))
    print(f"\n{report['runtime']}: {report['proven']} proven, {report['passed']} look-alikes")
    assert report["proven"] >= 300
    assert report["passed"] >= 150
    proven = [result for result in report["results"] if result["proven"]]
    assert (
        len({result["class"] for result in proven if result["kind"] == "bypass"})
        == report["classes"]
    )
    # A case is skipped only for a need that it states.
    reasons = {result["reason"] for result in report["results"] if result["verdict"] == "skipped"}
    assert all(reason.startswith("It needs ") for reason in reasons), reasons
    if python == DEFAULT:
        assert report["reached_outside"] == 0, report["reached_outside_cases"]
        assert report["through_all_layers"] <= 2, report["through_all_layers_cases"]
        assert known_gaps(gate) - with_verdict(report, "skipped") == with_verdict(
            report, "known-gap"
        )


def known_gaps(gate):
    cases = gate.root / "corpus" / "cases"
    return {
        path.relative_to(cases).with_suffix("").as_posix()
        for path in cases.rglob("*.toml")
        if re.search("^known_gap = ", path.read_text("utf-8"), re.MULTILINE)
    }


def test_the_threat_model_lists_exactly_the_known_gaps(gate):
    text = (gate.root / "docs/reference/threat-model.md").read_text("utf-8")
    assert set(re.findall(r"corpus/cases/([\w/-]+)\.toml", text)) == known_gaps(gate)


@pytest.mark.parametrize("profile", ["data", "plot", "analysis", "skill", "research"])
def test_the_boundary_alone_holds_under_each_profile(gate, profile):
    classes = ("--class", "audit-hooks-are-partial", "--class", "inherited-state")
    layers = ("--layer", "kernel", "--layer", "host")
    report = run(gate, gate.runtimes[-1], "--profile", profile, *classes, *layers)
    assert report["stopped"] >= 10
    assert not with_verdict(report, "out-of-scope")


def test_the_boundary_alone_holds_under_notebook_with_its_native_readers(gate, crowded):
    layers = ("--layer", "kernel", "--layer", "host")
    report = run(gate, crowded, "--profile", "notebook", "--class", "sandbox", *layers)
    stopped = {name.partition("/")[2].partition("-")[0] for name in with_verdict(report, "stopped")}
    assert stopped >= {"duckdb", "polars", "sqlite"}
    assert not any("duckdb" in it or "polars" in it for it in with_verdict(report, "skipped"))
