"""The child process: confines itself further, and only then reads and runs one snippet."""

import gc
import mmap
import os
import sys
from _socket import AF_UNIX, SCM_RIGHTS, SOCK_STREAM, SOL_SOCKET, socket
from contextlib import suppress
from os import _exit
from sys import exc_info
from time import process_time
from typing import Any, NoReturn

from . import (
    artifacts,
    audit_events,
    confine,
    errors,
    figures,
    guard,
    inputs,
    kept_files,
    libraries,
    network,
    printing,
    request,
    seeds,
    streams,
    table,
    value,
    warmup,
    wire,
    workspace,
)
from .request import Request

# Released when the snippet ends, so that even one that used all its memory can be reported on.
RESERVE_BYTES = 8 << 20


def load(modules: list[str]) -> None:
    """Imports the modules that the parent lacks. No later run sees them."""
    if not modules:
        return
    gc.disable()
    libraries.load(modules)
    libraries.warm()
    gc.freeze()
    gc.enable()
    if not confine.has_one_thread():
        raise RuntimeError("a library has started a thread")


def confine_self(parent: int) -> mmap.mmap:
    handover = socket(AF_UNIX, SOCK_STREAM, 0, wire.HANDOVER)
    try:
        confine.die_with(parent)
        modules, cpu_seconds, memory_bytes, seccomp_call, *filters = wire.receive(wire.PREPARE)
        load(wire.texts(modules))
        seeds.refresh()
        reserve = mmap.mmap(-1, RESERVE_BYTES, flags=mmap.MAP_PRIVATE, prot=0)
        # The limit is in whole seconds, and the imports must not count against the snippet.
        confine.limit_resources(int(cpu_seconds) + int(process_time() + 0.9), int(memory_bytes))
        listener = confine.filter_calls(int(seccomp_call), *filters)
    except libraries.LibraryError as error:
        wire.send(wire.UNAVAILABLE, *error.args)
        raise
    except Exception as error:
        wire.send(wire.UNAVAILABLE, "start-up", "", f"the child was not confined: {error!r}")
        raise
    if listener is None:
        handover.sendmsg([b"confined"])
    else:
        rights = listener.to_bytes(4, sys.byteorder)
        handover.sendmsg([b"confined"], [(SOL_SOCKET, SCM_RIGHTS, rights)])
        # Whoever holds the listener can let a denied call through.
        os.close(listener)
    handover.close()
    if not modules:
        warmup.run_until_request()
    return reserve


def prepare_namespace(job: Request) -> dict[str, Any]:
    namespace = vars(sys.modules["__main__"])
    for name, module in job.predefined.items():
        __import__(module)
        namespace[name] = sys.modules[module]
    if job.seed is not None:
        seeds.fix(job.seed)
    return namespace


def install_guard(namespace: dict[str, Any], runtime: list[str], job: Request) -> None:
    namespace["__builtins__"] = audit_events.snippet_builtins()
    audit_events.silence_reports()
    if "directory" in job.trips:
        audit_events.audit_stat_calls()
    if job.trips:
        files = job.reads_files, job.writes_files
        guard.install(namespace, runtime, job.allowed_imports, job.denied_imports, job.trips, files)


def send_results(namespace: dict[str, Any], job: Request) -> None:
    value.spell_numbers_in_full()
    for name, returned, send in (("df", job.table, table.send), ("result", job.result, value.send)):
        if name not in namespace or returned == "ignored":
            continue
        try:
            send(namespace[name], job)
        except errors.RejectedError as error:
            if returned != "lenient":
                raise
            wire.send_bytes(wire.OMITTED, error.args[0].encode())


def send_files(
    job: Request, supplied: set[workspace.Identity], restored: kept_files.Restored
) -> None:
    files = workspace.new_files(job, supplied)
    kept_files.send(job, files, restored)
    sender = artifacts.Sender(job, failed=False)
    sender.send_files(kept_files.written(files, restored))
    figures.send(sender)


def send_files_after_error(
    job: Request, supplied: set[workspace.Identity], restored: kept_files.Restored
) -> None:
    """No further error may hide the snippet's own. Nothing is kept for later runs."""
    sender = artifacts.Sender(job, failed=True)
    with suppress(Exception):
        sender.send_files(kept_files.written(workspace.new_files(job, supplied), restored))
    figures.keep_drawable_ones()
    figures.send(sender)


def run(runtime: list[str], reserve: mmap.mmap) -> None:
    job = request.receive()
    if not job.network:
        os.close(wire.INCOMING)
    supplied = workspace.prepare(job)
    restored = kept_files.restore(job)
    namespace = prepare_namespace(job)
    inputs.read(job.inputs, namespace)
    if job.network:
        network.connect()
    printed = []
    if job.prints:
        printed = streams.capture()
        printing.install()
    if job.figures:
        figures.watch(job.artifact_caps[0])
    install_guard(namespace, runtime, job)
    collecting = False
    try:
        try:
            # As text, so that no coding line can make the compiler read something else.
            source = job.source if job.source_is_file else job.source.decode()
            code = compile(source, errors.SNIPPET_FILE, "exec", dont_inherit=True)
            exec(code, namespace)
            figures.keep_open_ones()
        finally:
            reserve.close()
            streams.flush(printed)
        send_results(namespace, job)
        collecting = True
        send_files(job, supplied, restored)
    except errors.RejectedError as error:
        wire.send(wire.REJECTED, *error.args)
    except BaseException as error:
        if cap := workspace.exceeded_cap(error, job):
            wire.send(wire.REJECTED, cap)
            return
        kind, line = errors.describe(error, exc_info()[2], job.error_classes)
        kind = (job.network and network.error_type_of(error)) or kind
        if not collecting:
            send_files_after_error(job, supplied, restored)
        wire.send(wire.ERROR, kind, line, errors.detail(error) if job.error_details else "")
    else:
        wire.send(wire.DONE)


def main(parent: int, runtime: list[str]) -> NoReturn:
    status = 1
    try:
        run(runtime, confine_self(parent))
        status = 0
    except MemoryError:
        status = wire.EXIT_MEMORY
    finally:
        # Not a normal exit, which would run the snippet's finalisers after its result is out.
        _exit(status)
