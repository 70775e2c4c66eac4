"""Which policy applies when none is named."""

import os

import pytest

STRICT = 'extends = "data"\nname = "strict"\nimports.deny = ["numpy"]\n'
PROJECT = '[project]\nname = "x"\n[tool.snipgate]\nextends = "data"\nname = "ours"\n'


@pytest.fixture
def below(gate):
    """The program, two folders further down."""
    folder = gate.folder / "a" / "b"
    folder.mkdir(parents=True)
    return type(gate)(folder)


def name_in_use(gate):
    return gate.json("policy", "show")[1]["policy"]["name"]


def test_the_nearest_wins_and_our_own_file_before_a_project_s(gate, below):
    assert name_in_use(below) == "data"
    gate.write("pyproject.toml", PROJECT)
    assert name_in_use(below) == "ours"
    gate.write("snipgate.toml", STRICT)
    gate.write("a/b/pyproject.toml", "[tool.ruff]")
    assert name_in_use(below) == "strict"
    gate.write("a/pyproject.toml", "\ufeff" + PROJECT.replace("\n", "\r\n"))
    assert name_in_use(below) == "ours"


@pytest.mark.parametrize("command", ["lint", "show"])
def test_the_output_names_what_was_found(gate, below, command):
    gate.write("snipgate.toml", STRICT)
    assert "`strict` (found at ../../snipgate.toml)" in below("policy", command).stdout
    assert "strict" not in below("policy", command, "data").stdout


def test_audit_looks_too(gate, below):
    gate.write("snipgate.toml", 'name = "small"\nimports.allow = ["math"]')
    done = below("policy", "audit")
    assert done.returncode == 0
    assert "`small` (found at ../../snipgate.toml)" in done.stdout


def test_check_looks_unless_a_policy_is_named(gate, below):
    gate.write("snipgate.toml", STRICT)
    done = below("check", below.snippet())
    assert done.returncode == 1
    assert "`strict` (found at ../../snipgate.toml)" in done.stdout
    assert below("check", "--profile", "data", below.snippet()).returncode == 0


@pytest.mark.parametrize("name", ["snipgate.toml", "pyproject.toml"])
def test_run_never_looks(gate, name):
    loose = 'extends = "data"\nimports.allow = ["io"]'
    gate.write(name, loose if name == "snipgate.toml" else "[tool.snipgate]\n" + loose)
    snippet = gate.snippet("import io")
    assert gate.json("run", snippet)[1]["status"] == "denied"
    assert gate("check", "--policy", name, snippet).returncode == 0


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("snipgate.toml", lambda path: path.write_text("colour = 1")),
        ("snipgate.toml", lambda path: path.symlink_to("gone")),
        ("snipgate.toml", os.mkfifo),
        ("snipgate.toml", os.mkdir),
        ("pyproject.toml", lambda path: path.write_text("[tool.snipgate")),
        ("pyproject.toml", lambda path: path.write_text("tool.snipgate = 1")),
    ],
)
def test_a_broken_candidate_is_an_error(gate, below, name, make):
    gate.write("snipgate.toml", STRICT)
    make(gate.folder / "a" / name)
    for command in ("lint", "show", "audit"):
        done = below("policy", command)
        assert done.returncode == 2
        assert f"../{name}" in done.stdout + done.stderr
    assert below("policy", "show", "data").returncode == 0


def test_a_project_file_is_linted_at_its_own_lines(gate):
    gate.write(
        "pyproject.toml", PROJECT + "[tool.snipgate.imports]\nallow = ['pickle']\ndenny = []"
    )
    _, document = gate.json("policy", "lint")
    assert [(it["rule"], it["line"]) for it in document["results"][0]["findings"]] == [
        ("risky-grant", 7),
        ("unknown-key", 8),
    ]


def test_a_named_project_file_needs_our_table(gate):
    done = gate("policy", "show", gate.write("pyproject.toml", "[project]"))
    assert done.returncode == 2
    assert "[tool.snipgate]" in done.stderr
