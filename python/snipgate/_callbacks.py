"""Carries a run's calls and printed text from the library's threads to whoever waits for the run.

The library never waits for the host's code beyond the run's deadline or cancellation.
"""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import ctypes
import inspect
import queue
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent import futures
from typing import Any, Literal, TypeAlias

from . import _native
from ._calls import Reply, arguments_of, reply_for, reply_with
from ._functions import Arguments, HostFunction
from ._loops import background_loop
from ._native import lib

Stream: TypeAlias = Literal["stdout", "stderr"]
OutputListener: TypeAlias = Callable[[Stream, str], object]

# How soon a call that is under way notices the end of its run.
POLL_SECONDS = 0.02

# The runs from whose callbacks the current code was reached, through threads and tasks too.
_callers: contextvars.ContextVar[tuple[Callbacks, ...]] = contextvars.ContextVar(
    "snipgate_callers", default=()
)


async def awaited(awaitable: Awaitable[object]) -> object:
    return await awaitable


class PendingCall:
    """One call of a host function. Its `reply` is cancelled when the run no longer wants it."""

    def __init__(self, function: HostFunction, arguments: Arguments) -> None:
        self.function = function
        self.reply: futures.Future[Reply] = futures.Future()
        self._args, self._kwargs = arguments

    def _settle(self, reply: Reply) -> None:
        with contextlib.suppress(futures.InvalidStateError):
            self.reply.set_result(reply)

    async def _finish(self, start: Callable[[], Any]) -> None:
        name = self.function.name
        try:
            self._settle(reply_with(name, await start()))
        except (Exception, asyncio.CancelledError, SystemExit) as error:
            self._settle(reply_for(name, error))

    def _start(self) -> Any:
        return self.function.call(*self._args, **self._kwargs)

    def _await_on(self, loop: asyncio.AbstractEventLoop | None, start: Callable[[], Any]) -> None:
        task = asyncio.run_coroutine_threadsafe(self._finish(start), loop or background_loop())
        self.reply.add_done_callback(lambda reply: reply.cancelled() and task.cancel())

    def _call(self, loop: asyncio.AbstractEventLoop | None, caught: type[BaseException]) -> None:
        try:
            value = self._start()
            if inspect.isawaitable(value):
                self._await_on(loop, lambda: value)
            else:
                self._settle(reply_with(self.function.name, value))
        except caught as error:
            self._settle(reply_for(self.function.name, error))

    def make(self, loop: asyncio.AbstractEventLoop | None, *, may_block: bool) -> None:
        if self.reply.cancelled():
            return
        if self.function.is_async:
            self._await_on(loop, self._start)
        elif may_block:
            self._call(loop, Exception)
        else:
            # Not the loop's executor, for whose threads `asyncio.run` and the exit would wait.
            run, arguments = contextvars.copy_context().run, (self._call, loop, BaseException)
            threading.Thread(target=run, args=arguments, name="snipgate-call", daemon=True).start()


class Dispatcher:
    """What the library calls. A session has one for all its cells, since functions outlast them."""

    def __init__(self) -> None:
        self.current: Callbacks | None = None
        # The library holds their addresses.
        self._contexts: dict[str, tuple[Dispatcher, str]] = {}

    def add_function(self, request: int, name: str) -> None:
        context = self._contexts.setdefault(name, (self, name))
        add = lib.snipgate_request_add_function
        _native.call(add, request, _native.c_text(name), _on_call, context)

    def add_listener(self, request: int) -> None:
        _native.call(lib.snipgate_request_on_output, request, _on_output, self)

    def is_caller(self) -> bool:
        """Whether the current code was reached from a callback of a run that still waits for it."""
        return any(it.dispatcher is self and it.serving for it in _callers.get())


class Callbacks:
    """The host's functions and listener for one run."""

    def __init__(
        self,
        dispatcher: Dispatcher,
        functions: Mapping[str, HostFunction],
        on_output: OutputListener | None,
    ) -> None:
        if not (on_output is None or callable(on_output)):
            raise TypeError("`on_output` is a function, which is given the stream and the text")
        self.dispatcher = dispatcher
        self.serving = False
        self._functions = functions
        self._on_output: Any = on_output
        # None is the last.
        self._events: queue.SimpleQueue[PendingCall | tuple[Stream, str] | None] = (
            queue.SimpleQueue()
        )
        self._wake: Callable[[], object] | None = None
        self._may_block = True

    def detach(self) -> None:
        """No caller lends its thread, so a slow function need not hold up the result."""
        self._may_block = False

    def post(self, event: PendingCall | tuple[Stream, str] | None) -> None:
        self._events.put(event)
        if wake := self._wake:
            # The loop may have been closed.
            with contextlib.suppress(RuntimeError):
                wake()

    @contextlib.contextmanager
    def connected(self) -> Iterator[None]:
        """For as long as the library works on the run."""
        self.dispatcher.current = self
        try:
            yield
        finally:
            self.dispatcher.current = None
            self.post(None)

    def answer(self, name: str, call: int) -> None:
        """On the library's thread."""
        function = self._functions[name]
        pending = PendingCall(function, function.bind(*arguments_of(call)))
        self.post(pending)
        while not lib.snipgate_call_stopped(call):
            with contextlib.suppress(futures.TimeoutError):
                return pending.reply.result(POLL_SECONDS).send(call)
        pending.reply.cancel()
        raise TimeoutError("The run ended before the function did.")

    @contextlib.contextmanager
    def _being_served(self) -> Iterator[None]:
        token = _callers.set((*_callers.get(), self))
        self.serving = True
        try:
            yield
        finally:
            self.serving = False
            # The collector closes an unfinished coroutine in another context.
            with contextlib.suppress(ValueError):
                _callers.reset(token)

    def serve(self) -> None:
        """Returns when the run has ended. Raises what the listener raises."""
        with self._being_served():
            while event := self._events.get():
                if isinstance(event, PendingCall):
                    event.make(None, may_block=self._may_block)
                elif inspect.isawaitable(returned := self._on_output(*event)):
                    task = asyncio.run_coroutine_threadsafe(awaited(returned), background_loop())
                    try:
                        task.result()
                    finally:
                        task.cancel()

    async def serve_async(self) -> None:
        loop, posted = asyncio.get_running_loop(), asyncio.Event()
        self._wake = lambda: loop.call_soon_threadsafe(posted.set)
        with self._being_served():
            while True:
                while self._events.empty():
                    await posted.wait()
                    posted.clear()
                if not (event := self._events.get()):
                    return
                if isinstance(event, PendingCall):
                    event.make(loop, may_block=False)
                elif inspect.isawaitable(returned := self._on_output(*event)):
                    await returned


def _take_call(context: tuple[Dispatcher, str], call: int) -> None:
    dispatcher, name = context
    try:
        if dispatcher.current is None:
            raise RuntimeError("No run is under way.")
        dispatcher.current.answer(name, call)
    except BaseException as error:
        # ctypes would drop it, and the snippet would get None.
        reply_for(name, error).send(call)


def _take_output(dispatcher: Dispatcher, stream: int, text: int, size: int) -> None:
    if callbacks := dispatcher.current:
        printed = ctypes.string_at(text, size).decode("utf-8", "replace")
        callbacks.post(("stdout" if stream == 1 else "stderr", printed))


_on_call, _on_output = _native.FUNCTION(_take_call), _native.LISTENER(_take_output)
