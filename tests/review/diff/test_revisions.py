"""The old policy from a real git repository."""

import os
import subprocess

import pytest

STRICT = 'extends = "data"\nimports.deny = ["scipy"]\n'
DATA = 'extends = "data"\n'
PROJECT = '[project]\nname = "x"\n[tool.snipgate]\n'


def git(gate, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", *identity, *words]
    return subprocess.check_output(command, cwd=gate.folder, env=environment, text=True).strip()


def commit(gate, files):
    git(gate, "init", "--quiet", "--initial-branch=main")
    for name, text in files.items():
        gate.write(name, text)
    git(gate, "add", "--all")
    git(gate, "commit", "--quiet", "--allow-empty", "--message=Change")
    return git(gate, "rev-parse", "HEAD")


def outcome(gate, *words):
    status, report = gate.json("policy", "diff", *words)
    return status, report["verdict"], report["old"]["source"]


def complaint(gate, *words, **options):
    done = gate("policy", "diff", *words, **options)
    assert done.returncode == 2
    return done.stderr


def test_the_ways_to_name_a_revision(gate):
    base = commit(gate, {"a b/team.toml": STRICT})
    commit(gate, {"a b/team.toml": DATA})
    assert outcome(gate, base, "a b/team.toml") == (1, "looser", f"{base}:a b/team.toml")
    assert outcome(gate, "main", "a b/team.toml")[:2] == (0, "equal")
    gate.folder /= "a b"
    for old in ("HEAD~1", "HEAD~1:a b/team.toml", "HEAD~1:./team.toml"):
        assert outcome(gate, old, "team.toml") == (1, "looser", "HEAD~1:a b/team.toml")


def test_parents_and_tables_are_read_at_the_revision(gate):
    members = 'format = 1\n[modules.mylib]\nfunctions = "mean"\n'
    own = 'extends = "shared/base.toml"\nimports.allow = ["mylib"]\n'
    commit(
        gate,
        {
            "snipgate.toml": own,
            "shared/base.toml": STRICT + 'libraries.tables = ["../tables"]\n',
            "tables/libraries/mylib.toml": 'format = 1\nmodules = ["mylib"]\n',
            "tables/members/mylib.toml": members,
        },
    )
    gate.write("shared/base.toml", DATA + 'libraries.tables = ["../tables"]\n')
    gate.write("tables/members/mylib.toml", members.replace("mean", "mean wipe"))
    (gate.folder / "scratch").mkdir()
    environment = {**os.environ, "TMPDIR": str(gate.folder / "scratch")}
    status, report = gate.json("policy", "diff", "HEAD", env=environment)
    assert (status, [it["subject"] for it in report["changes"]]) == (1, ["scipy", "mylib"])
    assert list((gate.folder / "scratch").iterdir()) == []


def test_the_policy_is_looked_for_again_at_the_revision(gate):
    commit(gate, {"pyproject.toml": PROJECT + STRICT, "app/pyproject.toml": "[project]\n"})
    gate.folder /= "app"
    assert outcome(gate, "HEAD") == (0, "equal", "HEAD:pyproject.toml")
    gate.write("snipgate.toml", DATA)
    assert outcome(gate, "HEAD") == (1, "looser", "HEAD:pyproject.toml")
    assert outcome(gate, "HEAD", "snipgate.toml") == (1, "looser", "HEAD:pyproject.toml")


def test_deleting_the_policy_is_a_change(gate):
    commit(gate, {"snipgate.toml": STRICT})
    (gate.folder / "snipgate.toml").unlink()
    assert outcome(gate, "HEAD") == (1, "looser", "HEAD:snipgate.toml")


def test_a_first_policy_is_compared_with_data(gate):
    commit(gate, {})
    gate.write("snipgate.toml", STRICT)
    status, report = gate.json("policy", "diff", "HEAD")
    assert (status, report["verdict"], report["old"]["source"]) == (0, "stricter", "data")
    assert "has no policy" in report["notes"][0]
    assert "has no policy at typo.toml" in complaint(gate, "HEAD:typo.toml")


def test_a_link_is_followed_as_the_revision_has_it(gate):
    link = gate.folder / "snipgate.toml"
    link.symlink_to("strict.toml")
    commit(gate, {"strict.toml": STRICT, "loose.toml": DATA})
    link.unlink()
    link.symlink_to("loose.toml")
    assert outcome(gate, "HEAD")[:2] == (1, "looser")
    assert outcome(gate, "HEAD", "snipgate.toml")[:2] == (1, "looser")


def test_a_file_cannot_pose_as_the_base(gate):
    base = commit(gate, {"snipgate.toml": STRICT})
    commit(gate, {"snipgate.toml": DATA, base: DATA})
    assert "may be a file or a revision" in complaint(gate, base)
    assert outcome(gate, f"{base}:")[:2] == (1, "looser")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("no_such_key = 1\n", "HEAD:snipgate.toml:1"),
        ('extends = "../outside.toml"\n', "out of the repository"),
        ('extends = "untracked.toml"\n', "HEAD:untracked.toml"),
        ('extends = "snipgate.toml"\n', "cycle"),
    ],
)
def test_a_faulty_old_policy_is_named_by_its_revision(gate, text, cause):
    commit(gate, {"snipgate.toml": text})
    gate.write("snipgate.toml", DATA)
    gate.write("untracked.toml", DATA)
    assert cause in complaint(gate, "HEAD")


def test_a_revision_that_cannot_be_had(gate):
    assert "not in a git repository" in complaint(gate, "HEAD")
    base = commit(gate, {"snipgate.toml": STRICT})
    commit(gate, {"snipgate.toml": DATA})
    assert "no revision `mian`" in complaint(gate, "mian")
    assert "not a revision" in complaint(gate, "--", "--output=written")
    assert "no revision" in complaint(gate, "HEAD; touch written")
    assert not (gate.folder / "written").exists()
    assert "cannot start git" in complaint(gate, "HEAD", env={"PATH": str(gate.folder)})
    git(gate, "clone", "--quiet", "--depth=1", gate.folder.as_uri(), "clone")
    gate.folder /= "clone"
    assert "shallow clone" in complaint(gate, base)
