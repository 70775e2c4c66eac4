"""Counts what this process holds, and what has outlived its sessions."""

import ctypes
import gc
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from runs.soak import children_of, descriptors_of, status_of

HEAP, BLOCKS, RESIDENT = "host's heap in use, KiB", "host's Python blocks", "host's memory, KiB"
# What is not yet growth. Fragments of the threads' heaps make resident memory swing by megabytes
# while the heap in use stays level, so a small leak shows only in the other two.
SLACK = {HEAP: 256, BLOCKS: 2000, RESIDENT: 8192}


class HeapStatistics(ctypes.Structure):
    """glibc's `struct mallinfo2`."""

    _fields_ = (
        ("unused", ctypes.c_size_t * 4),
        ("mapped", ctypes.c_size_t),
        ("also_unused", ctypes.c_size_t * 2),
        ("allocated", ctypes.c_size_t),
        ("rest", ctypes.c_size_t * 2),
    )


def processes_under(pid: int) -> list[int]:
    with suppress(FileNotFoundError):
        return [it for child in children_of(pid) for it in (child, *processes_under(child))]
    return []


def warm_parents() -> list[int]:
    """Each child of this process is a fork server, and the parents are its forks."""
    with suppress(FileNotFoundError):
        return [it for server in children_of(os.getpid()) for it in children_of(server)]
    return []


def start_time_of(pid: int) -> str | None:
    """It tells a process from a later one with the same id. None once it has ended."""
    with suppress(FileNotFoundError, ProcessLookupError):
        state, *fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return None if state == "Z" else fields[18]
    return None


def processes_of_each_parent() -> list[int]:
    """Once they are steady: a parent forks its next child in its own time."""
    sizes: list[int] = []
    for _ in range(40):
        time.sleep(0.5)
        earlier, sizes = sizes, [len(processes_under(it)) for it in warm_parents()]
        if sizes == earlier and any(sizes):
            break
    return sizes


def memory_in_use() -> dict[str, int]:
    libc = ctypes.CDLL(None)
    libc.mallinfo2.restype = HeapStatistics
    gc.collect()
    libc.malloc_trim(0)
    heap = libc.mallinfo2()
    return {
        HEAP: (heap.allocated + heap.mapped) >> 10,
        BLOCKS: sys.getallocatedblocks(),
        RESIDENT: status_of(os.getpid(), "RssAnon"),
    }


class Resources:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        # From each process that was once under this one to its start time.
        self.seen: dict[int, str | None] = {}

    def note_processes(self) -> None:
        self.seen |= {it: start_time_of(it) for it in processes_under(os.getpid())}

    def count(self) -> dict[str, int]:
        sizes = processes_of_each_parent()
        self.seen = {it: at for it, at in self.seen.items() if at and at == start_time_of(it)}
        host = os.getpid()
        return {
            "fork servers": len(children_of(host)),
            "warm parents": len(sizes),
            "most processes under one": max(sizes),
            "orphaned processes": len(self.seen.keys() - processes_under(host)),
            "host's threads": status_of(host, "Threads"),
            "host's descriptors": descriptors_of(host),
            "files": len(list(self.scratch.rglob("*"))),
            **memory_in_use(),
        }
