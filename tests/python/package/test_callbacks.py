"""Host functions and streamed output: where they run, what they get, and how they fail."""

import asyncio
import contextvars
import datetime
import enum
import functools
import socket
import sqlite3
import threading
from collections.abc import Sequence
from typing import Annotated, Literal

import pandas as pd
import pytest

import snipgate

user = contextvars.ContextVar("user", default="nobody")


@pytest.fixture(scope="module")
def session():
    with snipgate.Session() as it:
        yield it


@pytest.fixture
def value_of(session):
    def run(code, **functions):
        result = session.run(code, functions=functions)
        return result.displays[-1].text if result else result.error.detail

    return run


def as_ada(work):
    context = contextvars.copy_context()
    context.run(user.set, "ada")
    return context.run(work)


def test_a_function_runs_in_the_callers_thread_and_context(value_of):
    connection = sqlite3.connect(":memory:")

    def query():
        return connection.execute("select ?", [user.get()]).fetchone()

    assert as_ada(lambda: value_of("query()", query=query)) == "('ada',)"
    connection.close()


def test_async_functions_share_one_loop_under_a_plain_run(value_of):
    loops = set()

    async def who():
        loops.add(asyncio.get_running_loop())
        return user.get()

    async def as_in_a_notebook():
        return value_of("who()", who=lambda: who())

    assert as_ada(lambda: value_of("who()", who=who)) == "'ada'"
    assert asyncio.run(as_in_a_notebook()) == "'nobody'"
    assert len(loops) == 1


def test_an_async_function_may_block_on_another_run(value_of, sandbox):
    async def one():
        return 1

    async def outer():
        code = "import pandas as pd\ndf = pd.DataFrame({'n': [one()]})"
        return sandbox.run(code, functions={"one": one}).csv

    assert value_of("outer()", outer=outer) == repr("n\n1\n")


def test_under_asyncio_no_function_blocks_the_callers_loop(session):
    async def main():
        loop = asyncio.get_running_loop()

        async def is_here():
            return asyncio.get_running_loop() is loop

        def needs_the_loop():
            return asyncio.run_coroutine_threadsafe(is_here(), loop).result(60), user.get()

        functions = {"is_here": is_here, "needs_the_loop": needs_the_loop}
        return await session.run_async("is_here(), needs_the_loop()", functions=functions)

    result = as_ada(lambda: asyncio.run(main()))
    assert result.displays[0].text == "(True, (True, 'ada'))"
    assert [(it.function, it.ok) for it in result.calls] == [
        ("is_here", True),
        ("needs_the_loop", True),
    ]


def test_every_one_off_run_takes_functions(sandbox):
    code = "import pandas as pd\ndf = pd.DataFrame({'n': [twice(2)]})"
    given = {"functions": {"twice": lambda n: 2 * n}}
    results = [
        snipgate.run(code, **given),
        asyncio.run(snipgate.run_async(code, **given)),
        sandbox.run(code, **given),
        sandbox.start(code, **given).wait(),
        asyncio.run(sandbox.run_async(code, **given)),
        snipgate.Tool(sandbox=sandbox, **given).answer({"code": code}).result,
    ]
    assert [it.csv for it in results] == ["n\n4\n"] * 6


def test_tables_keep_their_index_both_ways(session):
    table = pd.DataFrame({"a": [1, 2], 7: [0.5, None]}, pd.Index(["x", "y"], name="a"))
    got = []

    def echo(it: pd.DataFrame | pd.Series):
        got.append(it)
        return it

    code = "echo(t).equals(t), echo(t[7]).equals(t[7])"
    result = session.run(code, inputs={"t": table}, functions={"echo": echo})
    assert result.displays[0].text == "(True, True)"
    pd.testing.assert_frame_equal(got[0], table)
    pd.testing.assert_series_equal(got[1], table[7])


def test_the_numbers_in_a_mixed_row_stay_numbers(value_of):
    code = "import pandas as pd\ntwice(pd.DataFrame({'k': ['a'], 'n': [3]}).iloc[0])"
    assert value_of(code, twice=lambda row: row["n"] * 2) == "6"


@pytest.mark.parametrize(
    "value", [{1: (2.5, None)}, float("inf"), datetime.date(2031, 1, 2), b"a,b\n", "\ud800", 2**70]
)
def test_a_result_arrives_as_it_is(value_of, value):
    assert value_of("[get()]", get=lambda: value) == repr([value])


def test_a_result_that_cannot_be_passed_is_named(value_of):
    assert "`get` cannot be passed: a value of type object" in value_of("get()", get=object)


class Side(enum.Enum):
    BUY = "buy"


ARGUMENTS = [
    (str, "'a'", "a", "1"),
    (int, "1", 1, "True"),
    (int, "1", 1, "1.0"),
    (float, "1", 1, "'1'"),
    (bool, "True", True, "1"),
    (None, "None", None, "0"),
    (list, "(1, 'a')", [1, "a"], "'ab'"),
    (list[int], "[1]", [1], "[1, 'a']"),
    (Sequence[str], "['a']", ["a"], "'a'"),
    (tuple[int, str], "(1, 'a')", (1, "a"), "(1, 'a', 2)"),
    (set, "{1}", {1}, "[[1]]"),
    (dict[str, list[int]], "{'a': [1]}", {"a": [1]}, "{'a': [None]}"),
    (dict[int, str], "{1: 'a'}", {1: "a"}, "{'x': 'a'}"),
    (int | None, "None", None, "'a'"),
    (Literal["a", 1], "1", 1, "True"),
    (Side, "'buy'", Side.BUY, "'sell'"),
    (Annotated[str, "about"], "'a'", "a", "1"),
    ("list[Side] | None", "['buy']", [Side.BUY], "[1]"),
    # As with an import that only a type checker sees.
    ("DataFrame | None", "None", None, "{'a': [1]}"),
    ("list[Absent]", "[1]", [1], "1"),
]


@pytest.mark.parametrize(("annotation", "good", "arrived", "bad"), ARGUMENTS, ids=str)
def test_an_argument_must_fit_its_annotation(value_of, annotation, good, arrived, bad):
    got = []

    def take(it: annotation):
        got.append(it)

    assert value_of(f"take({bad})", take=take).startswith("TypeError: take(): argument 'it' must")
    assert value_of(f"[take(it={good})]") == "[None]"
    assert got == [arrived]


@pytest.mark.parametrize(
    "arguments", ["", "1, 2, 'x'", "1, a=1", "1, other='x'", "1, tenant=2", "1, self=2"]
)
def test_arguments_must_fit_the_signature(value_of, arguments):
    class Store:
        def load(self, a, *more: int, tenant, **rest: int):
            return [a, more, tenant, rest]

    load = functools.partial(Store().load, tenant=1)
    assert value_of(f"load({arguments})", load=load).startswith("TypeError")
    assert value_of("load(1, 2, b=3)") == "[1, (2,), 1, {'b': 3}]"


def test_an_exception_arrives_as_its_nearest_builtin(value_of):
    class UnknownError(KeyError):
        pass

    async def find(name):
        raise UnknownError(name)

    async def leave():
        raise SystemExit(1)

    assert value_of("find('x')", find=find) == "KeyError: 'x'"
    assert value_of("leave()", leave=leave).startswith("RuntimeError")
    assert value_of("try:\n    find('x')\nexcept LookupError:\n    display(1)") == "1"


def test_ctrl_c_in_a_function_reaches_the_caller(value_of):
    def slow():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        value_of("kept = 1\nslow()", slow=slow)
    assert value_of("kept") == "1"


def test_a_function_that_outlasts_the_deadline_hangs_nothing(session):
    released, cancelled = threading.Event(), threading.Event()

    async def wait_async():
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    session.run("kept = 2", functions={"wait": released.wait, "wait_async": wait_async})
    try:
        assert asyncio.run(session.run_async("wait()", timeout=0.2)).status == "timeout"
        assert session.run("wait_async()", timeout=1).status == "timeout"
        assert cancelled.wait(60)
    finally:
        released.set()
    assert session.run("kept").displays[0].text == "2"


def test_a_function_cannot_use_its_own_session(session, value_of):
    async def from_a_thread():
        await asyncio.to_thread(session.run, "1")

    uses = [lambda: session.run("1"), lambda: session.run_async("1"), from_a_thread]
    for use in (*uses, session.reset, session.close):
        assert "cannot use the session whose cell is waiting" in value_of("use()", use=use)
    assert value_of("1") == "1"


def test_the_description_shows_no_default_and_nothing_that_the_host_fixed():
    def search(
        words: Annotated[list[str], "planted"], key="planted", exact=False, *, tenant
    ) -> pd.DataFrame:
        """Finds orders."""

    functions = {"search": functools.partial(search, tenant="planted"), "most": max}
    description = snipgate.Tool(functions=functions).description
    assert "search(words: list[str], key=..., exact=False) -> DataFrame" in description
    assert "most(*args, **kwargs)`" in description
    assert "Finds orders." in description and "planted" not in description


@pytest.mark.parametrize(
    ("functions", "error"),
    [({"f": 1}, snipgate.InputError), ({"a b": len}, snipgate.InputError), ([len], TypeError)],
)
def test_bad_functions_are_refused_at_once(functions, error):
    with pytest.raises(error):
        snipgate.Session(functions=functions)


def test_a_worker_takes_no_functions():
    with socket.create_server(("127.0.0.1", 0)) as server:
        worker = {"worker": f"http://127.0.0.1:{server.getsockname()[1]}", "token": "t"}
        given = {"functions": {"f": len}}
        for use in (
            lambda: snipgate.Session(**worker, **given),
            lambda: snipgate.Sandbox(**worker).run("1", **given),
            lambda: snipgate.Tool(sandbox=snipgate.Sandbox(**worker), **given),
        ):
            with pytest.raises(snipgate.InputError, match="`worker` cannot call"):
                use()


TALK = "import warnings\nprint('one')\nwarnings.warn('two')\nprint('three')"


def test_printed_text_is_streamed_with_its_stream(session):
    pieces = []

    def listen(stream, text):
        pieces.append((stream, text))

    async def listen_async(stream, text):
        await asyncio.sleep(0)
        listen(stream, text)

    for listener in (listen, listen_async):
        for run in (
            functools.partial(snipgate.run, TALK, "notebook"),
            lambda **it: asyncio.run(snipgate.run_async(TALK, "notebook", **it)),
        ):
            pieces.clear()
            result = run(on_output=listener)
            assert "two" in result.stderr
            for stream in ("stdout", "stderr"):
                assert "".join(text for it, text in pieces if it == stream) == vars(result)[stream]


def test_text_comes_while_the_cell_runs_and_a_listeners_exception_stops_it(session):
    def listen(_stream, text):
        raise TimeoutError(text)

    loop = "kept = 3\nprint('one')\nwhile True:\n    pass"
    with pytest.raises(TimeoutError, match="one"):
        session.run(loop, on_output=listen)
    with pytest.raises(TimeoutError, match="one"):
        asyncio.run(session.run_async(loop, on_output=listen))
    assert session.run("kept").displays[0].text == "3"
