"""Starts an inquiry in the child: a package of ours that looks at the installed libraries.

Some libraries cannot be imported without a folder for their cache, or a timer for a slow start.
The kernel allows neither, so they get stand-ins that keep nothing and start nothing.
"""

import builtins
import functools
import io
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import Any

# As in harness/wire.py.
NOTE, OUTGOING, SCRAP = 39, 4, 6
SCRATCH = "/nonexistent/scratch"


def note(data: bytes) -> None:
    view = memoryview(bytes([NOTE]) + len(data).to_bytes(4, "little") + data)
    while view:
        view = view[os.write(OUTGOING, view) :]


def in_scratch(path: object) -> bool:
    return isinstance(path, (str, bytes, os.PathLike)) and os.fsdecode(path).startswith(SCRATCH)


def ignored_in_scratch(change: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(change)
    def stand_in(path: Any, *arguments: Any, **options: Any) -> None:
        if not in_scratch(path):
            change(path, *arguments, **options)

    return stand_in


def install_stand_ins() -> None:
    real_open = io.open

    @functools.wraps(real_open)
    def open(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        if in_scratch(file) and "r" not in mode:
            file, mode = os.devnull, mode.replace("x", "w")
        return real_open(file, mode, *arguments, **options)

    @functools.wraps(tempfile.mkdtemp)
    def mkdtemp(*_: Any, **__: Any) -> str:
        return SCRATCH

    @functools.wraps(tempfile.mkstemp)
    def mkstemp(suffix: Any = None, prefix: Any = None, *_: Any, **__: Any) -> tuple[int, Any]:
        path = f"{SCRATCH}/file"
        return os.dup(SCRAP), os.fsencode(path) if isinstance(suffix or prefix, bytes) else path

    vars(builtins)["open"] = vars(io)["open"] = open
    vars(tempfile).update(mkdtemp=mkdtemp, mkstemp=mkstemp, tempdir=SCRATCH)
    for name in ("mkdir", "remove", "unlink"):
        setattr(os, name, ignored_in_scratch(getattr(os, name)))
    threading.Timer.start = lambda self: None  # type: ignore[method-assign]


def main(payload: str) -> None:
    """The payload is the request, then each module's name and source: NULs between, in hex."""
    request, *texts = bytes.fromhex(payload).decode().split("\0")
    install_stand_ins()
    package = sys.modules["<inquiry>"] = type(sys)("<inquiry>")
    for name, source in zip(texts[0::2], texts[1::2], strict=True):
        module = sys.modules[f"<inquiry>.{name}"] = type(sys)(f"<inquiry>.{name}")
        vars(module).update(__package__="<inquiry>", __builtins__=builtins)
        exec(compile(source, f"<inquiry.{name}>", "exec"), vars(module))
        setattr(package, name, module)
    module.main(request, note)
