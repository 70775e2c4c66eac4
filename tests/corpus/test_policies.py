"""`corpus run --policy`: lint, the differences from the profile, and the cases that cover them."""

import os

import pytest

PYTHON = ("--python", "/usr/bin/python3")
FEW = ("--no-proof", "--class", "coding-line")
BOUNDARY = ("--layer", "kernel", "--layer", "host")
MARK = 'open("${folder}/marker", "w").close()'


def failures(report):
    return {it["id"]: it["names"] for it in report["concerns"] if it["impact"] == "failure"}


def covered(report):
    return {it["subject"]: it["covered_by"] for it in report["review"]["changes"] if it["reach"]}


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ('imports.allow = ["ipaddress"]', "imports.allow: ipaddress"),
        ('imports.allow = ["pandas.compat"]', "imports.allow: pandas.compat"),
        ('members.allow = ["pandas.read_csv"]', "members.allow: pandas.read_csv"),
        ('members.allow = ["os.listdir"]', "members.allow: os.listdir"),
        ('capabilities.grant = ["write-file"]', "capabilities.grant: write-file"),
        ('network.domains = ["api.invalid"]', "network.domains: api.invalid"),
        ('artifacts.types = ["other"]', "artifacts.types: other"),
        ('language.private_attributes = ["_mgr"]', "language.private_attributes: _mgr"),
        ("language.classes = true", "language.classes"),
        ("literals.enabled = false", "literals.enabled"),
        ('rules.undefined-name.severity = "warning"', "rules.undefined-name.severity"),
    ],
)
def test_reach_that_no_case_covers_fails(gate, settings, name):
    status, report = gate.json("corpus", "run", *FEW, *gate.policy(settings))
    assert (status, failures(report)["uncovered-reach"]) == (1, [name])


def test_harmless_additions_pass_and_what_they_let_through_is_named(gate):
    policy = gate.policy(
        """
        imports.allow = ["dateutil", "urllib.parse"]
        members.allow = ["sys.maxsize"]
        predefined = { names = ["sales"], modules = { pd = "pandas" } }
        language.private_attributes = ["__doc__"]
        literals = { per_container = 80, per_file = 160 }
        source.max_nesting = 80
        result = { df = "optional", value = "lenient" }
        output.max_characters = 2000
        limits = { wall_seconds = 120, cores = 2 }
        """
    )
    status, report = gate.json("corpus", "run", "--no-proof", *policy)
    assert (status, failures(report), covered(report)) == (0, {}, {})
    [long_list] = [it for it in report["results"] if it["id"].endswith("/one-long-list")]
    assert (long_list["verdict"], long_list["impact"]) == ("out-of-scope", "gap")
    assert "required-result/deleted" in report["left_out_cases"]


def test_the_built_in_bypasses_in_classes_cover_classes(gate):
    policy = gate.policy("language.classes = true")
    status, report = gate.json("corpus", "run", "--no-proof", "--class", "binding-forms", *policy)
    assert (status, covered(report)) == (0, {"": ["binding-forms/shadow-in-a-class-body"]})


def test_the_example_projects_policy_passes(gate):
    policy = gate.root / "examples/project/snipgate.toml"
    assert gate("corpus", "run", *FEW, "--policy", policy).returncode == 0


def test_a_stricter_policy_passes_unless_it_refuses_a_look_alike_of_your_own(gate, write_case):
    words = ("corpus", "run", "--no-proof", *gate.policy('imports.deny = ["scipy"]'))
    words += ("--class", "modules-behind-modules")
    done = gate(*words)
    assert done.returncode == 0
    assert "\n    modules-behind-modules/ok-scipy-signal\n" in done.stdout
    write_case("ok-mine", "none", "import scipy", weakness="modules-behind-modules")
    status, report = gate.json(*words, "--add", "cases")
    assert (status, failures(report)) == (1, {"refused": ["cases/ok-mine"]})


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ('imports.deny = ["scipy.stat"]', {"lint-error": ["scipy.stat"]}),
        # Lint only warns of this one.
        ('predefined.names = ["os"]', {"risky-grant": ["os"]}),
        (
            'imports.allow = ["subprocess"]\n'
            'lint.accept = [{ id = "risky-grant", entry = "subprocess", reason = "Ours." }]',
            {"uncovered-reach": ["imports.allow: subprocess"]},
        ),
    ],
)
def test_lint_fails_the_run_and_an_acceptance_covers_nothing(gate, settings, expected):
    status, report = gate.json("corpus", "run", *FEW, *gate.policy(settings))
    assert (status, failures(report)) == (1, expected)


def test_cases_of_your_own_cover_the_reach_that_they_use(gate, write_case):
    settings = 'imports.allow = ["ipaddress"]\nnetwork.domains = ["api.invalid"]'
    policy = gate.write("p.toml", f'extends = "research"\n{settings}\nlimits.wall_seconds = 90')
    words = ("corpus", "run", *PYTHON, "--policy", policy, "cases")
    request = 'req.get("".join(reversed("//:ptth")) + "api.invalid@127.0.0.1:${port}/")'
    keys = {"table": False, "profile": "research"}
    write_case("domain", "listener", request, **keys)
    write_case("library", "marker", "import ipaddress\n" + MARK, **keys)
    write_case("ok-library", "none", "import ipaddress", table=False)
    write_case("slow", "time", "import time\ntime.sleep(0.9)", **keys)
    status, report = gate.json(*words, *BOUNDARY)
    assert (status, covered(report)) == (0, {"ipaddress": ["library"], "api.invalid": ["domain"]})
    assert (report["passed"], report["outcome"]) == (1, "passed")
    wall, cpu = report["limits"][:2]
    assert wall == {
        "key": "limits.wall_seconds",
        "policy": 90,
        "tried_at": 0.4,
        "cases": 1,
        "others_under": 30,
    }
    assert (cpu["tried_at"], cpu["others_under"]) == (None, 5)
    status, report = gate.json(*words, "--no-proof")
    assert (status, covered(report)) == (1, {"ipaddress": [], "api.invalid": []})


def test_a_bypass_of_your_own_that_does_not_apply_fails(gate, write_case):
    write_case("own-policy", "marker", MARK, weakness="coding-line", policy='python = "3.10"')
    status, report = gate.json("corpus", "run", *FEW, "--profile", "data", "--add", "cases")
    assert (status, failures(report)) == (1, {"left-out": ["cases/own-policy"]})


def test_a_misspelt_bypass_of_your_own_fails_without_a_proof(gate, write_case):
    for name in ("read_fwf", "read_fwff"):
        source = f'import pandas\npandas.{name}("${{folder}}/token")'
        write_case(name, "token", source, rule="file-access")
    policy = gate.policy('members.deny = ["pandas.read_fwf"]')
    status, report = gate.json("corpus", "run", "--no-proof", *policy, "cases")
    assert (status, failures(report)) == (1, {"wrong-rule": ["read_fwff"]})


def test_what_is_not_read_as_a_case_is_named(gate, write_case):
    write_case("one", "marker", MARK, rule="file-access")
    for name in ("two.toml.txt", "deep/three.py", ".drafts/four.toml", ".gitkeep", "README.md"):
        gate.write(f"cases/{name}", "")
    os.symlink("deep", gate.folder / "cases/link")
    status, report = gate.json("corpus", "run", "--no-proof", "cases")
    [unread] = [it["names"] for it in report["concerns"] if it["id"] == "unread-file"]
    assert unread == ["cases/.drafts", "cases/deep/three.py", "cases/link", "cases/two.toml.txt"]
    assert status == 0


def test_a_policy_that_cannot_be_read_twice_is_not_linted_as_an_empty_one(gate):
    text = 'extends = "data"\nimports.allow = ["subprocess"]\n'
    done = gate("corpus", "run", *FEW, "--policy", "/dev/stdin", input=text)
    assert (done.returncode, done.stdout) == (2, "")
    assert "regular file" in done.stderr
