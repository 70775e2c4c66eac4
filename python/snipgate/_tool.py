"""Offers the sandbox as a tool, in the model providers' formats and without their packages."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _native
from ._answer import Answer
from ._checking import Policy, policy_for
from ._description import description_of, summary_of
from ._errors import PolicyError
from ._files import FilePath, FileReader, Files
from ._functions import Functions, host_functions
from ._native import Handle, lib
from ._request import Request, request_for
from ._result import Result
from ._run import Run
from ._sandbox import Sandbox, run_on, shared_pool

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

NO_CODE = Answer("Give one argument, `code`, with the Python source as text.")


def code_in(arguments: object) -> str | None:
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except (ValueError, RecursionError):
            return None
    code = arguments.get("code") if isinstance(arguments, Mapping) and len(arguments) == 1 else None
    return code if isinstance(code, str) else None


def answer_for(runner: int, request: Request, ran: Handle, result: Result) -> Answer:
    if not result.figures:
        return Answer(result.feedback(preview=True), result)
    pointer = _native.call(lib.snipgate_tool_figures, runner, ran.pointer, request.pointer)
    figures = Result(Handle(pointer, lib.snipgate_result_free)).artifacts
    return Answer(result.feedback(preview=True), result, figures)


class Tool:
    """A tool with the one argument `code`, described from its policy and its inputs.

    It runs in `sandbox`, under that one's policy, or else as `snipgate.run` does. No call sees
    another's variables; for that, see `Session.tool`.
    """

    _about_code = "The whole Python source, without a Markdown fence."

    def __init__(
        self,
        profile: str | None = None,
        *,
        policy: Policy | FilePath | None = None,
        inputs: Mapping[str, object] | None = None,
        files: Files = (),
        functions: Functions | None = None,
        timeout: float | None = None,
        sandbox: Sandbox | None = None,
        name: str = "run_python",
    ) -> None:
        if sandbox is not None and (profile, policy) != (None, None):
            raise PolicyError("a sandbox has its own policy; give one or the other")
        self._policy = sandbox.policy if sandbox else policy_for(profile, policy)
        self._pool = sandbox._pool if sandbox else shared_pool()
        self._functions = host_functions(functions, remote=self._pool.remote)
        reader = FileReader(self._policy)
        self._inputs = reader.inputs(inputs)
        self._files = reader.named_files(files)
        self._timeout = timeout
        # So that a bad input is found now, and not by the model.
        self._request()
        self.name: str = name
        summaries = {variable: summary_of(it) for variable, it in self._inputs.items()}
        self.description: str = description_of(
            self._policy, self._pool, summaries, self._files, self._functions.values()
        )

    @property
    def parameters(self) -> dict[str, Any]:
        """The JSON Schema of its arguments."""
        return {
            "type": "object",
            "properties": {"code": {"type": "string", "description": self._about_code}},
            "required": ["code"],
            "additionalProperties": False,
        }

    def _function(self) -> dict[str, Any]:
        heading = {"name": self.name, "description": self.description}
        return {**heading, "parameters": self.parameters, "strict": True}

    def openai(self) -> dict[str, Any]:
        """An entry of `tools` for Chat Completions."""
        return {"type": "function", "function": self._function()}

    def openai_responses(self) -> dict[str, Any]:
        """An entry of `tools` for the Responses API."""
        return {"type": "function", **self._function()}

    def anthropic(self) -> dict[str, Any]:
        """An entry of `tools` for the Messages API."""
        return {"name": self.name, "description": self.description, "input_schema": self.parameters}

    def langchain(self, *, max_figures: int | None = None) -> BaseTool:
        """It needs `langchain-core`. Set `max_figures` to 0 for a model that takes no image."""
        from ._langchain import tool_for

        return tool_for(self, max_figures)

    def _request(self) -> Request:
        request = request_for(self._inputs, self._files, self._timeout, policy=self._policy)
        request.add_callbacks(self._functions)
        return request

    def _start(self, code: str) -> Run[Answer]:
        request, source = self._request(), _native.source_of(code)

        def work(runner: int) -> Answer:
            return answer_for(runner, request, *run_on(runner, self._policy, source, request))

        return self._pool.start(request, work)

    def answer(self, arguments: str | Mapping[str, object]) -> Answer:
        """Carries out one call. `arguments` is a mapping or JSON text, as the provider gives it."""
        code = code_in(arguments)
        return NO_CODE if code is None else self._start(code).wait()

    async def answer_async(self, arguments: str | Mapping[str, object]) -> Answer:
        code = code_in(arguments)
        return NO_CODE if code is None else await self._start(code).wait_async()
