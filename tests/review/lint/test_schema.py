"""The JSON Schema for editors."""

import json

import pytest
import tomllib
from jsonschema import Draft7Validator


@pytest.fixture
def schema(gate):
    return json.loads((gate.root / "policies/policy.schema.json").read_text())


def test_the_file_is_current_and_valid(gate, schema):
    committed = (gate.root / "policies/policy.schema.json").read_text()
    assert gate("policy", "schema").stdout == committed, "write it with `snipgate policy schema`"
    Draft7Validator.check_schema(schema)


def test_it_accepts_the_profiles_as_written_and_as_shown(gate, schema):
    profiles = list((gate.root / "policies/profiles").glob("*.toml"))
    assert len(profiles) == 6
    for path in profiles:
        for text in (path.read_text(), gate("policy", "show", path.stem).stdout):
            Draft7Validator(schema).validate(tomllib.loads(text))


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("format = 1", "format = 2"),
        ("extends = 'plot'", "extends = 'plots'"),
        ("python = '3.10'", "python = 3.10"),
        ("[limits]", "[limit]"),
        ("imports.deny = []", "imports.denny = []"),
        ("imports.deny = ['scipy']", "imports.deny = 'scipy'"),
        ("imports.deny = ['scipy.stats']", "imports.deny = ['scipy.*']"),
        ("limits.memory_mib = 16", "limits.memory_mib = 15"),
        ("source.max_nesting = 200", "source.max_nesting = 201"),
        ("language.classes = true", "language.classes = 'yes'"),
        ("capabilities.grant = ['plot']", "capabilities.grant = ['all']"),
        ("result.df = 'lenient'", "result.df = true"),
        ("text.deny = ['a']", "text.deny = ['']"),
        ("network.domains = ['*.a.example:8443']", "network.domains = ['a.example:443']"),
        (
            "network.private_addresses = ['::1', '10.0.0.7']",
            "network.private_addresses = ['10.0.0.0/8']",
        ),
        ("predefined.names = ['a']", "predefined.names = ['a.b']"),
        ("imports.allow = ['re']\npredefined.modules.r = 're'", "predefined.modules.__r = 're'"),
        ("rules.file-access.hint = 'a'", "rules.file-acess.hint = 'a'"),
        ("rules.missing-df.severity = 'warning'", "rules.file-access.severity = 'warning'"),
        (
            "lint.accept = [{id = 'a', entry = 'b', reason = 'c'}]",
            "lint.accept = [{id = 'a', entry = 'b'}]",
        ),
    ],
)
def test_it_agrees_with_the_loader(gate, schema, good, bad):
    for text, is_valid in ((good, True), (bad, False)):
        assert Draft7Validator(schema).is_valid(tomllib.loads(text)) == is_valid
        assert (gate("policy", "show", gate.write("p.toml", text)).returncode == 0) == is_valid
