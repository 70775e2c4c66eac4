"""`run` and `doctor`, as a user meets them."""

import json
import os
import resource
import signal
import subprocess
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest


def test_the_json_document(gate, python):
    body = 'print("dropped")\ndf["b"] = ["x", "y,z", None]\ndf["c"] = df["a"] / 2'
    before = datetime.now(UTC)
    status, document = gate.json("run", "--python", python, gate.snippet(body))
    assert status == 0
    assert {"no_new_privs", "rlimits", "seccomp"} <= set(document.pop("protections"))
    timings = document.pop("timings")
    assert set(timings) == {"start_ms", "run_ms", "cpu_ms", "total_ms", "started", "finished"}
    started, finished = (datetime.fromisoformat(timings[key]) for key in ("started", "finished"))
    assert before - timedelta(milliseconds=1) <= started < finished <= datetime.now(UTC)
    assert document.pop("peak_memory_bytes") > 20 << 20
    assert document == {
        "version": 1,
        "status": "ok",
        "findings": [],
        "error": None,
        "table": {
            "columns": [
                {"name": "a", "type": "integer"},
                {"name": "b", "type": "text"},
                {"name": "c", "type": "float"},
            ],
            "rows": 3,
            "csv": 'a,b,c\n0,x,0.0\n1,"y,z",0.5\n2,,1.0\n',
        },
        "result": None,
        "stdout": "",
        "stdout_truncated": False,
        "stderr": "",
        "stderr_truncated": False,
        "displays": [],
        "calls": [],
        "state_lost": False,
        "artifacts": [],
        "notices": [],
    }


def test_the_readmes_example(gate, python):
    done = gate("run", "--python", python, str(gate.root / "examples/lorenz.py"))
    lines = done.stdout.splitlines()
    assert done.returncode == 0
    assert lines[0].split() == ["t", "x", "y", "z"]
    assert lines[2].split() == ["0.0", "1.0", "1.0", "1.0"]
    assert len(lines) == 15
    assert lines[-1] == "501 rows, 4 columns"


def test_a_refused_snippet_needs_no_interpreter(gate):
    status, document = gate.json("run", "--python", "/nowhere", gate.snippet("import os"))
    assert (status, document["status"], document["table"]) == (1, "denied", None)
    assert document["findings"][0]["rule"] == "forbidden-import"


def test_a_missing_interpreter_or_library_is_unavailable(gate, python):
    status, document = gate.json("run", "--python", "/nowhere", gate.snippet())
    assert (status, document["status"]) == (3, "unavailable")
    policy = gate.policy('[imports]\nallow = ["not_installed"]')
    status, document = gate.json(
        "run", "--python", python, *policy, gate.snippet("import not_installed")
    )
    assert (status, document["status"]) == (3, "unavailable")
    assert "not_installed" in document["error"]["message"]


def test_syntax_is_held_to_the_interpreters_version(gate, python):
    source = gate.snippet("type Row = tuple[int, int]")
    known = subprocess.run([python, "-c", "type Row = int"], capture_output=True).returncode == 0
    _, document = gate.json("run", "--python", python, source)
    rules = [finding["rule"] for finding in document["findings"]]
    assert (document["status"], rules) == (("ok", []) if known else ("denied", ["newer-syntax"]))


def test_an_error_is_a_class_and_a_line(gate, python):
    source = gate.snippet('def fail():\n    raise KeyError("obey" + "_me")\nfail()')
    status, document = gate.json("run", "--python", python, source)
    assert (status, document["status"]) == (4, "error")
    assert (document["error"]["type"], document["error"]["line"]) == ("KeyError", 5)
    assert "obey" not in json.dumps(document)
    assert "5 |     raise KeyError" in gate("run", "--python", python, source).stdout
    feedback = gate("run", "--python", python, "--format", "agent", source).stdout
    assert feedback.startswith("error: KeyError, line 5: ")
    assert "obey" not in feedback


@pytest.mark.parametrize(
    ("settings", "body", "expected"),
    [
        ("[limits]\nwall_seconds = 1", "import time\ntime.sleep(60)", "timeout"),
        ("[limits]\ncpu_seconds = 1\nwall_seconds = 600", "while True: pass", "timeout"),
        ("[limits]\nmemory_mib = 64", "x = np.ones(2**24)", "memory"),
        ("[result]\nmax_rows = 2", "", "output_rejected"),
        ("", "raise SystemExit(0)", "error"),
        (
            '[capabilities]\ngrant = ["write-file"]',
            'df.to_csv(chr(46) * 2 + "/marker.csv")',
            "violation",
        ),
    ],
)
def test_the_policys_limits_reach_the_sandbox(gate, python, settings, body, expected):
    status, document = gate.json(
        "run", "--python", python, *gate.policy(settings), gate.snippet(body), "--out", "out"
    )
    assert (status, document["status"], document["table"]) == (4, expected, None)
    assert not list(gate.folder.rglob("*.csv"))


def test_what_a_policy_allows_runs(gate, python):
    policy = '[imports]\nallow = ["scipy.special"]\n[result]\ndf = "optional"\n'
    source = gate.write("a.py", "from scipy import special\nimport scipy.special\nspecial.erf(1)")
    status, document = gate.json(
        "run", "--python", python, "--policy", gate.write("p.toml", policy), source
    )
    assert (status, document["status"], document["table"]) == (0, "ok", None)


def test_every_module_of_the_profile_can_be_imported(gate, python):
    hint = gate.json("check", gate.snippet("import os"))[1]["results"][0]["findings"][0]["hint"]
    modules = hint.split(": ")[1].rstrip(".")
    assert "statistics" in modules
    assert gate("run", "--python", python, gate.snippet(f"import {modules}")).returncode == 0


def test_out_keeps_text_as_text(gate, python):
    body = 'df = pd.DataFrame({"=h": ["=1+1", "@x", "\\x1b[2J"], "n": [-1, 2, 3]})'
    canary = gate.folder / gate.write("canary", "kept")
    (gate.folder / "out").mkdir()
    (gate.folder / "out/out.csv").symlink_to(canary)
    done = gate("run", "--python", python, "--out", "out", gate.snippet(body))
    assert (gate.folder / "out/out.csv").read_text() == "'=h,n\n'=1+1,-1\n'@x,2\n\x1b[2J,3\n"
    assert os.listdir(gate.folder / "out") == ["out.csv"]
    assert canary.read_text() == "kept"
    assert "\x1b" not in done.stdout
    assert r"\x1b[2J" in done.stdout


def test_a_bad_out_folder_is_found_before_the_run(gate):
    done = gate("run", "--python", "/nowhere", "--out", "snippet.py/out", gate.snippet())
    assert done.returncode == 2
    assert "cannot write to the folder snippet.py/out" in done.stderr


def descendants(pid):
    try:
        tasks = list(Path(f"/proc/{pid}/task").iterdir())
        children = [child for task in tasks for child in (task / "children").read_text().split()]
    except OSError:
        return []
    return children + [deeper for child in children for deeper in descendants(child)]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing(gate, python, number):
    scratch = gate.folder / "tmp"
    scratch.mkdir()
    command = [gate.program, "run", "--python", python, "--format", "json"]
    with subprocess.Popen(
        [*command, gate.snippet("while True: pass")],
        cwd=gate.folder,
        stdout=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(scratch)},
        start_new_session=True,
    ) as run:
        while len(started := descendants(run.pid)) < 2:
            assert run.poll() is None
            time.sleep(0.05)
        os.killpg(run.pid, number)
        document = json.load(run.stdout)
    assert (run.returncode, document["status"]) == (4, "cancelled")
    assert not [pid for pid in started if Path(f"/proc/{pid}").exists()]
    assert not os.listdir(scratch)


def test_doctor_says_what_works_and_what_to_do(gate, python):
    status, document = gate.json("doctor", "--python", python)
    assert (status, document["ready"]) == (0, True)
    available = {check["name"] for check in document["checks"] if check["available"]}
    assert {"seccomp", "python", "trial run", "trial of files", "trial of charts"} <= available
    done = gate("doctor", "--python", "/nowhere")
    assert done.returncode == 3
    assert "missing  python" in done.stdout
    assert "hint:" in done.stdout


def test_a_low_file_size_limit_does_not_break_the_sandbox(gate):
    def lower():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    assert (
        gate("run", "--python", "/usr/bin/python3", gate.snippet(), preexec_fn=lower).returncode
        == 0
    )
