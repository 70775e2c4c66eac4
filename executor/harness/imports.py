"""Runs a hook when a module loads, whoever imports it: the parent, a child, a library or the
snippet."""

import sys
from collections.abc import Callable
from typing import Any

# A step around a module's code gets the empty module, and the function that runs that code.
Step = Callable[[Any, Callable[[], None]], None]

steps: dict[str, list[Step]] = {}


class Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        if name not in steps:
            return None
        found = (
            other.find_spec(name, path, target) for other in sys.meta_path if other is not Finder
        )
        spec: Any = next(filter(None, found), None)
        if spec is None or spec.loader is None:
            return spec
        loader = spec.loader

        def exec_module(module: Any) -> None:
            # Each file has its own loader object, which is restored here.
            del loader.exec_module
            run(module, steps[name], lambda: loader.exec_module(module))

        loader.exec_module = exec_module
        return spec


def run(module: Any, remaining: list[Step], load: Callable[[], None]) -> None:
    if remaining:
        remaining[-1](module, lambda: run(module, remaining[:-1], load))
    else:
        load()


def around(name: str, step: Step) -> None:
    if Finder not in sys.meta_path:
        sys.meta_path.insert(0, Finder)
    steps.setdefault(name, []).append(step)


def after(name: str, change: Callable[[Any], None]) -> None:
    """Calls `change` once the module has loaded, or now if it is loaded already."""

    def step(module: Any, load: Callable[[], None]) -> None:
        load()
        change(module)

    if module := sys.modules.get(name):
        change(module)
    else:
        around(name, step)
