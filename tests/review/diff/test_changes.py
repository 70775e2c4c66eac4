"""What each key's change is called, and that its snippet shows it."""

import re

import pytest

NETWORK = 'imports.allow = ["requests"]\ncapabilities.grant = ["network"]'
CLASSES = "language.classes = true"

# A key, what both policies hold, the narrower value if any, and the wider one.
CHECKED = [
    ("python", "", '"3.10"', '"3.11"'),
    ("python", "", '"3.12"', None),
    ("source.max_bytes", "", "100", "200"),
    ("source.max_bytes", "", None, "20000"),
    ("source.max_characters", "", None, "7000"),
    ("source.max_lines", "", "10", "20"),
    ("source.max_nesting", "", "5", "6"),
    ("imports.allow", "", None, '["yaml"]'),
    ("imports.allow", "", None, '["numpy.ctypeslib"]'),
    ("imports.deny", "", '["scipy.stats"]', None),
    ("imports.deny", "", '["__future__"]', None),
    ("members.allow", "", None, '["pandas.read_csv"]'),
    ("members.allow", "", None, '["pandas.DataFrame.to_csv"]'),
    ("members.deny", "", '["builtins.print"]', None),
    ("members.deny", "", '["pandas.DataFrame.iterrows"]', None),
    ("text.deny", "", r"['(?i)\bdrop\s+(table|view)[0-9]{2}']", None),
    ("network.domains", NETWORK, None, '["*.example.org"]'),
    ("rules.literal-data.severity", "", None, '"warning"'),
    ("rules.missing-df.severity", "", None, '"warning"'),
    ("rules.undefined-name.severity", "", None, '"warning"'),
    ("rules.ignored-input.severity", "result.depends_on_input = true", None, '"warning"'),
    ("rules.text-pattern.severity", 'text.deny = ["wget"]', None, '"warning"'),
    ("language.classes", "", None, "true"),
    ("language.async", "", None, "true"),
    ("language.dynamic", "", None, "true"),
    ("language.private_attributes", "", None, '["_mine"]'),
    ("language.special_methods", CLASSES, None, '["__init__"]'),
    ("capabilities.grant", "", None, '["deserialise"]'),
    ("capabilities.grant", 'imports.allow = ["requests"]', None, '["network"]'),
    ("literals.enabled", "", None, "false"),
    ("literals.per_container", "", None, "30"),
    ("literals.per_file", "", None, "50"),
    ("result.df", "", None, '"optional"'),
    ("result.depends_on_input", "", "true", None),
]
RUN_TIME = [
    ("network.methods", '["GET"]', '["GET", "POST"]'),
    ("network.private_addresses", "[]", '["192.0.2.1"]'),
    ("result.value", '"optional"', '"lenient"'),
    ("table.needs_number_or_date", "true", "false"),
    ("approval.required", "true", "false"),
    ("table.deny_headers", '["ssn"]', "[]"),
    ("table.deny_cells", '["n/a"]', "[]"),
    ("output.error_messages", "false", "true"),
    ("artifacts.types", '["png"]', '["png", "other"]'),
    ("guard.trips", '["open", "exec"]', '["open"]'),
    *(
        (f"{table}.{key}", "20", "21")
        for table, keys in {
            "network": "max_requests connect_seconds read_seconds max_response_kib",
            "functions": "max_calls max_mib",
            "result": "max_value_kib max_rows max_columns max_mib",
            "output": "max_characters",
            "workspace": "max_mib max_files",
            "artifacts": "max_count max_mib max_total_mib",
            "limits": "wall_seconds cpu_seconds memory_mib cores",
        }.items()
        for key in keys.split()
    ),
]
TESTED_APART = {
    "imports.preload",
    "libraries.tables",
    "limits.threads",
    "predefined.modules",
    "predefined.names",
}


def compare(gate, old, new):
    gate.write("old.toml", f'extends = "data"\n{old}\n')
    gate.write("new.toml", f'extends = "data"\n{new}\n')
    return gate.json("policy", "diff", "old.toml", "new.toml")


def assert_shows(gate, witness):
    inputs = [word for name in witness["inputs"] for word in ("--input", name)]
    for side in ("old", "new"):
        done = gate("check", "--policy", f"{side}.toml", *inputs, "-", input=witness["source"])
        assert done.returncode == (0 if side == witness["allowed_by"] else 1), done.stdout


def test_more_threads_count_only_where_threads_can_start(gate):
    def verdict(both):
        _, report = compare(gate, f"{both}\nlimits.threads = 20", f"{both}\nlimits.threads = 21")
        return report["verdict"]

    assert (verdict("limits.cores = 2"), verdict("")) == ("looser", "equal")


def test_every_key_has_an_example(gate):
    text = (gate.root / "analyzer/policy/setting_list.h").read_text()
    keys, table = set(), ""
    for kind, name in re.findall(r'visitor\.(\w+)\("(\w+)"', text):
        if kind == "enter":
            table = name
        else:
            keys.add(f"{table}.{name}")
    assert len(keys) > 40
    assert keys <= {row[0] for row in CHECKED + RUN_TIME} | TESTED_APART


@pytest.mark.parametrize(("key", "both", "narrow", "wide"), CHECKED)
def test_a_change_to_the_check_is_proved(gate, key, both, narrow, wide):
    old, new = (both if value is None else f"{both}\n{key} = {value}" for value in (narrow, wide))
    status, report = compare(gate, old, new)
    assert (status, report["verdict"]) == (1, "looser")
    [change] = report["changes"]
    assert (change["key"], change["affects"]) == (key, "check")
    [witness] = change["witnesses"]
    assert witness["allowed_by"] == "new"
    assert_shows(gate, witness)


@pytest.mark.parametrize(("side", "status", "direction"), [(1, 1, "looser"), (2, 0, "stricter")])
def test_a_change_to_a_run_says_so(gate, side, status, direction):
    old, new = ("\n".join(f"{row[0]} = {row[at]}" for row in RUN_TIME) for at in (side, 3 - side))
    got, report = compare(gate, old, new)
    assert (got, report["verdict"]) == (status, direction)
    assert sorted(
        (it["key"], it["direction"], it["affects"]) for it in report["changes"]
    ) == sorted((row[0], direction, "run") for row in RUN_TIME)


def test_what_is_shadowed_or_idle_is_no_change(gate):
    both = "literals.enabled = false\n"
    status, report = compare(
        gate,
        both + 'imports.deny = ["yaml"]\ntext.deny = ["rm"]\nnetwork.domains = ["*.a.example"]',
        both
        + """
        name = "renamed"
        python = "3.15"
        imports.allow = ["numpy.linalg", "yaml.loader"]
        imports.deny = ["yaml", "never_allowed"]
        imports.preload = ["json"]
        members.allow = ["numpy.mean"]
        text.deny = ["rm", "rm -rf"]
        network.domains = ["*.a.example", "b.a.example"]
        literals.per_file = 500
        rules.file-access.hint = "Use `sales`."
        """,
    )
    assert (status, report["verdict"]) == (0, "equal")
    assert [it["direction"] for it in report["changes"]] == ["equal"] * 10


def test_allowing_a_member_whose_needs_are_met_is_no_change(gate):
    both = 'capabilities.grant = ["read-file"]\n'
    assert compare(gate, both, both + 'members.allow = ["numpy.load"]')[1]["verdict"] == "equal"


def test_a_snippet_is_not_credited_to_another_change(gate):
    new = NETWORK + '\nmembers.allow = ["pandas.read_csv"]\nnetwork.domains = ["a.example"]'
    changes = {it["subject"]: it for it in compare(gate, "", new)[1]["changes"]}
    for subject in ("network", "a.example"):
        assert "requests." in changes[subject]["witnesses"][0]["source"]


@pytest.mark.parametrize(
    "new", ['predefined.names = ["sales"]', 'predefined.modules.pd = "pandas"']
)
def test_a_predefined_name_cuts_both_ways(gate, new):
    status, report = compare(gate, "", new)
    [change] = report["changes"]
    assert (status, change["direction"]) == (1, "mixed")
    assert [it["allowed_by"] for it in change["witnesses"]] == ["new", "old"]
    for witness in change["witnesses"]:
        assert_shows(gate, witness)


def test_a_library_takes_its_rules_along_unless_it_is_denied(gate):
    old = 'imports.allow = ["matplotlib"]'
    status, report = compare(gate, old, "")
    assert (status, report["verdict"]) == (1, "mixed")
    assert report["changes"][0]["key"] == "libraries.tables"
    assert_shows(gate, report["changes"][0]["witnesses"][0])
    status, report = compare(gate, old, old + '\nimports.deny = ["matplotlib"]')
    assert (status, report["verdict"]) == (0, "stricter")


ENTRY = '[[entry]]\nmembers = ["mylib.save"]\nneeds = ["write-file"]\n'


@pytest.mark.parametrize(
    ("entry", "functions", "verdict"),
    [
        (f'# Moved.\n{ENTRY}hint = "No."\n', "save  mean", "equal"),
        ("", "mean save", "looser"),
        (ENTRY, "mean save wipe", "looser"),
        (ENTRY, "save", "stricter"),
        (ENTRY + ENTRY.replace("save", "mean"), "mean save", "stricter"),
        (ENTRY + 'returns = "number"\n', "mean save", "mixed"),
    ],
)
def test_own_tables_count_by_what_they_say(gate, entry, functions, verdict):
    for folder, entries, names in (("a", ENTRY, "mean save"), ("b", entry, functions)):
        gate.write(f"{folder}/libraries/mylib.toml", f'format = 1\nmodules = ["mylib"]\n{entries}')
        gate.write(
            f"{folder}/members/mylib.toml", f'format = 1\n[modules.mylib]\nfunctions = "{names}"\n'
        )
    old, new = (f'imports.allow = ["mylib"]\nlibraries.tables = ["{it}"]' for it in "ab")
    report = compare(gate, old, new)[1]
    assert report["verdict"] == verdict
    if verdict in ("looser", "stricter"):
        assert_shows(gate, report["changes"][0]["witnesses"][0])


def test_bypass_cases_that_newly_pass_are_listed(gate):
    report = compare(gate, "", 'capabilities.grant = ["evaluate"]')[1]
    assert "mention-without-a-call/alias" in [it["id"] for it in report["bypasses"]]
    assert gate.json("policy", "diff", "new.toml", "data")[1]["bypasses"] == []
