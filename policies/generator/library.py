"""Reads the reviewed tables in policies/libraries/."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

if sys.version_info >= (3, 11):
    import tomllib
else:
    raise ImportError("the generator needs Python 3.11 or later")


class TableError(Exception):
    """The tables cannot be generated; the message says why."""


@dataclass(frozen=True)
class Library:
    name: str
    modules: list[str]
    omit: list[str]
    only: dict[str, list[str]]
    entries: list[dict[str, Any]]
    optional: bool
    brings: list[str]


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8"))
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise TableError(f"{path}: {error}") from error


def read_library(path: Path) -> Library:
    table = read_toml(path)
    if table.get("format") != 1:
        raise TableError(f"{path}: `format` must be 1")
    library = Library(
        name=path.stem,
        modules=table.get("modules", []),
        omit=table.get("omit", []),
        only=table.get("only", {}),
        entries=table.get("entry", []),
        optional=table.get("optional", False),
        brings=table.get("brings", []),
    )
    # A misspelt module would leave the members that it was meant to hold back on offer.
    for module in [*library.only, *(member.rpartition(".")[0] for member in library.omit)]:
        if module not in library.modules:
            raise TableError(f"{path}: `only` or `omit` names {module}, which is not in `modules`")
    return library


def read_libraries(folder: Path, only: Sequence[str] = ()) -> list[Library]:
    """All the tables, or those in `only` and the ones that are in play beside them."""
    libraries = [read_library(path) for path in sorted(folder.glob("*.toml"))]
    if not libraries:
        raise TableError(f"{folder}: no tables")
    if unknown := set(only) - {library.name for library in libraries}:
        raise TableError(f"{folder}: no table {', '.join(sorted(unknown))}")
    wanted = {*only, *(name for it in libraries if it.name in only for name in it.brings)}
    return [it for it in libraries if not only or not it.optional or it.name in wanted]


def entries_by_member(libraries: list[Library]) -> dict[str, frozenset[int]]:
    """For each dotted path, the entries that name it, numbered across all libraries."""
    found: dict[str, frozenset[int]] = {}
    entries = (entry for library in libraries for entry in library.entries)
    for number, entry in enumerate(entries):
        for member in entry.get("members", []):
            found[member] = found.get(member, frozenset()) | {number}
    return found
