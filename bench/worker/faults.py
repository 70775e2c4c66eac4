"""Three workers on one database, with one token, through a fault under load.

Each snippet calls a listener of ours, so runs are counted without trusting the workers. Two clients
send every job, to different workers, and send it again until they have its answer or the day's
budget is spent.
"""

import http.client
import http.server
import itertools
import json
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from speed import report
from speed.measure import Bench, BenchError, output_of

from .postgres import Postgres
from .service import Service, running_worker

POLICY = """
imports.allow = ["requests", "time"]
imports.preload = ["requests"]
capabilities.grant = ["network", "read-file", "write-file"]
network.domains = ["127.0.0.1:{port}"]
result = {{df = "ignored", value = "optional"}}
"""
SOURCE = """
import requests, time
requests.get("http://127.0.0.1:{port}/{job}", timeout=3)
time.sleep(0.05)
with open("log.txt", "a") as log:
    log.write("{job} ")
result = "{job}"
"""
LEASE_SECONDS = 3
# Each has two clients. The jobs of the first share a workspace.
STREAMS = 5


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise BenchError("the workers have made no progress for two minutes")
        time.sleep(0.01)


def freeze_in_a_run(postgres: Postgres, victim: Service, url: str) -> None:
    """Or anywhere, if it has none for a while."""
    query = (
        "SELECT 1 FROM snipgate.records JOIN snipgate.workers ON workers.id = owner "
        f"WHERE url = '{victim.url}' AND started_ms > 0 AND finished_ms IS NULL"
    )
    for _ in range(50):
        victim.process.send_signal(signal.SIGCONT)
        time.sleep(0.03)
        victim.process.send_signal(signal.SIGSTOP)
        if postgres.sql(query, url):
            return


def kill(postgres: Postgres, victim: Service, url: str) -> None:
    freeze_in_a_run(postgres, victim, url)
    victim.process.kill()


def pause(postgres: Postgres, victim: Service, url: str) -> None:
    freeze_in_a_run(postgres, victim, url)
    query = f"SELECT 1 FROM snipgate.workers WHERE url = '{victim.url}'"
    wait_until(lambda: not postgres.sql(query, url))
    victim.process.send_signal(signal.SIGCONT)


def restart(postgres: Postgres, _victim: Service, _url: str, *, as_crash: bool, down: int) -> None:
    postgres.stop(as_crash=as_crash)
    time.sleep(down)
    postgres.start()


FAULTS: dict[str, Callable[[Postgres, Service, str], None]] = {
    "kill -9 of a worker": kill,
    "a worker paused past its lease": pause,
    "a restart of PostgreSQL": partial(restart, as_crash=False, down=0),
    "a crash of PostgreSQL, for longer than a lease": partial(
        restart, as_crash=True, down=LEASE_SECONDS
    ),
}


@dataclass
class Outcome:
    # The job of each call to the listener.
    calls: list[str] = field(default_factory=list)
    answers: list[tuple[str, Any]] = field(default_factory=list)
    # The type of each error that was retried.
    retried: list[str] = field(default_factory=list)
    violations: list[str] = field(default_factory=list)
    records: list[Any] = field(default_factory=list)


@contextmanager
def listener(calls: list[str]) -> Iterator[int]:
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            calls.append(self.path[1:])
            self.send_response_only(204)
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server.server_port
        server.shutdown()


def send_jobs(workers: Sequence[Service], port: int, outcome: Outcome, client: int) -> None:
    """Until the budget is spent."""
    stream = client % STREAMS
    turns = itertools.islice(itertools.cycle(workers), client, None)
    for job in (f"{stream}-{number}" for number in itertools.count()):
        fields = {"job_id": job, "source": SOURCE.format(port=port, job=job)}
        fields |= {} if stream else {"workspace": "shared"}
        for worker in itertools.islice(turns, 1000):
            try:
                status, body = worker.send("/v1/run", fields, timeout=2)
            except (OSError, http.client.HTTPException):
                outcome.retried.append("no response")
                continue
            if status == 200:
                outcome.answers.append((job, body))
                break
            if body["error"]["type"] == "daily-runs":
                return
            if not body["error"]["retry"]:
                outcome.violations.append(f"{job} got {body}")
                return
            outcome.retried.append(body["error"]["type"])
            time.sleep(0.1)
        else:
            outcome.violations.append(f"{job} never got an answer")
            return


def violations_in(outcome: Outcome, budget: int, log: list[str]) -> Iterator[str]:
    started = [it for it in outcome.records if it["started"]]
    for jobs in (outcome.calls, [it["job_id"] for it in started]):
        yield from (f"{job} ran {count} times" for job, count in Counter(jobs).items() if count > 1)
    by_job = {it["job_id"]: it for it in started}
    yield from (f"{job} ran without a record" for job in outcome.calls if job not in by_job)
    # The load can pass midnight.
    days = list(Counter(it["received"][:10] for it in started).values())
    if max(days) > budget or days[-1] != budget:
        yield f"{days} runs started, on a budget of {budget} a day"
    first: dict[str, Any] = {}
    for job, answer in outcome.answers:
        is_right = answer["result"] == job and job in outcome.calls
        if not is_right and (answer["error"] or {}).get("type") != "worker-interrupted":
            yield f"{job} got {answer}"
        if answer != first.setdefault(job, answer):
            yield f"{job} got two answers"
        if by_job.get(job, {}).get("status") != answer["status"]:
            yield f"{job} was answered without its record"
    kept = [it["job_id"] for it in started if it["workspace"] and it["status"] == "ok"]
    if sorted(log) != sorted(kept):
        yield f"the workspace has the work of {log}, and not of {kept}"


def survive(bench: Bench, python: str, postgres: Postgres, fault: str, budget: int) -> Outcome:
    outcome = Outcome()
    url = postgres.new_database()
    with ExitStack() as stack:
        port = stack.enter_context(listener(outcome.calls))
        policy = bench.write("calling.toml", POLICY.format(port=port))
        flags = [f"--store={url}", f"--policy={policy}", f"--python={python}", "--runs=1"]
        flags += [f"--lease-seconds={LEASE_SECONDS}", f"--runs-per-day={budget}"]
        flags += [f"--workspace-runs={2 * budget}"]
        workers = [stack.enter_context(running_worker(bench, *flags)) for _ in range(3)]
        send = partial(send_jobs, workers, port, outcome)
        with ThreadPoolExecutor(2 * STREAMS) as pool:
            clients = pool.map(send, range(2 * STREAMS))
            wait_until(lambda: len(outcome.calls) >= budget // 4 or outcome.violations)
            FAULTS[fault](postgres, workers[0], url)
            list(clients)
        unfinished = "SELECT 1 FROM snipgate.records WHERE finished_ms IS NULL"
        wait_until(lambda: not postgres.sql(unfinished, url))
        # A job that was admitted and never started has given its run back by now.
        send(1)
        wait_until(lambda: not postgres.sql(unfinished, url))
        wait_until(lambda: workers[1].send("/readyz")[0] == 200)
        status, log = workers[1].send("/v1/workspaces/shared/files/log.txt")
    export = [str(bench.build / "snipgate"), "records", f"--store={url}", "--format=json"]
    outcome.records = json.loads(output_of(export))["records"]
    outcome.violations += violations_in(
        outcome, budget, log.decode().split() if status == 200 else []
    )
    return outcome


def run(bench: Bench, python: str) -> bool:
    budget = 20 if bench.smoke else 600
    with closing(Postgres()) as postgres:
        faults = list(FAULTS)[: 1 if bench.smoke else None]
        outcomes = {it: survive(bench, python, postgres, it, budget) for it in faults}
    report.table(
        f"Three workers through a fault, on a budget of {budget} runs",
        ["Fault", "Runs started", "Interrupted", "Not started", "Requests retried", "Violations"],
        (
            [
                fault,
                str(sum(bool(record["started"]) for record in it.records)),
                *(
                    str(sum(record["error_type"] == kind for record in it.records))
                    for kind in ("worker-interrupted", "not-started")
                ),
                str(len(it.retried)),
                "; ".join(it.violations) or "none",
            ]
            for fault, it in outcomes.items()
        ),
    )
    return not any(it.violations for it in outcomes.values())
