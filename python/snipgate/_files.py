"""Reads the files that a run is given, and holds a table file's read options."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from pathlib import Path
from typing import Literal, TypeAlias

from . import _native
from ._checking import Policy
from ._errors import InputError
from ._native import Handle, lib

FilePath: TypeAlias = str | os.PathLike[str]
Files: TypeAlias = Mapping[str, bytes | FilePath] | Iterable[FilePath]

BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class TableFile:
    """An input from a table's file, given by its path or its bytes, with how to read it.

    `encoding` is a codec's name, and UTF-8 if unset. `separator` is one character, and `decimal`
    is "." or ",". `header` is the row that names the columns, counted from 1, or "none". `sheet`
    is a sheet's name. The columns in `text_columns` stay text, whatever they hold.
    """

    source: FilePath | bytes = field(repr=False)
    _: KW_ONLY
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    header: int | Literal["none"] | None = None
    sheet: str | None = None
    text_columns: Sequence[str] = ()
    # Set when the file is read. Its extension decides the format where the content does not.
    _name: str = field(default="", repr=False)

    def _options(self) -> bytes:
        names = (it.name for it in fields(self) if it.repr)
        return json.dumps({name: getattr(self, name) for name in names}).encode()


class FileReader:
    """Reads the files of one run. One that cannot fit the run is refused unread."""

    def __init__(self, policy: Policy, request: Handle | None = None) -> None:
        self._policy = policy
        self._request = request
        self._totals = {"inputs": 0, "files": 0}

    def _count(self, kind: str, size: int, path: FilePath) -> None:
        self._totals[kind] += size
        pointers = (self._request and self._request.pointer, self._policy._validator.pointer)
        try:
            sizes = self._totals.values()
            _native.call(lib.snipgate_request_fits, *pointers, *sizes, raises=InputError)
        except InputError as error:
            raise InputError(f"cannot use {os.fspath(path)}: {error}") from None

    def _read(self, kind: str, path: FilePath) -> bytes:
        try:
            with Path(path).open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                self._count(kind, size, path)
                blocks = [file.read(size)]
                # A pipe has no size.
                while block := file.read(BLOCK_BYTES):
                    self._count(kind, len(block), path)
                    blocks.append(block)
        except OSError as error:
            raise InputError(f"cannot read {os.fspath(path)}: {error.strerror}") from None
        return b"".join(blocks)

    def _input(self, value: object) -> object:
        table = TableFile(value) if isinstance(value, os.PathLike) else value
        if not isinstance(table, TableFile) or isinstance(table.source, bytes):
            return table
        content = self._read("inputs", table.source)
        return replace(table, source=content, _name=Path(table.source).name)

    def inputs(self, inputs: Mapping[str, object] | None) -> dict[str, object]:
        """The same, but each path has become a `TableFile` with the file's bytes."""
        if not isinstance(inputs, Mapping | None):
            raise TypeError('`inputs` maps names to values, as in {"sales": frame}')
        return {name: self._input(value) for name, value in (inputs or {}).items()}

    def files(self, files: Files) -> list[tuple[str, bytes]]:
        if isinstance(files, (str, os.PathLike)):
            raise TypeError(f"`files` is a collection: write [{files!r}]")
        if isinstance(files, Mapping):
            return [
                (name, it if isinstance(it, bytes) else self._read("files", it))
                for name, it in files.items()
            ]
        return [(Path(path).name, self._read("files", path)) for path in files]

    def named_files(self, files: Files) -> dict[str, bytes]:
        named: dict[str, bytes] = {}
        for name, content in self.files(files):
            if name in named:
                raise InputError(f"Two files are called {name}.")
            named[name] = content
        return named
