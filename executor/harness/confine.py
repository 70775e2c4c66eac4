"""Applies the kernel's protections from inside the interpreter: limits and seccomp filters."""

import ctypes
import errno
import mmap
import os
import resource
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from signal import SIGKILL, SIGSYS

from . import wire

PR_SET_PDEATHSIG, PR_SET_DUMPABLE = 1, 4
CLONE_THREAD = 0x10000
SECCOMP_SET_MODE_FILTER = 1
SECCOMP_FILTER_FLAG_TSYNC, SECCOMP_FILTER_FLAG_NEW_LISTENER = 1, 8
SA_SIGINFO = 4
BPF_INSTRUCTION_BYTES = 8
# The place of si_syscall in a 64-bit siginfo_t, counted in ints.
SI_SYSCALL = 6
OPEN_FILES = 64
# Released when the snippet ends, so that even one that used all its memory can be reported on.
RESERVE_BYTES = 8 << 20

libc = ctypes.CDLL(None, use_errno=True)
# Native code holds pointers to these.
callbacks: list[object] = []


class Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class SignalAction(ctypes.Structure):
    _fields_ = (
        ("handler", ctypes.c_void_p),
        ("mask", ctypes.c_char * 128),
        ("flags", ctypes.c_int),
        ("restorer", ctypes.c_void_p),
    )


def call(function: Callable[..., int], *arguments: int) -> int:
    result = function(*map(ctypes.c_long, arguments))
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return result


def hide_from_children() -> None:
    """Without this a child, having the same user, could reopen our stream through /proc."""
    call(libc.prctl, PR_SET_DUMPABLE, 0, 0, 0, 0)


def die_with(parent: int) -> None:
    call(libc.prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0)
    if os.getppid() != parent:
        raise ProcessLookupError


def has_one_thread() -> bool:
    try:
        # Changes nothing, and succeeds only in a process with one thread.
        call(libc.unshare, CLONE_THREAD)
    except OSError as error:
        # Containers deny unshare, but have /proc: one link for each thread, and two more.
        return error.errno != errno.EINVAL and os.stat("/proc/self/task").st_nlink == 3
    return True


def reserve_memory(size: int = RESERVE_BYTES) -> mmap.mmap:
    return mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE, prot=0)


def mapped_bytes() -> int:
    """The size of the address space, without /proc: a limit, less the largest mapping that fits."""
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    ceiling = 1 << 36 if hard == resource.RLIM_INFINITY else min(hard, 1 << 36)
    resource.setrlimit(resource.RLIMIT_AS, (ceiling, hard))
    fits, too_much = 0, ceiling
    while too_much - fits > 1 << 16:
        size = (fits + too_much) // 2
        try:
            reserve_memory(size).close()
            fits = size
        except OSError:
            too_much = size
    resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
    return ceiling - fits


def lower_limit(kind: int, soft: int, hard: int) -> None:
    inherited = resource.getrlimit(kind)[1]
    ceiling = 1 << 62 if inherited == resource.RLIM_INFINITY else inherited
    resource.setrlimit(kind, (min(soft, ceiling), min(hard, ceiling)))


@contextmanager
def no_new_threads() -> Iterator[None]:
    """For the parent, whose filter may allow threads for its children's sake."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NPROC)
    resource.setrlimit(resource.RLIMIT_NPROC, (0, hard))
    yield
    resource.setrlimit(resource.RLIMIT_NPROC, (soft, hard))


def forbid_new_tasks() -> None:
    lower_limit(resource.RLIMIT_NPROC, 0, 0)


def exit_at_once() -> None:
    """If a native library calls `exit`, its destructors may wait for ever for its threads."""
    libc["__cxa_atexit"](libc._exit, ctypes.c_void_p(1), None)


def limit_resources(cpu_seconds: int, memory_bytes: int) -> None:
    # SIGXCPU at the soft limit can be caught; SIGKILL a second later cannot.
    lower_limit(resource.RLIMIT_CPU, cpu_seconds, cpu_seconds + 1)
    lower_limit(resource.RLIMIT_NOFILE, OPEN_FILES, OPEN_FILES)
    total = mapped_bytes() + memory_bytes
    lower_limit(resource.RLIMIT_AS, total, total)


def load_filter(seccomp_call: int, code: bytes, flags: int) -> int:
    program = Program(len(code) // BPF_INSTRUCTION_BYTES, code)
    address = ctypes.addressof(program)
    return call(libc.syscall, seccomp_call, SECCOMP_SET_MODE_FILTER, flags, address)


def report_traps() -> None:
    """Names a denied call from inside. The call stays denied whatever becomes of this handler."""
    leave = os._exit

    def on_trap(_signal: int, details: "ctypes._Pointer[ctypes.c_int]", _context: int) -> None:
        try:
            wire.send(wire.TRAPPED, details[SI_SYSCALL])
        finally:
            leave(wire.EXIT_VIOLATION)

    signature = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.POINTER(ctypes.c_int), ctypes.c_void_p)
    handler = signature(on_trap)
    callbacks.append(handler)
    action = SignalAction(handler=ctypes.cast(handler, ctypes.c_void_p), flags=SA_SIGINFO)
    call(libc.sigaction, SIGSYS, ctypes.addressof(action), 0)


def load_notifying(seccomp_call: int, code: bytes) -> int | None:
    """Returns the listener."""
    try:
        return load_filter(seccomp_call, code, SECCOMP_FILTER_FLAG_NEW_LISTENER) if code else None
    except OSError:
        # A process can have one listener, and some container managers have taken it.
        return None


def load_trapping(seccomp_call: int, code: bytes) -> None:
    """Also for the threads that libraries have started as they loaded."""
    report_traps()
    if load_filter(seccomp_call, code, SECCOMP_FILTER_FLAG_TSYNC):
        raise OSError("a thread did not take the filter")
