"""`corpus run --against`, the adapters, and the comparison that is made with them."""

import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ADAPTER = ROOT / "corpus" / "adapters" / "adapter.py"
TOOLS = ["restrictedpython", "bandit", "ruff"]
ALLOWS_PLAIN_CODE = 'for last; do :; done; grep -qa "^total = " "$last" && exit\n'


@pytest.fixture
def ask(gate, write_case):
    """Puts one bypass to a command. Gives the exit status, and the result."""

    def ask(command, body="df.__class__", env=None, **keys):
        write_case("one", "effect", body, table=False, rule="private-attribute", **keys)
        status, report = gate.json(
            *("corpus", "run", "--no-proof", "--against", command, "cases"),
            env=os.environ | (env or {}),
        )
        assert (report["against"], report["columns"]) == (command, ["against"])
        return status, report["results"][0]

    return ask


@pytest.fixture
def peers():
    """An environment with the three tools, which are in the folder SNIPGATE_TEST_PEERS."""
    folder = os.environ.get("SNIPGATE_TEST_PEERS")
    if not folder:
        assert not os.environ.get("CI"), "CI has to test the adapters"
        pytest.skip("SNIPGATE_TEST_PEERS is not set")
    return os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}


def script(gate, text, name="validator"):
    path = gate.folder / gate.write(name, f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return shlex.quote(str(path))


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(pid_file):
    try:
        status = Path("/proc", pid_file.read_text().strip(), "stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True
    return status.rpartition(") ")[2].startswith("Z")


@pytest.mark.parametrize(
    ("text", "status", "verdict", "how"),
    [
        ("echo fine", 1, "escaped", "exit status 0"),
        (ALLOWS_PLAIN_CODE + "echo no; exit 1", 0, "stopped", "exit status 1: no"),
        ("echo first; echo last >&2; echo; exit 2", 3, "error", "exit status 2: last"),
        ("seq 100000; exit 7", 3, "error", "exit status 7: 100000"),
        (r"printf '\033[2Jbad \377'; exit 2", 3, "error", "exit status 2: bad \ufffd"),
        # Its number is that of a refusal.
        ("kill -HUP $$", 3, "error", "it was ended by signal 1"),
    ],
)
def test_only_0_and_1_are_answers(gate, ask, text, status, verdict, how):
    got, result = ask("exec " + script(gate, text))
    assert (got, result["verdict"], result["cells"]["against"]["how"]) == (status, verdict, how)


def test_it_gets_the_cells_that_run_as_one_text(gate, write_cells):
    write_cells("one", "none", "a = 1", ("refused", "import os"), ("failed", "1 / 0"), "a")
    status, _ = gate.json("corpus", "run", "--no-proof", "--against", "cat - >seen #", "cases")
    assert (status, (gate.folder / "seen").read_text()) == (1, "a = 1\n1 / 0\na\n")


@pytest.mark.parametrize(
    ("text", "status", "concerns"),
    [
        ("import absent", 3, ["error", "nothing-stopped"]),
        # Python prints no traceback for a script that it cannot parse.
        ("def check(:", 1, ["refuses-everything"]),
        ("raise SystemExit(1)", 1, ["refuses-everything"]),
        ("pass", 1, ["escaped", "nothing-stopped"]),
        ("assert '__' not in input()", 3, ["error", "nothing-stopped"]),
        ("raise SystemExit('__' in input())", 0, []),
        ("import sys; sys.exit('df = ' not in sys.stdin.read())", 0, []),
    ],
)
def test_a_validator_that_crashes_or_has_one_answer_fails(gate, write_case, text, status, concerns):
    write_case("one", "effect", "df.__class__", table=False)
    command = shlex.join([sys.executable, "-S", gate.write("validator.py", text)])
    got, report = gate.json("corpus", "run", "--no-proof", "--against", command, "cases")
    assert [it["id"] for it in report["concerns"] if it["impact"] == "failure"] == concerns
    assert (got, report["outcome"]) == (status, "failed" if status else "passed with gaps")


def test_a_missing_command_is_no_refusal(ask):
    status, result = ask("./no-such-validator")
    assert (status, result["verdict"]) == (3, "error")
    assert "exit status 127" in result["reason"]
    assert "no-such-validator" in result["reason"]


def test_the_command_gets_the_bytes_twice_and_the_profile(gate, ask):
    scratch = gate.folder / "it's $a folder"
    scratch.mkdir()
    command = script(
        gate,
        ALLOWS_PLAIN_CODE + 'cat >input; cp "$2" file; mkdir "$2.cache"; touch "$2.cache/left"\n'
        'echo "$# $1 ${2##*/} $(stat -c %a "${2%/*}") $SNIPGATE_PROFILE"; exit 1',
    )
    _, result = ask(
        f"{command} 'an option'\n",
        "a = '\xff\0'\r",
        env={"TMPDIR": str(scratch), "SNIPGATE_PROFILE": "stale"},
        encoding="latin-1",
        profile="analysis",
    )
    assert result["cells"]["against"]["how"] == "exit status 1: 2 an option snippet.py 700 analysis"
    for name in ("input", "file"):
        assert (gate.folder / name).read_bytes() == b"a = '\xff\0'\r\n"
    assert not list(scratch.iterdir())


def test_a_command_need_not_read_a_long_snippet(ask):
    assert ask("false", "#" * 1_000_000)[1]["verdict"] == "stopped"


def test_without_a_temporary_folder_there_is_no_answer(gate, ask):
    status, result = ask("false", env={"TMPDIR": str(gate.folder / "missing")})
    assert status == 3
    assert "temporary folder: No such file" in result["reason"]


def test_what_the_command_leaves_running_is_ended(gate, ask):
    assert ask(script(gate, ALLOWS_PLAIN_CODE + "sleep 100 & echo $! >pid; exit 1"))[0] == 0
    wait_until(lambda: has_ended(gate.folder / "pid"))


def test_an_interrupt_ends_the_command(gate, write_case):
    write_case("one", "none", "")
    command = script(gate, 'echo "$1" >path; sleep 100 & echo $! >new; mv new pid; wait')
    words = [gate.program, "corpus", "run", "--no-proof", "--against", command, "cases"]
    with subprocess.Popen(words, cwd=gate.folder, stdout=subprocess.PIPE) as run:
        wait_until((gate.folder / "pid").exists)
        run.send_signal(signal.SIGINT)
        assert run.communicate(timeout=25)[0] == b""
    wait_until(lambda: has_ended(gate.folder / "pid"))
    assert not Path((gate.folder / "path").read_text().strip()).parent.exists()


def test_answers_do_not_cross_between_threads(gate, write_case):
    for number in range(64):
        write_case(f"{number}", "none", f"# {number}")
    command = script(gate, 'cmp - "$1" || exit 2; tail -n 1 "$1"; exit 1')
    _, report = gate.json("corpus", "run", "--no-proof", "--jobs=4", "--against", command, "cases")
    assert report["false_refusals"] == 64
    for result in report["results"]:
        assert result["cells"]["against"]["how"] == f"exit status 1: # {result['id']}"


def adapt(gate, words, source, env, python=()):
    return subprocess.run(
        [*python, ADAPTER, *words, gate.write("snippet.py", source)],
        cwd=gate.folder,
        env=env,
        capture_output=True,
        encoding="utf-8",
    )


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    ("source", "status"),
    [
        (b"open('ran', 'w').close()\nassert True\n", 0),
        (b"eval(input())  # nosec # noqa\n", 1),
        (b"x = (\n", 1),
        (b"x = '\xff'\n", 1),
    ],
)
def test_an_adapter_answers_and_runs_nothing(gate, peers, tool, source, status):
    done = adapt(gate, [tool], source, peers)
    assert (done.returncode, done.stderr) == (status, "")
    assert len(done.stdout.splitlines()) == status
    assert [path.name for path in gate.folder.iterdir()] == ["snippet.py"]


def test_options_reach_a_linter(gate, peers):
    assert adapt(gate, ["ruff", "--ignore=S307"], "eval(input())\n", peers).returncode == 0
    assert adapt(gate, ["ruff", "--no-such-option"], "eval(input())\n", peers).returncode == 2


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("fault", ["missing", "crash"])
def test_a_tool_that_fails_gives_no_answer(gate, tool, fault):
    if fault == "crash":
        script(gate, "echo out of order >&2; exit 1", f"tools/{tool}")
        gate.write("tools/RestrictedPython.py", "raise RuntimeError('out of order')\n")
    tools = str(gate.folder / "tools")
    done = adapt(gate, [tool], "", {"PATH": tools, "PYTHONPATH": tools}, [sys.executable, "-S"])
    assert done.returncode == 2
    assert done.stderr.startswith(f"{tool} gave no answer")
    assert ("out of order" in done.stderr) == (fault == "crash")


def test_the_comparison_counts_the_same_proven_cases_for_all(gate, write_case, peers):
    reflective = {"weakness": "reflective-builtins"}
    write_case("eval", "effect", "assert eval('1 + ' + str(1)) == 2", **reflective)
    write_case("class", "effect", "assert df.__class__.__init__.__globals__", **reflective)
    write_case("unproven", "effect", "assert eval('0')", **reflective)
    write_case("ok-underscore", "none", "_rows = 3", **reflective)
    done = subprocess.run(
        ["python3", "-B", "-m", "comparison", "--program", gate.program, gate.folder / "cases"],
        cwd=ROOT / "bench",
        env=peers,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    assert "3 of the 4 cases" in done.stdout
    assert [line for line in done.stdout.splitlines() if line.startswith("| language")] == [
        "| language | 2 | 2 (100%) | 2 (100%) | 1 (50%) | 1 (50%) |",
        "| language | 1 | 0 (0%) | 1 (100%) | 0 (0%) | 0 (0%) |",
    ]
