"""Named callers: their roles, their quotas and their budgets."""

import os
from pathlib import Path

import pytest
from server import DRAW, eventually


def test_each_has_its_own_token_role_and_profiles(team):
    worker = team()
    ann, bo = worker.client("caller", "ann"), worker.client("caller", "bo")
    ops, graphs = worker.client("approver", "ops"), worker.client("monitor", "graphs")
    assert worker.check("").error_type == "unauthorized"
    assert ann.check("", profile="held").status == 200
    assert bo.check("", profile="held").error_type == "profile-not-permitted"
    assert ann.run("", profile="data").error_type == "profile-not-permitted"
    assert ops.run(DRAW).error_type == graphs.check("").error_type == "wrong-role"
    assert ann("GET", "/v1/approvals").error_type == "wrong-role"
    assert graphs("GET", "/v1/approvals").error_type == "wrong-role"


def test_no_caller_reads_the_totals_of_others(team, serve):
    worker = team()
    assert worker.client("caller", "ann")("GET", "/metrics").error_type == "wrong-role"
    for role, name in (("monitor", "graphs"), ("approver", "ops")):
        assert worker.client(role, name)("GET", "/metrics").status == 200
    worker.stop()
    alone = serve(config="[callers.ann]\n[monitors.graphs]")
    assert alone.client("caller", "ann")("GET", "/metrics").status == 200


def test_no_caller_reaches_anothers_jobs_or_files(team):
    worker = team("--runs", "2")
    ann, bo = worker.client("caller", "ann"), worker.client("caller", "bo")
    mine = ann.result("open('secret', 'w')\n" + DRAW, job_id="done", workspace="w")
    ann.occupy("open")
    for job_id in ("done", "open"):
        assert bo.job(job_id).raw == bo.cancel(job_id).raw == bo.job("absent").raw
    for method in ("GET", "DELETE"):
        assert bo(method, "/v1/workspaces/w").error_type == "not-found"
    assert bo("GET", "/v1/workspaces")["workspaces"] == []
    assert bo.result("import os\nresult = os.listdir()", workspace="w", job_id="open") == []
    assert bo.result("open('secret', 'w')\n" + DRAW, job_id="done", workspace="w") != mine
    assert ann.job("open")["state"] == "running"


@pytest.mark.parametrize(
    ("flags", "share"),
    [("--runs=2", 1), ("--runs=3", 2), ("--runs=4", 2), ("--runs=4 --runs-per-caller=3", 3)],
)
def test_one_caller_cannot_take_every_slot(team, flags, share):
    worker = team(*flags.split())
    ann, bo = worker.client("caller", "ann"), worker.client("caller", "bo")
    for number in range(share):
        ann.occupy(str(number))
    ann.run(DRAW, job_id="more", wait=False)
    assert bo.result("result = 1") == 1
    assert ann.job("more")["state"] == "queued"
    ann.cancel("0")
    assert ann.ended("more")["status"] == "ok"


def test_the_only_caller_has_every_slot(serve):
    worker = serve("--runs", "2")
    worker.occupy("first")
    assert worker.result("result = 1") == 1


def test_on_one_core_several_callers_still_get_two_slots(team):
    core = str(min(os.sched_getaffinity(0)))
    worker = team(environment={"SNIPGATE_RUNS": ""}, wrapper=["taskset", "-c", core])
    worker.client("caller", "ann").occupy("first")
    assert worker.client("caller", "bo").result("result = 1") == 1


def parents(worker):
    tasks = Path(f"/proc/{worker.process.pid}/task")
    return {pid for it in tasks.glob("*/children") for pid in it.read_text().split()}


def test_callers_share_no_warm_interpreter_and_their_number_is_bounded(team):
    worker = team("--warm", "2", "--interpreters", "2")
    eventually(lambda: worker.log("ready"))
    warm = parents(worker)
    ann, bo, daily = (worker.client("caller", name) for name in ("ann", "bo", "daily"))
    # Children of one warm interpreter share its hash seed.
    source = "result = hash('text')"
    keys = [it.result(source) for it in (ann, ann, bo, ann, bo)]
    assert keys[0] == keys[1] == keys[3] != keys[2] == keys[4]
    assert parents(worker) == warm and len(warm) == 2
    keys.append(daily.result(source))
    assert bo.result(source) == keys[2]
    keys.append(ann.result(source))
    assert len(set(keys)) == 4 and len(parents(worker)) == 2


def test_one_caller_cannot_fill_the_queue_and_they_take_turns(team):
    worker = team("--queue", "4")
    ann, bo = worker.client("caller", "ann"), worker.client("caller", "bo")
    ann.occupy("first")
    statuses = [ann.run(DRAW, job_id=f"ann{n}", wait=False).status for n in range(3)]
    assert statuses == [202, 202, 429]
    assert bo.run(DRAW, job_id="bo", wait=False).status == 202
    daily = worker.client("caller", "daily")
    assert [it.run(DRAW, job_id="x", wait=False).status for it in (bo, daily)] == [202, 202]
    assert daily.run(DRAW).error_type == "queue-full"
    ann.cancel("first")
    ann.ended("ann1")
    order = [it["caller"] for it in sorted(worker.records(), key=lambda it: it["started"])]
    assert order == ["ann", "bo", "daily", "ann", "bo", "ann"]


def test_runs_a_day_count_only_what_ran_and_outlast_a_restart(team):
    worker = team()
    daily = worker.client("caller", "daily")
    assert daily.run("import sys")["status"] == "denied"
    daily.occupy("first")
    daily.run(DRAW, job_id="never", wait=False)
    daily.cancel("never")
    daily.cancel("first")
    second = daily.result(DRAW, job_id="second")
    worker.restart()
    daily = worker.client("caller", "daily")
    response = daily.run(DRAW)
    assert (response.error_type, response["error"]["limit"]) == ("daily-runs", 2)
    assert 0 < int(response.headers["Retry-After"]) <= 86_400
    assert daily.result(DRAW, job_id="second") == second
    assert daily.check(DRAW).status == worker.client("caller", "bo").run(DRAW).status == 200


def test_the_rate_counts_denied_requests_too_and_outlasts_a_restart(team):
    worker = team()
    assert [worker.client("caller", "hasty").run("import sys").status for _ in "ab"] == [200, 200]
    worker.restart()
    response = worker.client("caller", "hasty").run(DRAW)
    assert response.error_type == "rate"
    assert 0 < int(response.headers["Retry-After"]) <= 30


def test_the_rate_limit_refills(serve):
    worker = serve("--runs-per-minute", "60")
    eventually(lambda: worker.run("import sys").error_type == "rate")
    eventually(lambda: worker.run("import sys").status == 200)
    assert len(worker.records()) > 60
