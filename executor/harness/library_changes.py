"""Part of the guard: finds out whether the snippet has changed an object of a library.

The check refuses the changes that it can follow, but loses an object that goes through a library
and comes back. Such an object was still named by the snippet, as was any attribute that it sets. So
this notes the state of what the names in its code lead to, and compares that when the code ends.

Reading a library's objects can run code, and code that the check would refuse can get at this
module that way. So nothing here leads to the rest of the guard.
"""

import builtins
import types
from collections.abc import Iterator, Mapping
from contextlib import suppress
from opcode import EXTENDED_ARG, opmap
from operator import is_
from sys import modules as loaded
from types import CodeType, ModuleType
from typing import Any
from warnings import catch_warnings, simplefilter

STORES = (opmap["STORE_ATTR"], opmap["DELETE_ATTR"])
IMMUTABLE_CLASS = 1 << 8
SCALARS = (bool, int, float, complex, str, bytes, type(None))
DEEPEST_CONTAINER = 3
# Both came with Python 3.15.
FROZEN_DICT = vars(builtins).get("frozendict")
LAZY_IMPORT = vars(types).get("LazyImportType")
# Caches, registries and settings. A holiday calendar is commonly adapted by editing its `rules`.
CHANGING_MEMBERS = frozenset(
    {"dispatch_table", "filters", "holiday_calendars", "memo", "onceregistry", "options"}
    | {"plot_params", "rules"}
)
# Its call gives a class that the snippet need not name.
CLASS_GETTER = "construct_array_type"

constant_packages: set[str] = set()
# Of all code so far, since a cell can use what an earlier one has named. pandas keeps the class
# that `Series.str` gives under `_accessor`.
names = {"_accessor"}
stored_names: set[str] = set()
# Each module that the snippet was given, and how many were loaded when it was last searched.
modules: dict[ModuleType, int] = {}
# By an object's id: the object, its properties that have a stored name, and its state.
noted: dict[int, tuple[Any, list[str], list[Any]]] = {}


def stored_attributes(code: CodeType) -> Iterator[str]:
    instructions, high = code.co_code, 0
    for operation, argument in zip(instructions[::2], instructions[1::2], strict=True):
        if operation in STORES:
            yield code.co_names[high | argument]
        high = (high | argument) << 8 if operation == EXTENDED_ARG else 0


def add_code(parts: tuple[CodeType, ...]) -> None:
    counts = len(names), len(stored_names)
    pending = list(parts)
    while pending:
        code = pending.pop()
        # A private attribute is one of the snippet's own classes, and a library has its own.
        names.update(it for it in code.co_names if it[0] != "_" and it not in CHANGING_MEMBERS)
        stored_names.update(it for it in stored_attributes(code) if it[0] != "_")
        pending += (it for it in code.co_consts if type(it) is CodeType)
    if len(stored_names) > counts[1]:
        noted.clear()
    if (len(names), len(stored_names)) != counts:
        note_named_objects(list(modules))


def is_in_packages(name: object) -> bool:
    return type(name) is str and name.partition(".")[0] in constant_packages


def is_constant(module: object) -> bool:
    return type(module) is ModuleType and is_in_packages(vars(module).get("__name__"))


def add_module(module: Any) -> None:
    if is_constant(module) and modules.get(module) != len(loaded):
        modules[module] = len(loaded)
        note_named_objects([module])


def library_classes() -> list[type]:
    classes: dict[int, type] = {}
    pending: list[type] = [object]
    while pending:
        fresh = [it for it in type.__subclasses__(pending.pop()) if id(it) not in classes]
        classes.update((id(it), it) for it in fresh)
        pending += fresh
    return [it for it in classes.values() if is_in_packages(vars(it).get("__module__"))]


def namespace(owner: object) -> Mapping[str, Any]:
    try:
        found: Mapping[str, Any] = object.__getattribute__(owner, "__dict__")
    except AttributeError:
        return {}
    return found


def note_named_objects(pending: list[Any]) -> None:
    if CLASS_GETTER in names:
        pending += library_classes()
    seen = set()
    properties: dict[type, list[str]] = {}
    while pending:
        owner = pending.pop()
        kind = type(owner)
        if id(owner) in seen or kind in SCALARS or (kind is ModuleType and not is_constant(owner)):
            continue
        seen.add(id(owner))
        # A module never gets out of the check's sight, and gains attributes as its parts load.
        if kind is not ModuleType and id(owner) not in noted:
            if kind not in properties:
                properties[kind] = stored_properties(kind)
            noted[id(owner)] = owner, properties[kind], state(owner, properties[kind])
        pending += reached_from(owner)


def imported(member: Any) -> Any:
    """Until its first use, a library's lazy import is a placeholder for the object."""
    if type(member) is LAZY_IMPORT:
        with suppress(Exception):
            return member.resolve()
    return member


def reached_from(owner: Any) -> list[Any]:
    kind, attributes = type(owner), namespace(owner)
    reached = [imported(attributes[it]) for it in attributes.keys() & names]
    if not kind.__flags__ & IMMUTABLE_CLASS:
        reached.append(kind)
    if issubclass(kind, type):
        reached += (it for it in owner.__bases__ if it is not object)
        # numpy makes one for each type of float, and hands it to every caller.
        finfo: Any = namespace(loaded.get("numpy")).get("finfo")
        if stored_names and owner is finfo:
            reached += map(finfo, "efdg")
    return reached


def stored_properties(kind: type) -> list[str]:
    """These keep their value outside the namespace, or put it there when first read."""
    return [
        name
        for base in kind.__mro__
        for name in vars(base).keys() & stored_names
        if hasattr(type(it := vars(base)[name]), "__get__") and not callable(it)
    ]


def contents(owner: Any, depth: int = DEEPEST_CONTAINER) -> list[Any]:
    kind = type(owner)
    if issubclass(kind, dict):
        items = [*dict.keys(owner), *dict.values(owner)]
    elif kind is FROZEN_DICT:
        items = list(owner.values())
    elif kind in (list, set, tuple):
        items = list(owner)
    elif kind is getattr(loaded.get("numpy"), "ndarray", None):
        return [owner.tobytes(), *owner.shape, owner.dtype.str]
    else:
        return []
    inner = [it for it in items if depth and type(it) not in SCALARS]
    return [len(items), *items, *(part for it in inner for part in contents(it, depth - 1))]


def property_value(owner: Any, name: str) -> Any:
    with suppress(Exception), catch_warnings():
        simplefilter("ignore")
        value = getattr(owner, name)
        # It may make a new object each time.
        return value if type(value) in SCALARS or value is getattr(owner, name) else type(value)


def state(owner: Any, properties: list[str]) -> list[Any]:
    parts = [property_value(owner, name) for name in properties]
    attributes = namespace(owner)
    for name in sorted(attributes.keys() & stored_names):
        parts += name, attributes[name]
    return parts + contents(owner)


def is_same(old: object, new: object) -> bool:
    return old is new or (type(old) is type(new) in SCALARS and repr(old) == repr(new))


def has_changed() -> bool:
    for owner, properties, old in list(noted.values()):
        new = state(owner, properties)
        if len(old) != len(new) or not (all(map(is_, old, new)) or all(map(is_same, old, new))):
            return True
    return False
