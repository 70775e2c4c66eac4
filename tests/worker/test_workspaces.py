"""Files that last between one caller's runs."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from server import DRAW, LIGHT, SLEEP, eventually

POLICIES = "[policies]\nlight = 'light.toml'\nreads = 'reads.toml'\nwrites = 'writes.toml'"
GUARDED = LIGHT.replace("trips = []", "")
WRITE = "import numpy\nfor name in '{}': numpy.savetxt(name, [2], '%d', newline='')"


def names(worker, workspace):
    return [it["name"] for it in worker("GET", f"/v1/workspaces/{workspace}")["files"]]


def test_files_of_any_type_can_be_kept_changed_and_removed(serve, tmp_path):
    (tmp_path / "removes.toml").write_text(GUARDED)
    worker = serve("--policy", "removes.toml", config="")

    def run(source, **fields):
        response = worker.run("import os\n" + source, workspace="kept", **fields)
        assert response["status"] == "ok", response.raw
        return response["result"], [it["name"] for it in response["artifacts"]]

    assert run(
        "os.mkdir('d')\nopen('d/a.bin', 'wb').write(bytes(range(256)) * 2000)\n"
        "open('b.csv', 'w').write('1')\nopen('empty', 'w')",
        files=[{"name": "up/load.csv", "text": "u"}],
    ) == (None, ["b.csv"])
    assert names(worker, "kept") == ["b.csv", "d/a.bin", "empty", "up/load.csv"]
    assert run("result = open('d/a.bin', 'rb').read() == bytes(range(256)) * 2000") == (True, [])
    assert run("open('b.csv', 'w').write('2')\nos.remove('d/a.bin')") == (None, ["b.csv"])
    assert run("open('b.csv', 'w').write('2')") == (None, ["b.csv"])
    assert run("result = open('b.csv').read() + open('up/load.csv').read()") == ("2u", [])
    assert names(worker, "kept") == ["b.csv", "empty", "up/load.csv"]
    assert worker.result("import os\nresult = os.listdir()") == []
    assert worker.result("import os\nresult = os.listdir()", workspace="other") == []


def test_a_failed_run_keeps_its_uploads_and_changes_nothing(worker):
    source = "open('a', 'w').write('changed')\nopen('b', 'w')\n1 / 0"
    response = worker.run(source, workspace="failed", files=[{"name": "a", "text": "sent"}])
    assert response["error"]["type"] == "ZeroDivisionError"
    assert "the workspace keeps none" in response["notices"][-1]
    assert names(worker, "failed") == ["a"]
    assert worker.result("result = open('a').read()", workspace="failed") == "sent"


def test_uploads_outlast_a_worker_that_dies_during_their_run(serve):
    worker = serve()
    worker.occupy("cut-off", workspace="w", files=[{"name": "a", "text": "sent"}])
    eventually(lambda: worker.records()[0]["started"])
    worker.restart()
    assert worker.result("result = open('a').read()", workspace="w") == "sent"
    sent, found = (it["inputs"] for it in worker.records())
    assert found == [sent[0] | {"kept": True}]


def test_names_that_are_not_plain_are_not_kept(worker):
    response = worker.run("for name in 'A', 'a', '.b', 'c\\n': open(name, 'w')", workspace="names")
    assert any("not kept" in notice for notice in response["notices"])
    assert names(worker, "names") == ["A"]
    clash = worker.run(DRAW, workspace="names", files=[{"name": "a/b", "text": ""}], job_id="clash")
    assert clash.error_type == "bad-input"
    assert worker.job("clash")["answer"]["error"]["message"] == clash["error"]["message"]
    worker.result("open('Z', 'w')", workspace="names", files=[{"name": "z", "text": ""}])
    assert names(worker, "names") == ["A", "z"]


def test_uploads_that_the_sandbox_cannot_take_are_not_kept(worker):
    for files in (["/".join("a" * 40)], [f"{n}/a/b/c/d/e" for n in range(200)]):
        response = worker.run(
            DRAW, workspace="deep", files=[{"name": it, "text": ""} for it in files]
        )
        assert response.error_type == "workspace-quota"
    assert worker.result("import os\nresult = os.listdir()", workspace="deep") == []


def test_runs_in_one_workspace_take_turns(worker):
    source = (
        "import time\nseen = open('n').read()\ntime.sleep(0.05)\nopen('n', 'w').write(seen + '.')"
    )
    worker.result(DRAW, workspace="turns", files=[{"name": "n", "text": ""}])
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: worker.result(source, workspace="turns"), range(6)))
    assert worker.result("result = open('n').read()", workspace="turns") == "......"


def test_a_workspace_is_deleted_once_its_jobs_have_ended(worker):
    worker.occupy("in-use", workspace="used")
    assert worker("DELETE", "/v1/workspaces/used").error_type == "workspace-in-use"
    worker.cancel("in-use")
    assert "used" in [it["name"] for it in worker("GET", "/v1/workspaces")["workspaces"]]
    assert worker("DELETE", "/v1/workspaces/used")["runs"] == {"used": 1, "limit": 12}
    assert worker("GET", "/v1/workspaces/used").error_type == "not-found"


def test_twelve_runs_and_fifteen_minutes_by_default(worker):
    assert worker.run("import sys", workspace="dozen")["status"] == "denied"
    for _ in range(12):
        worker.result(DRAW, workspace="dozen")
    error = worker.run(DRAW, workspace="dozen")["error"]
    assert (error["type"], error["measured"], error["limit"]) == ("workspace-runs", 13, 12)
    assert not error["retry"]
    assert worker("GET", "/v1/workspaces/dozen")["seconds"]["limit"] == 900


def test_a_run_gets_only_the_time_that_its_workspace_has_left(serve):
    worker = serve("--workspace-seconds", "1")
    with ThreadPoolExecutor() as pool:
        worker.occupy("first", workspace="w")
        behind = pool.submit(worker.run, SLEEP, workspace="w", job_id="second")
        assert worker.ended("first")["error"]["limit"] == 1
        assert behind.result().error_type == "workspace-time"
    assert worker.run(DRAW, workspace="w").error_type == "workspace-time"
    worker.result(DRAW, workspace="another", job_id="second")


def test_the_quota_holds_and_leaves_the_files_as_they_were(serve):
    worker = serve("--workspace-mib", "1", "--workspace-files", "3")
    worker.result("open('a', 'w').write('x' * 600_000)", workspace="w")
    error = worker.run("open('b', 'w').write('x' * 600_000)", workspace="w")["error"]
    assert (error["type"], error["measured"], error["limit"]) == ("kept-bytes", 1_200_000, 1 << 20)
    response = worker.run("for name in 'bcd': open(name, 'w')", workspace="w")
    assert (response["status"], response["error"]["type"]) == ("output_rejected", "kept-files")
    upload = worker.run(DRAW, workspace="w", files=[{"name": "b", "text": "x" * 600_000}])
    assert upload.error_type == "workspace-quota"
    assert names(worker, "w") == ["a"]
    assert worker("GET", "/v1/workspaces/w")["runs"]["used"] == 3


def test_an_idle_workspace_expires_and_makes_room(serve):
    worker = serve("--workspace-idle-seconds", "1", "--workspaces", "1")
    worker.result("open('a', 'w')", workspace="w")
    worker.occupy("holds-it", workspace="w")
    assert worker.run(DRAW, workspace="second").error_type == "workspace-count"
    worker.cancel("holds-it")
    eventually(lambda: worker("GET", "/v1/workspaces")["workspaces"] == [])
    assert worker.result("import os\nresult = os.listdir()", workspace="w") == []


def test_a_missing_file_is_explained_without_the_names_that_snippets_chose(worker):
    worker.result("open('chosen', 'w').close()", workspace="reminded")
    hint = worker.run("open('other')", workspace="reminded")["error"]["hint"]
    assert "starts with the kept files" in hint and "chosen" not in hint


@pytest.fixture
def three_policies(serve, tmp_path):
    reads = GUARDED.replace(', "write-file"', "").replace('"os.remove", "os.rename"', "")
    (tmp_path / "reads.toml").write_text(reads)
    (tmp_path / "writes.toml").write_text(
        GUARDED.replace('"read-file", ', "").replace("random", "numpy")
    )
    quota = ("--workspace-files", "3", "--workspace-mib", "1")
    return serve(*quota, "--interpreters", "3", config=POLICIES)


def test_a_policy_that_only_reads_or_only_writes(three_policies):
    worker = three_policies
    worker.result(DRAW, workspace="w", profile="reads", files=[{"name": "d/a", "text": "1"}])
    worker.result(WRITE.format("b"), workspace="w", profile="writes")
    source = "result = open('d/a').read() + open('b').read()"
    assert worker.result(source, workspace="w", profile="reads") == "12"
    response = worker.run(WRITE.format("ce"), workspace="w", profile="writes")
    assert response["error"]["type"] == "kept-files"
    assert names(worker, "w") == ["b", "d/a"]
    large = "import numpy\nnumpy.savetxt('{}', numpy.ones(300_000), '%d')"
    worker.result(large.format("a"), workspace="large", profile="writes")
    error = worker.run(large.format("b"), workspace="large", profile="writes")["error"]
    assert (error["type"], error["measured"], error["limit"]) == ("kept-bytes", 1_200_000, 1 << 20)


def test_a_session_that_only_reads_or_only_writes(three_policies):
    worker = three_policies
    worker.result(DRAW, workspace="w", files=[{"name": "a", "text": "1"}])
    for name in "bc":
        worker.result(WRITE.format(name), workspace="w", profile="writes", session="writer")
    assert names(worker, "w") == ["a", "b", "c"]
    source = "result = open('a').read() + open('c').read()"
    assert worker.result(source, workspace="w", profile="reads") == "12"
    worker("DELETE", "/v1/sessions/writer")
    assert worker.result(source, workspace="w", profile="reads", session="reader") == "12"
    assert worker.result(source, session="reader", files=[{"name": "a", "text": "3"}]) == "32"
    assert worker("GET", "/v1/workspaces/w/files/a").raw == b"3"
