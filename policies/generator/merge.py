"""Joins the surveys of several interpreters into one table a library."""

from dataclasses import dataclass, field

from generator.library import Library, TableError, entries_by_member
from generator.survey import Survey

# From the kind that promises least to the one that promises most.
KINDS = ("values", "functions", "classes")


@dataclass
class ModuleTable:
    modules: dict[str, str] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    same: dict[str, str] = field(default_factory=dict)


@dataclass
class MemberTable:
    methods: set[str]
    module_names: set[str]
    modules: dict[str, ModuleTable]


def common_kind(path: str, surveys: list[Survey]) -> str:
    """The kind that holds in every interpreter that has the member."""
    kinds = {survey["kinds"][path] for survey in surveys if path in survey["kinds"]}
    if kinds == {"modules"}:
        return "modules"
    if "modules" in kinds:
        raise TableError(f"{path} is a module in only some interpreters; add it to `omit`")
    return min(kinds, key=KINDS.index)


def common_target(path: str, surveys: list[Survey]) -> str:
    targets = {survey["targets"][path] for survey in surveys if path in survey["targets"]}
    if len(targets) > 1:
        raise TableError(f"{path} is one of {sorted(targets)}; add it to `omit`")
    return targets.pop()


def find_aliases(libraries: list[Library], surveys: list[Survey]) -> dict[str, str]:
    """For each member that lacks an entry of an identical one, the member to inherit from."""
    entries = entries_by_member(libraries)
    twins: dict[str, set[str]] = {}
    for paths in (paths for survey in surveys for paths in survey["identical"]):
        for path in paths:
            twins.setdefault(path, set()).update(twin for twin in paths if twin in entries)
    aliases = {}
    for path, named in twins.items():
        due = {number for twin in named for number in entries[twin]}
        if due <= entries.get(path, frozenset()):
            continue
        complete = [twin for twin in named if entries[twin] == due]
        if not complete:
            raise TableError(f"{sorted(named)} are one object; give one of them all the entries")
        aliases[path] = min(complete)
    return aliases


def certain_methods(library: Library, surveys: list[Survey]) -> set[str]:
    """`index` is a list's method and a frame's property: it may be assigned, and may hold text."""
    methods = {name for survey in surveys for name in survey["methods"][library.name]}
    return methods.difference(*(survey["assignable"] for survey in surveys))


def merge(libraries: list[Library], surveys: list[Survey]) -> dict[str, MemberTable]:
    present = {name for survey in surveys for name in survey["modules"]}
    modules = {name: ModuleTable() for library in libraries for name in library.modules}
    if missing := sorted(modules.keys() - present):
        raise TableError(f"no interpreter has {', '.join(missing)}")
    aliases = find_aliases(libraries, surveys)
    for path in {path for survey in surveys for path in survey["kinds"]}:
        module, _, name = path.rpartition(".")
        kind = common_kind(path, surveys)
        if kind == "modules":
            modules[module].modules[name] = common_target(path, surveys)
        else:
            modules[module].kinds[name] = kind
        if path in aliases:
            modules[module].same[name] = aliases[path]
    standard = {name for survey in surveys for name in survey["module_names"]}
    return {
        library.name: MemberTable(
            methods=certain_methods(library, surveys),
            module_names=standard if "builtins" in library.modules else set(),
            modules={name: modules[name] for name in library.modules},
        )
        for library in libraries
    }
