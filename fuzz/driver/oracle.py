"""Compares the check's view of a program with that of the interpreter that runs this."""

from __future__ import annotations

import ast
import subprocess
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ast_text import ast_text, first_difference
from compare import COMPILE_ERRORS, documented_acceptance, source_text

from .bytecode import builtin_uses
from .material import ROOT


class Disagreement(NamedTuple):
    kind: str
    detail: str


class Fact(NamedTuple):
    kind: str
    begin: int
    end: int
    name: str


def answers(dump_tree: str, programs: list[bytes]) -> list[str]:
    """A line of dump_tree's for each program, or "died" for one that ends it."""
    command = [dump_tree, str(sys.version_info.minor), str(ROOT / "fuzz/policies/open.toml")]
    lines: list[str] = []
    while len(lines) < len(programs):
        batch = b"".join(b"%d\n%s" % (len(data), data) for data in programs[len(lines) :])
        done = subprocess.run(command, input=batch, stdout=subprocess.PIPE, check=False)
        if done.returncode > 0 or not (done.returncode or done.stdout):
            raise SystemExit(f"{dump_tree} does not answer (status {done.returncode})")
        lines += done.stdout.decode().split("\n")[:-1] + ["died"] * (done.returncode < 0)
    return lines[: len(programs)]


def is_allowed(answer: str) -> bool:
    return answer.startswith("tree ")


def imported_paths(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            for alias in node.names:
                parts = ".".join([*start, alias.name]).split(".")
                yield from (".".join(parts[: count + 1]) for count in range(len(parts)))


def attribute_names(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.MatchClass):
            yield from node.kwd_attrs


def unseen(
    text: bytes, module: ast.Module, builtins: Counter[str], facts: set[Fact]
) -> Disagreement | None:
    """The rules judge facts, so whatever has no fact has not been judged."""
    nodes = list(ast.walk(module))
    theirs = set(imported_paths(nodes))
    ours = {fact.name for fact in facts if fact.kind == "import"}
    # An import in a class body counts as a use of the symbol.
    if odd := (ours - theirs) | (theirs - {fact.name for fact in facts}):
        return Disagreement("imports", f"only one side imports {sorted(odd)}")
    spelt = Counter(
        unicodedata.normalize("NFKC", text[begin:end].decode())
        for begin, end in {(fact.begin, fact.end) for fact in facts if fact.kind != "import"}
    )
    if missed := Counter(attribute_names(nodes)) - spelt:
        return Disagreement("attributes", f"no fact for the attributes {sorted(missed)}")
    symbols = Counter(
        fact.name.removeprefix("builtins.") for fact in facts if fact.kind == "symbol"
    )
    if missed := builtins - symbols:
        return Disagreement("names", f"no fact for the builtins {sorted(missed)}")
    return None


def disagreement(program: bytes, answer: str) -> Disagreement | None:
    if answer == "died":
        return Disagreement("crash", "the check ended its process")
    if not is_allowed(answer):
        return None
    tree, _, words = answer.removeprefix("tree ").partition("\t")
    text = source_text(program)
    try:
        code = compile(text, "<program>", "exec", dont_inherit=True)
    except COMPILE_ERRORS as error:
        excused = documented_acceptance(error, tree)
        return None if excused else Disagreement("compile", f"allowed, but CPython says: {error}")
    module = ast.parse(text)
    if difference := first_difference(tree, ast_text(module, text)):
        return Disagreement("tree", difference)
    fields = (word.split(":", 3) for word in words.split(" ") if word)
    facts = {Fact(kind, int(begin), int(end), name) for kind, begin, end, name in fields}
    names = (node for node in ast.walk(module) if isinstance(node, ast.Name))
    targets = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return unseen(text, module, builtin_uses(code, targets), facts)
