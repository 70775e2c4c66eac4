"""Part of the guard: finds out whether the snippet has changed an object of a library.

The check refuses the changes that it can follow, but loses an object that goes through a library
and comes back. Such an object was still named by the snippet, as was any attribute that it sets. So
this notes the state of what the names in its code lead to, and compares that when the code ends.
"""

from collections.abc import Iterator
from contextlib import suppress
from opcode import EXTENDED_ARG, opmap
from sys import modules as loaded
from types import CodeType, ModuleType
from typing import Any

from .guard_rules import CHANGING_MEMBERS

STORES = (opmap["STORE_ATTR"], opmap["DELETE_ATTR"])
IMMUTABLE_CLASS = 1 << 8
SCALARS = (bool, int, float, complex, str, bytes, type(None))
DEEPEST_CONTAINER = 3

packages: set[str] = set()
# Of all code so far, since a cell can use what an earlier one has named.
names: set[str] = set()
stored_names: set[str] = set()
# Each module that the snippet was given, and how many were loaded when it was last searched.
modules: dict[ModuleType, int] = {}
# By an object's id and an attribute's name, or "" for its contents: the object and that state.
noted: dict[tuple[int, str], tuple[Any, list[Any]]] = {}


def stored_attributes(code: CodeType) -> Iterator[str]:
    instructions, high = code.co_code, 0
    for operation, argument in zip(instructions[::2], instructions[1::2], strict=True):
        if operation in STORES:
            yield code.co_names[high | argument]
        high = (high | argument) << 8 if operation == EXTENDED_ARG else 0


def add_code(parts: tuple[CodeType, ...]) -> None:
    count = len(names) + len(stored_names)
    pending = list(parts)
    while pending:
        code = pending.pop()
        names.update(name for name in code.co_names if not name.startswith("_"))
        stored_names.update(stored_attributes(code))
        pending += (it for it in code.co_consts if type(it) is CodeType)
    if len(names) + len(stored_names) > count:
        note_named_objects(list(modules))


def is_constant(module: object) -> bool:
    name = vars(module).get("__name__") if type(module) is ModuleType else None
    return type(name) is str and name.partition(".")[0] in packages


def add_module(module: Any) -> None:
    if is_constant(module) and modules.get(module) != len(loaded):
        modules[module] = len(loaded)
        note_named_objects([module])


def namespaces(owner: object) -> list[Any]:
    """Where its attributes are kept. Reading these runs no property."""
    found = [vars(it) for it in type(owner).__mro__ if not it.__flags__ & IMMUTABLE_CLASS]
    if issubclass(type(owner), type):
        return [vars(it) for it in type.__getattribute__(owner, "__mro__")]
    with suppress(AttributeError):
        found.append(object.__getattribute__(owner, "__dict__"))
    return found


def note_named_objects(pending: list[Any]) -> None:
    seen = set()
    while pending:
        owner = pending.pop()
        is_module = type(owner) is ModuleType
        if id(owner) in seen or type(owner) in SCALARS or (is_module and not is_constant(owner)):
            continue
        seen.add(id(owner))
        # A module never gets out of the check's sight, and gains attributes as its parts load.
        for name in () if is_module else ("", *stored_names):
            if (id(owner), name) not in noted:
                noted[id(owner), name] = owner, state(owner, name)
        for namespace in namespaces(owner):
            pending += (namespace[it] for it in (namespace.keys() & names) - CHANGING_MEMBERS)


def contents(owner: Any, depth: int = DEEPEST_CONTAINER) -> list[Any]:
    kind = type(owner)
    if kind is getattr(loaded.get("numpy"), "ndarray", None):
        return [owner.tobytes(), *owner.shape, owner.dtype.str]
    if issubclass(kind, dict):
        items = [*dict.keys(owner), *dict.values(owner)]
    elif kind in (list, set, tuple):
        items = list(owner)
    else:
        return []
    inner = [it for it in items if depth and type(it) not in SCALARS]
    return [len(items), *items, *(part for it in inner for part in contents(it, depth - 1))]


def state(owner: Any, name: str) -> list[Any]:
    if not name:
        return contents(owner)
    found = [namespace[name] for namespace in namespaces(owner) if name in namespace]
    # A property or a slot keeps its value elsewhere, and may make a new object each time.
    if hasattr(getattr(type(owner), name, None), "__set__"):
        with suppress(Exception):
            value = getattr(owner, name)
            found.append(value if type(value) in SCALARS else type(value))
    return found


def is_same(old: object, new: object) -> bool:
    return old is new or (type(old) is type(new) in SCALARS and repr(old) == repr(new))


def found() -> bool:
    for (_, name), (owner, old) in list(noted.items()):
        new = state(owner, name)
        if len(old) != len(new) or not all(map(is_same, old, new)):
            return True
    return False
