"""What a run returns beside its table, and the host's last look at that."""

import json
import re

import pytest

VALUES = """
import collections, dataclasses, datetime, decimal, enum
@dataclasses.dataclass
class Point:
    x: float
class Kind(enum.Enum):
    LOW = "low"
days = pd.to_datetime(["2031-01-02", None])
result = {
    "scalars": [np.int64(3), np.float32(0.1), np.bool_(True), np.nan, -np.inf, pd.NA, 2**70],
    "array": np.arange(4).reshape(2, 2),
    "times": [days, days.values.astype("M8[D]"), datetime.date(2031, 1, 2), pd.Timedelta("90s")],
    "series": [df["a"], df["a"].set_axis(["x", "y", "z"]), df["a"].set_axis([7, 7, 8])],
    "frame": df.assign(b=["p", None, "q"]).set_index("a"),
    "own": [Point(1.5), Kind.LOW, decimal.Decimal("2.5"), {1}, collections.Counter("aa")],
    (np.int64(1), "k"): "é",
}
"""


def test_result_comes_back_as_json(gate, python):
    words = ["run", "--profile", "analysis", "--python", python, "--out", "out"]
    status, document = gate.json(*words, gate.snippet(VALUES))
    assert (status, document["notices"]) == (0, [])
    assert document["result"] == {
        "scalars": [3, 0.1, True, None, "-Infinity", None, 2**70],
        "array": [[0, 1], [2, 3]],
        "times": [["2031-01-02T00:00:00", None], ["2031-01-02", None], "2031-01-02", 90],
        "series": [[0, 1, 2], {"x": 0, "y": 1, "z": 2}, [[7, 0], [7, 1], [8, 2]]],
        "frame": [{"a": 0, "b": "p"}, {"a": 1, "b": None}, {"a": 2, "b": "q"}],
        "own": [{"x": 1.5}, "low", 2.5, [1], {"a": 2}],
        "1, k": "é",
    }
    assert json.loads((gate.folder / "out/result.json").read_text()) == document["result"]


def test_a_number_in_result_is_exact(gate, python):
    cases = {
        "Decimal('12345678901234567.89')": "12345678901234567.89",
        "Decimal('1E+400')": "1E+400",
        "Decimal('-Infinity')": "-Infinity",
        "Decimal('NaN')": None,
        "Fraction(1, 3)": "1/3",
        "Fraction(-1, 8)": -0.125,
        "pd.Timedelta(1)": 1e-9,
        "pd.Timedelta(-(10**18) - 1)": "-1000000000.000000001",
        "np.array([1, 'NaT'], 'm8[ns]')": [1e-9, None],
        "np.ma.array(np.array([1, 2], 'm8[s]'), mask=[0, 1])": [1, None],
        "np.ma.array(np.matrix([[1, 2]]), mask=[[1, 0]])": [[None, 2]],
        "np.timedelta64(2, 'M')": "2 months",
        "np.array([(1, 2)], 'm8[ms], i1')": [[0.001, 2]],
        "np.longdouble(2**62) + 1": "4.611686018427387905e+18",
        "10**5000": "1" + "0" * 5000,
    }
    source = "from decimal import Decimal\nfrom fractions import Fraction\n"
    source += f"result = [{', '.join(cases)}]"
    _, document = gate.json(
        "run", "--profile", "analysis", "--python", python, gate.snippet(source)
    )
    assert document["result"] == list(cases.values()), document


def test_numbers_stay_numbers_in_out_csv_and_in_the_preview(gate, python):
    source = """
import datetime
from decimal import Decimal
df = pd.DataFrame({
    "due": [Decimal("-4.25"), Decimal("-1E-7")],
    "late": pd.to_timedelta([-1, -24], "h"),
    "mixed": [-1, "-1"],
    "other": [datetime.timedelta(-1), "-1+A1"],
    "sum": [12345678901.25, -np.inf],
})
"""
    done = gate("run", "--python", python, "--out", "out", gate.snippet(source))
    assert "12345678901.25" in done.stdout
    assert (gate.folder / "out/out.csv").read_text().splitlines()[1:] == [
        '-4.25,-1 days +23:00:00,-1,"-1 day, 0:00:00",12345678901.25',
        "-1E-7,-1 days +00:00:00,'-1,'-1+A1,-inf",
    ]


def test_numpys_print_options_change_no_cell(gate, python):
    source = """
class Fit:
    def __repr__(self):
        return f"Fit({np.arange(1500) / 7})"
np.set_printoptions(legacy="1.13", precision=2)
df = pd.DataFrame({"x": [1 / 3], "fit": [Fit()]})
"""
    words = ("run", "--profile", "analysis", "--python", python, gate.snippet(source))
    number, fit = gate.json(*words)[1]["table"]["csv"].removeprefix("x,fit\n").split(",")
    assert float(number) == 1 / 3
    assert list(map(float, fit.strip('"Fit([])\n').split())) == [n / 7 for n in range(1500)]


def run(gate, profile, source, *words):
    return gate.json("run", "--profile", profile, *words, gate.write("snippet.py", source))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("result = print", "result-is-not-json"),
        ("result = chr(0xD800)", "result-is-not-json"),
        ("result = []\nresult.append(result)", "result-is-not-json"),
        ("result = [[0] * 9999] * 9999", "result-bytes"),
    ],
)
def test_a_result_that_cannot_be_returned(gate, source, cause):
    status, document = run(gate, "research", source)
    assert (status, document["status"], document["error"]["type"]) == (4, "output_rejected", cause)


def test_analysis_leaves_out_what_it_cannot_return_and_says_so(gate):
    status, document = run(gate, "analysis", "df = 3\nresult = print\nprint('kept')")
    assert (status, document["stdout"], document["result"]) == (0, "kept\n", None)
    assert [notice.split()[0] for notice in document["notices"]] == ["`df`", "`result`"]


def test_printed_text_is_cleaned_and_capped_and_survives_a_timeout(gate):
    source = (
        'print("\\x1b[31mred\\x1b[0m\\x1b]0;title\\x07\\u202e\\x00 é\\rover")\n'
        'while True:\n    print("x" * 99)'
    )
    status, document = run(gate, "research", source, "--timeout", "0.3")
    assert (status, document["status"]) == (4, "timeout")
    assert document["stdout"].startswith("red é\nover\nxxx")
    assert (1700 < len(document["stdout"]) <= 2000, document["stdout_truncated"]) == (True, True)


@pytest.mark.parametrize("rows", [400, 90_000])
@pytest.mark.parametrize("ending", ["", "1 / 0"])
def test_long_printed_text_keeps_whole_lines_at_both_ends(gate, rows, ending):
    source = f"for n in range({rows}):\n    print('zeile', n, 'é')\n{ending}"
    start, end = run(gate, "research", source)[1]["stdout"].split("[... left out ...]\n")
    lines = [f"zeile {n} é\n" for n in range(rows)]
    assert start == "".join(lines[: start.count("\n")])
    assert end == "".join(lines[-end.count("\n") :])
    assert min(len(start), len(end)) > 900


def test_one_long_line_keeps_both_ends(gate):
    printed = run(gate, "research", "print('a' + 'é' * 10**6 + 'z')")[1]["stdout"]
    assert printed == "a" + "é" * 989 + "[... left out ...]" + "é" * 988 + "z\n"


def test_a_printed_table_shows_every_column(gate, python):
    source = "print(pd.DataFrame({f'measurement_{n}': ['w' * 60] for n in range(30)}))"
    _, document = run(gate, "plot", "import pandas as pd\n" + source, "--python", python)
    assert (document["stdout"].count("measurement_"), "..." in document["stdout"]) == (30, False)


def test_a_repeated_warning_is_printed_once(gate, python):
    source = """
import warnings
import matplotlib.pyplot as plt
for title in ("\\u0378", "\\u0379"):
    with warnings.catch_warnings():
        warnings.warn("careful")
    plt.figure(figsize=(1, 1)).suptitle(title)
warnings.warn("another")
"""
    printed = run(gate, "plot", source, "--python", python)[1]["stderr"]
    words = ("UserWarning: careful", "UserWarning: another", "No installed font", "Glyph")
    assert [printed.count(it) for it in words] == [1, 1, 1, 0], printed


def test_the_profile_decides_whether_an_exception_speaks(gate):
    source = "import warnings\nwarnings.warn('careful')\ndf = {}['chosen\\nok']"
    assert "chosen" not in json.dumps(run(gate, "data", source))
    _, document = run(gate, "plot", source)
    assert document["error"]["detail"] == "KeyError: 'chosen\\nok'"
    assert "UserWarning: careful" in document["stderr"]
    feedback = gate("run", "--profile", "plot", "--format", "agent", "snippet.py").stdout
    assert all(line.startswith("> ") for line in feedback.splitlines() if "chosen" in line)
    assert "exception:\n> KeyError" in feedback


def test_a_seed_and_the_predefined_modules(gate):
    source = "import random\nresult = j.dumps([random.random(), np.random.rand()])"
    first, again, other = (run(gate, "research", source, "--seed", s)[1]["result"] for s in "112")
    assert first == again
    assert not set(json.loads(first)) & set(json.loads(other))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", None),
        ("df['b'] = pd.Categorical(pd.date_range('2024', periods=3))", None),
        ("df = df.astype(str).assign(b=np.nan)", "table-has-no-numbers"),
        ("df['Secret plan'] = 1", "table-header"),
        ("df['b'] = ['a', 'to x@chosen.example', 'c']", "table-cell"),
        ("df['b'] = pd.Categorical(['a'] * 3, ['a', 'x@chosen.example'])", "table-cell"),
    ],
)
def test_the_table_guard(gate, body, cause):
    policy = gate.policy(
        "[table]\nneeds_number_or_date = true\ndeny_headers = ['(?i)secret']\n"
        "deny_cells = ['.@.', ':']"
    )
    status, document = gate.json("run", *policy, gate.snippet(body))
    assert (status, (document["error"] or {}).get("type")) == (4 if cause else 0, cause)
    assert (document["table"] is None) == bool(cause)
    assert "chosen" not in json.dumps(document)


@pytest.mark.parametrize(
    ("judge", "words"),
    [("grep -qx 2", None), ("grep -qx 3", "exited with 1"), ("kill -9 $$", "signal 9")],
)
def test_a_judge_that_fails_refuses(gate, judge, words):
    status, document = gate.json("run", "--judge", judge, "--out", "out", gate.snippet())
    assert status == (4 if words else 0)
    assert (gate.folder / "out/out.csv").exists() != bool(words)
    assert not words or words in document["error"]["message"]


def test_a_judge_that_is_not_asked_is_noted(gate):
    status, document = run(gate, "research", "result = 1", "--judge", "false")
    assert (status, "judge was not asked" in document["notices"][0]) == (0, True)


def test_a_failure_shows_how_its_input_was_read(gate):
    table = gate.write("sales.csv", "a;b\n1;2\n")
    done = gate("run", "--input", f"sales={table}", gate.write("snippet.py", "df = sales[['c']]"))
    assert (done.returncode, "split at semicolons" in done.stdout) == (4, True)


def test_an_artifact_may_have_the_longest_name(gate):
    name = "n" * 250 + ".json"
    source = f"with open('{name}', 'w') as file:\n    file.write('1')"
    status, _ = run(gate, "analysis", source, "--out", "out")
    assert (status, (gate.folder / "out" / name).read_text()) == (0, "1")


def test_a_policy_cannot_name_a_judge(gate):
    done = gate("run", *gate.policy("[table]\njudge = 'true'"), gate.snippet())
    assert (done.returncode, "`table.judge` is not a known key" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--input", "sales"], "sales=sales.csv"),
        (["--input", "sales=gone.csv"], "gone.csv: No such file"),
        (["--value", "n={"], "not valid JSON"),
        (["--value", "n=1", "--value", "n=2"], "given twice"),
        (["--value", "pd=1", "--profile", "research"], "cannot name an input"),
        (["--file", "snippet.py"], "reads no files"),
        (["--timeout", "0"], "--timeout"),
        (["--seed", "-1"], "4294967295"),
        (["--judge", ""], "the command is empty"),
    ],
)
def test_a_bad_request_names_its_cause(gate, words, cause):
    done = gate("run", *words, gate.snippet())
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_warning_is_shown_and_does_not_refuse(gate):
    policy = gate.policy("[rules.missing-df]\nseverity = 'warning'")
    status, document = gate.json("run", *policy, gate.write("snippet.py", "x = 1"))
    assert (status, document["findings"][0]["severity"]) == (0, "warning")
    assert gate("check", *policy, "snippet.py").stdout.startswith("warning[missing-df]")


def test_harmless_magics_keep_the_lines_and_the_timed_code(gate, python):
    source = "%%time\n%matplotlib inline\n%time a = 6 * 7\nprint(a)\n1 / 0\n"
    words = ["run", "--profile", "research", "--python", python]
    _, document = gate.json(*words, gate.write("a.py", source))
    assert (document["stdout"], document["error"]["line"]) == ("42\n", 5)


def test_a_refused_run_names_what_is_installed_and_allowed(gate, python):
    policy = gate.policy('imports = { allow = ["zq", "gzip"], deny = ["scipy"] }')
    status, document = gate.json(
        "run", *policy, "--python", python, gate.snippet("!pip install zq")
    )
    (finding,) = document["findings"]
    assert (status, finding["rule"], finding["line"]) == (1, "notebook-magic", 4)
    assert re.fullmatch(
        r"Remove every such line\. Installed and allowed: Python 3[\d.]+, numpy [\d.]+, "
        r"pandas [\d.]+\. The policy also allows gzip\.",
        finding["hint"],
    )
