"""Calls the C API through ctypes, which releases the GIL for each call."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p, py_object
from pathlib import Path
from typing import Any, NoReturn

from ._errors import Error

TABLE, VALUE, FILE = 1, 2, 3
SEED, WALL_MILLISECONDS, MEMORY_BYTES = 1, 2, 4
STATUS, JSON, FEEDBACK, ANSWER, TEXT, CSV, DTYPE, ARTIFACT, DETAILS = range(1, 10)
COLUMNAR, SUMMARY, DISPLAY = 10, 11, 12

FUNCTION = ctypes.CFUNCTYPE(None, py_object, c_void_p)
LISTENER = ctypes.CFUNCTYPE(None, py_object, c_int, c_void_p, c_size_t)

_ERROR = POINTER(c_void_p)
_TEXTS = POINTER(c_char_p)
_SIZE = POINTER(c_size_t)
# A source and the names of its inputs.
_SNIPPET = (c_char_p, c_size_t, _TEXTS, c_size_t)
_SIGNATURES: dict[str, list[Any]] = {
    "version": [c_char_p],
    "free": [None, c_void_p],
    "validator_from_profile": [c_void_p, c_char_p, _ERROR],
    "validator_from_file": [c_void_p, c_char_p, _ERROR],
    "validator_free": [None, c_void_p],
    "check": [c_void_p, c_void_p, *_SNIPPET, _ERROR],
    "check_cell": [c_void_p, c_void_p, *_SNIPPET, _TEXTS, _SIZE, POINTER(c_int), c_size_t, _ERROR],
    "runner_new": [c_void_p, c_char_p, c_char_p, c_size_t, _ERROR],
    "runner_new_remote": [c_void_p, c_char_p, c_char_p, _ERROR],
    "runner_warm_up": [c_int, c_void_p, c_void_p, c_size_t, c_void_p, _ERROR],
    "runner_free": [None, c_void_p],
    "run": [c_void_p, c_void_p, c_void_p, c_char_p, c_size_t, c_void_p, _ERROR],
    "session_new": [c_void_p, c_void_p, c_void_p, c_void_p, _ERROR],
    "session_warm_up": [c_int, c_void_p, c_void_p, _ERROR],
    "session_check": [c_void_p, c_void_p, *_SNIPPET, _ERROR],
    "session_run": [c_void_p, c_void_p, c_char_p, c_size_t, c_void_p, _ERROR],
    "session_reset": [c_int, c_void_p, _ERROR],
    "session_close": [c_int, c_void_p, _ERROR],
    "session_free": [None, c_void_p],
    "request_new": [c_void_p, _ERROR],
    "request_add": [c_int, c_void_p, c_int, c_char_p, c_char_p, c_size_t, _ERROR],
    "request_add_table": [c_int, c_void_p, *[c_char_p] * 3, c_size_t, c_char_p, _ERROR],
    "request_fits": [c_int, c_void_p, c_void_p, c_uint64, c_uint64, _ERROR],
    "request_set": [c_int, c_void_p, c_int, c_uint64, _ERROR],
    "request_on_output": [c_int, c_void_p, LISTENER, py_object, _ERROR],
    "request_add_function": [c_int, c_void_p, c_char_p, FUNCTION, py_object, _ERROR],
    "request_cancel": [None, c_void_p],
    "request_free": [None, c_void_p],
    "call_argument_count": [c_size_t, c_void_p],
    "call_keyword": [c_char_p, c_void_p, c_size_t],
    "call_json": [c_char_p, c_void_p, c_size_t],
    "call_table": [c_void_p, c_void_p, c_size_t],
    "call_layout": [c_char_p, c_void_p, c_size_t],
    "call_stopped": [c_int, c_void_p],
    "call_reply": [c_int, c_void_p, c_int, c_char_p, c_size_t, _ERROR],
    "call_raise": [c_int, c_void_p, c_char_p, c_char_p, _ERROR],
    "result_get": [c_void_p, c_void_p, c_int, c_size_t, _SIZE],
    "result_free": [None, c_void_p],
    "extract": [c_void_p, c_char_p, c_size_t, _SIZE, _ERROR],
    "tool_description": [c_void_p, c_void_p, _TEXTS, c_size_t, _ERROR],
    "tool_description_for": [c_void_p, c_void_p, c_char_p, _ERROR],
    "runner_libraries": [c_void_p, c_void_p, c_void_p, c_void_p, _ERROR],
    "tool_figures": [c_void_p, c_void_p, c_void_p, c_void_p, _ERROR],
}


def _load() -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(__file__).with_name("libsnipgate.so")))
    for name, (returned, *arguments) in _SIGNATURES.items():
        function = getattr(library, f"snipgate_{name}")
        function.restype, function.argtypes = returned, arguments
    return library


lib = _load()


class Handle:
    """Owns one object of the library."""

    __slots__ = ("_free", "pointer")

    def __init__(self, pointer: int, free: Callable[[int], None]) -> None:
        self.pointer = pointer
        self._free = free

    def __del__(self) -> None:
        self._free(self.pointer)

    def __deepcopy__(self, _: object) -> Handle:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("this object of snipgate's belongs to one process, and cannot be pickled")


def version() -> str:
    return str(lib.snipgate_version().decode())


def call(function: Any, *arguments: object, raises: type[Error] = Error) -> int:
    error = c_void_p()
    returned: int | None = function(*arguments, byref(error))
    if not returned:
        raise raises(take_text(error.value) if error.value else "out of memory")
    return returned


def take_text(pointer: int, size: int = -1) -> str:
    try:
        return ctypes.string_at(pointer, size).decode("utf-8", "replace")
    finally:
        lib.snipgate_free(pointer)


def _locate(result: int, part: int, index: int) -> tuple[int, int]:
    size = c_size_t()
    pointer = lib.snipgate_result_get(result, part, index, byref(size))
    if not pointer:
        raise MemoryError
    return pointer, size.value


def part_of(result: int, part: int, index: int = 0) -> bytes:
    return ctypes.string_at(*_locate(result, part, index))


def view_of(result: Handle, part: int, index: int = 0) -> memoryview:
    """As `part_of`, without the copy. The view keeps the result alive."""
    pointer, size = _locate(result.pointer, part, index)
    array: Any = (ctypes.c_ubyte * size).from_address(pointer)
    array.owner = result
    return memoryview(array).cast("B").toreadonly()


def columnar_of(result: Handle) -> list[bytes | memoryview]:
    """The head of the result's table, and then its buffers."""
    views: list[bytes | memoryview] = []
    while lib.snipgate_result_get(result.pointer, COLUMNAR, len(views), None):
        views.append(view_of(result, COLUMNAR, len(views)))
    return views


def source_of(code: str | bytes) -> bytes:
    """A lone surrogate stays invalid, and so is refused."""
    if isinstance(code, str):
        return code.encode("utf-8", "surrogatepass")
    if isinstance(code, bytes):
        return code
    raise TypeError(f"the code must be str or bytes, not {type(code).__name__}")


def c_text(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"a name must be str, not {type(text).__name__}")
    if "\0" in text:
        raise ValueError(f"{text!r} holds a NUL")
    return text.encode("utf-8", "surrogateescape")


def c_texts(texts: Iterable[str]) -> ctypes.Array[c_char_p]:
    encoded = [c_text(text) for text in texts]
    return (c_char_p * len(encoded))(*encoded)
