"""Too many clients, slow ones, and ones that do not speak HTTP."""

import contextlib
import json
import random
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from server import DRAW, TOKEN, Client, eventually

HEAD = f"POST /v1/check HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {TOKEN}\r\n".encode()
BODY = b'{"source": "x = 1"}'


def gauge(worker, name):
    return int(worker("GET", "/metrics").body.partition(f"\nsnipgate_{name} ")[2].split()[0])


def all_that_comes(connection):
    received = b""
    with contextlib.suppress(ConnectionError):
        while piece := connection.recv(1 << 16):
            received += piece
    return received


def test_a_full_queue_says_when_to_come_back_and_checks_do_not_wait(serve):
    worker = serve("--queue", "2")
    worker.occupy("running")
    with ThreadPoolExecutor(32) as pool:
        responses = list(pool.map(lambda _: worker.run(DRAW, wait=False), range(64)))
    refused = [it for it in responses if it.status != 202]
    assert len(refused) == 62
    assert {(it.error_type, it.headers["Retry-After"]) for it in refused} == {("queue-full", "1")}
    assert worker.check(DRAW).status == 200 and worker.run("import sys")["status"] == "denied"
    assert worker.job("running")["state"] == "running"
    worker.cancel("running")
    for response in responses:
        assert response.status != 202 or worker.ended(response["job_id"])["status"] == "ok"
    assert len(worker.records()) == 4


def test_requests_that_wait_for_runs_leave_room_for_checks_and_cancelling(serve):
    worker = serve("--connections", "32")
    worker.occupy("running")
    with ThreadPoolExecutor(24) as pool:
        waiting = [pool.submit(worker.run, DRAW) for _ in range(24)]
        eventually(lambda: sum(it.done() for it in waiting) == 12)
        assert worker.check(DRAW).status == worker.cancel("running").status == 200
        assert sorted(it.result().status for it in waiting) == [200] * 12 + [429] * 12


@pytest.mark.parametrize("token", [TOKEN, "wrong"])
@pytest.mark.unsanitized
def test_a_client_that_sends_too_much_before_it_reads_gets_the_error(serve, token):
    worker = serve("--max-body-mib", "1")
    before = worker.memory_mib()
    client, wanted = (
        Client(worker.port, token),
        "body-too-large" if token == TOKEN else "unauthorized",
    )
    assert client("POST", "/v1/run", b" " * (64 << 20)).error_type == wanted
    assert client("POST", "/v1/check", iter([b" " * (1 << 20)] * 64)).error_type == wanted
    with worker.connect() as connection:
        connection.sendall(HEAD + b"Content-Length: 99999999999\r\n\r\n")
        assert b'"measured":99999999999,"limit":1048576' in all_that_comes(connection)
    assert worker.memory_mib() < before + 16
    assert worker("POST", "/v1/check", BODY.ljust(1 << 20)).status == 200


@pytest.mark.unsanitized
def test_large_bodies_share_a_fixed_memory(serve):
    worker = serve("--max-body-mib", "4", "--buffer-mib", "16")
    before = worker.memory_mib()
    worker.occupy("running")
    body = json.dumps(
        {"source": DRAW, "wait": False, "files": [{"name": "a", "text": "x" * 4_000_000}]}
    )
    with ThreadPoolExecutor(16) as pool:
        responses = list(pool.map(lambda _: worker("POST", "/v1/run", body.encode()), range(48)))
    assert sorted(it.error_type or "" for it in responses) == [""] * 4 + ["busy"] * 44
    assert worker.memory_mib() < before + 64
    assert worker.run(DRAW, wait=False).status == 202
    assert worker("POST", "/v1/check", BODY.ljust(4_000_000)).status == 200
    worker.cancel("running")
    eventually(lambda: gauge(worker, "buffered_bytes") == 0)


@pytest.mark.unsanitized
def test_clients_that_do_not_read_share_a_fixed_memory(serve):
    worker = serve("--max-body-mib", "1", "--buffer-mib", "32", "--client-seconds", "600")
    source = "open('a.csv', 'w').write('x' * 9_000_000)"
    worker.run(source, job_id="large")
    before = worker.memory_mib()
    with contextlib.ExitStack() as stack:
        statuses = []
        for _ in range(20):
            connection = stack.enter_context(socket.socket())
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            connection.connect(("127.0.0.1", worker.port))
            connection.sendall(HEAD.replace(b"POST /v1/check", b"GET /v1/jobs/large") + b"\r\n")
            statuses.append(connection.recv(12)[-3:])
        assert statuses == [b"200"] * 2 + [b"429"] * 18
        assert worker.memory_mib() < before + 64
        assert worker.result("result = 1") == 1
        unsent = worker.run(source)
        assert (unsent.error_type, unsent["error"]["retry"]) == ("answer-waits", False)
    eventually(lambda: worker.job(unsent.headers["Snipgate-Job"]).status == 200)


@pytest.mark.parametrize(
    "start", [b"", b"GET /healthz HTTP/1.1\r\nA: ", HEAD + b"Content-Length: 99999\r\n\r\n"]
)
def test_a_slow_client_is_cut_off(serve, start):
    worker = serve("--client-seconds", "1")
    with worker.connect() as connection, pytest.raises(ConnectionError):
        connection.sendall(start)
        for _ in range(600):
            connection.sendall(b"a")
            time.sleep(0.1)
    assert gauge(worker, "connections_cut_total") == 1


def test_silent_connections_make_way_for_clients(serve):
    worker = serve("--connections", "64", "--client-seconds", "600")
    worker.occupy("running")
    with contextlib.ExitStack() as stack, ThreadPoolExecutor() as pool:
        waiting = pool.submit(worker.result, "result = 3", job_id="waiting")
        eventually(lambda: worker.job("waiting").status == 200)
        for number in range(400):
            stack.enter_context(worker.connect()).sendall(b"GET /" * (number % 2))
        assert worker.check(DRAW).status == worker.cancel("running").status == 200
        assert waiting.result() == 3
        assert gauge(worker, "connections") <= 64


@pytest.mark.parametrize("rest", [b"\r\n", b"Content-Length: 5\r\n\r\n"])
def test_a_callers_idle_connections_make_way_for_new_ones(serve, rest):
    worker = serve("--connections", "64", "--client-seconds", "600")
    with contextlib.ExitStack() as stack:
        for _ in range(64):
            old = stack.enter_context(worker.connect())
            old.sendall(HEAD.replace(b"POST /v1/check", b"GET /healthz") + rest)
            assert gauge(worker, "connections") <= 64
        together = [stack.enter_context(worker.connect()) for _ in range(10)]
        for connection in together:
            connection.sendall(HEAD + b"Content-Length: 19\r\n\r\n" + BODY)
        assert [it.recv(12)[-3:] for it in together] == [b"200"] * 10


def test_a_client_that_keeps_giving_up_does_not_fill_every_slot(serve):
    worker = serve("--connections", "128")
    worker.occupy("running")
    worker.run(DRAW, job_id="j", wait=False)
    body = json.dumps({"source": DRAW, "job_id": "j"}).encode()
    head = HEAD.replace(b"check", b"run") + b"Content-Length: %d\r\n\r\n" % len(body)
    for _ in range(60):
        with worker.connect() as connection:
            connection.sendall(head + body)
        assert worker.run(DRAW, job_id="j", wait=False).status == 202


@pytest.mark.parametrize(
    "headers",
    [
        b"Content-Length: 19\r\nContent-Length: 0\r\n",
        b"Content-Length: 19\r\nTransfer-Encoding: chunked\r\n",
        b"Content-Length: -1\r\n",
        b"Content-Length : 19\r\n",
        b"Transfer-Encoding: gzip\r\n",
        b"Content-Length: 19\r\nAuthorization: Bearer other\r\n",
        b"A: " + b"a" * 100_000 + b"\r\n",
    ],
    ids=range(7),
)
def test_an_ambiguous_head_ends_its_connection(worker, headers):
    with worker.connect() as connection:
        connection.sendall(HEAD + headers + b"\r\n" + BODY + b"GET /healthz HTTP/1.1\r\n\r\n")
        received = all_that_comes(connection)
    assert received.startswith(b"HTTP/1.1 4") and b"HTTP/1.1 2" not in received


@pytest.mark.parametrize(("size", "status"), [(12 << 10, b"200"), (16 << 10, b"431")])
def test_a_head_is_bounded(worker, size, status):
    rest = b"\r\nConnection: close\r\nContent-Length: 19\r\n\r\n" + BODY
    with worker.connect() as connection:
        connection.sendall(HEAD + b"Baggage: " + b"a" * size + rest)
        assert all_that_comes(connection).startswith(b"HTTP/1.1 " + status)


@pytest.mark.unsanitized
def test_damaged_requests_leave_it_answering(serve):
    worker = serve("--client-seconds", "1")
    chunked = b"Transfer-Encoding: chunked\r\n\r\n13\r\n" + BODY + b"\r\n0\r\n\r\n"
    whole = [HEAD + b"Content-Length: 19\r\n\r\n" + BODY, HEAD + chunked]
    chance = random.Random(1)
    before = worker.memory_mib()
    for _ in range(1500):
        request = bytearray(chance.choice(whole) * 2)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(request))
            request[at : at + chance.randint(0, 6)] = chance.choice(
                [b"", b"\0", b"\r\n", b" ", b"%", b"9" * 20, chance.randbytes(3)]
            )
        with worker.connect() as connection:
            connection.sendall(request)
            if chance.random() < 0.1:
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, b"\1\0\0\0\0\0\0\0")
    assert worker.result("result = 1") == 1
    eventually(lambda: gauge(worker, "connections") == 1)
    assert gauge(worker, "buffered_bytes") == 0
    assert worker.memory_mib() < before + 80
