"""The life of a run and of a sandbox, with real processes."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from processes import children, is_gone, until

import snipgate

NUMBER = 'import pandas as pd\ndf = pd.DataFrame({"n": [n]})'
LOOP = "df = None\nwhile True:\n    pass"


def test_a_denied_snippet_and_a_failed_run_are_results(sandbox):
    refused = sandbox.run("import os\ndf = None")
    assert (refused.status, bool(refused), refused.df) == ("denied", False, None)
    assert refused.findings[0].rule == "forbidden-import"
    failed = sandbox.run("df = None\nraise KeyError('planted')")
    assert (failed.status, failed.error.type, failed.error.line) == ("error", "KeyError", 2)
    assert "planted" not in failed.feedback(preview=True) + repr(failed.to_dict())


def test_limits_and_the_seed_reach_the_run(sandbox):
    assert sandbox.run(LOOP, timeout=0.2).status == "timeout"
    assert sandbox.run("df = b'x' * 2**28", memory_mib=64).status == "memory"
    code = "import random\nn = random.random()\n" + NUMBER
    assert len({sandbox.run(code, seed=seed).csv for seed in (1, 1, 2)}) == 2


def test_the_interpreter_is_the_callers(sandbox):
    failed = sandbox.run("df = 1 / 0")
    assert f"Python {sys.version.split()[0]}" in failed.error.hint


def test_a_missing_interpreter_is_named():
    assert snipgate.run("df = None", python="/absent").status == "unavailable"
    with (
        pytest.raises(snipgate.UnavailableError, match="/absent"),
        snipgate.Sandbox(python="/absent"),
    ):
        pass


def test_results_do_not_cross_between_threads(sandbox):
    with ThreadPoolExecutor(6) as threads:
        tables = threads.map(lambda n: sandbox.run(NUMBER, inputs={"n": n}).csv, range(30))
    assert list(tables) == [f"n\n{n}\n" for n in range(30)]


def test_a_run_can_be_cancelled(sandbox):
    run = sandbox.start(LOOP)
    with pytest.raises(TimeoutError):
        run.wait(0.2)
    assert not run.done()
    run.cancel()
    assert run.wait().status == "cancelled"


def test_tasks_run_together_and_cancel_their_snippets():
    async def main():
        async with snipgate.Sandbox(pool_size=1) as sandbox:
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(sandbox.run_async(LOOP), 0.3)
            # The one interpreter is free again, long before the loop's time would be up.
            runs = [sandbox.run_async(NUMBER, inputs={"n": n}) for n in range(3)]
            return await asyncio.wait_for(asyncio.gather(*runs), 20)

    assert [it.df["n"][0] for it in asyncio.run(main())] == [0, 1, 2]


def test_closing_ends_every_run_and_process():
    before = children()
    with snipgate.Sandbox(pool_size=1) as sandbox:
        runs = [sandbox.start(LOOP) for _ in range(3)]
        assert children() > before
    assert [run.wait(0).status for run in runs] == ["cancelled"] * 3
    assert children() == before
    with pytest.raises(snipgate.UnavailableError, match="closed"):
        sandbox.run(NUMBER)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_leaves_the_parents_interpreters_alone(sandbox):
    sandbox.warm_up(2)
    before = children()
    looping = sandbox.start(LOOP)
    process = os.fork()
    if process == 0:
        try:
            with pytest.raises(snipgate.UnavailableError):
                looping.wait()
            result = sandbox.run(NUMBER, inputs={"n": 1})
            sandbox.close()
            os._exit(0 if result else 1)
        finally:
            os._exit(2)
    assert os.waitpid(process, 0)[1] == 0
    assert not looping.done()
    looping.cancel()
    assert children() == before
    assert not any(map(is_gone, before))
    assert sandbox.run(NUMBER, inputs={"n": 2})


SCRIPT = f"""
import sys, snipgate
assert snipgate.run({NUMBER!r}, inputs={{"n": 1}})
try:
    print("looping", flush=True)
    snipgate.run({LOOP!r})
except KeyboardInterrupt:
    print(snipgate.run({NUMBER!r}, inputs={{"n": 7}}).csv, end="")
"""


def test_ctrl_c_kills_the_snippet_and_nothing_outlives_the_caller():
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == "looping\n"
        parents = children(process.pid)
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=20) == ("n\n7\n", None)
    assert parents
    until(lambda: all(map(is_gone, parents)))
