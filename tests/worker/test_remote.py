"""The remote backend, through the program: against a worker, and against fake ones."""

import base64
import json
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from server import DRAW, ENVIRONMENT, LIGHT, PROGRAM, SLEEP, TOKEN, eventually, fake_worker

OURS = {"Snipgate-Api": "1"}
TABLE = '<table class="dataframe">{}</table>\n'


@pytest.fixture
def remote(gate):
    gate.write("light.toml", LIGHT)

    def run(url, source, *words, **variables):
        policy = () if {"--profile", "--policy"} & set(words) else ("--policy", "light.toml")
        environment = ENVIRONMENT | {"SNIPGATE_WORKER": url, "SNIPGATE_TOKEN": TOKEN} | variables
        words = ("run", "--backend", "remote", *policy, *words, "-")
        return gate.json(*words, input=source, env=environment)[1]

    return run


def failure(document):
    assert (document["status"], document["protections"]) == ("unavailable", []), document
    return f"{document['error']['type']}: {document['error']['message']}"


def test_a_remote_run_equals_a_local_one(gate, remote, worker):
    gate.write("a.txt", "é")
    source = "open('b.csv', 'w').write(open('a.txt').read())\nprint(1)\nresult = n + 1"
    words = ("--file", "a.txt", "--value", f"n={10**30}")
    far = remote(worker.url + "/", source, *words, "--out", "out")
    _, near = gate.json("run", "--policy", "light.toml", *words, "-", input=source, env=ENVIRONMENT)
    for document in (far, near):
        del document["timings"], document["peak_memory_bytes"]
    assert far == near and far["result"] == 10**30 + 1
    assert (gate.folder / "out/b.csv").read_text() == "é"


@pytest.mark.unsanitized
def test_the_python_package_sends_a_frame_and_gets_one_back(plain):
    import pandas

    import snipgate

    frame = pandas.DataFrame({"n": [1, 2], "day": pandas.date_range("2031-01-01", periods=2)})
    frame = frame.astype({"n": "int16"})
    with snipgate.Sandbox(worker=plain.url, token=TOKEN) as sandbox:
        result = sandbox.run("df = given", inputs={"given": frame})
    pandas.testing.assert_frame_equal(result.df, frame)
    assert plain.records("--last", "1")[0]["source"] == "df = given"
    with pytest.raises(snipgate.UnavailableError, match="unauthorized"):
        snipgate.Sandbox(worker=plain.url, token="wrong").__enter__()


@pytest.mark.unsanitized
def test_a_tool_offers_only_the_workers_libraries(serve, tmp_path):
    import snipgate

    (tmp_path / "more.toml").write_text('extends = "data"\nimports.allow = ["zq_absent"]')
    worker = serve(config='format = 1\npolicy = "more.toml"')
    assert worker("POST", "/v1/libraries", {}).body == {
        "installed": ["numpy", "pandas", "scipy"],
        "missing": ["zq_absent"],
    }
    for token, is_offered in (TOKEN, False), ("wrong", True):
        sandbox = snipgate.Sandbox(policy=tmp_path / "more.toml", worker=worker.url, token=token)
        assert ("zq_absent" in snipgate.Tool(sandbox=sandbox).description) == is_offered


def test_the_workers_python_decides_the_syntax(remote, worker):
    document = remote(worker.url, "type Number = int")
    assert (document["status"], document["findings"][0]["rule"]) == ("denied", "newer-syntax")
    assert "type" in document["findings"][0]["name"]


def test_doctor_asks_the_worker(gate, plain, worker):
    environment = ENVIRONMENT | {"SNIPGATE_TOKEN_FILE": gate.write("token", TOKEN + "\r\n")}
    words = ("doctor", "--backend", "remote", "--worker")
    assert gate.json(*words, plain.url, env=environment)[1]["ready"]
    assert "may use: light" in gate(*words, worker.url, env=environment).stdout


def test_a_bad_setup_is_reported_at_once(gate, remote, worker):
    assert "(unauthorized)" in failure(remote(worker.url, DRAW, SNIPGATE_TOKEN="wrong"))
    other = gate.write("other.toml", LIGHT + "memory_mib = 99")
    assert "(policy-mismatch)" in failure(remote(worker.url, DRAW, "--policy", other))
    assert "no-worker: No worker can be asked: none is named" in failure(remote("", DRAW))
    assert "there is no token" in failure(remote(worker.url, DRAW, SNIPGATE_TOKEN=""))
    assert "must start with http" in failure(remote("file:///absent", DRAW))
    # By this name it is not known to be on this machine, although it is.
    unspecified = worker.url.replace("127.0.0.1", "0.0.0.0")
    assert "unencrypted" in failure(remote(unspecified, DRAW))
    assert remote(unspecified, DRAW, SNIPGATE_PLAIN_HTTP="1")["status"] == "ok"


def test_an_unreachable_worker_is_unavailable(remote):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        document = remote(f"http://127.0.0.1:{closed.getsockname()[1]}", DRAW)
    assert failure(document).startswith("worker-unreachable")


@pytest.mark.parametrize(
    ("status", "headers"), [(200, {}), (404, {}), (200, {"Snipgate-Api": "0"}), (307, {})]
)
def test_an_older_worker_is_unavailable(remote, worker, status, headers):
    real = worker.run("result = 1").body
    with fake_worker(
        lambda _: (status, headers | {"Location": worker.url + "/v1/run"}, real)
    ) as url:
        assert failure(remote(url, DRAW)).startswith("worker-too-old")


def test_a_lost_answer_and_a_busy_worker_are_tried_again_and_run_once(remote, worker):
    requests = []

    def flaky(request):
        requests.append(request)
        if len(requests) in (1, 3):
            return (502, {}, "a router's page") if len(requests) == 1 else (429, OURS, {})
        response = worker("POST", "/v1/run", request)
        return None if len(requests) == 2 else (200, OURS, response.body)

    with fake_worker(flaky) as url:
        document = remote(url, DRAW)
    assert requests == [requests[0]] * 4
    assert document["result"] == worker.job(requests[0]["job_id"])["answer"]["result"]
    assert len(worker.records("--job", requests[0]["job_id"])) == 1


def test_time_spent_on_a_run_does_not_use_up_the_retries(remote, worker):
    real, requests = worker.run("result = 1").body, []

    def slow(request):
        requests.append(request)
        time.sleep(5.1 if len(requests) == 2 else 0)
        return [(503, OURS, {}), None, (200, OURS, real)][len(requests) - 1]

    with fake_worker(slow) as url:
        assert remote(url, DRAW)["result"] == 1


@pytest.mark.parametrize("known", [True, False])
@pytest.mark.parametrize("headers", [{}, OURS], ids=["from-a-router", "from-a-worker"])
def test_a_networked_job_is_resent_only_to_a_worker_that_knows_it(remote, worker, known, headers):
    real, requests = worker.run("result = 1").body, []

    def router(asked):
        if isinstance(asked, str):
            return (200 if known else 404, OURS, {})
        requests.append(asked)
        return (200, OURS, real) if len(requests) > 1 else (502, headers, {})

    with fake_worker(router) as url:
        document = remote(url, "result = 1", "--profile", "research")
    assert (document["status"], len(requests)) == (("ok", 2) if known else ("unavailable", 1))
    assert known or requests[0]["job_id"] in document["notices"][0]


def test_a_long_retry_after_fails_at_once(remote):
    requests = []
    error = {"error": {"type": "daily-runs", "message": "No more \x1b[31mtoday."}}
    with fake_worker(
        lambda it: requests.append(it) or (429, OURS | {"Retry-After": "900"}, error)
    ) as url:
        assert failure(remote(url, DRAW)).endswith("No more today (daily-runs).")
    assert len(requests) == 1


@pytest.mark.parametrize(
    "forged",
    [
        {"artifacts": [{"name": "../canary.csv", "data": "YQ=="}]},
        {"artifacts": [{"name": "a.svg", "data": "@"}]},
        {"result": "x" * (2 << 20)},
        {"status": "fine"},
        {"stdout": 1},
        {"displays": [{"text": "a"}] * 2000},
        {"displays": [{"text": "a" * 1000}] * 20},
        {"displays": [{"text": "", "media_type": "text/html", "content": "<script></script>"}]},
        {
            "displays": [
                {"text": "", "media_type": "text/html", "content": TABLE.format("<td id=a>")}
            ]
        },
        {"calls": [{"function": "f", "ok": True, "ms": 1, "argument_bytes": 1, "reply_bytes": 1}]},
    ],
    ids=range(10),
)
def test_a_workers_answer_is_validated(gate, remote, worker, forged):
    real = worker.run("result = 1").body
    with fake_worker(lambda _: (200, OURS, real | forged)) as url:
        assert failure(remote(url, DRAW, "--out", "out")).startswith("worker-answer")
    assert not list(gate.folder.glob("**/*.csv")) + list(gate.folder.glob("**/*.svg"))


def test_a_workers_media_type_is_validated(remote, worker):
    data = base64.b64encode(b"<script/>").decode()
    forged = {"artifacts": [{"name": "a.svg", "media_type": "image/svg+xml", "data": data}]}
    real = worker.run("result = 1").body
    with fake_worker(lambda _: (200, OURS, real | forged)) as url:
        [artifact] = remote(url, DRAW)["artifacts"]
    assert artifact["media_type"] == "application/octet-stream"


def test_a_workers_displays_are_cleaned(remote, worker):
    table = {"text": "t", "media_type": "text/html", "content": TABLE.format("<td>&lt;</td>")}
    forged = [{"text": "\x1b[31mred", "media_type": "image/svg+xml", "content": "<svg/>"}, table]
    real = worker.run("result = 1").body
    with fake_worker(lambda _: (200, OURS, real | {"displays": forged})) as url:
        assert remote(url, DRAW)["displays"] == [{"text": "red"}, table]


def test_a_worker_from_before_sessions_still_serves_a_run(remote, worker):
    newer = {"displays", "calls", "state_lost", "feedback", "session", "cell"}
    old = {key: it for key, it in worker.run("result = 1").body.items() if key not in newer}
    with fake_worker(lambda _: (200, OURS, old)) as url:
        assert remote(url, DRAW)["result"] == 1


def test_ctrl_c_cancels_the_job_on_the_worker(gate, serve):
    worker = serve()
    command = [PROGRAM, "run", "--backend=remote", "--worker", worker.url, "--policy=light.toml"]
    command += ["--format=json", gate.write("sleep.py", SLEEP)]
    with subprocess.Popen(command, cwd=gate.folder, env=worker.environment, stdout=-1) as client:
        eventually(lambda: any(it["started"] for it in worker.records()))
        client.send_signal(signal.SIGINT)
        assert json.load(client.stdout)["status"] == "cancelled"
    assert worker.records()[0]["status"] == "cancelled"


def test_a_killed_worker_that_comes_back_says_what_became_of_the_run(remote, serve):
    worker = serve()
    worker.command += ["--listen", f"127.0.0.1:{worker.port}"]
    with ThreadPoolExecutor() as pool:
        done = pool.submit(remote, worker.url, SLEEP)
        eventually(lambda: any(it["started"] for it in worker.records()))
        worker.restart()
        assert failure(done.result()).startswith("worker-interrupted")


def test_tls_needs_a_trusted_certificate_for_the_name(remote, serve, tmp_path):
    make = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
        "-subj /CN=worker -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    )
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    worker = serve("--tls-cert", "cert.pem", "--tls-key", "key.pem")
    trusted = {"SNIPGATE_WORKER_CA_FILE": "cert.pem"}
    assert worker.url.startswith("https://")
    assert "not trusted" in failure(remote(worker.url, DRAW))
    by_name = worker.url.replace("127.0.0.1", "localhost")
    assert "not trusted" in failure(remote(by_name, DRAW, **trusted))
    assert worker.records() == []
    assert len(remote(worker.url, "result = 'x' * 900_000", **trusted)["result"]) == 900_000


EXACT = """
from decimal import Decimal
import numpy as np
import pandas as pd
df = pd.DataFrame({
    'sum': [Decimal('-12345678901234567.89'), None],
    'edge': [np.inf, np.nan],
    'whole': [2**63 - 1, -(2**53) - 1],
    'mixed': [-(10**30), '-a'],
    'span': pd.to_timedelta([-1, None]),
    'many': [np.arange(2000), 0.1 + 0.2],
})
result = [Decimal('0.12345678901234567891'), np.inf, -np.inf, None, 10**30 + 1, 0.1 + 0.2, -0.0]
"""


def test_no_value_changes_on_its_way_through_a_worker(gate, remote, plain):
    words = ("--profile", "analysis", "--out")
    far = remote(plain.url, EXACT, *words, "far")
    _, near = gate.json("run", *words, "near", "-", input=EXACT, env=ENVIRONMENT)
    assert far["status"] == "ok", far
    assert (repr(far["result"]), far["table"]) == (repr(near["result"]), near["table"])
    assert len(set(map(repr, far["result"]))) == 7 and "0.12345678901234567891" in far["result"]
    assert "-12345678901234567.89,inf,9223372036854775807" in far["table"]["csv"]
    assert (gate.folder / "far/out.csv").read_text() == (gate.folder / "near/out.csv").read_text()
    assert plain.run(EXACT, profile="analysis")["table"]["csv"] == near["table"]["csv"]


def test_displays_come_through_a_worker_as_they_are(gate, remote, plain):
    source = (
        "import pandas as pd\nfor _ in range(120): display('é' * 900)\n"
        "df = pd.DataFrame({'<b>': ['a\\n\\x1b\\u202e<i>' * 99] * 500})\ndf"
    )
    far = remote(plain.url, source, "--profile", "analysis")
    _, near = gate.json("run", "--profile", "analysis", "-", input=source, env=ENVIRONMENT)
    assert far["displays"] == near["displays"], far["error"]
    assert far["displays"][-1]["media_type"] == "text/html"
