"""Wraps a Tool for LangChain."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from ._answer import Answer
from ._result import Result

if TYPE_CHECKING:
    from ._tool import Tool

Reply = tuple[str | list[dict[str, Any]], Result | None]


def content_and_artifact(answer: Answer, max_figures: int | None) -> Reply:
    # LangChain makes this a message with the status `error`, so the agent goes on.
    if answer.is_error:
        raise ToolException(answer._shown(0)[0])
    text, figures = answer._shown(max_figures)
    images = [
        {"type": "image", "base64": it.base64(), "mime_type": it.media_type} for it in figures
    ]
    return [{"type": "text", "text": text}, *images] if images else text, answer.result


def tool_for(tool: Tool, max_figures: int | None) -> BaseTool:
    def call(**arguments: object) -> Reply:
        return content_and_artifact(tool.answer(arguments), max_figures)

    async def call_async(**arguments: object) -> Reply:
        return content_and_artifact(await tool.answer_async(arguments), max_figures)

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.parameters,
        func=call,
        coroutine=call_async,
        response_format="content_and_artifact",
        handle_tool_error=True,
    )
