"""Gives the snippet its inputs, and tells the host how far the reading has got."""

from json import loads
from os import _exit
from typing import Any

from . import deferred, wire


def read(inputs: list[tuple[str, str, str, bytes]], namespace: dict[str, Any]) -> None:
    """Empties `inputs`, so that each file's bytes are released. A refusal ends the process."""
    if not inputs:
        return
    while inputs:
        wire.send(wire.INPUT)
        variable, name, _, content = inputs.pop(0)
        if not name:
            namespace[variable] = loads(content)
            continue
        reading = deferred.load("reading")
        try:
            namespace[variable] = reading.formats.read(name, content)
        except reading.remarks.RefusedError as refusal:
            reading.remarks.notice(*refusal.args)
            _exit(0)
    # From here on the host takes no word about an input.
    wire.send(wire.INPUTS_READ)
