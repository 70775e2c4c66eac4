"""The executor for smolagents, called as its CodeAgent calls it, and by a real one if installed."""

import pandas as pd
import pytest

import snipgate
from snipgate.smolagents import CellError, SnipgateExecutor

SALES = pd.DataFrame({"region": ["north", "south", "north"], "amount": [3, 4, 5]})


class Tool:
    def __init__(self, function, **inputs):
        self.function = function
        self.inputs = {name: {"type": kind} for name, kind in inputs.items()}

    def __call__(self, **arguments):
        return self.function(**arguments)


FINAL = {"final_answer": Tool(lambda answer: answer, answer="any")}


@pytest.fixture
def executor():
    it = SnipgateExecutor()
    it.send_variables({"sales": SALES})
    it.send_tools(FINAL)
    yield it
    it.cleanup()


def test_a_step_gives_its_logs_and_its_last_value(executor):
    step = executor("total = int(sales.amount.sum())\nprint('one')\ndisplay(2)\ntotal")
    assert (step.logs, step.output, step.is_final_answer) == ("one\n2\n", "12", False)
    with pytest.raises(CellError, match=r"(?s)ZeroDivisionError, line 2.*before"):
        executor("print('before')\ntotal / 0")
    with pytest.raises(CellError, match="forbidden-import"):
        executor("import socket")


@pytest.mark.parametrize("handler", ["Exception", ""])
def test_the_final_answer_ends_the_step(executor, handler):
    sent = []
    executor.send_tools(FINAL | {"send": Tool(lambda: sent.append(1))})
    step = executor(f"try:\n    final_answer(None)\nexcept {handler}:\n    pass\nsend()")
    assert (step.output, step.is_final_answer, sent) == (None, True, [])
    assert not executor("sales").is_final_answer


def test_the_final_answer_may_be_a_table(executor):
    step = executor("final_answer(answer=sales.groupby('region').sum())")
    pd.testing.assert_frame_equal(step.output, SALES.groupby("region").sum())


def test_a_tool_gets_only_its_own_inputs_and_only_while_the_agent_has_it(executor):
    executor.send_tools({"helper": Tool(lambda task, max_steps=1: task, task="string")})
    assert executor("helper('a')").output == "'a'"
    for call in ("helper(1)", "helper('a', max_steps=99)"):
        with pytest.raises(CellError, match="TypeError"):
            executor(call)
    executor.send_tools(FINAL)
    with pytest.raises(CellError, match="no longer has"):
        executor("helper('a')")


def test_no_step_erases_a_tool(executor):
    with pytest.raises(CellError, match="`final_answer` is a tool"):
        executor("final_answer = 1")
    assert executor("final_answer(dict(final_answer=2))").output == {"final_answer": 2}


def test_a_bad_variable_is_the_hosts_error(executor):
    with pytest.raises(snipgate.InputError, match="`picture`"):
        executor.send_variables({"picture": object()})


def test_with_a_real_agent():
    smolagents = pytest.importorskip("smolagents")

    def agent_for(*steps, **options):
        script = iter(steps)

        class Scripted(smolagents.Model):
            def generate(self, *_, **__):
                return smolagents.ChatMessage("assistant", f"<code>\n{next(script)}\n</code>")

        options = {"tools": [], "verbosity_level": -1} | options
        return smolagents.CodeAgent(model=Scripted(), executor=SnipgateExecutor(), **options)

    @smolagents.tool
    def rate(currency: str, fee: float | None = None) -> float:
        """Dollars for one unit.

        Args:
            currency: Its code.
            fee: What the bank keeps.
        """
        return {"EUR": 2.0}[currency] - (fee or 0)

    helper = agent_for("final_answer(len(rows))", name="counter", description="Counts rows.")
    steps = [
        "import subprocess",
        "print('trying')\nrate('XXX')",
        "sales['usd'] = sales.amount * rate(currency='EUR')\nprint(sales.usd.sum())",
        "counter('Count.', additional_args={'rows': [1, 2, 3]})",
        "try:\n    final_answer(sales)\nexcept Exception:\n    final_answer('caught')",
    ]
    with helper, agent_for(*steps, tools=[rate], managed_agents=[helper]) as agent:
        table = agent.run("Convert.", additional_args={"sales": SALES})
    assert table["usd"].tolist() == [6, 8, 10]
    refused, failed, printed, managed, _ = agent.memory.steps[1:]
    assert "forbidden-import" in str(refused.error)
    assert "KeyError" in str(failed.error) and "trying" in str(failed.error)
    assert "24.0" in printed.observations
    assert "'counter':\\n3" in managed.observations
