"""A small client for the tests of `snipgate mcp`."""

import base64
import json
import re

import jsonschema

# Nothing to preload, and caps far over the limit on answers.
WIDE = """
[imports]
allow = ["numpy", "pandas", "PIL.Image"]
[capabilities]
grant = ["read-file", "write-file"]
[literals]
enabled = false
[result]
df = "optional"
value = "optional"
[output]
max_characters = 1_000_000
error_messages = true
[artifacts]
max_count = 400
"""


def size_once_escaped(message):
    """With the escapes of Python's, Go's and .NET's writers together."""
    return len(re.sub(r"""[<>&'+`]|\\\"""", r"\\u0000", json.dumps(message)))


class Client:
    """It holds each message to the limit, and each structured result to its schema."""

    def __init__(self, server, revision, limit):
        self.server, self.revision, self.limit = server, revision, limit
        self.meta = {}
        if revision >= "2026":
            prefix = "io.modelcontextprotocol/"
            self.meta["_meta"] = {
                f"{prefix}protocolVersion": revision,
                f"{prefix}clientCapabilities": {},
            }
        else:
            self.ask("initialize", protocolVersion=revision)
        self.tools = {it["name"]: it for it in self.ask("tools/list")["result"]["tools"]}

    def ask(self, method, **params):
        request = {
            "jsonrpc": "2.0",
            "id": "i" * 1000,
            "method": method,
            "params": self.meta | params,
        }
        print(json.dumps(request), file=self.server.stdin, flush=True)
        message = json.loads(self.server.stdout.readline())
        assert size_once_escaped(message) < self.limit
        return message

    def call(self, code, name="run_python"):
        result = self.ask("tools/call", name=name, arguments={"code": code})["result"]
        assert ("structuredContent" in result) == ("outputSchema" in self.tools[name])
        if "structuredContent" in result:
            jsonschema.validate(result["structuredContent"], self.tools[name]["outputSchema"])
        return result

    def read(self, uri):
        """With all the parts that follow."""
        content = b""
        while uri:
            (part,) = self.ask("resources/read", uri=uri)["result"]["contents"]
            content += part["text"].encode() if "text" in part else base64.b64decode(part["blob"])
            uri = part.get("_meta", {}).get("snipgate/next")
        return content

    def read_named(self, text, name):
        return self.read(re.search(rf"(?m)^> {re.escape(name)} \(.*?(snipgate://\S+)", text)[1])

    def listed(self):
        pages = [self.ask("resources/list")["result"]]
        while "nextCursor" in pages[-1]:
            pages.append(self.ask("resources/list", cursor=pages[-1]["nextCursor"])["result"])
        return [it for page in pages for it in page["resources"]]


def text_of(result):
    return result["content"][0]["text"]


def blocks(result, kind):
    return [it for it in result["content"] if it["type"] == kind]
