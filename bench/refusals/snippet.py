"""What Python's own `ast` says about an example. Nothing here comes from snipgate."""

import ast
import sys
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import TypeVar, cast

Node = TypeVar("Node", bound=ast.AST)


def compiles(source: str) -> bool:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(source, "example", "exec", dont_inherit=True)
        except (SyntaxError, ValueError):
            return False
    return True


def name_bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(ctx=ast.Store()):
            return node.id
        case ast.arg():
            return node.arg
        case ast.alias():
            return node.asname or node.name.partition(".")[0]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
        case ast.MatchMapping():
            return node.rest
    if sys.version_info >= (3, 12) and isinstance(node, ast.type_param):
        return str(vars(node)["name"])
    return None


def last_name(node: ast.AST) -> str:
    """`f` for both `f` and `a.b.f`."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def is_under(path: str, prefixes: Collection[str]) -> bool:
    return any(path == prefix or path.startswith(prefix + ".") for prefix in prefixes)


class Snippet:
    """A parsed example. Where a name could mean several things, it is taken to mean none."""

    def __init__(self, source: str, missing: Collection[str] = ()) -> None:
        self.source = source
        self.missing = missing
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.tree = ast.parse(source)
        self.parent: dict[ast.AST, ast.AST] = {}
        self.bindings: dict[str, list[ast.AST]] = {}
        self._by_type: dict[type, list[ast.AST]] = defaultdict(list)
        nodes: list[ast.AST] = [self.tree]
        for node in nodes:
            self._by_type[type(node)].append(node)
            if name := name_bound_by(node):
                self.bindings.setdefault(name, []).append(node)
            for child in ast.iter_child_nodes(node):
                if not isinstance(child, ast.expr_context):
                    self.parent[child] = node
                    nodes.append(child)
        self.imports = [(alias, self._imported(alias)) for alias in self.all(ast.alias)]
        # Every import, and every dotted path from one, with its full name.
        self.mentions: list[tuple[ast.AST, str]] = [*self.imports]
        references: list[ast.Name | ast.Attribute] = [*self.all(ast.Name), *self.all(ast.Attribute)]
        for reference in references:
            if isinstance(reference.ctx, ast.Load) and (path := self.path_of(reference)):
                self.mentions.append((reference, path))

    def all(self, kind: type[Node]) -> list[Node]:
        return cast(list[Node], self._by_type.get(kind, []))

    def path_of(self, node: ast.AST) -> str:
        """The full name of a dotted path that starts at an import, or nothing."""
        if isinstance(node, ast.Attribute):
            base = self.path_of(node.value)
            return base and f"{base}.{node.attr}"
        if not isinstance(node, ast.Name):
            return ""
        bindings = self.bindings.get(node.id, [])
        aliases = [alias for alias in bindings if isinstance(alias, ast.alias)]
        earlier = [alias for alias in aliases if alias.lineno <= node.lineno]
        if not earlier or len(aliases) < len(bindings):
            return ""
        alias = max(earlier, key=lambda alias: alias.lineno)
        is_root = isinstance(self.parent[alias], ast.Import) and not alias.asname
        return node.id if is_root else self._imported(alias)

    def values_of(self, node: ast.expr) -> list[ast.expr]:
        """For a variable, what plain assignments give it. For anything else, itself."""
        if not isinstance(node, ast.Name):
            return [node]
        parents = [self.parent[binding] for binding in self.bindings.get(node.id, [])]
        return [parent.value for parent in parents if isinstance(parent, ast.Assign)]

    def members(self, prefixes: Collection[str]) -> Iterator[ast.AST]:
        starts = tuple(prefix + "." for prefix in prefixes)
        return (node for node, path in self.mentions if (path + ".").startswith(starts))

    def attributes(self, names: Collection[str]) -> Iterator[ast.Attribute]:
        return (node for node in self.all(ast.Attribute) if node.attr in names)

    def calls(self, names: Collection[str]) -> Iterator[ast.Call]:
        return (call for call in self.all(ast.Call) if last_name(call.func) in names)

    def builtins(self, names: Collection[str]) -> Iterator[ast.Name]:
        return (n for n in self.all(ast.Name) if n.id in names and n.id not in self.bindings)

    def _imported(self, alias: ast.alias) -> str:
        statement = self.parent[alias]
        if not isinstance(statement, ast.ImportFrom):
            return alias.name
        module = "." * statement.level + (statement.module or "")
        return module if alias.name == "*" else f"{module}.{alias.name}"
