"""`snipgate mcp`, with the official client."""

import asyncio
import base64
import json
import re
import sys

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

SALES = "region,amount\nnorth,3\nsouth,4\nnorth,5\n"


def talk(gate, words, conversation):
    async def main():
        arguments = [*words, "--python", sys.executable]
        server = StdioServerParameters(command=gate.program, args=arguments, cwd=gate.folder)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            assert (await session.initialize()).serverInfo.name == "snipgate"
            await asyncio.wait_for(conversation(session), 120)

    asyncio.run(main())


def test_a_model_is_told_the_rules_refused_and_then_served(gate):
    gate.write("sales.csv", SALES)

    async def conversation(session):
        tools = {it.name: it for it in (await session.list_tools()).tools}
        assert list(tools) == ["check_python", "run_python"]
        rules = gate("policy", "prompt", "data", "--bare").stdout
        assert all(rules in it.description for it in tools.values())
        assert '"region" (str), "amount" (int64)' in tools["run_python"].description

        for name in tools:
            refused = await session.call_tool(name, {"code": "import os\ndf = sales"})
            assert refused.isError
            assert re.search("forbidden-import, line 1.*Hint: ", refused.content[0].text)
        checked = await session.call_tool("check_python", {"code": "df = sales"})
        assert not checked.isError
        command = gate.json("check", "--input", "sales", "-", input="df = sales")
        assert checked.structuredContent == {**command[1], "resources": [], "left_out": []}

        ran = await session.call_tool("run_python", {"code": 'df = sales.groupby("region").sum()'})
        assert (ran.isError, ran.structuredContent["status"]) == (False, "ok")
        assert ran.structuredContent["table"]["csv"] == "region,amount\nnorth,8\nsouth,4\n"
        assert re.search(r"(?m)^> north +8$", ran.content[0].text)

        code = "print('planted')\ndf = sales['planted']"
        failed = await session.call_tool("run_python", {"code": code})
        assert failed.isError
        assert "KeyError, line 2" in failed.content[0].text
        assert "planted" not in failed.model_dump_json()

    talk(gate, ["mcp", "--structured", "--input", "sales=sales.csv"], conversation)


def test_the_manuals_settings_serve_figures_and_files(gate):
    gate.write("sales.csv", SALES)
    page = (gate.root / "docs/reference/mcp.md").read_text()
    settings = re.search(r"(?s)```json\n(.*?)```", page)[1]
    words = json.loads(settings)["mcpServers"]["snipgate"]["args"]
    code = (
        "import matplotlib.pyplot as plt\n"
        "plt.figure(figsize=(1, 1)).gca().plot(sales['amount'])\n"
        "sales.to_csv('all sales.csv', index=False)\n"
        "print('drawn')\n"
        "df = sales"
    )

    async def conversation(session):
        ran = await session.call_tool("run_python", {"code": code})
        assert not ran.isError, ran
        parts = {it.type: it for it in ran.content}
        assert "> drawn" in parts["text"].text
        assert base64.b64decode(parts["image"].data).startswith(b"\x89PNG")
        assert base64.b64decode(parts["resource"].resource.blob).decode() == SALES
        assert str(parts["resource"].resource.uri).endswith("/all%20sales.csv")
        assert ran.structuredContent is None
        (table,) = (await session.read_resource(parts["resource_link"].uri)).contents
        assert table.text == SALES
        assert table.uri in [it.uri for it in (await session.list_resources()).resources]

    talk(gate, [word.replace("/path/to/", "") for word in words[:-2]], conversation)


def test_a_session_lasts_until_it_is_reset(gate):
    async def conversation(session):
        tools = {it.name: it for it in (await session.list_tools()).tools}
        assert not tools["run_python"].annotations.readOnlyHint
        await session.call_tool("run_python", {"code": "a = 41"})
        shown = await session.call_tool("run_python", {"code": "a + 1"})
        assert shown.structuredContent["displays"] == [{"text": "42"}]
        assert not (await session.call_tool("reset_python")).isError
        assert (await session.call_tool("run_python", {"code": "a"})).isError

    talk(gate, ["mcp", "--session", "--structured"], conversation)
