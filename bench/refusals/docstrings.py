"""Finds the examples in the docstrings of this interpreter's libraries, and runs none of them."""

import doctest
import importlib
import inspect
import pkgutil
import sys
from collections.abc import Iterator
from types import ModuleType

NUMPY = "import numpy as np\n"
PANDAS = NUMPY + "import pandas as pd\n"
PYPLOT = "import matplotlib.pyplot as plt\n"
# What each project's examples take for granted. Those of numpy and pandas are in their conftest.py,
# and that of statsmodels in its Sphinx configuration.
ANALYSIS_HEADERS = {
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
# The libraries that only `notebook` has. The header of polars is in its run_doctest.py, and that of
# networkx in its conftest.py. sympy runs its examples in an empty namespace, and reportlab in that
# of their module. duckdb's are copies of PySpark's, which also expect a session. The others do not
# run theirs.
NOTEBOOK_HEADERS = {
    "polars": "import pathlib\nimport polars as pl\ndirpath = pathlib.Path()\n",
    "sympy": "",
    "networkx": "import networkx as nx\n",
    "plotly": "",
    "xgboost": "",
    "PIL": "",
    "duckdb": "from {module} import *\n"
    + "from duckdb.experimental.spark.sql import SparkSession\n"
    + "spark = SparkSession.builder.getOrCreate()\n",
    "xlsxwriter": "",
    "docx": "",
    "reportlab": "from {module} import *\n",
}
HEADERS = ANALYSIS_HEADERS | NOTEBOOK_HEADERS
# Tests, build tools, vendored code and internals. Importing `examples` or `sandbox` runs demos.
SKIPPED_MODULES = {
    *("tests", "conftest", "setup", "distutils", "f2py"),
    *("external", "compat", "core", "examples", "sandbox"),
    "xgboost.testing",
}
# The classes of what `groupby`, `resample` and `rolling` return have no public name in pandas 1.
# sympy's `core` is public.
EXTRA_MODULES = {
    "pandas": ["pandas.core.groupby", "pandas.core.resample", "pandas.core.window"],
    "sympy": ["sympy.core"],
}
# They import a member only when it is asked for.
LAZY_MODULES = {"plotly.graph_objects", "plotly.io"}
DOCUMENTED_SPECIALS = {"__call__", "__init__"}
CLASS_DEPTH = 2  # As far as `Series.str.split`.

doctest.register_optionflag("IGNORE_RESULT")  # polars' own.


def public_modules(name: str) -> Iterator[ModuleType]:
    try:
        module = importlib.import_module(name)
    except Exception:  # It needs an optional package, or is a script that no longer works.
        return
    yield module
    for child in pkgutil.iter_modules(vars(module).get("__path__", [])):
        path = f"{name}.{child.name}"
        if not child.name.startswith("_") and SKIPPED_MODULES.isdisjoint((child.name, path)):
            yield from public_modules(path)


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


def members_of(module: ModuleType) -> dict[str, object]:
    lazy = module.__all__ if module.__name__ in LAZY_MODULES else []
    return {name: getattr(module, name) for name in lazy} | vars(module)


def documented(library: str) -> Iterator[tuple[str, object]]:
    for root in (library, *EXTRA_MODULES.get(library, [])):
        for module in public_modules(root):
            yield module.__name__, module
            for name, member in members_of(module).items():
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


def header_for(name: str) -> str:
    """The code that comes before the example with this name."""
    module = name
    while module not in sys.modules:
        module = module.rpartition(".")[0]
    return HEADERS[name.partition(".")[0]].format(module=module)


def code_of(docstring: str) -> str:
    """Every statement, also those that draw, are skipped or are meant to fail.

    Raises ValueError if doctest cannot tell the code from the text around it.
    """
    return "".join(example.source for example in doctest.DocTestParser().get_examples(docstring))
