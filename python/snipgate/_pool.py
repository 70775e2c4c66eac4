"""Owns a runner with its warm interpreters, and gives each call on it a thread."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import weakref
from collections.abc import Callable
from typing import TypeVar

from . import _native
from ._errors import InputError, UnavailableError
from ._native import Handle, lib
from ._request import Request
from ._run import Run

T = TypeVar("T")


# Makes a runner, and gives its pointer.
RunnerMaker = Callable[[], int]


def local_runner(
    python: str | os.PathLike[str] | None, image: str | None, size: int
) -> RunnerMaker:
    if python is None and image is None and not os.environ.get("SNIPGATE_PYTHON"):
        python = sys.executable or None
    texts = [it and _native.c_text(it) for it in (python and os.fspath(python), image)]
    return lambda: _native.call(lib.snipgate_runner_new, *texts, size)


def remote_runner(url: str, token: str | None) -> RunnerMaker:
    texts = [None if it is None else _native.c_text(it) for it in (url, token)]
    return lambda: _native.call(lib.snipgate_runner_new_remote, *texts)


def require_one_backend(python: object, image: object, worker: object, token: object) -> None:
    if worker is not None and (python is not None or image is not None):
        raise InputError("a `worker` has its own `python` and `image`")
    if worker is None and token is not None:
        raise InputError("`token` needs a `worker`")


def owned_by_this_process(pointer: int, free: Callable[[int], None]) -> Handle:
    """A fork has neither the threads nor the children of a runner or session that it inherits."""
    process, current_process = os.getpid(), os.getpid
    return Handle(pointer, lambda it: free(it) if current_process() == process else None)


class Interpreters:
    """One runner, in the process that made it."""

    def __init__(self, make: RunnerMaker) -> None:
        self._make = make
        self._runner: Handle | None = None
        self._making = threading.Lock()
        self._lock = threading.Lock()
        self._threads: dict[threading.Thread, Callable[[], None]] = {}
        self._closed = False

    def runner(self) -> Handle:
        with self._making:
            if self._runner is None:
                self._runner = owned_by_this_process(self._make(), lib.snipgate_runner_free)
            return self._runner

    def start(self, request: Request, work: Callable[[int], T]) -> Run[T]:
        """`work` gets the runner."""
        run: Run[T] = Run(request)

        def run_in_thread() -> None:
            try:
                run._complete(lambda: work(self.runner().pointer))
            finally:
                with self._lock:
                    del self._threads[thread]

        thread = threading.Thread(target=run_in_thread, name="snipgate", daemon=True)
        with self._lock:
            if self._closed:
                raise UnavailableError("the sandbox is closed")
            try:
                self._threads[thread] = run.cancel
                thread.start()
            except BaseException:
                run.cancel()
                raise
        return run

    def close(self) -> None:
        with self._lock:
            self._closed = True
            threads = dict(self._threads)
        for cancel in threads.values():
            cancel()
        for thread in threads:
            if thread.is_alive() and thread is not threading.current_thread():
                thread.join()
        self._runner = None


class Pool:
    """Interpreters that are started when they are needed, and again after a fork."""

    def __init__(self, make: RunnerMaker, *, remote: bool = False) -> None:
        self.remote = remote
        self._make = make
        self._interpreters = Interpreters(make)
        self._closed = False
        _open_pools.add(self)

    def _open_interpreters(self) -> Interpreters:
        if self._closed:
            raise UnavailableError("the sandbox is closed")
        return self._interpreters

    def runner(self) -> Handle:
        return self._open_interpreters().runner()

    def start(self, request: Request, work: Callable[[int], T]) -> Run[T]:
        return self._open_interpreters().start(request, work)

    def close(self) -> None:
        self._closed = True
        self._interpreters.close()


_open_pools: weakref.WeakSet[Pool] = weakref.WeakSet()


def _reset_after_fork() -> None:
    for pool in _open_pools:
        pool._interpreters = Interpreters(pool._make)


@atexit.register
def _close_all() -> None:
    for pool in list(_open_pools):
        pool.close()


os.register_at_fork(after_in_child=_reset_after_fork)
