"""An executor for the `CodeAgent` of smolagents. It needs nothing from that package.

agent = CodeAgent(tools, model, executor=SnipgateExecutor())
"""

from __future__ import annotations

import functools
import inspect
import operator
import symtable
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ._calls import Raised
from ._errors import Error, UnavailableError
from ._result import Result
from ._session import Session

__all__ = ["CellError", "CodeOutput", "SnipgateExecutor"]

# For a tool's inputs. The other types, such as "object", stand for anything.
TYPES: dict[str, Any] = {
    "string": str,
    "boolean": bool,
    "integer": int,
    "number": float,
    "array": list,
    "null": type(None),
}
# `except Exception` does not catch it.
END_OF_CELL = Raised("SystemExit", "The final answer has been given.")


@dataclass
class CodeOutput:
    """As smolagents' class of this name."""

    output: Any
    logs: str
    is_final_answer: bool


class CellError(Error):
    """A cell was refused or failed. The agent shows the message to its model, and goes on."""


def parameter_for(name: str, schema: Mapping[str, Any]) -> inspect.Parameter:
    """Each has a default, because only the tool knows which of its inputs it can do without."""
    kinds: Any = schema.get("type")
    names = [*kinds] if isinstance(kinds, list) else [kinds]
    names += ["null"] if schema.get("nullable") else []
    types = [TYPES.get(it, Any) for it in names]
    annotation = Any if Any in types else functools.reduce(operator.or_, types)
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    return inspect.Parameter(name, kind, default=..., annotation=annotation)


class SnipgateExecutor:
    """Runs each of an agent's steps as a cell of one `Session`, whose arguments it takes.

    The agent's tools and managed agents stay in this process, as host functions. `timeout` is for
    each step. An executor serves one agent.
    """

    def __init__(
        self, profile: str | None = None, *, timeout: float | None = None, **options: Any
    ) -> None:
        self.session: Session = Session(profile, **options)
        #: Of the last step, with its figures and files.
        self.last_result: Result | None = None
        self._timeout = timeout
        self._tools: dict[str, Any] = {}
        # Empty until `final_answer` is called in a step, since an answer may be None.
        self._answers: list[Any] = []
        # What the model has yet to be told.
        self._notices: list[str] = []

    def _supply(self, **supplies: Any) -> None:
        """At once, so that an error reaches the host. In a step, only the model would see it."""
        result = self.session.run("pass", timeout=self._timeout, **supplies)
        if not result:
            raise UnavailableError(result.feedback())
        self._notices += result.notices

    def _function_for(self, name: str, tool: Any) -> Callable[..., Any]:
        """It takes only the tool's inputs: a managed agent would also take `max_steps`."""

        def call(*args: Any, **kwargs: Any) -> Any:
            answers = self._answers
            if answers:
                return END_OF_CELL
            if name not in self._tools:
                raise NameError(f"The agent no longer has the tool `{name}`.")
            value = tool(**dict(zip(tool.inputs, args, strict=False)), **kwargs)
            if name == "final_answer":
                answers.append(value)
                return END_OF_CELL
            # Such as an AgentText.
            return "".join(value) if isinstance(value, str) and type(value) is not str else value

        try:
            parameters = [parameter_for(*it) for it in tool.inputs.items()]
        except ValueError:
            # The name of an input, such as `from`, cannot be a parameter's.
            return call
        vars(call)["__signature__"] = inspect.Signature(parameters)
        return call

    def send_tools(self, tools: Mapping[str, Any]) -> None:
        self._supply(functions={name: self._function_for(name, it) for name, it in tools.items()})
        self._tools = dict(tools)

    def send_variables(self, variables: Mapping[str, object]) -> None:
        """They become the session's inputs. Raises InputError for one that cannot be passed."""
        self._supply(inputs=variables)

    def _refuse_erasing_a_tool(self, code: str) -> None:
        """After `final_answer = 1`, the agent could never end."""
        # The check bounds the size and the nesting of what this interpreter then parses.
        if not self.session.check(code):
            return
        try:
            symbols = symtable.symtable(code, "<step>", "exec").get_symbols()
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return
        for it in symbols:
            if it.get_name() in self._tools and (it.is_assigned() or it.is_imported()):
                raise CellError(
                    f"The code was not run: `{it.get_name()}` is a tool, and assigning to it would "
                    "erase the tool. Use another name."
                )

    def __call__(self, code_action: str) -> CodeOutput:
        self.last_result = None
        self._refuse_erasing_a_tool(code_action)
        answers = self._answers = []
        result = self.last_result = self.session.run(code_action, timeout=self._timeout)
        earlier, self._notices = self._notices, []
        if not (result or answers):
            raise CellError(lines_of(earlier, "note: ") + result.feedback())
        shown = [it.text for it in result.displays]
        output = answers[0] if answers else shown.pop() if shown else None
        notes = lines_of([*earlier, *result.notices], "note: ")
        logs = notes + lines_of([result.stdout, result.stderr, *shown])
        return CodeOutput(output, logs, bool(answers))

    def cleanup(self) -> None:
        """Closes the session. Leaving an agent's `with` block calls this."""
        self.session.close()


def lines_of(texts: list[str], start: str = "") -> str:
    return "".join(start + it.removesuffix("\n") + "\n" for it in texts if it)
