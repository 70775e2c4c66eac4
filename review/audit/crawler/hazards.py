"""Decides whether a value is one that a snippet must not reach, and says why."""

import builtins
import functools
import inspect
import sys
import types

from . import classes
from .members import (
    MISSING,
    expand,
    has_identity,
    is_a,
    is_under,
    module_of,
    package_of,
    read,
    resolve,
)
from .plan import Reach

INTERNALS = {types.ModuleType: "module", types.FrameType: "frame", types.CodeType: "code"}
# Their instances wrap or describe other things, and are judged by what they hold.
WRAPPERS = ("annotationlib", "builtins", "functools", "inspect", "operator", "types")


def layers(value: object) -> list[object]:
    """The value, and what it passes a call on to."""
    found = [value]
    while len(found) < 8:
        if is_a(value, functools.partial):
            value = read(value, "func")
        elif is_a(value, types.MethodType):
            value = read(value, "__func__")
        elif is_a(value, type) or not callable(value):
            break
        else:
            value = read(value, "__wrapped__")
        if value is MISSING:
            break
        found.append(value)
    return found


class Hazards:
    def __init__(self, reach: Reach, modules: dict[str, types.ModuleType]) -> None:
        self.denied = reach["denied"]
        tabled = {path.partition(".")[0] for path in reach["roots"]} | {*reach["untabled"]}
        standard = sys.stdlib_module_names
        self.system = {it for it in reach["system_modules"] if it in standard or it not in tabled}
        # By id, with the object, so that the id stays its own.
        self.restricted: dict[int, tuple[object, str]] = {}
        self.reviewed: dict[int, object] = {}
        offered = {path: resolve(path, modules) for path in [*reach["harmless"], *reach["roots"]]}
        known = set(map(id, offered.values()))
        omitted = [path for it in reach["omitted"] for path in expand(it, modules)]
        omitted = [path for path in omitted if id(resolve(path, modules)) not in known]
        for path in [*reach["restricted"], *omitted]:
            if (value := resolve(path, modules)) is not MISSING and has_identity(value):
                self.restricted.setdefault(id(value), (value, f"`{path}`"))
        self.add_methods({**reach["closed"], **reach["call_only"]})
        # A system module's own table vouches for its members; another library's does not.
        for path, value in offered.items():
            if path.partition(".")[0] in standard:
                self.mark_reviewed(value)
        for name in reach["untabled"]:
            if name.partition(".")[0] in standard and name in modules:
                for value in vars(modules[name]).values():
                    if package_of(value) == name.partition(".")[0]:
                        self.mark_reviewed(value)

    def mark_reviewed(self, value: object) -> None:
        self.reviewed.update((id(layer), layer) for layer in layers(value))
        for base in value.__mro__ if isinstance(value, type) else ():
            for stored in vars(base).values():
                stored = stored.__func__ if type(stored) in (classmethod, staticmethod) else stored
                if inspect.isroutine(stored):
                    self.reviewed.update((id(layer), layer) for layer in layers(stored))

    def add_methods(self, guarded: dict[str, list[str]]) -> None:
        for cls in classes.all_classes():
            for name in guarded.keys() & vars(cls).keys():
                method = vars(cls)[name]
                own = inspect.isroutine(method) and read(method, "__name__") == name
                if own and not is_under(module_of(cls), guarded[name]):
                    self.restricted.setdefault(id(method), (method, f"the method `{name}`"))

    def internal(self, value: object) -> str | None:
        for kind, word in INTERNALS.items():
            if is_a(value, kind):
                name = read(value, "__name__")
                return f"the module `{name}`" if word == "module" else f"a {word} object"
        return None

    def alias(self, value: object) -> str | None:
        for layer in layers(value):
            if id(layer) in self.restricted:
                return self.restricted[id(layer)][1]
        return None

    def origin(self, value: object) -> str | None:
        """What the value is, if it comes from a system module or from a denied one."""
        for layer in layers(value):
            if id(layer) in self.restricted or is_a(layer, types.MethodType):
                continue
            if found := self.origin_of_layer(layer):
                return found
        return None

    def origin_of_layer(self, value: object) -> str | None:
        if isinstance(value, type) and issubclass(value, (type, types.FunctionType, *INTERNALS)):
            return f"`{classes.class_name(value)}`, which makes classes, code or modules"
        defined = is_a(value, (type, types.FunctionType, types.BuiltinFunctionType))
        source = value if defined else type(value)
        module, package = module_of(source), package_of(source)
        name = read(source, "__name__")
        if not defined and (package in WRAPPERS or is_a(value, tuple)):
            return None
        path = f"`{module}.{name}`" if defined else f"an object of the class `{module}.{name}`"
        if is_under(f"{module}.{name}", self.denied):
            return f"{path}, which the policy denies"
        # Classes such as NoneType, and bound methods, belong to `builtins` only in name.
        if package == "builtins" and vars(builtins).get(str(name)) is not value:
            return None
        if defined and "<locals>" in str(read(source, "__qualname__")) and package in WRAPPERS:
            return None
        if package in self.system and id(source) not in self.reviewed:
            return f"{path}, of a system module"
        return None
