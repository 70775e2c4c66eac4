"""Runs examples on plain Python, and prints those that build a table, each with its CSV.

Reads {name: source} as JSON, and takes the number of tables wanted from each library. Only
examples that the check has allowed are given to it, so they touch no file.
"""

import ast
import contextlib
import io
import json
import sys
import warnings

import numpy as np
import pandas as pd

LARGEST_TABLE = 20_000


def with_result(source):
    """The example, with its last value in `last`."""
    *before, last = ast.parse(source).body
    if isinstance(last, ast.Assign) and isinstance(last.targets[0], ast.Name):
        return f"{source}last = {last.targets[0].id}\n"
    if isinstance(last, ast.Expr) and last.lineno > before[-1].end_lineno:
        lines = source.splitlines(keepends=True)
        return "".join(lines[: last.lineno - 1]) + f"last = {ast.unparse(last.value)}\n"
    return None


def table_of(source):
    names = {"__name__": "__main__"}
    with contextlib.redirect_stdout(io.StringIO()):
        exec(source, names)
    last, table = names["last"], names["df"]
    if not isinstance(last, pd.DataFrame | pd.Series | np.ndarray) or table.columns.nlevels > 1:
        return None
    if not 1 < table.size < LARGEST_TABLE:
        return None
    index = table.index
    counts = index.dtype.kind in "iu" and list(index) == list(range(len(table)))
    return (table if counts and index.name is None else table.reset_index()).to_csv(index=False)


def main():
    warnings.simplefilter("ignore")
    wanted = dict.fromkeys(("pandas", "scipy"), int(sys.argv[1]))
    tables = {}
    for name, example in json.load(sys.stdin).items():
        library = name.split(".")[0]
        source = with_result(example) if wanted[library] else None
        if source is None:
            continue
        source += "df = pd.DataFrame(last)\n"
        try:
            csv = table_of(source)
        except Exception:  # It needs more than its docstring shows, or gives no table.
            continue
        if csv is not None:
            tables[name] = {"source": source, "csv": csv}
            wanted[library] -= 1
    json.dump(tables, sys.stdout)


if __name__ == "__main__":
    main()
