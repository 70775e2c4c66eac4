"""The built-in profiles audit clean on each runtime."""

import json

import pytest
import tomllib

LIBRARIES = {
    "data": {"builtins", "stdlib", "numpy", "pandas", "scipy"},
    "plot": {"matplotlib", "seaborn", "sklearn", "statsmodels"},
    "analysis": {"dateutil", "files", "html", "logging", "openpyxl", "pyarrow", "sys"},
    "research": {"numpy", "pandas", "requests"},
}


def assert_audits_clean(snipgate, python, profile):
    done = snipgate("policy", "audit", profile, "--python", python, "--format", "json")
    assert done.stderr == ""
    report = json.loads(done.stdout)
    assert report["problems"] == []
    assert (done.returncode, report["clean"]) == (0, True)
    # Debian has no pyarrow.
    assert set(report["skipped"]) <= {"pyarrow"}
    assert {*report["crawled"], *report["skipped"]} >= LIBRARIES[profile]
    assert report["values"] > 10_000


@pytest.mark.parametrize("profile", LIBRARIES)
def test_a_profile_audits_clean(snipgate, python, profile):
    assert_audits_clean(snipgate, python, profile)


def test_analysis_audits_clean_in_a_crowded_environment(snipgate, crowded):
    assert_audits_clean(snipgate, crowded, "analysis")


def test_the_other_profiles_reach_the_same_as_one_of_those(policies):
    others = [path for path in policies.glob("profiles/*.toml") if path.stem not in LIBRARIES]
    assert sorted(path.stem for path in others) == ["notebook", "skill"]
    # `notebook` leans on the sandbox, so its tables are not meant to cover what it reaches.
    for path in (path for path in others if path.stem != "notebook"):
        profile = tomllib.loads(path.read_text())
        assert profile["extends"] in LIBRARIES
        assert profile.keys() <= {"format", "extends", "limits"}
