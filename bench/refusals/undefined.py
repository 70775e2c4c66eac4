"""Finds the names that certainly have no value where they are read."""

import ast
import builtins
from collections.abc import Iterator

from .snippet import Snippet

DEFERRED = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.GeneratorExp)
SCOPES = (*DEFERRED, ast.ClassDef, ast.ListComp, ast.SetComp, ast.DictComp)
# `_` is a builtin only at a prompt.
BUILTINS = frozenset(dir(builtins)) - {"_"}


def ancestors(snippet: Snippet, node: ast.AST) -> list[ast.AST]:
    """From the node's parent up to its top-level statement."""
    found = []
    while (node := snippet.parent[node]) is not snippet.tree:
        found.append(node)
    return found


def may_reach(snippet: Snippet, binding: ast.AST, read: ast.Name) -> bool:
    above_binding, above_read = ancestors(snippet, binding), ancestors(snippet, read)
    scope = next((node for node in above_binding if isinstance(node, SCOPES)), None)
    if scope is not None:
        return scope in above_read or isinstance(snippet.parent[binding], ast.NamedExpr)
    if any(isinstance(node, DEFERRED) for node in above_read):
        return True
    binder, reader = [binding, *above_binding][-1], above_read[-1]
    if binder is reader:  # As in `df = df.dropna()`.
        is_assigned = isinstance(binder, ast.Assign | ast.AugAssign)
        return not is_assigned or isinstance(snippet.parent[binding], ast.NamedExpr)
    statements: list[ast.AST] = [*snippet.tree.body]
    return statements.index(binder) < statements.index(reader)


def undefined_names(snippet: Snippet) -> Iterator[ast.Name]:
    if "*" in snippet.bindings:
        return
    declared = {name for node in snippet.all(ast.Global) for name in node.names}
    for read in snippet.all(ast.Name):
        if not isinstance(read.ctx, ast.Load) or read.id in BUILTINS or read.id in declared:
            continue
        if not any(may_reach(snippet, b, read) for b in snippet.bindings.get(read.id, [])):
            yield read
