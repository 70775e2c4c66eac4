"""Writes a table of members as TOML, the same text for the same table."""

import json
import re
import textwrap
from collections.abc import Iterable

from generator.merge import KINDS, MemberTable

WIDTH = 100


def quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_]+", name) else quote(name)


def word_list(name: str, words: Iterable[str]) -> list[str]:
    text = " ".join(sorted(words))
    if not text:
        return []
    if len(line := f"{name} = {quote(text)}") <= WIDTH:
        return [line]
    # A backslash swallows the line end, so the value is words and single spaces either way.
    lines = textwrap.wrap(text, WIDTH - len('"""'), break_long_words=False)
    return [f'{name} = """', *(f"{line} \\" for line in lines[:-1]), f'{lines[-1]}"""']


def mapping(name: str, pairs: dict[str, str]) -> list[str]:
    if not pairs:
        return []
    items = [f"{key(member)} = {quote(target)}" for member, target in sorted(pairs.items())]
    if len(line := f"{name} = {{ {', '.join(items)} }}") <= WIDTH:
        return [line]
    # An inline table cannot span lines; dotted keys make the same table.
    return [f"{name}.{item}" for item in items]


def render(table: MemberTable) -> str:
    lines = ["# Written by scripts/generate-tables. Change the file in ../libraries/ instead."]
    lines += ["format = 1"]
    lines += word_list("methods", table.methods)
    lines += word_list("module_names", table.module_names)
    for name, module in sorted(table.modules.items()):
        lines += ["", f"[modules.{quote(name)}]", *mapping("modules", module.modules)]
        for kind in reversed(KINDS):
            lines += word_list(kind, (member for member, k in module.kinds.items() if k == kind))
        lines += mapping("same", module.same)
    return "\n".join(lines) + "\n"
