"""The programs of the differential test. They are only ever compiled, never run."""

from __future__ import annotations

import ast
import doctest
import keyword
import random
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

# The test modules whose strings are mostly programs, many of them invalid.
LANGUAGE_TESTS = re.compile(
    r"test_(annotationlib|ast|asyncgen|codeop|compile|coroutines|eof|except_star|exceptions|flufl"
    r"|fstring|future\w*|generators|genexps|global|grammar|keywordonlyarg|listcomps"
    r"|named_expressions|patma|pep646_syntax|positional_only_arg|scope|setcomps|source_encoding"
    r"|string_literals|symtable|syntax|tokenize|tstring|type_\w+|unicode_identifiers|unpack\w*"
    r"|unparse|with)\.py"
)
TOKEN = re.compile(r"\w+|\n[ \t]*|[-+*/<>=!:]=|\*\*|->|\S")
WORDS = """
    ( ) [ ] { } , : ; . = == := += -> * ** - ~ @ / | ! ... ' " \\ # _ x 0 1.5 2j
    case lazy match print type __debug__ 's' b's' f'{x}' f t r
"""
VOCABULARY = [*WORDS.split(), *keyword.kwlist, "\n", "\n    ", "\n\t", "\\\n", "\f"]


def library_files(root: Path) -> list[Path]:
    installed = {"site-packages", "dist-packages"}
    return sorted(p for p in root.rglob("*.py") if not installed & set(p.relative_to(root).parts))


def parsed(path: Path) -> ast.Module | None:
    try:
        return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return None


def language_tests(roots: list[Path]) -> list[Path]:
    paths = (path for root in roots for path in sorted((root / "test").rglob("test_*.py")))
    return [path for path in paths if LANGUAGE_TESTS.fullmatch(path.name)]


def embedded_programs(paths: list[Path]) -> list[str]:
    """Every string in these files, dedented too, and every doctest example."""
    found: dict[str, None] = {}
    for module in filter(None, map(parsed, paths)):
        for node in ast.walk(module):
            if not isinstance(node, ast.Constant) or not isinstance(node.value, str):
                continue
            found[node.value] = found[textwrap.dedent(node.value)] = None
            try:
                examples = doctest.DocTestParser().get_examples(node.value)
            except ValueError:
                continue
            found.update(dict.fromkeys(example.source for example in examples))
    return list(found)


def short_statements(paths: list[Path]) -> list[str]:
    """Statements of a few lines, each moved to the margin."""
    found: dict[str, None] = {}
    for path in paths:
        module = parsed(path)
        if module is None:
            continue
        lines = path.read_text(errors="replace").split("\n")
        for node in ast.walk(module):
            if isinstance(node, ast.stmt) and 0 < (node.end_lineno or 0) - node.lineno < 15:
                found[textwrap.dedent("\n".join(lines[node.lineno - 1 : node.end_lineno]))] = None
    return list(found)


def with_token_changed(text: str, chance: random.Random) -> str:
    """One token is dropped, replaced, moved or added."""
    tokens = list(TOKEN.finditer(text))
    token, other = chance.choice(tokens), chance.choice(tokens)
    word = chance.choice([other[0], chance.choice(VOCABULARY)])
    new = chance.choice(["", word, f" {word} ", f"{word} {token[0]}", f"{token[0]} {word}"])
    return text[: token.start()] + new + text[token.end() :] + "\n"


def mutations(originals: list[str], count: int, seed: int) -> Iterator[str]:
    chance = random.Random(seed)
    for _ in range(count):
        yield with_token_changed(chance.choice(originals), chance)
