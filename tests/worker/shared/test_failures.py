"""A worker that dies or pauses, and a database that goes away."""

import contextlib
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from server import DRAW, PROGRAM, SLEEP, eventually
from speed.measure import Bench

from worker import faults

# For a worker whose lease a test waits out.
SHORT = ("--lease-seconds", "3")


def occupy(worker, job_id, **fields):
    """Returns when the store, too, knows that the run has started."""
    worker.occupy(job_id, **fields)
    eventually(lambda: worker.records("--job", job_id)[0]["started"])


def has_killed(worker, job_id):
    """The log has a job once its sandbox has ended, and this one would outlast the test."""
    return worker.log("lease-lost") and job_id in [it["job_id"] for it in worker.log("job")]


@pytest.mark.parametrize("fault", faults.FAULTS)
def test_under_load_nothing_runs_twice_or_is_lost(second_postgres, tmp_path, fault):
    bench = Bench(Path(PROGRAM).parent, tmp_path, smoke=True)
    outcome = faults.survive(bench, sys.executable, second_postgres, fault, 40)
    assert outcome.violations == []
    assert len(outcome.calls) >= 20 and outcome.answers


def test_the_check_of_that_load_can_fail():
    record = {"job_id": "a", "started": "x", "received": "x", "status": "ok", "workspace": "w"}
    answer = {"status": "ok", "result": "other", "error": None}
    outcome = faults.Outcome(calls=["a", "a", "b"], answers=[("b", answer)], records=[record])
    found = "\n".join(faults.violations_in(outcome, 0, []))
    for words in ("a ran 2", "b ran without", "budget of 0", "b got", "without its", "workspace"):
        assert words in found


def test_only_a_dead_workers_jobs_are_closed(cluster):
    dying, living = cluster.add(*SHORT), cluster.add()
    occupy(dying, "cut-off")
    dying.run(DRAW, job_id="queued", wait=False)
    occupy(living, "alive")
    starting = cluster.add()
    assert [starting.job(it)["state"] for it in ("cut-off", "queued")] == ["running", "queued"]
    dying.stop()
    assert starting.run(SLEEP, job_id="cut-off")["error"]["type"] == "worker-interrupted"
    starting.result(DRAW, job_id="queued")
    assert [it["error_type"] for it in starting.records("--job", "queued")] == ["not-started", None]
    assert starting.job("alive")["state"] == "running"


def test_a_copy_of_a_state_folder_does_not_pass_for_a_restart(cluster):
    living = cluster.add()
    occupy(living, "alive")
    other = cluster.add(state=shutil.copytree(living.state, cluster.folder / "copy"))
    assert other.job("alive")["state"] == "running"


def test_a_paused_worker_kills_its_run_and_records_nothing(cluster):
    paused, other = cluster.add(*SHORT, "--runs", "2"), cluster.add()
    paused.result("n = 1", session="s")
    occupy(paused, "long")
    paused.process.send_signal(signal.SIGSTOP)
    assert other.run("n", session="s")["state_lost"]
    other.result("n = 2", session="s")
    assert other.ended("long")["error"]["type"] == "worker-interrupted"
    records = other.records()
    paused.process.send_signal(signal.SIGCONT)
    eventually(lambda: has_killed(paused, "long"))
    assert other.records() == records
    eventually(lambda: paused("GET", "/readyz").status == 200)
    assert paused.result("result = n", session="s") == 2


def test_the_database_refuses_a_worker_that_does_not_know_it_is_gone(cluster):
    """As after a virtual machine was suspended, whose clock has then stood still."""
    worker = cluster.add("--lease-seconds", "3600")
    occupy(worker, "running", workspace="w")
    worker.run("open('late', 'w')", job_id="queued", workspace="w", wait=False)
    cluster.sql("UPDATE records SET owner = 'another'")
    assert worker.cancel("running").error_type == "store-failed"
    assert worker.ended("running")["error"]["type"] == "worker-interrupted"
    assert worker.ended("queued")["error"]["type"] == "not-started"
    assert worker("GET", "/v1/workspaces/w")["files"] == []


def test_a_lock_of_a_worker_that_is_gone_is_broken(cluster):
    dying, other = cluster.add(*SHORT), cluster.add()
    name = f"snipgate {dying.log('listening')[0]['worker']}"
    hold = f"SET application_name = '{name}'; BEGIN; LOCK snipgate.budgets; SELECT pg_sleep(100);"
    with subprocess.Popen([*cluster.server.psql(cluster.url), "-c", hold]) as holder:
        eventually(lambda: cluster.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event='PgSleep'"))
        dying.stop()
        eventually(lambda: other.run(DRAW).status == 200)
        assert holder.wait(60) != 0


@pytest.mark.parametrize("first", [{}, {"workspace": "w"}], ids=["own", "workspace"])
def test_a_dead_workers_session_loses_its_state_and_keeps_its_files(cluster, first):
    dying, other = cluster.add(*SHORT), cluster.add()
    dying.result("n = 1\nopen('f', 'w').write('kept')", session="s", **first)
    with ThreadPoolExecutor() as pool:
        # It has no id, and still does not run again when its worker is found gone.
        passed_on = pool.submit(other.run, SLEEP, session="s")
        eventually(lambda: other.records()[-1]["cell"] == 2)
        dying.stop()
        assert other("GET", "/v1/sessions/s/files/f").raw == b"kept"
        answer = other.run("result = open('f').read()", session="s")
        assert passed_on.result()["error"]["type"] == "worker-interrupted"
    assert (answer["result"], answer["cell"], answer["state_lost"]) == ("kept", 3, True)
    assert other.run("n", session="s")["status"] == "denied"


def test_a_worker_that_stops_hands_over_its_sessions_at_once(cluster):
    stopping, other = cluster.add("--lease-seconds", "3600"), cluster.add()
    stopping.result("n = 1", session="s")
    stopping.occupy("last")
    stopping.process.terminate()
    eventually(lambda: stopping.log("draining"))
    answer = eventually(
        lambda: (it := other.run("1", session="s")).status == 200 and it["state_lost"]
    )
    assert answer and other.cancel("last")["answer"]["status"] == "cancelled"
    assert stopping.process.wait(60) == 0
    assert cluster.sql("SELECT count(*) FROM workers") == "1"


def test_without_the_database_it_is_not_ready_and_then_recovers(shaky):
    running = shaky.add(*SHORT)
    running.result("n = 1", session="s")
    occupy(running, "long")
    shaky.server.stop()
    late = shaky.add()
    for worker in (running, late):
        eventually(lambda it=worker: it("GET", "/readyz").error_type == "store-failed")
        for response in (worker.run(DRAW), worker.run("", session="s"), worker.job("other")):
            assert response.error_type == "store-failed" and response["error"]["retry"]
        assert worker("GET", "/healthz").status == worker.check(DRAW).status == 200
    eventually(lambda: has_killed(running, "long"))
    assert not late.log("ready")
    shaky.server.start()
    eventually(lambda: late.log("ready") and running("GET", "/readyz").status == 200)
    assert late.ended("long")["error"]["type"] == "worker-interrupted"
    answer = late.run("result = n", session="s")
    assert (answer["result"], answer["state_lost"]) == (1, False)
    assert len(late.records()) == 3


def test_a_run_outlasts_a_short_outage(shaky):
    worker = shaky.add("--lease-seconds", "100")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(worker.run, SLEEP, job_id="j")
        eventually(lambda: any(it["started"] for it in worker.records()))
        shaky.server.stop(as_crash=True)
        cancelling = pool.submit(worker.cancel, "j")
        eventually(lambda: worker("GET", "/readyz").status == 503)
        assert not running.done()
        shaky.server.start()
        assert running.result()["status"] == cancelling.result()["answer"]["status"] == "cancelled"
    assert [it["status"] for it in worker.records()] == ["cancelled"]


def test_a_run_outlasts_a_long_import_and_others_are_told_to_retry(cluster):
    worker = cluster.add("--lease-seconds", "100")
    occupy(worker, "j")
    is_whole = "objid = -1 AND mode = 'ExclusiveLock'"
    with (
        ThreadPoolExecutor() as pool,
        subprocess.Popen(cluster.server.psql(cluster.url), stdin=subprocess.PIPE) as importer,
    ):
        importer.stdin.write(b"SELECT pg_advisory_lock(x'736e7067'::integer, -1);\n")
        importer.stdin.flush()
        eventually(lambda: cluster.sql(f"SELECT 1 FROM pg_locks WHERE {is_whole} AND granted"))
        cancelling = pool.submit(worker.cancel, "j")
        assert worker.run(DRAW).error_type == "store-failed" and not cancelling.done()
    assert cancelling.result()["answer"]["status"] == "cancelled"


def test_a_worker_makes_do_with_the_connections_that_it_is_allowed(cluster):
    worker = cluster.add("--runs", "4")
    name = cluster.url.rpartition("/")[2]
    cluster.server.sql(f"ALTER DATABASE {name} CONNECTION LIMIT 0")
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(worker.result, ["result = 1"] * 24)) == {1}
    cluster.server.sql(
        # All but the first, which is the lease's.
        "SELECT pg_terminate_backend(pid) FROM (SELECT pid FROM pg_stat_activity "
        f"WHERE datname = '{name}' ORDER BY backend_start OFFSET 1) AS pool"
    )
    eventually(lambda: worker("GET", "/readyz").status == 503)
    cluster.server.sql(f"ALTER DATABASE {name} CONNECTION LIMIT -1")
    eventually(lambda: worker("GET", "/readyz").status == 200)


def test_a_database_that_hangs_counts_as_absent(shaky):
    worker = shaky.add(*SHORT)
    worker.result(DRAW)
    with contextlib.ExitStack() as stack:
        stack.callback(shaky.server.signal_all, signal.SIGCONT)
        shaky.server.signal_all(signal.SIGSTOP)
        assert worker.run(DRAW, job_id="j").error_type == "store-failed"
        eventually(lambda: worker("GET", "/readyz").error_type == "store-failed")
    eventually(lambda: worker.run(DRAW, job_id="j").status == 200)
