"""Finds the members of modules in the running interpreter. It reads them and calls none."""

import importlib
import inspect
from collections.abc import Iterator
from types import ModuleType

from generator.library import Library


def import_offered(libraries: list[Library]) -> dict[str, ModuleType]:
    """The modules on offer that this interpreter has, by the name that a snippet imports."""
    found: dict[str, ModuleType] = {}
    for name in sorted(name for library in libraries for name in library.modules):
        try:
            found[name] = importlib.import_module(name)
        except ModuleNotFoundError as error:
            # A module of another release may be absent; a missing dependency is a fault.
            if not f"{name}.".startswith(f"{error.name}."):
                raise
            # Some are a mere attribute of their parent, as `numpy.char` is in numpy 1.
            parent, _, last = name.rpartition(".")
            if isinstance(child := getattr(found.get(parent), last, None), ModuleType):
                found[name] = child
    return found


def package_of(value: object) -> str:
    """The top-level package that defines a value, with `_json` counted as `json`."""
    module = getattr(value, "__module__", None) or type(value).__module__
    return str(module).partition(".")[0].lstrip("_")


def is_borrowed(value: object, module_name: str) -> bool:
    """Whether a module holds the value only because it imported it from another package."""
    own = module_name.partition(".")[0].lstrip("_")
    return module_name != "builtins" and package_of(value) not in (own, "builtins")


def public_members(
    library: Library, name: str, offered: dict[str, ModuleType]
) -> Iterator[tuple[str, object]]:
    """What a module declares, or else what it defines, and its members that are on offer."""
    module = offered[name]
    declared = library.only.get(name, getattr(module, "__all__", None))
    candidates = set(dir(module) if declared is None else declared)
    candidates.update(
        child.rpartition(".")[2] for child in offered if child.rpartition(".")[0] == name
    )
    for member in sorted(candidates):
        if member.startswith("_") or f"{name}.{member}" in library.omit:
            continue
        try:
            value = getattr(module, member)
        except AttributeError:
            continue
        if isinstance(value, ModuleType):
            if offered_name(value, offered) is not None:
                yield member, value
        elif declared is not None or not is_borrowed(value, name):
            yield member, value


def offered_name(module: ModuleType, offered: dict[str, ModuleType]) -> str | None:
    """The name under which a module is on offer; its own, if there are several."""
    names = [name for name, candidate in offered.items() if candidate is module]
    return module.__name__ if module.__name__ in names else min(names, default=None)


def classify(value: object) -> str:
    """The key of the table under which a member that is no module belongs."""
    if isinstance(value, type):
        return "classes"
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
