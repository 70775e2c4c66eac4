"""Decides whether a refusal is right. Of snipgate's findings, it reads only the lines.

`python -m refusals.judge` answers on the interpreter that an example came from, because an older
`ast` may not read it.
"""

import ast
import json
import sys
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from .profiles import PROFILES, Profile
from .reasons import CANNOT_WORK, REASONS
from .snippet import Snippet


@dataclass(frozen=True, order=True)
class Use:
    """Something withheld, and the lines that use it."""

    line: int
    end_line: int
    reason: str


def lines_of(snippet: Snippet, node: ast.AST) -> tuple[int, int]:
    """As few as can be, so that one use does not excuse a finding in the code around it."""
    if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
        return node.lineno, node.lineno
    if isinstance(node, ast.alias):
        statement = snippet.parent[node]
        assert isinstance(statement, ast.stmt)
        return statement.lineno, node.lineno
    if not isinstance(node, ast.expr):
        return 1, snippet.source.count("\n") + 1
    last = node.end_lineno or node.lineno
    named = node.func if isinstance(node, ast.Call) else node
    # In a chain of methods, each node starts where the whole chain does.
    first = named.end_lineno if isinstance(named, ast.Attribute) else None
    return first or node.lineno, last


def withheld_uses(snippet: Snippet, profile: Profile) -> list[Use]:
    return sorted(
        {
            Use(*lines_of(snippet, node), reason.__name__.replace("_", "-"))
            for reason in (CANNOT_WORK if profile.lenient else REASONS)
            for node in reason(snippet, profile)
        }
    )


def withheld_uses_of_cell(earlier: Iterable[str], code: str, profile: Profile) -> list[Use]:
    """The earlier cells ran to their ends, so they are read as the start of the same program."""
    before = "".join(f"{cell}\n" for cell in earlier)
    shift = before.count("\n")
    return [
        Use(max(use.line - shift, 1), use.end_line - shift, use.reason)
        for use in withheld_uses(Snippet(before + code), profile)
        if use.end_line > shift
    ]


def reason_at(uses: Iterable[Use], line: int, end_line: int) -> str | None:
    """Why a finding on these lines is right, if it is."""
    return next((use.reason for use in uses if use.line <= end_line and line <= use.end_line), None)


def main() -> None:
    """Reads examples as JSON, and prints for each the uses under each of the named profiles."""
    request = json.load(sys.stdin)
    missing = frozenset(request["missing"])
    profiles = [PROFILES[name] for name in request["profiles"]]
    snippets = (Snippet(code, missing) for code in request["examples"])
    uses = [[withheld_uses(snippet, profile) for profile in profiles] for snippet in snippets]
    json.dump(uses, sys.stdout, default=astuple)


if __name__ == "__main__":
    main()
