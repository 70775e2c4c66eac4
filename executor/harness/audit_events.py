"""Raises audit events for the guard where the interpreter has none.

The snippet can reach these functions, so they hold no rules and make no decisions.
"""

import builtins
import os
import sys
from collections.abc import Callable, Iterable
from os import PathLike, fspath
from sys import audit
from typing import Any

from . import imports
from .guard_rules import IMPORT_EVENT, MODULE_EVENT, STAT_EVENT

LAZY_PACKAGES = ("numpy", "scipy")


def audited_import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> Any:
    """The interpreter audits only the first import of a module, and not who asked for it."""
    # Native code that the snippet calls imports through here too. It passes an empty list and
    # ignores the result, so a snippet that imitates it gains nothing.
    native = type(fromlist) is list and not fromlist and type(globals) is dict
    if not native:
        fromlist = tuple(fromlist or ())
        audit(IMPORT_EVENT, name, fromlist, level)
    module = __import__(name, globals, locals, fromlist, level)
    if native:
        return None
    audit(MODULE_EVENT, module)
    return module


def audit_lazy_modules(package: Any) -> None:
    for name in set(package.__all__).difference(vars(package)):
        imports.after(f"{package.__name__}.{name}", lambda it: audit(MODULE_EVENT, it))


def audit_modules(predefined: Iterable[str]) -> None:
    """Those that the snippet gets with no import: by the policy, or by naming them."""
    for name in predefined:
        audit(MODULE_EVENT, sys.modules.get(name))
    for name in LAZY_PACKAGES:
        imports.after(name, audit_lazy_modules)


def snippet_builtins() -> dict[str, Any]:
    return {**vars(builtins), "__import__": audited_import}


def make_imports_eager(own_builtins: dict[str, Any]) -> None:
    """A lazy import takes a member of a loaded module without calling `__import__`. It also leaves
    a placeholder, and submodules that load for whoever reads them from their package."""
    if "__lazy_import__" in own_builtins:
        own_builtins["__lazy_import__"] = own_builtins["__import__"]


def audited(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(path: Any, *arguments: Any, **options: Any) -> Any:
        # Once, so that the function gets the very text that was judged.
        if isinstance(path, PathLike):
            path = fspath(path)
        audit(STAT_EVENT, path)
        return function(path, *arguments, **options)

    return call


def audit_stat_calls() -> None:
    """Libraries look for a file before they open it, and would give up unnoticed."""
    for name in vars(os).keys() & {"stat", "statx", "lstat", "access", "readlink"}:
        setattr(os, name, audited(getattr(os, name)))
    # Python 3.10's pathlib has kept the original.
    if accessor := getattr(sys.modules.get("pathlib"), "_NormalAccessor", None):
        accessor.stat = staticmethod(os.stat)


def report_failed_thread(failure: Any) -> None:
    if failure.exc_type is not SystemExit:
        import traceback

        print(f"Exception in thread {getattr(failure.thread, 'name', '')}:", file=sys.stderr)
        traceback.print_exception(failure.exc_value)


def silence_reports() -> None:
    """To print an ignored exception, the default hooks open source files, which the guard would
    take for the snippet's doing."""
    sys.unraisablehook = lambda *_: None
    sys.excepthook = lambda *_: None
    imports.after("threading", lambda it: setattr(it, "excepthook", report_failed_thread))
