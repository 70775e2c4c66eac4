"""Runs cells in plain Python. Only plain.py may start it, since it confines nothing itself.

Each line of its input is a script, and each line of its output the outcomes of that script's cells.
"""

import ast
import base64
import builtins
import contextlib
import io
import json
import os
import random
import re
import resource
import shutil
import signal
import sys
import tempfile
import tokenize
from importlib import import_module, metadata
from pathlib import Path
from typing import Any, TextIO

WORK = Path("/tmp/work")
MEMORY_BYTES = 4 << 30
# A cell that sleeps, or that no signal handler can stop, is killed after so many times its limit.
PATIENCE = 12


class TimeLimit(BaseException):
    pass


def end_cell(*_: object) -> None:
    raise TimeLimit


def prepare() -> None:
    """With the display options of executor/harness/printing.py."""
    pandas = import_module("pandas")
    pandas.set_option("display.max_columns", None)
    pandas.set_option("display.expand_frame_repr", False)
    pandas.set_option("display.max_colwidth", 200)
    import_module("matplotlib.pyplot")
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))


def ends_in_semicolon(source: str) -> bool:
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    words = [it.string for it in tokens if it.string.strip() and it.type != tokenize.COMMENT]
    return words[-1] == ";"


def run_cell(source: str, namespace: dict[str, Any], seconds: float) -> dict[str, Any]:
    shown: list[str] = []
    vars(builtins)["display"] = lambda *values: shown.extend(map(repr, values))
    source = re.sub(r"(?m)^%matplotlib\b.*", "", source)
    printed = io.StringIO()
    status = "ok"
    signal.setitimer(signal.ITIMER_REAL, seconds * PATIENCE)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        with contextlib.redirect_stdout(printed):
            tree = ast.parse(source)
            last = tree.body[-1] if tree.body else None
            expression = None
            if isinstance(last, ast.Expr) and not ends_in_semicolon(source):
                expression = ast.Expression(last.value)
                tree.body.pop()
            exec(compile(tree, "<cell>", "exec"), namespace)
            value = expression and eval(compile(expression, "<cell>", "eval"), namespace)
            if value is not None:
                shown.append(repr(value))
    except TimeLimit:
        status = "too slow"
    except BaseException as error:
        status = type(error).__name__
    signal.setitimer(signal.ITIMER_PROF, 0)
    sys.modules["matplotlib.pyplot"].close("all")
    return {"status": status, "stdout": printed.getvalue(), "shown": shown}


def run_script(script: dict[str, Any], outcomes: TextIO) -> None:
    for name, content in script["files"].items():
        (WORK / name).parent.mkdir(parents=True, exist_ok=True)
        (WORK / name).write_bytes(base64.b64decode(content))
    os.chdir(WORK)
    for descriptor in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    signal.signal(signal.SIGPROF, end_cell)
    random.seed(script["seed"])
    sys.modules["numpy"].random.seed(script["seed"])
    main = sys.modules["__main__"] = type(sys)("__main__")
    for source in script["cells"]:
        outcome = run_cell(source, vars(main), script["seconds"])
        print(json.dumps(outcome), file=outcomes, flush=True)


def main() -> None:
    prepare()
    packages = sorted(f"{it.name} {it.version}" for it in metadata.distributions())
    print(json.dumps([sys.version, packages]), flush=True)
    for line in sys.stdin:
        WORK.mkdir()
        with tempfile.TemporaryFile("w+") as outcomes:
            if (child := os.fork()) == 0:
                try:
                    run_script(json.loads(line), outcomes)
                finally:
                    os._exit(0)
            os.waitpid(child, 0)
            outcomes.seek(0)
            print(json.dumps([json.loads(it) for it in outcomes]), flush=True)
        shutil.rmtree(WORK)


if __name__ == "__main__":
    main()
