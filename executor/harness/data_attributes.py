"""Keeps data from posing as a method, or as a protocol of native code.

A series serves its labels as attributes, and so do rows, records and some results. With a computed
label, a snippet could make the `choice` or `view` that the check takes for a library's, or the
`__array_interface__` from which numpy takes an address. Such a label is found only by subscript.
"""

import collections
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

from . import imports

# By module: each class that serves its data as attributes, and the method that does so.
SERVING_CLASSES = {
    "numpy": {"record": "__getattribute__"},
    "numpy.ma.mrecords": {"MaskedRecords": "__getattribute__"},
    "pandas.core.generic": {"NDFrame": "__getattr__"},
    "scipy._lib._util": {"_RichResult": "__getattr__"},
    "scipy.io._idl": {"AttrDict": "__getattr__"},
    "scipy.odr._odrpack": dict.fromkeys(("Data", "RealData", "Model"), "__getattr__"),
    "scipy.optimize._optimize": {"OptimizeResult": "__getattr__"},
    "sklearn.utils._bunch": {"Bunch": "__getattr__"},
}
# The methods whose entries in the API tables the check relies on, whatever their receiver.
TRUSTED_METHODS = frozenset(
    {"agg", "aggregate", "apply", "choice", "filter", "from_cv_results", "from_estimator"}
    | {"from_formula", "groupby", "pivot_table", "resample", "theme", "to_latex", "transform"}
    | {"view"}
)
# A masked array copies what these hold into its own namespace, from any object that it is made of.
COPIED_NAMESPACES = ("_basedict", "_optinfo")

screened_packages: set[str] = set()


def is_withheld(package: str, name: str, value: Any) -> bool:
    return package in screened_packages and (
        name.startswith("__")
        or name in COPIED_NAMESPACES
        or (callable(value) and (name[:1] == "_" or name in TRUSTED_METHODS))
    )


def withheld(name: str) -> AttributeError:
    return AttributeError(f"The item {name!r} cannot be read as an attribute; use a subscript")


def is_real_attribute(owner: Any, name: str) -> bool:
    return hasattr(type(owner), name) or name in getattr(owner, "__dict__", ())


def screened(package: str, fetch: Callable[[Any, str], Any]) -> Callable[[Any, str], Any]:
    def fetch_attribute(owner: Any, name: str) -> Any:
        value = fetch(owner, name)
        if is_withheld(package, name, value) and not is_real_attribute(owner, name):
            raise withheld(name)
        return value

    return fetch_attribute


def screen_classes(module: Any) -> None:
    for name, method in SERVING_CLASSES[module.__name__].items():
        if owner := vars(module).get(name):
            package = module.__name__.partition(".")[0]
            setattr(owner, method, screened(package, getattr(owner, method)))


def field(name: str, index: int, row: tuple[Any, ...]) -> Any:
    if is_withheld("pandas", name, row[index]):
        raise withheld(name)
    return row[index]


def row_class(*arguments: Any, **options: Any) -> Any:
    row: Any = collections.namedtuple(*arguments, **options, module="pandas.core.frame")  # type: ignore[misc]
    for name in TRUSTED_METHODS.intersection(row._fields):
        setattr(row, name, property(partial(field, name, row._fields.index(name))))
    return row


def screen_rows(frame: Any) -> None:
    """Those of `itertuples`."""
    frame.collections = SimpleNamespace(**{**vars(collections), "namedtuple": row_class})


def install() -> None:
    """In the parent, since changing a class empties the interpreter's caches for it."""
    for module in SERVING_CLASSES:
        imports.after(module, screen_classes)
    imports.after("pandas.core.frame", screen_rows)


def screen_all_but(trusted_packages: list[str]) -> None:
    screened_packages.update(module.partition(".")[0] for module in SERVING_CLASSES)
    screened_packages.difference_update(trusted_packages)
