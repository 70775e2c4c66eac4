"""POST /run-data."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import openapi
import pytest
from server import Worker, descendants, eventually

HEAD = "import numpy as np\nimport pandas as pd\n"
TABLE = HEAD + "df = pd.DataFrame({'n': [1, 2]})\n"
SMALL = """
[imports]
allow = ["numpy", "pandas", "time"]
preload = ["pandas"]
[result]
max_rows = 5000
max_columns = 3
max_mib = 1
[table]
deny_cells = ["@"]
[output]
error_messages = true
[limits]
cpu_seconds = 1
memory_mib = 128
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    (folder / "small.toml").write_text(SMALL)
    worker = Worker(folder, config="[policies]\nlight = 'light.toml'\nsmall = 'small.toml'")
    yield worker
    worker.stop()


def ask(worker, source, **fields):
    return worker("POST", "/run-data", {"source": source, **fields})


def test_a_table_comes_back_once(plain):
    response = ask(plain, TABLE, job_id="table", timeout_s=30)
    assert (response["exit_code"], response["csv_text"], response["attempts"]) == (
        0,
        "n\n1\n2\n",
        1,
    )
    assert response["mem_available_mb"] > 0
    assert ask(plain, TABLE, job_id="table", timeout_s=30).raw == response.raw
    assert plain.job("table")["answer"] == response.body
    assert plain.run(TABLE, job_id="table", timeout_s=30).error_type == "job-conflict"
    assert plain.records("--job", "table")[0]["profile"] == "data"


def test_findings_that_do_not_fit_are_counted(small):
    source = TABLE + "df.__planted\n" * 18
    findings = small.check(source, profile="small")["results"][0]["findings"]
    *shown, rest = ask(small, source)["stderr_tail"].splitlines()
    assert rest == f"... and {len(findings) - len(shown)} more."


def test_every_rule_has_a_code_of_its_own(gate):
    rules = {path.stem for path in (gate.root / "rules").glob("*/*.md")}
    assert rules and rules <= openapi.EXIT_CODES.keys()
    assert len(set(openapi.EXIT_CODES.values())) == len(openapi.EXIT_CODES)
    source = (gate.root / "worker/jobs/run_data_response.cpp").read_text()
    for reason, code in openapi.EXIT_CODES.items():
        assert reason is None or f'{{"{reason}", {code}}}' in source


@pytest.mark.parametrize(
    ("source", "reason", "measured", "limit"),
    [
        ("import planted\n" + TABLE, "forbidden-import", None, None),
        (TABLE + "planted = df.__planted", "private-attribute", None, None),
        ("planted = (", "syntax-error", None, None),
        ("planted = 1", "missing-df", None, None),
        (TABLE + f"planted = {list(range(25))}", "literal-data", 25, 20),
        ((TABLE + "# planted").ljust(7000), "source-size", 7000, 6000),
        (TABLE + "planted = " + "[" * 60 + "]" * 60, "deep-nesting", 51, 50),
        (HEAD + "df = pd.Series([1], name='planted')", "df-is-series", None, None),
        (HEAD + "df = pd.DataFrame({'planted': range(6000)})", "table-rows", 6000, 5000),
        (HEAD + "df = pd.DataFrame(np.zeros((1, 7)))", "table-columns", 7, 3),
        (HEAD + "df = pd.DataFrame({'a': ['planted@']})", "table-cell", None, None),
        (HEAD + "df = pd.DataFrame({'a': ['planted' + chr(0)]})", "table-text", None, None),
        (TABLE + "planted = np.ones(1 << 27)", "memory", None, 128 << 20),
    ],
    ids=lambda it: it if it in openapi.EXIT_CODES else "",
)
def test_a_denial_has_its_reason_and_none_of_the_snippets_words(
    small, source, reason, measured, limit
):
    response = ask(small, source)
    assert (response["reason"], response["measured"], response["limit"]) == (
        reason,
        measured,
        limit,
    )
    assert response["csv_text"] is None and response["stderr_tail"]
    assert b"planted" not in response.raw


@pytest.mark.parametrize(
    ("source", "fields", "reason", "limit"),
    [
        (TABLE + "import time\ntime.sleep(9)", {"timeout_s": 0.1}, "wall-time", 0.1),
        (TABLE + "while True: pass", {}, "cpu-time", 1),
        (HEAD + "df = pd.DataFrame({'a': ['x' * (2 << 20)]})", {}, "table-bytes", 1 << 20),
    ],
)
def test_a_passed_cap_is_measured(small, source, fields, reason, limit):
    response = ask(small, source, **fields)
    assert (response["reason"], response["limit"]) == (reason, limit)
    assert response["measured"] >= limit
    assert response["timed_out"] == reason.endswith("time")


@pytest.mark.parametrize(
    "raised",
    [
        "SystemExit(0)",
        "SystemExit(70)",
        "MemoryError('planted')",
        "OSError(12, 'planted')",
        "TimeoutError('planted')",
        "RuntimeError('Resource temporarily unavailable')",
        "ValueError('planted: table-rows')",
    ],
)
def test_a_snippet_cannot_choose_its_code(small, raised):
    response = ask(small, f"{TABLE}print('planted')\nraise {raised}")
    assert (response["reason"], response["exit_code"], response["limit"]) == ("exception", 1, None)
    assert response["stderr_tail"].startswith("line 5: ")
    assert b"planted" not in response.raw


def test_a_lost_sandbox_is_tried_again(small):
    assert ask(small, TABLE)["attempts"] == 1
    parent, *_ = descendants(small.process.pid)
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(ask, small, TABLE + "import time\ntime.sleep(1.25)")

        def sleeps(pid):
            with open(f"/proc/{pid}/wchan") as place:
                return "nanosleep" in place.read()

        eventually(lambda: any(map(sleeps, descendants(parent))))
        os.kill(parent, signal.SIGKILL)
        assert (asked.result()["exit_code"], asked.result()["attempts"]) == (0, 2)


def test_the_routes_own_limits(plain, worker):
    assert ask(plain, "#" * 16_384)["reason"] == "source-size"
    error = ask(plain, "é" * 8193)["error"]
    assert (error["type"], error["measured"], error["limit"]) == ("source-too-large", 16386, 16384)
    assert ask(plain, "#" * 200_000).error_type == "body-too-large"
    assert ask(plain, TABLE, timeout_s=30.5).error_type == "over-policy"
    assert ask(plain, TABLE, profile="plot").error_type == "unknown-field"
    assert ask(worker, TABLE).error_type == "profile-not-permitted"
