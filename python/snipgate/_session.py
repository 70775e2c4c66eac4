"""Runs cells that build on each other: Session, and its tool."""

from __future__ import annotations

import asyncio
import weakref
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from ._answer import Answer
from ._callbacks import Dispatcher, OutputListener
from ._cells import Cells
from ._checking import Policy, Report, policy_for, report_from, snippet_arguments
from ._description import InputSummary, description_of, summary_of
from ._files import FilePath, FileReader, Files
from ._functions import Functions, HostFunction, host_functions
from ._native import Handle, lib
from ._pool import Pool, remote_runner, require_one_backend
from ._request import Request, request_for, settings_of
from ._result import Result
from ._run import Run
from ._sandbox import shared_pool
from ._tool import Tool, answer_for

T = TypeVar("T")


class Supplied:
    """What the host has given a session, as far as its tool's description and its calls need it."""

    def __init__(self) -> None:
        self.inputs: dict[str, InputSummary] = {}
        self.files: dict[str, None] = {}
        self.functions: dict[str, HostFunction] = {}

    def update(self, later: Supplied) -> None:
        for name in later.inputs:
            self.functions.pop(name, None)
        for name in later.functions:
            self.inputs.pop(name, None)
        self.inputs |= later.inputs
        self.files |= later.files
        self.functions |= later.functions


class Session:
    """One sandboxed interpreter whose variables and files last from cell to cell.

    The profile is `notebook` unless another or a `policy` is given. The other arguments are those
    of `snipgate.run` and `Sandbox`. What is supplied is supplied again after a loss of state. Any
    thread may use it: cells run one at a time, in the order of their calls.
    """

    def __init__(
        self,
        profile: str | None = None,
        *,
        policy: Policy | FilePath | None = None,
        inputs: Mapping[str, object] | None = None,
        files: Files = (),
        functions: Functions | None = None,
        python: FilePath | None = None,
        image: str | None = None,
        worker: str | None = None,
        token: str | None = None,
        memory_mib: int | None = None,
        seed: int | None = None,
    ) -> None:
        require_one_backend(python, image, worker, token)
        if profile is None and policy is None:
            profile = "notebook"
        self.policy: Policy = policy_for(profile, policy)
        self._pool = (
            shared_pool(python, image)
            if worker is None
            else Pool(remote_runner(worker, token), remote=True)
        )
        self._dispatcher = Dispatcher()
        start, self._supplied = self._request(inputs, files, functions, None, memory_mib, seed)
        start.add_functions(self._supplied.functions)
        self._has_functions = bool(self._supplied.functions)
        self._cells = Cells(self._pool.runner(), self.policy, start)
        weakref.finalize(self, self._cells.end_soon)

    def _request(
        self,
        inputs: Mapping[str, object] | None,
        files: Files,
        functions: Functions | None,
        timeout: float | None,
        memory_mib: int | None = None,
        seed: int | None = None,
    ) -> tuple[Request, Supplied]:
        supplied = Supplied()
        supplied.functions = host_functions(functions, remote=self._pool.remote)
        reader = FileReader(self.policy)
        loaded, named = reader.inputs(inputs), reader.named_files(files)
        request = request_for(
            loaded, named, timeout, memory_mib, seed, self.policy, self._dispatcher
        )
        supplied.inputs = {name: summary_of(it) for name, it in loaded.items()}
        supplied.files = dict.fromkeys(named)
        return request, supplied

    def _start(
        self,
        code: str | bytes,
        finish: Callable[[Request, Handle, Result], T],
        inputs: Mapping[str, object] | None = None,
        files: Files = (),
        functions: Functions | None = None,
        timeout: float | None = None,
        on_output: OutputListener | None = None,
    ) -> Run[T]:
        request, supplied = self._request(inputs, files, functions, timeout)
        request.add_functions(supplied.functions)
        self._has_functions |= bool(supplied.functions)
        if self._has_functions or on_output is not None:
            # Not a copy, since a cell that is ahead of this one may yet bring functions.
            request.connect(ChainMap(supplied.functions, self._supplied.functions), on_output)

        def record(ran: Handle, result: Result) -> T:
            self._supplied.update(supplied)
            return finish(request, ran, result)

        return self._cells.start(code, request, record)

    def check(self, code: str | bytes, inputs: Iterable[str] = ()) -> Report:
        """Checks the code as the next cell, with which `inputs` would come, and runs nothing."""
        session = self._cells.session()
        arguments = snippet_arguments(code, inputs)
        return report_from(lib.snipgate_session_check, session.pointer, *arguments)

    def run(
        self,
        code: str | bytes,
        *,
        inputs: Mapping[str, object] | None = None,
        files: Files = (),
        functions: Functions | None = None,
        timeout: float | None = None,
        on_output: OutputListener | None = None,
    ) -> Result:
        """Checks the cell against those before it, and runs it if it is allowed.

        `inputs`, `files` and `functions` join the session's, or replace those of the same names.
        Ctrl-C interrupts the cell, which keeps the variables unless it has to be killed.
        """
        return self._start(code, result_only, inputs, files, functions, timeout, on_output).wait()

    async def run_async(
        self,
        code: str | bytes,
        *,
        inputs: Mapping[str, object] | None = None,
        files: Files = (),
        functions: Functions | None = None,
        timeout: float | None = None,
        on_output: OutputListener | None = None,
    ) -> Result:
        """As `run`. Cancelling the task interrupts the cell."""
        started = self._start(code, result_only, inputs, files, functions, timeout, on_output)
        return await started.wait_async()

    def tool(self, *, timeout: float | None = None, name: str = "run_python") -> Tool:
        """A tool whose calls are cells of this session, described from what it has been given."""
        return SessionTool(self, timeout, name)

    def reset(self) -> None:
        """Stops the cell that is running. The next starts afresh, with what was supplied."""
        self._cells.reset()

    def close(self) -> None:
        """Cancels the cells that are under way, and ends the interpreter."""
        self._cells.close()

    def __enter__(self) -> Session:
        try:
            self._cells.start_warming(Request()).wait()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Session:
        try:
            await self._cells.start_warming(Request()).wait_async()
        except BaseException:
            self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)


def result_only(_request: Request, _ran: Handle, result: Result) -> Result:
    return result


class SessionTool(Tool):
    _about_code = "The Python source of the next cell, without a Markdown fence."

    def __init__(self, session: Session, timeout: float | None, name: str) -> None:
        # So that a closed session or a bad limit is found now, and not by the model.
        session._cells.session()
        settings_of(timeout, None, None)
        self._session, self._timeout, self.name = session, timeout, name
        supplied = session._supplied
        self.description = description_of(
            session.policy,
            session._pool,
            supplied.inputs.copy(),
            list(supplied.files),
            list(supplied.functions.values()),
            session=True,
        )

    def _start(self, code: str) -> Run[Answer]:
        runner = self._session._pool.runner()
        return self._session._start(
            code, lambda *ran: answer_for(runner.pointer, *ran), timeout=self._timeout
        )
