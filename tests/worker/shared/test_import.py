"""`snipgate import-store`."""

import pytest
from server import DRAW, HELD, SLEEP, Client, Worker, eventually, stored_as_version_1


@pytest.fixture
def old(tmp_path):
    """Starts a worker on SQLite, in a folder of that name."""
    started = []

    def start(name):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / "held.toml").write_text(HELD)
        config = 'profiles = ["light", "held"]\npolicies = {light="light.toml", held="held.toml"}'
        started.append(Worker(tmp_path / name, config=config))
        return started[-1]

    yield start
    for worker in started:
        worker.stop()


@pytest.fixture
def move_in(gate, cluster):
    def run(*paths, status=0):
        done = gate("import-store", "--store", cluster.url, *paths)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


def test_a_store_moves_in_whole(cluster, old, move_in):
    worker = old("a")
    everything = "open('é', 'wb').write(bytes(range(256)))\n" + DRAW
    answer = worker.run(everything, job_id="done", workspace="w")
    for at in range(250):
        worker.run(f"import sys  # \0 {at}")
    worker.result("open('f', 'w').write('own')", session="s")
    held = worker.run("result = n", profile="held", job_id="held", inputs={"n": {"value": 5}})
    worker.occupy("cut-off")
    eventually(lambda: worker.records("--job", "cut-off")[0]["started"])
    shown = worker("GET", "/v1/workspaces").raw
    approver = Client(worker.port, (worker.state / "approver-default.token").read_text().strip())
    listed = approver("GET", "/v1/approvals").raw
    assert "a worker is using it" in move_in(worker.state, status=2)
    worker.stop()
    records = worker.records()

    assert "records 254, answers 252, workspaces 2, files 2, held runs 1" in move_in(worker.state)
    assert "imported before" in move_in(worker.state)
    assert worker.records() == records
    new = cluster.add("--runs-per-day", "6")
    assert new.records()[:-1] == records[:-1]
    assert new.run(SLEEP, job_id="cut-off")["error"]["type"] == "worker-interrupted"
    assert new.run(everything, job_id="done", workspace="w").raw == answer.raw
    assert new("GET", "/v1/workspaces").raw == shown
    assert new("GET", "/v1/workspaces/w/files/%C3%A9").raw == bytes(range(256))
    assert new.approver("GET", "/v1/approvals").raw == listed
    new.approver("POST", f"/v1/approvals/{held['approval_id']}/release")
    assert new.ended("held")["result"] == 5
    cell = new.run("result = open('f').read()", session="s")
    assert (cell["result"], cell["cell"], cell["state_lost"]) == ("own", 2, True)
    assert [new.run(DRAW).error_type for _ in "ab"] == [None, "daily-runs"]
    assert (
        cluster.sql("SELECT answer_bytes = (SELECT sum(length(body)) FROM answers) FROM budgets")
        == "t"
    )


def test_stores_are_merged_beside_running_workers(cluster, old, move_in):
    new = cluster.add("--runs-per-day", "6")
    new.result(DRAW)
    a, b = old("a"), old("b")
    for worker, text in ((a, "older"), (b, "newer")):
        worker.result(f"open('f', 'w').write('{text}')", workspace="w", job_id="twice")
    first = a.run(DRAW, job_id="kept")
    b.occupy("ahead")
    b.run(DRAW, job_id="kept", wait=False)
    a.stop()
    b.restart()
    b.stop()
    report = move_in(a.state, b.state / "snipgate.db")
    assert "two workspaces called `w`; the other's files are now in the workspace `w.2`" in report
    assert [new("GET", f"/v1/workspaces/{it}/files/f").raw for it in ("w", "w.2")] == [
        b"newer",
        b"older",
    ]
    assert len(new.records()) == 6 and len(new.records("--job", "twice")) == 2
    assert new.run(DRAW, job_id="kept").raw == first.raw


def test_merged_sessions_keep_their_own_files(cluster, old, move_in):
    a, b = old("a"), old("b")
    for worker, name in ((a, "a"), (b, "b")):
        worker.result(f"open('f', 'w').write('{name}')", session=name, workspace="w")
        worker.result(f"open('f', 'w').write('{name}')", session="chat")
        worker.stop()
    assert "two sessions called `chat`" in move_in(b.state, a.state)
    new = cluster.add()
    found = {it: new.result("result = open('f').read()", session=it) for it in ("a", "b", "chat")}
    assert found == {"a": "a", "b": "b", "chat": "b"}
    assert new("GET", "/v1/workspaces/chat.2/files/f").raw == b"a"
    assert new.result("import os\nresult = os.listdir()", session="chat.2") == []


def test_a_job_that_two_stores_hold_runs_once(cluster, old, move_in):
    workers = [old("a"), old("b")]
    held = [it.run(DRAW, profile="held", job_id="j")["approval_id"] for it in workers]
    for worker in workers:
        worker.stop()
    move_in(*(it.state for it in workers))
    new = cluster.add()
    decisions = [new.approver("POST", f"/v1/approvals/{it}/release") for it in held]
    assert [it.error_type for it in decisions] == [None, "job-conflict"]
    assert new.ended("j")["status"] == "ok"


def test_old_records_expire_behind_newer_ones(cluster, move_in, gate, tmp_path):
    new = cluster.add("--record-days", "15000")
    new.result(DRAW)
    columns = "caller, job_id, route, workspace, profile, policy_digest, verdict, received_ms"
    cluster.sql(
        f"INSERT INTO records ({columns}, finished_ms) "
        f"SELECT {columns}, finished_ms FROM records, generate_series(1, 600)"
    )
    stored_as_version_1(tmp_path / "a")
    move_in("a/state")
    cluster.sql("UPDATE records SET finished_ms = 1 WHERE job_id = 'refused'")
    eventually(lambda: not new.records("--job", "refused"))
    old = gate.json("records", "--state", "a/state", env={"SNIPGATE_STORE": cluster.url})[1]
    assert [it["job_id"] for it in old["records"]] == ["kept", "refused"]


def test_a_released_store_moves_in_and_stays_as_it_was(cluster, move_in, gate, tmp_path):
    stored_as_version_1(tmp_path / "a")
    file = tmp_path / "a/state/snipgate.db"
    before, records = file.read_bytes(), gate.json("records", "--state", file.parent)[1]["records"]
    move_in(file.parent)
    assert file.read_bytes() == before
    new = cluster.add("--answer-seconds", "1000000000")
    assert new.records() == records
    assert new.result("open('a', 'w').write('1')\nresult = 7", job_id="kept", workspace="w") == 7
    assert new.result("result = open('a').read()", workspace="w") == "1"
    assert [it["id"] for it in new.records()] == [1, 2, 3]


def test_either_all_stores_move_in_or_none(cluster, old, move_in, gate, tmp_path):
    worker = old("a")
    worker.result(DRAW)
    worker.stop()
    (tmp_path / "notes.db").write_text("Some notes. " * 100)
    for path, cause in (("notes.db", "not a database"), ("absent", "does not exist")):
        assert cause in move_in(worker.state, path, status=2)
        assert cluster.sql("SELECT count(*) FROM records") == "0"
    move_in(worker.state)
    worker.start()
    worker.result(DRAW)
    worker.stop()
    assert "a worker has used it since" in move_in(worker.state, status=2)
    assert "name the PostgreSQL database" in gate("import-store", worker.state).stderr


def test_a_store_that_has_ended_a_job_since_does_not_pass_for_imported(old, move_in):
    worker = old("a")
    worker.run(DRAW, profile="held", job_id="j")
    worker.stop()
    move_in(worker.state)
    worker.start()
    worker.cancel("j")
    worker.stop()
    assert "a worker has used it since" in move_in(worker.state, status=2)
