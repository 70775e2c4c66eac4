"""Seeds the generators that have a global state, which a child would inherit from its parent."""

import gc
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import SimpleNamespace
from typing import Any

GENERATORS = ("random", "numpy.random")
# The bit generators that libraries made as they loaded, each from the system's entropy.
private: list[Any] = []


def find_private() -> None:
    """In the parent. One that a library gave a small seed is meant to repeat, and is left alone."""
    if random := sys.modules.get("numpy.random"):
        for found in gc.get_objects():
            if issubclass(type(found), random.BitGenerator):
                entropy = getattr(found._seed_seq, "entropy", None)
                if isinstance(entropy, int) and entropy >> 64:
                    private.append(found)


def refresh() -> None:
    for generator in private:
        generator.state = type(generator)().state
    reseed(None)


def reseed(seed: int | None) -> None:
    for name in GENERATORS:
        if module := sys.modules.get(name):
            module.seed(seed)


def fix(seed: int) -> None:
    """Also for those that are imported later, so that a result does not depend on the preload."""

    def find_spec(name: str, path: Any, _target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in GENERATORS else None
        if spec is not None:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_seed(module: Any) -> None:
                execute(module)
                module.seed(seed)

            loader.exec_module = execute_and_seed
        return spec

    reseed(seed)
    if not all(name in sys.modules for name in GENERATORS):
        sys.meta_path.insert(0, SimpleNamespace(find_spec=find_spec))
