"""Gives the snippet its inputs, and tells the host how far the reading has got."""

from json import loads
from typing import Any, NoReturn
from warnings import catch_warnings, simplefilter

from . import columnar, deferred, exact_json, wire


class InputError(Exception):
    """The host has been told why an input cannot be read."""


def refuse(*notice: Any) -> NoReturn:
    deferred.load("reading").notices.notice(*notice)
    raise InputError


def parse_value(content: bytes) -> Any:
    return exact_json.decoder().decode(content.decode("utf-8-sig"))


def parse_table(name: str, options: str, content: bytes) -> Any:
    with catch_warnings():
        simplefilter("ignore")
        if content.startswith(columnar.SIGNATURE) and not options:
            return columnar.decode(content)
        reading = deferred.load("reading")
        chosen = reading.notices.Options(**loads(options or "{}"))
        return reading.formats.read(name, content, chosen)


def value_in(content: bytes) -> Any:
    try:
        return parse_value(content)
    except exact_json.RepeatedKeyError as error:
        refuse("json-key", 0, 0, error.args[0])


def table_in(name: str, options: str, content: bytes) -> Any:
    try:
        return parse_table(name, options, content)
    except MemoryError:
        raise
    except Exception as error:
        refuse(*deferred.load("reading").formats.notice_for(error, content))


def read(inputs: list[tuple[str, str, str, bytes]]) -> dict[str, Any]:
    """Empties `inputs`, so that each file's bytes are released."""
    values = {}
    while inputs:
        wire.send(wire.INPUT)
        variable, name, options, content = inputs.pop(0)
        values[variable] = table_in(name, options, content) if name else value_in(content)
    return values


def bind(values: dict[str, Any], namespace: dict[str, Any]) -> None:
    # From here on the host accepts no notice about an input, since the snippet could forge one.
    if values:
        wire.send(wire.INPUTS_READ)
    namespace.update(values)
