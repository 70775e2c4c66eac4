"""A function of the host's that snippets may call: its parameters, and what a model is told."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Mapping
from inspect import Parameter
from typing import Any, TypeAlias

from ._annotations import MismatchError, conformed, resolved, signature_of, spelling_of
from ._checking import variables_in
from ._errors import InputError

Functions: TypeAlias = Mapping[str, Callable[..., Any]]
Arguments: TypeAlias = tuple[tuple[Any, ...], dict[str, Any]]

ANY_ARGUMENTS = inspect.signature(lambda *args, **kwargs: None)


class Verbatim(str):
    """Stands in a signature's text without quotes."""

    def __repr__(self) -> str:
        return str(self)


class HostFunction:
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise InputError(f"The function `{name}` is a {type(function).__name__}: not callable.")
        self.name = name
        self.call = function
        # The host has set these, perhaps to a tenant or a key, and `partial` would let them be
        # set again.
        self._fixed: set[str] = set()
        inner = inspect.unwrap(function)
        while isinstance(inner, functools.partial):
            self._fixed.update(inner.keywords)
            inner = inspect.unwrap(inner.func)
        self._inner = inner
        self.is_async = inspect.iscoroutinefunction(function)

    @functools.cached_property
    def _signature(self) -> inspect.Signature:
        try:
            signature = signature_of(self.call)
        except ValueError:
            signature = ANY_ARGUMENTS
        module = sys.modules.get(getattr(self._inner, "__module__", ""))
        namespace = getattr(self._inner, "__globals__", vars(module) if module else {})
        return inspect.Signature(
            [
                it.replace(annotation=resolved(it.annotation, namespace))
                for it in signature.parameters.values()
                if it.name not in self._fixed
            ],
            return_annotation=resolved(signature.return_annotation, namespace),
        )

    def _checked(self, parameter: Parameter, value: Any) -> Any:
        if value is None and parameter.default is None:
            return None
        try:
            return conformed(value, parameter.annotation)
        except MismatchError:
            wanted, given = spelling_of(parameter.annotation), spelling_of(type(value))
            raise TypeError(
                f"argument '{parameter.name}' must be {wanted}, and this {given} is not"
            ) from None

    def bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
        """Raises TypeError unless the function takes these arguments."""
        try:
            for name in self._fixed.intersection(kwargs):
                raise TypeError(f"got an unexpected keyword argument '{name}'")
            bound = self._signature.bind(*args, **kwargs)
            for name, value in bound.arguments.items():
                parameter = self._signature.parameters[name]
                check = functools.partial(self._checked, parameter)
                if parameter.kind is Parameter.VAR_POSITIONAL:
                    bound.arguments[name] = tuple(map(check, value))
                elif parameter.kind is Parameter.VAR_KEYWORD:
                    bound.arguments[name] = {key: check(it) for key, it in value.items()}
                else:
                    bound.arguments[name] = check(value)
        except TypeError as error:
            raise TypeError(f"{self.name}(): {error}") from None
        # Each goes as it came, since a decorator's wrapper may take only one of the two kinds.
        values = bound.arguments | bound.kwargs
        return bound.args[: len(args)], {name: values[name] for name in kwargs}

    def summary(self) -> dict[str, str]:
        """For the tool's description. A default may be a secret, so it is not shown."""

        def annotation(it: Any) -> Any:
            return Parameter.empty if it is Any else Verbatim(spelling_of(it))

        def default(it: Any) -> Any:
            is_plain = it is Parameter.empty or it is None or type(it) is bool
            return it if is_plain else Verbatim("...")

        signature = inspect.Signature(
            [
                it.replace(annotation=annotation(it.annotation), default=default(it.default))
                for it in self._signature.parameters.values()
            ],
            return_annotation=annotation(self._signature.return_annotation),
        )
        documented = self._inner if isinstance(self.call, functools.partial) else self.call
        about = inspect.getdoc(documented) or ""
        return {"name": self.name, "signature": str(signature), "description": about}


def host_functions(functions: Functions | None, *, remote: bool = False) -> dict[str, HostFunction]:
    if not isinstance(functions, Mapping | None):
        raise TypeError('`functions` maps names to functions, as in {"rate": rate}')
    if not functions:
        return {}
    if remote:
        raise InputError("A snippet on a `worker` cannot call `functions`; pass `inputs` instead.")
    return {name: HostFunction(name, functions[name]) for name in variables_in(functions)}
