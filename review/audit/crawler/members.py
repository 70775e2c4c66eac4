"""Finds the members of modules in the running interpreter. It reads them and calls none."""

import datetime
import fnmatch
import inspect
import sys
from collections.abc import Iterable, Iterator
from types import ModuleType

from .plan import Library

MISSING = object()
# In `only`, it stands for the members that the module would have without that list.
OWN = "*"
CONSTANTS = (int, float, complex, str, bytes, datetime.timezone)


def read(value: object, name: str) -> object:
    try:
        return getattr(value, name)
    except BaseException:  # a property may refuse this particular object in any way
        return MISSING


def public_names(value: object) -> list[str]:
    try:
        return [name for name in dir(value) if not name.startswith("_")]
    except BaseException:
        return []


def resolve(path: str, offered: dict[str, ModuleType]) -> object:
    """The value at a dotted path, from the longest part of it that is a loaded module."""
    names = path.split(".")
    for count in range(len(names) - 1, 0, -1):
        prefix = ".".join(names[:count])
        value: object = offered.get(prefix) or sys.modules.get(prefix)
        if value is not None:
            for name in names[count:]:
                value = value if value is MISSING else read(value, name)
            return value
    return MISSING


def expand(path: str, modules: dict[str, ModuleType]) -> list[str]:
    """The members that a path in `omit` names. A `*` before its last name stands for any text."""
    owner, _, last = path.rpartition(".")
    if "*" not in owner:
        return [path]
    return [f"{it}.{last}" for it in fnmatch.filter(modules, owner) if last in vars(modules[it])]


def is_a(value: object, kinds: type | tuple[type, ...]) -> bool:
    """As isinstance, which a proxy can mislead or make fail."""
    return issubclass(type(value), kinds)


def has_identity(value: object) -> bool:
    """Equal constants may share an object by chance, which makes them no aliases."""
    return not is_a(value, (int, float, complex, str, bytes, tuple, type(None)))


def is_under(path: str, prefixes: Iterable[str]) -> bool:
    return any(f"{path}.".startswith(f"{prefix}.") for prefix in prefixes)


def module_of(value: object) -> str:
    module = read(value, "__module__")
    return module if isinstance(module, str) else str(type(value).__module__)


def package_of(value: object) -> str:
    """The top-level package that defines a value, with `_json` counted as `json`."""
    return module_of(value).partition(".")[0].lstrip("_")


def is_borrowed(value: object, module_name: str) -> bool:
    """Whether a module holds the value only because it imported it from another package."""
    own = module_name.partition(".")[0].lstrip("_")
    return module_name != "builtins" and package_of(value) not in (own, "builtins")


def is_constant(value: object, declared_types: set[type]) -> bool:
    if type(value) is tuple:
        return all(is_constant(element, declared_types) for element in value)
    return type(value) in CONSTANTS or type(value) in declared_types


def is_data_class(value: object) -> bool:
    """An exception, a warning, or a named tuple such as a function returns."""
    if not isinstance(value, type):
        return False
    return issubclass(value, Exception) or (
        value.__bases__ == (tuple,) and "_fields" in vars(value)
    )


def undeclared_data(module: ModuleType, name: str, declared: Iterable[str]) -> Iterator[str]:
    """The names that manuals use although `__all__` lacks them, and that can do nothing.

    They are constants in capitals, which are plain or like a declared one, and the module's own
    classes that only hold data. Anything else needs a review, and so a place in `only`.
    """
    stored = vars(module)
    constants = [stored[it] for it in declared if it.isupper() and it in stored]
    others = (bool, bytearray, dict, list, set, tuple, type, ModuleType)
    types = {type(it) for it in constants if not is_a(it, others) and not inspect.isroutine(it)}
    for member, value in list(stored.items()):
        if (member.isupper() and is_constant(value, types)) or (
            is_data_class(value) and is_under(module_of(value), [name])
        ):
            yield member


def own_members(module: ModuleType, name: str) -> set[str]:
    """What a module declares, or else what it defines. Modules are judged later."""
    if (declared := getattr(module, "__all__", None)) is not None:
        return {*declared, *undeclared_data(module, name, declared)}
    values = {member: read(module, member) for member in public_names(module)}
    return {
        member
        for member, value in values.items()
        if isinstance(value, ModuleType) or not is_borrowed(value, name)
    }


def public_members(
    library: Library, name: str, offered: dict[str, ModuleType]
) -> Iterator[tuple[str, object]]:
    """A module's own members or those that `only` names, and its submodules that are on offer."""
    module = offered[name]
    candidates = set(library["only"].get(name, [OWN]))
    if OWN in candidates:
        candidates = (candidates - {OWN}) | own_members(module, name)
    candidates.update(
        child.rpartition(".")[2] for child in offered if child.rpartition(".")[0] == name
    )
    omitted = {it for path in library["omit"] for it in expand(path, {name: module})}
    for member in sorted(candidates):
        if member.startswith("_") or f"{name}.{member}" in omitted:
            continue
        if (value := read(module, member)) is MISSING:
            continue
        if not isinstance(value, ModuleType) or offered_name(value, offered) is not None:
            yield member, value


def offered_name(module: ModuleType, offered: dict[str, ModuleType]) -> str | None:
    """The name under which a module is on offer; its own, if there are several."""
    names = [name for name, candidate in offered.items() if candidate is module]
    return module.__name__ if module.__name__ in names else min(names, default=None)


def classify(value: object) -> str:
    """The key of the table under which a member that is no module belongs."""
    if isinstance(value, type):
        return "classes"
    if hasattr(type(value), "__setitem__") or issubclass(type(value), set):
        return "containers"
    iterable = hasattr(type(value), "__iter__") or hasattr(type(value), "__getitem__")
    return "functions" if callable(value) and not iterable else "values"


def class_attributes(cls: type) -> Iterator[tuple[str, object]]:
    """The public attributes of a class as it stores them, so that no descriptor runs."""
    stored: dict[str, object] = {}
    for base in reversed(cls.__mro__):
        stored.update(vars(base))
    return ((name, value) for name, value in stored.items() if not name.startswith("_"))


def is_method(stored: object) -> bool:
    """Whether a class's attribute gives something to call. A cached property does not."""
    if isinstance(stored, (classmethod, staticmethod)):
        return True
    return callable(stored) and inspect.isroutine(stored)


def is_assignable(stored: object) -> bool:
    """Whether a class's attribute is a property that is meant to be set."""
    if isinstance(stored, property):
        return stored.fset is not None
    # A compiled property, such as a frame's `index`, does not show whether it has a setter.
    return type(stored).__name__.endswith("Property") and hasattr(stored, "__set__")
