"""Prints, as JSON, the examples in the docstrings of the installed numpy, pandas and scipy.

It runs on the interpreter whose libraries it reads, and runs none of the examples.
"""

import ast
import doctest
import importlib
import inspect
import json
import sys
import warnings

MODULES = {
    "numpy": ["", ".fft", ".linalg", ".ma", ".polynomial", ".random"],
    "pandas": ["", ".core.groupby", ".core.resample", ".core.strings.accessor", ".core.window"],
    "scipy": [
        ".fft",
        ".integrate",
        ".interpolate",
        ".linalg",
        ".ndimage",
        ".optimize",
        ".signal",
        ".sparse",
        ".spatial",
        ".special",
        ".stats",
    ],
}
HEADER = "import numpy as np\nimport pandas as pd\n"


def documented(module):
    for name, member in sorted(vars(module).items()):
        if name.startswith("_") or inspect.ismodule(member):
            continue
        yield f"{module.__name__}.{name}", member
        if inspect.isclass(member):
            for attribute in dir(member):
                if not attribute.startswith("_"):
                    yield f"{module.__name__}.{name}.{attribute}", getattr(member, attribute, None)


def statements(docstring):
    """The examples up to the first that draws, without those that are meant to fail."""
    for example in doctest.DocTestParser().get_examples(docstring):
        if any(word in example.source for word in ("matplotlib", "plt.", "mpl_")):
            return
        if example.exc_msg is None and not example.options.get(doctest.SKIP):
            ast.parse(example.source)
            yield example.source


def main():
    warnings.simplefilter("ignore")
    examples = {}
    for library, suffixes in MODULES.items():
        for suffix in suffixes:
            for name, member in documented(importlib.import_module(library + suffix)):
                docstring = getattr(member, "__doc__", None)
                try:
                    code = "".join(statements(docstring)) if isinstance(docstring, str) else ""
                except (SyntaxError, ValueError):
                    continue
                if code:
                    examples.setdefault(HEADER + code, name)
    json.dump({name: source for source, name in examples.items()}, sys.stdout)


if __name__ == "__main__":
    main()
