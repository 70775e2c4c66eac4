"""What `snipgate mcp` answers: within a client's limits, and with nothing lost."""

import base64
import io
import json
import re

import pytest
from mcp_connection import WIDE, blocks, text_of
from PIL import Image

PANDAS = "import numpy as np\nimport pandas as pd\n"
CHART = "import matplotlib.pyplot as plt\n"
LIMIT = 100_000


def images_in(result):
    return [Image.open(io.BytesIO(base64.b64decode(it["data"]))) for it in blocks(result, "image")]


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-11-25", "2026-07-28"])
def test_a_large_table_is_read_in_parts(connect, revision):
    client = connect(revision=revision, policy=WIDE)
    result = client.call(PANDAS + "df = pd.DataFrame({'n': range(200_000)})")
    assert "structuredContent" not in result
    whole = "n\n" + "".join(f"{n}\n" for n in range(200_000))
    assert client.read_named(text_of(result), "df.csv").decode() == whole
    links = blocks(result, "resource_link")
    if revision == "2024-11-05":
        assert not links
        return
    parts = [client.ask("resources/read", uri=it["uri"])["result"]["contents"][0] for it in links]
    assert ("".join(it["text"] for it in parts), len(parts)) == (whole, 2)
    assert parts[0]["text"].endswith("\n")
    unparted = client.ask("resources/read", uri=links[0]["uri"].partition("?")[0])
    assert links[1]["uri"] in unparted["error"]["message"]
    listed = [it["name"] for it in client.listed()]
    assert listed == ["description.txt"] + (["df.csv"] * 2 if revision < "2026" else [])


@pytest.mark.parametrize("words", [[], ["--structured"]])
def test_whatever_a_snippet_makes_fits_and_is_whole(connect, words):
    client = connect(*words, policy=WIDE, limit=LIMIT)
    for sign in ["\U0001f600", '"', "<", "\n", "a"]:
        # As base64, these bytes are all plus signs.
        code = PANDAS + (
            f"text = 'first' + {sign!r} * 60_000 + 'last'\n"
            "print(text, end='')\n"
            "result = [text, 10**30] + [1e20] * 5000\n"
            "df = pd.DataFrame({'a': [text]})\n"
            "with open('plus.png', 'wb') as file:\n"
            "    file.write(b'\\x89PNG\\r\\n\\x1a\\n\\0\\0\\0\\rIHDR' + b'\\0\\0')\n"
            "    file.write(b'\\xfb\\xef\\xbe' * 20_000 + b'IEND\\xaeB`\\x82')\n"
        )
        result = client.call(code)
        assert not result["isError"], text_of(result)
        assert not blocks(result, "image")
        links = reversed(blocks(result, "resource_link"))
        read = {it["name"]: client.read(it["uri"]) for it in links}
        text = f"first{sign * 60_000}last"
        assert read["stdout.txt"].decode() == text
        assert json.loads(read["result.json"]) == [text, 10**30] + [1e20] * 5000
        assert text.replace('"', '""') in read["df.csv"].decode()
        assert read["plus.png"][18:-8] == b"\xfb\xef\xbe" * 20_000
        assert re.search(r"(?ms)^> first.*^> [^\n]*last$", text_of(result))
        if words:
            document = result["structuredContent"]
            assert document["left_out"] == ["table.csv", "result"]
            assert ("csv" in document["table"], "result" in document) == (False, False)
            assert document["stdout_truncated"]


def test_many_long_names_are_all_to_be_found(connect):
    client = connect("--structured", policy=WIDE, limit=LIMIT)
    result = client.call(
        "result = 10**30\n"
        "for n in range(300):\n"
        "    with open(f'{n}' + 'é' * 100 + '.csv', 'w') as file:\n"
        "        file.write(str(n))"
    )
    whole = client.read(re.search(r"All of it: (?:.*? from )?(snipgate:\S+)", text_of(result))[1])
    for n in (0, 150, 299):
        assert client.read_named(whole.decode(), f"{n}{'é' * 100}.csv") == str(n).encode()
    assert len({it["name"] for it in client.listed() if it["name"].endswith(".csv")}) == 300
    outline = result["structuredContent"]
    assert (outline["status"], outline["result"], outline["left_out"]) == (
        "ok",
        10**30,
        ["artifacts"],
    )
    document = json.loads(client.read(outline["resources"][0]["uri"] + "?part=1"))
    assert len(document["artifacts"]) == 300


def test_every_kind_of_answer_has_its_structure(connect):
    client = connect("--structured", policy=WIDE)
    done = client.call(PANDAS + "df = pd.DataFrame({'a': [1]})\nresult = 10**30")
    document = done["structuredContent"]
    assert (document["table"]["csv"], document["result"], document["left_out"]) == (
        "a\n1\n",
        10**30,
        [],
    )
    for code, status in [("import os", "denied"), ("1 / 0", "error"), (None, "error")]:
        assert client.call(code)["structuredContent"]["status"] == status
    for code, verdicts in [("1", ["allow"]), ("import os", ["deny"]), (None, [])]:
        results = client.call(code, "check_python")["structuredContent"]["results"]
        assert [it["verdict"] for it in results] == verdicts


def test_a_check_with_long_findings_fits(connect):
    policy = f'[rules.forbidden-import]\nhint = "{"é" * 1000}"'
    client = connect("--structured", policy=policy, limit=LIMIT)
    result = client.call("".join(f"import m{n}\n" for n in range(40)), "check_python")
    assert result["isError"]
    assert text_of(result).startswith("denied")
    assert result["structuredContent"]["left_out"] == ["results"]


@pytest.mark.parametrize(("revision", "code"), [("2025-11-25", -32002), ("2026-07-28", -32602)])
def test_an_unknown_resource_is_an_error(connect, revision, code):
    client = connect(revision=revision, policy=WIDE, limit=LIMIT)
    for uri in ["snipgate://calls/0-1/df.csv", "", 1, "<" * LIMIT]:
        assert client.ask("resources/read", uri=uri)["error"]["code"] == code
    assert client.ask("resources/list", cursor="x")["error"]["code"] == -32602


def test_a_large_figure_is_shown_scaled_and_kept_whole(connect, python):
    client = connect("--profile", "plot", python=python)
    result = client.call(
        CHART + "plt.figure(figsize=(10, 2)).gca().plot([1, 2])\n"
        "plt.savefig('wide.png', dpi=300, transparent=True)\n"
        "plt.figure(figsize=(1, 1)).gca().plot([1, 2])"
    )
    wide, small = images_in(result)
    assert (wide.size, wide.getpixel((0, 0)), small.size) == ((2000, 400), (255,) * 3, (100, 100))
    assert "shown as a smaller copy" in text_of(result)
    assert Image.open(io.BytesIO(client.read_named(text_of(result), "wide.png"))).width == 3000


def test_figures_share_the_room_and_the_rest_are_named(connect):
    result = connect(policy=WIDE).call(
        "import numpy as np\nfrom PIL import Image\n"
        "noise = np.random.default_rng(0).integers(0, 255, (300, 300, 3), 'uint8')\n"
        "for n in range(22):\n"
        "    Image.fromarray(noise).save(f'{n:02}.' + ['png', 'jpg'][n % 2], quality=100)"
    )
    assert len(images_in(result)) == 20
    assert re.findall(r"> (\S+) \(\d+ bytes, not shown", text_of(result)) == ["20.png", "21.jpg"]


def test_a_failed_run_has_its_files_and_none_is_a_page(connect):
    client = connect(policy=WIDE)
    page = "<svg xmlns='http://www.w3.org/2000/svg'><script>1</script></svg>"
    result = client.call(
        "from PIL import Image\n"
        "Image.new('P', (5, 5)).save('a.gif')\n"
        "for kind in ['html', 'xml', 'md', 'svg', 'txt']:\n"
        "    with open('a.' + kind, 'w') as file:\n"
        f"        file.write({page!r})\n"
        "1 / 0"
    )
    assert result["isError"]
    assert [it.format for it in images_in(result)] == ["PNG"]
    assert [it["resource"]["uri"][-5:] for it in blocks(result, "resource")] == ["a.txt"]
    links = {it["name"]: it for it in blocks(result, "resource_link")}
    assert links.pop("a.gif")["mimeType"] == "image/gif"
    assert {name: it["mimeType"] for name, it in links.items()} == {
        **dict.fromkeys(["a.html", "a.xml", "a.md"], "text/plain"),
        "a.svg": "application/octet-stream",
    }
    assert {client.read(it["uri"]).decode() for it in links.values()} == {page}


def test_descriptions_start_with_the_inputs_and_fit(gate, connect):
    names = [f"column_{n}" for n in range(400)]
    gate.write("wide.csv", ",".join(names) + "\n" + ",".join("1" for _ in names) + "\n")
    inputs = ["--input", "wide=wide.csv", "--value", "year=2031"]
    client = connect("--profile", "skill", "--judge", "false", *inputs)
    for tool in client.tools.values():
        assert len(tool["description"]) <= 2048
        assert re.search(r"(?s)`wide`.*`year` has the type int.*Import only", tool["description"])
    assert re.search(
        r'400 columns \(\d+ left out.*"column_0"', client.tools["run_python"]["description"]
    )
    whole = client.read("snipgate://description.txt").decode()
    assert '"column_399" (int64)' in whole
    # This interpreter may lack pyarrow.
    rules = gate("policy", "prompt", "skill", "--bare").stdout
    assert rules.replace("`pyarrow`, ", "") in whole.replace("`pyarrow`, ", "")


def test_the_stateless_revision(connect):
    client = connect(revision="2026-07-28", policy=WIDE)
    found = client.ask("server/discover")["result"]
    assert found["supportedVersions"][0] == "2026-07-28"
    assert (set(found["capabilities"]), len(found["instructions"]) < 2048) == (
        {"tools", "resources"},
        True,
    )
    for method in ["server/discover", "tools/list", "resources/list", "resources/templates/list"]:
        result = client.ask(method)["result"]
        assert (result["resultType"], result["ttlMs"], result["cacheScope"]) == (
            "complete",
            0,
            "private",
        )
        assert result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "snipgate"
    assert client.call("1 / 0")["resultType"] == "complete"
    assert client.ask("ping")["error"]["code"] == -32601
    listening = client.ask("subscriptions/listen", notifications={"toolsListChanged": True})
    assert listening["params"]["notifications"] == {}

    version = "io.modelcontextprotocol/protocolVersion"
    error = client.ask("tools/list", _meta={version: "2099-01-01"})["error"]
    assert error["code"] == -32022
    assert error["data"] == {"supported": found["supportedVersions"], "requested": "2099-01-01"}
    assert client.ask("tools/list", _meta={version: "2026-07-28"})["error"]["code"] == -32602
    assert "resultType" not in client.ask("tools/list", _meta={})["result"]
