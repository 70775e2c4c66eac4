"""Reads the job that protocol/request.cpp sends."""

from json import loads
from typing import NamedTuple

from . import wire


class Request(NamedTuple):
    source: bytes
    source_is_file: bool
    modules: list[str]
    predefined: dict[str, str]
    # Each input's variable, its file's name (empty for a JSON value), its read options (JSON, or
    # empty) and its content.
    inputs: list[tuple[str, str, str, bytes]]
    files: list[tuple[str, bytes]]
    seed: int | None
    allowed_imports: list[str]
    denied_imports: list[str]
    trusted_packages: list[str]
    trips: list[str]
    reads_files: bool
    writes_files: bool
    network: bool
    # The names of the host's functions; the bytes of a call's arguments, and a table's columns.
    functions: list[str]
    call_caps: list[int]
    is_cell: bool
    last_cell_was_ok: bool
    error_classes: list[str]
    error_details: bool
    may_exit: bool
    # "required", "optional", "lenient" or "ignored".
    table: str
    table_caps: list[int]
    result: str
    result_bytes: int
    # For each of stdout and stderr; zero if no text comes back.
    text_characters: int
    figures: bool
    artifact_caps: list[int]
    # Whether the policy lets files come back, by their extension; under "", those of any other.
    artifact_types: dict[str, bool]
    # Bytes and files; empty without a workspace.
    workspace_caps: list[int]
    # The same for what is kept for later runs; empty if nothing is.
    kept_caps: list[int]


def receive_fields() -> list[bytes]:
    """After a MemoryError the frame has been dropped whole, so the next one can be read."""
    left = wire.size_of_next(wire.RUN)

    def take(size: int) -> bytes:
        nonlocal left
        data = stream.read(size)
        left -= len(data)
        return data

    # This reader fills each field's bytes in place, where `read_exactly` would join pieces. It
    # cannot read too far: the host sends nothing more until the snippet asks, or has ended.
    with open(wire.INCOMING, "rb", closefd=False) as stream:
        try:
            return wire.read_fields(left, take)
        except MemoryError:
            while left and take(min(left, 1 << 16)):
                pass
            raise


def receive() -> Request:
    source, text, *contents = receive_fields()
    settings = loads(text)
    parts = iter(contents)
    settings["inputs"] = [(*described, next(parts)) for described in settings["inputs"]]
    settings["files"] = [(name, next(parts)) for name in settings["files"]]
    return Request(source, **settings)
