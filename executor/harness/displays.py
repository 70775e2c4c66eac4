"""Sends the values that `display()` and a last expression show."""

from typing import Any

from . import wire
from .request import Request

most_characters = 0


def show(value: object) -> None:
    if most_characters:
        wire.send(wire.DISPLAY, repr(value)[:most_characters])


def display(*values: object) -> None:
    for value in values:
        show(value)


def install(job: Request, builtins: dict[str, Any]) -> None:
    builtins["display"] = display


def begin(job: Request) -> None:
    global most_characters
    most_characters = job.text_characters
