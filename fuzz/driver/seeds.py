"""The first inputs of each libFuzzer target, in the form that its file in targets/ describes."""

from __future__ import annotations

import itertools
import json
import re
import struct
import textwrap
from collections.abc import Callable, Iterator

from generator import generated_programs
from harness import wire

from . import material

PROFILES = ["data", "plot", "analysis", "skill", "research"]
# These have the check of another profile, and the target has room for only eight policies.
SAME_CHECK = {"notebook": "analysis"}
OPEN, OLD_PYTHON, TUNED = range(len(PROFILES), len(PROFILES) + 3)
FOREIGN = b"zqforeign"
TABLE_FILES = ["policies/libraries/requests.toml", "policies/members/requests.toml"]


def source_seeds() -> Iterator[bytes]:
    for index, (source, profile) in enumerate(material.snippets()):
        policy = (
            TUNED
            if profile == "data" and index % 5 == 0
            else PROFILES.index(SAME_CHECK.get(profile, profile))
        )
        # The upper bits choose the input and the format.
        yield bytes([policy | index % 8 << 3]) + source
    for index, text in enumerate(generated_programs(300, seed=1)):
        yield bytes([(OPEN, OLD_PYTHON)[index % 2] | index % 8 << 3]) + text.encode()


def policy_seeds() -> Iterator[bytes]:
    for policy in material.policies():
        yield policy.encode()
        yield b'extends = "parent.toml"\nname = "child"\n\xfe' + policy.encode()
    user = b'imports.allow = ["own"]\nlibraries.tables = ["tables"]\nlanguage.classes = true\n'
    library, members = (
        text.replace("requests", "own").encode() for text in material.texts_of(*TABLE_FILES)
    )
    yield b"\xfe".join([user, b"", library, members])
    for piece in material.table_pieces():
        heading = "" if "format = 1" in piece else 'format = 1\nmodules = ["own"]\n'
        yield b"\xfe".join([user, b"", (heading + piece).encode(), members])


def strings_seeds() -> Iterator[bytes]:
    for snippet in material.snippets():
        for match in re.finditer(
            rb""""((?:[^"\\\n]|\\.)+)"|'((?:[^'\\\n]|\\.)+)'""", snippet.source
        ):
            yield match[1] or match[2]


def frame(kind: int, *fields: bytes, payload: bytes = b"") -> bytes:
    return bytes([kind]) + payload + b"".join(b"\xfd" + field for field in fields) + b"\xfe"


SVG = b"""<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "http://www.w3.org/Graphics/SVG/1.1/DTD/svg11.dtd">
<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink">
<style>*{fill:url(#a)}</style><g id="a"><use x:href="#a"/><text>&lt;1</text></g></svg>"""
ARTIFACTS = {
    b"a.svg": SVG,
    b"charts/a.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR IEND\xae\x42\x60\x82",
    b"A.JPG": b"\xff\xd8\xff \xff\xd9",
    "é/b.csv".encode(): b'\xef\xbb\xbfa;"=1"\n-1.5e3,+x\n',
    b"a.json": b'{"a": [1, 2.5e3, null, "\\ud83d\\ude00"]}',
    b"a.xlsx": b"PK\3\4[Content_Types].xml xl/workbook.xml PK\5\6" + bytes(18),
    b"a.webp": b"RIFF\4\0\0\0WEBP",
    b"a.pdf": b"%PDF-1.4\n%%EOF\n",
    b"a.jsonl": b'{"a": 1}\r\n\n[2]',
}
TEXT = {"kind": "formatted", "type": "text", "dtype": "category"}
CATEGORIES = {"categories": {"ordered": True, "dtype": "str"}}
# Arrays of two rows, each with its buffers. No byte may be one that `frame` gives a meaning.
TABLE_ARRAYS: list[tuple[dict[str, object], list[bytes]]] = [
    ({"kind": "raw", "dtype": "<f8"}, [struct.pack("<2d", 1.5e-7, -1234.5)]),
    ({"kind": "raw", "dtype": "<f4", "scientific_from": 6}, [struct.pack("<2f", 0.1, 1e6)]),
    ({"kind": "raw", "dtype": "|b1"}, [b"\1\0"]),
    ({"kind": "raw", "dtype": "<m8[ns]"}, [struct.pack("<2q", -1, -(2**63))]),
    ({"kind": "raw", "dtype": "<M8[ms]"}, [struct.pack("<2q", 0, 10**12 + 1)]),
    ({"kind": "masked", "values": {"dtype": "|i1"}}, [b"\xff\0", b"\0\1"]),
    (
        {"kind": "zoned", "values": {"dtype": "<M8[s]"}, "zone": "Europe/Paris"},
        [struct.pack("<2q", 0, 10**9), struct.pack("<2h", 60, 120)],
    ),
    (TEXT | CATEGORIES | {"codes": {"dtype": "|i1"}}, [b"\1\xff", b"a\0\0"]),
    (
        TEXT | CATEGORIES | {"cells": {"missing": 0}, "negative": 0},
        ['=é,"\n\0-1\0'.encode(), b"\0\0", b"\0\1", b"-1\0"],
    ),
    (TEXT | {"type": "duration", "cells": {}}, [b"-1 days +02:00:00\x000 days\0"]),
]


def table_frames(arrays: list[tuple[dict[str, object], list[bytes]]]) -> bytes:
    head = {"index": {"range": [0, 2, 1]}, "arrays": [part for part, _ in arrays]}
    buffers = [b"a\0" * len(arrays), *(it for _, own in arrays for it in own)]
    return frame(wire.TABLE, payload=json.dumps(head).encode()) + b"".join(
        frame(wire.TABLE_BUFFER, payload=it) for it in buffers
    )


def call_frame(*arguments: list[bytes]) -> bytes:
    nested = (b"\xfc" + b"".join(b"\xfb" + field for field in it) for it in arguments)
    return frame(wire.CALL, b"f", b"".join(nested))


def call_frames() -> Iterator[bytes]:
    values = call_frame([b"", b'[NaN,"\\"a",-Infinity]'], [FOREIGN, ARTIFACTS[b"a.json"]])
    yield values * 5
    yield frame(wire.CALL, b"f") + frame(wire.CALL, b"network.request", b"GET")
    layout = b'{"index":[],"columns":["a"],"series":true,"objects":{"0":[1,"a"]}}'
    for part, buffers in TABLE_ARRAYS:
        head = json.dumps({"index": {"range": [0, 2, 1]}, "arrays": [part]}).encode()
        yield call_frame([b"", layout, head, b"a\0", *buffers])


def words_in(path: str) -> list[bytes]:
    """The short names that a decoder knows."""
    return re.findall(rb'"([\w-]+)"', (material.ROOT / path).read_bytes())


def streams() -> Iterator[tuple[int, bytes]]:
    """Each with the setting for its exit."""
    done = frame(wire.DONE)
    table = table_frames(TABLE_ARRAYS)
    for array in TABLE_ARRAYS:
        yield 0, table_frames([array]) + done
    result = frame(wire.RESULT, payload=ARTIFACTS[b"a.json"])
    printed = frame(wire.STDOUT, payload="\x1b[31ma\x1b]0;b\a\r\n\u202e é".encode())
    files = [
        frame(wire.ARTIFACT, payload=name) + frame(wire.ARTIFACT_PIECE, payload=content)
        for name, content in ARTIFACTS.items()
    ]
    yield 0, printed + frame(wire.STDERR, payload=FOREIGN) + table + result + done
    yield 0, frame(wire.DISPLAY, b"value", b"1", b"0", FOREIGN, b"") + done
    for calls in call_frames():
        yield 0, calls + done
    yield 0, frame(wire.LEFT_OUT, b"type", FOREIGN) + done
    yield 1, frame(wire.TRAPPED, b"41")
    for one, other in itertools.pairwise([b"", *files]):
        yield 0, table + result + one + other + done
    for word in words_in("executor/errors.cpp") + words_in("executor/broker/network_errors.cpp"):
        yield 0, frame(wire.ERROR, word, b"2", FOREIGN)
        if word.islower():
            yield 0, table + frame(wire.OMITTED, payload=word) + done
            yield 0, frame(wire.REJECTED, word)
            yield 1, frame(wire.VIOLATION, word.removeprefix(b"guard-"), b"1")
    for word in words_in("executor/protocol/input_report.cpp"):
        remark = frame(wire.INPUT_MESSAGE, word, b"1", b"2", FOREIGN)
        yield 0, frame(wire.INPUT) + remark + frame(wire.INPUTS_READ) + table + result + done


def decoder_seeds() -> Iterator[bytes]:
    optional, details, inputs, network, with_sizes = 0b0101, 16, 32, 64, 128
    for index, (ending, stream) in enumerate(streams()):
        job = optional | network | (details if index % 2 == 0 else 0)
        yield (
            bytes([job | (inputs if frame(wire.INPUTS_READ) in stream else 0), ending, 6]) + stream
        )
    yield bytes([optional | with_sizes, 0, 0]) + frame(wire.DONE)[:1] + bytes(4)


def prompts_seeds() -> Iterator[bytes]:
    marks = ["fragment", "counter-example", "counter-example forbidden-import"]
    for index, snippet in enumerate(material.snippets()[::15]):
        code = snippet.source.decode(errors="replace")[:600]
        mark, fence = marks[index % 3], f"```python\n{code}\n```\n"
        block = textwrap.indent(fence, "    ")
        cell = {"cell_type": "code", "source": ["%%time\n", *code.splitlines(keepends=True)]}
        call = {"function": {"arguments": json.dumps({"code": code})}}
        files = [
            f"# A\n<!-- snipgate: {mark} -->\n{fence}{textwrap.indent(fence, '> ')}",
            f"Answer in `<Code>` tags:\n<Code>\n{code}\n</Code>\n",
            f"- a: &a {'|>'[index % 2]}\n{block}- *a\n"
            f"- code: {json.dumps(code)}\n  snipgate: {mark}\n",
            json.dumps({"prompt": fence, "examples": [{"code": code, "snipgate": mark}]}),
            json.dumps({"cells": [cell, cell]}, indent=1),
            json.dumps({"choices": [{"message": {"content": fence, "tool_calls": [call]}}]}),
        ]
        for kind, file in enumerate(files):
            yield bytes([kind | (8 if index % 5 == 0 else 0)]) + file.encode()
        # The target wraps these as Python source, a template, TOML or a tag.
        for wrapping, text in enumerate([f"P = {fence!r}\n", *[fence] * 4, code, code], start=1):
            yield bytes([wrapping << 4]) + text.encode()


def wire_seeds() -> Iterator[bytes]:
    run, table, check, paste, answer, value, base64 = range(7)
    order = {"source": "df = 1", "job_id": "a", "timeout_s": 1.5}
    inputs = {"a": {"value": [10**30, {"é": None}]}, "b": {"name": "b.csv", "data": "YQox"}}
    files = [{"name": "d/a.txt", "text": "a"}]
    columns = [{"name": "a", "type": "integer"}]
    categories = {"values": ["2", "1"], "ordered": True, "dtype": "int8"}
    types = {"dtypes": ["category"], "details": [{"empty_texts": [], "categories": categories}]}
    place = dict.fromkeys(["line", "column", "end_line", "end_column"], 1)
    words = {"message": "a", "hint": "b", "measured": 2, "limit": 1}
    result = {
        "status": "ok",
        "findings": [{"rule": "a", "severity": "error", **place, **words}],
        "error": {"type": "KeyError", "line": 1, "detail": "c", **words},
        "table": {"columns": columns, "rows": 1, "csv": "a\n1\n", **types},
        "artifacts": [{"name": "a.csv", "data": "YQox"}],
        "timings": {"run_ms": 1, "cpu_ms": 0.5},
        **dict.fromkeys(["result", "peak_memory_bytes"], 1),
        **dict.fromkeys(["stdout", "stderr"], "a"),
        **dict.fromkeys(["has_result", "stdout_truncated", "stderr_truncated"], True),
        **dict.fromkeys(["protections", "notices"], ("a",)),
    }
    for reader, document in [
        (run, order | {"inputs": inputs, "files": files, "workspace": "w"}),
        (run, order | {"profile": "data", "cpu_s": 1, "memory_bytes": 9, "seed": 0, "wait": False}),
        (table, order),
        (check, {"source": "", "inputs": ["a"], "policy_digest": "a"}),
        *((answer, result | {"status": it}) for it in ("ok", "error", "denied")),
        (value, inputs),
        (value, [1e300, "\n", [[], {}], True]),
        (paste, columns),
    ]:
        yield bytes([reader]) + json.dumps(document).encode()
    for text in ['a;b\r\n"1;2";3,5', "| a | b |\n|--|--|\n| 1 | 2 |", "y ~ x^2", "=SUM(A1:A9)"]:
        yield bytes([paste]) + text.encode()
    for index, snippet in enumerate(material.snippets()[::2]):
        reader, source = (paste, run, table, check)[index % 4], snippet.source[:400]
        body = json.dumps({"source": source.decode(errors="replace")}).encode()
        yield bytes([reader]) + (source if reader == paste else body)
    yield bytes([base64]) + b"YQ==\n"


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "source": source_seeds,
    "policy": policy_seeds,
    "strings": strings_seeds,
    "decoder": decoder_seeds,
    "prompts": prompts_seeds,
    "wire": wire_seeds,
}
