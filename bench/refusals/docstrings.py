"""Finds the examples in the docstrings of this interpreter's libraries, and runs none of them."""

import doctest
import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from types import ModuleType

NUMPY = "import numpy as np\n"
PANDAS = NUMPY + "import pandas as pd\n"
PYPLOT = "import matplotlib.pyplot as plt\n"
# What each project's examples take for granted. Those of numpy and pandas are in their conftest.py,
# and that of statsmodels in its Sphinx configuration.
HEADERS = {
    "numpy": NUMPY,
    "pandas": PANDAS,
    "scipy": NUMPY,
    "seaborn": PANDAS + PYPLOT + "import seaborn as sns\n",
    "statsmodels": PANDAS
    + PYPLOT
    + "import scipy.stats as stats\n"
    + "import statsmodels.api as sm\n"
    + "import statsmodels.formula.api as smf\n",
}
# Tests, build tools, vendored code and internals. Importing `examples` or `sandbox` runs demos.
SKIPPED_MODULES = {
    *("tests", "conftest", "setup", "distutils", "f2py"),
    *("external", "compat", "core", "examples", "sandbox"),
}
# The classes of what `groupby`, `resample` and `rolling` return have no public name in pandas 1.
EXTRA_MODULES = {"pandas": ["pandas.core.groupby", "pandas.core.resample", "pandas.core.window"]}
DOCUMENTED_SPECIALS = {"__call__", "__init__"}
CLASS_DEPTH = 2  # As far as `Series.str.split`.


def public_modules(name: str) -> Iterator[ModuleType]:
    try:
        module = importlib.import_module(name)
    except ImportError:  # It needs an optional package.
        return
    yield module
    for child in pkgutil.iter_modules(vars(module).get("__path__", [])):
        if not child.name.startswith("_") and child.name not in SKIPPED_MODULES:
            yield from public_modules(f"{name}.{child.name}")


def belongs_to(library: str, member: object) -> bool:
    """Compiled functions often name no module, and get the benefit of the doubt."""
    home = getattr(member, "__module__", None)
    return not isinstance(home, str) or home.partition(".")[0] == library


def with_attributes(
    library: str, path: str, member: object, depth: int
) -> Iterator[tuple[str, object]]:
    yield path, member
    if not depth or not inspect.isclass(member):
        return
    names = {name for base in member.__mro__ if belongs_to(library, base) for name in vars(base)}
    for name in names:
        if not name.startswith("_") or name in DOCUMENTED_SPECIALS:
            attribute = getattr(member, name, None)
            if belongs_to(library, attribute):
                yield from with_attributes(library, f"{path}.{name}", attribute, depth - 1)


def documented(library: str) -> Iterator[tuple[str, object]]:
    for root in (library, *EXTRA_MODULES.get(library, [])):
        for module in public_modules(root):
            yield module.__name__, module
            for name, member in list(vars(module).items()):
                if name.startswith("_") or inspect.ismodule(member):
                    continue
                if belongs_to(library, member):
                    path = f"{module.__name__}.{name}"
                    yield from with_attributes(library, path, member, CLASS_DEPTH)


def docstrings_of(library: str) -> dict[str, str]:
    """Each docstring that has a prompt, with the shortest of its names, so that runtimes agree."""
    names: dict[str, list[str]] = {}
    for name, member in documented(library):
        docstring = getattr(member, "__doc__", None)
        if isinstance(docstring, str) and ">>>" in docstring:
            names.setdefault(docstring, []).append(name)
    return {text: min(found, key=name_order) for text, found in names.items()}


def name_order(name: str) -> tuple[int, str]:
    return name.count("."), name


def code_of(docstring: str) -> str:
    """Every statement, also those that draw, are skipped or are meant to fail.

    Raises ValueError if doctest cannot tell the code from the text around it.
    """
    return "".join(example.source for example in doctest.DocTestParser().get_examples(docstring))
