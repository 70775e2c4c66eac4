"""The child process: confines itself further, and only then reads a snippet or a first cell."""

import gc
import mmap
import os
import sys
from _socket import AF_UNIX, SOCK_STREAM, socket
from os import _exit
from time import process_time
from typing import Any, NoReturn

from . import (
    audit_events,
    calls,
    confine,
    data_attributes,
    deferred,
    displays,
    errors,
    execution,
    fd_passing,
    figures,
    file_attributes,
    guard,
    inputs,
    interrupts,
    kept_files,
    libraries,
    network,
    printing,
    request,
    seeds,
    session,
    site_builtins,
    streams,
    thread_count,
    thread_pools,
    viewers,
    warmup,
    wire,
    workspace,
)
from .request import Request


def load(modules: list[str]) -> None:
    """Imports the modules that the parent lacks. No later run sees them."""
    if not modules:
        return
    gc.disable()
    libraries.load(modules)
    libraries.warm()
    gc.freeze()
    gc.enable()


def hand_over_listener(handover: socket, seccomp_call: int, code: bytes) -> bool:
    """Loads the notifying filter, if it can."""
    listener = confine.load_notifying(seccomp_call, code)
    if listener is not None:
        fd_passing.send(handover, wire.LISTENER, listener)
        # Whoever holds the listener can let a denied call through.
        os.close(listener)
    return listener is not None


def allow_threads(most: int, handover: socket, seccomp_call: int, notifying: bytes) -> bool:
    """Whether it has loaded the notifying filter."""
    thread_pools.narrow_affinity()
    if thread_count.parent_can_count() and hand_over_listener(handover, seccomp_call, notifying):
        thread_pools.start_blas()
        return True
    if not thread_count.leave_to_kernel(most):
        thread_pools.use_one_core()
    return False


def confine_self(parent: int) -> mmap.mmap:
    handover = socket(AF_UNIX, SOCK_STREAM, 0, wire.HANDOVER)
    try:
        confine.die_with(parent)
        modules, *numbers, notifying, trapping = wire.receive(wire.PREPARE)
        cpu_seconds, memory_bytes, threads, seccomp_call = map(int, numbers)
        notifies = False
        # Some libraries start threads as they load, so the filter then has to come first.
        if threads == 1:
            confine.forbid_new_tasks()
        else:
            notifies = allow_threads(threads, handover, seccomp_call, notifying)
        thread_pools.size_duckdb(memory_bytes)
        load(wire.texts(modules))
        thread_pools.warm_blas()
        confine.exit_at_once()
        seeds.refresh()
        interrupts.install()
        reserve = confine.reserve_memory()
        # The limit is in whole seconds, and the imports must not count against the snippet.
        confine.limit_resources(cpu_seconds + int(process_time() + 0.9), memory_bytes)
        if threads == 1:
            if not confine.has_one_thread():
                raise RuntimeError("a library has started a thread")
            notifies = hand_over_listener(handover, seccomp_call, notifying)
        if not notifies:
            confine.load_trapping(seccomp_call, trapping)
    except libraries.LibraryError as error:
        wire.send(wire.UNAVAILABLE, *error.args)
        raise
    except Exception as error:
        wire.send(wire.UNAVAILABLE, "start-up", "", f"the child was not confined: {error!r}")
        raise
    handover.sendmsg([wire.CONFINED])
    handover.close()
    if not modules:
        warmup.run_until_request()
    return reserve


def prepare_namespace(job: Request) -> dict[str, Any]:
    namespace = vars(sys.modules["__main__"])
    for name, module in job.predefined.items():
        try:
            __import__(module)
        except ImportError:
            # A session gets them all, whether or not a cell will use them.
            if job.is_cell:
                continue
            raise
        namespace[name] = sys.modules[module]
    if job.seed is not None:
        seeds.fix(job.seed)
    return namespace


def prepare_outputs(job: Request) -> None:
    if job.network:
        network.connect()
    if job.writes_files:
        file_attributes.install()
    if job.text_characters:
        streams.capture()
        printing.install()
    if job.figures:
        figures.watch(job.artifact_caps[0])


def install_guard(namespace: dict[str, Any], runtime: list[str], job: Request) -> None:
    namespace["__builtins__"] = audit_events.snippet_builtins()
    displays.install(job, namespace["__builtins__"])
    viewers.install()
    site_builtins.install(namespace["__builtins__"])
    audit_events.make_imports_eager(namespace["__builtins__"])
    audit_events.silence_reports()
    if "directory" in job.trips:
        audit_events.audit_stat_calls()
    if job.trips:
        guard.install(namespace, runtime, job)
    if "frame" in job.trips:
        data_attributes.screen_all_but(job.trusted_packages)
        audit_events.audit_modules(job.predefined.values())


def run_once(job: Request, runtime: list[str], reserve: mmap.mmap) -> None:
    if not (job.network or job.functions or job.writes_files):
        os.close(wire.INCOMING)
    supplied = workspace.supply(job)
    restored = kept_files.restore(job)
    namespace = prepare_namespace(job)
    try:
        inputs.bind(inputs.read(job.inputs), namespace)
    except inputs.InputError:
        return
    calls.bind(job, namespace)
    prepare_outputs(job)
    install_guard(namespace, runtime, job)

    def collect(failed: bool) -> list[tuple[str, int]]:
        found = workspace.files(job).items()
        files = [(path, it.size) for path, it in found if it.through_renames() not in supplied]
        # A run that has failed keeps nothing for later runs.
        if not failed:
            kept_files.send(job, files, restored)
        return kept_files.written(files, restored)

    ending = execution.execute(job, namespace, errors.SNIPPET_FILE, reserve, collect)
    with calls.other_threads_silent():
        wire.send(*ending)
        _exit(0)


def run(runtime: list[str], reserve: mmap.mmap) -> None:
    job = request.receive()
    workspace.hold_temporary_files(job)
    if not job.is_cell:
        run_once(job, runtime, reserve)
        return
    reserve.close()
    # A later cell may bring an input, and the guard would not let this load then.
    deferred.load("reading")
    namespace = prepare_namespace(job)
    prepare_outputs(job)
    install_guard(namespace, runtime, job)
    session.serve(job, namespace)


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
