"""What one interpreter's libraries offer, as plain data.

As a program it takes the folder of reviewed tables and prints the survey as JSON.
"""

import json
import sys
import warnings
from pathlib import Path
from types import ModuleType
from typing import TypedDict

from generator import crawl
from generator.library import Library, read_libraries


class Survey(TypedDict):
    modules: list[str]  # the modules on offer that the interpreter has
    kinds: dict[str, str]  # a member's path -> "modules", "classes", "functions" or "values"
    targets: dict[str, str]  # the path of a member that is a module -> its name on offer
    identical: list[list[str]]  # paths that lead to one object
    methods: dict[str, list[str]]  # by library
    assignable: list[str]  # properties with a setter, of any library
    module_names: list[str]


def has_identity(value: object) -> bool:
    """Equal constants may share an object by chance, which makes them no aliases."""
    return not isinstance(value, (int, float, complex, str, bytes, tuple, type(None)))


def take_survey(libraries: list[Library]) -> Survey:
    offered = crawl.import_offered(libraries)
    kinds: dict[str, str] = {}
    targets: dict[str, str] = {}
    methods: dict[str, list[str]] = {}
    assignable: set[str] = set()
    # Holding the objects keeps their ids unique, also for members that are made on demand.
    objects: dict[int, tuple[object, list[str]]] = {}
    for library in libraries:
        classes: set[type] = set()
        for module in (name for name in library.modules if name in offered):
            members = dict(crawl.public_members(library, module, offered))
            # A name that another release declares is allowed here too, declared or not.
            for name, value in {**vars(offered[module]), **members}.items():
                if has_identity(value) and not name.startswith("_"):
                    objects.setdefault(id(value), (value, []))[1].append(f"{module}.{name}")
            for name, value in members.items():
                path = f"{module}.{name}"
                if isinstance(value, ModuleType):
                    kinds[path] = "modules"
                    targets[path] = str(crawl.offered_name(value, offered))
                    continue
                kinds[path] = crawl.classify(value)
                if isinstance(value, type):
                    classes.add(value)
                elif type(value).__module__ != "builtins":
                    classes.add(type(value))
        attributes = [pair for cls in classes for pair in crawl.class_attributes(cls)]
        assignable.update(name for name, stored in attributes if crawl.is_assignable(stored))
        methods[library.name] = sorted(
            {name for name, stored in attributes if crawl.is_method(stored)}
        )
    return Survey(
        modules=sorted(offered),
        kinds=kinds,
        targets=targets,
        identical=[paths for _, paths in objects.values() if len(paths) > 1],
        methods=methods,
        assignable=sorted(assignable),
        module_names=sorted(sys.stdlib_module_names),
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # reading a deprecated member warns
    json.dump(take_survey(read_libraries(Path(sys.argv[1]), sys.argv[2:])), sys.stdout)
