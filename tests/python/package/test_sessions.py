"""Sessions from Python: their cells, their tool and their life, with real processes."""

import asyncio
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from processes import descendants, is_gone, until

import snipgate

LOOP = "print('looping', flush=True)\nwhile True:\n    pass"
# One call into C, which takes no interrupt.
STUCK = "print('stuck', flush=True)\nsum(range(10**15))"


def shown(result):
    assert result.ok, result.feedback()
    return [it.text for it in result.displays]


@pytest.fixture
def session():
    with snipgate.Session() as it:
        yield it


async def cancel_once_it_prints(session, code):
    printed = asyncio.Event()
    task = asyncio.create_task(session.run_async(code, on_output=lambda *_: printed.set()))
    await printed.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


def test_cells_build_on_each_other_until_a_reset():
    with snipgate.Session(inputs={"n": 2}, files={"data/a.txt": b"first"}) as session:
        assert shown(session.run("a = n + m", inputs={"m": 3}, files={"data/b/c.txt": b"x"})) == []
        assert (session.check("a").allowed, session.check("b").allowed) == (True, False)
        assert session.check("b", ["b"])
        assert shown(session.run("display(a)\nopen('data/b/c.txt').read()")) == ["5", "'x'"]
        session.reset()
        assert session.run("a").status == "denied"
        assert shown(session.run("n + m, open('data/a.txt').read()")) == ["(5, 'first')"]


def test_a_table_is_also_shown_as_html(session):
    result = session.run("display(1)\nt", inputs={"t": pd.DataFrame({"a": ["<b>"]})})
    plain, table = pickle.loads(pickle.dumps(result)).displays
    assert plain == snipgate.Display("1", None, None)
    assert (table.media_type, b"&lt;b&gt;" in table.content) == ("text/html", True)


def test_a_policy_a_seed_and_a_memory_limit_hold_for_the_session():
    policy = snipgate.Policy.from_profile("notebook")
    draws = set()
    for _ in range(2):
        with snipgate.Session(policy=policy, seed=1, memory_mib=64) as session:
            draws.update(shown(session.run("import random\nrandom.random()")))
            assert session.run("b = b'x' * 2**28").status == "memory"
    assert len(draws) == 1
    with pytest.raises(snipgate.PolicyError, match="not both"):
        snipgate.Session("notebook", policy=policy)


@pytest.mark.parametrize(
    "supplies",
    [
        {"inputs": {"t": object()}},
        {"inputs": {"t": b"a,b\n1,2,3\n4,5\n"}},
        {"inputs": {"no name": 1}},
        {"files": {"../a.txt": b""}},
        {"files": ["/absent/a.txt"]},
    ],
)
def test_a_bad_input_raises_and_costs_nothing(supplies):
    with pytest.raises(snipgate.InputError), snipgate.Session(**supplies) as session:
        session.run("1")
    with snipgate.Session() as session:
        session.run("a = 1")
        with pytest.raises(snipgate.InputError):
            session.run("a = 2", **supplies)
        assert shown(session.run("a")) == ["1"]


def test_a_missing_interpreter_is_named():
    assert snipgate.Session(python="/absent").run("1").status == "unavailable"
    with (
        pytest.raises(snipgate.UnavailableError, match="/absent"),
        snipgate.Session(python="/absent"),
    ):
        pass


def test_a_cell_is_checked_after_a_history(sandbox):
    history = ["import pandas as pd"]
    for check in (snipgate.check, sandbox.check, sandbox.policy.check):
        assert check("t = pd.DataFrame(n)", inputs=["n"], history=history)
        assert not check("pd.compat.os", history=iter(history))
        assert check("a = 1", history=[]) and not check("a = 1")
        with pytest.raises(TypeError, match="list of cells"):
            check("1", history=history[0])


def test_a_history_can_say_that_a_cell_completed():
    def allows(second):
        return snipgate.check("datetime.now()", history=["import datetime", second]).allowed

    cell = "from datetime import datetime"
    assert allows((cell, True)) and allows([cell.encode(), True])
    assert not allows((cell, False)) and not allows(cell)
    for wrong in ((cell, "error"), (cell,), (True, cell), None):
        with pytest.raises(TypeError, match="a text and a bool"):
            allows(wrong)


def test_cells_of_several_threads_run_one_at_a_time(session):
    session.run("n = 0")
    threads_before = threading.active_count()
    with ThreadPoolExecutor(4) as threads:
        counts = threads.map(lambda _: int(*shown(session.run("n += 1\nn"))), range(20))
    assert sorted(counts) == list(range(1, 21))
    assert threading.active_count() <= threads_before


def test_a_cancelled_task_keeps_the_variables():
    async def main():
        async with snipgate.Session() as session:
            await session.run_async("a = 1")
            await cancel_once_it_prints(session, LOOP)
            return await session.run_async("a")

    result = asyncio.run(main())
    assert (shown(result), result.state_lost) == (["1"], False)


def test_a_cancelled_cell_that_was_waiting_never_runs(session):
    async def main():
        looping = asyncio.create_task(session.run_async("a = 1\n" + LOOP))
        waiting = asyncio.create_task(session.run_async("a = 2"))
        await asyncio.sleep(0)
        waiting.cancel()
        await asyncio.wait([waiting])
        assert not looping.done()
        looping.cancel()
        await asyncio.wait([looping])

    session.run("a = 1")
    asyncio.run(main())
    assert shown(session.run("a")) == ["1"]


def test_a_loss_that_a_cancelled_task_never_saw_is_told_next(session):
    session.run("a = 1")
    asyncio.run(cancel_once_it_prints(session, STUCK))
    answer = session.tool().answer({"code": "a"})
    assert (answer.result.status, answer.result.state_lost) == ("denied", True)
    assert "lost its variables" in answer.text
    assert not session.run("1").state_lost


def test_closing_ends_its_cells_and_leaves_other_sessions_alone(session):
    async def main():
        other, printed = snipgate.Session(), asyncio.Event()
        cells = [other.run_async(LOOP, on_output=lambda *_: printed.set()) for _ in range(2)]
        results = asyncio.gather(*cells)
        await printed.wait()
        other.close()
        other.close()
        assert [it.status for it in await results] == ["cancelled", "unavailable"]
        for use in (lambda: other.run("1"), lambda: other.check("1"), other.reset, other.tool):
            with pytest.raises(snipgate.UnavailableError, match="closed"):
                use()

    session.run("a = 1")
    asyncio.run(main())
    assert shown(session.run("a")) == ["1"]


def test_a_dropped_session_ends_even_if_its_function_refers_to_it():
    class Agent:
        def __init__(self):
            self.session = snipgate.Session(functions={"one": self.one})

        def one(self):
            return 1

    threads = set(threading.enumerate())
    agent = Agent()
    assert shown(agent.session.run("one()")) == ["1"]
    (thread,) = set(threading.enumerate()) - threads
    processes, reference = descendants(), weakref.ref(agent)
    del agent
    until(lambda: gc.collect() is not None and reference() is None)
    thread.join(60)
    assert not thread.is_alive()
    assert any(map(is_gone, processes))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_can_neither_use_nor_end_the_session(session):
    session.run("a = 1")
    process = os.fork()
    if process == 0:
        try:
            with pytest.raises(snipgate.UnavailableError, match="belongs to"):
                session.run("a = 2")
            session.close()
            with snipgate.Session("data") as own:
                os._exit(0 if own.run("b = 1") else 1)
        finally:
            os._exit(2)
    assert os.waitpid(process, 0)[1] == 0
    assert shown(session.run("a")) == ["1"]


SCRIPT = f"""
import threading, snipgate
session = snipgate.Session()
session.run("a = 7")
try:
    session.run({LOOP!r}, on_output=lambda _, text: print(text, end="", flush=True))
except KeyboardInterrupt:
    print(session.run("a").displays[0].text)
# The program ends while a cell waits for a function that never returns.
called = threading.Event()
functions = {{"hang": lambda: called.set() or threading.Event().wait()}}
threading.Thread(target=lambda: session.run("hang()", functions=functions), daemon=True).start()
assert called.wait(15)
"""


def test_ctrl_c_keeps_the_variables_and_nothing_outlives_the_program():
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == "looping\n"
        started = descendants(process.pid)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=20) == ("7\n", None)
    assert started and process.returncode == 0
    until(lambda: all(map(is_gone, started)))


def test_the_tool_describes_what_the_session_was_given(session):
    def rate(currency: str) -> float:
        """Dollars for one unit."""

    inputs = {"sales": pd.DataFrame({"amount": [1]}), "costs": b"cost\n2\n"}
    session.run("1", inputs=inputs, files={"data/a.txt": b""}, functions={"rate": rate})
    description = session.tool().description
    for words in ('"amount"', '"cost"', "data/a.txt", "rate(currency: str) -> float", "Dollars"):
        assert words in description
    assert snipgate.Session().tool().description != snipgate.Tool("notebook").description


def test_parallel_tool_calls_run_in_order_and_bring_only_their_own_figures(session):
    tool = session.tool(name="python")
    chart = "import matplotlib.pyplot as plt\nplt.figure(figsize=(1, 1)).gca().plot(seen);"
    cells = ["seen = []", *(f"seen.append({n})" for n in range(5)), chart, "seen"]

    async def main():
        return await asyncio.gather(*(tool.answer_async({"code": it}) for it in cells))

    *_, drawn, last = asyncio.run(main())
    assert [it["type"] for it in drawn.anthropic("1")["content"]] == ["text", "image"]
    assert ("[0, 1, 2, 3, 4]" in last.text, last.figures) == (True, ())
    assert tool.openai()["function"]["name"] == "python"
