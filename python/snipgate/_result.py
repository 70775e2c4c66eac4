"""What a run returns. It is plain data, parsed by the host: nothing is unpickled."""

from __future__ import annotations

import json
from base64 import b64encode
from dataclasses import dataclass, field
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


class Result:
    """The outcome of one run. It is true only if its status is `ok`."""

    def __init__(self, result: Handle) -> None:
        def text(part: int) -> str:
            return _native.part_of(result.pointer, part).decode("utf-8", "replace")

        document: dict[str, Any] = json.loads(text(_native.SUMMARY))
        error = document["error"]
        if error and error["type"] == "bad-input":
            raise InputError(f"{error['message']} {error['hint']}".strip())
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
        # The table stays in the library until `df` or `csv` is asked for.
        self._handle = result if document["table"] else None
        self._document = document
        self._feedback = text(_native.FEEDBACK)
        self._answer = text(_native.ANSWER)
        self._text = text(_native.TEXT)

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @cached_property
    def df(self) -> pandas.DataFrame | None:
        """The table, if there is one. It needs pandas in this interpreter; `csv` does not."""
        return _table.frame_of(*self._columnar) if self._document["table"] else None

    @cached_property
    def _columnar(self) -> list[bytes | memoryview]:
        """The table's head, and then its buffers."""
        views: list[bytes | memoryview] = []
        get = _native.lib.snipgate_result_get
        while self._handle and get(self._handle.pointer, _native.COLUMNAR, len(views), None):
            views.append(_native.view_of(self._handle, _native.COLUMNAR, len(views)))
        return views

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
