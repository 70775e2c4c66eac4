"""A call into the library that is under way on another thread."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import os
import threading
from collections.abc import Callable
from concurrent import futures
from typing import Generic, TypeVar

from ._errors import UnavailableError
from ._native import lib
from ._request import Request

T = TypeVar("T")


class Run(Generic[T]):
    """A call that is under way. Any thread may wait for it or cancel it.

    It is made on another thread, because Python takes no signal while it is inside the library.
    """

    def __init__(self, request: Request, *, queued: bool = False) -> None:
        self._request: Request | None = request
        self._callbacks = request.callbacks
        self._future: futures.Future[T] = futures.Future()
        self._process = os.getpid()
        # Set if whoever waited for it got an exception instead of its result.
        self._abandoned = threading.Event()
        if not queued:
            self._future.set_running_or_notify_cancel()

    def _complete(self, work: Callable[[], T]) -> None:
        """Does the work on this thread, unless the run was abandoned before its turn."""
        try:
            if self._future.running() or self._future.set_running_or_notify_cancel():
                with self._callbacks.connected() if self._callbacks else contextlib.nullcontext():
                    outcome = work()
                self._future.set_result(outcome)
        except BaseException as error:
            self._future.set_exception(error)
        finally:
            # It holds a copy of every input, and the caller may keep the run for long.
            self._request = None

    def _detached(self, request: Request) -> Run[T]:
        """A run whose callbacks are served although nobody waits for it."""
        if self._callbacks is None:
            return self
        self._callbacks.detach()
        outer: Run[T] = Run(request)
        outer._callbacks = None
        arguments = (outer._complete, self.wait)
        threading.Thread(
            target=contextvars.copy_context().run, args=arguments, name="snipgate", daemon=True
        ).start()
        return outer

    def cancel(self) -> None:
        """Kills the snippet. Unless it has ended, its status is then `cancelled`."""
        self._require_same_process()
        if request := self._request:
            lib.snipgate_request_cancel(request.pointer)

    def _abandon(self) -> bool:
        """Cancels it. False if it was still waiting for its turn, and so will never begin."""
        self._abandoned.set()
        self.cancel()
        return not self._future.cancel()

    def _require_same_process(self) -> None:
        if os.getpid() != self._process and not self.done():
            raise UnavailableError("the run belongs to the process that started it")

    def done(self) -> bool:
        return self._future.done()

    def wait(self, timeout: float | None = None) -> T:
        """Raises TimeoutError after `timeout` seconds, and leaves it running. Ctrl-C cancels it."""
        self._require_same_process()
        try:
            if self._callbacks:
                self._callbacks.serve()
            with contextlib.suppress(futures.TimeoutError):
                self._future.exception(timeout)
        except BaseException:
            if self._abandon():
                self._future.exception()
            raise
        if not self.done():
            raise TimeoutError("the run has not ended yet")
        return self._future.result()

    async def wait_async(self) -> T:
        """If the task is cancelled, so is the run, and its processes are gone when this raises."""
        self._require_same_process()
        ended = asyncio.wrap_future(self._future)
        # So that asyncio does not log an exception that a cancelled task has left behind.
        ended.add_done_callback(lambda it: it.cancelled() or it.exception())
        try:
            if self._callbacks:
                await self._callbacks.serve_async()
            await asyncio.wait([ended])
        except GeneratorExit:
            self._abandon()
            raise
        except BaseException:
            if self._abandon():
                await asyncio.wait([ended])
            raise
        return ended.result()
