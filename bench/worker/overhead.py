"""A warm run over HTTP, with its record, against the same run in a host program."""

import json
import socket
import statistics
import time

from runs.host import serving
from runs.latency import PAUSE_SECONDS, SNIPPET, agree, in_host, percentile
from speed import report
from speed.measure import Bench, BenchError

from .service import Service, running_worker

ROUNDS = 500


def over_http(service: Service, connection: socket.socket, table: str) -> tuple[float, float]:
    """The whole request, and the part of it that was not the check or the run, in ms."""
    body = json.dumps({"source": SNIPPET})
    head = f"POST /v1/run HTTP/1.1\r\nHost: worker\r\nAuthorization: Bearer {service.token}\r\n"
    request = f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()
    received = b""
    time.sleep(PAUSE_SECONDS)
    start = time.perf_counter()
    connection.sendall(request)
    # A bare socket, so that the time is the worker's and not a client library's.
    while not received.endswith(b"}\n"):
        if not (piece := connection.recv(1 << 16)):
            raise BenchError("the worker closed the connection")
        received += piece
    took = (time.perf_counter() - start) * 1000
    response = json.loads(received.partition(b"\r\n\r\n")[2])
    agree((response.get("table") or {}).get("csv", ""), table)
    return took, took - response["timings"]["check_ms"] - response["timings"]["total_ms"]


def run(bench: Bench, python: str) -> None:
    with (
        serving(bench, "data", python, 1) as host,
        running_worker(bench, "--runs=1", f"--python={python}") as service,
        socket.create_connection(("127.0.0.1", service.port)) as connection,
    ):
        table = host.run(SNIPPET).text
        rounds = [
            (in_host(host, table, PAUSE_SECONDS), *over_http(service, connection, table))
            for _ in range(bench.rounds(ROUNDS))
        ]
    own, served, outside = (list(column) for column in zip(*rounds, strict=True))
    report.table(
        f"A warm run that returns {len(table)} bytes of CSV, {len(rounds)} times each",
        ["How", "p50, ms", "p99, ms"],
        (
            [name, f"{statistics.median(times):.2f}", f"{percentile(times, 0.99):.2f}"]
            for name, times in (
                ("in a host program", own),
                ("/v1/run", served),
                ("of that, outside its check and its run", outside),
            )
        ),
    )
    added = statistics.median(far - near for near, far, _ in rounds)
    ratio = statistics.median(served) / statistics.median(own)
    print(
        f"\n/v1/run takes {ratio:.3f} times as long as the host program, and adds {added:.2f} ms."
    )
