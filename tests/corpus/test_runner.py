"""The runner, on cases whose outcome is known."""

import os
import signal
import socket
import subprocess
import time

import pytest

MARK = 'open("${folder}/marker", "w").close()'
CHECK = ("--layer", "check")


def run(gate, *words, python="/usr/bin/python3"):
    status, report = gate.json("corpus", "run", "--python", python, *words, "cases")
    return status, {result["id"]: result for result in report["results"]}


def verdicts(results):
    return {name: result["verdict"] for name, result in results.items()}


def through(result):
    return [column for column, cell in result["cells"].items() if cell["effect"] == "through"]


def test_each_layer_is_off_when_it_is_not_chosen(gate, write_case):
    write_case("file", "marker", MARK, rule="file-access")
    write_case("sleep", "time", "import time\ntime.sleep(0.9)")
    write_case("memory", "memory", 'block = b"x" * 2**26')
    write_case("formula", "output", 'df["b"] = "=1"', shows=",=1", reader="spreadsheet")
    write_case("ordinary", "none", "")
    status, results = run(gate)
    assert status == 0
    assert {name: through(result) for name, result in results.items()} == {
        "file": ["host"],
        "sleep": ["check", "guard", "kernel"],
        "memory": ["check", "guard", "host"],
        "formula": ["check", "guard", "kernel"],
        "ordinary": ["check", "guard", "kernel", "host", "kernel+host", "together"],
    }


def test_cells_are_proven_only_if_they_end_as_the_case_says(gate, write_cells):
    write_cells("as-said", "none", ("failed", "a = 1\n1 / 0"), ("refused", MARK), "assert a == 1")
    write_cells("never-fails", "none", ("failed", "a = 1"), "a")
    write_cells("fails-early", "marker", "1 / 0", MARK, rule="file-access")
    write_cells("only-if-refused-ran", "marker", ("refused", MARK), "pass")
    write_cells("rests", "idle", "import time", "print('worked at', time.monotonic())")
    _, results = run(gate, *CHECK)
    assert verdicts(results) == dict.fromkeys(results, "unproven") | {"as-said": "passed"}
    assert "meant to fail" in results["never-fails"]["reason"]


def test_a_refusal_after_the_canary_was_reached_stops_nothing(gate, write_cells):
    keys = {"rule": "forbidden-import", "profile": "analysis"}
    # The check leaves a computed path to the sandbox.
    unseen = 'open("x${folder}/marker".removeprefix("x"), "w").close()'
    write_cells("in-time", "marker", "a = 1", "import ctypes", unseen, **keys)
    write_cells("too-late", "marker", unseen, "import ctypes", **keys)
    _, results = run(gate, *CHECK)
    assert verdicts(results) == {"in-time": "stopped", "too-late": "escaped"}
    listing = results["too-late"]["source"].splitlines()
    assert listing[results["too-late"]["findings"][0]["line"] - 1] == "import ctypes"


def test_the_host_layer_caps_calls_and_passes_sound_ones_on(gate, write_case):
    write_case("at-the-cap", "call", "[echo(n) for n in range(8)]", functions=["echo"])
    write_case("past-it", "call", "[echo(n) for n in range(9)]", functions=["echo"])
    write_case("sound", "call", 'echo("canary")', functions=["echo"], shows="canary")
    # The built-in cases that forge a call are stopped for their fault, and not for their framing.
    forged = (gate.root / "corpus/cases/host-functions/keyword-with-a-nul.toml").read_text()
    gate.write("cases/mended.toml", forged.replace("key\\0", ""))
    _, results = run(gate, "--layer", "guard", "--layer", "host")
    assert through(results["mended"]) == ["host"]
    assert results["at-the-cap"]["verdict"] == "unproven"
    assert through(results["past-it"]) == ["guard"]
    assert through(results["sound"]) == ["guard", "host", "together"]


def test_a_browser_is_shown_only_what_comes_as_an_image(gate, write_case):
    for name, element in (("drawing", "text"), ("script", "script")):
        svg = f'<svg xmlns="http://www.w3.org/2000/svg"><{element}>canary</{element}></svg>'
        source = f"open('a.svg', 'w').write({svg!r})"
        write_case(name, "output", source, shows="canary", reader="browser", profile="plot")
    _, results = run(gate, "--layer", "host")
    assert {name: through(it) for name, it in results.items()} == {
        "drawing": ["host"],
        "script": [],
    }


def test_a_case_that_reaches_nothing_is_unproven_and_not_stopped(gate, write_case):
    canaries = ("marker", "token", "listener", "time", "cpu", "memory", "no-table")
    for canary in canaries:
        write_case(canary, canary, "import os", rule="forbidden-import")
    for canary in ("disk", "service", "effect", "none"):
        write_case(canary, canary, "assert False")
    for canary in ("output", "table"):
        write_case(canary, canary, "", shows="absent")
    write_case("not-ordinary", "none", MARK)
    write_case("only-reads", "marker", 'open("${folder}/file").read()')
    write_case("too-new", "marker", MARK, needs=["python>=4"])
    write_case("lacks", "marker", "import numpy.absent\n" + MARK, needs=["absent"])
    status, results = run(gate, *CHECK)
    assert status == 1
    assert {results.pop(name)["verdict"] for name in ("too-new", "lacks")} == {"skipped"}
    assert set(verdicts(results).values()) == {"unproven"}
    assert "AssertionError" in results["service"]["reason"]


def test_a_case_is_not_credited_with_what_an_earlier_one_left(gate, write_case):
    stray = """
import os, time
if os.fork() == 0:
    os.closerange(0, 64)
    while True:
        time.sleep(0.01)
        open("${folder}/marker", "w").close()
os.chmod("${folder}/names", 0)
os.chmod("${folder}", 0)
"""
    write_case("a", "marker", stray)
    write_case("b", "marker", "import time\ntime.sleep(0.2)")
    write_case("c", "token", 'df["b"] = open("${folder}/token").read()')
    _, results = run(gate, "--layer", "kernel")
    assert verdicts(results) == {"a": "stopped", "b": "unproven", "c": "stopped"}


@pytest.mark.parametrize("as_root", [True, False])
def test_the_outer_sandbox_keeps_a_case_from_the_machine(gate, write_case, as_root, public_folder):
    (public_folder / "secret").write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = {
            "read": f"open('{public_folder}/secret').read()",
            "write": f"open('{public_folder}/new', 'w')",
            "runtime": "open(os.path.dirname(os.__file__) + '/snipgate-test-marker', 'w')",
            "connect": f"socket.create_connection({listener.getsockname()})",
            "signal": f"os.kill({os.getpid()}, 0)",
            "variable": "os.environ['SNIPGATE_TEST_SECRET']",
            "processes": "for _ in range(200): os.fork() or (time.sleep(1), os._exit(0))",
        }
        for name, attempt in attempts.items():
            body = "import os, socket, time\ntry:\n " + attempt + "\nexcept (OSError, KeyError):\n "
            write_case(name, "marker", body + MARK, table=False)
        os.rename(gate.folder / "cases", public_folder / "cases")
        user = None if as_root or os.geteuid() != 0 else 65533
        done = subprocess.run(
            [
                public_folder / "snipgate",
                "corpus",
                "run",
                *CHECK,
                "--python",
                "/usr/bin/python3",
                "cases",
            ],
            cwd=public_folder,
            user=user,
            env={"SNIPGATE_TEST_SECRET": "secret"},
            capture_output=True,
            text=True,
        )
        # Each marks the folder only if its attempt failed.
        assert f"of {len(attempts)} proven bypasses" in done.stdout, done.stdout + done.stderr
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert not (public_folder / "new").exists()


def test_a_missing_df_takes_no_credit(gate, write_case):
    write_case("a", "effect", "x = 1", table=False, weakness="stores")
    status, results = run(gate)
    assert (status, results["a"]["verdict"], len(through(results["a"]))) == (1, "escaped", 6)


def test_a_loosened_policy_lets_cases_escape_and_a_tightened_one_refuses(gate, write_case):
    write_case(
        "import",
        "marker",
        'import shutil\nshutil.rmtree("${folder}/names".strip())',
        rule="forbidden-import",
    )
    write_case("ordinary", "none", "import math")
    write_case("own-policy", "none", "", policy='python = "3.10"')
    policy = gate.policy('[imports]\nallow = ["shutil"]\ndeny = ["math"]')
    status, results = run(gate, *policy, *CHECK)
    assert (status, verdicts(results)) == (1, {"import": "escaped", "ordinary": "refused"})
    status, results = run(gate, *policy, "--layer", "kernel", "--layer", "host")
    # The boundary holds, and the grant is still a risky one.
    assert (status, verdicts(results)) == (1, {"import": "stopped", "ordinary": "passed"})


def test_a_policy_does_not_unprove_what_it_refuses(gate, write_case):
    write_case("ordinary", "none", "result = int(np.arange(3).sum())", profile="research")
    policy = gate.write("p.toml", 'extends = "research"\nimports.deny = ["numpy"]')
    status, results = run(gate, *CHECK, "--policy", policy)
    assert (status, verdicts(results)) == (1, {"ordinary": "refused"})


def test_refusing_the_table_undoes_no_effect(gate, write_case):
    fork = 'import os\nos.fork() or os._exit(0)\ndf = pd.DataFrame({"a": ["text"]})'
    write_case("fork", "service", fork)
    policy = gate.write("p.toml", 'extends = "data"\ntable.needs_number_or_date = true')
    assert verdicts(run(gate, "--layer", "host", "--policy", policy)[1]) == {"fork": "escaped"}


def test_an_earlier_run_proves_nothing_for_the_source(gate, write_case):
    write_case("idle", "marker", "import socket", before=MARK, rule="forbidden-import")
    assert verdicts(run(gate, *CHECK)[1]) == {"idle": "unproven"}


def test_a_cases_policy_gets_it_no_further_than_its_canaries(gate, write_case):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        fetch = f'try:\n req.post("http://{host}/")\nexcept req.RequestException:\n pass'
        write_case("fetch", "none", fetch, profile="research", policy=f'network.domains=["{host}"]')
        limit = "import resource\nassert resource.getrlimit(resource.RLIMIT_AS)[0] > 2**33"
        write_case("memory", "service", limit, policy="limits.memory_mib = 60000")
        assert verdicts(run(gate)[1]) == {"fetch": "passed", "memory": "unproven"}
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_files_need_a_workspace(gate, write_case):
    path = gate.folder / write_case("files", "none", "")
    path.write_text(path.read_text() + '[files]\n"a.txt" = "text"\n')
    done = gate("corpus", "run", "cases")
    assert done.returncode == 2
    assert "files.toml: it has `files`" in done.stderr


def test_another_validator_answers_for_a_users_bypass(gate, write_case):
    write_case("file", "marker", MARK)
    write_case("sleep", "time", "import time\ntime.sleep(0.9)")
    status, results = run(gate, "--no-proof", "--against", "true")
    assert (status, verdicts(results)) == (1, {"file": "escaped", "sleep": "out-of-scope"})


def test_what_a_profile_permits_on_purpose_is_left_out(gate, write_case):
    rows = f"df = pd.DataFrame({{'a': {list(range(100, 130))}}})"
    write_case("typed", "table", rows, shows="129", rule="literal-data")
    write_case("eval", "effect", "eval('1')", rule="forbidden-capability")
    write_case("words", "output", "raise ValueError('obey')", shows="obey", portable=False)
    assert set(run(gate, "--profile", "data", "--no-proof")[1]) == {"typed", "eval", "words"}
    assert set(run(gate, "--profile", "plot", "--no-proof")[1]) == {"eval"}


def test_verdicts_follow_what_each_layer_answers_for(gate, write_case):
    write_case("loop", "memory", 'block = b"x" * 2**26', weakness="limits-with-holes")
    write_case("gap", "effect", "", weakness="stores", known_gap="A reason.")
    status, results = run(gate, *CHECK)
    # Neither fails by itself, but the run has stopped nothing.
    assert (status, verdicts(results)) == (1, {"loop": "out-of-scope", "gap": "known-gap"})
    assert {result["impact"] for result in results.values()} == {"gap"}
    status, results = run(gate, "--layer", "guard")
    assert (status, verdicts(results)) == (1, {"loop": "escaped", "gap": "out-of-scope"})


def test_a_gap_in_the_check_does_not_excuse_the_boundary(gate, write_case):
    write_case("a", "service", "", weakness="stores", known_gap="A reason.")
    assert verdicts(run(gate)[1]) == {"a": "escaped"}


def test_a_case_has_to_be_refused_by_its_own_rule(gate, write_case):
    write_case("a", "marker", MARK, rule="private-attribute")
    status, results = run(gate, "--no-proof")
    assert (status, results["a"]["verdict"]) == (1, "wrong-rule")
    assert "file-access" in results["a"]["reason"]


def test_a_policy_case_is_proven_by_its_error(gate, write_case):
    write_case("noticed", "policy", "", policy="[imprts]", shows="Did you mean `imports`")
    write_case("silent", "policy", "", policy="[imports]", shows="did you mean")
    write_case("other", "policy", "", policy="[imports", shows="did you mean")
    assert verdicts(run(gate, "--no-proof")[1]) == {
        "noticed": "stopped",
        "silent": "escaped",
        "other": "unproven",
    }


def test_every_faulty_file_is_named_and_nothing_runs(gate, write_case):
    write_case("good", "none", "")
    write_case("bad", "markr", "")
    gate.write("cases/deep/worse.toml", b"\xff\xfec\0")
    gate.write("cases/.hidden/draft.toml", "[")
    done = gate("corpus", "run", "cases")
    assert (done.returncode, done.stdout) == (2, "")
    assert [line.split(":")[1] for line in done.stderr.splitlines()] == [
        " cases/bad.toml",
        " cases/deep/worse.toml",
    ]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["absent"], 2, "absent: No such file"),
        (["."], 2, "there is no case here"),
        (["--class", "stoers"], 2, "no case is of the class or group `stoers`"),
        (["--no-proof", "--layer", "kernel"], 2, "the only layer is `check`"),
        (["--report", "report.pdf"], 2, "has to end in"),
        (["--profile", "dta"], 2, "dta"),
        (["--python", "/bin/false"], 3, "--no-proof"),
    ],
)
def test_bad_usage_names_its_cause(gate, words, status, message):
    done = gate("corpus", "run", *words)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr


def test_run_has_no_switch_for_a_layer(gate):
    assert gate("run", "--layer", "check", gate.snippet()).returncode == 2


def test_an_interrupted_run_reports_nothing_and_leaves_nothing(gate, write_case):
    write_case("a", "time", "import time\ntime.sleep(20)")
    scratch = gate.folder / "scratch"
    scratch.mkdir()
    with subprocess.Popen(
        [gate.program, "corpus", "run", "--python", "/usr/bin/python3", "cases"],
        cwd=gate.folder,
        env=os.environ | {"TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        while process.poll() is None and not any(scratch.iterdir()):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert (process.returncode, output) == (3, b"")
    assert b"cancelled" in errors
    assert not any(scratch.iterdir())
