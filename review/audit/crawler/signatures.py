"""Reads a callable's parameters, and finds those that may take a path, code or a name."""

import dis
import inspect
import re
from collections.abc import Iterator
from types import CodeType, FunctionType

from .members import is_a, read

# Each parameter's position without `self`, or None; "*" and "**" stand for the rest.
Signature = dict[str, int | None]

SUSPECT_NAMES = {
    "path": re.compile(
        r"(\w*_)?(path|file|filename|fname|url|uri|dir|directory|folder)(_\w*)?"
        r"|\w+(path|file)|file(path|name)\w*|dirname|data_home|buf|con|fd|fid|fp|io|stream"
    ),
    "code": re.compile(r"(\w*_)?(expr|expression|formula|script|command)|cmd|code|source|stmt"),
    "name": re.compile(r"attr|attribute|(attr|attribute|method|func|module|class)_?name|backend"),
    "process": re.compile(r"workers|processes"),
}
# Functions by name: which of their arguments matters, and what it is.
SINKS = {
    "open": (0, "path"),
    "eval": (0, "code"),
    "exec": (0, "code"),
    "getattr": (1, "name"),
    "setattr": (1, "name"),
    "__import__": (0, "name"),
    "__lazy_import__": (0, "name"),
    "import_module": (0, "name"),
}


def documented_parameters(value: object) -> Signature | None:
    """Compiled functions often have their signature only in the first line of their text."""
    text = read(value, "__doc__")
    found = re.match(r"\s*[\w.]+\((.*?)\)", text, re.S) if isinstance(text, str) else None
    if not found:
        return None
    names = [word.strip() for word in re.sub(r"[:=][^,]*|[][]", "", found.group(1)).split(",")]
    names = [name for name in names if name not in ("/", "self")]
    starred = next((at for at, name in enumerate(names) if name.startswith("*")), len(names))
    signature: Signature = {}
    for index, name in enumerate(names):
        if name.startswith("**"):
            signature["**"] = None
        elif name.startswith("*") and name != "*":
            signature["*"] = index
        # Cython writes a type before the name.
        elif (name := name.rpartition(" ")[2]).isidentifier():
            signature[name] = index if index < starred else None
    return signature


def parameters(value: object) -> Signature | None:
    """None if the callable does not tell."""
    if not callable(value):
        return None
    try:
        declared = list(inspect.signature(value).parameters.values())
    except BaseException:
        return documented_parameters(value)
    if declared and declared[0].name == "self":
        del declared[0]
    found: Signature = {}
    for index, parameter in enumerate(declared):
        if parameter.kind is parameter.VAR_POSITIONAL:
            found["*"] = index
        elif parameter.kind is parameter.VAR_KEYWORD:
            found["**"] = None
        else:
            found[parameter.name] = None if parameter.kind is parameter.KEYWORD_ONLY else index
    if set(found) == {"*", "**"}:
        return {**(documented_parameters(value) or {}), **found}
    return found


def code_of(value: object) -> CodeType | None:
    """The Python code that a call runs, under any decorators."""
    if is_a(value, type):
        value = read(value, "__init__")
    if is_a(function := read(value, "__func__"), FunctionType):
        value = function
    for _ in range(8):
        if not is_a(inner := read(value, "__wrapped__"), FunctionType):
            break
        value = inner
    return value.__code__ if isinstance(value, FunctionType) else None


def leading_arguments(instructions: list[dis.Instruction]) -> list[str | None]:
    """For each simple operand that they start with, its name if it is a local variable."""
    operands: list[str | None] = []
    for instruction in instructions:
        operation, argument = instruction.opname, instruction.argval
        if "NULL" in instruction.argrepr or (operation == "PUSH_NULL" and operands):
            # A nested call: what follows are its arguments.
            break
        if operation.startswith(("LOAD_FAST", "LOAD_DEREF")):
            operands += argument if isinstance(argument, tuple) else [argument]
        elif operation in ("LOAD_GLOBAL", "LOAD_CONST"):
            operands.append(None)
        elif operation == "LOAD_ATTR" and operands:
            operands[-1] = None
        elif operation.startswith(("BINARY_", "BUILD_", "FORMAT_", "LOAD_METHOD")):
            # The last ones are only parts of an argument.
            return operands[:-2] if operation.startswith("BINARY_") else operands[:-1]
        elif operation != "PUSH_NULL":
            break
    return operands


def variables_passed_to_sinks(code: CodeType) -> Iterator[tuple[str, str]]:
    """The variables that the code hands straight to one of the sinks."""
    if SINKS.keys().isdisjoint(code.co_names):
        return
    instructions = list(dis.get_instructions(code))
    for index, instruction in enumerate(instructions):
        name = instruction.argval if instruction.opcode in dis.hasname else None
        if name in SINKS and (instruction.opname == "LOAD_GLOBAL" or name == "import_module"):
            position, kind = SINKS[name]
            operands = leading_arguments(instructions[index + 1 : index + 8])
            if position < len(operands) and (variable := operands[position]):
                yield variable, kind


def suspects(value: object, signature: Signature) -> dict[str, str]:
    """For each parameter that looks as if it took a path, code, a name or processes, which."""
    found = {
        name: kind
        for name in signature
        for kind, pattern in SUSPECT_NAMES.items()
        if pattern.fullmatch(name)
    }
    if code := code_of(value):
        found.update(pair for pair in variables_passed_to_sinks(code) if pair[0] in signature)
    return found
