"""The first stage: imports the libraries, forks the child, and reports on it.

It holds no byte of a snippet or of a result, and the child cannot write to its stream, so the host
can believe what it says about how the child ended.
"""

import fcntl
import gc
import os
import select
import sys
from _signal import SIGKILL
from _socket import CMSG_SPACE, socket, socketpair
from typing import NoReturn

from . import child, confine, libraries, wire

FIONREAD = 0x541B
SECCOMP_IOCTL_NOTIF_RECV = 0xC0502100
# The size of struct seccomp_notif, and the place of the call's number in it.
NOTIFICATION_BYTES, CALL_NUMBER = 80, slice(16, 20)
# The launcher's RLIMIT_NOFILE.
OPEN_FILES = 256


def take_streams() -> None:
    """Moves the protocol out of the way of everything that prints."""
    os.dup2(0, wire.INCOMING)
    os.dup2(1, wire.OUTGOING)
    null = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(null, standard)
    # Keeps the number free for the child.
    os.dup2(null, wire.HANDOVER)


def prepare() -> list[str]:
    version, module_path, support_paths, modules = wire.receive(wire.SETUP)
    if int(version) != wire.VERSION:
        raise ValueError(f"the harness speaks version {wire.VERSION} of the protocol")
    confine.hide_from_children()
    sys.path[:] = wire.texts(module_path)
    gc.disable()
    libraries.load(wire.texts(modules))
    libraries.warm()
    # The child's collector then leaves these objects, and their shared pages, alone.
    gc.freeze()
    gc.enable()
    return sys.path + wire.texts(support_paths)


def fork(runtime: list[str], spawn: list[bytes]) -> tuple[int, int, socket]:
    if not confine.has_one_thread():
        raise RuntimeError("a library has started a thread")
    output, child_output = os.pipe()
    handover, child_handover = socketpair()
    parent = os.getpid()
    pid = os.fork()
    if pid == 0:
        try:
            os.dup2(child_output, wire.OUTGOING)
            os.dup2(child_handover.detach(), wire.HANDOVER)
            handover.close()
            os.closerange(wire.HANDOVER + 1, OPEN_FILES)
            child.main(parent, runtime, spawn)
        finally:
            os._exit(1)
    os.close(child_output)
    child_handover.close()
    return pid, output, handover


def await_confinement(handover: socket) -> int | None:
    """Returns the seccomp listener, if the child has one to give."""
    message, attached, _, _ = handover.recvmsg(512, CMSG_SPACE(4))
    if message != b"confined":
        raise RuntimeError(f"the child was not confined: {message.decode()}")
    return int.from_bytes(attached[0][2], sys.byteorder) if attached else None


def relay(output: int) -> bool:
    """Passes on what the child wrote, inside the kernel. False at the end of it."""
    size = int.from_bytes(fcntl.ioctl(output, FIONREAD, bytes(4)), sys.byteorder)
    if not size:
        return False
    wire.write_all(wire.header(wire.OUTPUT, size))
    while size:
        size -= os.splice(output, wire.OUTGOING, size)
    return True


def denied_call(listener: int) -> int | None:
    notification = bytearray(NOTIFICATION_BYTES)
    try:
        fcntl.ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, notification)
    except FileNotFoundError:
        # A signal took the child out of the call, which then did not happen.
        return None
    return int.from_bytes(notification[CALL_NUMBER], sys.byteorder)


def watch(output: int, listener: int | None) -> None:
    """Returns when the child has ended or must end."""
    events = select.poll()
    events.register(wire.INCOMING, select.POLLRDHUP)
    events.register(output, select.POLLIN)
    if listener is not None:
        events.register(listener, select.POLLIN)
    while True:
        for source, state in events.poll():
            if source == wire.INCOMING:
                return
            if source == output:
                if not relay(output):
                    return
            elif not state & select.POLLIN:
                events.unregister(source)
            elif (number := denied_call(source)) is not None:
                wire.send(wire.DENIED, number)
                return


def serve() -> None:
    runtime = prepare()
    wire.send(wire.WARM, wire.VERSION)
    pid, output, handover = fork(runtime, wire.receive(wire.SPAWN))
    try:
        listener = await_confinement(handover)
        wire.send(wire.READY, int(listener is not None))
        watch(output, listener)
    finally:
        # A child that is already exiting keeps its own status.
        os.kill(pid, SIGKILL)
        _, status, usage = os.wait4(pid, 0)
    cpu_ms = round((usage.ru_utime + usage.ru_stime) * 1000)
    wire.send(wire.EXIT, status, cpu_ms, usage.ru_maxrss * 1024)


def main() -> NoReturn:
    take_streams()
    try:
        serve()
    except libraries.LibraryError as problem:
        wire.send(wire.UNAVAILABLE, *problem.args)
    except Exception as problem:
        wire.send(wire.UNAVAILABLE, "start-up", "", f"{type(problem).__name__}: {problem}")
    finally:
        os._exit(0)
