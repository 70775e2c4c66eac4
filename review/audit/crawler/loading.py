"""Imports the libraries, and makes their sample objects."""

import importlib
import pkgutil
import site
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .members import read
from .plan import Library

# Importing them runs tests or installs the package.
NO_API = ("conftest", "setup", "test", "tests")


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


class Loader:
    def __init__(self, report_step: Callable[[str], None]) -> None:
        self.report_step = report_step
        # By the name that a snippet imports.
        self.modules: dict[str, ModuleType] = {}
        self.broken: dict[str, str] = {}
        self.broken_samples: dict[str, str] = {}
        # The sandbox starts without `exit`, `help` and their kind, but other hosts have them.
        site.setquit()
        site.setcopyright()
        site.sethelper()

    def load(self, name: str) -> None:
        parent, _, last = name.rpartition(".")
        if name in self.modules or any(name.startswith(f"{it}.") for it in self.broken):
            return
        self.report_step(f"importing {name}")
        try:
            self.modules[name] = importlib.import_module(name)
        except ModuleNotFoundError as error:
            # A module of another release may be absent; a missing dependency is an error.
            if not f"{name}.".startswith(f"{error.name}."):
                self.broken[name] = describe(error)
            # Some are a mere attribute of their parent, as `numpy.char` is in numpy 1.
            elif isinstance(child := read(self.modules.get(parent), last), ModuleType):
                self.modules[name] = child
        except BaseException as error:
            self.broken[name] = describe(error)

    def load_package(self, name: str) -> list[str]:
        """Loads a module and the public ones below it, and names those that could be loaded."""
        self.load(name)
        if name not in self.modules:
            return []
        found = [name]
        for child in pkgutil.iter_modules(vars(self.modules[name]).get("__path__", [])):
            if child.name.isidentifier() and child.name[0] != "_" and child.name not in NO_API:
                found += self.load_package(f"{name}.{child.name}")
                # It may be for another platform, and a snippet cannot import it either.
                self.broken.pop(f"{name}.{child.name}", None)
        return found

    def samples(self, library: Library) -> list[object]:
        if not library["samples"] or self.modules.keys().isdisjoint(library["modules"]):
            return []
        self.report_step(f"making the samples of {library['name']}")
        namespace: dict[str, Any] = {"__name__": "samples"}
        made: list[object] = []
        try:
            exec(compile(library["samples"], "<samples>", "exec"), namespace)
            made.extend(namespace["samples"]())
        except BaseException as error:
            self.broken_samples[library["name"]] = describe(error)
        return made
