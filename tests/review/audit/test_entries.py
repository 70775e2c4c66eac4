"""What the reviewed entries take for granted, and the audit does not try."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import tomllib


@pytest.fixture(scope="session")
def facts(python, entries):
    makers = [entry for entry in entries if entry.get("returns") == "callable"]
    paths = [path for entry in makers for path in entry.get("members", [])]
    script = Path(__file__).with_name("library_facts.py")
    return json.loads(subprocess.check_output([python, "-BI", script, "numpy.poly1d", *paths]))


def rules_for(entries, key, names):
    return [
        rule
        for entry in entries
        if names & set(entry.get(key, []))
        for rule in entry.get("arguments", [])
    ]


def test_every_member_of_an_entry_starts_with_a_listed_one(entries, listed):
    for path in (path for entry in entries for path in entry.get("members", [])):
        owner = path.rpartition(".")[0]
        assert listed.get(path, "modules") != "modules" or listed.get(owner) == "classes", path


def test_prefixes_and_fallbacks_are_on_offer(policies, libraries, entries, modules, listed):
    classes = {path for path, kind in listed.items() if kind == "classes"}
    notebook = tomllib.loads((policies / "profiles/notebook.toml").read_text())
    without_a_table = {*libraries["builtins"]["known_modules"], *notebook["imports"]["allow"]}
    for entry in entries:
        fallbacks = {rule["fallback"] for rule in entry.get("arguments", []) if "fallback" in rule}
        assert fallbacks <= modules.keys()
        assert set(entry.get("not_on", [])) <= modules.keys() | classes | without_a_table


def test_what_returns_a_callable_is_not_iterable(facts):
    """pandas would take the elements of an iterable for the names of methods."""
    # Every element of a NamedAgg is under a dispatch rule; `poly1d` shows that the test can fail.
    assert set(facts["iterable"]) - {"pandas.NamedAgg"} == {"numpy.poly1d"}


def test_no_method_name_holds_text_on_an_object_with_known_methods(members, facts):
    methods = {name for table in members.values() for name in table.get("methods", "").split()}
    assert "pattern" in facts["text_attributes"]
    assert methods.intersection(facts["text_attributes"]) == set()


def test_admitted_option_keys_select_only_harmless_options(entries, facts):
    (rule,) = rules_for(entries, "members", {"pandas.set_option"})
    admitted = re.compile(rule["pattern"])
    assert admitted.fullmatch("display.max_columns")
    assert not any(map(admitted.fullmatch, ["", "all", "display.*", "backend", "mode"]))
    options = facts["options"]
    assert "plotting.backend" in options
    harmless = ("display.", "future.", "mode.", "compute.use_bottleneck", "compute.use_numexpr")
    harmless += ("plotting.matplotlib.register_converters",)
    tails = {option[start:] for option in options for start in range(len(option))}
    for key in filter(admitted.fullmatch, tails):
        # pandas takes an exact key as it is, and otherwise the only one that the regex finds.
        found = [key] if key in options else [o for o in options if re.search(key, o, re.I)]
        assert len(found) > 1 or found[0].startswith(harmless), key
