"""Sends calls to the host's executor/calls/dispatcher.h, and waits for its replies."""

from _thread import RLock
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from . import call_arguments, call_replies, interrupts, wire
from .request import Request

# The names of the host's functions, and the caps on a call's arguments.
offered: set[str] = set()
caps: list[int] = []
# The host takes one call at a time.
turn = RLock()
waiting = False


def ask_host(*fields: bytes | str | int) -> list[bytes]:
    """A cell always gets a reply, so that its stream stays in step. At a deadline it is empty."""
    global waiting
    interrupts.poll()
    with turn:
        # The garbage collector may run a finaliser of the snippet's at any point of another call.
        if waiting:
            raise RuntimeError("The host cannot be called while another call is under way.")
        waiting = True
        try:
            wire.send_bytes(wire.CALL, wire.joined(*fields))
            reply = wire.receive(wire.REPLY)
        finally:
            waiting = False
    return reply or interrupts.interrupt()


@contextmanager
def other_threads_silent() -> Iterator[None]:
    """For the end of a run, after which the host takes no byte and answers no call."""
    with turn, wire.sending:
        yield


def function_called(name: str) -> Callable[..., Any]:
    """A plain function, since it has no public attribute that could lead here."""

    def function(*arguments, **keywords):  # type: ignore[no-untyped-def]
        if name not in offered:
            raise NameError(f"The host no longer offers the function `{name}`.")
        encoded = call_arguments.encode(arguments, keywords, caps)
        reply = ask_host(name) if encoded is None else ask_host(name, encoded)
        return call_replies.value_of(name, reply)

    function.__name__ = function.__qualname__ = name
    function.__module__ = "__main__"
    return function


def bind(job: Request, namespace: dict[str, Any]) -> None:
    """Only the names that are new, since an earlier cell may have given one another use."""
    global offered, caps
    namespace.update({name: function_called(name) for name in job.functions if name not in offered})
    offered, caps = set(job.functions), job.call_caps
