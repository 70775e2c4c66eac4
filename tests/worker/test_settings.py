"""A worker's settings, start, metrics and log."""

import json
import os
import re
import socket
import sqlite3
import subprocess

import pytest
from prometheus_client.parser import text_string_to_metric_families
from server import DRAW, ENVIRONMENT, PROGRAM, TOKEN, Client, eventually, refused


def test_as_shipped_it_has_a_private_token_that_lasts(serve):
    worker = serve(environment={"SNIPGATE_TOKEN": ""})
    path = worker.state / "token"
    token = path.read_text().strip()
    assert len(token) == 64 and worker.check("").status == 401
    assert worker.log("listening")[0]["tokens"][0]["source"] == str(path)
    worker.restart()
    assert Client(worker.port, token).result("result = 1") == 1
    assert [it for it in (worker.state, *worker.state.iterdir()) if it.stat().st_mode & 0o77] == []


def test_the_default_address_is_loopback(gate):
    assert "(default: 127.0.0.1:8470)" in gate("serve", "--help").stdout


def test_the_manual_has_every_setting_with_its_default(gate):
    manual = (gate.root / "docs/reference/worker.md").read_text()
    rows = [line.replace(",", "").split(" | ") for line in manual.splitlines()]
    flags = re.split(r"\n  --", gate("serve", "--help").stdout)[2:]
    assert len(flags) > 30
    for flag in flags:
        key = re.match(r"[a-z-]+", flag)[0].replace("-", "_")
        [row] = [it for it in rows if len(it) > 2 and f"`{key}`" in it[0]]
        assert set(re.findall(r"default: (\d+)\)", flag)) <= set(row[1].split())


def test_a_flag_beats_a_variable_which_beats_the_file(serve, tmp_path):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfsaved-by-an-editor\r\n")
    worker = serve(
        "--workspace-runs=3",
        environment={"SNIPGATE_WORKSPACE_RUNS": "2", "SNIPGATE_WORKSPACE_FILES": "2"},
        config="\ufeffworkspace_runs = 1\r\nworkspace_files = 1\r\nworkspace_seconds = 77\r\n"
        "policy = 'light.toml'\r\ntoken_file = 'token'\r\n",
    )
    client = Client(worker.port, "saved-by-an-editor")
    client.result(DRAW, workspace="w")
    shown = client("GET", "/v1/workspaces/w")
    assert [shown[key]["limit"] for key in ("runs", "file_count", "seconds")] == [3, 2, 77]


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("quene = 1", "worker.toml:1: `quene` is not a known key; did you mean `queue`?"),
        ("format = 2", "worker.toml:1: `format`"),
        ("\nruns = 'two'", "worker.toml:2: `runs`"),
        ("[callers.a]\ntoken = 'x'", "worker.toml:2: `callers.a.token` is not a known key"),
        ("[callers.'a/b']", "must be named with"),
        ("[callers.a]\nprofiles = []", "at least one"),
        ("[callers.a]\nprofiles = ['dta']", "the caller `a`: there is no profile or policy `dta`"),
        ("[callers.a]\ntoken_file = 'absent'", "cannot read absent: No such file"),
        ("[callers.a]\ntoken_variable = 'ABSENT'", "ABSENT must hold one token"),
        ("[approvers.a]\ntoken_variable = 'SNIPGATE_TOKEN'", "also that of the approver `a`"),
        ("[policies]\nteam = 'absent.toml'", "absent.toml"),
        ("runs = 2\nruns_per_caller = 3", "must be at most `runs`"),
        ("tls_cert = 'worker.toml'", "go together"),
        ("tls_cert = 'worker.toml'\ntls_key = 'worker.toml'", "cannot serve HTTPS"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, config, words):
    (tmp_path / "worker.toml").write_text(config)
    assert words in refused(tmp_path, "--config", "worker.toml", SNIPGATE_TOKEN=TOKEN)


def test_bad_flags_and_variables_are_refused(tmp_path):
    assert "--runs must be a whole number from 1" in refused(tmp_path, "--runs", "0")
    assert "SNIPGATE_QUEUE must be" in refused(tmp_path, SNIPGATE_QUEUE="9x")
    assert "--policy is empty" in refused(tmp_path, "--policy", "")
    assert "write HOST:PORT" in refused(tmp_path, "--listen", "8470")
    short = refused(tmp_path, "--listen", "0.0.0.0:0", SNIPGATE_TOKEN="short")
    assert "at least 16 characters" in short and "short" not in short
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refused(tmp_path, f"--listen=127.0.0.1:{taken.getsockname()[1]}")


def test_a_state_folder_that_a_snippet_could_read_is_refused(tmp_path):
    subprocess.run(
        [
            "/usr/bin/python3",
            "-m",
            "venv",
            "--without-pip",
            "--system-site-packages",
            tmp_path / "env",
        ],
        check=True,
    )
    [packages] = (tmp_path / "env").glob("lib/*/site-packages")
    flags = ("--python", tmp_path / "env/bin/python", "--state", packages / "state")
    assert "which snippets can read" in refused(tmp_path, *flags)


def test_a_store_is_for_one_worker_and_is_never_overwritten(serve, tmp_path):
    worker = serve()
    assert "another worker uses" in refused(tmp_path)
    worker.stop()
    store = worker.state / "snipgate.db"
    with sqlite3.connect(store) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (3,)
        database.execute("PRAGMA user_version = 4")
    database.close()
    before = store.read_bytes()
    assert "a newer snipgate wrote it, in version 4" in refused(tmp_path)
    assert store.read_bytes() == before
    store.write_text("Some notes. " * 100)
    assert "not a database" in refused(tmp_path)
    assert store.read_text() == "Some notes. " * 100


def test_it_is_ready_once_a_sandbox_has_started(serve):
    worker = serve("--warm", "1")
    eventually(lambda: worker("GET", "/readyz").status == 200)


def test_without_a_sandbox_it_checks_and_is_not_ready(serve):
    worker = serve("--warm", "1", "--python", "/absent")
    assert eventually(lambda: worker.log("not-ready"))[0]["error"] == "no-interpreter"
    assert worker("GET", "/readyz").error_type == "not-ready"
    assert worker("GET", "/healthz").status == worker.check(DRAW).status == 200
    assert worker.run(DRAW)["status"] == "unavailable"


def test_metrics_count_requests_and_runs(serve):
    worker = serve()
    worker.result(DRAW)
    worker.run("import sys")
    worker("GET", "/planted")
    worker.occupy("running")
    worker.run(DRAW, wait=False)
    page = worker("GET", "/metrics").body
    figures = {
        (it.name.removeprefix("snipgate_"), *it.labels.values()): it.value
        for family in text_string_to_metric_families(page)
        for it in family.samples
    }
    assert figures["requests_total", "/v1/run", "200"] == 2
    assert figures["runs_total", "light", "ok"] == figures["runs_total", "light", "denied"] == 1
    assert figures["run_seconds_bucket", "light", "+Inf"] == 1
    assert figures["refusals_total", "not-found"] == 1
    assert figures["runs_running",] == figures["runs_queued",] == figures["ready",] == 1
    assert "planted" not in page


def test_the_log_is_json_without_secrets(serve):
    worker = serve()
    worker.run("print(given)  # planted\n{}['planted']", inputs={"given": {"value": "planted"}})
    worker("GET", f"/planted/{TOKEN}?token={TOKEN}")
    worker("POST", "/v1/run", {"planted": 1})
    Client(worker.port, "planted").check("")
    eventually(lambda: len(worker.log("request")) == 4 and worker.log("job"))
    text = (worker.folder / "log").read_text()
    assert all({"time", "level", "event"} <= json.loads(it).keys() for it in text.splitlines())
    assert "planted" not in text and TOKEN not in text
    assert worker.log("job")[0]["error"] == "KeyError"


@pytest.mark.parametrize("name", ['a"b', "a\\b", "a\nb", "é\x1b"])
def test_the_log_escapes_its_texts(tmp_path, name):
    state = tmp_path / name
    command = [PROGRAM, "serve", "--state", state, "--listen", "127.0.0.1:0", "--warm", "0"]
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE) as process:
        line = process.stderr.readline()
        process.kill()
    assert line.isascii()
    assert json.loads(line)["state"] == str(state)


def test_a_log_that_nobody_reads_holds_nothing_up(tmp_path):
    command = [PROGRAM, "serve", "--state", tmp_path, "--listen", "127.0.0.1:0", "--warm", "0"]
    reader, writer = os.pipe()
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=writer) as process, open(reader) as log:
        try:
            client = Client(int(json.loads(log.readline())["url"].rpartition(":")[2]), None)
            os.set_blocking(writer, False)
            with pytest.raises(BlockingIOError):
                while os.write(writer, b"\n" * 4096):
                    pass
            os.set_blocking(writer, True)
            assert [client.check("").status for _ in range(5)] == [401] * 5
            process.terminate()
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(writer)
