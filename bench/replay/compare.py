"""Runs a script in a session, and says of each cell whether it matches plain Python, or why not."""

from __future__ import annotations

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from enum import Enum
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from speed.measure import BenchError

import snipgate

from .plain import SEED, TOO_SLOW, Outcome, Reference
from .scripts import Cell, Script

PROFILE = "notebook"


class Verdict(Enum):
    FAILS_IN_PLAIN = "fail in plain Python"
    OTHER_LIBRARY = "use another library"
    UNSTABLE = "vary by themselves"
    SAME = "same"
    MISSED = "missed"


# By the verdict on the earlier cell.
AFTER = {
    Verdict.MISSED: "after a missed cell",
    Verdict.FAILS_IN_PLAIN: "after a refused cell that stops half way in plain Python",
    Verdict.OTHER_LIBRARY: "after a refused cell that uses another library",
}


class Judged(NamedTuple):
    script: str
    cell: Cell
    verdict: Verdict
    cause: str = ""
    detail: str = ""
    # Of a miss that only follows from it: the earlier cell that was refused or went wrong.
    after: Judged | None = None


def nodes_of(cell: Cell) -> list[ast.AST]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return list(ast.walk(ast.parse(re.sub(r"(?m)^[%!].*", "", cell.source))))
    except (SyntaxError, ValueError):
        return []


def imports_of(cell: Cell) -> Iterator[tuple[str, str]]:
    """Each name that it binds by an import, and the library that this comes from."""
    for node in nodes_of(cell):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else []:
            module = (node.module or "") if isinstance(node, ast.ImportFrom) else alias.name
            yield (alias.asname or alias.name).partition(".")[0], module.partition(".")[0]


def names_in(cell: Cell, use: type[ast.expr_context]) -> set[str]:
    return {it.id for it in nodes_of(cell) if isinstance(it, ast.Name) and isinstance(it.ctx, use)}


def names_set_by(cell: Cell) -> set[str]:
    """Also those whose values it may change in place."""
    names = names_in(cell, ast.Store) | {name for name, _ in imports_of(cell)}
    for node in nodes_of(cell):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
            names.add(getattr(node.value, "id", ""))
    return names


@cache
def profile_has(library: str) -> bool:
    # Of IPython the profile has only a part.
    module = "IPython.display" if library == "IPython" else library
    return snipgate.check(f"import {module}", PROFILE).allowed


def comparable(outcome: Outcome) -> list[str]:
    """Without addresses, which differ in every process."""
    texts = [outcome.stdout, *outcome.shown]
    return [re.sub(r"\b0x[0-9a-fA-F]{8,}\b", "0x", text) for text in texts]


def first_difference(expected: list[str], found: list[str]) -> str:
    lines = zip_longest(*("\n".join(it).split("\n") for it in (expected, found)), fillvalue="")
    plain, ours = next((pair for pair in lines if pair[0] != pair[1]), ("", ""))
    return f"{plain[:80]!r} against {ours[:80]!r}"


def outcome_of(result: snipgate.Result) -> Outcome:
    return Outcome(result.status, result.stdout, [it.text for it in result.displays])


def cause_of_miss(result: snipgate.Result, expected: Outcome) -> tuple[str, str]:
    if result.status == "denied":
        errors = [it for it in result.findings if it.severity == "error"]
        finding = next((it for it in errors if it.rule != "undefined-name"), errors[0])
        return f"refused: {finding.rule}", finding.message
    if result.error:
        return f"{result.status}: {result.error.type}", result.error.detail or result.error.message
    if result.to_dict()["stdout_truncated"] or any(it.truncated for it in result.displays):
        return "cut at the cap on text", ""
    return "other text", first_difference(comparable(expected), comparable(outcome_of(result)))


class Replay:
    def __init__(self, script: Script) -> None:
        self.script = script
        # The names that stand for a library outside the profile, and that library.
        self.foreign: dict[str, str] = {}
        # The names that a cell set only in plain Python, and the first cell that went wrong.
        self.spoilt: dict[str, Judged] = {}

    def other_libraries(self, cell: Cell) -> list[str]:
        imported = {name: it for name, it in imports_of(cell) if not profile_has(it)}
        used = {self.foreign[it] for it in names_in(cell, ast.Load) & self.foreign.keys()}
        for name in names_in(cell, ast.Store):
            self.foreign.pop(name, None)
        self.foreign |= imported
        return sorted({*imported.values(), *used})

    def earlier_cause(self, cell: Cell, cause: str) -> Judged | None:
        if cause.startswith("refused") and cause != "refused: undefined-name":
            return None
        found = [self.spoilt[it] for it in names_in(cell, ast.Load) & self.spoilt.keys()]
        return min(found, key=lambda it: it.cell.number, default=None)

    def verdict_on(self, reference: Reference, result: snipgate.Result) -> Judged:
        cell, first, second = reference
        name = self.script.name
        libraries = self.other_libraries(cell)
        if failure := next((it.status for it in (first, second) if it.status != "ok"), None):
            return Judged(name, cell, Verdict.FAILS_IN_PLAIN, failure)
        if libraries:
            return Judged(name, cell, Verdict.OTHER_LIBRARY, ", ".join(libraries))
        expected = comparable(first)
        if result.ok and expected != comparable(second):
            difference = first_difference(expected, comparable(second))
            return Judged(name, cell, Verdict.UNSTABLE, "varies by itself", difference)
        if result.ok and expected == comparable(outcome_of(result)):
            return Judged(name, cell, Verdict.SAME)
        return Judged(name, cell, Verdict.MISSED, *cause_of_miss(result, first))

    def judge(self, reference: Reference, result: snipgate.Result) -> Judged:
        judged = self.verdict_on(reference, result)
        cell = reference.cell
        is_miss = judged.verdict is Verdict.MISSED
        cause, detail = cause_of_miss(result, reference.first)
        earlier = self.earlier_cause(cell, cause)
        if earlier and is_miss:
            judged = judged._replace(cause=AFTER[earlier.verdict], after=earlier)
        for name in names_set_by(cell):
            if is_miss or result.status == "denied":
                self.spoilt[name] = earlier or judged._replace(cause=cause, detail=detail)
            elif result.ok and not earlier:
                self.spoilt.pop(name, None)
        return judged


def replay(script: Script, references: list[Reference]) -> Iterator[Judged]:
    """Cells that fail in plain Python run too, for what they do before they fail."""
    state = Replay(script)
    files = {name: path.read_bytes() for name, path in script.files.items()}
    with snipgate.Session(PROFILE, files=files, python=sys.executable, seed=SEED) as session:
        for reference in references:
            if reference.first.status == TOO_SLOW:
                yield Judged(
                    script.name, reference.cell, Verdict.FAILS_IN_PLAIN, "too slow or fatal"
                )
                continue
            result = session.run(reference.cell.source)
            if result.status == "unavailable" and result.error:
                raise BenchError(f"{script.name}: {result.error.message}")
            yield state.judge(reference, result)
