"""`check` and `extract`."""

import copy
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import snipgate

GOOD = 'import pandas as pd\ndf = pd.DataFrame({"a": range(3)})\n'


def test_a_report_is_that_of_the_command(gate):
    source = GOOD + "é = df._secret\n"
    report = snipgate.check(source)
    assert not report
    assert report.to_dict() == gate.json("check", "-", input=source)[1]
    assert report.feedback() == gate("check", "--format", "agent", "-", input=source).stdout
    (finding,) = report.findings
    assert (finding.rule, finding.line, finding.column) == ("private-attribute", 3, 8)
    assert "df._secret" in str(report)
    assert snipgate.check(GOOD.encode()).allowed


def test_a_finding_has_a_name_where_the_policy_lets_it_out():
    assert snipgate.check("df = sales").findings[0].name is None
    assert snipgate.check("df = sales", profile="plot").findings[0].name == "sales"
    cell = snipgate.check("pd.read_pickle('a')", "plot", history=[("import pandas as pd", True)])
    assert cell.findings[0].name == "pandas.read_pickle"


@pytest.mark.parametrize(("source", "allowed"), [("import os", False), (GOOD, True)])
def test_a_report_can_be_copied_and_sent(source, allowed):
    report = snipgate.check(source)
    for other in (copy.copy(report), copy.deepcopy(report), pickle.loads(pickle.dumps(report))):
        assert (other.allowed, other.findings) == (allowed, report.findings)


def test_profiles_policies_and_inputs(tmp_path, monkeypatch):
    assert snipgate.check("import seaborn", profile="plot")
    assert not snipgate.check("df = sales")
    assert snipgate.check("df = sales", inputs={"sales": None})
    path = tmp_path / "snipgate.toml"
    path.write_text('extends = "data"\nimports.deny = ["pandas"]\n')
    for policy in (path, str(path), snipgate.Policy.from_file(path)):
        assert not snipgate.check(GOOD, policy=policy)
    monkeypatch.chdir(tmp_path)
    assert snipgate.check(GOOD)


@pytest.mark.parametrize("code", [GOOD + "\0import os", GOOD + "# \ud800", b"\xff"])
def test_what_is_no_text_is_refused(code):
    assert [it.rule for it in snipgate.check(code).findings] == ["source-encoding"]


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"profile": "dta"}, snipgate.PolicyError, "the profiles are"),
        ({"profile": "data\0x"}, ValueError, "NUL"),
        ({"policy": "absent.toml"}, snipgate.PolicyError, "absent.toml"),
        ({"profile": "data", "policy": "a.toml"}, snipgate.PolicyError, "not both"),
        ({"inputs": "sales"}, TypeError, "collection"),
        ({"inputs": ["a b"]}, snipgate.InputError, "variable"),
        ({"code": None}, TypeError, "NoneType"),
    ],
)
def test_a_mistake_is_named(arguments, error, words):
    with pytest.raises(error, match=words):
        snipgate.check(**{"code": GOOD, **arguments})


def test_verdicts_do_not_cross_between_threads():
    sources = ["\n" * count + "import os\n" + GOOD for count in range(400)]
    with ThreadPoolExecutor(8) as threads:
        lines = list(threads.map(lambda it: snipgate.check(it).findings[0].line, sources))
    assert lines == list(range(1, 401))


def test_other_threads_run_during_a_check():
    """With so long an interval, only a call that gives the lock up lets the other thread in."""
    source = "x = [1, 2] + [3]\n" * 10_000
    policy = snipgate.Policy.from_profile("analysis")
    go, seen = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and seen.append(True))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        for _ in range(200):
            if not seen:
                policy.check(source)
        assert seen
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_a_dropped_report_is_freed():
    def resident_after(checks):
        for _ in range(checks):
            snipgate.check("import os")
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    before = resident_after(1000)
    assert resident_after(50_000) - before < 4 << 20


def test_a_program_can_end_while_its_threads_check():
    script = """
import snipgate, threading
checked = threading.Semaphore(0)
def forever():
    while True:
        snipgate.check("x = [1, 2] + [3]\\n" * 100, "analysis")
        checked.release()
for _ in range(4):
    threading.Thread(target=forever, daemon=True).start()
for _ in range(20):
    checked.acquire()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_checking_imports_no_library():
    script = (
        "import sys, snipgate; snipgate.check('x'); print({'numpy', 'pandas'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (GOOD, GOOD),
        (f"Here:\n```python\n{GOOD}```\nDone.", GOOD),
        (f"```bash\npip install pandas\n```\n```\n{GOOD}```", GOOD),
        (f"<Code>\n{GOOD}</Code>", GOOD.strip()),
        ("```py\na = 1\n```\nThen:\n```py\nb = 2\n```", "a = 1\n\nb = 2\n"),
        ("a = 1\0import os", "a = 1\0import os"),
    ],
)
def test_the_code_is_taken_out_of_a_reply(reply, code):
    assert snipgate.extract(reply) == code


@pytest.mark.parametrize(
    ("reply", "words"),
    [("", "no Python"), ("I cannot help.", "no Python"), (f"```python\n{GOOD}", "never closed")],
)
def test_a_reply_without_whole_code_says_so(reply, words):
    with pytest.raises(snipgate.NoCodeError, match=words):
        snipgate.extract(reply)
