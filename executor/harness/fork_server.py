"""Forks a warm parent into a sandbox of its own: new namespaces, another workspace, and Landlock.

The host hears from the fork only once it has taken every step, and gives it nothing before that.
"""

import ctypes
import os
from _socket import AF_UNIX, SOCK_STREAM, socket
from contextlib import suppress
from itertools import count
from signal import SIG_DFL, SIG_IGN, SIGCHLD, SIGTERM, signal

from . import confine, fd_passing, wire

# These two are the same on every architecture.
SYS_PIDFD_OPEN, SYS_LANDLOCK_RESTRICT_SELF = 434, 446
PR_CAPBSET_DROP = 24
CAPABILITY_VERSION_3 = 0x20080522


def receive_descriptors(number: int) -> list[int]:
    host = socket(AF_UNIX, SOCK_STREAM, 0, wire.INCOMING)
    try:
        return [it for _ in range(number) for it in fd_passing.receive(host, 1)[1]]
    finally:
        host.detach()


def drop_capabilities() -> None:
    """A new user namespace has given this process all of them."""
    with suppress(OSError):
        for capability in count():
            confine.call(confine.libc.prctl, PR_CAPBSET_DROP, capability, 0, 0, 0)
    header, none = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    confine.call(confine.libc.capset, ctypes.addressof(header), ctypes.addressof(none))


def enter_namespaces(flags: int) -> None:
    """Returns in the first process of the new PID namespace, which the server's end also ends."""
    confine.call(confine.libc.unshare, flags)
    drop_capabilities()
    confine.hide_from_children()
    if os.fork():
        os._exit(0)


def become_parent(server: int, fields: list[bytes], descriptors: list[int]) -> None:
    number, flags, folder, seccomp_call, parent_filter = fields
    if len(descriptors) != int(number):
        raise EOFError
    incoming, outgoing, answer, *rulesets = descriptors
    signal(SIGCHLD, SIG_DFL)
    signal(SIGTERM, SIG_DFL)
    os.dup2(incoming, wire.INCOMING)
    os.dup2(outgoing, wire.OUTGOING)
    if int(flags):
        enter_namespaces(int(flags))
    else:
        confine.die_with(server)
    # A signal to a process group crosses PID namespaces.
    os.setsid()
    os.chdir(folder)
    for ruleset in rulesets:
        confine.call(confine.libc.syscall, SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0)
    myself = confine.call(confine.libc.syscall, SYS_PIDFD_OPEN, os.getpid(), 0)
    confine.load_filter(int(seccomp_call), parent_filter, 0)
    host = socket(AF_UNIX, SOCK_STREAM, 0, answer)
    fd_passing.send(host, b"\0", myself)
    host.detach()
    os.close(myself)


def fork(fields: list[bytes]) -> bool:
    """Answers a FORK frame. True in the new parent, whose streams are then its own."""
    descriptors = receive_descriptors(int(fields[0]))
    # The kernel then reaps the forks.
    signal(SIGCHLD, SIG_IGN)
    server = os.getpid()
    try:
        is_fork = os.fork() == 0
    except OSError:
        # The host sees the descriptors close, and the other sessions go on.
        is_fork = False
    if is_fork:
        try:
            become_parent(server, fields, descriptors)
        except BaseException:
            # Not by the parent's way out, which could empty the server's folder.
            os._exit(1)
    for descriptor in descriptors:
        os.close(descriptor)
    return is_fork
