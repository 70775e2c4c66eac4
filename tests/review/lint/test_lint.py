"""`policy lint`: what it finds, where, and with which exit status."""

import json
import re

import pytest
import tomllib

PROFILES = ["data", "plot", "analysis", "notebook", "skill", "research"]


def write(gate, settings, parent="data"):
    return gate.write("team.toml", f'extends = "{parent}"\n{settings}\n')


def lint(gate, *words):
    status, document = gate.json("policy", "lint", *words)
    return status, [it for result in document["results"] for it in result["findings"]]


def accept(entry, problem="risky-grant", reason="Reviewed."):
    return f'\n[[lint.accept]]\nid = "{problem}"\nentry = "{entry}"\nreason = "{reason}"\n'


# The settings, the id and the suggestion.
DO_NOT_LOAD = [
    ("[imports", "invalid-toml", None),
    ("imports.denny = []", "unknown-key", "deny"),
    ("[Limits]", "unknown-key", "limits"),
    ("imports.deny = 'scipy'", "wrong-type", None),
    ("imports.deny = ['scipy', 1]", "wrong-type", None),
    ("limits.wall_seconds = 0", "out-of-range", None),
    ("result.df = 'requierd'", "invalid-value", "required"),
    ("imports.deny = ['scipy.*']", "invalid-value", None),
    ("members.deny = ['print']", "invalid-value", None),
    ("text.deny = ['(']", "invalid-pattern", None),
    ("libraries.tables = ['absent']", "invalid-tables", None),
    ("members.deny = ['numpy.random.sead']", "unknown-member", "seed"),
    ("predefined.modules = {sk = 'sklearn'}", "unknown-module", None),
    ("[rules.literal-date]", "unknown-rule", "literal-data"),
    ("rules.file-access.severity = 'warning'", "fixed-severity", None),
    ("lint.accept = [{id = 'risky-grant', entry = 'os', reason = ' '}]", "invalid-value", None),
]

# The parent, the settings, the id, and words of the message or the hint.
ERRORS = [
    ("data", "imports.deny = ['scipy.stat']", "unknown-module", "mean `scipy.stats`"),
    ("research", "network.domains = ['localhost:8000']", "risky-grant", "not a public"),
    ("data", "imports.deny = ['scipi']", "unknown-module", "mean `scipy`"),
    ("data", "imports.deny = ['scipy.statistics']", "unknown-module", "denies nothing"),
    ("data", "imports.allow = ['sklern.svm']", "unknown-module", "mean `sklearn.svm`"),
    ("data", "imports.allow = ['sklearn.clustr']", "unknown-module", "mean `sklearn.cluster`"),
    ("data", "imports.allow = ['plt']", "unknown-module", "mean `matplotlib.pyplot`"),
    ("data", "imports.preload = ['scipy.sparce']", "unknown-module", "mean `scipy.sparse`"),
    ("data", "members.deny = ['np.random.seed']", "unknown-module", "mean `numpy.random.seed`"),
    ("research", "members.deny = ['req.post']", "unknown-module", "mean `requests.post`"),
    ("data", "members.deny = ['Series.apply']", "unknown-module", "mean `pandas.Series.apply`"),
    ("data", "members.allow = ['pandas.read_cvs']", "unknown-member", "mean `pandas.read_csv`"),
    ("data", "members.allow = ['pandas.nonsense']", "unknown-member", "offers no `nonsense`"),
    ("data", "members.allow = ['pandas.Series.to_cvs']", "unknown-member", "Series.to_csv`"),
    ("data", "members.deny = ['pandas.Series.itterrows']", "unknown-member", "Series.iterrows`"),
    ("data", "members.deny = ['pandas.Series.colums']", "unknown-member", "Series.column"),
    ("data", "members.deny = ['pandas.Series.nonsense']", "unknown-member", "no class"),
    ("analysis", "imports.deny = ['open']", "unknown-module", "mean `builtins.open`"),
    ("data", "text.deny = ['secret|']", "invalid-pattern", "every text"),
    ("data", 'table.deny_cells = ["\\bx"]', "invalid-pattern", "single quotes"),
    ("data", "literals.per_file = 0", "zero-limit", "literals.enabled"),
    ("plot", "artifacts.max_count = 0", "zero-limit", "figure"),
    ("data", "literals.per_container = 50", "conflicting-limits", "is 40 (the profile `data`)"),
    ("data", "limits = {cpu_seconds = 30, wall_seconds = 5}", "conflicting-limits", "team.toml:2"),
    ("data", "source.max_characters = 20000", "conflicting-limits", "max_bytes"),
    ("data", "source.max_lines = 7000", "conflicting-limits", "max_characters"),
    ("research", "network.read_seconds = 60", "conflicting-limits", "wall_seconds"),
    ("data", "functions.max_mib = 65\nlimits.memory_mib = 64", "conflicting-limits", "memory_mib"),
    ("plot", "artifacts.max_mib = 100", "conflicting-limits", "is 64 (the default)"),
    ("data", "imports = {allow = ['io'], deny = ['io']}", "shadowed-entry", "denial wins"),
    (
        "data",
        "members.allow = ['scipy.io.loadmat']\nimports.deny = ['scipy']",
        "shadowed-entry",
        '"scipy"',
    ),
    (
        "data",
        "members = {allow = ['pandas.Series.to_csv'], deny = ['pandas.DataFrame.to_csv']}",
        "shadowed-entry",
        "DataFrame.to_csv",
    ),
    ("research", "predefined.names = ['pd']", "shadowed-entry", "`pandas`"),
    ("data", "imports.deny = ['pandas.DataFrame.iterrows']", "dead-entry", "`members.deny`"),
    ("plot", "imports.deny = ['statsmodels.api.tsa']", "dead-entry", "`statsmodels.tsa.api`"),
    ("data", "network.domains = ['a.example']", "dead-entry", "no network"),
    ("research", "network = {domains = ['a.example'], methods = []}", "dead-entry", "is empty"),
    ("research", "network.domains = ['a.example:70000']", "dead-entry", "port"),
    ("research", "network.private_addresses = ['8.8.8.8']", "dead-entry", "no domain"),
    ("plot", "literals.per_container = 20", "dead-entry", "the profile `plot`"),
    ("data", "language.special_methods = ['__len__']", "dead-entry", "classes"),
    ("plot", "language.special_methods = ['fit']", "dead-entry", "plain method"),
    ("data", "language.private_attributes = ['df._mgr']", "dead-entry", "attribute alone"),
    ("data", "imports.allow = ['timeit']", "risky-grant", "text as code"),
    ("data", "imports.allow = ['pickle']", "risky-grant", "runs any code"),
    ("data", "imports.allow = ['importlib.util']", "risky-grant", "any module"),
    ("data", "imports.allow = ['urllib']", "risky-grant", "opens `urllib.request`"),
    ("data", "imports.allow = ['threading']", "risky-grant", "system module"),
    ("analysis", "members.allow = ['os.system']", "risky-grant", "start programs"),
    ("data", "members.allow = ['builtins.eval']", "risky-grant", "needs `evaluate`"),
    ("data", "members.allow = ['builtins.__import__']", "risky-grant", "any module"),
    ("data", "members.allow = ['pandas.read_pickle']", "risky-grant", "needs `deserialise`"),
    ("data", "members.allow = ['pandas.Series.to_pickle']", "risky-grant", "needs `deserialise`"),
    ("data", "members.allow = ['numpy.safe_eval']", "risky-grant", "on purpose"),
    ("data", "capabilities.grant = ['raw-memory']", "risky-grant", "native code"),
    ("data", "language.private_attributes = ['__class__']", "risky-grant", "other classes"),
    ("plot", "language.special_methods = ['__getattr__']", "risky-grant", "any attribute"),
    ("data", "predefined.names = ['eval']", "risky-grant", "interpreter's own"),
    ("research", "network.domains = ['*.example.org']", "risky-grant", "wildcard"),
    ("research", "network.domains = ['10.0.0.7:8080']", "risky-grant", "not a public"),
    (
        "research",
        "network = {domains = ['a.example'], private_addresses = ['::1']}",
        "risky-grant",
        "not a public",
    ),
    (
        "data",
        "guard.trips = "
        + str(["open", "import", "directory", "ctypes", "process", "exec", "deserialise", "frame"]),
        "risky-grant",
        'leaves out "socket"',
    ),
]

WARNINGS = [
    ("data", "imports.allow = ['networkx']", "unreviewed-module", "policy audit"),
    ("data", "imports.allow = ['orjson']", "unreviewed-module", "`orjson`"),
    ("data", "imports.allow = ['stumpy']", "unreviewed-module", "`stumpy`"),
    ("data", "imports.allow = ['core']", "unreviewed-module", "`core`"),
    ("data", "text.deny = ['^import']", "anchored-pattern", "(?m)"),
    ("data", "imports.allow = ['cupy']", "unreviewed-module", "`cupy`"),
    ("data", "imports.allow = ['pandas.compat']", "unreviewed-module", "`pandas.compat`"),
    ("plot", "members.deny = ['matplotlib.axes.Axes.xaxis']", "unknown-member", "property"),
    ("data", "imports.allow = ['numpy']", "redundant-entry", "the profile `data`"),
    ("data", "imports.allow = ['scipy.stats']", "redundant-entry", '"scipy" already'),
    ("data", "imports.deny = ['subprocess']", "redundant-entry", "anyway"),
    ("analysis", "imports.deny = ['os.system']", "redundant-entry", "anyway"),
    ("data", "imports.preload = ['seaborn']", "redundant-entry", "preloaded"),
    ("data", "members.allow = ['math.sqrt']", "redundant-entry", "nothing restricts"),
    ("data", "workspace.max_mib = 5", "redundant-entry", "no files"),
    ("plot", "table.deny_cells = ['x']", "redundant-entry", "no table"),
    ("plot", "rules.missing-df.hint = 'x'", "redundant-entry", "that rule"),
    ("data", "rules.undefined-name.severity = 'warning'", "risky-grant", "namespace"),
    ("data", accept("pickle").strip(), "unused-acceptance", "Remove it"),
]

CLEAN = [
    ("data", "imports = {allow = ['sklearn'], deny = ['scipy']}\nliterals.per_container = 30"),
    ("data", "imports.allow = ['os', 'io', 'mpl_toolkits.mplot3d', 'urllib.parse']"),
    ("data", "members.allow = ['pandas.read_csv', 'sys.maxsize', 'pandas.DataFrame.to_csv']"),
    ("data", "members.deny = ['builtins.print', 'pandas.Series.iloc', 'numpy.random.seed']"),
    ("data", "imports.deny = ['scipy.stats', 'numpy.random.seed', 'builtins.print']"),
    ("data", "limits.wall_seconds = 5\nsource.max_bytes = 100\nliterals.per_file = 5"),
    ("data", "output.max_characters = 0\ntable.deny_cells = ['^$']"),
    ("data", "language.private_attributes = ['__class__.__name__']"),
    ("data", "members.deny = ['pandas.Series.str.extract']"),
    ("plot", "language.classes = false"),
    ("research", "imports.deny = ['requests']"),
    ("research", "network = {domains = ['api.example.org:8443'], methods = ['GET']}"),
]


def test_dynamic_is_a_risky_grant_unless_it_is_inherited(gate):
    assert lint(gate, write(gate, "", "notebook")) == (0, [])
    status, [finding] = lint(gate, write(gate, "language.dynamic = true", "analysis"))
    assert (status, finding["rule"]) == (1, "risky-grant")
    _, [finding] = lint(gate, write(gate, 'imports.allow = ["subprocess"]', "notebook"))
    assert finding["rule"] == "risky-grant"


def test_the_profiles_are_clean(gate):
    status, document = gate.json("policy", "lint", *PROFILES)
    assert status == 0
    assert [(it["policy"]["name"], it["findings"]) for it in document["results"]] == [
        (name, []) for name in PROFILES
    ]


@pytest.mark.parametrize(("parent", "settings"), CLEAN)
def test_an_ordinary_policy_is_clean(gate, parent, settings):
    assert lint(gate, write(gate, settings, parent)) == (0, [])


@pytest.mark.parametrize(("settings", "problem", "meant"), DO_NOT_LOAD)
def test_what_does_not_load_exits_with_2_as_check_does(gate, settings, problem, meant):
    policy = write(gate, settings)
    status, findings = lint(gate, policy)
    assert status == 2 == gate("check", "--policy", policy, gate.snippet()).returncode
    assert [(it["rule"], it["path"], it["line"], it["suggestion"]) for it in findings] == [
        (problem, policy, 2, meant)
    ]


@pytest.mark.parametrize(("parent", "settings", "problem", "words"), ERRORS)
def test_an_error_fails_until_it_is_accepted(gate, parent, settings, problem, words):
    status, (found,) = lint(gate, write(gate, settings, parent))
    assert (status, found["rule"], found["severity"], found["line"]) == (1, problem, "error", 2)
    assert words in found["message"] + found["hint"]
    before = gate.json("policy", "show", "team.toml")[1]["policy"]["digest"]

    entry = json.dumps(found["entry"])[1:-1]
    status, document = gate.json(
        "policy", "lint", write(gate, settings + accept(entry, problem), parent)
    )
    (result,) = document["results"]
    assert (status, result["policy"]["digest"]) == (0, before)
    assert [(it["rule"], it["reason"]) for it in result["accepted"]] == [(problem, "Reviewed.")]


@pytest.mark.parametrize(("parent", "settings", "problem", "words"), WARNINGS)
def test_a_warning_passes(gate, parent, settings, problem, words):
    status, (found,) = lint(gate, write(gate, settings, parent))
    assert (status, found["rule"], found["severity"]) == (0, problem, "warning")
    assert words in found["message"] + found["hint"]


@pytest.mark.parametrize(
    ("settings", "body"),
    [
        ("imports.deny = ['scipy.stat']", "import scipy.stats"),
        ("members.deny = ['np.random.seed']", "np.random.seed(1)"),
        ("members.deny = ['pandas.DataFrame.itterrows']", "df.iterrows()"),
        (
            "imports = {allow = ['statsmodels'], deny = ['statsmodels.api.tsa']}",
            "import statsmodels.api as sm\nsm.tsa.acf(df.a)",
        ),
    ],
)
def test_a_slip_denies_nothing_and_its_suggestion_does(gate, settings, body):
    _, (found,) = lint(gate, write(gate, settings))
    check = ["check", "--policy", "team.toml", gate.snippet(body)]
    assert gate(*check).returncode == 0
    assert lint(gate, write(gate, settings.replace(found["entry"], found["suggestion"]))) == (0, [])
    assert gate(*check).returncode == 1


def test_every_problem_comes_at_once_at_its_place(gate):
    gate.write("base/base.toml", 'extends = "data"\n[limits]\nwall_secs = 5\n')
    lines = ["[imports]", 'allow = ["é", "pickle",', '  "sklern"]', "[literals]", "per_file = true"]
    status, findings = lint(gate, write(gate, "\n".join(lines), "base/base.toml"))
    assert status == 2
    assert [
        (it["rule"], it["path"], it["line"], it["column"], it["end_column"]) for it in findings
    ] == [
        ("unknown-key", "base/base.toml", 3, 1, 10),
        ("invalid-value", "team.toml", 3, 10, 13),
        ("risky-grant", "team.toml", 3, 15, 23),
        ("unknown-module", "team.toml", 4, 3, 11),
        ("wrong-type", "team.toml", 6, 12, 16),
    ]


def test_a_cycle_is_spelt_out(gate):
    gate.write("other.toml", '\nextends = "team.toml"')
    status, (found,) = lint(gate, write(gate, "", "other.toml"))
    assert (status, found["rule"], found["path"], found["line"]) == (
        2,
        "extends-cycle",
        "other.toml",
        2,
    )
    assert "team.toml -> other.toml -> team.toml" in found["message"]


@pytest.mark.parametrize(
    ("first", "problem", "meant"),
    [
        ("extends = 'dta'", "missing-parent", "data"),
        ("extends = 'gone.toml'", "missing-parent", None),
        ("extends = 'company'", "missing-parent", "company.toml"),
        ("extends = 'p'", "missing-parent", None),
        ("extend = 'data'", "unknown-key", "extends"),
    ],
)
def test_nothing_follows_from_a_missing_parent(gate, first, problem, meant):
    gate.write("company.toml", "extends = 'data'")
    policy = gate.write("p.toml", first + "\nimports.deny = ['scipy']\nnetwork.domains = ['a.b']")
    status, findings = lint(gate, policy)
    assert (status, [(it["rule"], it["suggestion"]) for it in findings]) == (2, [(problem, meant)])


def test_a_child_may_take_back_what_its_parent_grants_and_not_the_reverse(gate):
    gate.write("base.toml", "extends = 'data'\nimports = {allow = ['pickle'], deny = ['io']}")
    assert lint(gate, write(gate, "imports.deny = ['pickle']", "base.toml"))[0] == 0
    _, findings = lint(gate, write(gate, "imports.allow = ['io']", "base.toml"))
    assert [(it["rule"], it["path"]) for it in findings] == [
        ("risky-grant", "base.toml"),
        ("shadowed-entry", "team.toml"),
    ]


def test_an_acceptance_holds_for_its_own_problem_only(gate):
    settings = "imports.allow = ['pickle', 'marshal', 'dill']"
    settings += accept("pickle") + accept("marshall") + accept("dill", "dead-entry")
    status, findings = lint(gate, write(gate, settings))
    assert status == 1
    assert [it["entry"] or it["suggestion"] for it in findings] == [
        "marshal",
        "dill",
        "marshal",
        "risky-grant",
    ]
    assert lint(gate, write(gate, "colour = 1" + accept("colour", "unknown-key")))[0] == 2


def test_an_acceptance_is_inherited(gate):
    gate.write("base.toml", "extends = 'data'\nimports.allow = ['pickle']" + accept("pickle"))
    done = gate("policy", "lint", write(gate, "", "base.toml"))
    assert (
        done.stdout == "passed: the policy `team` (team.toml) has no errors; 1 problem accepted.\n"
    )


def test_the_worst_status_of_several_wins_and_all_are_linted(gate):
    risky = write(gate, "imports.allow = ['pickle']")
    assert gate("policy", "lint", risky, "data").returncode == 1
    done = gate("policy", "lint", "gone.toml", risky, "dta", "data")
    assert done.returncode == 2
    assert "gone.toml: No such file" in done.stderr
    assert "did you mean `data`?" in done.stderr
    assert done.stdout.startswith("team.toml:2:18: error[risky-grant]: ")
    assert done.stdout.endswith("passed: the policy `data` has no errors.\n")


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github", "junit", "markdown"])
def test_every_format_has_the_same_status_and_no_control_characters(gate, form):
    for settings, status, words in [
        ("", 0, "team"),
        ("imports.allow = ['pickle']", 1, "pickles"),
        ('"\\u001b[2J\\n::error::x ##[error]x" = 1', 2, "not a known key"),
    ]:
        done = gate("policy", "lint", "--format", form, write(gate, settings))
        assert done.returncode == status
        assert words in done.stdout
        assert not re.search("\x1b|^::error::x", done.stdout, re.MULTILINE)


def test_a_policy_too_large_to_lint_does_not_pass(gate):
    status, (found,) = lint(gate, write(gate, f"imports.deny = {['scipy'] * 10_001}"))
    assert (status, found["rule"]) == (1, "too-large")


def test_every_risky_path_is_reported_unless_a_table_holds_it(gate):
    data = tomllib.loads((gate.root / "policies/lint.toml").read_text())
    paths = {path for risk in data["risk"] for path in risk.get("paths", [])}
    _, findings = lint(gate, write(gate, f"imports.allow = {sorted(paths)}"))
    assert paths - {it["entry"] for it in findings if it["rule"] == "risky-grant"} == {
        "IPython",
        "logging.config",
        "os",
        "sys",
        "traceback",
    }


def test_the_manual_lists_every_id(gate):
    page = (gate.root / "docs/reference/policy-tools.md").read_text()
    table = re.search(r"(?s)\| Severity \| Findings \|.*?\n\n", page)[0]
    listed = set(re.findall(r"`([a-z-]+)`", table))
    tested = {row[1] for row in DO_NOT_LOAD} | {row[2] for row in ERRORS + WARNINGS}
    assert listed == tested | {"extends-cycle", "missing-extends", "missing-parent", "too-large"}


def test_a_forgotten_parent_is_pointed_out(gate):
    status, found = lint(gate, gate.write("team.toml", "limits.wall_seconds = 30\n"))
    assert (status, [it["rule"] for it in found]) == (0, ["missing-extends"])
    assert lint(gate, gate.write("team.toml", "imports.allow = []\n")) == (0, [])
