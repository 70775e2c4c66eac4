"""Writes this interpreter's examples as JSON: `python -m refusals.extract FILE LIBRARY...`."""

import contextlib
import importlib
import importlib.util
import inspect
import json
import platform
import sys
import warnings
from pathlib import Path
from typing import TypedDict

from .docstrings import code_of, docstrings_of, header_for, name_order
from .snippet import Snippet, compiles


class Library(TypedDict):
    version: str
    examples: dict[str, str]
    not_code: list[str]


class Extraction(TypedDict):
    python: str
    libraries: dict[str, Library]
    missing: list[str]  # Dotted paths that the examples use and these libraries do not have.


def read_library(library: str, seen: set[str]) -> Library:
    """`seen` holds the code taken so far: many docstrings are copies of another's."""
    found = Library(version=importlib.import_module(library).__version__, examples={}, not_code=[])
    for docstring, name in sorted(docstrings_of(library).items(), key=lambda d: name_order(d[1])):
        try:
            code = code_of(docstring)
        except ValueError:
            found["not_code"].append(name)
            continue
        if not code or code in seen:
            continue
        seen.add(code)
        if compiles(example := header_for(name) + code):
            found["examples"][name] = example
        else:
            found["not_code"].append(name)
    return found


def is_missing(path: str) -> bool:
    """Whether a step of the path names nothing in the module before it."""
    library, *steps = path.split(".")
    value: object = sys.modules[library]
    for step in steps:
        if not inspect.ismodule(value):
            return False
        if hasattr(value, step):
            value = getattr(value, step)
            continue
        # A submodule that the crawl skipped exists, but is not imported to look further.
        is_package = "__path__" in vars(value)
        return not (is_package and importlib.util.find_spec(f"{value.__name__}.{step}"))
    return False


def extract(names: list[str]) -> Extraction:
    seen: set[str] = set()
    libraries = {name: read_library(name, seen) for name in names if importlib.util.find_spec(name)}
    paths = {
        path
        for library in libraries.values()
        for source in library["examples"].values()
        for _, path in Snippet(source).mentions
        if path.partition(".")[0] in libraries
    }
    missing = sorted(filter(is_missing, paths))
    return Extraction(python=platform.python_version(), libraries=libraries, missing=missing)


if __name__ == "__main__":
    with warnings.catch_warnings(record=True), contextlib.redirect_stdout(sys.stderr):
        Path(sys.argv[1]).write_text(json.dumps(extract(sys.argv[2:])), encoding="utf-8")
