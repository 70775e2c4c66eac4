"""Builds the C API's request from a run's inputs, files and limits."""

from __future__ import annotations

import json
import math
import numbers
import re
from collections.abc import Mapping

from . import _columnar, _native
from ._checking import Policy, policy_for, variables_in
from ._errors import InputError
from ._files import FileReader, Files, TableFile
from ._native import Handle, lib


def is_json(value: object) -> bool:
    """Whether JSON gives it back as it is. It would make text of a number that is a key."""
    if type(value) is dict:
        return all(type(key) is str and is_json(item) for key, item in value.items())
    if type(value) is list:
        return all(map(is_json, value))
    if type(value) is str:
        return value.isascii() or not re.search("[\ud800-\udfff]", value)
    if type(value) is float:
        return math.isfinite(value)
    return value is None or type(value) is bool or (type(value) is int and abs(value) < 1 << 63)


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
) -> Handle:
    """The request holds copies, so the caller may go on to change the inputs.

    A file that is given by its path must fit a run under `policy`.
    """
    request = Handle(_native.call(lib.snipgate_request_new), lib.snipgate_request_free)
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
