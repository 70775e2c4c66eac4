"""Lists the libraries' members, from which the tables are generated."""

import sys
from types import ModuleType
from typing import TypedDict

from . import members
from .plan import Library


class Inventory(TypedDict):
    kinds: dict[str, str]  # a member's path -> "modules", or what members.classify gives
    targets: dict[str, str]  # the path of a member that is a module -> its name on offer
    identical: list[list[str]]  # paths that lead to one object
    methods: dict[str, list[str]]  # by library
    assignable: dict[str, list[str]]  # properties with a setter, by library
    module_names: list[str]


def take_inventory(libraries: list[Library], loaded: dict[str, ModuleType]) -> Inventory:
    offered = {name: loaded[name] for it in libraries for name in it["modules"] if name in loaded}
    inventory = Inventory(
        kinds={},
        targets={},
        identical=[],
        methods={},
        assignable={},
        module_names=sorted(sys.stdlib_module_names),
    )
    # Holding the objects keeps their ids unique, also for members that are made on demand.
    objects: dict[int, tuple[object, list[str]]] = {}
    for library in libraries:
        classes: set[type] = set()
        for module in (name for name in library["modules"] if name in offered):
            found = dict(members.public_members(library, module, offered))
            # A name that another release declares is allowed here too, declared or not.
            for name, value in {**vars(offered[module]), **found}.items():
                if members.has_identity(value) and not name.startswith("_"):
                    objects.setdefault(id(value), (value, []))[1].append(f"{module}.{name}")
            for name, value in found.items():
                path = f"{module}.{name}"
                if isinstance(value, ModuleType):
                    inventory["kinds"][path] = "modules"
                    inventory["targets"][path] = str(members.offered_name(value, offered))
                    continue
                inventory["kinds"][path] = members.classify(value)
                if isinstance(value, type):
                    classes.add(value)
                elif type(value).__module__ != "builtins":
                    classes.add(type(value))
        attributes = [pair for cls in classes for pair in members.class_attributes(cls)]
        inventory["assignable"][library["name"]] = sorted(
            {name for name, stored in attributes if members.is_assignable(stored)}
        )
        inventory["methods"][library["name"]] = sorted(
            {name for name, stored in attributes if members.is_method(stored)}
        )
    inventory["identical"] = [paths for _, paths in objects.values() if len(paths) > 1]
    return inventory
