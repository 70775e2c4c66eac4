"""Runs one snippet or cell in a prepared namespace, and sends what it made."""

import mmap
import sys
from collections.abc import Callable
from contextlib import suppress
from sys import audit, exc_info
from typing import Any
from weakref import ref

from . import (
    artifacts,
    displays,
    errors,
    figures,
    interrupts,
    network,
    source,
    streams,
    table,
    value,
    wire,
    workspace,
)
from .guard_rules import CODE_EVENT, END_EVENT
from .request import Request

RESULT_NAMES = ("df", "result")

# The kind and the fields of the frame that says how the run ended.
Ending = tuple[Any, ...]
# Gives the path and size of each file that the run made. Unless it has failed, which is the
# argument, this also sends the files to keep.
FileCollector = Callable[[bool], list[tuple[str, int]]]


def remember(found: object) -> Callable[[], object]:
    """Weakly if it can, so that a cell that deletes a large table gets its memory back."""
    try:
        return ref(found)
    except TypeError:
        return lambda: found


def runs_to_its_end(program: source.Program, job: Request, namespace: dict[str, Any]) -> bool:
    try:
        exec(program.statements, namespace)
        last = program.last_expression and eval(program.last_expression, namespace)
    except SystemExit as ending:
        if job.may_exit and (
            ending.code is None or (isinstance(ending.code, int) and not ending.code)
        ):
            return False
        raise
    if last is not None:
        displays.show(last)
    return True


def await_threads() -> None:
    """As the interpreter does at the end of a script, for those that are no daemons."""
    threading: Any = sys.modules.get("threading")
    if threading and sum(not it.daemon for it in threading.enumerate()) > 1:
        threading._shutdown()


def evaluate(job: Request, namespace: dict[str, Any], file: str) -> tuple[set[str], Ending]:
    """Also returns the names of the results that an earlier cell made, and this one left alone."""
    before = {it: remember(namespace[it]) for it in RESULT_NAMES if job.is_cell and it in namespace}
    program = source.compile_source(job, file, any(it.encode() in job.source for it in before))
    before = {it: old for it, old in before.items() if it not in program.changes}
    audit(CODE_EVENT, *filter(None, (program.statements, program.last_expression)))
    ending = (wire.DONE,) if runs_to_its_end(program, job, namespace) else (wire.DONE, "early")
    if not job.is_cell:
        await_threads()
    displays.finish(namespace)
    figures.keep_open_ones()
    return {it for it, old in before.items() if namespace.get(it) is old()}, ending


def send_results(job: Request, namespace: dict[str, Any], old: set[str]) -> None:
    for name, returned, send in (("df", job.table, table.send), ("result", job.result, value.send)):
        if name not in namespace or name in old or returned == "ignored":
            continue
        try:
            with value.numbers_in_full():
                send(namespace[name], job)
        except errors.RejectedError as error:
            if returned != "lenient":
                raise
            wire.send_bytes(wire.OMITTED, error.args[0].encode())


def send_files(job: Request, collect: FileCollector) -> None:
    sender = artifacts.Sender(job, failed=False)
    sender.send_files(collect(False))
    figures.send(sender)


def send_files_after_error(job: Request, collect: FileCollector) -> None:
    """No further error may hide the snippet's own."""
    sender = artifacts.Sender(job, failed=True)
    with suppress(Exception):
        sender.send_files(collect(True))
    figures.keep_drawable_ones()
    figures.send(sender)


def execute(
    job: Request, namespace: dict[str, Any], file: str, reserve: mmap.mmap, collect: FileCollector
) -> Ending:
    displays.begin(job)
    collecting = False
    try:
        try:
            old, ending = evaluate(job, namespace, file)
        finally:
            reserve.close()
            streams.flush()
            audit(END_EVENT)
        send_results(job, namespace, old)
        collecting = True
        send_files(job, collect)
    except errors.RejectedError as error:
        return wire.REJECTED, *error.args
    except BaseException as error:
        if cap := workspace.exceeded_cap(error, job):
            return wire.REJECTED, cap
        kind, line = errors.describe(error, exc_info()[2], job.error_classes, file)
        kind = (job.network and network.error_type_of(error)) or kind
        # An interrupted cell has only a moment left, and the host takes no file from it.
        if not collecting and not interrupts.requested:
            send_files_after_error(job, collect)
        return wire.ERROR, kind, line, errors.detail(error) if job.error_details else ""
    return ending
