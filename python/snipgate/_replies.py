"""Extracts the code from a model's reply."""

from ctypes import byref, c_size_t

from . import _native
from ._errors import NoCodeError


def extract(reply: str) -> str:
    """The whole reply if it is a program, or else its Python blocks, joined. It is not checked.

    Raises NoCodeError if there is none, or if a block was cut off.
    """
    text = _native.source_of(reply)
    size = c_size_t()
    code = _native.call(
        _native.lib.snipgate_extract, text, len(text), byref(size), raises=NoCodeError
    )
    return _native.take_text(code, size.value)
