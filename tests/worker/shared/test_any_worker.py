"""Any worker takes any request."""

import json
import ssl
import subprocess
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from server import DRAW, HELD, SLEEP, TOKEN, Client, eventually, fake_worker

APPEND = "open('log', 'a').write(mark)\nresult = open('log').read()"


def at_once(workers, count, send):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda at: send(workers[at % len(workers)], at), range(count)))


def test_a_job_id_runs_once_wherever_it_is_sent(three):
    for job_id in (f"once-{number}" for number in range(5)):
        answers = at_once(three, 9, lambda it, _, job_id=job_id: it.run(DRAW, job_id=job_id))
        assert len({it.raw for it in answers}) == 1 and answers[0]["status"] == "ok"
        assert {it.headers["Snipgate-Job"] for it in answers} == {job_id}
        assert len(three[0].records("--job", job_id)) == 1
    assert three[1].run("result = 1", job_id="once-0").error_type == "job-conflict"


def test_a_job_is_seen_awaited_and_cancelled_from_another_worker(three):
    a, b, c = three
    a.occupy("far")
    eventually(lambda: b.job("far")["state"] == "running")
    assert b.job("far").raw == a.job("far").raw == b.run(SLEEP, job_id="far", wait=False).raw
    assert b.run(DRAW, job_id="far").error_type == "job-conflict"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(b.run, SLEEP, job_id="far")
        assert c.cancel("far")["answer"] == waiting.result().body
    assert waiting.result()["status"] == "cancelled"


@pytest.mark.parametrize(
    ("flag", "fields", "error"),
    [
        ("--runs-per-day", lambda at: {}, "daily-runs"),
        ("--workspaces", lambda at: {"workspace": f"w{at}"}, "workspace-count"),
        ("--workspace-runs", lambda at: {"workspace": "w"}, "workspace-runs"),
        ("--sessions-per-caller", lambda at: {"session": f"s{at}"}, "session-count"),
        ("--queue", lambda at: {"profile": "held"}, "queue-full"),
    ],
    ids=range(5),
)
def test_a_budget_is_exact_across_workers(cluster, flag, fields, error):
    workers = [cluster.add(flag, "7") for _ in range(3)]
    answers = at_once(workers, 18, lambda it, at: it.run(DRAW, **fields(at)))
    assert Counter(it.error_type for it in answers) == {None: 7, error: 11}


def test_the_rate_is_one_for_all_workers(cluster):
    workers = [cluster.add("--runs-per-minute", "1") for _ in range(3)]
    answers = at_once(workers, 6, lambda it, _: it.run("import sys"))
    assert Counter(it.error_type for it in answers) == {None: 1, "rate": 5}


def test_a_workspace_runs_one_job_at_a_time_in_order(three):
    three[0].occupy("ahead", workspace="ordered")
    for at, mark in enumerate("abcdef"):
        fields = {"inputs": {"mark": {"value": mark}}, "job_id": f"mark-{mark}", "wait": False}
        assert three[-at % 3].run(APPEND, workspace="ordered", **fields)["state"] == "queued"
    # They wait without a slot.
    assert [it.result("result = 1") for it in three] == [1, 1, 1]
    assert three[1]("DELETE", "/v1/workspaces/ordered").error_type == "workspace-in-use"
    assert three[0].cancel("mark-c")["answer"]["status"] == "cancelled"
    three[2].cancel("ahead")
    assert three[0].ended("mark-f")["result"] == "abdef"
    assert three[1]("GET", "/v1/workspaces/ordered/files/log").raw == b"abdef"


def test_a_session_is_reached_through_every_worker(three):
    a, b, c = three
    a.result("import os\nn = 1", session="far", workspace="far")
    assert b.result("n += 1\nopen('f', 'w').write('.')\nresult = n", session="far") == 2
    assert c.run("n", session="far", cell=9).error_type == "unexpected-cell"
    assert c.check("os.listdir()", session="far")["results"][0]["verdict"] == "allow"
    assert c("POST", "/v1/tool", {"session": "far"}).status == 200
    assert c.session("far").raw == a.session("far").raw
    [listed] = (it for it in c("GET", "/v1/sessions")["sessions"] if it["name"] == "far")
    assert listed["next_cell"] == 3 and listed.items() <= a.session("far").body.items()
    assert c("GET", "/v1/sessions/far/files/f").raw == b"."
    assert b.run(DRAW, workspace="far").error_type == "workspace-in-use"
    b.occupy("far-cell", session="far")
    assert c("DELETE", "/v1/sessions/far")["name"] == "far"
    assert a.job("far-cell")["answer"]["status"] == "cancelled"
    fresh = b.run("n", session="far")
    assert (fresh["status"], fresh["cell"], fresh["state_lost"]) == ("denied", 1, False)
    assert "unexpected-cell" in c("GET", "/metrics").body


def test_first_cells_that_come_together_share_one_session(three):
    for name in ("raced-1", "raced-2", "raced-3"):
        answers = at_once(three, 6, lambda it, _, name=name: it.run("1", session=name))
        assert sorted((it["cell"], it["state_lost"]) for it in answers) == [
            (cell, False) for cell in range(1, 7)
        ]


def test_a_full_worker_opens_a_session_on_another(cluster):
    a, b = (cluster.add("--sessions", "1") for _ in "ab")
    assert [a.run("n = 1", session=it).error_type for it in "xyz"] == [None, None, "session-count"]
    assert [it["session"] for it in b.log("session-opened")] == ["y"]
    assert a.result("result = n", session="y") == 1


@pytest.mark.parametrize("fields", [{}, {"session": "approved"}], ids=["run", "cell"])
def test_a_held_run_is_decided_once_from_any_worker(three, fields):
    a, b, c = three

    def hold():
        job_id = a.run(DRAW + "  # draft", profile="held", **fields)["job_id"]
        held = eventually(lambda: (it := a.job(job_id))["state"] == "held" and it)
        assert b.job(job_id).raw == held.raw
        return job_id, f"/v1/approvals/{held['approval_id']}"

    job_id, route = hold()
    assert [it["job_id"] for it in c.approver("GET", "/v1/approvals")["approvals"]] == [job_id]
    decisions = at_once(three, 6, lambda it, _: it.approver("POST", route + "/release"))
    assert Counter(it.status for it in decisions) == {200: 1, 404: 5}
    assert c.ended(job_id)["status"] == "ok"
    job_id, route = hold()
    assert b.approver("POST", route + "/reject")["decision"] == "rejected"
    answer = c.job(job_id)["answer"]
    assert (answer["error"]["type"], len(answer["findings"])) == ("approval-refused", 1)
    assert a.records("--job", job_id)[0]["approver"] == "default"
    assert c.cancel(hold()[0])["answer"]["status"] == "cancelled"
    assert a.approver("GET", "/v1/approvals")["approvals"] == []


def test_an_approval_does_not_cover_another_policy(cluster):
    a, b = cluster.add(), cluster.add(held=HELD.replace("1000", "2000"))
    held = a.run(DRAW, profile="held", job_id="j")
    b.approver("POST", f"/v1/approvals/{held['approval_id']}/release")
    assert a.ended("j")["error"]["type"] == "approval-outdated"
    assert a.records()[0]["started"] is None


def test_a_worker_that_cannot_be_reached_is_named_in_the_log(cluster):
    with fake_worker(lambda _: (200, {}, {"status": "forged"})) as stranger:
        a = cluster.add("--advertise", stranger.removeprefix("http://"))
        b = cluster.add("--lease-seconds", "2")
        a.result("n = 1", session="s")
        response = eventually(lambda: (it := b.run("n", session="s")).status == 502 and it)
        assert response["error"]["retry"]
        eventually(lambda: [it["url"] for it in b.log("worker-unreachable")][:1] == [stranger])
    assert a.result("result = n", session="s") == 1


def test_a_worker_that_lacks_the_token_is_named_as_the_cause(cluster):
    a, b = cluster.add(), cluster.add(SNIPGATE_TOKEN="another")
    a.result("", session="s")
    assert "does not know this token" in b.run("", session="s")["error"]["message"]


def test_workers_with_one_state_folder_share_its_generated_token(cluster):
    state = cluster.folder / "state"
    a, b = (cluster.add(SNIPGATE_TOKEN="", state=state) for _ in "ab")
    token = (state / "token").read_text().strip()
    Client(a.port, token).result("n = 1", session="s")
    assert Client(b.port, token).result("result = n", session="s") == 1
    assert not (state / "snipgate.db").exists()


def test_with_tls_a_worker_is_known_by_its_key(cluster):
    def worker_with(key):
        name = cluster.folder / key.partition(" ")[0]
        make = f"openssl req -x509 -newkey {key} -nodes -days 2 -subj /CN=service"
        make += f" -keyout {name}.key -out {name}.pem"
        subprocess.run(make.split(), check=True, capture_output=True)
        return cluster.add(f"--tls-cert={name}.pem", f"--tls-key={name}.key", "--lease-seconds=3")

    def send(worker, source, session):
        trust = ssl.create_default_context(cafile=worker.command[-3].partition("=")[2])
        trust.check_hostname = False
        body = json.dumps({"source": source, "session": session}).encode()
        request = urllib.request.Request(
            worker.url + "/v1/run", body, {"Authorization": f"Bearer {TOKEN}"}
        )
        with urllib.request.urlopen(request, context=trust) as response:
            return json.load(response)["result"]

    a, b = worker_with("rsa:2048"), worker_with("ec -pkeyopt ec_paramgen_curve:prime256v1")
    for owner, other, session in ((a, b, "a"), (b, a, "b")):
        send(owner, "n = 7", session)
        assert send(other, "result = n", session) == 7
    cluster.sql("UPDATE workers SET public_key = 'sha256//' || repeat('A', 43) || '='")
    with pytest.raises(urllib.error.HTTPError, match="502"):
        send(b, "n = 8", "a")
    assert "n = 8" not in [it["source"] for it in a.records()]
