"""The parent process: imports the libraries, then forks one child at a time and reports on each.

It holds no byte of a snippet or of a result, and no child holds its streams, so the host can
trust what it says about how a child ended.
"""

import gc
import os
import sys
from _socket import socket, socketpair
from contextlib import suppress
from signal import SIG_DFL, SIGKILL, SIGTERM, signal
from typing import NoReturn

from . import (
    adapters,
    child,
    child_process,
    confine,
    data_attributes,
    deferred,
    font_fallback,
    fonts,
    fork_server,
    host_folder,
    libraries,
    relay,
    seeds,
    thread_pools,
    warmup,
    wire,
)

# The launcher's RLIMIT_NOFILE.
OPEN_FILES = 256

# The latest child.
process: child_process.ChildProcess | None = None


def open_devices() -> None:
    """Each child opens them again, or the status flags that it sets would reach the next."""
    for path, numbers in ((os.devnull, (0, 1, 2)), ("/dev/full", (wire.DEV_FULL,))):
        device = os.open(path, os.O_RDWR)
        for number in numbers:
            os.dup2(device, number)
        if device not in numbers:
            os.close(device)


def take_streams() -> None:
    """Moves the protocol from stdin and stdout to descriptors that nothing prints to."""
    os.dup2(0, wire.INCOMING)
    os.dup2(1, wire.OUTGOING)
    open_devices()
    # Keeps the number free for the child.
    os.dup2(0, wire.HANDOVER)


def preload(modules: list[str]) -> None:
    adapters.install()
    data_attributes.install()
    for module in modules:
        if module.partition(".")[0] in thread_pools.START_THREADS_AS_THEY_LOAD:
            continue
        try:
            libraries.load([module])
        except libraries.LibraryError:
            # A child that needs it fails in the same way, and names it.
            continue
    libraries.warm()
    warmup.run_all()
    seeds.find_private()


def prepare() -> list[str]:
    version, module_path, support_paths, modules, font_list, draws, cores = wire.receive(wire.SETUP)
    if int(version) != wire.VERSION:
        raise ValueError(f"the harness speaks version {wire.VERSION} of the protocol")
    confine.hide_from_children()
    sys.path[:] = wire.texts(module_path)
    gc.disable()
    thread_pools.configure(int(cores))
    fonts.use_cached(font_list, wire.texts(support_paths))
    # A child would make the list too, but the host trusts only the parent's.
    with confine.no_new_threads():
        preload(
            wire.texts(modules) + ([font_fallback.MODULE] if int(draws) and not font_list else [])
        )
    # Only a parent that serves many runs is given modules. It compiles these once for all of them.
    if modules:
        deferred.load("reading")
    # The child's collector then leaves these objects, and their shared pages, alone.
    gc.freeze()
    gc.enable()
    return sys.path + wire.texts(support_paths)


def fork(runtime: list[str]) -> tuple[int, int, int, socket]:
    """Returns the child's id, and our ends of its input, its output and its handover."""
    if not confine.has_one_thread():
        raise RuntimeError("a library has started a thread")
    child_input, input_pipe = os.pipe()
    output, child_output = os.pipe()
    handover, child_handover = socketpair()
    parent = os.getpid()
    pid = os.fork()
    if pid == 0:
        try:
            signal(SIGTERM, SIG_DFL)
            os.dup2(child_input, wire.INCOMING)
            os.dup2(child_output, wire.OUTGOING)
            os.dup2(child_handover.detach(), wire.HANDOVER)
            handover.close()
            os.closerange(wire.DEV_FULL + 1, OPEN_FILES)
            open_devices()
            child.main(parent, runtime)
        finally:
            os._exit(1)
    os.close(child_input)
    os.close(child_output)
    child_handover.close()
    return pid, input_pipe, output, handover


def kill_leftover_processes() -> None:
    """Only where the corpus has switched the kernel layer off can a child leave a process."""
    if os.getpid() != 1:
        return
    try:
        while True:
            # From the first process of a namespace, this reaches all the others and no further.
            os.kill(-1, SIGKILL)
            os.wait()
    except (ProcessLookupError, ChildProcessError):
        return


def serve_child(runtime: list[str], rules: relay.CallRules) -> None:
    global process
    pid, input_pipe, output, handover = fork(runtime)
    process = child_process.ChildProcess(pid)
    try:
        running = relay.Relay(process, input_pipe, output, handover, rules)
        running.run()
    finally:
        status, usage = process.kill()
    kill_leftover_processes()
    running.finish()
    cpu_us = process.microseconds_of_run(usage.ru_utime + usage.ru_stime)
    wire.send(wire.EXIT, status, cpu_us, usage.ru_maxrss * 1024, int(running.refused_thread))


def leave() -> NoReturn:
    try:
        with suppress(OSError):
            if process:
                process.kill()
        host_folder.empty()
    finally:
        os._exit(0)


def announce(font_list: str) -> None:
    host_folder.at_death_of_host(leave)
    wire.send(wire.WARM, wire.VERSION, "\n".join(sys.modules), font_list)


def serve() -> NoReturn:
    runtime = prepare()
    announce(fonts.new_list())
    while True:
        # There is no child at this point.
        kind, size = wire.read_header()
        if kind == wire.SPAWN:
            fields = wire.read_fields(size, wire.read_exactly)
            serve_child(runtime, relay.CallRules(*map(int, fields)))
        elif kind == wire.FORK:
            if fork_server.fork(wire.read_fields(size, wire.read_exactly)):
                announce(font_list="")
        elif kind in (wire.RELAY, wire.KILL, wire.RESUME, wire.INTERRUPT, wire.PAUSE):
            relay.discard(size)
        else:
            raise ValueError(f"frame {kind} is not for the parent")


def main() -> NoReturn:
    take_streams()
    try:
        serve()
    except Exception as error:
        wire.send(wire.UNAVAILABLE, "start-up", "", f"{type(error).__name__}: {error}")
    finally:
        leave()
