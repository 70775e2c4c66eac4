"""Elastic's Pods, each in its image and under its manifest's restrictions, with PostgreSQL."""

import json
import socket
import socketserver
import struct
import threading
from contextlib import ExitStack, closing

import pods
import pytest
import yaml
from manifests import DEPLOY, IMPORT, eventually, output
from pods import CLOCK, result
from worker.postgres import Postgres

TOKENS = pods.make_tokens("tester")
TOKEN = TOKENS["tester"]


@pytest.fixture(scope="module")
def store(loopback_only):
    with closing(Postgres("fsync=off")) as server:
        # As a Secret that is made from a file ends.
        yield server.new_database() + "\n"


def make_worker(folder, store, ordinal):
    listen = f"--env=SNIPGATE_LISTEN={pods.address_of(ordinal)}:8470"
    return pods.worker(folder, TOKENS, listen, warm=0, ordinal=ordinal, store=store)


@pytest.fixture(scope="module")
def workers(images, store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("elastic")
    with ExitStack() as stack:
        made = [stack.enter_context(make_worker(folder / str(n), store, n)) for n in (0, 1)]
        yield [worker.start() for worker in made]


def test_pods_share_a_token_a_job_id_and_a_session(workers, store, tmp_path):
    # On every address, as in a cluster, where only the manifest tells the others which to use.
    words = ["--env=SNIPGATE_LISTEN=0.0.0.0:8471", "--hostname=snipgate-pod"]
    with pods.worker(tmp_path / "pod", TOKENS, *words, warm=0, ordinal=2, store=store) as added:
        added.port = 8471
        added.start()
        assert f'"advertised":"http://{added.address}:8471"' in added.log()

        first = result(added.run(TOKEN, CLOCK, job_id="once"))
        assert [result(each.run(TOKEN, CLOCK, job_id="once")) for each in workers] == [first] * 2

        assert result(added.run(TOKEN, "count = 1\nresult = count", session="chat")) == 1
        for count, each in enumerate(workers, 2):
            cell = each.run(TOKEN, "count += 1\nresult = count", session="chat")
            assert (result(cell), bool(cell.json.get("state_lost"))) == (count, False)

        added.podman("stop", "--time=120")
        assert added.podman("wait") == "0\n"
        assert store.strip() not in added.log()

    # What scaling down costs, and what it does not.
    assert workers[0].run(TOKEN, "result = 1", session="chat").json["state_lost"]
    assert result(workers[1].run(TOKEN, CLOCK, job_id="once")) == first
    records = output(
        "podman", "exec", workers[0].name, "snipgate", "records", "--job=once", "--format=jsonl"
    )
    assert json.loads(records)["caller"] == "tester"


def test_the_job_imports_a_strict_workers_volume(workers, store, tmp_path):
    with make_worker(tmp_path / "old", None, 3) as old:
        first = result(old.start().run(TOKEN, CLOCK, job_id="old"))
        old.podman("stop", "--time=120")

    job = yaml.safe_load(IMPORT.read_text().replace("CLAIM", str(old.folder / "state")))
    with pods.Pod(tmp_path / "job", "elastic", job["spec"]["template"]["spec"], store=store) as pod:
        pod.launch()
        assert pod.podman("wait") == "0\n", pod.log()
    assert result(workers[0].run(TOKEN, CLOCK, job_id="old")) == first


class NameServer(socketserver.BaseRequestHandler):
    """In the place of Docker's. It gives the server's `addresses` for the name `worker`."""

    def handle(self):
        query, channel = self.request
        addresses = self.server.addresses if query[12:].startswith(b"\6worker\0") else []
        answer = query[:2] + struct.pack("!5H", 0x8180, 1, len(addresses), 0, 0) + query[12:]
        for address in addresses:
            # The question's name, type A, class IN, and Docker's long time to live.
            answer += struct.pack("!3HIH", 0xC00C, 1, 1, 600, 4) + socket.inet_aton(address)
        channel.sendto(answer, self.client_address)


def test_composes_balancer_follows_the_workers(workers, tmp_path):
    files = {"nginx.conf": (DEPLOY / "router/balancer.conf").read_text()}
    with ExitStack() as stack:
        names = stack.enter_context(socketserver.UDPServer(("127.0.0.11", 53), NameServer))
        # The last has just gone.
        names.addresses = [workers[0].address, pods.address_of(4)]
        threading.Thread(target=names.serve_forever, args=[0.05]).start()
        stack.callback(names.shutdown)
        balancer = stack.enter_context(pods.router(tmp_path / "pod", files)).start()

        for number in range(8):
            assert result(balancer.run(TOKEN, f"result = {number}")) == number

        def reaches_the_new_worker():
            assert result(balancer.run(TOKEN, "result = 1", job_id="balanced")) == 1
            return "balanced" in workers[1].log()

        names.addresses = [each.address for each in workers]
        eventually(reaches_the_new_worker, workers[1].log)
