"""Starts an introspection in the child: a package of ours that inspects installed libraries."""

import builtins
import os
import sys

# As in harness/wire.py.
NOTE, OUTGOING = 39, 4


def note(data: bytes) -> None:
    view = memoryview(bytes([NOTE]) + len(data).to_bytes(4, "little") + data)
    while view:
        view = view[os.write(OUTGOING, view) :]


def expose_stand_ins() -> None:
    """Those of harness/ipython.py, which only a snippet's own imports would find."""
    package = __import__("IPython")
    modules = package, package.display, package.core, package.core.display
    sys.modules.update({module.__name__: module for module in modules})
    vars(builtins)["display"] = package.display.display
    # What matplotlib asks of an IPython that it finds loaded.
    vars(package).update(get_ipython=lambda: None, version_info=(0, 0))


def main(payload: str) -> None:
    """The payload is the request, then each module's name and source: NULs between, in hex."""
    request, *texts = bytes.fromhex(payload).decode().split("\0")
    expose_stand_ins()
    package = sys.modules["<introspection>"] = type(sys)("<introspection>")
    for name, source in zip(texts[0::2], texts[1::2], strict=True):
        module = sys.modules[f"<introspection>.{name}"] = type(sys)(f"<introspection>.{name}")
        vars(module).update(__package__="<introspection>", __builtins__=builtins)
        exec(compile(source, f"<introspection.{name}>", "exec"), vars(module))
        setattr(package, name, module)
    module.main(request, note)
