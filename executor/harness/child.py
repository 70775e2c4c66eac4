"""The second stage: confines itself further, and only then reads and runs one snippet."""

import mmap
import os
import sys
from _socket import AF_UNIX, SCM_RIGHTS, SOCK_STREAM, SOL_SOCKET, socket
from os import _exit
from sys import exc_info
from typing import Any, NoReturn

from . import confine, errors, guard, libraries, table, tripwires, wire

# Released when the snippet ends, so that even one that used all its memory can be reported on.
RESERVE_BYTES = 8 << 20


def confine_self(parent: int, confinement: list[bytes]) -> mmap.mmap:
    cpu_seconds, memory_bytes, seccomp_call, notifying, trapping = confinement
    handover = socket(AF_UNIX, SOCK_STREAM, 0, wire.HANDOVER)
    try:
        confine.die_with(parent)
        libraries.reseed()
        reserve = mmap.mmap(-1, RESERVE_BYTES, flags=mmap.MAP_PRIVATE, prot=0)
        confine.limit_resources(int(cpu_seconds), int(memory_bytes))
        listener = confine.filter_calls(int(seccomp_call), notifying, trapping)
    except Exception as problem:
        os.write(wire.HANDOVER, repr(problem).encode())
        raise
    if listener is None:
        handover.sendmsg([b"confined"])
    else:
        rights = listener.to_bytes(4, sys.byteorder)
        handover.sendmsg([b"confined"], [(SOL_SOCKET, SCM_RIGHTS, rights)])
        # Whoever holds the listener can let a denied call through.
        os.close(listener)
    handover.close()
    return reserve


def prepare_namespace(runtime: list[str], guard_rules: bytes) -> dict[str, Any]:
    namespace = vars(sys.modules["__main__"])
    allowed, denied, trips = map(wire.texts, wire.split(guard_rules))
    namespace["__builtins__"] = tripwires.snippet_builtins()
    tripwires.silence_reports()
    if "directory" in trips:
        tripwires.announce_probes()
    if trips:
        guard.arm(namespace, runtime, allowed, denied, trips)
    return namespace


def run(runtime: list[str], reserve: mmap.mmap) -> None:
    source, guard_rules, error_classes, table_caps = wire.receive(wire.RUN)
    os.close(wire.INCOMING)
    known_errors = wire.texts(error_classes)
    caps = [int(cap) for cap in wire.split(table_caps)]
    namespace = prepare_namespace(runtime, guard_rules)
    try:
        try:
            # As text, so that no coding line can make the compiler read something else.
            code = compile(source.decode(), errors.SNIPPET_FILE, "exec", dont_inherit=True)
            exec(code, namespace)
        finally:
            reserve.close()
        if "df" in namespace:
            table.send(namespace["df"], *caps)
    except table.RejectedError as rejection:
        wire.send(wire.REJECTED, *rejection.args)
    except BaseException as problem:
        wire.send(wire.ERROR, *errors.describe(problem, exc_info()[2], known_errors))
    else:
        wire.send(wire.DONE)


def main(parent: int, runtime: list[str], confinement: list[bytes]) -> NoReturn:
    status = 1
    try:
        run(runtime, confine_self(parent, confinement))
        status = 0
    except MemoryError:
        status = wire.EXIT_MEMORY
    finally:
        # Not a normal exit, which would run the snippet's finalisers after its result is out.
        _exit(status)
