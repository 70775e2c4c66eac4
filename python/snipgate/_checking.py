"""Loads policies, and checks snippets under them."""

from __future__ import annotations

import ctypes
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeAlias

from . import _native
from ._errors import InputError, PolicyError
from ._native import Handle, lib

History: TypeAlias = Iterable[str | bytes | tuple[str | bytes, bool]]


@dataclass(frozen=True)
class Finding:
    """Lines and columns start at 1, and ends are exclusive.

    `name` is the variable, module or member that it is about. One that the snippet chose is given
    only if the policy returns printed text or error messages.
    """

    rule: str
    severity: Literal["error", "warning"]
    line: int
    column: int
    end_line: int
    end_column: int
    message: str
    hint: str
    name: str | None = None


def findings_in(document: dict[str, Any]) -> tuple[Finding, ...]:
    known = {field.name for field in fields(Finding)}
    return tuple(
        Finding(**{key: it[key] for key in known & set(it)}) for it in document["findings"]
    )


class Report:
    """The verdict on one snippet. It is true only if that is allowed."""

    __slots__ = ("_parts", "_result")

    def __init__(self, result: Handle) -> None:
        # The library renders each part when it is asked for. A report that was copied or pickled
        # has no result, and holds all the parts.
        self._result: Handle | None = result
        self._parts: dict[int, str] = {}

    def _part(self, part: int) -> str:
        if self._result is None:
            return self._parts[part]
        return _native.part_of(self._result.pointer, part).decode()

    @property
    def allowed(self) -> bool:
        return self._part(_native.STATUS) == "allow"

    @property
    def findings(self) -> tuple[Finding, ...]:
        """An allowed snippet has only warnings."""
        return findings_in(self.to_dict()["results"][0])

    def feedback(self) -> str:
        """What to tell the model."""
        return self._part(_native.FEEDBACK)

    def to_dict(self) -> dict[str, Any]:
        """The document of `snipgate check --format json`."""
        document: dict[str, Any] = json.loads(self._part(_native.JSON))
        return document

    def __bool__(self) -> bool:
        return self.allowed

    def __str__(self) -> str:
        return self._part(_native.TEXT)

    def __repr__(self) -> str:
        return f"<Report {self._part(_native.STATUS)} {[it.rule for it in self.findings]}>"

    def __getstate__(self) -> dict[int, str]:
        parts = (_native.STATUS, _native.JSON, _native.FEEDBACK, _native.TEXT)
        return {part: self._part(part) for part in parts}

    def __setstate__(self, parts: dict[int, str]) -> None:
        self._result, self._parts = None, parts


class Policy:
    """A loaded policy. It does not change, and any thread may use it."""

    def __init__(self, validator: Handle) -> None:
        self._validator = validator

    @classmethod
    def from_profile(cls, name: str) -> Policy:
        if name not in _profiles:
            _profiles[name] = cls._load(lib.snipgate_validator_from_profile, name)
        return _profiles[name]

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Policy:
        return cls._load(lib.snipgate_validator_from_file, os.fspath(path))

    @classmethod
    def _load(cls, function: Any, word: str) -> Policy:
        pointer = _native.call(function, _native.c_text(word), raises=PolicyError)
        return cls(Handle(pointer, lib.snipgate_validator_free))

    def check(
        self, code: str | bytes, inputs: Iterable[str] = (), *, history: History | None = None
    ) -> Report:
        """`inputs` names the variables that will be defined; a run's `inputs` will do."""
        return check(code, policy=self, inputs=inputs, history=history)

    def describe(self, inputs: Iterable[str] = ()) -> str:
        """The description of a tool that runs code under this policy."""
        names = _native.c_texts(variables_in(inputs))
        return _native.take_text(
            _native.call(lib.snipgate_tool_description, self._validator.pointer, names, len(names))
        )


_profiles: dict[str, Policy] = {}


def variables_in(inputs: Iterable[str]) -> list[str]:
    if isinstance(inputs, str):
        raise TypeError(f"`inputs` is a collection of names: write [{inputs!r}]")
    names = list(inputs)
    for name in names:
        if not isinstance(name, str) or not name.isidentifier():
            raise InputError(f"{name!r} is not the name of a variable")
    return names


def policy_for(profile: str | None, policy: Policy | str | os.PathLike[str] | None) -> Policy:
    """Searches for no policy file: whoever writes the snippets may be able to write one too."""
    if policy is None:
        return Policy.from_profile("data" if profile is None else profile)
    if profile is not None:
        raise PolicyError("give `profile` or `policy`, not both")
    return policy if isinstance(policy, Policy) else Policy.from_file(policy)


def snippet_arguments(code: str | bytes, inputs: Iterable[str]) -> tuple[object, ...]:
    source = _native.source_of(code)
    names = _native.c_texts(variables_in(inputs or ()))
    return source, len(source), names, len(names)


def earlier_cell(entry: object) -> tuple[bytes, bool]:
    match entry:
        case str() | bytes():
            return _native.source_of(entry), False
        # Only a bool: a status such as "error" would be true as well.
        case (str() | bytes() as text, bool() as completed):
            return _native.source_of(text), completed
    raise TypeError("a cell of `history` is a text, or a pair of a text and a bool, `completed`")


def history_arguments(history: History) -> tuple[object, ...]:
    if isinstance(history, str | bytes):
        raise TypeError("`history` is a list of cells: write [cell]")
    entries = [earlier_cell(it) for it in history]
    cells = [text for text, _ in entries]
    completed = (ctypes.c_int * len(cells))(*(done for _, done in entries))
    sizes = (ctypes.c_size_t * len(cells))(*map(len, cells))
    return (ctypes.c_char_p * len(cells))(*cells), sizes, completed, len(cells)


def report_from(function: Any, *arguments: object) -> Report:
    return Report(Handle(_native.call(function, *arguments), lib.snipgate_result_free))


def check(
    code: str | bytes,
    profile: str | None = None,
    *,
    policy: Policy | str | os.PathLike[str] | None = None,
    inputs: Iterable[str] = (),
    history: History | None = None,
) -> Report:
    """Checks a snippet under a profile (`data` by default) or a policy, and runs nothing.

    With a `history` it is a cell, after those that ran before it. Each may have failed,
    unless it is given as `(text, True)`, which says that it ran to its end.
    """
    chosen = policy_for(profile, policy)
    arguments = (chosen._validator.pointer, *snippet_arguments(code, inputs))
    if history is None:
        return report_from(lib.snipgate_check, *arguments)
    return report_from(lib.snipgate_check_cell, *arguments, *history_arguments(history))
