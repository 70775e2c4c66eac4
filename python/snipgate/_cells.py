"""Owns a session of the library, and the thread that runs its cells in the order of their calls."""

from __future__ import annotations

import atexit
import os
import queue
import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from . import _native
from ._checking import Policy
from ._errors import UnavailableError
from ._native import Handle, lib
from ._pool import owned_by_this_process
from ._request import Request
from ._result import Result
from ._run import Run

T = TypeVar("T")

LOST_EARLIER = (
    "The session lost its variables, imports and files when an earlier cell was stopped. "
    "Make again what you need."
)


def run_cell(session: int, source: bytes, request: Request) -> Handle:
    pointer = _native.call(lib.snipgate_session_run, session, source, len(source), request.pointer)
    return Handle(pointer, lib.snipgate_result_free)


class Cells:
    """While idle it refers to nothing of the host's, so that a dropped Session is collected."""

    def __init__(self, runner: Handle, policy: Policy, start: Request) -> None:
        self.dispatcher = start.dispatcher
        arguments = (runner.pointer, policy._validator.pointer, start.pointer)
        pointer = _native.call(lib.snipgate_session_new, *arguments)
        self._session: Handle | None = owned_by_this_process(pointer, lib.snipgate_session_free)
        self._process = os.getpid()
        # Reentrant, for a signal handler that closes the session.
        self._lock = threading.RLock()
        self._runs: set[Run[Any]] = set()
        self._queue: queue.SimpleQueue[tuple[Run[Any], Callable[[], Any]] | None] = (
            queue.SimpleQueue()
        )
        # Of the cell that last told of a loss of state: set if nobody got its result.
        self._loss_unheard: threading.Event | None = None
        self._thread = threading.Thread(target=self._work, name="snipgate-session", daemon=True)
        self._thread.start()
        _open.add(self)

    def _work(self) -> None:
        while job := self._queue.get():
            job[0]._complete(job[1])
            self._runs.discard(job[0])
            del job
        self._session = None

    def _require_outside_caller(self) -> None:
        if self.dispatcher.is_caller():
            raise RuntimeError(
                "a host function or `on_output` cannot use the session whose cell is waiting for it"
            )

    def session(self) -> Handle:
        """Raises unless the caller may use it."""
        if os.getpid() != self._process:
            raise UnavailableError("the session belongs to the process that made it")
        self._require_outside_caller()
        if session := self._session:
            return session
        raise UnavailableError("the session is closed")

    def _enqueue(self, run: Run[T], work: Callable[[int], T]) -> Run[T]:
        """`work` gets the session, when the calls before it have ended."""
        # First without the lock, which a fork may have copied while it was held.
        self.session()
        with self._lock:
            session = self.session()
            self._runs.add(run)
            self._queue.put((run, lambda: work(session.pointer)))
        return run

    def start_warming(self, request: Request) -> Run[int]:
        def work(session: int) -> int:
            try:
                warm_up = lib.snipgate_session_warm_up
                return _native.call(warm_up, session, request.pointer, raises=UnavailableError)
            except UnavailableError as error:
                # Only a result says whether the cause is what the session was given. The request
                # is cancelled so that the start is not tried again.
                lib.snipgate_request_cancel(request.pointer)
                raise Result(run_cell(session, b"", request))._input_error() or error from None

        return self._enqueue(Run(request, queued=True), work)

    def start(
        self, code: str | bytes, request: Request, finish: Callable[[Handle, Result], T]
    ) -> Run[T]:
        source = _native.source_of(code)
        run: Run[T] = Run(request, queued=True)
        abandoned = run._abandoned

        def work(session: int) -> T:
            ran = run_cell(session, source, request)
            result = Result(ran)
            if self._loss_unheard and self._loss_unheard.is_set() and not result.state_lost:
                result._add_loss(LOST_EARLIER)
            if result.state_lost:
                self._loss_unheard = abandoned
            if error := result._input_error():
                abandoned.set()
                raise error
            return finish(ran, result)

        return self._enqueue(run, work)

    def reset(self) -> None:
        session = self.session()
        _native.call(lib.snipgate_session_reset, session.pointer)
        self._loss_unheard = None

    def end_soon(self) -> None:
        """Safe in a finalizer, on any thread."""
        self._queue.put(None)

    def close(self) -> None:
        if os.getpid() != self._process:
            return
        self._require_outside_caller()
        self.shut_down()

    def shut_down(self) -> None:
        with self._lock:
            session, self._session = self._session, None
            self._queue.put(None)
        if session:
            _native.call(lib.snipgate_session_close, session.pointer)
        # A tool's call may still be scaling its figures.
        for run in self._runs.copy():
            run.cancel()
        if self._thread is not threading.current_thread():
            self._thread.join()


_open: weakref.WeakSet[Cells] = weakref.WeakSet()


@atexit.register
def _close_all() -> None:
    for cells in list(_open):
        cells.shut_down()


os.register_at_fork(after_in_child=_open.clear)
