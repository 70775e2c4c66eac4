"""What a run returns. It is plain data, parsed by the host: nothing is unpickled."""

from __future__ import annotations

import json
from base64 import b64encode
from dataclasses import dataclass, field, fields
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, Literal

from . import _native, _table
from ._checking import Finding, findings_in
from ._errors import InputError
from ._native import Handle

if TYPE_CHECKING:
    import pandas

Status = Literal[
    "ok",
    "denied",
    "error",
    "violation",
    "timeout",
    "memory",
    "output_rejected",
    "cancelled",
    "unavailable",
]


@dataclass(frozen=True)
class Failure:
    """Why a run failed. Only `detail` is the snippet's text, if the policy lets that out."""

    type: str
    line: int | None
    message: str
    hint: str
    detail: str


@dataclass(frozen=True)
class Artifact:
    """A figure, or a file that the snippet wrote."""

    name: str
    media_type: str
    content: bytes = field(repr=False)

    def base64(self) -> str:
        return b64encode(self.content).decode()

    def _repr_html_(self) -> str | None:
        if not self.media_type.startswith("image/"):
            return None
        # In an <img>, an SVG runs no script.
        source = f"data:{self.media_type};base64,{self.base64()}"
        return f'<img src="{escape(source)}" alt="{escape(self.name)}">'


@dataclass(frozen=True)
class Display:
    """What `display()` or a last expression showed. `text` is the value's repr.

    `content` is a form for a person, such as a table's HTML, if there is one.
    """

    text: str
    media_type: str | None = None
    content: bytes | None = field(default=None, repr=False)
    #: Whether the middle of `text` is left out.
    truncated: bool = False


@dataclass(frozen=True)
class Call:
    """One call of a host function. It holds no text that the snippet chose."""

    function: str
    ok: bool
    ms: float
    argument_bytes: int
    reply_bytes: int


def display_from(entry: dict[str, Any], result: Handle, index: int) -> Display:
    media_type = entry.get("media_type")
    content = _native.part_of(result.pointer, _native.DISPLAY, index) if media_type else None
    return Display(entry["text"], media_type, content, entry.get("truncated", False))


class Result:
    """The outcome of one run. It is true only if its status is `ok`."""

    def __init__(self, result: Handle) -> None:
        def text(part: int) -> str:
            return _native.part_of(result.pointer, part).decode("utf-8", "replace")

        document: dict[str, Any] = json.loads(text(_native.SUMMARY))
        error = document["error"]
        self.status: Status = document["status"]
        self.findings: tuple[Finding, ...] = findings_in(document)
        self.error: Failure | None = error and Failure(
            error["type"], error["line"], error["message"], error["hint"], error.get("detail", "")
        )
        #: The snippet's global `result`, as JSON holds it.
        self.result: Any = document["result"]
        self.stdout: str = document["stdout"]
        self.stderr: str = document["stderr"]
        self.notices: tuple[str, ...] = tuple(document["notices"])
        self.artifacts: tuple[Artifact, ...] = tuple(
            Artifact(
                it["name"],
                it["media_type"],
                _native.part_of(result.pointer, _native.ARTIFACT, index),
            )
            for index, it in enumerate(document["artifacts"])
        )
        self.displays: tuple[Display, ...] = tuple(
            display_from(it, result, index) for index, it in enumerate(document["displays"])
        )
        self.calls: tuple[Call, ...] = tuple(
            Call(*(it[part.name] for part in fields(Call))) for it in document["calls"]
        )
        #: Of a cell: whether the variables and files of the earlier cells are gone.
        self.state_lost: bool = document["state_lost"]
        # The table stays in the library until `df` or `csv` is asked for.
        self._handle = result if document["table"] else None
        self._document = document
        self._feedback = text(_native.FEEDBACK)
        self._answer = text(_native.ANSWER)
        self._text = text(_native.TEXT)

    def _input_error(self) -> InputError | None:
        """What the caller gets instead of this result, if the snippet never had its inputs."""
        if self.error and self.error.type == "bad-input":
            return InputError(f"{self.error.message} {self.error.hint}".strip())
        return None

    def _add_loss(self, notice: str) -> None:
        """Tells of a loss of state whose own result reached nobody."""

        def with_notice(feedback: str) -> str:
            status, _, rest = feedback.partition("\n")
            return f"{status}\n- note: {notice}\n{rest}"

        self.state_lost, self.notices = True, (notice, *self.notices)
        self._document |= {"state_lost": True, "notices": list(self.notices)}
        self._feedback, self._answer = with_notice(self._feedback), with_notice(self._answer)
        self._text = f"note: {notice}\n{self._text}"

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @cached_property
    def df(self) -> pandas.DataFrame | None:
        """The table, if there is one. It needs pandas in this interpreter; `csv` does not."""
        return _table.frame_of(*self._columnar) if self._document["table"] else None

    @cached_property
    def _columnar(self) -> list[bytes | memoryview]:
        return _native.columnar_of(self._handle) if self._handle else []

    @cached_property
    def csv(self) -> str | None:
        if not self._handle:
            return None
        return str(_native.view_of(self._handle, _native.CSV), "utf-8")

    @property
    def figures(self) -> tuple[Artifact, ...]:
        return tuple(it for it in self.artifacts if it.media_type.startswith("image/"))

    def feedback(self, *, preview: bool = False) -> str:
        """What to tell the model. Without `preview`, it holds no cell of the table."""
        return self._answer if preview else self._feedback

    def to_dict(self) -> dict[str, Any]:
        """The document of `snipgate run --format json`."""
        if self._document["table"]:
            self._document["table"]["csv"] = self.csv
        return self._document

    def __getstate__(self) -> dict[str, Any]:
        """For pickle and copy, which cannot take the library's memory along."""
        columnar = [bytes(it) for it in self._columnar]
        return vars(self) | {"_handle": None, "_columnar": columnar, "csv": self.csv}

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Result {self._feedback.splitlines()[0]}>"

    def _repr_html_(self) -> str:
        def block(text: str) -> str:
            return f'<pre style="white-space: pre-wrap">{escape(text)}</pre>' if text else ""

        try:
            frame = self.df
        except ImportError:
            frame = None
        if frame is None:
            words = block(self._text)
        else:
            # Whatever the notebook's options, the cells are escaped and are no links.
            table = frame.to_html(
                max_rows=20,
                max_cols=30,
                float_format=str,
                notebook=True,
                show_dimensions=True,
                index=False,
            )
            words = table + block(self._feedback.partition("\n")[2])
        figures = "".join(it._repr_html_() or "" for it in self.figures)
        return f'<div class="tex2jax_ignore mathjax_ignore">{words}{figures}</div>'
