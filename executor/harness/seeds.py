"""Seeds the generators that have a global state, which a child would inherit from its parent."""

import gc
import sys
from typing import Any

from . import imports

GENERATORS = ("random", "numpy.random")
# The bit generators that libraries made as they loaded, each from the system's entropy.
private: list[Any] = []


def find_private() -> None:
    """Runs in the parent. A generator with a small seed is meant to repeat, and is left alone."""
    if random := sys.modules.get("numpy.random"):
        for found in gc.get_objects():
            if issubclass(type(found), random.BitGenerator):
                entropy = getattr(found._seed_seq, "entropy", None)
                if isinstance(entropy, int) and entropy >> 64:
                    private.append(found)


def refresh() -> None:
    for generator in private:
        generator.state = type(generator)().state
    for name in GENERATORS:
        if module := sys.modules.get(name):
            module.seed()


def fix(seed: int) -> None:
    """Also for those that are imported later, so that a result does not depend on the preload."""
    for name in GENERATORS:
        imports.after(name, lambda module: module.seed(seed))
