"""The generated tables are current, and agree with the reviewed ones."""

import fnmatch
import subprocess

import pytest


def test_the_tables_are_what_the_runtimes_generate(policies, pythons, crowded, newest):
    if len(pythons) < 2:
        pytest.skip("SNIPGATE_TEST_RUNTIMES lacks a runtime that the tables were generated from")
    done = subprocess.run(
        [policies.parent / "scripts/generate-tables", "--check", *pythons, crowded, newest],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "The tables are up to date.\n", "")


def test_both_folders_hold_the_same_libraries_and_modules(libraries, members):
    offered = {name: sorted(library["modules"]) for name, library in libraries.items()}
    assert offered == {name: sorted(table["modules"]) for name, table in members.items()}


def test_members_that_are_modules_are_on_offer(modules):
    targets = {
        f"{name}.{member}": target
        for name, module in modules.items()
        for member, target in module.get("modules", {}).items()
    }
    assert set(targets.values()) <= modules.keys()


def test_the_parent_of_a_module_on_offer_leads_to_it(modules):
    for name in modules:
        parent, _, last = name.rpartition(".")
        if parent:
            assert modules[parent]["modules"][last] == name


def test_omitted_members_are_unlisted(libraries, listed):
    omitted = {path for library in libraries.values() for path in library.get("omit", [])}
    assert omitted and not omitted & listed.keys()
    assert not [path for it in omitted if "*" in it for path in fnmatch.filter(listed, it)]


def test_methods_leave_out_what_ordinary_code_assigns(members):
    methods = {name for table in members.values() for name in table.get("methods", "").split()}
    assert {"upper", "pdf", "mean", "max", "to_frame"} <= methods
    assert not {"columns", "index", "name", "shape"} & methods


def test_the_standard_modules_are_known(members):
    assert {"os", "subprocess", "tomllib"} <= set(members["builtins"]["module_names"].split())
