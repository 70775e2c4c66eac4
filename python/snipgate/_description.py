"""Builds the description of a tool and its inputs that a model is given."""

from __future__ import annotations

import csv
import io
import json
import sys
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from . import _native
from ._checking import Policy
from ._files import TableFile
from ._functions import HostFunction
from ._pool import Pool
from ._request import request_for
from ._sandbox import start_on

InputSummary: TypeAlias = dict[str, object] | TableFile | bytes


def summary_of_file(
    name: str, file: TableFile | bytes, policy: Policy, pool: Pool
) -> dict[str, object]:
    """The file is read in the sandbox. One that cannot be raises InputError."""
    code = f"df = {name}.dtypes.astype(str).reset_index()"
    reader = Policy.from_profile("data")
    table = start_on(pool, reader, code, request_for({name: file}, policy=policy)).wait().csv
    if not table:
        return {"type": "DataFrame"}
    return {"columns": [(row[0], row[-1]) for row in list(csv.reader(io.StringIO(table)))[1:]]}


def column_summary(label: object, dtype: object) -> tuple[str, str]:
    # A name is shown in quotes, and "2020" does not find the column 2020.
    remark = "" if isinstance(label, str) else f", label of type {type(label).__name__}"
    return str(label), f"{dtype}{remark}"


def summary_of(value: Any) -> InputSummary:
    """A file stands for itself until a description is wanted, since reading it takes a run."""
    if isinstance(value, TableFile | bytes):
        return value
    kind = f" of {value.dtype.name}" if hasattr(type(value), "dtype") else ""
    summary: dict[str, object] = {"type": type(value).__name__ + kind}
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(value, pandas.DataFrame):
        summary["columns"] = [column_summary(*it) for it in value.dtypes.items()]
    if pandas and isinstance(value, (pandas.DataFrame, pandas.Series)):
        summary["index"] = [str(it) for it in value.index.names if it is not None]
    return summary


def libraries_of(policy: Policy, pool: Pool) -> object:
    request = request_for()
    arguments = (policy._validator.pointer, request.pointer)

    def ask(runner: int) -> str:
        return _native.take_text(
            _native.call(_native.lib.snipgate_runner_libraries, runner, *arguments)
        )

    return json.loads(pool.start(request, ask).wait())


def description_of(
    policy: Policy,
    pool: Pool,
    inputs: Mapping[str, InputSummary],
    files: Iterable[str],
    functions: Iterable[HostFunction],
    *,
    session: bool = False,
) -> str:
    summaries = [
        {"variable": name}
        | (it if isinstance(it, dict) else summary_of_file(name, it, policy, pool))
        for name, it in inputs.items()
    ]
    context = {
        "inputs": summaries,
        "files": list(files),
        "functions": [it.summary() for it in functions],
        "session": session,
        "libraries": libraries_of(policy, pool),
    }
    supplied = json.dumps(context, ensure_ascii=False)
    describe = _native.lib.snipgate_tool_description_for
    return _native.take_text(
        _native.call(describe, policy._validator.pointer, supplied.encode("utf-8", "replace"))
    )
