"""`policy show`, and policies as people save them."""

import pytest
import tomllib

BASE = """extends = "research"
[imports]
allow = [
  "io",
  "numpy",
]
[network]
methods = ["POST", "GET"]
[limits]
memory_mib = 512
"""
TEAM = """extends = "../base.toml"
python = "3.11"
members = { allow = ["sys.maxsize"], deny = ["pandas.DataFrame.iterrows"] }
network.methods = ["GET"]
libraries.tables = ["tables"]
[rules.text-pattern]
severity = "warning"
hint = \"""
Zwei Zeilen,
"für" \\\\ dich\"""
[[lint.accept]]
id = "risky-grant"
entry = "pickle"
reason = "Reviewed."
"""


@pytest.fixture
def team(gate):
    gate.write("base.toml", BASE)
    for part in ("members", "libraries"):
        gate.write(f"team/tables/{part}/own.toml", "format = 1")
    return gate.write("team/team.toml", TEAM)


def digest(gate, policy):
    option = "--policy" if "." in policy else "--profile"
    return gate.json("check", option, policy, gate.snippet())[1]["policy"]["digest"]


def copy_of(gate, policy):
    done = gate("policy", "show", policy)
    assert done.returncode == 0
    assert digest(gate, gate.write("copy.toml", done.stdout)) == digest(gate, policy)
    return done.stdout


@pytest.mark.parametrize("profile", ["data", "plot", "analysis", "notebook", "skill", "research"])
def test_a_profile_as_shown_has_its_digest_and_is_clean(gate, profile):
    assert digest(gate, profile) in copy_of(gate, profile)
    findings = gate.json("policy", "lint", "copy.toml")[1]["results"][0]["findings"]
    # In a file of the user's own, what `notebook` grants is the user's to accept.
    expected = {"risky-grant", "unreviewed-module"} if profile == "notebook" else set()
    assert {it["rule"] for it in findings} == expected


def test_the_text_names_each_origin(gate, team):
    text = copy_of(gate, team)
    lines = [" ".join(line.split()) for line in text.splitlines()]
    for line in [
        "# The policy `team` (team/team.toml)",
        '"io", # base.toml:4',
        '"numpy", # profile research',
        '"GET", # team/team.toml:4',
        "memory_mib = 512 # base.toml:10",
        "max_files = 1000 # default",
    ]:
        assert line in lines
    assert tomllib.loads(text)["lint"] == tomllib.loads(TEAM)["lint"]


def test_json_names_each_origin(gate, team):
    status, document = gate.json("policy", "show", team)
    settings = document["settings"]
    assert (status, document["policy"]["digest"]) == (0, digest(gate, team))
    assert document["chain"] == [{"profile": "research"}, {"path": "base.toml"}, {"path": team}]
    assert settings["limits.memory_mib"] == {
        "value": 512,
        "from": {"path": "base.toml", "line": 10},
    }
    assert settings["workspace.max_files"] == {"value": 1000, "from": None}
    assert settings["predefined.modules.pd"] == {"value": "pandas", "from": {"profile": "research"}}
    assert settings["network.methods"]["entries"] == [
        {"value": "GET", "from": {"path": team, "line": 4}}
    ]
    assert settings["libraries.tables"]["entries"][0]["from"] == {"path": team, "line": 5}
    assert "sys.maxsize" not in settings["imports.allow"]["value"]


@pytest.mark.parametrize(
    "escaped", [r"\u001b[2J\u202e\u007f\u0000", r"'\"\\\n\r\t", r"a\u002e" * 40, r"\U000E0041"]
)
def test_any_text_is_shown_safely_and_read_back(gate, escaped):
    source = f'name = "{escaped}"\nrules.star-import.hint = "{escaped}"'
    text = copy_of(gate, gate.write("odd\n.toml", source))
    assert text.replace("\n", "").isprintable()
    assert tomllib.loads(text)["name"] == tomllib.loads(source)["name"]


@pytest.mark.parametrize("settings", ["limits.wall_seconds = 0", "[rules.no-such]", "["])
def test_a_policy_that_does_not_load_is_not_shown(gate, settings):
    done = gate("policy", "show", gate.policy(settings)[1])
    assert (done.returncode, done.stdout) == (2, "")
    assert "policy.toml:2:" in done.stderr


def test_a_pipe_is_read_once(gate):
    assert (
        digest(gate, "plot")
        in gate("policy", "show", "/dev/stdin", input="extends = 'plot'").stdout
    )


@pytest.mark.parametrize(("start", "end"), [("\ufeff", "\n"), ("", "\r\n"), ("\ufeff", "\r\n")])
def test_a_bom_and_crlf_change_nothing(gate, team, start, end):
    files = {"base.toml": BASE, team: TEAM, "bad.toml": "name = 1\n\nimports.allow = ['pickle']"}

    def seen():
        return gate("policy", "show", team).stdout, gate.json("policy", "lint", team, "bad.toml")

    gate.write("bad.toml", files["bad.toml"])
    plain = seen()
    for name, text in files.items():
        gate.write(name, start + text.replace("\n", end))
    assert seen() == plain
    assert digest(gate, team) in plain[0]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_is_named(gate, encoding):
    done = gate("policy", "lint", gate.write("p.toml", BASE.encode(encoding)))
    assert done.returncode == 2
    assert "save it as UTF-8" in done.stdout
