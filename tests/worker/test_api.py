"""Checks, runs and jobs over HTTP."""

import base64
import csv
import hashlib
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor

import openapi
import pytest
from server import DRAW, SLEEP, TOKEN, Client, eventually

TABLE = "import pandas as pd\ndf = pd.DataFrame({'n': [1, 2]})\n"
OPERATIONS = [
    (method.upper(), re.sub(r"\{.*?\}", "absent", path), it)
    for path, methods in openapi.PATHS.items()
    for method, it in methods.items()
    if method != "parameters"
]


def test_openapi_and_the_program_have_the_same_routes_and_errors(gate, worker):
    routes = (gate.root / "worker/http/routes.cpp").read_text()
    routes = routes.replace("kRunRoute", '"/v1/run"').replace("kTableRoute", '"/run-data"')
    assert sorted(re.findall(r'\{"(GET|POST|DELETE)", "(.*?)"', routes)) == sorted(
        (method.upper(), path)
        for path, methods in openapi.PATHS.items()
        for method in methods.keys() - {"parameters"}
    )
    kinds = re.findall(r'(\d{3}), "(.*?)"\}', (gate.root / "worker/response.cpp").read_text())
    assert {kind: int(status) for status, kind in kinds} == openapi.ERROR_STATUSES
    assert worker("GET", "/openapi.yaml").body == openapi.PATH.read_text()


@pytest.mark.parametrize("token", [None, "wrong", TOKEN[:-1], TOKEN + "x"])
def test_only_the_probes_need_no_token(worker, token):
    for method, path, operation in [*OPERATIONS, ("GET", "/absent", {})]:
        response = Client(worker.port, token)(method, path)
        assert response.status == (200 if operation.get("security") == [] else 401), path
    assert response.headers["WWW-Authenticate"] == "Bearer"


def test_each_described_field_is_taken_and_no_other(worker):
    for method, path, operation in OPERATIONS:
        if "requestBody" in operation:
            known = operation["requestBody"]["content"]["application/json"]["schema"]["properties"]
            response = worker(method, path, {"nonesuch": 1})
            assert response.error_type == "unknown-field"
            assert set(response["error"]["message"].split(": ")[1][:-1].split(", ")) == known.keys()
    assert worker("POST", "/v1/jobs/a/cancel", {"force": True}).error_type == "unknown-field"


def test_a_check_gives_the_document_of_the_command(gate, plain):
    for source in (TABLE, "import os\n", "df = 1\0", "é = '\u202e'"):
        for profile in ("data", "plot"):
            _, wanted = gate.json("check", "--profile", profile, "-", input=source)
            assert plain.check(source, profile=profile).body == wanted
    assert plain.check(TABLE)["policy"]["name"] == "data"
    assert plain.check("df = sales")["results"][0]["verdict"] == "deny"
    assert plain.check("df = sales", inputs=["sales"])["results"][0]["verdict"] == "allow"


def test_a_check_does_not_depend_on_earlier_ones(plain):
    for _ in range(20):
        for profile in ("data", "plot"):
            for source, verdict in ((TABLE, "allow"), (TABLE + "import socket", "deny")):
                response = plain.check(source, profile=profile)
                assert response["policy"]["name"] == profile
                assert response["results"][0]["verdict"] == verdict


def test_a_run_returns_its_table_from_inputs(plain):
    inputs = {
        "sales": {"text": "n;t\r\n2,5;a\r\n3,5;é\r\n"},
        "more": {"name": "more.json", "data": base64.encodebytes(b'[{"k": 4}]').decode()},
        "rate": {"value": {"times": 10}},
    }
    response = plain.run("df = sales.assign(n=sales.n * rate['times'] + more.k[0])", inputs=inputs)
    assert response["table"]["csv"] == "n,t\n29.0,a\n39.0,é\n"
    assert "seccomp" in response["protections"]
    assert response.headers["Snipgate-Job"] == response["job_id"]


def test_read_options_are_obeyed_and_belong_to_the_job(plain):
    data = base64.b64encode("Ceník\nměsto|psč|cena\nŘíčany|01,5|1,5\n".encode("cp1250")).decode()
    options = {"encoding": "cp1250", "separator": "|", "decimal": ",", "header": 2}
    options["text_columns"] = ["psč"]

    def run(**more):
        inputs = {"t": {"name": "t.csv", "data": data, "options": options | more}}
        return plain.run("df = t", inputs=inputs, job_id="options")

    first = run()
    assert first["table"]["csv"] == 'město,psč,cena\nŘíčany,"01,5",1.5\n'
    assert run().raw == first.raw and run(decimal=".").error_type == "job-conflict"
    assert plain.records("--job", "options")[0]["inputs"][0]["options"] == options


@pytest.mark.parametrize("text", ['"csv":"', "a\\b", "a\tb\x7f", "a\nb", "é"])
def test_a_tables_text_survives_its_answer(plain, text):
    source = "import pandas as pd\ndf = pd.DataFrame({text: [text]})"
    table = plain.run(source, inputs={"text": {"value": text}})["table"]
    assert list(csv.reader(io.StringIO(table["csv"]))) == [[text], [text]]
    assert table["columns"][0]["name"] == text


def test_a_run_is_checked_first(plain):
    response = plain.run("import os\n" + TABLE)
    assert (response["status"], response["protections"]) == ("denied", [])
    assert response["findings"][0]["rule"] == "forbidden-import"


def test_files_go_in_and_artifacts_come_out(worker):
    source = "open('b.csv', 'w').write(open('a.txt').read() * 2)\nprint('done')"
    response = worker.run(source, files=[{"name": "a.txt", "text": "é\n"}])
    [artifact] = response["artifacts"]
    content = base64.b64decode(artifact["data"])
    assert (content.decode(), artifact["bytes"], response["stdout"]) == ("é\né\n", 6, "done\n")
    assert artifact["sha256"] == hashlib.sha256(content).hexdigest()


def test_a_page_saved_before_an_exception_comes_back_as_data_and_is_recorded(worker):
    source = (
        "open('a.html', 'w').write('<script>1</script>')\nopen('-b.csv', 'w').write('1')\n1 / 0"
    )
    response = worker.run(source, job_id="page")
    [artifact] = response["artifacts"]
    assert (response["status"], artifact["name"]) == ("error", "a.html") and response["notices"]
    assert base64.b64decode(artifact.pop("data")) == b"<script>1</script>"
    [record] = worker.records("--job", "page")
    assert (record["artifacts"], record["notices"]) == ([artifact], response["notices"])
    assert b"<script" not in response.raw + worker.job("page").raw


@pytest.mark.parametrize("value", [10**30 + 1, None, [0.1, {"é": "\n", "": []}, {}], "text"])
def test_a_value_comes_back_exactly(worker, value):
    response = worker.run("result = given", inputs={"given": {"value": value}})
    assert (response["result"], response["has_result"]) == (value, True)


def test_a_seed_repeats_and_limits_tighten(worker):
    assert worker.result(DRAW, seed=3) == worker.result(DRAW, seed=3) != worker.result(DRAW)
    late = worker.run(SLEEP, timeout_s=0.05)
    assert (late["status"], late["error"]["limit"]) == ("timeout", 0.05)
    assert worker.run("x = b'x' * (64 << 20)", memory_bytes=32 << 20)["status"] == "memory"


@pytest.mark.parametrize(
    ("fields", "error_type", "words"),
    [
        ({"sorce": ""}, "unknown-field", "did you mean `source`?"),
        ({"source": None}, "bad-request", "`source` is missing"),
        ({"source": 1}, "bad-request", "`source` must be a string"),
        ({"timeout_s": 120.5}, "over-policy", "limit of 120"),
        ({"timeout_s": 1e300}, "over-policy", "limit of 120"),
        ({"timeout_s": 0}, "bad-request", "above zero"),
        ({"timeout_s": True}, "bad-request", "must be a number"),
        ({"cpu_s": 121}, "over-policy", "`cpu_s`"),
        ({"memory_bytes": 2 << 30}, "over-policy", "`memory_bytes`"),
        ({"seed": -1}, "bad-request", "whole number"),
        ({"job_id": "a/b"}, "bad-request", "`job_id` must be 1 to 128"),
        ({"job_id": ""}, "bad-request", "`job_id`"),
        ({"workspace": ".."}, "bad-request", "`workspace`"),
        ({"profile": "nonesuch"}, "unknown-profile", "may use: light"),
        ({"profile": "data"}, "profile-not-permitted", "may use: light"),
        ({"policy_digest": "0" * 64}, "policy-mismatch", "same policy"),
        ({"inputs": {"a b": {"value": 1}}}, "bad-request", "not the name of a variable"),
        ({"inputs": {"a": 1}}, "bad-request", "`inputs.a` must be a JSON object"),
        ({"inputs": {"a": {"csv": ""}}}, "unknown-field", "`inputs.a.csv`"),
        ({"inputs": {"a": {"text": "", "value": 1}}}, "bad-request", "`value` alone"),
        ({"inputs": {"a": {"value": 1, "options": {"header": 1}}}}, "bad-request", "`value` alone"),
        ({"inputs": {"a": {"text": "", "options": {"decimal": ";"}}}}, "bad-request", "`decimal`"),
        ({"inputs": {"a": {"text": "", "options": {"sep": ";"}}}}, "bad-request", "`sep`"),
        (
            {"inputs": {"a": {"text": "", "options": {"encoding": "cp1250"}}}},
            "bad-request",
            "`data`",
        ),
        ({"inputs": {"__a": {"value": 1}}}, "bad-input", "cannot name an input"),
        ({"files": [{"name": "a", "data": "@"}]}, "bad-request", "`files[0].data` must be base64"),
        ({"files": [{"name": "../a", "text": ""}]}, "bad-request", "must be plain"),
        ({"files": [{"name": "a", "text": ""}] * 2}, "bad-input", "Two files"),
    ],
)
def test_a_bad_request_is_refused_with_its_reason(worker, fields, error_type, words):
    response = worker("POST", "/v1/run", {"source": DRAW} | fields)
    assert response.error_type == error_type
    assert words in response["error"]["message"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "is empty"),
        (b"[]", "must be a JSON object"),
        (b'{"source": "a"} x', "not valid JSON"),
        (b'{"source": "\xff"}', "not valid JSON in UTF-8"),
        (b'{"source": "\\ud800"}', "not valid JSON"),
        (b'{"source": "a", "source": "b"}', "twice"),
        (b'{"source": "a"}\0more', "NUL"),
        (b'{"source": "a", "timeout_s": -Infinity}', "no NaN or Infinity"),
        (b"[" * 100_000, "nested more than"),
        (b"[" + b"[]," * 100_000 + b"1]", "more than 10000 values"),
    ],
    ids=range(10),
)
def test_a_body_that_cannot_be_read_is_refused(worker, body, words):
    assert words in worker("POST", "/v1/run", body)["error"]["message"]


def test_a_body_may_have_a_byte_order_mark_and_come_in_chunks(worker):
    body = b"\xef\xbb\xbf" + json.dumps({"source": "result = 1", "profile": None}).encode()
    assert worker("POST", "/v1/run", iter([body[:9], body[9:]]))["result"] == 1


def test_unknown_routes_and_methods(worker):
    assert worker("GET", "/v1/jobs/a/b").error_type == "not-found"
    assert worker("POST", "/v1/run?wait=false", {"source": ""}).error_type == "unknown-field"
    with worker.connect() as connection:
        connection.sendall(b"GET http://worker/healthz?probe HTTP/1.0\r\n\r\n")
        assert connection.recv(12).endswith(b"200")
    response = worker("PUT", "/v1/workspaces/a")
    assert (response.error_type, response.headers["Allow"]) == ("wrong-method", "GET, DELETE")


def test_a_repeated_job_gives_its_first_answer_and_runs_nothing(worker):
    first = worker.run(DRAW, job_id="once")
    respelt = json.dumps({"wait": False, "job_id": "once", "profile": "light", "source": DRAW})
    assert worker("POST", "/v1/run", respelt.replace(" ", "\n ", 1).encode()).raw == first.raw
    assert worker.job("once")["answer"] == worker.cancel("once")["answer"] == first.body
    assert len(worker.records("--job", "once")) == 1
    for change in ({"seed": 1}, {"timeout_s": 9}, {"files": [{"name": "a", "text": ""}]}):
        assert worker.run(DRAW, job_id="once", **change).error_type == "job-conflict"
    assert worker.run(DRAW + " ", job_id="once").error_type == "job-conflict"


def test_repeats_that_come_together_share_one_run(worker):
    source = "import time\ntime.sleep(0.2)\n" + DRAW
    with ThreadPoolExecutor(16) as pool:
        results = set(pool.map(lambda _: worker.result(source, job_id="shared"), range(16)))
    assert len(results) == len(worker.records("--job", "shared")) == 1


def test_a_job_is_cancelled_in_the_queue_or_as_it_runs(serve):
    worker = serve()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(worker.run, SLEEP, job_id="running")
        eventually(lambda: worker.job("running").body.get("state") == "running")
        assert worker.run(DRAW, job_id="running").error_type == "job-conflict"
        assert worker.run(DRAW, job_id="queued", wait=False)["state"] == "queued"
        for job_id in ("queued", "running"):
            assert worker.cancel(job_id)["answer"]["status"] == "cancelled"
        assert waiting.result()["status"] == "cancelled"
    assert [it["started"] is None for it in worker.records()] == [False, True]
    assert worker.cancel("absent").error_type == worker.job("absent").error_type == "not-found"


def test_a_job_outlives_its_connection(worker):
    body = json.dumps({"source": "import time\ntime.sleep(0.3)\nresult = 5", "job_id": "left"})
    with worker.connect() as connection:
        head = f"POST /v1/run HTTP/1.1\r\nHost: a\r\nAuthorization: bearer  {TOKEN}\r\n"
        connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        eventually(lambda: worker.job("left").status == 200)
    assert worker.ended("left")["result"] == 5


def test_an_expired_answer_keeps_its_job_id_taken(serve):
    worker = serve("--answer-seconds", "1")
    worker.result(DRAW, job_id="old")
    eventually(lambda: worker.job("old")["answer"] is None)
    assert worker.run(DRAW, job_id="old").error_type == "answer-expired"


def test_the_oldest_answers_make_room(serve):
    worker = serve("--answers-mib", "1")
    for job_id in "abc":
        worker.result("result = 'x' * 400_000", job_id=job_id)
    assert [worker.job(job_id)["answer"] is None for job_id in "abc"] == [True, False, False]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("np.linspace(0, 10, 100)", "code"),
        ("name,value\nprint(x),3", "table"),
        ("y = 2x^2 + 1", "formula"),
        ("", "none"),
    ],
)
def test_a_paste_is_classified_as_by_the_command(gate, worker, text, kind):
    response = worker("POST", "/v1/classify", {"text": text})
    assert response["kind"] == kind
    assert gate.json("classify", "-", input=text) == (0, response.body)


def test_a_tool_is_described_from_the_policy_and_the_inputs(plain):
    inputs = [{"variable": "sales", "columns": [{"name": "net", "type": "int64"}]}]
    once = plain("POST", "/v1/tool", {"inputs": inputs})["description"]
    assert "starts afresh" in once and "`sales` is a DataFrame with 1 column" in once
    cell = plain("POST", "/v1/tool", {"session": "new", "files": ["a.txt"]})["description"]
    assert "next cell" in cell and "a.txt" in cell and plain.session("new").status == 404
    for wrong, field in (
        ({"inputs": [3]}, "`inputs[0]`"),
        ({"inputs": [{"variable": "a b"}]}, "`a b`"),
        ({"inputs": [{"variable": "a", "columns": [{"name": "n"}]}]}, "columns[0].type"),
        ({"files": [None]}, "`files`"),
    ):
        assert field in plain("POST", "/v1/tool", wrong)["error"]["message"]


def test_a_tables_cells_are_in_the_preview_and_not_in_the_feedback(plain):
    answer = plain.run("import pandas as pd\ndf = pd.DataFrame({'n': [4711]})")
    assert answer["preview"].startswith("df:\n> ") and "4711" in answer["preview"]
    assert "4711" not in answer["feedback"] and plain.run("import os")["preview"] == ""
