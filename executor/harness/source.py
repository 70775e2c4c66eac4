"""Compiles a snippet, with its last expression apart so that its value can be shown."""

import ast
import sys
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

from .request import Request

# The compiler takes text that nests this many times deeper than a tree that it is given.
DEPTH_FACTOR = 3
# Of a table, a list or a dict.
CHANGING_METHODS = frozenset(
    {"append", "clear", "extend", "insert", "pop", "popitem", "remove"}
    | {"reverse", "setdefault", "sort", "update"}
)


class Program(NamedTuple):
    statements: CodeType
    last_expression: CodeType | None
    # The globals that a cell's own statements assign to or change in place.
    changes: set[str]


def ends_in_semicolon(source: bytes, last: ast.stmt) -> bool:
    lines = source.splitlines(keepends=True)[(last.end_lineno or 1) - 1 :]
    return b"".join(lines)[last.end_col_offset :].lstrip(b" \t\f\\\n").startswith(b";")


def changed_by(node: ast.AST) -> ast.AST | None:
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return node
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        in_place = any(
            it.arg == "inplace" and getattr(it.value, "value", True) for it in node.keywords
        )
        return node.func if in_place or node.func.attr in CHANGING_METHODS else None
    return None


def changed_names(tree: ast.Module) -> Iterator[str]:
    nodes: list[ast.AST] = [tree]
    while nodes:
        node = nodes.pop()
        target = changed_by(node)
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            yield target.id
        # These have variables of their own.
        if not isinstance(
            node,
            ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef | ast.comprehension,
        ):
            nodes += ast.iter_child_nodes(node)


def compile_source(job: Request, file: str, finds_changes: bool) -> Program:
    # As text, so that no coding line can make the compiler read something else.
    text = job.source if job.source_is_file else job.source.decode()
    if not job.text_characters and not finds_changes:
        return Program(compile(text, file, "exec", dont_inherit=True), None, set())
    tree = compile(text, file, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
    assert isinstance(tree, ast.Module)
    changes = set(changed_names(tree)) if finds_changes else set()
    last = tree.body[-1] if tree.body else None
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit * DEPTH_FACTOR)
    try:
        value = None
        if isinstance(last, ast.Expr) and not ends_in_semicolon(job.source, last):
            tree.body.pop()
            value = compile(ast.Expression(last.value), file, "eval", dont_inherit=True)
        return Program(compile(tree, file, "exec", dont_inherit=True), value, changes)
    finally:
        sys.setrecursionlimit(limit)
