"""Strict's two workers behind the router, each in its image, under its manifest's restrictions."""

import itertools
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pods
import pytest
from manifests import eventually
from pods import CLOCK, result

# Enough that chance does not leave a worker with fewer than two.
CALLERS = [f"caller{number}" for number in range(32)]
BUDGETS = {"speller": 2, "spender": 2}
TOKENS = pods.make_tokens(*CALLERS, *BUDGETS)


def make_worker(folder, ordinal):
    listen = f"--env=SNIPGATE_LISTEN={pods.address_of(ordinal)}:8470"
    return pods.worker(folder / "pod", TOKENS, listen, warm=0, ordinal=ordinal, budgets=BUDGETS)


@pytest.fixture(scope="module")
def workers(images, tmp_path_factory):
    with ExitStack() as stack:
        made = [stack.enter_context(make_worker(tmp_path_factory.mktemp("w"), n)) for n in (0, 1)]
        yield [worker.start() for worker in made]


@pytest.fixture(scope="module")
def router(workers, tmp_path_factory):
    with pods.router(tmp_path_factory.mktemp("router") / "pod") as pod:
        yield pod.start()


def new_id():
    return secrets.token_hex(8)


def holders(workers, caller, job):
    return [each for each in workers if each.ask(f"/v1/jobs/{job}", TOKENS[caller]).status == 200]


def home(router, workers, caller):
    """Runs a job through the router, and asks each worker whether it has it."""
    job = new_id()
    assert result(router.run(TOKENS[caller], "result = 1", job_id=job)) == 1
    [worker] = holders(workers, caller, job)
    return worker


def final_answer(router, token, job):
    return eventually(lambda: router.ask(f"/v1/jobs/{job}", token).json["answer"])


def routers_error(answer):
    assert "Snipgate-Api" not in answer.headers, answer.text
    assert answer.headers["Content-Type"] == "application/json"
    document = answer.json
    assert document["version"] == 1
    assert set(document["error"]) == {"type", "message", "retry"}
    assert document["error"]["retry"] == ("Retry-After" in answer.headers)
    return answer.status, document["error"]["type"], document["error"]["retry"]


UNREACHABLE = (502, "worker-unreachable", True)


@pytest.fixture(scope="module")
def homes(router, workers):
    return {caller: home(router, workers, caller) for caller in CALLERS}


def start_slow_run(pool, router, worker, caller, seconds):
    job = new_id()
    source = f"import time\ntime.sleep({seconds})\nresult = 1\n"
    answer = pool.submit(router.run, TOKENS[caller], source, job_id=job)
    eventually(lambda: worker.ask(f"/v1/jobs/{job}", TOKENS[caller]).json.get("state") == "running")
    return job, answer


def test_a_caller_keeps_its_worker_and_its_job_ids(router, workers, homes):
    assert set(homes.values()) == set(workers)
    for caller in CALLERS[:8]:
        token, job = TOKENS[caller], new_id()
        first = result(router.run(token, CLOCK, job_id=job))
        assert result(router.run(token, CLOCK, job_id=job)) == first
        assert holders([router, *workers], caller, job) == [router, homes[caller]]


def test_no_spelling_of_the_header_gets_a_second_budget(router, workers):
    caller = "speller"
    schemes = ["Bearer", "bearer", "BEARER", "bEaReR"]
    statuses = [
        router.run(None, CLOCK, {"Authorization": f"{scheme}{gap}{TOKENS[caller]}{end}"}).status
        for scheme, gap, end in itertools.product(schemes, [" ", "  ", "   "], ["", " \t"])
    ]
    assert statuses == [200] * BUDGETS[caller] + [429] * (len(statuses) - BUDGETS[caller])
    # The other worker does have a budget to give.
    assert sorted(each.run(TOKENS[caller], CLOCK).status for each in workers) == [200, 429]


def test_an_approver_releases_a_run_on_each_worker(router, workers, homes):
    for ordinal, worker in enumerate(workers):
        token = next(TOKENS[caller] for caller in CALLERS if homes[caller] is worker)
        held = router.run(token, "result = 7", profile="held").json
        path = f"/workers/{ordinal}/v1/approvals"
        [listed] = router.ask(path, TOKENS["approver"]).json["approvals"]
        assert (held["state"], listed["job_id"]) == ("held", held["job_id"])

        release = f"{path}/{listed['approval_id']}/release"
        assert router.ask(release, token, "").status == 403
        assert router.ask(release, TOKENS["approver"], "").status == 200
        assert final_answer(router, token, held["job_id"])["result"] == 7


def test_a_monitor_reaches_each_worker(router, workers):
    for ordinal in range(len(workers)):
        assert router.ask(f"/workers/{ordinal}/metrics", TOKENS["monitor"]).status == 200
        assert router.ask(f"/workers/{ordinal}/metrics").status == 401
    assert routers_error(router.ask("/workers/99/metrics", TOKENS["monitor"])) == UNREACHABLE


def test_a_killed_worker_gives_right_answers_or_errors_to_retry(router, workers, homes):
    spender = "spender"
    token, earlier = TOKENS[spender], new_id()
    victim = home(router, workers, spender)
    [survivor] = set(workers) - {victim}
    first = result(router.run(token, CLOCK, job_id=earlier))
    assert router.run(token, CLOCK).status == 429
    hit, spared = (next(c for c in CALLERS if homes[c] is each) for each in (victim, survivor))
    # A caller has one of the two slots, so the slow run is another's.
    sleeper = next(c for c in CALLERS if homes[c] is victim and c != hit)

    answers, done = {hit: [], spared: []}, threading.Event()

    def keep_asking(caller):
        while not done.wait(0.05):
            number = len(answers[caller])
            answers[caller].append(router.run(TOKENS[caller], f"result = {number} ** 2"))

    def await_more_answers():
        goals = {caller: len(seen) + 3 for caller, seen in answers.items()}
        eventually(lambda: all(len(answers[caller]) >= goals[caller] for caller in goals))

    with ThreadPoolExecutor(3) as pool, ExitStack() as stack:
        stack.callback(victim.start)
        stack.callback(done.set)
        askers = [pool.submit(keep_asking, caller) for caller in answers]
        job, slow = start_slow_run(pool, router, victim, sleeper, 100)
        await_more_answers()
        victim.podman("kill")
        victim.podman("wait")
        assert routers_error(slow.result()) == UNREACHABLE
        assert not holders([survivor], sleeper, job), "a POST was sent twice"
        await_more_answers()
        done.set()
        for asker in askers:
            asker.result()

        again = router.run(token, CLOCK, job_id=earlier)
        assert routers_error(again) == UNREACHABLE

    for number, answer in enumerate(answers[spared]):
        assert result(answer) == number**2
    for number, answer in enumerate(answers[hit]):
        if answer.status == 200:
            assert result(answer) == number**2
        else:
            assert routers_error(answer) == UNREACHABLE
    assert answers[hit][0].status == 200
    assert answers[hit][-1].status == 502

    # The worker is back, with its volume.
    assert final_answer(router, TOKENS[sleeper], job)["error"]["type"] == "worker-interrupted"
    assert result(router.run(token, CLOCK, job_id=earlier)) == first
    assert router.run(token, CLOCK).status == 429


@pytest.mark.parametrize(
    "path",
    ["v1/run", "v1/approvals/../run", "v1/approvals/%2e%2e/run", "v1/approvals/%252e%252e/run"],
)
def test_a_caller_cannot_name_its_worker(router, path):
    body = {"source": CLOCK, "profile": "open"}
    assert router.ask(f"/workers/0/{path}", TOKENS[CALLERS[0]], body).status == 404


def test_the_routers_errors_have_the_workers_shape(router):
    token = TOKENS[CALLERS[0]]
    too_long = {"Content-Length": str(2**25 + 1)}
    assert routers_error(router.ask("/v1/run", token, "", too_long)) == (
        413,
        "body-too-large",
        False,
    )
    assert routers_error(router.ask("/" + "a" * 20_000, token)) == (400, "bad-request", False)
    twice = {"authorization": "Bearer another"}
    assert routers_error(router.ask("/metrics", token, None, twice)) == (
        400,
        "bad-request",
        False,
    )


@pytest.mark.parametrize("size", [0, 2**24])
def test_a_workers_error_passes_unchanged(router, size):
    answer = router.ask("/v1/run", "not-a-token-of-anybody", " " * size)
    assert (answer.status, answer.headers["Snipgate-Api"]) == (401, "2"), answer.text


def test_stopping_lets_a_run_finish(router, homes):
    caller = CALLERS[0]
    stopped = [router, homes[caller]]
    with ThreadPoolExecutor(3) as pool:
        _, slow = start_slow_run(pool, router, homes[caller], caller, 5)
        list(pool.map(lambda pod: pod.podman("stop", "--time=120"), stopped))
    statuses = [pod.podman("wait") for pod in stopped]
    for pod in stopped:
        pod.start()
    assert (result(slow.result()), statuses) == (1, ["0\n", "0\n"])


def test_no_token_is_logged(router, workers, homes):
    logs = [pod.log() for pod in (router, *workers)]
    assert all("/v1/run" in log for log in logs)
    assert [name for name, token in TOKENS.items() if any(token in log for log in logs)] == []
