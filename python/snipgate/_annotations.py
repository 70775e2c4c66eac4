"""Checks the arguments that a snippet chose against a host function's annotations."""

from __future__ import annotations

import contextlib
import enum
import inspect
import re
import sys
import types
import typing
from collections import abc
from typing import Any, Literal, Union

LISTS = (list, abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable)
DICTS = (dict, abc.Mapping, abc.MutableMapping)


class MismatchError(Exception):
    """A value is not what its annotation says."""


def signature_of(function: abc.Callable[..., Any]) -> inspect.Signature:
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        # Otherwise it evaluates the annotations, and raises for a name that is not defined.
        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def stand_in_for(name: str) -> Any:
    """For a name that only a type checker imports."""
    if name in ("pd", "pandas", "DataFrame", "Series"):
        import pandas

        return getattr(pandas, name) if name[0].isupper() else pandas
    return getattr(abc, name, None) or getattr(typing, name, Any)


def resolved(annotation: object, namespace: dict[str, Any]) -> Any:
    """With its quoted parts evaluated and its metadata dropped. `Any` if that cannot be done."""
    holder: Any = types.SimpleNamespace(__annotations__={"it": annotation})
    stand_ins: dict[str, Any] = {}
    with contextlib.suppress(Exception):
        while annotation is not inspect.Parameter.empty:
            try:
                return typing.get_type_hints(holder, namespace, stand_ins)["it"]
            except NameError as error:
                if error.name is None or error.name in stand_ins:
                    break
                stand_ins[error.name] = stand_in_for(error.name)
    return Any


def spelling_of(annotation: Any) -> str:
    """Without the names of modules, which mean nothing in a snippet."""
    quoted_or_module = r"""('[^']*'|"[^"]*")|(?:(?:[A-Za-z_]\w*|<locals>)\.)+"""
    text = re.sub(quoted_or_module, r"\1", inspect.formatannotation(annotation))
    return "None" if text == "NoneType" else text


def require(condition: bool) -> None:
    if not condition:
        raise MismatchError


def conformed_key(key: str, annotation: Any) -> Any:
    """Every key arrives as text."""
    is_number = annotation is int and re.fullmatch(r"0|-?[1-9][0-9]{0,300}", key)
    return int(key) if is_number else conformed(key, annotation)


def conformed_items(value: Any, kind: Any, parts: tuple[Any, ...]) -> Any:
    """A tuple or a set arrives as a list."""
    require(type(value) is list)
    if kind is tuple and parts and parts[-1] is not ...:
        require(len(value) == len(parts))
        return tuple(map(conformed, value, parts))
    items = [conformed(it, parts[0]) for it in value] if parts else value
    try:
        return items if kind in LISTS else kind(items)
    except TypeError:
        raise MismatchError from None


def conformed(value: Any, annotation: Any) -> Any:
    """The value as the annotation has it. Under a class that is not named here, it is unchanged."""
    kind, parts = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    pandas = sys.modules.get("pandas")
    if kind in (Union, types.UnionType):
        for part in parts:
            with contextlib.suppress(MismatchError):
                return conformed(value, part)
        raise MismatchError
    if kind in (*LISTS, tuple, set, frozenset):
        return conformed_items(value, kind, parts)
    if kind in DICTS or typing.is_typeddict(kind):
        require(type(value) is dict)
        keys, items = parts if len(parts) == 2 else (Any, Any)
        return {conformed_key(key, keys): conformed(it, items) for key, it in value.items()}
    if isinstance(kind, enum.EnumMeta):
        members: list[Any] = list(kind)
        return kind(conformed(value, Literal[tuple(it.value for it in members)]))
    if isinstance(kind, typing.NewType):
        return conformed(value, kind.__supertype__)
    if type(kind).__name__ == "TypeAliasType":
        return conformed(value, kind.__value__)
    if kind is Literal:
        require(any(type(value) is type(it) and value == it for it in parts))
    elif kind is float:
        require(type(value) in (int, float))
    elif kind in (str, int, bool, types.NoneType, None):
        require(type(value) is (kind or types.NoneType))
    elif pandas and kind in (pandas.DataFrame, pandas.Series):
        require(isinstance(value, kind))
    return value
