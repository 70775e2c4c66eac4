"""What is recorded, and what is left of it after a crash."""

import csv
import hashlib
import http.client
import io
import itertools
import json
import resource
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from server import DRAW, SLEEP, descendants, eventually, is_running, stored_as_version_1


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def test_a_record_has_the_whole_run(worker):
    source = "open('a.csv', 'w').write(given)\nresult = 1"
    response = worker.run(source, job_id="whole", inputs={"given": {"value": "é"}})
    [record] = worker.records("--job", "whole")
    assert (
        record.items()
        >= {
            "caller": "default",
            "source": source,
            "source_sha256": sha256(source),
            "policy_digest": worker.check("")["policy"]["digest"],
            "verdict": "allow",
            "status": "ok",
            "protections": response["protections"],
            "result_sha256": sha256("1"),
        }.items()
    )
    assert record["received"] <= record["started"] <= record["finished"]
    assert [(it["name"], it["sha256"]) for it in record["artifacts"]] == [("a.csv", sha256("é"))]
    assert [it["variable"] for it in record["inputs"]] == ["given"]


def test_records_are_listed_chosen_and_exported(gate, serve):
    worker = serve()
    assert worker.records() == []
    long = "#" * 100_000
    for job_id, source in enumerate(["result = 1", '=A1\0\x1b[31m,"\n', "1 / 0", long]):
        worker.run(source, job_id=str(job_id))
    everything = worker.records()
    assert (everything[3]["source_bytes"], everything[3]["source_sha256"]) == (
        100_000,
        sha256(long),
    )

    def chosen(*words):
        return "".join(it["job_id"] for it in worker.records(*words))

    assert chosen("--status", "denied") == "13" and chosen("--last", "3") == "123"
    assert chosen("--status", "denied", "--last", "1") == "3"
    assert chosen("--since", "2020-01-01", "--caller", "default", "--last", "9") == "0123"
    assert chosen("--until", everything[0]["finished"]) == "0"
    assert chosen("--until", "2020-01-01") == chosen("--caller", "other") == ""

    def exported(form):
        return gate("records", *worker.store_words, "--format", form).stdout

    assert [json.loads(line) for line in exported("jsonl").splitlines()] == everything
    rows = list(csv.DictReader(io.StringIO(exported("csv"))))
    assert [list(row) for row in rows] == [list(it) for it in everything]
    assert rows[1]["source"].startswith("'=A1") and rows[1]["source"].endswith(',"\n')
    assert exported("text").splitlines()[3].endswith("error (ZeroDivisionError)")
    for words, cause in [
        (["--since", "yesterday"], "not a time"),
        (["--caller", ""], "empty"),
    ]:
        done = gate("records", *worker.store_words, *words)
        assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
    done = gate("records", env={"SNIPGATE_STATE": "no"})
    assert (done.returncode, done.stdout) == (2, "") and "No such" in done.stderr


def test_a_caller_cannot_fill_the_disk_with_records(serve):
    worker = serve("--record-mib-per-day", "1")
    refusals = [worker.run("#" * 100_000).error_type for _ in range(230)]
    assert refusals[0] is None and refusals[-1] == "daily-records"
    assert len(worker.records("--last", "1")[0]["source"]) == 4096


def test_a_source_is_cut_between_characters(worker):
    worker.run("#" + "é" * 100_000, job_id="cut")
    assert worker.records("--job", "cut")[0]["source"] == "#" + "é" * 2047


def test_a_snippet_that_passes_the_check_cannot_reach_the_store(worker):
    source = (
        "result = []\nfor path in paths:\n  try: open(path, 'rb'); result.append(path)\n"
        "  except OSError: pass"
    )
    paths = [str(it) for it in worker.state.iterdir()] + [f"/proc/{worker.process.pid}/environ"]
    assert all(Path(it).exists() for it in paths) and len(paths) > 1
    reachable = ["/dev/null"]
    assert worker.result(source, inputs={"paths": {"value": paths + reachable}}) == reachable


def test_after_a_kill_under_load_nothing_answered_is_lost(serve):
    worker = serve("--runs", "2", "--workspace-runs", "9999", "--runs-per-day", "9999")
    answered, numbers = {}, itertools.count()
    source = "open('log', 'a').write('.')\n" + DRAW

    def load(workspace):
        try:
            while True:
                job_id = str(next(numbers))
                answered[job_id] = (
                    workspace,
                    worker.run(source, job_id=job_id, workspace=workspace).raw,
                )
        except (OSError, http.client.HTTPException):
            return

    for goal in (15, 30, 45):
        with ThreadPoolExecutor(6) as pool:
            loads = [pool.submit(load, name) for name in "aabbcc"]
            eventually(lambda goal=goal: len(answered) >= goal)
            children = eventually(lambda: descendants(worker.process.pid))
            worker.stop()
            assert [it.result() for it in loads]
        eventually(lambda children=children: not any(map(is_running, children)))
        worker.start()

    records = worker.records()
    assert all(it["finished"] for it in records)
    assert answered.keys() <= {it["job_id"] for it in records if it["status"] == "ok"}
    for job_id, (workspace, raw) in answered.items():
        assert worker.run(source, job_id=job_id, workspace=workspace).raw == raw
    started = [it for it in records if it["started"]]
    for name in "abc":
        own = [it["status"] for it in started if it["workspace"] == name]
        shown = worker("GET", f"/v1/workspaces/{name}")
        assert (shown["runs"]["used"], shown["bytes"]["used"]) == (len(own), own.count("ok"))

    worker.command[worker.command.index("--runs-per-day") + 1] = str(len(started) + 1)
    worker.restart()
    assert [worker.run(DRAW).error_type for _ in "ab"] == [None, "daily-runs"]


def test_a_killed_run_is_not_repeated_and_one_that_waited_is(serve):
    worker = serve()
    worker.occupy("started", workspace="w", timeout_s=50)
    worker.run(DRAW, job_id="waited", wait=False)
    eventually(lambda: worker.records()[0]["started"])
    worker.restart()
    response = worker.run(SLEEP, job_id="started", workspace="w", timeout_s=50)
    assert (response["status"], response["error"]["type"]) == ("unavailable", "worker-interrupted")
    assert worker("GET", "/v1/workspaces/w")["seconds"]["used"] == 50
    assert worker.job("waited")["answer"]["error"]["type"] == "not-started"
    worker.result(DRAW, job_id="waited")
    assert [it["error_type"] for it in worker.records("--job", "waited")] == ["not-started", None]


@pytest.mark.sqlite_only
def test_an_answer_that_cannot_be_recorded_is_withheld(serve):
    worker = serve()
    worker.result(DRAW)
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(worker.process.pid, resource.RLIMIT_FSIZE, (500_000, unlimited))
    large = "result = 'x' * 900_000"
    assert worker.run(large, job_id="lost").error_type == "store-failed"
    resource.prlimit(worker.process.pid, resource.RLIMIT_FSIZE, (1, unlimited))
    assert worker.run(DRAW).error_type == worker("GET", "/readyz").error_type == "store-failed"
    assert worker.check(DRAW).status == 200
    resource.prlimit(worker.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    eventually(lambda: worker("GET", "/readyz").status == 200)
    eventually(lambda: worker.job("lost").status == 200)
    assert worker.run(large, job_id="lost")["error"]["type"] == "worker-interrupted"
    assert worker.result(large)


def test_sigterm_lets_runs_finish_and_takes_no_more(serve):
    worker = serve()
    worker.occupy("first")
    with ThreadPoolExecutor() as pool:
        queued = pool.submit(worker.result, "result = 2", job_id="second")
        eventually(lambda: worker.job("second").status == 200)
        worker.process.send_signal(signal.SIGTERM)
        eventually(lambda: worker("GET", "/readyz").error_type == "draining")
        refused = worker.run(DRAW)
        assert (refused.error_type, refused.headers["Connection"]) == ("draining", "close")
        assert worker("GET", "/healthz").status == worker.check(DRAW).status == 200
        children = eventually(lambda: descendants(worker.process.pid))
        worker.cancel("first")
        assert queued.result() == 2
    assert worker.process.wait(60) == 0
    assert not any(map(is_running, children))
    assert [it["status"] for it in worker.records()] == ["cancelled", "ok"]


def test_a_drain_ends_at_its_limit_or_a_second_signal(serve):
    for seconds, signals in (("0", 1), ("999", 2)):
        worker = serve("--drain-seconds", seconds)
        with ThreadPoolExecutor() as pool:
            running = pool.submit(worker.run, SLEEP, job_id=seconds)
            eventually(lambda it=worker, job=seconds: it.job(job).body.get("state") == "running")
            queued = pool.submit(worker.run, DRAW, job_id="queued")
            eventually(lambda it=worker: it.job("queued").body.get("state") == "queued")
            for _ in range(signals):
                worker.process.terminate()
                eventually(lambda it=worker: it.log("draining"))
            assert running.result()["error"]["type"] == "worker-interrupted"
            assert queued.result().error_type == "draining"
        assert worker.process.wait(60) == 0


@pytest.mark.sqlite_only
def test_a_store_of_version_1_opens_whole(gate, serve, tmp_path):
    stored_as_version_1(tmp_path)
    words = ("records", "--state", tmp_path / "state")
    before = gate.json(*words)[1]["records"]
    worker = serve("--answer-seconds", "1000000000")
    assert worker.records() == before
    assert [(it["job_id"], it["status"]) for it in worker.records()] == [
        ("kept", "ok"),
        ("refused", "denied"),
    ]
    assert worker.result("open('a', 'w').write('1')\nresult = 7", job_id="kept", workspace="w") == 7
    assert len(worker.records()) == 2
    assert worker.result("result = open('a').read()", workspace="w") == "1"
    assert worker.result("result = open('a').read()", workspace="w", session="s") == "1"
    old, *_, new = worker.records()
    assert [(it["session"], it["cell"]) for it in (old, new)] == [(None, None), ("s", 1)]
    assert list(old) == list(new)


def test_old_records_go_only_when_that_is_asked_for(gate, serve, store, tmp_path):
    stored_as_version_1(tmp_path)
    with sqlite3.connect(tmp_path / "state/snipgate.db") as database:
        database.execute("UPDATE records SET finished_ms = 1 WHERE job_id = 'refused'")
    database.close()
    if store:
        assert gate("import-store", "--store", store, "state").returncode == 0
    worker = serve("--record-days", "15000")
    eventually(lambda: [it["job_id"] for it in worker.records()] == ["kept"])
