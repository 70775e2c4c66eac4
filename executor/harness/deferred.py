"""Loads a subfolder of the harness at its first use, since few runs need one."""

import builtins
import sys
from typing import Any

# Set by boot.py: the package, and the source of each "folder/module", after those that it imports.
package: Any = None
sources: dict[str, str] = {}
BUILTINS = dict(vars(builtins))


def load(folder: str) -> Any:
    """Once the guard is installed, it allows this only as part of an import."""
    if hasattr(package, folder):
        return getattr(package, folder)
    prefix = f"harness.{folder}"
    loaded = type(sys)(prefix)
    sys.modules.update({"harness": package, prefix: loaded})
    sys.modules.update({f"harness.{k}": v for k, v in vars(package).items() if k[0] != "_"})
    try:
        for path, source in sources.items():
            parent, _, name = path.partition("/")
            if parent == folder:
                module = sys.modules[f"{prefix}.{name}"] = type(sys)(f"{prefix}.{name}")
                vars(module).update(__package__=prefix, __builtins__=dict(BUILTINS))
                exec(compile(source, f"<{prefix}.{name}>", "exec"), vars(module))
                setattr(loaded, name, module)
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "harness"]:
            del sys.modules[name]
    setattr(package, folder, loaded)
    return loaded
