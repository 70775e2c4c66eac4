"""The adapters, against the packages of LangChain and of the providers."""

import asyncio

import anthropic.types
import openai.types.chat
import openai.types.responses
import pandas as pd
import pytest
from langchain_core.messages import ImageContentBlock
from langchain_core.utils.function_calling import convert_to_openai_tool
from openai.types.responses.response_input_item_param import FunctionCallOutput
from pydantic import TypeAdapter

import snipgate

CHART = "import matplotlib.pyplot as plt\nplt.figure(figsize=(1, 1)).gca().plot([1, 2])"
SUM = 'df = sales.groupby("region").sum()'


@pytest.fixture(scope="module")
def tool():
    sales = pd.DataFrame({"region": ["north", "south", "north"], "amount": [3, 4, 5]})
    return snipgate.Tool(inputs={"sales": sales})


def call_with(**arguments):
    return {"type": "tool_call", "id": "1", "name": "run_python", "args": arguments}


def test_langchain_gets_messages_with_the_result(tool):
    adapted = tool.langchain()
    described = convert_to_openai_tool(adapted)["function"]
    assert (described["name"], described["parameters"]) == ("run_python", tool.parameters)
    assert described["description"] == tool.description
    call = call_with(code=SUM)
    for message in (adapted.invoke(call), asyncio.run(adapted.ainvoke(call))):
        assert (message.status, message.tool_call_id) == ("success", "1")
        assert "north" in message.content
        assert message.artifact.df["amount"].tolist() == [8, 4]
    assert adapted.invoke({"code": SUM}).startswith("ok: ")


@pytest.mark.parametrize(
    ("arguments", "words"), [({"code": "import os"}, "Hint:"), ({"source": SUM}, "`code`")]
)
def test_langchain_gets_an_error_message_and_goes_on(tool, arguments, words):
    message = tool.langchain().invoke(call_with(**arguments))
    assert message.status == "error"
    assert words in message.content


def test_the_formats_are_those_of_the_providers(tool):
    answer = tool.answer({"code": SUM})
    for kind, value in [
        (openai.types.chat.ChatCompletionFunctionToolParam, tool.openai()),
        (openai.types.responses.FunctionToolParam, tool.openai_responses()),
        (anthropic.types.ToolParam, tool.anthropic()),
        (openai.types.chat.ChatCompletionToolMessageParam, answer.openai("1")),
        (FunctionCallOutput, answer.openai_responses("1")),
    ]:
        # A key that the type lacks would be dropped.
        assert TypeAdapter(kind).validate_python(value) == value


@pytest.fixture(scope="module")
def painter():
    return snipgate.Tool("plot")


def test_anthropic_gets_the_figures(painter):
    block = painter.answer({"code": CHART}).anthropic("1")
    adapter = TypeAdapter(anthropic.types.ToolResultBlockParam)
    checked = adapter.validate_python(block)
    assert {**checked, "content": list(checked["content"])} == block
    assert ([it["type"] for it in block["content"]], block["is_error"]) == (
        ["text", "image"],
        False,
    )


def test_openai_gets_the_figures_where_it_takes_them(painter):
    answer = painter.answer({"code": CHART})
    item = answer.openai_responses("1")
    assert TypeAdapter(FunctionCallOutput).validate_python(item) == item
    assert item["output"][1]["image_url"] == f"data:image/png;base64,{answer.figures[0].base64()}"
    assert answer.openai("1")["content"].endswith("not shown:\n> figure-1.png\n")


def test_langchain_gets_the_figures(painter):
    message = painter.langchain().invoke(call_with(code=CHART))
    text, image = message.content_blocks
    assert text["text"].startswith("ok")
    assert TypeAdapter(ImageContentBlock).validate_python(image) == image
    assert image["base64"] == message.artifact.figures[0].base64()
    plain = painter.langchain(max_figures=0).invoke(call_with(code=CHART))
    assert plain.content.endswith("not shown:\n> figure-1.png\n")


def test_langchain_runs_the_cells_of_a_session():
    with snipgate.Session(functions={"rate": lambda: 2}) as session:
        adapted = session.tool().langchain()
        assert adapted.invoke(call_with(code="seen = []")).status == "success"

        async def in_parallel():
            calls = (call_with(code=f"seen.append({n} * rate())\nseen") for n in range(4))
            return await asyncio.gather(*map(adapted.ainvoke, calls))

        assert "[0, 2, 4, 6]" in asyncio.run(in_parallel())[-1].content
        assert adapted.invoke(call_with(code=CHART)).content_blocks[1]["type"] == "image"
