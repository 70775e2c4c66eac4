"""The interpreter's classes, and the names by which reports and records refer to their parts."""

import functools
from collections.abc import Iterator
from types import CodeType, FunctionType

from .members import package_of


def all_classes() -> Iterator[type]:
    seen = {id(object)}
    pending: list[type] = [object]
    while pending:
        cls = pending.pop()
        yield cls
        for child in type.__subclasses__(cls):
            if id(child) not in seen:
                seen.add(id(child))
                pending.append(child)


def own_code(cls: type) -> Iterator[CodeType]:
    for stored in list(vars(cls).values()):
        for _ in range(8):
            if type(stored) is FunctionType:
                yield stored.__code__
                stored = vars(stored).get("__wrapped__")
            elif type(stored) is property:
                stored = stored.fget
            elif type(stored) in (classmethod, staticmethod):
                stored = stored.__func__
            else:
                break


@functools.cache
def mentioned_names(cls: type) -> frozenset[str]:
    """Among them are the attributes that its instances get, which the class does not show."""
    names = {name for code in own_code(cls) for name in code.co_names}
    return frozenset(names.union(vars(cls).get("__dataclass_fields__", ())))


def class_name(cls: type) -> str:
    """Without the inner modules, which change from one release to the next."""
    return f"{package_of(cls)}.{cls.__name__}"


def definer(cls: type, name: str) -> type:
    """The class that gives `cls` the attribute, so that its subclasses share one report."""
    for base in cls.__mro__:
        if name in vars(base):
            return base
    return next((base for base in reversed(cls.__mro__) if name in mentioned_names(base)), cls)
