"""Sessions on the remote backend: against a worker, and through a proxy that loses things."""

import asyncio

import pytest
from server import LIGHT, SLEEP, TOKEN, eventually, fake_worker

pytestmark = pytest.mark.unsanitized
OURS = {"Snipgate-Api": "2"}


@pytest.fixture
def connect(gate):
    import snipgate

    policy = gate.folder / gate.write("light.toml", LIGHT)
    return lambda url, **more: snipgate.Session(policy=policy, worker=url, token=TOKEN, **more)


def shown(result):
    assert result.ok, result.feedback()
    return [it.text for it in result.displays]


def proxy_to(choose, intercept=lambda request, reply: reply):
    def handle(request):
        if isinstance(request, str):
            method = (
                "DELETE" if "/sessions/" in request else "POST" if "cancel" in request else "GET"
            )
            response = choose()(method, request)
        else:
            response = choose()("POST", "/v1/run" if "job_id" in request else "/v1/check", request)
        return intercept(request, (response.status, OURS, response.body))

    return fake_worker(handle)


def test_cells_run_on_the_worker_and_closing_deletes_the_session(connect, serve):
    worker, printed = serve(), []
    with connect(worker.url, inputs={"n": 2}, files={"d/a.txt": b"x"}) as session:
        assert session.run("a = open('d/a.txt').read() * n\n1 / 0").error.line == 2
        assert session.run("type Number = int").status == "denied"
        assert shown(session.run("a * m", inputs={"m": 2})) == ["'xxxx'"]
        late = session.run(SLEEP, timeout=0.2)
        assert not late.state_lost and len(late.notices) == len(set(late.notices))
        session.run("print(a)", on_output=lambda *piece: printed.append(piece))
        assert printed == [("stdout", "xx\n")]
        assert len(worker("GET", "/v1/sessions")["sessions"]) == 1
    assert worker("GET", "/v1/sessions")["sessions"] == []
    assert [it["cell"] for it in worker.records()] == [1, 2, 3, 4, 5]


def test_a_loss_is_told_once_and_the_inputs_come_again(connect, serve):
    first = serve()
    first.command += ["--listen", f"127.0.0.1:{first.port}"]
    with connect(first.url, inputs={"n": 7}) as session:
        killed = session.run("a = n\nsum(range(10**15))", timeout=0.2)
        assert (killed.status, killed.state_lost, len(killed.notices)) == ("timeout", True, 1)
        assert not session.run("a = n").state_lost
        first.restart()
        denied = session.run("a")
        assert (denied.status, denied.state_lost, len(denied.notices)) == ("denied", True, 1)
        assert shown(session.run("n")) == ["7"]
    assert "a" not in [it["source"] for it in first.records()]


def test_another_worker_runs_nothing_of_a_session_that_it_has_not_seen(connect, serve, worker):
    workers = [serve()]
    with proxy_to(lambda: workers[-1]) as url, connect(url) as session:
        session.run("len = lambda _: 0")
        workers.append(worker)
        moved = session.run("len('moved')")
        assert shown(moved) == ["5"] and moved.state_lost and len(moved.notices) == 1
    assert [it["cell"] for it in worker.records() if it["source"] == "len('moved')"] == [1]


def test_a_lost_answer_is_fetched_again_and_an_unusable_one_loses_the_state(connect, worker):
    seen = []

    def intercept(request, reply):
        source = request.get("source") if isinstance(request, dict) else None
        seen.append(source)
        if source == "n += 1" and seen.count(source) == 1:
            return None
        return (200, OURS, {}) if source == "n += 2" else reply

    with proxy_to(lambda: worker, intercept) as url, connect(url) as session:
        assert shown(session.run("n = 0")) == shown(session.run("n += 1")) == []
        assert shown(session.run("n")) == ["1"] and seen.count("n += 1") == 2
        unknown = session.run("n += 2")
        assert (unknown.error.type, unknown.state_lost) == ("worker-answer", True)
        assert session.run("n").status == "denied"


def test_a_refusal_and_a_cancellation_keep_the_variables(connect, serve):
    worker = serve("--session-mib", "1")

    async def cancel(session):
        task = asyncio.create_task(session.run_async(SLEEP))
        await asyncio.to_thread(eventually, lambda: len(worker.records()) == 3)
        task.cancel()
        await asyncio.wait([task])

    with connect(worker.url) as session:
        session.run("a = 1")
        refused = session.run("a = 2", inputs={"large": "x" * (2 << 20)})
        assert "session-quota" in refused.error.message and not refused.state_lost
        asyncio.run(cancel(session))
        after = session.run("a")
        assert shown(after) == ["1"] and not after.state_lost
    assert worker.records()[2]["status"] == "cancelled"


def test_a_worker_from_before_sessions_is_named_as_such(connect):
    with fake_worker(lambda _: (200, {"Snipgate-Api": "1"}, {})) as url:
        error = connect(url).run("1").error
    assert error.type == "worker-too-old" and "no sessions" in error.message
