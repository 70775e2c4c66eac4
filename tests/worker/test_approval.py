"""Held runs: what an approver sees, and that nothing else runs."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from server import DRAW, HELD, SLEEP, eventually

READ = "result = open('a').read()"
CHANGES = {
    "uploaded": {"source": DRAW, "files": [{"name": "a", "text": "swap"}]},
    "written": {"source": "open('a', 'w').write('swap')"},
    "added": {"source": "open('b', 'w')"},
    "deleted": {"source": "import os\nos.remove('a')"},
    "renamed": {"source": "import os\nos.rename('a', 'b')"},
}


def listed(name, text, **more):
    digest = hashlib.sha256(text.encode()).hexdigest()
    return {"variable": None, "name": name, "bytes": len(text), "sha256": digest, **more}


@pytest.fixture
def with_a_file(team):
    """A worker whose caller has the file `a` in the workspace `w`, that caller, and an approver."""
    worker = team()
    ann, ops = worker.client("caller", "ann"), worker.client("approver", "ops")
    ann.result(DRAW, workspace="w", files=[{"name": "a", "text": "seen"}])
    return worker, ann, ops


def release(approver, held):
    response = approver("POST", f"/v1/approvals/{held['approval_id']}/release")
    assert response["decision"] == "released"


def test_a_held_run_starts_only_when_an_approver_releases_it(team):
    worker = team()
    ann, ops = worker.client("caller", "ann"), worker.client("approver", "ops")
    request = {"profile": "held", "job_id": "j", "inputs": {"n": {"value": 2}}}
    held = ann.run("result = n  # draft", **request)
    assert (held.status, held["state"]) == (202, "held")
    assert ann.run("result = n  # draft", **request).raw == held.raw
    [shown] = ops("GET", "/v1/approvals")["approvals"]
    assert (shown["caller"], shown["source"]) == ("ann", "result = n  # draft")
    assert [it["rule"] for it in shown["findings"]] == ["text-pattern"]
    assert [it["variable"] for it in shown["inputs"]] == ["n"]

    route = f"/v1/approvals/{held['approval_id']}/release"
    assert ann("POST", route).error_type == "wrong-role"
    assert ann.result("result = 1") == 1
    assert ann.job("j")["state"] == "held" and worker.records("--job", "j")[0]["started"] is None
    assert ops("POST", route)["decision"] == "released"
    assert ann.ended("j")["result"] == 2
    assert ops("POST", route).error_type == "not-found"
    assert worker.records("--job", "j")[0]["approver"] == "ops"
    assert ann.run("import sys", profile="held")["status"] == "denied"


def test_a_held_run_is_rejected_cancelled_or_expires(team):
    worker = team("--approval-seconds", "2")
    ann, ops = worker.client("caller", "ann"), worker.client("approver", "ops")
    held = ann.run(DRAW, profile="held", job_id="approval-refused")
    assert ops("POST", f"/v1/approvals/{held['approval_id']}/reject")["decision"] == "rejected"
    ann.run(DRAW, profile="held", job_id="cancelled")
    ann.cancel("cancelled")
    ann.run(DRAW, profile="held", job_id="approval-expired")
    for kind in ("approval-refused", "cancelled", "approval-expired"):
        response = ann.ended(kind)
        assert (response["status"], response["error"]["type"]) == ("cancelled", kind)
    assert ops("GET", "/v1/approvals")["approvals"] == []
    assert [it["started"] for it in worker.records()] == [None] * 3


def test_the_remote_backend_waits_for_approval_even_over_a_restart(gate, serve, tmp_path):
    (tmp_path / "held.toml").write_text(HELD)
    worker = serve("--policy", "held.toml", config="")
    worker.command += ["--listen", f"127.0.0.1:{worker.port}"]
    ops = worker.client("approver", "default")
    words = ("run", "--policy", "held.toml", "-")
    status, local = gate.json(*words, input="result = 4")
    assert (status, local["error"]["type"]) == (3, "approval-required")

    remote = (*words, "--backend", "remote", "--worker", worker.url)
    with ThreadPoolExecutor() as pool:
        done = pool.submit(gate.json, *remote, input="result = 4", env=worker.environment)
        eventually(lambda: ops("GET", "/v1/approvals")["approvals"])
        worker.terminate()
        worker.start()
        [held] = eventually(lambda: ops("GET", "/v1/approvals")["approvals"])
        ops("POST", f"/v1/approvals/{held['approval_id']}/release")
        assert (done.result()[0], done.result()[1]["result"]) == (0, 4)


def test_the_approver_sees_whole_values_and_read_options(team):
    worker = team()
    ann, ops = worker.client("caller", "ann"), worker.client("approver", "ops")
    values = {"long": "x" * 100_000 + "\u202e", "none": None, "whole": [10**30 + 1]}
    inputs = {name: {"value": it} for name, it in values.items()}
    inputs["price"] = {"value": "PRICE"}
    inputs["table"] = {"text": "a;b\n1;2", "options": {"separator": ";", "header": "none"}}
    body = json.dumps({"source": DRAW, "profile": "held", "inputs": inputs})
    ann("POST", "/v1/run", body.replace('"PRICE"', "12345678901234567.89").encode())
    raw = ops("GET", "/v1/approvals").raw
    [shown] = json.loads(raw.decode("ascii"), parse_float=Decimal)["approvals"]
    plain = {it["variable"]: it for it in shown["inputs"]}
    table = plain.pop("table")
    values["price"] = Decimal("12345678901234567.89")
    assert {name: it["value"] for name, it in plain.items()} == values
    [record] = worker.records()
    assert table["options"] == inputs["table"]["options"] and table in record["inputs"]
    assert not any("value" in it for it in record["inputs"])


def test_an_approval_and_its_record_cover_the_workspaces_files(with_a_file):
    worker, ann, ops = with_a_file
    ann.result("open('b', 'w').write('old')", workspace="w")
    files = [{"name": "b", "text": "new"}]
    source = READ + " + open('b').read()"
    held = ann.run(source, profile="held", workspace="w", job_id="j", files=files)
    covered = [listed("b", "new"), listed("a", "seen", kept=True)]
    assert ops("GET", "/v1/approvals")["approvals"][0]["inputs"] == covered
    # Neither changes what the held run will find.
    ann.result("open('a', 'w').write('seen')\nopen('b', 'w').write('other')", workspace="w")
    release(ops, held)
    assert ann.ended("j")["result"] == "seennew"
    assert worker.records("--job", "j")[0]["inputs"] == covered


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("released_first", [False, True])
def test_a_run_whose_files_have_changed_does_not_start(with_a_file, change, released_first):
    worker, ann, ops = with_a_file
    held = ann.run(READ, profile="held", workspace="w", job_id="j")
    ann.occupy("ahead")
    ann.run(**CHANGES[change], workspace="w", job_id="change", wait=False)
    if released_first:
        release(ops, held)
    ann.cancel("ahead")
    assert ann.ended("change")["status"] == "ok"
    if not released_first:
        release(ops, held)
    response = ann.ended("j")
    assert (response["status"], response["error"]["type"]) == ("cancelled", "approval-outdated")
    [record] = worker.records("--job", "j")
    assert (record["started"], record["inputs"]) == (None, [listed("a", "seen", kept=True)])
    assert ann("GET", "/v1/workspaces/w")["runs"]["used"] == 2


def test_a_file_cannot_appear_in_a_workspace_that_was_new(with_a_file):
    _, ann, ops = with_a_file
    held = ann.run(READ, profile="held", workspace="new", job_id="j")
    ann.run(**CHANGES["uploaded"], workspace="new")
    release(ops, held)
    assert ann.ended("j")["error"]["type"] == "approval-outdated"


@pytest.mark.parametrize("stop", ["stop", "terminate"])
def test_a_held_run_outlasts_a_restart_with_all_that_it_brought(with_a_file, stop):
    worker, ann, ops = with_a_file
    source = DRAW + "\nresult = [n, open('a').read(), open('b', 'rb').read().hex(), result]"
    fields = {"inputs": {"n": {"value": 10**30 + 1}}, "files": [{"name": "b", "data": "AP8="}]}
    fields |= {"workspace": "w", "seed": 5}
    held = ann.run(source, profile="held", job_id="j", **fields)
    slow = ann.run(SLEEP, profile="held", job_id="slow", timeout_s=0.1)
    shown = ops("GET", "/v1/approvals").raw
    getattr(worker, stop)()
    worker.start()
    ann, ops = worker.client("caller", "ann"), worker.client("approver", "ops")
    assert ops("GET", "/v1/approvals").raw == shown
    assert ann.run(source, profile="held", job_id="j", **fields).raw == held.raw
    release(ops, held)
    release(ops, slow)
    result = ann.ended("j")["result"]
    assert result[:3] == [10**30 + 1, "seen", "00ff"] and result == ann.result(source, **fields)
    assert ann.ended("slow")["status"] == "timeout"
    assert [it["approver"] for it in worker.records("--job", "j")] == ["ops"]


def test_a_held_table_keeps_its_read_options(serve, tmp_path):
    (tmp_path / "held.toml").write_text('extends = "analysis"\napproval.required = true')
    worker = serve("--policy", "held.toml", config="")
    table = {"text": "1;2,5", "options": {"separator": ";", "decimal": ",", "header": "none"}}
    held = worker.run("result = t.values.tolist()", job_id="j", inputs={"t": table})
    release(worker.client("approver", "default"), held)
    assert worker.ended("j")["result"] == [[1, 2.5]]
