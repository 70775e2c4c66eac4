"""Runs cell after cell in one namespace. The parent stops the process between them."""

import gc
import mmap
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any, NoReturn

from . import (
    calls,
    confine,
    execution,
    figures,
    inputs,
    interrupts,
    printing,
    request,
    session_files,
    streams,
    wire,
)
from .execution import Ending
from .request import Request

# The ending of a cell that has not begun, because of what came with it.
REFUSED = wire.ERROR, "bad-input", 0


def supply(job: Request, namespace: dict[str, Any]) -> Ending | None:
    """Takes all that came with the cell or, with the ending REFUSED, none of it."""
    if not session_files.fit(job):
        return REFUSED
    try:
        interrupts.arm(bool(job.inputs))
        values = inputs.read(job.inputs)
    except inputs.InputError:
        return REFUSED
    finally:
        interrupts.arm(False)
    inputs.bind(values, namespace)
    calls.bind(job, namespace)
    try:
        session_files.supply(job)
    except OSError:
        return wire.REJECTED, "workspace-bytes"
    return None


def run_cell(job: Request, namespace: dict[str, Any], number: int) -> Ending:
    try:
        try:
            if failure := supply(job, namespace):
                return failure
            with reserved_memory() as reserve:
                interrupts.arm()
                collect = partial(session_files.collect, job)
                return execution.execute(job, namespace, f"<cell {number}>", reserve, collect)
        finally:
            interrupts.arm(False)
    except KeyboardInterrupt:
        return wire.ERROR, "KeyboardInterrupt", 0
    except MemoryError:
        return wire.ERROR, "MemoryError", 0


def reserved_memory() -> mmap.mmap:
    """With the memory nearly full, less is held back, so that a cell can still free some."""
    with suppress(OSError, MemoryError):
        confine.reserve_memory(2 * confine.RESERVE_BYTES).close()
        return confine.reserve_memory()
    return confine.reserve_memory(mmap.PAGESIZE)


def next_request() -> Request:
    while True:
        try:
            return request.receive()
        except MemoryError:
            wire.send(*REFUSED)


def serve(job: Request, namespace: dict[str, Any]) -> NoReturn:
    for number in count(1):
        interrupts.begin_cell()
        streams.begin_cell()
        printing.begin_cell()
        ending = run_cell(job, namespace, number)
        figures.forget()
        session_files.finish(job)
        # From here on no finaliser may run: a byte after the ending would end the session.
        gc.disable()
        streams.flush()
        with calls.other_threads_silent():
            wire.send(*ending)
            job = next_request()
        gc.enable()
    raise AssertionError
