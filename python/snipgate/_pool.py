"""Owns a runner with its warm interpreters, and gives each call on it a thread."""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import os
import sys
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures import TimeoutError as FutureTimeoutError
from typing import Generic, TypeVar

from . import _native
from ._errors import UnavailableError
from ._native import Handle, lib

T = TypeVar("T")


class Run(Generic[T]):
    """A call that is under way. Any thread may wait for it or cancel it.

    It has a thread of its own, because Python takes no signal while it is inside the library.
    """

    def __init__(self, request: Handle) -> None:
        self._request: Handle | None = request
        self._future: Future[T] = Future()
        self._process = os.getpid()
        self._future.set_running_or_notify_cancel()

    def cancel(self) -> None:
        """Kills the snippet. Unless it has ended, its status is then `cancelled`."""
        self._require_same_process()
        if request := self._request:
            lib.snipgate_request_cancel(request.pointer)

    def _require_same_process(self) -> None:
        if os.getpid() != self._process and not self.done():
            raise UnavailableError("the run belongs to the process that started it")

    def done(self) -> bool:
        return self._future.done()

    def wait(self, timeout: float | None = None) -> T:
        """Raises TimeoutError after `timeout` seconds, and leaves it running. Ctrl-C cancels it."""
        self._require_same_process()
        try:
            return self._future.result(timeout)
        except FutureTimeoutError:
            raise TimeoutError("the run has not ended yet") from None
        except BaseException:
            self.cancel()
            self._future.exception()
            raise

    async def wait_async(self) -> T:
        """If the task is cancelled, so is the run, and its processes are gone when this raises."""
        self._require_same_process()
        ended = asyncio.wrap_future(self._future)
        try:
            return await asyncio.shield(ended)
        except asyncio.CancelledError:
            self.cancel()
            with contextlib.suppress(Exception):
                await asyncio.shield(ended)
            raise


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


class Interpreters:
    """One runner, in the process that made it."""

    def __init__(self, make: RunnerMaker) -> None:
        self.process = os.getpid()
        self._make = make
        self._runner: Handle | None = None
        self._making = threading.Lock()
        self._lock = threading.Lock()
        self._threads: dict[threading.Thread, Callable[[], None]] = {}
        self._closed = False

    def _made_runner(self) -> int:
        process = self.process

        def free(pointer: int) -> None:
            # A fork has neither the threads nor the children of the runner that it inherits.
            if os.getpid() == process:
                lib.snipgate_runner_free(pointer)

        with self._making:
            if self._runner is None:
                self._runner = Handle(self._make(), free)
            return self._runner.pointer

    def start(self, request: Handle, work: Callable[[int], T]) -> Run[T]:
        """`work` gets the runner."""
        run: Run[T] = Run(request)

        def run_in_thread() -> None:
            try:
                run._future.set_result(work(self._made_runner()))
            except BaseException as error:
                run._future.set_exception(error)
            finally:
                # It holds a copy of every input, and the caller may keep the run for long.
                run._request = None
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

    def __init__(self, make: RunnerMaker) -> None:
        self._make = make
        self._interpreters = Interpreters(make)
        self._closed = False
        _open_pools.add(self)

    def start(self, request: Handle, work: Callable[[int], T]) -> Run[T]:
        if self._closed:
            raise UnavailableError("the sandbox is closed")
        return self._interpreters.start(request, work)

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
