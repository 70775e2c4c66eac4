"""Stands in for the everyday names of `IPython.display`, whether or not IPython is installed.

Only the snippet's own imports find these modules. They are not in `sys.modules`, where matplotlib,
pandas and others would take them for a running shell.
"""

import os
import sys
from binascii import a2b_base64
from collections.abc import Callable
from json import dumps
from sys import audit
from typing import Any

from .guard_rules import IMPORT_EVENT

PACKAGE = "IPython"
URL_STARTS = ("http://", "https://", "data:")
# How a PNG, a JPEG and a GIF start in base64.
BASE64_STARTS = ("iVBORw0KGgo", "/9j/", "R0lGOD")

reads_files = False


def read(filename: str) -> bytes | None:
    """A snippet that may only write still shows the file that it wrote: that is returned anyway."""
    if not reads_files:
        os.stat(filename)
        return None
    with open(filename, "rb") as file:
        return file.read()


class DisplayObject:
    """Its repr is its content, since that is what a model reads. No URL is fetched."""

    def __init__(
        self, data: Any = None, url: Any = None, filename: Any = None, *_: Any, **__: Any
    ) -> None:
        if isinstance(data, os.PathLike):
            data, filename = None, data
        self.url = url
        self.filename = None if filename is None else os.fsdecode(filename)
        self.data = read(self.filename) if data is None and self.filename else data

    def __repr__(self) -> str:
        if self.data is None:
            return f"<{type(self).__name__} {self.filename or self.url or 'without content'}>"
        if isinstance(self.data, bytes):
            return self.data.decode(errors="backslashreplace")
        return str(self.data)


class JSON(DisplayObject):
    def __repr__(self) -> str:
        if isinstance(self.data, dict | list):
            return dumps(self.data, indent=2, ensure_ascii=False, default=str)
        return super().__repr__()


class Picture(DisplayObject):
    """Its content comes back as an artifact."""

    def __init__(
        self, data: Any = None, url: Any = None, filename: Any = None, *_: Any, **__: Any
    ) -> None:
        if isinstance(data, str):
            if data.lstrip().startswith("<"):
                data = data.encode()
            elif data.startswith(BASE64_STARTS):
                data = a2b_base64(data)
            elif data.startswith(URL_STARTS):
                data, url = None, data
            else:
                data, filename = None, data
        super().__init__(data, url, filename)

    def __repr__(self) -> str:
        name = type(self).__name__
        if self.data is None and self.url:
            return f"<{name} {self.url}, which was not fetched>"
        return f"<{name} {self.filename}>" if self.filename else f"<{name}>"


def classes() -> list[Any]:
    texts = ("Code", "HTML", "Latex", "Markdown", "Math", "Pretty")
    bases = {**dict.fromkeys(texts, DisplayObject), "JSON": JSON, "Image": Picture, "SVG": Picture}
    return [type(name, (base,), {}) for name, base in bases.items()]


def modules_with(members: list[Any]) -> dict[str, Any]:
    names = [PACKAGE + suffix for suffix in ("", ".display", ".core", ".core.display")]
    modules = {name: type(sys)(name) for name in names}
    for name in names[1:]:
        parent, _, child = name.rpartition(".")
        setattr(modules[parent], child, modules[name])
    for member in members:
        member.__module__ = names[1]
        setattr(modules[names[1]], member.__name__, member)
        if member.__name__ in ("display", "HTML"):
            setattr(modules[names[3]], member.__name__, member)
    return modules


def install(builtins: dict[str, Any], functions: list[Callable[..., None]], reads: bool) -> None:
    global reads_files
    reads_files = reads
    import_others = builtins["__import__"]
    modules: dict[str, Any] = {}

    def import_module(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if type(name) is not str or name.partition(".")[0] != PACKAGE:
            return import_others(name, globals, locals, fromlist, level)
        fromlist = tuple(fromlist or ())
        audit(IMPORT_EVENT, name, fromlist, level)
        if not modules:
            modules.update(modules_with([*functions, *classes()]))
        if name not in modules:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return modules[name if fromlist else PACKAGE]

    builtins["__import__"] = import_module
