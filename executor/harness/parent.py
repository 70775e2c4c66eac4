"""The first stage: imports the libraries, forks the child, and reports on it.

It holds no byte of a snippet or of a result, and the child cannot write to its stream, so the host
can believe what it says about how the child ended.
"""

import errno
import fcntl
import gc
import os
import select
import struct
import sys
from _socket import CMSG_SPACE, socket, socketpair
from signal import SIGKILL
from typing import NoReturn

from . import child, confine, libraries, wire

FIONREAD = 0x541B
SECCOMP_IOCTL_NOTIF_RECV, SECCOMP_IOCTL_NOTIF_SEND = 0xC0502100, 0xC0182101
# Of struct seccomp_notif: the id, the call's number and its first argument.
NOTIFICATION = struct.Struct("=Q8xI12xQ40x")
# Of struct seccomp_notif_resp: the id and the error.
RESPONSE = struct.Struct("=Q8xi4x")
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
    os.dup2(os.open("/dev/full", os.O_RDWR), wire.SCRAP)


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


def fork(runtime: list[str], confinement: list[bytes]) -> tuple[int, int, socket]:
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
            os.closerange(wire.SCRAP + 1, OPEN_FILES)
            child.main(parent, runtime, confinement)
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


def answer(listener: int, clone_call: int) -> int | None:
    """Refuses a new thread as a full machine would. Gives the number of any other denied call."""
    notification = bytearray(NOTIFICATION.size)
    fcntl.ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, notification)
    key, number, flags = NOTIFICATION.unpack(notification)
    if number != clone_call or not flags & confine.CLONE_THREAD:
        return int(number)
    fcntl.ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, RESPONSE.pack(key, -errno.EAGAIN))
    return None


def watch(output: int, listener: int | None, clone_call: int) -> bool:
    """Returns when the child has ended or must end, and says whether it was refused a thread."""
    events = select.poll()
    events.register(wire.INCOMING, select.POLLRDHUP)
    events.register(output, select.POLLIN)
    if listener is not None:
        events.register(listener, select.POLLIN)
    refused_thread = False
    while True:
        source, state = events.poll()[0]
        if source != listener:
            if source == wire.INCOMING or not relay(output):
                return refused_thread
        elif not state & select.POLLIN:
            events.unregister(source)
        else:
            try:
                number = answer(source, clone_call)
            except FileNotFoundError:
                # A signal took the child out of the call, which then did not happen.
                continue
            if number is not None:
                wire.send(wire.DENIED, number)
                return refused_thread
            refused_thread = True


def serve() -> None:
    runtime = prepare()
    wire.send(wire.WARM, wire.VERSION)
    clone_call, *confinement = wire.receive(wire.SPAWN)
    pid, output, handover = fork(runtime, confinement)
    try:
        listener = await_confinement(handover)
        wire.send(wire.READY, int(listener is not None))
        refused_thread = watch(output, listener, int(clone_call))
    finally:
        # A child that is already exiting keeps its own status.
        os.kill(pid, SIGKILL)
        _, status, usage = os.wait4(pid, 0)
    cpu_ms = round((usage.ru_utime + usage.ru_stime) * 1000)
    wire.send(wire.EXIT, status, cpu_ms, usage.ru_maxrss * 1024, int(refused_thread))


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
