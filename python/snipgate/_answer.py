"""Formats the answer to a tool's call for each model provider."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ._result import Artifact, Result


@dataclass(frozen=True)
class Answer:
    """What to send back for one call. `result` is None if the call had no code."""

    text: str
    result: Result | None = None
    #: The result's figures as a model's API takes them: scaled if need be, and at most 20.
    figures: tuple[Artifact, ...] = ()

    @property
    def is_error(self) -> bool:
        return not self.result

    def _shown(self, most: int | None) -> tuple[str, tuple[Artifact, ...]]:
        """At most so many figures, after a text that names the others."""
        figures = self.figures if most is None else self.figures[: max(most, 0)]
        shown = {it.name for it in figures}
        drawn = () if self.result is None else self.result.figures
        # The snippet chose these names, and `> ` marks all text of a snippet's.
        others = "".join(f"> {it.name}\n" for it in drawn if it.name not in shown)
        return self.text + (others and f"images that are not shown:\n{others}"), figures

    def openai(self, tool_call_id: str) -> dict[str, Any]:
        """A message for Chat Completions, where a tool's message cannot hold an image."""
        return {"role": "tool", "tool_call_id": tool_call_id, "content": self._shown(0)[0]}

    def openai_responses(self, call_id: str, *, max_figures: int | None = None) -> dict[str, Any]:
        """An input item for the Responses API, with the figures."""
        text, figures = self._shown(max_figures)
        images = [
            {"type": "input_image", "image_url": f"data:{it.media_type};base64,{it.base64()}"}
            for it in figures
        ]
        output = [{"type": "input_text", "text": text}, *images] if images else text
        return {"type": "function_call_output", "call_id": call_id, "output": output}

    def anthropic(self, tool_use_id: str, *, max_figures: int | None = None) -> dict[str, Any]:
        """A block for the next user message, with the figures."""
        # The API refuses a whole request in which an error's block holds anything but text.
        text, figures = self._shown(0 if self.is_error else max_figures)
        images = [
            {
                "type": "image",
                "source": {"type": "base64", "media_type": it.media_type, "data": it.base64()},
            }
            for it in figures
        ]
        return {
            "type": "tool_result",
            "tool_use_id": tool_use_id,
            "is_error": self.is_error,
            "content": [{"type": "text", "text": text}, *images],
        }
