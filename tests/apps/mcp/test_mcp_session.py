"""`snipgate mcp --session`."""

import contextlib
import json
import time
from pathlib import Path

import pytest
from mcp_connection import WIDE, blocks, text_of

LOOP = "while True:\n    pass"
# One operation, which no interrupt ends.
STUCK = "sum(range(10 ** 15))"


@pytest.fixture
def open_session(connect):
    return lambda *words, **options: connect(
        "--session", "--structured", *words, policy=WIDE, **options
    )


def shown(result):
    assert not result["isError"], text_of(result)
    return [it["text"] for it in result["structuredContent"]["displays"]]


def send(client, method, number=None, **params):
    message = {"jsonrpc": "2.0", "method": method, "params": params}
    message |= {} if number is None else {"id": number}
    print(json.dumps(message), file=client.server.stdin, flush=True)


def send_call(client, number, code, name="run_python"):
    arguments = {} if code is None else {"code": code}
    send(client, "tools/call", number, name=name, arguments=arguments)


def receive(client):
    return json.loads(client.server.stdout.readline())


def processes_under(pid):
    found = []
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            found += path.read_text().split()
    return found + [it for child in found for it in processes_under(child)]


def start_busy_call(client, number, code):
    """Returns when the cell has used CPU time, so that it has surely begun."""
    stats = [Path("/proc", it, "stat") for it in processes_under(client.server.pid)]

    def ticks():
        total = 0
        for stat in stats:
            with contextlib.suppress(OSError):
                total += int(stat.read_text().rpartition(")")[2].split()[11])
        return total

    before = ticks()
    send_call(client, number, code)
    deadline = time.monotonic() + 60
    while ticks() < before + 20:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_without_the_option_nothing_is_shared_and_values_are_shown(connect):
    client = connect("--structured", policy=WIDE)
    assert list(client.tools) == ["check_python", "run_python"]
    assert client.tools["run_python"]["annotations"]["readOnlyHint"]
    result = client.call("a = 6\na * 7")
    assert (shown(result), "> 42\n" in text_of(result)) == (["42"], True)
    assert client.call("a")["structuredContent"]["status"] == "denied"
    assert client.ask("tools/call", name="reset_python")["error"]["code"] == -32602


def test_the_tools_offer_only_what_is_installed(connect):
    client = connect(policy='extends = "data"\nimports.allow = ["zq_absent", "yaml"]')
    for tool in client.tools.values():
        assert "`yaml`" in tool["description"] and "zq_absent" not in tool["description"]


def test_the_default_profile_shows_figures_and_files_once(connect):
    client = connect("--session", "--structured")
    checked = client.call("1", "check_python")
    assert checked["structuredContent"]["policy"]["name"] == "notebook"
    draw = "plt.figure(figsize=(1, 1)).gca().plot([1, 2]);"
    first = client.call(f"import matplotlib.pyplot as plt\nopen('a.txt', 'w').write('one')\n{draw}")
    assert len(client.call("1")["content"]) == 1
    second = client.call(f"open('a.txt', 'w').write('two')\n{draw}")
    for result, text, figure in [(first, b"one", "figure-1.png"), (second, b"two", "figure-2.png")]:
        uris = {it["name"]: it["uri"] for it in result["structuredContent"]["resources"]}
        assert (set(uris), len(blocks(result, "image"))) == ({"a.txt", figure}, 1)
        assert client.read(uris["a.txt"]) == text


@pytest.mark.parametrize("revision", ["2024-11-05", "2026-07-28"])
def test_a_reset_leaves_only_what_was_supplied(gate, open_session, revision):
    gate.write("data/a.txt", "first")
    client = open_session("--file", "data", "--value", "n=1", revision=revision)
    hints = {name: it["annotations"] for name, it in client.tools.items()}
    assert [it["readOnlyHint"] for it in hints.values()] == [True, False, False]
    assert hints["reset_python"]["destructiveHint"]
    assert "afresh" not in client.tools["run_python"]["description"]
    assert '"data/a.txt"' in client.tools["run_python"]["description"]
    shown(client.call("a = n = 2\nwith open('data/a.txt', 'w') as file:\n    file.write('second')"))
    assert client.call("a", "reset_python")["isError"]
    assert shown(client.call("a, n, open('data/a.txt').read()")) == ["(2, 2, 'second')"]
    reset = client.ask("tools/call", name="reset_python")["result"]
    assert (reset["isError"], reset["structuredContent"]["status"]) == (False, "ok")
    assert client.call("a", "check_python")["isError"]
    assert shown(client.call("n, open('data/a.txt').read()")) == ["(1, 'first')"]
    assert (gate.folder / "data/a.txt").read_text() == "first"


def test_calls_that_are_sent_at_once_run_in_their_order(open_session):
    client = open_session()
    calls = [("seen = []",), *((f"seen.append({it})",) for it in range(100))]
    calls += [("seen", "check_python"), ("seen == list(range(100))",), (None, "reset_python")]
    calls += [("seen", "check_python")]
    for number, call in enumerate(calls):
        send_call(client, number, *call)
    client.server.stdin.close()
    replies = [json.loads(line) for line in client.server.stdout]
    assert [it["id"] for it in replies] == list(range(len(calls)))
    assert [it["id"] for it in replies if it["result"]["isError"]] == [len(calls) - 1]
    assert shown(replies[-3]["result"]) == ["True"]
    assert client.server.wait(60) == 0


def test_a_cancellation_keeps_the_variables_and_a_waiting_call_never_runs(open_session):
    client = open_session()
    client.call("a = 1")
    start_busy_call(client, 1, "b = 2\n" + LOOP)
    send_call(client, 2, "a = 3")
    send_call(client, 3, None, "reset_python")
    for number in (3, 2, 1):
        send(client, "notifications/cancelled", requestId=number)
    result = client.call("a, b")
    assert (shown(result), result["structuredContent"]["state_lost"]) == (["(1, 2)"], False)


def test_a_loss_in_a_cancelled_call_is_told_by_the_next_answer(open_session):
    client = open_session()
    client.call("a = 7")
    start_busy_call(client, 1, STUCK)
    send(client, "notifications/cancelled", requestId=1)
    assert "state was lost" in text_of(client.call("a", "check_python"))
    result = client.call("a")
    assert "state was lost" in text_of(result)
    assert result["structuredContent"]["state_lost"]
    assert not client.call("1")["structuredContent"]["state_lost"]


def test_a_loss_is_told_again_if_the_client_had_given_up_on_the_answer(open_session):
    client = open_session("--timeout", "2")
    client.call("a = 7")
    send_call(client, 1, STUCK)
    lost = receive(client)["result"]
    assert lost["structuredContent"]["state_lost"]
    assert lost["structuredContent"]["notices"][0] in text_of(lost)
    send(client, "notifications/cancelled", requestId=1)
    assert "state was lost" in text_of(client.call("1"))


def test_long_displays_fit_and_can_be_read_whole(open_session):
    client = open_session(limit=100_000)
    result = client.call("for sign in 'abc':\n    display(sign * 30_000)\n'last'")
    assert "> 'last'" in text_of(result)
    links = {it["name"]: it["uri"] for it in reversed(blocks(result, "resource_link"))}
    whole = client.read(links["answer.txt"]).decode()
    assert all(sign * 30_000 in whole for sign in "abc")
    assert "displays" in result["structuredContent"]["left_out"]
    assert len(json.loads(client.read(links["document.json"]))["displays"]) == 4


def test_no_process_outlives_the_server(open_session):
    client = open_session()
    client.call("a = 1")
    processes = processes_under(client.server.pid)
    start_busy_call(client, 1, LOOP)
    client.server.terminate()
    assert client.server.wait(60) == 0
    assert processes and not any(Path("/proc", it).exists() for it in processes)
