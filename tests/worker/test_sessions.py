"""Named sessions: their order, owners, limits, files and approvals, and that a loss is told."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import quote

import pytest
from server import DRAW, SLEEP, descendants, eventually, is_running

# It cannot be interrupted, so its interpreter is killed.
STUCK = "sum(range(10**15))"
LIST = "import os\nresult = sorted(os.listdir())"


def is_told_once(answer):
    assert answer["state_lost"], answer
    assert answer["notices"][0] in answer["feedback"]
    return len(answer["notices"]) == 1


def kill_interpreters(worker):
    children = descendants(worker.process.pid)
    for child in children:
        # It may have gone with the one above it.
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)
    eventually(lambda: not any(map(is_running, children)))


def test_cells_build_on_each_other_and_each_has_a_record(worker):
    cells = ["a = 6", "import sys", "b = 7\n1 / 0", "a * b"]
    answers = [worker.run(cell, session="built") for cell in cells]
    assert [it["status"] for it in answers] == ["ok", "denied", "error", "ok"]
    assert [it["cell"] for it in answers] == [1, 2, 3, 4]
    assert not any(it["state_lost"] for it in answers)
    assert answers[3]["displays"] == [{"text": "42"}] and "> 42" in answers[3]["feedback"]
    records = [it for it in worker.records() if it["session"] == "built"]
    assert [(it["cell"], it["source"]) for it in records] == list(enumerate(cells, 1))
    assert [it["verdict"] for it in records] == ["allow", "deny", "allow", "allow"]
    assert (records[1]["started"], records[1]["findings"]) == (None, answers[1]["findings"])
    shown = worker.session("built")
    assert (shown["has_state"], shown["next_cell"], shown["cells"]["used"]) == (True, 5, 3)
    assert worker.run("a")["status"] == "denied"


def test_a_session_is_a_notebook_by_default_and_is_checked_across_cells(plain):
    assert plain.run("import pandas as pd", session="s")["status"] == "ok"
    assert plain.session("s")["profile"] == "notebook"
    [table] = plain.run("pd.DataFrame({'<b>': [1]})", session="s")["displays"]
    assert "&lt;b&gt;" in table["content"]
    assert plain.run("pd.compat.os", session="s")["status"] == "denied"
    assert plain.run("1", session="s", profile="data").error_type == "session-mismatch"
    assert plain.check("1", session="s", profile="data").error_type == "session-mismatch"
    assert plain("DELETE", "/v1/sessions/s").status == 200


def test_a_cell_can_be_checked_without_running(worker):
    def verdict(source, **fields):
        return worker.check(source, **fields)["results"][0]["verdict"]

    worker.result("import os", session="checked")
    worker.occupy("checked-meanwhile", session="checked")
    for earlier in ({"session": "checked"}, {"history": ["import os"]}):
        assert verdict("os.listdir()", **earlier) == "allow"
        assert verdict("os.system('')", **earlier) == "deny"
        assert verdict("n", inputs=["n"], **earlier) == "allow"
    worker.cancel("checked-meanwhile")
    assert verdict("os.listdir()", session="never") == "deny"
    assert worker.session("never").error_type == "not-found"
    assert worker.check("", history=["#" * 50_000] * 50).error_type == "source-too-large"


@pytest.mark.parametrize(
    ("route", "fields"),
    [
        ("run", {"session": "a/b"}),
        ("run", {"session": ""}),
        ("run", {"cell": 1}),
        ("run", {"session": "s", "cell": 0}),
        ("run", {"session": "s", "workspace": "w", "keep_files": False}),
        ("check", {"history": [1]}),
        ("check", {"history": [], "session": "s"}),
    ],
    ids=range(7),
)
def test_a_bad_field_is_named(worker, route, fields):
    response = getattr(worker, route)("", **fields)
    assert response.error_type == "bad-request"
    assert any(f"`{key}`" in response["error"]["message"] for key in fields)


def test_the_first_cell_settles_the_session(worker):
    settled = {"session": "settled", "seed": 1, "memory_bytes": 1 << 29, "workspace": "settled"}
    worker.result(DRAW, **settled)
    worker.result(DRAW, **settled)
    for field, other in (("seed", 2), ("memory_bytes", 1 << 28), ("workspace", "other")):
        response = worker.run(DRAW, **settled | {field: other})
        assert response.error_type == "session-mismatch" and field in response["error"]["message"]
    worker.result("open('a', 'w').close()", session="settled")
    assert worker("GET", "/v1/workspaces/settled")["file_count"]["used"] == 1


def test_cells_wait_for_their_turn_without_taking_a_slot(worker):
    worker.result("seen = []", session="turns")
    worker.occupy("turn-0", session="turns")
    sources = ["n = 1", "seen.append(n)", "never = 1", "result = seen + [n + 1]", "never"]
    for at, source in enumerate(sources, 1):
        queued = worker.run(source, session="turns", job_id=f"turn-{at}", wait=False)
        assert queued["state"] == "queued"
    assert worker.result("result = 1") == 1
    assert worker.cancel("turn-3")["answer"]["cell"] is None
    assert worker.records("--job", "turn-3")[0]["verdict"] == "unchecked"
    cancelled = worker.cancel("turn-0")["answer"]
    assert (cancelled["status"], cancelled["state_lost"]) == ("cancelled", False)
    assert worker.ended("turn-4")["result"] == [1, 2]
    assert worker.ended("turn-5")["status"] == "denied"


def test_a_retried_cell_runs_once(worker):
    worker.result("n = 0", session="once")
    request = {"session": "once", "job_id": "retried-cell"}
    with ThreadPoolExecutor(4) as pool:
        [raw] = set(pool.map(lambda _: worker.run("n += 1", **request).raw, range(4)))
    assert worker.result("result = n", session="once") == 1
    assert worker.run("n += 1", **request | {"session": "twice"}).error_type == "job-conflict"
    worker("DELETE", "/v1/sessions/once")
    assert worker.run("n += 1", **request).raw == raw
    assert worker.session("once").error_type == "not-found"


def test_a_session_is_private_and_their_number_is_capped(team):
    worker = team("--sessions", "3", "--sessions-per-caller", "2")
    ann, bo = worker.client("caller", "ann"), worker.client("caller", "bo")
    routes = [("GET", "/v1/sessions/s"), ("DELETE", "/v1/sessions/s"), ("GET", "/v1/sessions")]
    routes += [("GET", f"/v1/{kind}/s/files/a") for kind in ("sessions", "workspaces")]
    before = [bo(*route).raw for route in routes]
    ann.result("secret = 1\nopen('a', 'w').close()", session="s", workspace="s")
    assert [bo(*route).raw for route in routes] == before
    assert bo.check("secret", session="s")["results"][0]["verdict"] == "deny"
    answer = bo.run("secret", session="s")
    assert (answer["status"], answer["cell"], answer["state_lost"]) == ("denied", 1, False)
    assert ann.result("result = secret", session="s") == 1

    ann.result("", session="second")
    for caller, limit in ((ann, 2), (bo, 3)):
        error = caller.run("", session="more")["error"]
        assert (error["type"], error["limit"]) == ("session-count", limit)
    assert [it["name"] for it in ann("GET", "/v1/sessions")["sessions"]] == ["s", "second"]
    assert (
        "snipgate_sessions_open 3\n" in worker.client("monitor", "graphs")("GET", "/metrics").body
    )
    ann("DELETE", "/v1/sessions/second")
    bo.result("", session="more")


def test_deleting_cancels_the_cells_and_frees_the_name(worker):
    worker.result("a = 1\nopen('a', 'w').close()", session="gone")
    worker.occupy("gone-1", session="gone")
    worker.run("a", session="gone", job_id="gone-2", wait=False)
    assert worker("DELETE", "/v1/sessions/gone")["name"] == "gone"
    for job_id in ("gone-1", "gone-2"):
        answer = worker.job(job_id)["answer"]
        assert answer["status"] == "cancelled" and is_told_once(answer)
    assert worker("GET", "/v1/workspaces/gone/files/a").error_type == "not-found"
    answer = worker.run(LIST, session="gone")
    assert (answer["result"], answer["cell"], answer["state_lost"]) == ([], 1, False)


def test_expiry_is_told_and_the_workspace_outlasts_the_session(serve):
    worker = serve("--session-idle-seconds", "1", "--workspace-idle-seconds", "1")
    worker.result("a = 1\nopen('a', 'w').close()", session="s", workspace="w")
    assert eventually(lambda: worker.log("session-ended"))[0]["reason"] == "expired"
    assert worker.session("s").error_type == "not-found"
    assert worker.run(LIST, session="s", cell=2).error_type == "unexpected-cell"
    answer = worker.run(LIST, session="s")
    assert (answer["result"], answer["cell"]) == (["a"], 2) and is_told_once(answer)
    assert "snipgate_sessions_expired_total 0" not in worker("GET", "/metrics").body


def test_a_restart_is_told_to_the_next_cell_even_a_denied_one(serve):
    worker = serve()
    for name in ("idle", "busy", "deleted"):
        worker.result("a = 1", session=name)
    worker.occupy("cut-off", session="busy")
    worker.run("a", session="busy", job_id="behind", wait=False)
    eventually(lambda: worker.records("--job", "cut-off")[0]["started"])
    worker.restart()
    interrupted = worker.job("cut-off")["answer"]
    assert interrupted["error"]["type"] == "worker-interrupted" and is_told_once(interrupted)
    assert worker.job("behind")["answer"]["error"]["type"] == "not-started"
    for name, number in (("idle", 2), ("busy", 3)):
        answer = worker.run("a", session=name)
        assert (answer["status"], answer["cell"]) == ("denied", number) and is_told_once(answer)
        assert not worker.run("1", session=name)["state_lost"]
    worker("DELETE", "/v1/sessions/deleted")
    assert not worker.run("1", session="deleted")["state_lost"]


def test_a_loss_rolls_no_kept_file_back(serve):
    worker = serve()

    def run(source, **fields):
        return worker.run(source, session="s", workspace="w", **fields)

    append = "with open('log.csv', 'a') as log: log.write(mark)"
    run(append, inputs={"mark": {"value": "."}}, files=[{"name": "log.csv", "text": ""}])
    assert is_told_once(run(STUCK, timeout_s=0.2))
    assert not run(append)["state_lost"]
    kill_interpreters(worker)
    answer = run(append)
    assert answer["status"] == "ok" and is_told_once(answer)
    assert worker("GET", "/v1/workspaces/w/files/log.csv").raw == b"..."


def test_stopping_ends_the_sessions(serve):
    worker = serve()
    worker.result("a = 1", session="s")
    children = descendants(worker.process.pid)
    worker.process.terminate()
    assert worker.process.wait(60) == 0
    assert children and not any(map(is_running, children))
    assert worker.log("session-ended")[0]["reason"] == "shutdown"


@pytest.mark.parametrize(
    ("name", "first"), [("only-a-session", {}), ("both", {"workspace": "both"})]
)
def test_files_come_with_any_cell_and_can_be_downloaded(worker, name, first):
    path = 'größe 100%/a+b "c"?.html'
    worker.result("import os", session=name, **first)
    worker.result(
        "open(path, 'wb').write(open('in/x').read().encode() + bytes(range(256)))",
        session=name,
        inputs={"path": {"value": path}},
        files=[{"name": "in/x", "text": "<p>"}, {"name": path, "text": "old"}],
    )
    assert [it["name"] for it in worker.session(name)["files"]] == [path, "in/x"]
    for kind in ("workspaces", "sessions"):
        route = f"/v1/{kind}/{name}/files/"
        got = worker("GET", route + quote(path))
        assert got.raw == b"<p>" + bytes(range(256))
        assert got.headers["Content-Type"] == "application/octet-stream"
        assert got.headers.get_filename() == path.partition("/")[2]
        assert worker("GET", route + "in%2Fx").raw == b"<p>"
        for absent in ("in", "", "../x", "in//x", "%0d%0a", "%ff"):
            assert worker("GET", route + absent).error_type == "not-found"
    worker.result("os.remove('in/x')", session=name)
    assert worker("GET", f"/v1/workspaces/{name}/files/in/x").error_type == "not-found"


def test_a_session_is_its_workspaces_only_writer(worker):
    worker.result("open('before', 'w').close()", workspace="shared")
    assert worker.result(LIST, session="writer", workspace="shared") == ["before"]
    for refused in (
        worker.run(DRAW, workspace="shared"),
        worker.run(DRAW, workspace="shared", session="rival"),
        worker("DELETE", "/v1/workspaces/shared"),
    ):
        assert refused.error_type == "workspace-in-use" and b"`writer`" in refused.raw
    worker.result("open('during', 'w').close()", session="writer")
    worker("DELETE", "/v1/sessions/writer")
    assert worker.result(LIST, workspace="shared") == ["before", "during"]


def test_the_default_budgets_allow_hundreds_of_cells(worker):
    worker.result("n = 0", session="long", workspace="long")
    for batch in range(4):
        for at in range(50):
            worker.run("n += 1", session="long", job_id=f"{batch}-{at}", wait=False)
        worker.ended(f"{batch}-49")
    assert worker.result("result = n", session="long") == 200


def test_a_sessions_budgets_hold(serve):
    worker = serve("--session-cells", "3", "--session-seconds", "1", "--session-mib", "1")
    large = {"value": "x" * 600_000}
    for _ in "ab":
        worker.result("", session="s", inputs={"a": large})
    assert worker.run("", session="s", inputs={"b": large}).error_type == "session-quota"
    assert worker.result("result = len(a)", session="s") == 600_000
    assert worker.run("", session="s").error_type == "session-cells"
    assert worker.run(SLEEP, session="slow")["status"] == "timeout"
    assert worker.run("", session="slow").error_type == "session-time"


@pytest.fixture
def approved(team):
    """A worker, a function that sends a cell for approval, and one that decides the held cell."""
    worker = team()
    ann, ops = worker.client("caller", "ann"), worker.client("approver", "ops")

    def send(source, **fields):
        return ann.run(source, session="s", profile="held", **fields)

    def decide(decision="release"):
        [held] = eventually(lambda: ops("GET", "/v1/approvals")["approvals"])
        ops("POST", f"/v1/approvals/{held['approval_id']}/{decision}")
        return held, ann.ended(held["job_id"])

    return worker, send, decide


def test_each_cell_is_held_when_its_turn_comes(approved):
    worker, send, decide = approved
    assert send("a = 1")["state"] == "held"
    assert [send(it)["state"] for it in ("a = 2", "result = a  # draft")] == ["queued"] * 2
    assert decide()[1]["status"] == "ok"
    assert decide("reject")[1]["error"]["type"] == "approval-refused"
    held, answer = decide()
    assert (held["session"], held["cell"], held["findings"][0]["rule"]) == ("s", 2, "text-pattern")
    assert (answer["result"], answer["cell"]) == (1, 2)
    assert [it["approver"] for it in worker.records()] == ["ops"] * 3


def test_no_input_passes_the_approver_with_a_denied_cell(approved):
    _, send, decide = approved
    unseen = {"inputs": {"n": {"value": 1}}, "files": [{"name": "a", "text": ""}]}
    denied = send("import sys", **unseen)
    assert denied["status"] == "denied" and "dropped" in denied["feedback"]
    assert send("n")["status"] == "denied"
    send(LIST)
    assert decide()[1]["result"] == []


def test_an_approval_does_not_outlast_the_state(approved):
    worker, send, decide = approved
    send("len = lambda _: 0")
    decide()
    send("result = len('abc')")
    kill_interpreters(worker)
    answer = decide()[1]
    assert (answer["status"], answer["has_result"]) == ("unavailable", False) and is_told_once(
        answer
    )


@pytest.mark.parametrize("stop", ["stop", "terminate"])
def test_a_held_cell_outlasts_a_restart_only_if_it_needs_no_state(approved, stop):
    worker, send, decide = approved
    ann = worker.client("caller", "ann")
    send("a = 1")
    decide()
    send("a", job_id="later")
    held = {it: ann.run("a = 2", session=it, profile="held", job_id=it) for it in ("new", "gone")}
    getattr(worker, stop)()
    worker.start()
    ann, ops = worker.client("caller", "ann"), worker.client("approver", "ops")
    assert ann.job("later")["answer"]["error"]["type"] == "not-started"
    assert ann.run("a", session="new", profile="held").error_type == "busy"
    ann("DELETE", "/v1/sessions/gone")
    assert ann.job("gone")["answer"]["status"] == "cancelled"
    ops("POST", f"/v1/approvals/{held['new']['approval_id']}/release")
    assert (ann.ended("new")["status"], ann.ended("new")["cell"]) == ("ok", 1)
    assert ann.run("a", session="new")["state"] == "held"


def test_a_held_cell_does_not_take_a_workspace_from_a_session_opened_since(approved):
    worker, send, _ = approved
    route = f"/v1/approvals/{send('a = 1', workspace='w')['approval_id']}/release"
    worker.restart()
    ann, ops = worker.client("caller", "ann"), worker.client("approver", "ops")
    ann.result("", session="since", workspace="w")
    assert ops("POST", route).error_type == "workspace-in-use"
    ann.result("", session="since")
    ann("DELETE", "/v1/sessions/since")
    assert ops("POST", route)["decision"] == "released"


def test_a_sessions_own_files_outlast_its_worker_and_not_its_end(serve):
    worker = serve("--workspaces", "0")
    for name in ("kept", "deleted"):
        worker.result("open('a', 'w').write('.')", session=name, files=[{"name": "b", "text": ""}])
    worker.restart()
    assert worker("GET", "/v1/workspaces")["workspaces"] == []
    assert worker("GET", "/v1/sessions/kept/files/a").raw == b"."
    answer = worker.run(LIST, session="kept")
    assert answer["result"] == ["a", "b"] and "has kept" in answer["notices"][0]
    assert [it["name"] for it in worker.records()[-1]["inputs"]] == ["a", "b"]
    worker("DELETE", "/v1/sessions/deleted")
    assert worker.result(LIST, session="deleted") == []

    worker.command += ["--session-idle-seconds", "1"]
    worker.restart()
    worker.result("open('a', 'w').close()", session="expired")
    eventually(lambda: worker("GET", "/v1/sessions/expired/files/a").status == 404)
    answer = worker.run(LIST, session="expired")
    assert answer["result"] == [] and "files are gone" in answer["notices"][0]
