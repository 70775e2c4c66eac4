"""`snipgate mcp`, with what no well-behaved client sends."""

import contextlib
import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

TABLE = 'import pandas as pd\ndf = pd.DataFrame({"a": range(2)})'
LOOP = "df = None\nwhile True:\n    pass"
MCP = ("mcp", "--python", "/usr/bin/python3")


def line(method, number=None, **params):
    message = {"jsonrpc": "2.0", "method": method, "params": params}
    return json.dumps(message if number is None else {**message, "id": number}).encode() + b"\n"


def call(number, code, name="run_python"):
    return line("tools/call", number, name=name, arguments={"code": code})


def answers(gate, text, *words):
    done = subprocess.run(
        [gate.program, *MCP, *words], cwd=gate.folder, input=text, capture_output=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return [json.loads(it) for it in done.stdout.splitlines()]


@contextlib.contextmanager
def serving(gate):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([gate.program, *MCP], **pipes) as server:
        try:
            server.stdin.write(call(0, TABLE))
            assert not json.loads(server.stdout.readline())["result"]["isError"]
            yield server
        finally:
            server.kill()


MALFORMED = [
    (b"{", None, -32700),
    (b'"\xff"', None, -32700),
    (b"\0", None, -32700),
    (b"[" * 9_000, None, -32700),
    (line("ping", 1, many=[{}] * 1_000_000), None, -32600),
    (b"[" * 100_000 + b"]" * 100_000, None, -32600),
    (b" " * (17 << 20) + b"{}", None, -32600),
    (b"null", None, -32600),
    (b"[]", None, -32600),
    (b'{"id": 1, "method": "ping"}', 1, -32600),
    (b'{"jsonrpc": "2.0", "id": "a", "method": 1}', "a", -32600),
    (b'{"jsonrpc": "2.0", "id": {}, "method": "ping"}', None, -32600),
    (line("ping", "i" * 2_000_000), None, -32600),
    (line("prompts/list", 2), 2, -32601),
    (line("server/discover", 2), 2, -32602),
    (line("tools/call", 3, name="shell"), 3, -32602),
    (b'{"jsonrpc": "2.0", "id": 4, "method": "tools/call", "params": []}', 4, -32602),
]
UNANSWERED = [
    b"\r",
    line("notifications/initialized"),
    line("notifications/cancelled"),
    line("notifications/cancelled", requestId=[[99]]),
    line("tools/call", name="run_python", arguments={"code": LOOP}),
    b'{"jsonrpc": "2.0", "id": 5, "result": {}}',
]


def test_each_malformed_message_gets_its_error_and_the_server_goes_on(gate):
    text = b"\n".join([*(it[0] for it in MALFORMED), *UNANSWERED, line("ping", 9).strip()])
    *errors, last = answers(gate, text)
    assert [(it["id"], it["error"]["code"]) for it in errors] == [it[1:] for it in MALFORMED]
    assert last == {"jsonrpc": "2.0", "id": 9, "result": {}}


def test_bad_arguments_are_the_models_to_repair(gate):
    wrong = [None, {}, {"code": 1}, {"code": TABLE, "profile": "analysis"}]
    text = b"".join(line("tools/call", 1, name="run_python", arguments=it) for it in wrong)
    results = [it["result"] for it in answers(gate, text)]
    assert [(it["isError"], "`code`" in it["content"][0]["text"]) for it in results] == [
        (True, True)
    ] * len(wrong)


def test_the_signs_in_a_text_are_no_values(gate):
    code = "# " + '\\",[{' * 10_000
    (answer,) = answers(gate, call(1, code, "check_python"), "--profile", "analysis")
    assert not answer["result"]["isError"]


def test_the_version_is_agreed(gate):
    asked = ("2024-11-05", "1999", "2026-07-28")
    text = b"".join(line("initialize", 1, protocolVersion=it) for it in asked)
    agreed = [it["result"]["protocolVersion"] for it in answers(gate, text)]
    assert agreed == ["2024-11-05", "2025-11-25", "2025-11-25"]


def test_the_nearest_policy_is_not_used_and_the_last_call_is_answered(gate):
    gate.write("snipgate.toml", 'extends = "analysis"\n')
    calls = call(1, "import os") + call(2, TABLE)
    found = {it["id"]: it["result"] for it in answers(gate, calls, "--structured")}
    assert found[1]["structuredContent"]["status"] == "denied"
    assert found[2]["structuredContent"]["table"]["csv"] == "a\n0\n1\n"


def test_a_cancelled_run_ends_without_an_answer_and_holds_nothing_up(gate):
    with serving(gate) as server:
        server.stdin.write(call("a", LOOP) + call(1, TABLE, "check_python"))
        assert json.loads(server.stdout.readline())["id"] == 1
        server.stdin.write(line("notifications/cancelled", requestId="a") + call(2, TABLE))
        server.stdin.close()
        # Sooner than the loop's own time would be up.
        assert server.wait(25) == 0
        assert [json.loads(it)["id"] for it in server.stdout] == [2]


def test_runs_beyond_the_queue_are_refused(gate):
    calls = b"".join(call(number, LOOP) for number in range(65))
    cancels = b"".join(line("notifications/cancelled", requestId=number) for number in range(64))
    (only,) = answers(gate, calls + cancels)
    assert (only["id"], only["result"]["isError"]) == (64, True)


@pytest.mark.parametrize("how", ["signal", "closed output"])
def test_no_process_is_left(gate, how):
    with serving(gate) as server:
        server.stdin.write(call(1, LOOP))
        time.sleep(0.2)
        tasks = Path(f"/proc/{server.pid}/task")
        parents = [it for path in tasks.glob("*/children") for it in path.read_text().split()]
        if how == "signal":
            server.send_signal(signal.SIGTERM)
        else:
            server.stdout.close()
        assert server.wait(25) == 0
    assert parents
    assert not any(Path("/proc", it).exists() for it in parents)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--profile", "dta"], "no profile"),
        (["--input", "a=absent.csv"], "absent.csv"),
        (["--input", "a=ragged.csv"], "line 2"),
        (["--input", "a=-"], "standard input"),
        (["--max-answer-bytes", "1000"], "100000"),
        (["--file", "ragged.csv"], "reads no files"),
    ],
)
def test_a_bad_setting_stops_it_at_the_start(gate, words, cause):
    gate.write("ragged.csv", "a,b\n1,2,3\n4,5\n6,7\n")
    done = gate(*MCP, *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
