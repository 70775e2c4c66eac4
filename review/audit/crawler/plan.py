"""What the host asks for; crawl.h is the other half."""

from typing import TypedDict


class Library(TypedDict):
    name: str
    modules: list[str]
    omit: list[str]
    only: dict[str, list[str]]
    samples: str


class Reach(TypedDict):
    """What the checker lets a snippet do under one policy."""

    roots: list[str]  # members whose attributes can be read
    untabled: list[str]  # modules that are allowed without a table
    harmless: list[str]  # members that nothing restricts
    restricted: list[str]  # members that cannot be held as a value
    omitted: list[str]  # left out of a table, which may have the same object by another name
    closed: dict[str, list[str]]  # attributes that cannot be read -> the prefixes where they can
    call_only: dict[str, list[str]]  # attributes that must be called in place -> likewise
    with_argument_rules: list[str]  # members and attributes with argument rules
    denied: list[str]
    system_modules: list[str]


class Plan(TypedDict):
    libraries: list[Library]
    references: list[str]
    reach: Reach | None
