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


def receive() -> Request:
    # This reader fills each field's bytes in place, where `read_exactly` would join pieces. It
    # cannot read too far: the host sends nothing more until the snippet asks, or has ended.
    with open(wire.INCOMING, "rb", closefd=False) as stream:
        source, text, *contents = wire.receive(wire.RUN, stream.read)
    settings = loads(text)
    parts = iter(contents)
    settings["inputs"] = [(*described, next(parts)) for described in settings["inputs"]]
    settings["files"] = [(name, next(parts)) for name in settings["files"]]
    return Request(source, **settings)
