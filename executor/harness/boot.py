"""The program on the interpreter's command line: loads the harness from the first frame.

Nothing of the harness is on disk, so the sandbox needs no file of ours and leaves none behind.
"""

import builtins
import os
import sys

LEADS_TO_GUARD = ("guard", "guard_rules", "library_changes", "child", "parent")


def read(size: int) -> bytes:
    data = b""
    while len(data) < size:
        data += os.read(0, size - len(data)) or sys.exit("the host has gone")
    return data


def main() -> None:
    size = int.from_bytes(read(5)[1:], "little")
    texts = read(size).decode().split("\0")
    package = sys.modules["harness"] = type(sys)("harness")
    sources = dict(zip(texts[0::2], texts[1::2], strict=True))
    names = [name for name in sources if "/" not in name]
    for name in names:
        source = sources.pop(name)
        module = sys.modules[f"harness.{name}"] = type(sys)(f"harness.{name}")
        # A copy of the builtins, so that what a snippet stores in them does not reach the harness.
        vars(module).update(__package__="harness", __builtins__=dict(vars(builtins)))
        exec(compile(source, f"<harness.{name}>", "exec"), vars(module))
        setattr(package, name, module)
    # A snippet can reach the deferred modules, so their package must not lead to the guard.
    reachable = type(sys)("harness")
    vars(reachable).update({k: getattr(package, k) for k in names if k not in LEADS_TO_GUARD})
    vars(package.deferred).update(package=reachable, sources=sources)
    for name in names:
        del sys.modules[f"harness.{name}"]
    del sys.modules["harness"]
    sys.modules["__main__"] = type(sys)("__main__")
    package.parent.main()


main()
