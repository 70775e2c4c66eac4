"""Sends calls to the host, and waits for its replies."""

from typing import Any

from . import interrupts, wire
from .request import Request


def ask_host(*fields: bytes | str | int) -> list[bytes]:
    """A cell always gets a reply, so that its stream stays in step. At a deadline it is empty."""
    interrupts.poll()
    wire.send_bytes(wire.CALL, wire.joined(*fields))
    return wire.receive(wire.REPLY) or interrupts.interrupt()


def bind(job: Request, namespace: dict[str, Any]) -> None:
    """Binds the names of the host's functions that are new."""
