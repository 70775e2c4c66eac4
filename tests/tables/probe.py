"""Prints, as JSON, what the tests need to know about the running interpreter's libraries.

It walks the public attributes of the listed members and of the sample objects, and stops where
the tables stop a snippet. It reads attributes and calls nothing.
"""

import collections
import contextlib
import inspect
import json
import re
import sys
import types
import warnings
from pathlib import Path

from generator import crawl
from generator.library import read_libraries, read_toml
from generator.survey import take_survey

DEPTH = 3
FOREIGN = ("_cffi_backend", "_ctypes", "cffi", "ctypes", "jinja2", "pyarrow", "tarfile", "zipfile")
MISSING = object()


def documented_parameters(value):
    """Compiled functions often have their signature only in the first line of their text."""
    text = getattr(value, "__doc__", None)
    found = re.match(r"\s*[\w.]+\((.*?)\)", text, re.S) if isinstance(text, str) else None
    words = re.sub(r"=[^,]*|[][]", "", found.group(1)).split(",") if found else []
    names = [word.strip() for word in words]
    return {name: index for index, name in enumerate(names) if name.isidentifier()}


def parameters(value):
    """Each parameter's position without `self`, or None; "*" and "**" stand for the rest."""
    try:
        declared = list(inspect.signature(value).parameters.values())
    except (TypeError, ValueError):
        return documented_parameters(value)
    if declared and declared[0].name == "self":
        del declared[0]
    found = {}
    for index, parameter in enumerate(declared):
        if parameter.kind is parameter.VAR_POSITIONAL:
            found["*"] = index
        elif parameter.kind is parameter.VAR_KEYWORD:
            found["**"] = None
        else:
            found[parameter.name] = None if parameter.kind is parameter.KEYWORD_ONLY else index
    if set(found) == {"*", "**"}:
        return documented_parameters(value) or found
    return found


def read(value, name):
    try:
        return getattr(value, name)
    except Exception:  # a property may refuse this particular object in any way
        return MISSING


def resolve(path, offered):
    module = max((name for name in offered if path.startswith(f"{name}.")), key=len)
    value = offered[module]
    for name in path.removeprefix(f"{module}.").split("."):
        value = value if value is MISSING else read(value, name)
    return value


def hazard(value, restricted):
    """Why a snippet must not get hold of the value, if so."""
    if isinstance(value, (types.ModuleType, types.FrameType, types.CodeType)):
        return type(value).__name__
    if isinstance(value, type) and issubclass(value, type):
        return "metaclass"
    if type(value).__module__.partition(".")[0] in FOREIGN:
        return f"{type(value).__module__} object"
    return restricted.get(id(value))


def contents(value):
    """The elements of a builtin container, which a subscript reaches without any attribute."""
    if isinstance(value, dict):
        return [*value, *value.values()]
    return list(value) if isinstance(value, (frozenset, list, set, tuple)) else []


def walk(roots, closed, restricted):
    """Returns the signatures by attribute name, and the hazards by path."""
    attributes, hazards = collections.defaultdict(list), {}
    seen = set()
    queue = collections.deque((path, value, 0) for path, value in roots)
    while queue:
        path, value, depth = queue.popleft()
        if reason := hazard(value, restricted):
            hazards[path] = reason
            continue
        if depth < DEPTH:
            queue.extend((f"{path}[]", element, depth + 1) for element in contents(value))
        names = tuple(name for name in dir(value) if not name.startswith("_"))
        shape = (value if isinstance(value, type) else type(value), isinstance(value, type), names)
        if depth == DEPTH or (depth > 0 and shape in seen):
            continue
        first = shape not in seen
        seen.add(shape)
        for name in names:
            child = read(value, name)
            signatures = attributes[name]
            if first and callable(child) and (found := parameters(child)) not in signatures:
                signatures.append(found)
            if name not in closed and child is not MISSING:
                queue.append((f"{path}.{name}", child, depth + 1))
    return attributes, hazards


def probe(policies):
    import pandas as pd
    from samples import objects_with_known_methods, samples

    libraries = read_libraries(policies / "libraries")
    offered = crawl.import_offered(libraries)
    entries = [entry for library in libraries for entry in library.entries]
    paths = {path for entry in entries for path in entry.get("members", [])}
    for library in libraries:
        tables = read_toml(policies / f"members/{library.name}.toml")["modules"]
        for module, table in tables.items():
            for kind in ("classes", "functions", "values"):
                paths.update(f"{module}.{name}" for name in table.get(kind, "").split())
    values = {path: resolve(path, offered) for path in sorted(paths)}
    values = {path: value for path, value in values.items() if value is not MISSING}

    def named(key, *marks):
        marked = (entry for entry in entries if any(mark in entry for mark in marks))
        return {name for entry in marked for name in entry.get(key, [])}

    guarded = (named("members", "needs", "arguments") | {"builtins.type"}) & values.keys()
    restricted = {id(values[path]): path for path in guarded}
    roots = [(path, value) for path, value in values.items() if id(value) not in restricted]
    roots += [(f"<{type(sample).__name__}>", sample) for sample in samples()]
    attributes, hazards = walk(roots, named("attributes", "needs", "frame"), restricted)
    return {
        "survey": take_survey(libraries),
        "members": {path: parameters(v) if callable(v) else {} for path, v in values.items()},
        "kinds": {path: crawl.classify(value) for path, value in values.items()},
        "attributes": attributes,
        "hazards": hazards,
        "iterable_classes": [
            path
            for path, value in values.items()
            if isinstance(value, type) and any("__iter__" in vars(base) for base in value.__mro__)
        ],
        "text_attributes": [
            name
            for sample in objects_with_known_methods()
            for name in dir(sample)
            if isinstance(read(sample, name), (dict, list, str, tuple))
        ],
        "options": sorted(pd._config.config._registered_options),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # reading a deprecated attribute warns
    with contextlib.redirect_stdout(sys.stderr):
        facts = probe(Path(sys.argv[1]))
    json.dump(facts, sys.stdout)
