"""Reads the transcripts in a checkout of github.com/shirley-wu/daco, and runs nothing of it."""

import ast
import json
from collections.abc import Iterator
from pathlib import Path

from .corpus import BenchError, Source
from .snippet import Snippet, compiles

SPLITS = ("train", "validation", "test", "test_h")
INPUTS = ("db", "get_database")


def starting_code(path: Path) -> str:
    module = Snippet(path.read_text(encoding="utf-8"))
    [value] = module.values_of(ast.Name("STARTING_CODE"))
    return str(ast.literal_eval(value))


def turns_in(messages: list[dict[str, str]]) -> Iterator[tuple[str, bool]]:
    """The code of each turn, and whether it failed. The blocks of one message ran as one cell."""
    replies = [message["content"] for message in messages[1:]]
    for message, reply in zip(messages, [*replies, ""], strict=True):
        blocks = message["content"].split("```python\n")[1:]
        if blocks and message["role"] == "assistant":
            code = "".join(block.partition("```")[0] for block in blocks)
            yield code, "Traceback (most recent call last)" in reply


def daco_source(folder: Path) -> Source:
    files = [path for name in SPLITS if (path := folder / "data" / f"{name}.json").exists()]
    try:
        first_cell = starting_code(folder / "code" / "utils.py")
        conversations = [it for path in files for it in json.loads(path.read_bytes())]
        turns = {
            f"daco.{it['table_id']}|{it['data_id'].rpartition('|')[2]}|{number}": turn
            for it in conversations
            for number, turn in enumerate(turns_in(it["messages"]), 1)
        }
    except (OSError, SyntaxError, ValueError, KeyError, TypeError) as error:
        raise BenchError(f"{folder} is not a checkout of shirley-wu/daco: {error!r}") from None
    if not turns:
        raise BenchError(f"there are no transcripts with code in {folder / 'data'}")
    examples = {name: code for name, (code, _) in turns.items() if compiles(code)}
    return Source(
        "daco",
        "",
        examples,
        [name for name in turns if name not in examples],
        first_cell=first_cell,
        inputs=INPUTS,
        reverted=frozenset(name for name, (_, failed) in turns.items() if failed),
    )
