"""Builds the C API's request from a run's inputs, files and limits."""

from __future__ import annotations

import json
import math
import numbers
from collections.abc import Iterable, Mapping

from . import _columnar, _native
from ._callbacks import Callbacks, Dispatcher, OutputListener
from ._checking import Policy, policy_for, variables_in
from ._errors import InputError
from ._files import FileReader, Files, TableFile
from ._functions import HostFunction
from ._native import Handle, lib
from ._values import is_json


class Request(Handle):
    """Also keeps alive what the library calls back."""

    __slots__ = ("callbacks", "dispatcher")

    def __init__(self, dispatcher: Dispatcher | None = None) -> None:
        super().__init__(_native.call(lib.snipgate_request_new), lib.snipgate_request_free)
        self.dispatcher = dispatcher or Dispatcher()
        self.callbacks: Callbacks | None = None

    def add_functions(self, names: Iterable[str]) -> None:
        for name in names:
            self.dispatcher.add_function(self.pointer, name)

    def connect(
        self, functions: Mapping[str, HostFunction], on_output: OutputListener | None
    ) -> None:
        """Sets what answers the run's calls, and what gets its printed text."""
        self.callbacks = Callbacks(self.dispatcher, functions, on_output)
        if on_output is not None:
            self.dispatcher.add_listener(self.pointer)

    def add_callbacks(
        self, functions: Mapping[str, HostFunction], on_output: OutputListener | None = None
    ) -> None:
        if functions or on_output is not None:
            self.add_functions(functions)
            self.connect(functions, on_output)


def add_input(request: Handle, name: str, value: object) -> None:
    """A file that was given by its path must have been read already."""
    if isinstance(value, TableFile) and isinstance(value.source, bytes):
        file_name, content = _native.c_text(value._name), value.source
        arguments = (_native.c_text(name), file_name, content, len(content), value._options())
        _native.call(lib.snipgate_request_add_table, request.pointer, *arguments, raises=InputError)
    elif isinstance(value, bytes):
        add(request, name, _native.TABLE, value)
    elif is_json(value):
        add(request, name, _native.VALUE, json.dumps(value).encode())
    else:
        add(request, name, _native.TABLE, _columnar.encode(value))


def add(request: Handle, name: str, supply: int, content: bytes) -> None:
    arguments = (supply, _native.c_text(name), content, len(content))
    _native.call(lib.snipgate_request_add, request.pointer, *arguments)


def settings_of(timeout: float | None, memory_mib: int | None, seed: int | None) -> dict[int, int]:
    settings: dict[int, int] = {}
    for name, setting, limit, unit in (
        ("timeout", _native.WALL_MILLISECONDS, timeout, 1000),
        ("memory_mib", _native.MEMORY_BYTES, memory_mib, 1 << 20),
    ):
        if limit is not None:
            if not (isinstance(limit, numbers.Real) and limit > 0):
                raise InputError(f"`{name}` must be a number above zero")
            settings[setting] = math.ceil(min(limit * unit, 1 << 62))
    if seed is not None:
        if not (isinstance(seed, numbers.Integral) and 0 <= int(seed) < 1 << 32):
            raise InputError("`seed` must be from 0 to 4294967295")
        settings[_native.SEED] = int(seed)
    return settings


def request_for(
    inputs: Mapping[str, object] | None = None,
    files: Files = (),
    timeout: float | None = None,
    memory_mib: int | None = None,
    seed: int | None = None,
    policy: Policy | None = None,
    dispatcher: Dispatcher | None = None,
) -> Request:
    """The request holds copies, so the caller may go on to change the inputs.

    A file that is given by its path must fit a run under `policy`.
    """
    request = Request(dispatcher)
    for setting, value in settings_of(timeout, memory_mib, seed).items():
        _native.call(lib.snipgate_request_set, request.pointer, setting, value)
    reader = FileReader(policy_for(None, policy), request)
    loaded = reader.inputs(inputs)
    for name in variables_in(loaded):
        try:
            add_input(request, name, loaded.pop(name))
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"The input `{name}` cannot be passed: {error}.") from None
    for name, content in reader.files(files):
        add(request, name, _native.FILE, content)
    return request
