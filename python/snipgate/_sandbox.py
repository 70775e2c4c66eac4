"""Runs snippets: Sandbox, `run` and `run_async`."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterable, Mapping

from . import _native
from ._callbacks import OutputListener
from ._checking import History, Policy, Report, policy_for
from ._errors import InputError, UnavailableError
from ._files import FilePath, Files
from ._functions import Functions, host_functions
from ._native import Handle, lib
from ._pool import Pool, local_runner, remote_runner, require_one_backend
from ._request import Request, request_for
from ._result import Result
from ._run import Run

POOL_SIZE = 4


def run_on(runner: int, policy: Policy, source: bytes, request: Request) -> tuple[Handle, Result]:
    arguments = (policy._validator.pointer, source, len(source), request.pointer)
    ran = Handle(_native.call(lib.snipgate_run, runner, *arguments), lib.snipgate_result_free)
    result = Result(ran)
    if error := result._input_error():
        raise error
    return ran, result


def start_on(
    pool: Pool,
    policy: Policy,
    code: str | bytes,
    request: Request,
    functions: Functions | None = None,
    on_output: OutputListener | None = None,
) -> Run[Result]:
    source = _native.source_of(code)
    request.add_callbacks(host_functions(functions, remote=pool.remote), on_output)
    return pool.start(request, lambda runner: run_on(runner, policy, source, request)[1])


class Sandbox:
    """Warm interpreters for one policy. Any thread may use it, and no run sees another's state.

    `python` is the interpreter for the snippets: this one, unless SNIPGATE_PYTHON names another.
    With an `image`, each runs in a container. At most `pool_size` run at once, and the rest wait.
    With `worker`, the URL of a `snipgate serve`, they run there, under `token` or SNIPGATE_TOKEN.
    """

    def __init__(
        self,
        profile: str | None = None,
        *,
        policy: Policy | FilePath | None = None,
        python: FilePath | None = None,
        image: str | None = None,
        pool_size: int = POOL_SIZE,
        worker: str | None = None,
        token: str | None = None,
    ) -> None:
        if not 0 <= pool_size <= 1024:
            raise InputError("`pool_size` must be from 0 to 1024")
        require_one_backend(python, image, worker, token)
        self.policy: Policy = policy_for(profile, policy)
        self._pool = (
            Pool(local_runner(python, image, pool_size))
            if worker is None
            else Pool(remote_runner(worker, token), remote=True)
        )

    def check(
        self, code: str | bytes, inputs: Iterable[str] = (), *, history: History | None = None
    ) -> Report:
        return self.policy.check(code, inputs, history=history)

    def start(
        self,
        code: str | bytes,
        *,
        inputs: Mapping[str, object] | None = None,
        files: Files = (),
        functions: Functions | None = None,
        timeout: float | None = None,
        memory_mib: int | None = None,
        seed: int | None = None,
        on_output: OutputListener | None = None,
    ) -> Run[Result]:
        """As `run`, but it returns at once, so `functions` and `on_output` run on other threads."""
        request = request_for(inputs, files, timeout, memory_mib, seed, policy=self.policy)
        run = start_on(self._pool, self.policy, code, request, functions, on_output)
        return run._detached(request)

    def run(
        self,
        code: str | bytes,
        *,
        inputs: Mapping[str, object] | None = None,
        files: Files = (),
        functions: Functions | None = None,
        timeout: float | None = None,
        memory_mib: int | None = None,
        seed: int | None = None,
        on_output: OutputListener | None = None,
    ) -> Result:
        """Checks the code, and runs it if it is allowed. See `snipgate.run` for the arguments."""
        request = request_for(inputs, files, timeout, memory_mib, seed, policy=self.policy)
        return start_on(self._pool, self.policy, code, request, functions, on_output).wait()

    async def run_async(
        self,
        code: str | bytes,
        *,
        inputs: Mapping[str, object] | None = None,
        files: Files = (),
        functions: Functions | None = None,
        timeout: float | None = None,
        memory_mib: int | None = None,
        seed: int | None = None,
        on_output: OutputListener | None = None,
    ) -> Result:
        request = request_for(inputs, files, timeout, memory_mib, seed, policy=self.policy)
        started = start_on(self._pool, self.policy, code, request, functions, on_output)
        return await started.wait_async()

    def _start_warming(self, count: int) -> Run[int]:
        request = request_for()
        arguments = (self.policy._validator.pointer, count, request.pointer)
        return self._pool.start(
            request,
            lambda runner: _native.call(
                lib.snipgate_runner_warm_up, runner, *arguments, raises=UnavailableError
            ),
        )

    def warm_up(self, count: int = 1) -> None:
        """Starts interpreters now, so that no run has to. Entering `with` starts one."""
        if count < 1:
            raise InputError("`count` must be above zero")
        self._start_warming(count).wait()

    def close(self) -> None:
        """Cancels the runs that are under way, and ends every process."""
        self._pool.close()

    def __enter__(self) -> Sandbox:
        try:
            self.warm_up()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Sandbox:
        try:
            await self._start_warming(1).wait_async()
        except BaseException:
            self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)


_shared: dict[tuple[str | None, str | None], Pool] = {}


def shared_pool(python: FilePath | None = None, image: str | None = None) -> Pool:
    key = (None if python is None else os.fspath(python), image)
    return _shared.get(key) or _shared.setdefault(key, Pool(local_runner(*key, POOL_SIZE)))


def run(
    code: str | bytes,
    profile: str | None = None,
    *,
    policy: Policy | FilePath | None = None,
    inputs: Mapping[str, object] | None = None,
    files: Files = (),
    functions: Functions | None = None,
    python: FilePath | None = None,
    timeout: float | None = None,
    memory_mib: int | None = None,
    seed: int | None = None,
    on_output: OutputListener | None = None,
) -> Result:
    """Checks the code, and runs it if it is allowed, on interpreters that stay warm until exit.

    An input is a DataFrame, a Series or an array; a `Path`, the bytes of a table's file or a
    `TableFile`; or a plain value. `files` are paths, or a mapping from names to bytes or paths.
    `timeout`, in seconds, and `memory_mib` can only lower the policy's limits.

    The snippet may call `functions` by their names. `on_output(stream, text)` gets printed text as
    it comes, with "stdout" or "stderr"; if it raises, the run is cancelled and this raises too.
    Either may be async. Those that are not run on this thread.
    """
    chosen = policy_for(profile, policy)
    request = request_for(inputs, files, timeout, memory_mib, seed, policy=chosen)
    return start_on(shared_pool(python), chosen, code, request, functions, on_output).wait()


async def run_async(
    code: str | bytes,
    profile: str | None = None,
    *,
    policy: Policy | FilePath | None = None,
    inputs: Mapping[str, object] | None = None,
    files: Files = (),
    functions: Functions | None = None,
    python: FilePath | None = None,
    timeout: float | None = None,
    memory_mib: int | None = None,
    seed: int | None = None,
    on_output: OutputListener | None = None,
) -> Result:
    """As `run`. Cancelling the task kills the snippet.

    `on_output` and async `functions` run on this loop, and other functions on threads.
    """
    chosen = policy_for(profile, policy)
    request = request_for(inputs, files, timeout, memory_mib, seed, policy=chosen)
    started = start_on(shared_pool(python), chosen, code, request, functions, on_output)
    return await started.wait_async()
