"""Relays bytes between the host and one child, and handles the child's denied system calls.

The bytes go from pipe to pipe inside the kernel. Whatever reached the parent's memory would be
inherited by every later child.
"""

import errno
import fcntl
import os
import select
import struct
import sys
from _socket import socket
from typing import NamedTuple

from . import confine, fd_passing, wire
from .child_process import ChildProcess
from .thread_count import ThreadCount

FIONREAD = 0x541B
SECCOMP_IOCTL_NOTIF_RECV, SECCOMP_IOCTL_NOTIF_SEND = 0xC0502100, 0xC0182101
# From struct seccomp_notif: the id, the thread, the call's number, and the byte of its first
# argument that has CLONE_THREAD. The child chooses the arguments, so the rest is left unread.
NOTIFICATION = struct.Struct("=QI4xI12x2xB" if sys.byteorder == "little" else "=QI4xI12x5xB")
FIRST_ARGUMENT = slice(32, 40)
# `ioctl` passes a smaller buffer by way of a copy, which could not be wiped.
NOTIFICATION_BYTES = 1025
# From struct seccomp_notif_resp: the id, the error and the flags.
RESPONSE = struct.Struct("=Q8xiI")
SECCOMP_USER_NOTIF_FLAG_CONTINUE = 1
STALL_MILLISECONDS = 10


class CallRules(NamedTuple):
    most_threads: int
    # Whether a forbidden call only fails, and the child goes on.
    only_refuses: int
    # The numbers of these system calls.
    clone: int
    exit: int
    prlimit: int


def unread_bytes(descriptor: int) -> int:
    return int.from_bytes(fcntl.ioctl(descriptor, FIONREAD, bytes(4)), sys.byteorder)


def splice_from_host(pipe: int, size: int) -> int:
    """Waits for the host, which is in the middle of a frame, and never for the pipe."""
    select.select([wire.INCOMING], [], [])
    moved = os.splice(wire.INCOMING, pipe, size, flags=os.SPLICE_F_NONBLOCK)
    if not moved:
        raise EOFError
    return moved


def discard(size: int) -> None:
    """Drops what was meant for a child that is gone."""
    while size:
        reader, writer = os.pipe()
        size -= splice_from_host(writer, size)
        os.close(reader)
        os.close(writer)


def relay_output(output: int) -> bool:
    """Sends the host what the child wrote. False at the end of its output."""
    size = unread_bytes(output)
    if not size:
        return False
    wire.write_all(wire.header(wire.OUTPUT, size))
    while size:
        size -= os.splice(output, wire.OUTGOING, size)
    return True


class Relay:
    """Each `on_` method says whether the child may go on."""

    def __init__(
        self,
        process: ChildProcess,
        input_pipe: int,
        output: int,
        handover: socket,
        rules: CallRules,
    ) -> None:
        self.process, self.rules = process, rules
        self.threads = ThreadCount(rules.most_threads)
        self.input_pipe, self.output, self.handover = input_pipe, output, handover
        self.confined = False
        self.listener = -1
        # The bytes of the current RELAY frame that have not reached the child.
        self.unsent = 0
        self.refused_thread = False
        self.events = select.poll()
        for source in (wire.INCOMING, output, handover.fileno()):
            self.events.register(source, select.POLLIN)

    def run(self) -> None:
        """Returns when the child has ended or must end."""
        while True:
            self.answer_new_threads()
            patience = STALL_MILLISECONDS if self.unsent else self.process.patience_ms()
            ready = dict(self.events.poll(1 if self.threads.waiting else patience))
            # The host sends one RELAY at a time, so whatever follows a stalled one is a KILL.
            if self.unsent and unread_bytes(wire.INCOMING) > self.unsent:
                return
            if not (
                self.process.watch()
                and (self.input_pipe not in ready or self.on_writable())
                and (self.handover.fileno() not in ready or self.on_handover())
                and (self.output not in ready or relay_output(self.output))
                and (self.listener not in ready or self.on_denied_call(ready[self.listener]))
                # Last, since a pause empties the output.
                and (wire.INCOMING not in ready or self.on_host())
            ):
                return

    def on_host(self) -> bool:
        if self.unsent:
            raise EOFError
        kind, size = wire.read_header()
        if kind == wire.RESUME:
            self.refused_thread = False
            self.process.resume(int(wire.read_exactly(size)))
        elif kind == wire.INTERRUPT:
            self.process.interrupt()
        elif kind == wire.RELAY:
            self.begin_relay(size)
        else:
            return kind == wire.PAUSE and self.on_pause()
        return True

    def on_pause(self) -> bool:
        """What the child wrote before it was stopped reaches the host before the answer."""
        usage = self.process.pause()
        if usage:
            relay_output(self.output)
            wire.send(wire.PAUSED, 0, *usage, int(self.refused_thread))
        return usage is not None

    def begin_relay(self, size: int) -> None:
        self.unsent = size
        if self.confined:
            self.process.begin_run()
        self.events.modify(wire.INCOMING, select.POLLRDHUP)
        self.events.register(self.input_pipe, select.POLLOUT)

    def on_writable(self) -> bool:
        try:
            self.unsent -= splice_from_host(self.input_pipe, self.unsent)
        except BlockingIOError:
            return True
        except BrokenPipeError:
            discard(self.unsent)
            self.unsent = 0
        else:
            if self.unsent:
                return True
            wire.send(wire.RELAY_ACK)
        self.events.unregister(self.input_pipe)
        self.events.modify(wire.INCOMING, select.POLLIN)
        return True

    def on_handover(self) -> bool:
        """A child that could not confine itself sends nothing here, and says why in its output."""
        message, attached = fd_passing.receive(self.handover, 1)
        if message == wire.LISTENER and attached:
            self.listener = attached[0]
            self.events.register(self.listener, select.POLLIN)
            return True
        self.events.unregister(self.handover)
        if message == wire.CONFINED:
            self.confined = True
            wire.send(wire.READY, int(self.listener >= 0))
        return True

    def on_denied_call(self, state: int) -> bool:
        if not state & select.POLLIN:
            self.events.unregister(self.listener)
            return True
        notification = bytearray(NOTIFICATION_BYTES)
        try:
            fcntl.ioctl(self.listener, SECCOMP_IOCTL_NOTIF_RECV, notification)
            key, thread, number, flags = NOTIFICATION.unpack_from(notification)
            limits_itself = number == self.rules.prlimit and not any(notification[FIRST_ARGUMENT])
            notification[:] = bytes(NOTIFICATION_BYTES)
            if number == self.rules.clone and flags << 16 & confine.CLONE_THREAD:
                self.threads.ask(key)
            elif number == self.rules.exit:
                self.threads.ending.add(thread)
                self.answer(key)
            elif not self.confined:
                # The child is still loading its libraries, and has no snippet.
                self.answer(key, 0 if limits_itself else errno.ENOSYS)
            elif self.rules.only_refuses:
                self.answer(key, errno.EROFS)
            else:
                wire.send(wire.DENIED, number)
                return False
        except FileNotFoundError:
            # A signal took the child out of the call, which then did not happen.
            pass
        return True

    def answer_new_threads(self) -> None:
        """Refuses one too many as a full machine would."""
        for key, has_room in iter(self.threads.next_answer, None):
            try:
                self.answer(key, 0 if has_room else errno.EAGAIN)
            except FileNotFoundError:
                # A signal took the child out of the call.
                continue
            if has_room:
                self.threads.room -= 1
            else:
                self.refused_thread = True

    def answer(self, key: int, error: int = 0) -> None:
        """Without an error, the call goes ahead."""
        response = RESPONSE.pack(key, -error, 0 if error else SECCOMP_USER_NOTIF_FLAG_CONTINUE)
        fcntl.ioctl(self.listener, SECCOMP_IOCTL_NOTIF_SEND, response)

    def finish(self) -> None:
        """Call it once the child is gone."""
        relay_output(self.output)
        discard(self.unsent)
        self.handover.close()
        for descriptor in (self.input_pipe, self.output, self.listener):
            if descriptor >= 0:
                os.close(descriptor)
