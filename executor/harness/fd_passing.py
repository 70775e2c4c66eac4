"""Carries one descriptor with a message over a Unix socket."""

import sys
from _socket import CMSG_SPACE, SCM_RIGHTS, SOL_SOCKET, socket


def send(peer: socket, message: bytes, descriptor: int) -> None:
    peer.sendmsg([message], [(SOL_SOCKET, SCM_RIGHTS, descriptor.to_bytes(4, sys.byteorder))])


def receive(peer: socket, size: int) -> tuple[bytes, list[int]]:
    """The message, and the descriptor if one came with it."""
    message, attached, _, _ = peer.recvmsg(size, CMSG_SPACE(4))
    return message, [int.from_bytes(rights, sys.byteorder) for _, _, rights in attached]
